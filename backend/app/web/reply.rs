//! The kinds of reply that several routes give.

use askama::Template;
use axum::Json;
use axum::body::Bytes;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::store::Id;

pub fn page(template: &impl Template) -> Result<Html<String>> {
    template.render().map(Html).map_err(Error::internal)
}

/// For a body that is JSON already.
pub fn json(body: Bytes) -> Response {
    ([(CONTENT_TYPE, "application/json")], body).into_response()
}

/// A file to save, under what is harmless of its name.
pub fn download(name: &str, body: Bytes) -> Response {
    let base_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe_name =
        base_name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c), "_");
    let disposition = format!("attachment; filename=\"{safe_name}\"");
    let headers =
        [(CONTENT_TYPE, "text/plain; charset=utf-8"), (CONTENT_DISPOSITION, &disposition)];
    (headers, body).into_response()
}

/// For something new, whose page is at `{pages}/{id}`.
pub fn created(request: &HeaderMap, pages: &str, id: Id) -> Response {
    #[derive(Serialize)]
    struct Created {
        id: Id,
        url: String,
    }
    let path = format!("{pages}/{id}");
    let origin = super::guard::host(request).map(|host| format!("http://{host}"));
    let url = origin.unwrap_or_default() + &path;
    (StatusCode::CREATED, [(LOCATION, path)], Json(Created { id, url })).into_response()
}
