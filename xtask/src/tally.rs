//! Counts what a task checked, and collects what did not hold.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<&'static str, usize>,
    failures: Vec<String>,
}

/// Runs `check`, so that an error or a panic is a failure of this one file.
pub fn guarded(name: &str, check: impl FnOnce(&mut Tally) -> Result<()>) -> Tally {
    let mut tally = Tally::default();
    match catch_unwind(AssertUnwindSafe(|| check(&mut tally))) {
        Ok(Ok(())) => {}
        Ok(Err(error)) => tally.fail(format!("{error:#}")),
        Err(_) => tally.fail("panicked"),
    }
    tally.failures.iter_mut().for_each(|failure| *failure = format!("{name}: {failure}"));
    tally
}

impl Tally {
    pub fn count(&mut self, what: &'static str, count: usize) {
        *self.counts.entry(what).or_default() += count;
    }

    pub fn fail(&mut self, failure: impl Into<String>) {
        self.failures.push(failure.into());
    }
}

/// Prints the sum of `tallies`, and returns the number of failures.
pub fn report(title: &str, tallies: Vec<Tally>) -> usize {
    let mut total = Tally::default();
    for tally in tallies {
        tally.counts.iter().for_each(|(what, count)| total.count(what, *count));
        total.failures.extend(tally.failures);
    }
    total.failures.iter().for_each(|failure| println!("{failure}"));
    println!("{title}: {} failures", total.failures.len());
    total.counts.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
    total.failures.len()
}
