//! The explorer's page, and the data that it draws.

use std::borrow::Cow;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use mirscope_report::explorer::{Chains, Explorer, Waits};
use mirscope_report::readable_name;
use serde::Deserialize;

use super::preview::{Address, Preview};
use super::reply::Links;
use crate::error::{Error, Result};
use crate::service::{Derived, FunctionRef, Service, Upload};
use crate::store::Id;
use crate::target::Target;

#[derive(Deserialize)]
pub struct FunctionPath {
    pub index: usize,
}

/// All that the explorer shows of one function.
pub async fn data(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
) -> Result<Response> {
    Ok(super::json(derive_data(&service, id, index, target).await?))
}

async fn derive_data(service: &Service, id: Id, index: usize, target: Target) -> Result<Derived> {
    let data = service.derive(id, target, format!("explorer {index}"), move |upload, options| {
        let function = upload.function(index)?;
        // Without a table of functions, this is the only page that can show the file's own errors.
        let outside = if opens_directly(upload) { function.document.diagnostics() } else { &[] };
        let analysis = function.analyze(&options);
        super::to_json(&Explorer::new(&analysis, outside))
    });
    data.await
}

/// A function's accumulator chains, and the operands of its matrix instructions.
pub async fn accumulators(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
) -> Result<Response> {
    let body =
        service.derive(id, target, format!("accumulators {index}"), move |upload, options| {
            super::to_json(&Chains::new(&upload.function(index)?.analyze(&options)))
        });
    Ok(super::json(body.await?))
}

/// A function's hazards.
pub async fn waits(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
) -> Result<Response> {
    let body = service.derive(id, target, format!("waits {index}"), move |upload, options| {
        super::to_json(&Waits::new(&upload.function(index)?.analyze(&options)))
    });
    Ok(super::json(body.await?))
}

/// Whether the upload's page is the explorer of its only function, and not a table.
pub fn opens_directly(upload: &Upload) -> bool {
    upload.documents.len() == 1 && upload.function_count() == 1
}

pub async fn page(
    service: &Service,
    links: Links,
    (id, index): (Id, usize),
    target: Target,
    notes: Option<Id>,
) -> Result<Response> {
    let address = Address { notes, ..Address::of_function(id, index, target) };
    let data =
        async { tokio::try_join!(derive_data(service, id, index, target), service.upload(id)) };
    let render = move |preview, upload: Arc<Upload>| {
        let function = upload.function(index)?;
        let provenance = function.function.provenance();
        let history = Address { is_history: true, notes: None, ..address };
        super::page(&Page {
            id,
            index,
            crumbs: Crumbs::new(id, &upload, function, target, !opens_directly(&upload))?,
            variant: [&provenance.configuration, &provenance.stage].into_iter().flatten().collect(),
            passes: upload.place_in_dump(index).ok().map(|_| history.page()),
            is_partial: provenance.partial.is_some(),
            test: function.document.is_test().then_some(function.file),
            preview,
        })
    };
    Preview::page(service, links, (address, "explorer"), data, render).await
}

/// The query of the source route for the document at `position`.
pub fn download_query(upload: &Upload, position: usize) -> String {
    format!("{}={position}", if upload.is_as_sent { "file" } else { "document" })
}

/// Where a function stands in its upload.
#[derive(Template)]
#[template(path = "crumbs.html")]
pub struct Crumbs<'a> {
    pub function: Cow<'a, str>,
    symbol: &'a str,
    file: &'a str,
    /// The address of its file.
    pub download: String,
    /// The address of the upload's table of functions.
    table: Option<String>,
}

impl<'a> Crumbs<'a> {
    pub fn new(
        id: Id,
        upload: &Upload,
        function: FunctionRef<'a>,
        target: Target,
        has_table: bool,
    ) -> Result<Self> {
        let query = serde_urlencoded::to_string(target).map_err(Error::internal)?;
        let symbol = function.function.name();
        Ok(Self {
            function: readable_name(symbol),
            symbol,
            file: function.document.name(),
            download: format!(
                "/api/v1/uploads/{id}/source?{}",
                download_query(upload, function.file)
            ),
            table: has_table.then(|| format!("/u/{id}?{query}")),
        })
    }
}

#[derive(Template)]
#[template(path = "explorer.html")]
struct Page<'a> {
    id: Id,
    index: usize,
    crumbs: Crumbs<'a>,
    /// What tells it from the file's other functions of that name.
    variant: Vec<&'a String>,
    /// The address of its passes, if it is from a dump.
    passes: Option<String>,
    is_partial: bool,
    /// The position of its file, if that is a lit test.
    test: Option<usize>,
    preview: Preview,
}
