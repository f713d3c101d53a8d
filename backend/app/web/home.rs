//! The home page.

use std::sync::{Arc, LazyLock};

use askama::Template;
use axum::extract::State;
use axum::response::Html;
use mirscope_input::bundle::{self, Member};

use super::assets::Samples;
use super::caller::Caller;
use crate::error::Result;
use crate::service::Service;

static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples: Vec<_> = Samples::iter().filter_map(|name| Sample::read(&name)).collect();
    // By stem, so that gemm.mir comes before its variants.
    samples.sort_by(|a, b| a.name.split('.').cmp(b.name.split('.')));
    samples
});

pub async fn page(State(service): State<Arc<Service>>, caller: Caller) -> Result<Html<String>> {
    super::page(&Home { samples: &SAMPLES, upload_mib: service.limits.upload_mib, caller })
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    samples: &'static [Sample],
    upload_mib: u32,
    caller: Caller,
}

struct Sample {
    name: String,
    title: String,
    description: String,
}

impl Sample {
    /// The first comment lines of a sample, other than RUN lines, are its title and description.
    fn read(name: &str) -> Option<Sample> {
        let file = Samples::get(name).filter(|_| !name.ends_with(".sh"))?;
        let packed = Member::new(name.to_owned(), Ok(file.data.into_owned()));
        let text = bundle::unpack(vec![packed], Default::default()).pop()?.bytes.ok()?;
        let mut lines = std::io::BufRead::lines(&*text)
            .map_while(|line| line.ok())
            .filter(|it| !it.contains("RUN:"));
        let mut comment = || Some(lines.next()?.strip_prefix(['#', ';'])?.trim().to_owned());
        Some(Sample { name: name.to_owned(), title: comment()?, description: comment()? })
    }
}
