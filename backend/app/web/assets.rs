//! Files that are compiled into the binary: styles, scripts and samples.

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use rust_embed::Embed;

use crate::service::Derived;

#[derive(Embed)]
#[folder = "frontend/static"]
pub struct Static;

#[derive(Embed)]
#[folder = "samples"]
pub struct Samples;

/// Browsers keep the file but ask again each time, so a new release never meets an old script.
pub async fn get<Folder: Embed>(Path(path): Path<String>) -> Response {
    let Some(file) = Folder::get(&path) else { return StatusCode::NOT_FOUND.into_response() };
    let Derived { body, tag } =
        Derived::with_sha256(file.metadata.sha256_hash(), Bytes::from_owner(file.data));
    let headers = [(CONTENT_TYPE, file.metadata.mimetype()), (CACHE_CONTROL, "no-cache")];
    (headers, [(ETAG, tag)], body).into_response()
}
