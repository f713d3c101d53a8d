//! The home page.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::response::Html;

use super::assets::Samples;
use super::caller::Caller;
use crate::error::Result;
use crate::service::Service;

pub async fn page(State(service): State<Arc<Service>>, caller: Caller) -> Result<Html<String>> {
    let mut samples: Vec<_> = Samples::iter().filter_map(|name| Sample::read(&name)).collect();
    // By stem, so that gemm.mir comes before its variants.
    samples.sort_by(|a, b| a.name.split('.').cmp(b.name.split('.')));
    super::page(&Home { samples, upload_mib: service.limits.upload_mib, caller })
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    samples: Vec<Sample>,
    upload_mib: u32,
    caller: Caller,
}

struct Sample {
    name: String,
    title: String,
    description: String,
}

impl Sample {
    /// A sample is a .mir file that starts with two comment lines: a title and a description.
    fn read(name: &str) -> Option<Sample> {
        let file = Samples::get(name).filter(|_| name.ends_with(".mir"))?;
        let mut lines = std::io::BufRead::lines(&*file.data);
        let mut comment = || Some(lines.next()?.ok()?.strip_prefix("# ")?.to_owned());
        Some(Sample { name: name.to_owned(), title: comment()?, description: comment()? })
    }
}
