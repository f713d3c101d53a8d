//! What happens around every request. It is one layer, since each would cost a cached reply an
//! allocation and a clone.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::encoding::Wishes;
use super::{Site, guard, problem};
use crate::error::Result;
use crate::service::PROGRESS_KEY;

pub async fn frame(State(site): State<Site>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    // The route's pattern and not the path, because an id is a secret.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let wants_json = request.uri().path().starts_with("/api/");

    let mut response = answer(&site, request, next).await.into_response();
    if response.status().as_u16() >= 400 {
        response = Box::pin(problem::dress(response, wants_json)).await;
    }
    guard::add_headers(response.headers_mut());

    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::debug!(%method, route, status, seconds, "request");
    site.metrics.count(&method, route, status, seconds);
    response
}

async fn answer(site: &Site, request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    guard::check_host_and_origin(site, headers)?;
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let wishes = is_read.then(|| Wishes::of(headers));
    let progress_key = headers.get("progress-key").and_then(|it| it.to_str().ok()?.parse().ok());

    let response = match progress_key {
        Some(key) => Box::pin(PROGRESS_KEY.scope(key, next.run(request))).await,
        None => next.run(request).await,
    };
    match wishes.filter(|_| response.status() == StatusCode::OK) {
        Some(wishes) => site.compressed.fulfil(wishes, response).await,
        None => Ok(response),
    }
}
