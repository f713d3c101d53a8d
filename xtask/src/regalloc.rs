//! Holds the register allocator to llc's verifier, and compares it with LLVM's greedy allocator.

mod growth;
mod judge;
mod llvm_tests;
mod quality;
mod speed;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::kernels::{self, Kernel};
use crate::llc;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    task: Task,
    /// Only files whose path contains one of these.
    #[arg(long, global = true, value_delimiter = ',')]
    only: Vec<String>,
    /// Only every Nth file.
    #[arg(long, global = true, default_value_t = 1)]
    every: usize,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Print spill traffic, move traffic and occupancy beside greedy's, for each NAME.GPU.ll.
    Kernels(quality::Options),
    /// Have llc verify our allocation of LLVM's tests, on their own budget and on tight ones.
    Tests(llvm_tests::Options),
    /// Time both allocators from file to file.
    Speed(speed::Options),
    /// Measure what ten times the instructions cost in CPU time and memory.
    Growth(growth::Options),
}

pub fn run(options: &Options) -> Result<()> {
    let kernels = |folder| options.choose(kernels::find(folder)?, |kernel: &Kernel| &kernel.path);
    match &options.task {
        Task::Kernels(task) => quality::run(task, &kernels(&task.folder)?),
        Task::Speed(task) => speed::run(task, &kernels(&task.folder)?),
        Task::Growth(task) => growth::run(task, |name| options.wants(name)),
        Task::Tests(task) => llvm_tests::run(task, &options.choose(task.files()?, |path| path)?),
    }
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| name.contains(part))
    }

    fn choose<T>(&self, all: Vec<T>, path: fn(&T) -> &Path) -> Result<Vec<T>> {
        let is_wanted = |each: &T| self.wants(&path(each).to_string_lossy());
        let chosen: Vec<T> = all.into_iter().filter(is_wanted).step_by(self.every.max(1)).collect();
        ensure!(!chosen.is_empty(), "there is no such file");
        Ok(chosen)
    }
}

const GREEDY: [&str; 3] = ["-x=mir", "-start-before=greedy", "-stop-after=virtregrewriter,2"];
const FINISH: [&str; 3] = ["-x=mir", "-verify-machineinstrs", "-start-after=virtregrewriter,2"];

/// llc never finishes some of its own tests.
const MOST_CPU_SECONDS: u32 = 30;

/// Runs llc with `target` and `options`, and fails with the start of what it said.
fn run_llc(target: &[String], options: &[&str], input: &str) -> Result<String> {
    let output = llc::run_within(
        MOST_CPU_SECONDS,
        target.iter().map(String::as_str).chain(options.iter().copied()),
        input,
    )?;
    let is_complaint =
        |line: &&str| line.to_lowercase().contains("error") || line.starts_with(['*', '-']);
    let complaints: Vec<_> = output.stderr.lines().filter(is_complaint).take(5).collect();
    ensure!(output.succeeded, "llc failed: {}", complaints.join("\n"));
    Ok(output.stdout)
}
