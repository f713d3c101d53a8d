//! Times `mirscope run --pass regalloc` beside llc's allocator.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::GREEDY;
use crate::kernels::{Kernel, Stage};
use crate::{llc, timing};

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "../shared/kernels")]
    pub folder: PathBuf,
    /// Each figure is the shortest of this many runs.
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

pub fn run(options: &Options, kernels: &[Kernel]) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let allocate = |file: &Path, gpu: &str| {
        let mut command = Command::new(&mirscope);
        command.args(["run", "--pass", "regalloc", "--mcpu", gpu]).arg(file);
        command
    };
    let milliseconds = |commands: [&mut Command; 2]| {
        anyhow::Ok(
            timing::shortest_times(commands, options.runs)?.map(|time| time.as_secs_f64() * 1e3),
        )
    };
    timing::use_one_core()?;

    println!("| Kernel | mirscope, ms | llc, ms | Ratio |\n| --- | --: | --: | --: |");
    let mut logarithms = 0.0;
    for kernel in kernels {
        let file = kernel.file(Stage::BeforeGreedy)?;
        let mut greedy = llc::command();
        greedy.args(kernel.llc_options()).args(GREEDY).args(["-o", "-"]).arg(&file);
        let [ours, theirs] = milliseconds([&mut allocate(&file, kernel.gpu.name()), &mut greedy])?;
        println!("| {} | {ours:.1} | {theirs:.1} | {:.1} |", kernel.name, theirs / ours);
        logarithms += (theirs / ours).ln();
    }
    println!("\nGeometric mean: {:.1}", (logarithms / kernels.len() as f64).exp());
    Ok(())
}
