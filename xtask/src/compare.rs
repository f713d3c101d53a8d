//! Holds the structural comparison to cases whose answer is known, and measures what it costs.

mod edit;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use mirscope_report::comparison::{Comparison, Counts, Matching};
use mirscope_report::{Document, Options as AnalysisOptions};
use rayon::prelude::*;

use crate::kernels::{self, Kernel, Stage};

#[derive(clap::Args)]
pub struct Options {
    /// A folder of kernels named NAME.GPU.ll
    kernels: PathBuf,
    /// Take only the kernels whose names hold this
    #[arg(long, default_value = "")]
    only: String,
    /// Also time comparisons of two functions of this many instructions
    #[arg(long, value_name = "INSTRUCTIONS")]
    bench: Option<usize>,
}

const MOST_TIMES_THE_ANALYSIS: f64 = 3.0;

pub fn run(options: &Options) -> Result<()> {
    let mut kernels = kernels::find(&options.kernels)?;
    kernels.retain(|kernel| kernel.name.contains(&options.only));
    ensure!(!kernels.is_empty(), "no kernel in {}", options.kernels.display());
    println!("{:36} {:>12}  against LLVM's allocation", "kernel", "instructions");
    let mut failures = 0;
    for outcome in kernels.par_iter().map(check).collect::<Vec<_>>() {
        failures += usize::from(outcome.is_err());
        println!("{}", outcome.unwrap_or_else(|error| format!("FAILED: {error}")));
    }
    options.bench.map_or(Ok(()), |length| bench(&kernels, length))?;
    ensure!(failures == 0, "{failures} of {} kernels failed", kernels.len());
    println!("{} kernels show no change when renumbered, but for planted ones.", kernels.len());
    Ok(())
}

fn check(kernel: &Kernel) -> Result<String> {
    let [virtual_code, allocated] =
        [Stage::BeforeGreedy, Stage::Allocated].map(|stage| kernel.text(stage));
    let (virtual_code, allocated) = (virtual_code?, allocated?);
    for text in [&virtual_code, &allocated] {
        let renumbered = edit::renumber(text);
        let counts = count(text, &renumbered);
        let unchanged = Counts { same: counts.same, ..Counts::default() };
        ensure!(counts == unchanged, "{} renumbered: {counts:?}", kernel.name);

        let (edited, changed) = edit::change_constants(&renumbered, 50);
        let counts = count(text, &edited);
        let expected = Counts { same: unchanged.same - changed, changed, ..unchanged };
        ensure!(counts == expected, "{} with {changed} new constants: {counts:?}", kernel.name);
    }
    let Counts { same, reassigned, changed, removed, added, moved, .. } =
        count(&virtual_code, &allocated);
    Ok(format!(
        "{:36} {:12}  {changed} changed, {removed} removed, {added} added, {moved} moved",
        kernel.name,
        same + reassigned + changed + removed
    ))
}

fn count(before: &str, after: &str) -> Counts {
    let documents = [before, after].map(|text| Document::read("kernel.mir", text.to_owned()));
    let analyses = documents.each_ref().map(|it| it.analyze(0, &AnalysisOptions::default()));
    Comparison::new(analyses.each_ref(), Matching::Structure, &[]).counts
}

/// Both sides go from two texts to JSON on one thread, so the comparison's CPU time includes
/// that of analysing.
fn bench(kernels: &[Kernel], length: usize) -> Result<()> {
    // Kernels are laid end to end, which takes one GPU.
    let most_common = |kernel: &&Kernel| kernels.iter().filter(|it| it.gpu == kernel.gpu).count();
    let gpu = kernels.iter().max_by_key(most_common).map(|kernel| kernel.gpu);
    let texts = |stage| -> Result<Vec<_>> {
        kernels.iter().filter(|it| Some(it.gpu) == gpu).map(|it| it.text(stage)).collect()
    };
    let parts = texts(Stage::BeforeGreedy)?;
    let (base, part_count) = edit::lay_end_to_end(&parts, |_, so_far| so_far < length);
    let with = |parts: &[String]| edit::lay_end_to_end(parts, |count, _| count < part_count).0;
    let renumbered = edit::renumber(&base);
    let reversed: Vec<_> =
        (0..part_count).rev().map(|at| parts[at % parts.len()].clone()).collect();
    let cases = [
        ("renumbered", renumbered.clone()),
        ("renumbered, a constant in 50 changed", edit::change_constants(&renumbered, 50).0),
        ("allocated by LLVM", with(&texts(Stage::Allocated)?)),
        ("before two-address and scheduling", with(&texts(Stage::BeforeTwoAddress)?)),
        ("its kernels in reverse order", with(&reversed)),
    ];

    let options = AnalysisOptions { gpu, ..AnalysisOptions::default() };
    println!(
        "\n{:38} {:>15} {:>9} {:>9} ratio",
        "against itself", "instructions", "analyse", "compare"
    );
    let mut worst: f64 = 0.0;
    for (name, other) in cases {
        let read = || [&base, &other].map(|text| Document::read("long.mir", text.clone()));
        let (mut analysing, mut comparing) = (Duration::MAX, Duration::MAX);
        for _ in 0..5 {
            analysing =
                analysing.min(time(|| serde_json::to_vec(&read().map(|it| it.summary(&options))))?);
            comparing = comparing.min(time(|| {
                let documents = read();
                let analyses = documents.each_ref().map(|it| it.analyze(0, &options));
                serde_json::to_vec(&Comparison::new(analyses.each_ref(), Matching::Structure, &[]))
            })?);
        }
        let ratio = comparing.div_duration_f64(analysing);
        let [before, after] = read().map(|it| it.functions()[0].instructions().len());
        println!("{name:38} {before:7} {after:7} {analysing:9.2?} {comparing:9.2?} {ratio:5.2}");
        worst = worst.max(ratio);
    }
    ensure!(worst <= MOST_TIMES_THE_ANALYSIS, "comparing costs {worst:.2} times the analysis");
    Ok(())
}

fn time(work: impl FnOnce() -> serde_json::Result<Vec<u8>>) -> Result<Duration> {
    let started = cpu_time::ThreadTime::now();
    std::hint::black_box(work()?);
    Ok(started.elapsed())
}
