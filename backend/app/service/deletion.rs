//! Ends links, also those whose answers are still in the caches.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use moka::future::Cache;

use super::{Service, UploadKey};
use crate::error::{Error, Result};
use crate::store::{Id, Secret, Token};

/// The ids that were lately seen not to have ended.
pub(super) struct Standing {
    /// Part of each key, so that a look-up which a deletion overtakes is not believed.
    deletions: AtomicU64,
    ids: Cache<(u64, Id), ()>,
}

impl Standing {
    pub fn new() -> Standing {
        // Another service on the same data folder may delete too.
        let ids = Cache::builder().max_capacity(10_000).time_to_live(Duration::from_secs(1));
        Standing { deletions: AtomicU64::new(0), ids: ids.build() }
    }
}

impl Service {
    pub async fn delete_upload(
        &self,
        id: Id,
        secret: Option<&Secret>,
        token: Option<&Token>,
    ) -> Result<()> {
        self.require_not_gone(id).await?;
        let outcome = self.store.delete_upload(id, secret, token).await;
        if !matches!(outcome, Err(Error::Forbidden(_) | Error::NotFound(_))) {
            self.standing.deletions.fetch_add(1, Ordering::SeqCst);
            self.uploads.invalidate(&UploadKey::Files(id)).await;
        }
        outcome
    }

    /// Deletes uploads as they reach `age`, for as long as it is polled.
    pub async fn expire_uploads(&self, age: Duration) {
        let period = (age / 10).clamp(Duration::from_secs(1), Duration::from_secs(600));
        loop {
            match self.store.expire(age).await {
                Ok(0) => {}
                Ok(count) => tracing::info!(count, "uploads expired"),
                Err(error) => tracing::error!("cannot delete expired uploads: {error}"),
            }
            tokio::time::sleep(period).await;
        }
    }

    /// Every way from an id to its data passes here.
    pub async fn require_not_gone(&self, id: Id) -> Result<()> {
        let key = (self.standing.deletions.load(Ordering::SeqCst), id);
        if self.standing.ids.contains_key(&key) {
            return Ok(());
        }
        let look_up =
            async { if self.store.is_gone(id).await? { Err(Error::Gone) } else { Ok(()) } };
        Ok(self.standing.ids.try_get_with(key, Box::pin(look_up)).await?)
    }
}
