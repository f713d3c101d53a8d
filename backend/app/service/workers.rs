//! Runs computation off the async threads.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::error::{Error, Result};

/// Work waits here for a core, so a request that is dropped while it waits costs nothing.
pub struct Workers(Arc<Semaphore>);

impl Workers {
    pub fn new() -> Workers {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Workers(Arc::new(Semaphore::new(cores)))
    }

    /// A panic in `work` fails this call alone.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.0.clone().acquire_owned().await.map_err(Error::internal)?;
        let running = tokio::task::spawn_blocking(move || {
            let _held_until_done = permit;
            work()
        });
        running.await.map_err(Error::internal)?
    }
}
