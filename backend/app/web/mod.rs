//! The pages and the REST API. [`routes`] lists them, and `frame` is what happens around each.

mod access;
mod admission;
mod allocation;
mod assets;
mod caller;
mod comparisons;
mod encoding;
mod explorer;
mod exports;
mod extract;
mod frame;
mod guard;
mod history;
mod home;
mod layouts;
mod lit;
mod metrics;
mod notes;
mod openapi;
mod passes;
mod preview;
mod problem;
mod project_pages;
mod projects;
mod rate;
mod reference;
mod reply;
mod route;
pub mod routes;
mod runs;
mod server;
mod session;
mod site;
mod upload_page;
mod uploads;
mod verdicts;
mod work;

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::csrf::CsrfLayer;

pub use self::access::Access;
use self::reply::{download, html, json, page, to_json};
pub use self::server::serve;
use self::site::Site;
use crate::service::Service;

/// The whole service, for a listener on `address`.
pub fn router(service: Arc<Service>, access: Access, address: IpAddr) -> anyhow::Result<Router> {
    let mut same_origin = CsrfLayer::new();
    if let Some(url) = &access.public_url {
        same_origin = same_origin.add_trusted_origin(&url.origin)?;
    }
    let site = Site::new(service, access, address);
    let add = |router: Router<Site>, it: route::Route| router.route(it.path, it.guarded(&site));
    let router = routes::all().into_iter().fold(Router::new(), add);
    let frame = from_fn_with_state(site.clone(), frame::frame);
    Ok(router.layer((frame, same_origin, CatchPanicLayer::new())).with_state(site))
}
