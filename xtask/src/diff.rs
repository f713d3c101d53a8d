//! Times `mirscope diff` on two trees of kernels, beside analysing both.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::kernels::{self, Stage};
use crate::timing;

#[derive(clap::Args)]
pub struct Options {
    /// A folder of NAME.GPU.ll files, which are repeated to fill the trees.
    #[arg(default_value = "../shared/kernels")]
    kernels: PathBuf,
    /// The kernels in each tree.
    #[arg(long, default_value_t = 1000)]
    count: usize,
}

const MOST_COST: f64 = 1.5;

pub fn run(options: &Options) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let kernels = kernels::find(&options.kernels)?;
    ensure!(!kernels.is_empty(), "{} has no kernel", options.kernels.display());
    let folder = tempfile::tempdir()?;
    let trees = ["old", "new"].map(|name| folder.path().join(name));
    let mut bytes = 0;
    // Every kernel differs between these stages, so nothing is gained by finding it unchanged.
    for (tree, stage) in trees.iter().zip([Stage::BeforeGreedy, Stage::Allocated]) {
        for (index, kernel) in kernels.iter().cycle().take(options.count).enumerate() {
            let part = tree.join((index / kernels.len()).to_string());
            fs::create_dir_all(&part)?;
            bytes += fs::copy(kernel.file(stage)?, part.join(format!("{}.mir", kernel.name)))?;
        }
    }
    let [mut analyze, mut diff] = ["analyze", "diff"].map(|verb| {
        let mut command = Command::new(&mirscope);
        command.args([verb, "--format", "json"]).args(&trees);
        command
    });
    let verdict: Value = serde_json::from_slice(&diff.output()?.stdout)?;
    let changes = verdict["changes"].as_array().context("diff printed no changes")?;
    let paired = changes.iter().filter(|it| it["places"][0] == it["places"][1]).count();
    ensure!(paired == options.count, "only {paired} kernels were paired with themselves");

    println!("Two trees of {} kernels, {} MiB in all.\n", options.count, bytes >> 20);
    println!("| Command | CPU seconds | Wall seconds | MiB |\n| --- | ---: | ---: | ---: |");
    let row = |name, command: &mut Command| {
        let start = Instant::now();
        let (cpu, memory) = timing::usage(command, Stdio::null())?;
        let (cpu, wall) = (cpu.as_secs_f64(), start.elapsed().as_secs_f64());
        println!("| {name} | {cpu:.1} | {wall:.1} | {memory:.0} |");
        anyhow::Ok(cpu)
    };
    let (analysing, comparing) = (row("analyze", &mut analyze)?, row("diff", &mut diff)?);
    println!("\ndiff takes {:.2} times the CPU time.", comparing / analysing);
    ensure!(comparing <= MOST_COST * analysing, "that is more than {MOST_COST} times");
    Ok(())
}
