//! The table of routes, and the middleware around it.

mod assets;
mod comparisons;
mod explorer;
mod extract;
mod guard;
mod history;
mod home;
mod layouts;
mod lit;
mod passes;
mod problem;
mod reply;
mod upload_page;
mod uploads;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request};
use axum::middleware::{Next, from_fn, map_response};
use axum::response::Response;
use axum::routing::{get, post};
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::csrf::CsrfLayer;

use self::lit::{JSON, PAGE};
use self::reply::{created, download, json, page};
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
        .route("/u/{id}/test", get(lit::overview::<PAGE>))
        .route(
            "/u/{id}/test/runs/{line}",
            get(lit::run::<PAGE>).post(lit::run::<PAGE>).layer(upload_limit),
        )
        .route("/u/{id}/test/changes", get(lit::changes::<PAGE>))
        .route("/c/{id}", get(comparisons::page))
        .route("/layouts", get(layouts::page))
        .route("/api/v1/layouts", get(layouts::list))
        .route("/api/v1/layouts/{opcode}", get(layouts::get))
        .route("/api/v1/uploads", post(uploads::create).layer(upload_limit))
        .route("/api/v1/uploads/{id}", get(uploads::report))
        .route("/api/v1/uploads/{id}/functions/{index}", get(explorer::data))
        .route("/api/v1/uploads/{id}/functions/{index}/history", get(history::data))
        .route("/api/v1/uploads/{id}/functions/{index}/accumulators", get(explorer::accumulators))
        .route("/api/v1/uploads/{id}/functions/{index}/waits", get(explorer::waits))
        .route("/api/v1/uploads/{id}/source", get(uploads::source))
        .route("/api/v1/uploads/{id}/functions/{index}/runs", post(passes::run))
        .route("/api/v1/uploads/{id}/functions/{index}/passes", get(passes::list_for_function))
        .route("/api/v1/uploads/{id}/test", get(lit::overview::<JSON>))
        .route(
            "/api/v1/uploads/{id}/test/runs/{line}",
            get(lit::run::<JSON>).post(lit::run::<JSON>).layer(upload_limit),
        )
        .route("/api/v1/uploads/{id}/test/changes", get(lit::changes::<JSON>))
        .route("/api/v1/passes", get(passes::list))
        .route("/api/v1/comparisons", post(comparisons::create))
        .route("/api/v1/comparisons/{id}", get(comparisons::data))
        .route("/api/v1/comparisons/{id}/runs", post(passes::run_again))
        .route("/api/v1/comparisons/{id}/{side}", get(comparisons::version))
        .route("/api/v1/comparisons/{id}/{side}/source", get(comparisons::source))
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
