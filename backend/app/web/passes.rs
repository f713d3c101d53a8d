//! The REST routes that list passes and run them.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use mirscope_mir::Function;
use mirscope_passes::Pass;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::JsonBody;
use super::reply::{Created, Links};
use crate::error::{Error, Result};
use crate::recipe::{Recipe, Setting};
use crate::service::Service;
use crate::store::{FunctionId, Id, PassRun};
use crate::target::Target;

#[derive(Serialize, JsonSchema)]
pub struct Description {
    name: Pass,
    summary: &'static str,
    /// The options that make llc write what the pass takes.
    llc_options_for_input: &'static str,
    settings: &'static [Setting],
    /// Whether the function that was asked about is at the stage that the pass works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    suits: Option<bool>,
}

#[derive(Deserialize)]
pub struct FunctionPath {
    index: u32,
}

pub async fn list() -> Json<Vec<Description>> {
    Json(describe(None))
}

pub async fn list_for_function(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
) -> Result<Response> {
    let body =
        service.derive(id, Target::default(), format!("passes {index}"), move |upload, _| {
            let function = upload.function(index as usize)?.function;
            super::to_json(&describe(Some(function)))
        });
    Ok(super::json(body.await?))
}

/// Runs passes on an upload's function, and answers with the comparison of before and after.
pub async fn run(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(FunctionPath { index }): Path<FunctionPath>,
    Query(target): Query<Target>,
    links: Links,
    JsonBody(recipe): JsonBody<Recipe>,
) -> Result<Created> {
    let input = FunctionId { upload: id, function: index };
    let id = service.run_passes(PassRun { input, target, recipe }).await?;
    Ok(links.to("/c", id))
}

/// Runs other passes on the input of a comparison, whose id the client need not know.
pub async fn run_again(
    State(service): State<Arc<Service>>,
    id: Id,
    links: Links,
    JsonBody(recipe): JsonBody<Recipe>,
) -> Result<Created> {
    let versions = service.versions(id).await?;
    let origin = versions.origin().ok_or_else(|| {
        Error::Unusable("This comparison is of two uploads. Run passes on one of them.".into())
    })?;
    let id = service.run_passes(PassRun { recipe, ..origin.run.clone() }).await?;
    Ok(links.to("/c", id))
}

fn describe(function: Option<&Function>) -> Vec<Description> {
    let describe = |&pass: &Pass| Description {
        name: pass,
        summary: pass.summary(),
        llc_options_for_input: pass.llc_options_for_input(),
        settings: Recipe::settings_of(pass),
        suits: function.map(|function| pass.suits(function)),
    };
    Pass::ALL.iter().map(describe).collect()
}
