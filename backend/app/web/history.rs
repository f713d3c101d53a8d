//! The pages of a function's passes: the overview, and one pass as a comparison.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Html, Response};
use mirscope_report::PassHistory;
use mirscope_report::chart::Chart;
use schemars::JsonSchema;
use serde::Serialize;

use super::caller::Caller;
use super::explorer::{self, FunctionPath};
use super::{Site, comparisons};
use crate::error::{Error, Result};
use crate::service::{Service, Upload};
use crate::store::Id;
use crate::target::Target;

#[derive(Serialize, JsonSchema)]
pub struct HistoryReply {
    /// What to add to a step's `function` to get its index in the upload.
    first_function: usize,
    #[serde(flatten)]
    history: PassHistory,
    caveats: Vec<String>,
    chart: Chart,
}

/// The history that the function at `index` is a step of.
pub async fn data(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
) -> Result<Response> {
    let place = service.upload(id).await?.place_in_dump(index)?;
    let key = format!("history {} {}", place.document, place.history);
    let body = service.derive(id, target, key, move |upload, options| {
        let found = upload.documents[place.document].history(place.history, &options);
        let (history, caveats) = found.ok_or_else(|| Error::NotFound("No such history.".into()))?;
        let first_function = place.first_function;
        let data = HistoryReply { first_function, chart: history.chart(), history, caveats };
        super::to_json(&data)
    });
    Ok(super::json(body.await?))
}

/// Whether the upload's page is the history of its only function.
pub fn opens_directly(upload: &Upload) -> bool {
    let [only] = &upload.documents[..] else { return false };
    only.functions().len() > 1
        && only.functions().dump().is_some_and(|it| it.histories().len() == 1)
}

pub fn page(id: Id, upload: &Upload, index: usize, target: Target) -> Result<Html<String>> {
    let place = upload.place_in_dump(index)?;
    let document = &upload.documents[place.document];
    let query = serde_urlencoded::to_string(target).map_err(Error::internal)?;
    super::page(&Page {
        id,
        index,
        function: document.functions().name(index - place.first_function),
        file: document.name(),
        download: explorer::download_query(upload, place.document),
        table: (!opens_directly(upload)).then(|| format!("/u/{id}?{query}")),
    })
}

/// The function at `index`, compared with its printing before. It is a page of the upload, since
/// the link of a comparison must not lead to the upload's other functions.
pub async fn step(
    site: &Site,
    caller: &Caller,
    id: Id,
    index: usize,
    target: Target,
) -> Result<Html<String>> {
    let service = &site.service;
    let before = service.upload(id).await?.place_in_dump(index)?.previous.unwrap_or(index);
    let sides = [before, index].map(|function| (id, u32::try_from(function).ok()));
    let comparison = service.pair(sides, target).await?;
    let comparison = comparisons::reached_by_link(site, caller, comparison).await?;
    comparisons::render(service, comparison, Some((id, index))).await
}

#[derive(Template)]
#[template(path = "history.html")]
struct Page<'a> {
    id: Id,
    index: usize,
    function: &'a str,
    file: &'a str,
    download: String,
    /// The address of the upload's table of functions.
    table: Option<String>,
}
