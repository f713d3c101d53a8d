//! What all requests share.

use std::net::IpAddr;
use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRef;
use tokio::sync::Semaphore;

use super::Access;
use super::encoding::Compressed;
use super::metrics::Metrics;
use super::rate::RateLimit;
use crate::service::Service;

#[derive(Clone)]
pub struct Site(Arc<Shared>);

pub struct Shared {
    pub service: Arc<Service>,
    pub access: Access,
    /// The listener's.
    pub address: IpAddr,
    pub rate: RateLimit,
    /// A permit for each KiB of request bodies that may be in memory.
    pub intake: Arc<Semaphore>,
    pub compressed: Compressed,
    pub metrics: Metrics,
}

impl Site {
    pub fn new(service: Arc<Service>, access: Access, address: IpAddr) -> Site {
        let limits = service.limits;
        let usual_rate = if access.is_local(address) { 0 } else { 600 };
        let intake_kib = (limits.work_mib.max(limits.upload_mib) as usize) << 10;
        Site(Arc::new(Shared {
            rate: RateLimit::new(access.rate_limit.unwrap_or(usual_rate)),
            intake: Arc::new(Semaphore::new(intake_kib)),
            compressed: Compressed::new(limits.cache_bytes() / 16),
            metrics: Metrics::new(),
            service,
            access,
            address,
        }))
    }
}

impl Deref for Site {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl FromRef<Site> for Arc<Service> {
    fn from_ref(site: &Site) -> Arc<Service> {
        site.service.clone()
    }
}
