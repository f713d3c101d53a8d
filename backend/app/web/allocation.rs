//! The REST routes that explain an allocation. None of them gives away the id of an upload.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::Response;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::service::Service;
use crate::store::Id;

#[derive(Deserialize, JsonSchema)]
pub struct ReportQuery {
    /// A comparison whose version before is LLVM's allocation of the function. Without it, that is
    /// looked for in the upload that has the input.
    beside: Option<Id>,
}

pub async fn report(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(ReportQuery { beside }): Query<ReportQuery>,
) -> Result<Response> {
    let (key, other) = match beside {
        Some(other) => (format!("allocation beside {other}"), Some(service.versions(other).await?)),
        None => ("allocation".to_owned(), None),
    };
    let body = service.derive_from_comparison(id, key, move |versions| {
        super::to_json(&versions.allocation_report(other.as_ref())?)
    });
    Ok(super::json(body.await?))
}

pub async fn registers(State(service): State<Arc<Service>>, id: Id) -> Result<Response> {
    let body = service.derive_from_comparison(id, "placement".to_owned(), |versions| {
        super::to_json(&versions.allocation()?.placement)
    });
    Ok(super::json(body.await?))
}

#[derive(Deserialize)]
pub struct StepPath {
    waves: u32,
}

pub async fn step(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(StepPath { waves }): Path<StepPath>,
) -> Result<Response> {
    Ok(super::json(service.derive_from_step(id, waves, super::to_json).await?))
}
