//! The list of jobs that wait or run, which bounds their number and tells clients how far they are.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::store::Id;

tokio::task_local! {
    /// What the client that is being served calls its request, to ask about it.
    pub static PROGRESS_KEY: Id;
}

#[derive(Default)]
pub struct Queue(Mutex<BTreeMap<u64, Entry>>);

/// What the service is doing for a request.
#[derive(Serialize, JsonSchema)]
pub struct Progress {
    /// Such as "Running regalloc".
    pub doing: String,
    /// The jobs that came earlier and have not finished. Null once this one runs.
    pub ahead: Option<usize>,
    /// For which it has waited, or else run.
    pub seconds: u64,
}

/// A job's place in the queue, which it leaves when this is dropped.
pub(super) struct Ticket<'a> {
    queue: &'a Queue,
    number: u64,
}

struct Entry {
    key: Option<Id>,
    doing: String,
    is_running: bool,
    since: Instant,
}

impl Queue {
    pub fn progress(&self, key: Id) -> Option<Progress> {
        let entries = self.entries();
        let (ahead, entry) = entries.values().enumerate().find(|(_, it)| it.key == Some(key))?;
        Some(Progress {
            doing: entry.doing.clone(),
            ahead: (!entry.is_running).then_some(ahead),
            seconds: entry.since.elapsed().as_secs(),
        })
    }

    /// How many jobs wait, and how many run.
    pub fn counts(&self) -> [usize; 2] {
        let entries = self.entries();
        let running = entries.values().filter(|it| it.is_running).count();
        [entries.len() - running, running]
    }

    pub(super) fn join(&self, doing: String, most_waiting: u32) -> Result<Ticket<'_>> {
        let mut entries = self.entries();
        if entries.values().filter(|it| !it.is_running).count() >= most_waiting as usize {
            let cause = format!("The service has {most_waiting} jobs waiting (--max-queue).");
            return Err(Error::Busy(cause));
        }
        let number = entries.last_key_value().map_or(0, |(last, _)| last + 1);
        let key = PROGRESS_KEY.try_get().ok();
        entries.insert(number, Entry { key, doing, is_running: false, since: Instant::now() });
        Ok(Ticket { queue: self, number })
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<u64, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket<'_> {
    pub fn start(&self) {
        if let Some(entry) = self.queue.entries().get_mut(&self.number) {
            (entry.is_running, entry.since) = (true, Instant::now());
        }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.queue.entries().remove(&self.number);
    }
}
