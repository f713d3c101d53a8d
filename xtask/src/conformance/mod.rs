//! Holds the reader, the printer and the analyses to llc, on LLVM's tests and on kernels.

mod kernel;
mod pressure;
mod test_file;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::tally::{Tally, guarded, report};
use crate::{files, kernels};

#[derive(clap::Args)]
pub struct Options {
    /// Any folder with .mir tests or with kernels named NAME.GPU.ll, at any depth.
    folder: PathBuf,
    /// Run llc on only every Nth test. All are still read and analysed.
    #[arg(long, default_value_t = std::num::NonZeroUsize::MIN)]
    every: std::num::NonZeroUsize,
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
    let failures = report("Tests", of_tests.collect()) + report("Kernels", of_kernels.collect());
    ensure!(failures == 0, "some results differ from LLVM's");
    Ok(())
}
