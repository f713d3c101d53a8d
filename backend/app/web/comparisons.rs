//! The REST routes and the page of comparisons. None of them gives away the id of an input.

use std::borrow::Cow;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::{Html, Response};
use mirscope_report::comparison::{Comparison, Matching};
use mirscope_report::explorer::Explorer;
use mirscope_report::readable_name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Site;
use super::caller::Caller;
use super::extract::JsonBody;
use super::notes::NotesQuery;
use super::preview::{Address, Preview};
use super::reply::{Created, Links};
use crate::error::Result;
use crate::recipe::Recipe;
use crate::service::{Derived, FunctionRef, Service, Versions};
use crate::store::{Id, StoredComparison, Subject};
use crate::target::Target;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComparison {
    before: Choice,
    after: Choice,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Choice {
    upload: Id,
    /// Without it, the upload's only function, or the one with the other side's name.
    function: Option<u32>,
}

pub async fn create(
    State(service): State<Arc<Service>>,
    Query(target): Query<Target>,
    links: Links,
    JsonBody(NewComparison { before, after }): JsonBody<NewComparison>,
) -> Result<Created> {
    let sides = [before, after].map(|side| (side.upload, side.function));
    let comparison = service.pair(sides, target).await?;
    Ok(links.to("/c", service.store.insert_comparison(comparison).await?))
}

#[derive(Deserialize, JsonSchema)]
pub struct DataQuery {
    #[serde(default)]
    pub by: Matching,
}

#[derive(Serialize, JsonSchema)]
pub struct ComparisonReply<'a> {
    /// The names of the files, before and after.
    files: [&'a str; 2],
    /// These two are for the result of passes. `result` is its id as an upload.
    recipe: Option<&'a Recipe>,
    result: Option<Id>,
    #[serde(flatten)]
    comparison: Comparison<'a>,
}

pub async fn data(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(DataQuery { by }): Query<DataQuery>,
) -> Result<Response> {
    Ok(super::json(derive_data(&service, id, by).await?))
}

async fn derive_data(service: &Service, id: Id, by: Matching) -> Result<Derived> {
    let data = service.derive_from_comparison(id, format!("{by:?}"), move |versions| {
        let (before, after) = rayon::join(|| versions.analyze(0), || versions.analyze(1));
        let origin = versions.origin();
        let remarks = origin.map_or(&[][..], |origin| &origin.remarks);
        let data = ComparisonReply {
            files: [versions.function(0)?.document.name(), versions.function(1)?.document.name()],
            recipe: origin.map(|origin| &origin.run.recipe),
            result: origin.map(|_| versions.stored.versions[1].upload),
            comparison: Comparison::new([&before?, &after?], by, remarks),
        };
        super::to_json(&data)
    });
    data.await
}

#[derive(Deserialize)]
pub struct SidePath {
    side: Side,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

/// One version, as the explorer's data.
pub async fn version(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(SidePath { side }): Path<SidePath>,
) -> Result<Response> {
    let body = service.derive_from_comparison(id, format!("{side:?}"), move |versions| {
        let analysis = versions.analyze(side as usize)?;
        super::to_json(&Explorer::new(&analysis, &[]))
    });
    Ok(super::json(body.await?))
}

/// One version as MIR that llc reads, without the other machine functions of its file.
pub async fn source(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(SidePath { side }): Path<SidePath>,
) -> Result<Response> {
    let text = service.derive_from_comparison(id, format!("{side:?} source"), move |versions| {
        let version = versions.function(side as usize)?;
        Ok(version.document.module().print_only(version.function).into_bytes())
    });
    let (text, versions) = (text.await?, service.versions(id).await?);
    Ok(super::download(versions.function(side as usize)?.document.name(), text.body))
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    id: Id,
    function: Cow<'a, str>,
    files: [String; 2],
    /// The passes, and the id of their result.
    run: Option<(String, Id)>,
    /// The upload and the function, for one step through the passes of a dump.
    step: Option<(Id, usize)>,
    is_partial: bool,
    is_allocation: bool,
    preview: Preview,
}

pub async fn page(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(DataQuery { by }): Query<DataQuery>,
    Query(NotesQuery { notes }): Query<NotesQuery>,
    links: Links,
) -> Result<Response> {
    render(&service, links, id, (by, notes), None).await
}

/// The id of a comparison that a link leads to, such as one step of a dump. It is stored when it
/// is first opened, which needs no token.
pub async fn reached_by_link(
    site: &Site,
    caller: &Caller,
    comparison: StoredComparison,
) -> Result<Id> {
    let store = &site.service.store;
    if let Some(id) = store.find_comparison(comparison).await? {
        return Ok(id);
    }
    // These alone have no bound on their number.
    if comparison.target != Target::default() {
        site.rate.charge(caller.client())?;
    }
    store.insert_comparison(comparison).await
}

pub async fn render(
    service: &Service,
    links: Links,
    id: Id,
    (by, notes): (Matching, Option<Id>),
    step: Option<(Id, usize)>,
) -> Result<Response> {
    let address = Address { by, notes, ..Address::new(Subject::Comparison(id)) };
    let kind = step.map_or("comparison".into(), |(upload, index)| format!("step {upload} {index}"));
    let data = async { tokio::try_join!(derive_data(service, id, by), service.versions(id)) };
    let render = move |preview, versions| fill_in(id, &versions, step, preview);
    Preview::page(service, links, (address, &kind), data, render).await
}

fn fill_in(
    id: Id,
    versions: &Versions,
    step: Option<(Id, usize)>,
    preview: Preview,
) -> Result<Html<String>> {
    let [before, after] = [versions.function(0)?, versions.function(1)?];
    let result = versions.stored.versions[1].upload;
    let describe = |version: FunctionRef| {
        let provenance = version.function.provenance();
        let variant = provenance.stage.as_ref().or(provenance.configuration.as_ref());
        let file = version.document.name();
        variant.map_or_else(|| file.to_owned(), |variant| format!("{file} ({variant})"))
    };
    super::page(&Page {
        id,
        function: readable_name(after.function.name()),
        preview,
        files: [before, after].map(describe),
        step,
        is_partial: [before, after].iter().any(|it| it.function.provenance().partial.is_some()),
        is_allocation: versions.allocation().is_ok(),
        run: versions.origin().map(|origin| (origin.run.recipe.pass_names(), result)),
    })
}
