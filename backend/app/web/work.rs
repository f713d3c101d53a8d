//! Tells a client that waits how far its request is.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;

use crate::service::{Progress, Service};
use crate::store::Id;

pub async fn progress(State(service): State<Arc<Service>>, key: Id) -> Json<Option<Progress>> {
    Json(service.workers.queue.progress(key))
}
