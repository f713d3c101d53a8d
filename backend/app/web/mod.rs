//! The table of routes, and the middleware around it.

mod assets;
mod explorer;
mod guard;
mod home;
mod layouts;
mod link;
mod problem;
mod upload_page;
mod uploads;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use askama::Template;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{Next, from_fn, map_response};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::csrf::CsrfLayer;

use crate::error::{Error, Result};
use crate::service::Service;

/// The whole service, for a listener on `address`.
pub fn router(service: Arc<Service>, address: IpAddr) -> Router {
    let upload_limit = DefaultBodyLimit::max(service.limits.upload_bytes());
    let mut router = Router::new()
        .route("/", get(home::page))
        .route("/healthz", get("ok\n"))
        .route("/static/{*path}", get(assets::get::<assets::Static>))
        .route("/samples/{*path}", get(assets::get::<assets::Samples>))
        .route("/u/{id}", get(upload_page::page))
        .route("/layouts", get(layouts::page))
        .route("/api/v1/layouts", get(layouts::list))
        .route("/api/v1/layouts/{opcode}", get(layouts::get))
        .route("/api/v1/uploads", post(uploads::create).layer(upload_limit))
        .route("/api/v1/uploads/{id}", get(uploads::report))
        .route("/api/v1/uploads/{id}/functions/{index}", get(explorer::data))
        .route("/api/v1/uploads/{id}/source", get(uploads::source))
        .with_state(service)
        .layer(CatchPanicLayer::new())
        .layer(CsrfLayer::new());
    if address.is_loopback() {
        router = router.layer(from_fn(guard::require_loopback_host));
    }
    router
        .layer(from_fn(problem::render))
        .layer(map_response(guard::add_headers))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(from_fn(log))
}

fn page(template: &impl Template) -> Result<Html<String>> {
    template.render().map(Html).map_err(Error::internal)
}

/// A reply whose body is JSON already.
fn json(body: Bytes) -> Response {
    ([(CONTENT_TYPE, "application/json")], body).into_response()
}

/// Logs the route's pattern and not the path, because an id is a secret.
async fn log(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let status = response.status().as_u16();
    tracing::debug!(%method, route, status, elapsed = ?started.elapsed());
    response
}
