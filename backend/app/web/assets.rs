//! Files that are compiled into the binary: styles, scripts and samples.

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "frontend/static"]
pub struct Static;

#[derive(Embed)]
#[folder = "samples"]
pub struct Samples;

/// Browsers keep the file but ask again each time, so a new release never meets an old script.
pub async fn get<Folder: Embed>(Path(path): Path<String>, request: HeaderMap) -> Response {
    let Some(file) = Folder::get(&path) else { return StatusCode::NOT_FOUND.into_response() };
    let tag = format!("W/\"{}\"", hex::encode(&file.metadata.sha256_hash()[..16]));
    let caching = [(ETAG, tag.as_str()), (CACHE_CONTROL, "no-cache")];
    if request.get(IF_NONE_MATCH).is_some_and(|held| *held == tag) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response()
}
