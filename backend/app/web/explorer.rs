//! The explorer's page, and the data that it draws.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Html, Response};
use mirscope_report::explorer::{Chains, Explorer, Waits};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::service::{Service, Upload};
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
    let body = service.derive(id, target, format!("explorer {index}"), move |upload, options| {
        let function = upload.function(index)?;
        // Without a table of functions, this is the only page that can show the file's own errors.
        let outside = if opens_directly(upload) { function.document.diagnostics() } else { &[] };
        let analysis = function.analyze(&options);
        super::to_json(&Explorer::new(&analysis, outside))
    });
    Ok(super::json(body.await?))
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

pub fn page(id: Id, upload: &Upload, index: usize, target: Target) -> Result<Html<String>> {
    let function = upload.function(index)?;
    let query = serde_urlencoded::to_string(target).map_err(Error::internal)?;
    let provenance = function.function.provenance();
    super::page(&Page {
        id,
        index,
        function: function.function.name(),
        variant: [&provenance.configuration, &provenance.stage].into_iter().flatten().collect(),
        passes: upload.place_in_dump(index).ok().map(|_| format!("?passes={index}&{query}")),
        is_partial: provenance.partial.is_some(),
        file: function.document.name(),
        test: function.document.is_test().then_some(function.file),
        download: download_query(upload, function.file),
        table: (!opens_directly(upload)).then(|| format!("/u/{id}?{query}")),
    })
}

/// The query of the source route for the document at `position`.
pub fn download_query(upload: &Upload, position: usize) -> String {
    format!("{}={position}", if upload.is_as_sent { "file" } else { "document" })
}

#[derive(Template)]
#[template(path = "explorer.html")]
struct Page<'a> {
    id: Id,
    index: usize,
    function: &'a str,
    /// What tells it from the file's other functions of that name.
    variant: Vec<&'a String>,
    /// The address of its passes, if it is from a dump.
    passes: Option<String>,
    is_partial: bool,
    file: &'a str,
    /// The position of its file, if that is a lit test.
    test: Option<usize>,
    download: String,
    /// The address of the upload's table of functions.
    table: Option<String>,
}
