//! Figures for Prometheus. None of them names an upload, a project or a token.

use axum::extract::State;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Site;
use crate::error::{Error, Result};

pub struct Metrics(Family<Labels, Histogram, fn() -> Histogram>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    method: &'static str,
    route: String,
    status: u16,
}

impl Metrics {
    pub fn new() -> Metrics {
        Metrics(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))))
    }

    pub fn count(&self, method: &Method, route: &str, status: u16, seconds: f64) {
        // A client can make up any number of methods.
        let method = ["GET", "POST", "DELETE"].into_iter().find(|it| method == it);
        let labels = Labels { method: method.unwrap_or("other"), route: route.to_owned(), status };
        self.0.get_or_create(&labels).observe(seconds);
    }
}

pub async fn get(State(site): State<Site>) -> Result<Response> {
    let service = &site.service;
    let mut registry = Registry::with_prefix("mirscope");
    registry.register("request_seconds", "The time until a reply", site.metrics.0.clone());
    let [waiting, running] = service.workers.queue.counts();
    for (name, help, value) in [
        ("jobs_waiting", "Jobs in the queue", waiting as u64),
        ("jobs_running", "Jobs on a core", running as u64),
        ("cache_bytes", "The estimated size of the results in memory", service.cached_bytes()),
        ("storage_bytes", "What the database uses", service.store.used_bytes().await?),
        ("storage_limit_bytes", "What it may use", u64::from(service.limits.storage_mib) << 20),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(Error::internal)?;
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(CONTENT_TYPE, content_type)], text).into_response())
}
