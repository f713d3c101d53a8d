//! Matrix layouts, which need no upload.

use askama::Template;
use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use mirscope_report::chart::svg::{self, Colouring, Matrices};
use mirscope_report::layout::{LayoutCatalogue, LayoutRequestError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Site, exports, reply};
use crate::error::{Error, Result};
use crate::layout::{LayoutFormat, LayoutOptions};
use crate::png;
use crate::service::{Derived, Job};

pub async fn page() -> Result<Html<String>> {
    super::page(&Page)
}

pub async fn list() -> Json<Vec<LayoutCatalogue>> {
    Json(LayoutCatalogue::all())
}

pub async fn get(
    State(site): State<Site>,
    Path(opcode): Path<String>,
    Query(options): Query<LayoutOptions>,
    Query(Format { format, colour: colouring }): Query<Format>,
) -> Result<Response> {
    let report = options.report(&opcode).map_err(|error| match error {
        LayoutRequestError::Opcode { .. } => Error::NotFound(error.to_string()),
        _ => Error::Unusable(error.to_string()),
    })?;
    let picture = || svg::document(&[Matrices { report: &report, colouring }]);
    // No secret guards a layout, and other pages must not learn that there is a service on loopback.
    let picture_reply =
        if site.access.is_local(site.address) { reply::typed } else { exports::embeddable };
    Ok(match format.unwrap_or(LayoutFormat::Json) {
        LayoutFormat::Text => report.to_string().into_response(),
        LayoutFormat::Csv => ([(header::CONTENT_TYPE, "text/csv")], report.csv()).into_response(),
        LayoutFormat::Json => Json(report).into_response(),
        LayoutFormat::Svg => picture_reply(exports::SVG, Derived::new(picture().into())),
        LayoutFormat::Png => {
            let picture = picture();
            let render = move |_: &_| png::render(&picture).map_err(Error::internal);
            let pixels = site.service.workers.run(Job::analysis(0), render).await?;
            picture_reply(exports::PNG, Derived::new(pixels.into()))
        }
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Format {
    format: Option<LayoutFormat>,
    /// What the colours of a picture stand for.
    #[serde(default)]
    colour: Colouring,
}

#[derive(Template)]
#[template(path = "layouts.html")]
struct Page;
