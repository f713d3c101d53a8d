//! Holds the reader, the printer and the analyses to llc, on LLVM's tests and on kernels.

mod kernel;
mod pressure;
mod test_file;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::{files, kernels};

#[derive(clap::Args)]
pub struct Options {
    /// Any folder with .mir tests or with kernels named NAME.GPU.ll, at any depth.
    folder: PathBuf,
    /// Run llc on only every Nth test. All are still read and analysed.
    #[arg(long, default_value_t = std::num::NonZeroUsize::MIN)]
    every: std::num::NonZeroUsize,
}

/// What was checked, and what did not hold.
#[derive(Default)]
struct Tally {
    counts: BTreeMap<&'static str, usize>,
    failures: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let tests = files::under(&options.folder, "mir")?;
    let kernels = kernels::find(&options.folder)?;
    ensure!(
        tests.len() + kernels.len() > 0,
        "{} has no tests and no kernels",
        options.folder.display()
    );

    let of_tests = tests.par_iter().enumerate().map(|(index, path)| {
        guarded(&path.display().to_string(), |tally| {
            test_file::check(&files::read(path)?, index % options.every == 0, tally)
        })
    });
    let of_kernels =
        kernels.par_iter().map(|found| guarded(&found.name, |tally| kernel::check(found, tally)));
    let mut failures = 0;
    for (title, tallies) in
        [("Tests", of_tests.collect::<Vec<_>>()), ("Kernels", of_kernels.collect())]
    {
        let mut total = Tally::default();
        for tally in tallies {
            tally.counts.iter().for_each(|(what, count)| total.count(what, *count));
            total.failures.extend(tally.failures);
        }
        total.failures.iter().for_each(|failure| println!("{failure}"));
        println!("{title}: {} failures", total.failures.len());
        total.counts.iter().for_each(|(what, count)| println!("{count:>9} {what}"));
        failures += total.failures.len();
    }
    ensure!(failures == 0, "some results differ from LLVM's");
    Ok(())
}

/// Runs `check`, so that an error or a panic is a failure of this one file.
fn guarded(name: &str, check: impl FnOnce(&mut Tally) -> Result<()>) -> Tally {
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
    fn count(&mut self, what: &'static str, count: usize) {
        *self.counts.entry(what).or_default() += count;
    }

    fn fail(&mut self, failure: impl Into<String>) {
        self.failures.push(failure.into());
    }
}
