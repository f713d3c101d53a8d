//! Holds the register allocator to llc's verifier, and compares it with LLVM's greedy allocator.

mod judge;
mod kernels;
mod llvm_tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use mirscope_amdgpu::Subtarget;
use mirscope_passes::regalloc::{Explanation, Limits, allocate};

use crate::llc;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    task: Task,
    /// Only files whose name contains this.
    #[arg(long, global = true, default_value = "")]
    only: String,
    /// Only every Nth file.
    #[arg(long, global = true, default_value_t = 1)]
    every: usize,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Print spill traffic, move traffic and occupancy beside greedy's, for each NAME.GPU.ll.
    Kernels(kernels::Options),
    /// Have llc verify our allocation of LLVM's tests, on their own budget and on tight ones.
    Tests(llvm_tests::Options),
}

pub fn run(options: &Options) -> Result<()> {
    match &options.task {
        Task::Kernels(task) => kernels::run(task, &options.files(&task.directory)?),
        Task::Tests(task) => llvm_tests::run(task, &options.files(&task.directory)?),
    }
}

impl Options {
    fn files(&self, directory: &Path) -> Result<Vec<PathBuf>> {
        let pattern = directory.join("**/*.ll");
        let files = glob::glob(&pattern.to_string_lossy())?.collect::<Result<Vec<_>, _>>()?;
        let chosen = files.into_iter().filter(|file| name_of(file).contains(&self.only));
        let chosen: Vec<_> = chosen.step_by(self.every.max(1)).collect();
        anyhow::ensure!(!chosen.is_empty(), "{} has no such .ll file", directory.display());
        Ok(chosen)
    }
}

fn name_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Where what llc made of `source` is kept between runs, and where failures are left to look at.
fn work_file(source: &Path, extension: &str) -> Result<PathBuf> {
    let parent = source.parent().and_then(Path::file_name).unwrap_or_default();
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/regalloc").join(parent);
    std::fs::create_dir_all(&directory)?;
    Ok(directory.join(format!("{}.{extension}", name_of(source))))
}

/// The text that `make` gives for `source`, which is made again only when `source` changes.
fn cached(source: &Path, extension: &str, make: impl FnOnce() -> Result<String>) -> Result<String> {
    let path = work_file(source, extension)?;
    let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if changed(&path) < changed(source) {
        std::fs::write(&path, make()?)?;
    }
    Ok(std::fs::read_to_string(path)?)
}

/// Runs llc with `target` and `options`, and fails with the start of what it said.
fn run_llc(target: &[String], options: &[&str], input: &str) -> Result<String> {
    let output = llc::run(target.iter().map(String::as_str).chain(options.iter().copied()), input)?;
    let is_complaint = |line: &&str| {
        line.contains("error") || line.contains("ERROR") || line.starts_with(['*', '-'])
    };
    let complaints: Vec<_> = output.stderr.lines().filter(is_complaint).take(5).collect();
    anyhow::ensure!(output.succeeded, "llc failed: {}", complaints.join("\n"));
    Ok(output.stdout)
}

/// Makes MIR that llc wrote fit for llc to read.
fn readable(mir: &str) -> String {
    let wave32 = regex::Regex::new(r"(implicit(-def)? (dead |killed |undef )?\$vcc)_lo\b")
        .expect("a valid pattern");
    let lines = mir.lines().filter(|line| !line.starts_with("  scavengeFI:"));
    lines.flat_map(|line| [wave32.replace_all(line, "$1"), "\n".into()]).collect()
}

fn before_allocation(target: &[String], ir: &str) -> Result<String> {
    Ok(readable(&run_llc(target, &["-stop-before=greedy"], ir)?))
}

const GREEDY: [&str; 3] = ["-x=mir", "-start-before=greedy", "-stop-after=virtregrewriter,2"];

/// Verifies allocated MIR and finishes it to assembly.
fn finish(target: &[String], mir: &str) -> Result<String> {
    run_llc(
        target,
        &["-x=mir", "-verify-machineinstrs", "-start-after=virtregrewriter,2"],
        &readable(mir),
    )
}

/// The text of `mir` with all its functions allocated, and the explanation of the last.
fn allocate_text(mir: &str, subtarget: Subtarget, limits: Limits) -> Result<(String, Explanation)> {
    let mut module = mirscope_mir::read(mir);
    let options = mirscope_passes::Options { limits, ..mirscope_passes::Options::new(subtarget) };
    let mut explanation = None;
    for function in &mut module.functions {
        let allocation = allocate(function, &options)
            .map_err(|error| anyhow!("line {}: {error}", error.line))?;
        explanation = Some(allocation.explanation);
    }
    Ok((module.print(), explanation.context("the file has no function")?))
}
