//! Times `mirscope analyze` beside `llc -run-pass=amdgpu-print-rp`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::kernels::{self, Stage};
use crate::{files, llc, timing};

#[derive(clap::Args)]
pub struct Options {
    /// A folder with kernels named NAME.GPU.ll, or else with .mir tests.
    #[arg(default_value = "../shared/kernels")]
    folder: PathBuf,
    /// Each figure is the shortest of this many runs.
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let analyze = |file: &Path| {
        let mut command = Command::new(&mirscope);
        command.args(["analyze", "--timeline", "--format", "json"]).arg(file);
        command
    };
    let inputs = inputs(&options.folder)?;
    timing::use_one_core()?;

    println!(
        "| Input | mirscope, ms | llc, ms | Ratio | mirscope, MiB | llc, MiB |\n| --- | ---: | ---: | ---: | ---: | ---: |"
    );
    let row = |name: &str, [ours, theirs]: [Duration; 2], memory: [f64; 2]| {
        let (ours, theirs) = (ours.as_secs_f64() * 1e3, theirs.as_secs_f64() * 1e3);
        println!(
            "| {name} | {ours:.1} | {theirs:.1} | {:.1} | {:.1} | {:.1} |",
            theirs / ours,
            memory[0],
            memory[1]
        );
    };
    let (mut total, mut most) = ([Duration::ZERO; 2], [0.0_f64; 2]);
    for (name, file, target) in &inputs {
        let (mut ours, mut theirs) = (analyze(file), llc::command());
        theirs.args(target).args(["-run-pass=amdgpu-print-rp", "-filetype=null"]).arg(file);
        // The pass does not accept every test.
        let Ok(times) = timing::shortest_times([&mut ours, &mut theirs], options.runs) else {
            continue;
        };
        let memory = [timing::peak_memory(&ours)?, timing::peak_memory(&theirs)?];
        row(name, times, memory);
        total = [total[0] + times[0], total[1] + times[1]];
        most = [most[0].max(memory[0]), most[1].max(memory[1])];
    }
    ensure!(!total[0].is_zero(), "{} has nothing that both can read", options.folder.display());
    row("Summed time, most memory", total, most);
    Ok(())
}

/// Each input's name, its file, and the options that llc needs for it.
fn inputs(folder: &Path) -> Result<Vec<(String, PathBuf, Vec<String>)>> {
    let kernels = kernels::find(folder)?;
    if !kernels.is_empty() {
        let input = |kernel: kernels::Kernel| {
            Ok((
                kernel.name.clone(),
                kernel.file(Stage::BeforeGreedy)?,
                kernel.llc_options().into(),
            ))
        };
        return kernels.into_iter().map(input).collect();
    }
    let input = |path: PathBuf| {
        Ok((
            path.display().to_string(),
            path.clone(),
            llc::target_options_of_test(&files::read(&path)?),
        ))
    };
    files::under(folder, "mir")?.into_iter().map(input).collect()
}
