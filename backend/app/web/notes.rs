//! Notes on instructions. A link with notes is the link that it came from, plus their id, so it
//! grants no more than that did and ends with it.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use mirscope_report::notes::{MOST_NOTES, Note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::explorer::FunctionPath;
use super::extract::JsonBody;
use super::preview::Address;
use super::reply::{Created, Links};
use crate::error::Result;
use crate::service::Service;
use crate::store::{Id, Subject};
use crate::target::Target;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notes {
    /// All that the link is to carry.
    #[schemars(length(min = 1, max = MOST_NOTES))]
    notes: Vec<Note>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub struct NotesQuery {
    /// The id of notes on this code.
    pub notes: Option<Id>,
}

pub async fn create_on_function(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
    links: Links,
    JsonBody(Notes { notes }): JsonBody<Notes>,
) -> Result<Created> {
    create(&service, &links, Address::of_function(id, index, target), notes).await
}

pub async fn create_on_comparison(
    State(service): State<Arc<Service>>,
    id: Id,
    links: Links,
    JsonBody(Notes { notes }): JsonBody<Notes>,
) -> Result<Created> {
    create(&service, &links, Address::new(Subject::Comparison(id)), notes).await
}

/// It does not say what they are about.
pub async fn get(State(service): State<Arc<Service>>, id: Id) -> Result<Json<Notes>> {
    Ok(Json(Notes { notes: service.notes(id).await?.1 }))
}

async fn create(
    service: &Service,
    links: &Links,
    address: Address,
    notes: Vec<Note>,
) -> Result<Created> {
    let id = service.create_notes(address.subject, notes).await?;
    Ok(links.at(Address { notes: Some(id), ..address }.page(), id))
}
