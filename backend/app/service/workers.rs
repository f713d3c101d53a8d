//! Runs computation off the async threads, as cores and memory allow.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use mirscope_passes::Interrupt;
use tokio::sync::Semaphore;

use super::{Limits, Queue};
use crate::error::{Error, Result};

pub struct Workers {
    pub queue: Queue,
    limits: Limits,
    /// A permit for each core, twice, so that opening a link never waits for others' passes.
    reading: Arc<Semaphore>,
    passes: Arc<Semaphore>,
    /// A permit for each MiB.
    memory: Arc<Semaphore>,
}

/// What is known of some work before it starts.
pub struct Job {
    doing: String,
    estimated_bytes: usize,
    runs_passes: bool,
}

/// A large upload is mostly many functions, and a job works on few of them at a time.
const MOST_FOR_A_FUNCTION: usize = 256 << 20;

impl Job {
    pub fn reading(text_bytes: usize) -> Job {
        Job { doing: "Reading".into(), estimated_bytes: text_bytes * 4, runs_passes: false }
    }

    /// How much an archive holds shows only as it is unpacked, so no two are read at once.
    pub fn unpacking(packed_bytes: usize, limits: Limits) -> Job {
        const LIKELY_PACKING: usize = 16;
        let job = Job::reading(packed_bytes * LIKELY_PACKING);
        let over_half = (limits.work_mib as usize / 2 + 1) << 20;
        Job { estimated_bytes: job.estimated_bytes.max(over_half), ..job }
    }

    pub fn analysis(text_bytes: usize) -> Job {
        let estimated_bytes = (text_bytes * 4).min(MOST_FOR_A_FUNCTION);
        Job { doing: "Analysing".into(), estimated_bytes, runs_passes: false }
    }

    pub fn passes(names: &str, text_bytes: usize) -> Job {
        let estimated_bytes = (text_bytes * 16).min(MOST_FOR_A_FUNCTION);
        Job { doing: format!("Running {names}"), estimated_bytes, runs_passes: true }
    }
}

impl Workers {
    pub fn new(limits: Limits) -> Workers {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let [reading, passes, memory] =
            [cores, cores, limits.work_mib as usize].map(|count| Arc::new(Semaphore::new(count)));
        Workers { queue: Queue::default(), limits, reading, passes, memory }
    }

    /// A panic in `work` fails this call alone. If the call is dropped, work that has not started
    /// never does, and work that has is interrupted.
    pub async fn run<T: Send + 'static>(
        &self,
        job: Job,
        work: impl FnOnce(&Interrupt) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ticket = self.queue.join(job.doing, self.limits.queue)?;
        let lane = if job.runs_passes { &self.passes } else { &self.reading };
        let core = lane.clone().acquire_owned().await.map_err(Error::internal)?;
        let mib = (job.estimated_bytes >> 20).min(self.limits.work_mib as usize) as u32;
        let memory = self.memory.clone().acquire_many_owned(mib).await.map_err(Error::internal)?;
        ticket.start();

        let wanted = InterruptOnDrop(Interrupt::default());
        let interrupt = wanted.0.clone();
        let running = tokio::task::spawn_blocking(move || {
            let _held_until_done = (core, memory);
            yield_to_requests();
            work(&interrupt)
        });
        if !job.runs_passes {
            return running.await.map_err(Error::internal)?;
        }
        let seconds = self.limits.pass_seconds;
        let finished = tokio::time::timeout(Duration::from_secs(seconds.into()), running).await;
        let too_long = |_| {
            Error::Unusable(format!(
                "The passes were stopped after {seconds} s (--max-pass-seconds). `mirscope run` \
                 has no such limit."
            ))
        };
        finished.map_err(too_long)?.map_err(Error::internal)?
    }
}

struct InterruptOnDrop(Interrupt);

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

/// Lowers the priority of this thread, and of the threads and processes that it starts, so that
/// replies from the cache do not wait for a core. Only Linux has a priority for each thread.
fn yield_to_requests() {
    // It fails only where the priority is lower already.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
}

#[cfg(test)]
mod tests;
