//! What stands before the routes that a link alone does not open.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::StreamExt;
use http_body_util::BodyExt;
use tokio::sync::OwnedSemaphorePermit;
use tower_http::timeout::{TimeoutBody, TimeoutError};

use super::Site;
use super::caller::Caller;
use crate::error::{Error, Result};

pub async fn require_token(caller: Caller, request: Request, next: Next) -> Result<Response> {
    caller.require_admitted()?;
    Ok(next.run(request).await)
}

pub async fn limit_rate(
    State(site): State<Site>,
    caller: Caller,
    request: Request,
    next: Next,
) -> Result<Response> {
    site.rate.charge(caller.client())?;
    Ok(next.run(request).await)
}

/// Cuts off a body that is too large, that stalls, or that there is no memory for. Memory is
/// counted as it arrives, so a slow client holds only what it has sent.
pub async fn meter_body(
    State(site): State<Site>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let limits = site.service.limits;
    // Refused on its Content-Length, a large body need not be sent at all.
    limits.check_upload_size(request.body().size_hint().lower())?;
    let memory = site.intake.clone().try_acquire_many_owned(0).map_err(Error::internal)?;
    let shared = Arc::new(Mutex::new(Meter { site, bytes: 0, memory, refusal: None }));

    let meter = shared.clone();
    let request = request.map(|body| {
        let chunks = TimeoutBody::new(limits.silence(), body).into_data_stream();
        Body::from_stream(chunks.map(move |chunk| {
            let mut meter = meter.lock().unwrap_or_else(PoisonError::into_inner);
            let chunk = chunk.map_err(|error| match error.is::<TimeoutError>() {
                true => Error::Stalled { seconds: limits.silent_seconds },
                false => Error::BadRequest("The body broke off before its end.".into()),
            });
            let counted = chunk.and_then(|chunk| meter.count(chunk.len()).and(Ok(chunk)));
            counted.inspect_err(|refusal| meter.refusal = Some(refusal.clone()))
        }))
    });
    let response = next.run(request).await;
    let refusal = shared.lock().unwrap_or_else(PoisonError::into_inner).refusal.take();
    refusal.map_or(Ok(response), Err)
}

struct Meter {
    site: Site,
    bytes: u64,
    /// Held until the reply, since the bytes may wait in the queue.
    memory: OwnedSemaphorePermit,
    /// Extractors would wrap it in words of their own.
    refusal: Option<Error>,
}

impl Meter {
    fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes as u64;
        self.site.service.limits.check_upload_size(self.bytes)?;
        let more = (self.bytes >> 10) as usize - self.memory.num_permits();
        let more = self.site.intake.clone().try_acquire_many_owned(more as u32).map_err(|_| {
            Error::Busy("Other uploads have the memory for work in flight (--work-mib).".into())
        })?;
        self.memory.merge(more);
        Ok(())
    }
}
