//! The pages of a function's passes: the overview, and one pass as a comparison.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use mirscope_report::chart::Chart;
use mirscope_report::comparison::Matching;
use mirscope_report::{Options, PassHistory};
use schemars::JsonSchema;
use serde::Serialize;

use super::caller::Caller;
use super::explorer::{Crumbs, FunctionPath};
use super::preview::{Address, Preview};
use super::reply::Links;
use super::{Site, comparisons};
use crate::error::{Error, Result};
use crate::service::{Derived, PlaceInDump, Service, Upload};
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
    Ok(super::json(derive_data(&service, id, index, target).await?))
}

async fn derive_data(service: &Service, id: Id, index: usize, target: Target) -> Result<Derived> {
    let place = service.upload(id).await?.place_in_dump(index)?;
    let key = format!("history {} {}", place.document, place.history);
    let data = service.derive(id, target, key, move |upload, options| {
        let (history, caveats) = of(upload, place, &options)?;
        let first_function = place.first_function;
        let data = HistoryReply { first_function, chart: history.chart(), history, caveats };
        super::to_json(&data)
    });
    data.await
}

/// With the caveats of its figures.
pub fn of(
    upload: &Upload,
    place: PlaceInDump,
    options: &Options,
) -> Result<(PassHistory, Vec<String>)> {
    let found = upload.documents[place.document].history(place.history, options);
    found.ok_or_else(|| Error::NotFound("No such history.".into()))
}

/// Whether the upload's page is the history of its only function.
pub fn opens_directly(upload: &Upload) -> bool {
    let [only] = &upload.documents[..] else { return false };
    only.functions().len() > 1
        && only.functions().dump().is_some_and(|it| it.histories().len() == 1)
}

pub async fn page(
    service: &Service,
    links: Links,
    (id, index): (Id, usize),
    target: Target,
) -> Result<Response> {
    let address = Address { is_history: true, ..Address::of_function(id, index, target) };
    let data =
        async { tokio::try_join!(derive_data(service, id, index, target), service.upload(id)) };
    let render = move |preview, upload: Arc<Upload>| {
        let has_table = !opens_directly(&upload);
        let crumbs = Crumbs::new(id, &upload, upload.function(index)?, target, has_table)?;
        super::page(&Page { id, index, crumbs, preview })
    };
    Preview::page(service, links, (address, "history"), data, render).await
}

/// The function at `index`, compared with its printing before. It is a page of the upload, since
/// the link of a comparison must not lead to the upload's other functions.
pub async fn step(
    site: &Site,
    caller: &Caller,
    links: Links,
    (id, index): (Id, usize),
    target: Target,
    (by, notes): (Matching, Option<Id>),
) -> Result<Response> {
    let service = &site.service;
    let before = service.upload(id).await?.place_in_dump(index)?.previous.unwrap_or(index);
    let sides = [before, index].map(|function| (id, u32::try_from(function).ok()));
    let comparison = service.pair(sides, target).await?;
    let comparison = comparisons::reached_by_link(site, caller, comparison).await?;
    comparisons::render(service, links, comparison, (by, notes), Some((id, index))).await
}

#[derive(Template)]
#[template(path = "history.html")]
struct Page<'a> {
    id: Id,
    index: usize,
    crumbs: Crumbs<'a>,
    preview: Preview,
}
