//! Matrix layouts, which need no upload.

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use mirscope_report::layout::{LayoutCatalogue, LayoutRequestError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::layout::{LayoutFormat, LayoutOptions};

pub async fn page() -> Result<Html<String>> {
    super::page(&Page)
}

pub async fn list() -> Json<Vec<LayoutCatalogue>> {
    Json(LayoutCatalogue::all())
}

pub async fn get(
    Path(opcode): Path<String>,
    Query(options): Query<LayoutOptions>,
    Query(Format { format }): Query<Format>,
) -> Result<Response> {
    let report = options.report(&opcode).map_err(|error| match error {
        LayoutRequestError::Opcode { .. } => Error::NotFound(error.to_string()),
        _ => Error::Unusable(error.to_string()),
    })?;
    Ok(match format.unwrap_or(LayoutFormat::Json) {
        LayoutFormat::Text => report.to_string().into_response(),
        LayoutFormat::Csv => ([(header::CONTENT_TYPE, "text/csv")], report.csv()).into_response(),
        LayoutFormat::Json => Json(report).into_response(),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Format {
    format: Option<LayoutFormat>,
}

#[derive(Template)]
#[template(path = "layouts.html")]
struct Page;
