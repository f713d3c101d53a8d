//! Holds what is read from a pass dump to the `.mir` of the same point.

pub mod bench;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mirscope_input::Compilation;
use mirscope_mir::Severity;
use mirscope_report::{Document, FunctionSummary, Options as Choices};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{files, llc};

#[derive(clap::Args)]
pub struct Options {
    /// A folder with .ll files that name their GPU: kernels, or LLVM's tests.
    folder: PathBuf,
    /// Only the files whose path has this in it.
    #[arg(long, default_value = "")]
    only: String,
    /// Log every pass, not just those at the two points. It takes llc far longer.
    #[arg(long)]
    every_pass: bool,
}

/// Where llc stops, what it then prints, and how the stage of that printing starts. The scheduler is
/// no such point: llc stops only after the passes that are attached to it.
const POINTS: [[&str; 3]; 2] = [
    ["-stop-after=greedy", "greedy", "After greedy"],
    ["-stop-after=virtregrewriter,2", "virtregrewriter", "After virtregrewriter (VGPRs)"],
];

const WITH_TIMELINE: Choices = Choices { gpu: None, wave: None, lds_bytes: None, timeline: true };

pub fn run(options: &Options) -> Result<()> {
    let mut paths = files::under(&options.folder, "ll")?;
    paths.retain(|path| path.to_string_lossy().contains(&options.only));
    let outcomes: Vec<_> = (paths.par_iter())
        .map(|path| check(path, options.every_pass).with_context(|| path.display().to_string()))
        .collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    failures.iter().for_each(|failure| println!("{failure:#}"));
    let counts: Vec<_> = outcomes.iter().flatten().filter(|count| **count > 0).collect();
    println!(
        "{} files agree, in {} comparisons of a function; {} differ; llc does not compile {}",
        counts.len(),
        counts.iter().copied().sum::<usize>(),
        failures.len(),
        paths.len() - counts.len() - failures.len()
    );
    ensure!(failures.is_empty() && !counts.is_empty(), "dumps differ from MIR, or there were none");
    Ok(())
}

/// The number of functions that were compared.
fn check(path: &std::path::Path, every_pass: bool) -> Result<usize> {
    let ir = files::read(path)?;
    let mut compilation = Compilation::of(&ir);
    let in_name = path.file_stem().and_then(|stem| stem.to_str()?.rsplit('.').next()?.parse().ok());
    compilation.gpu = compilation.gpu.or(in_name);
    let mut compared = 0;
    for [stop, pass, stage] in POINTS.into_iter().filter(|_| compilation.gpu.is_some()) {
        let print = match every_pass {
            true => "-print-after-all".to_owned(),
            false => format!("-print-after=amdgpu-lower-module-lds,{pass}"),
        };
        let output = llc::run(compilation.options().into_iter().chain([stop.into(), print]), &ir)?;
        if !output.succeeded {
            continue;
        }
        let dump = Document::read("log", output.stderr);
        let printed = dump.summary(&WITH_TIMELINE);
        let mir = Document::read("mir", output.stdout).summary(&WITH_TIMELINE);
        let unread = printed.diagnostics.iter().find(|it| it.severity == Severity::Error);
        ensure!(unread.is_none(), "{unread:?}");

        for (index, summary) in printed.functions.iter().enumerate() {
            let function = dump.functions().peek(index);
            if summary.unchanged {
                let mut fresh = dump.analyze_function(&function, &WITH_TIMELINE).summary();
                fresh.unchanged = true;
                ensure!(json!(fresh) == json!(summary), "{} is no repeat", summary.title());
            }
            let same_point = summary.stage.as_ref().is_some_and(|it| it.starts_with(stage));
            let mut namesakes = mir.functions.iter().filter(|it| it.name == summary.name);
            let Some(expected) = namesakes.next().filter(|_| same_point) else { continue };
            let rewritten = Document::read("again", dump.module().print_only(&function));
            let again = rewritten.summary(&WITH_TIMELINE).functions.pop().context("no function")?;
            for (what, found) in [("the dump", summary), ("the dump printed as MIR", &again)] {
                for ((name, found), (_, expected)) in figures(found).iter().zip(figures(expected)) {
                    let title = summary.title();
                    ensure!(*found == expected, "{title}: {what} differs in its {name}");
                }
            }
            let title = summary.title();
            ensure!(summary.warnings <= expected.warnings, "{title}: the dump has more warnings");
            compared += 1;
        }
    }
    Ok(compared)
}

fn figures(summary: &FunctionSummary) -> [(&'static str, Value); 6] {
    let timeline = summary.timeline.as_ref();
    [
        ("virtual pressure", json!(timeline.map(|it| &it.virtuals))),
        ("physical pressure", json!(timeline.map(|it| &it.physical))),
        ("totals", json!(summary.totals)),
        ("used registers", json!(summary.used)),
        ("GPU", json!((summary.gpu, summary.wave_size))),
        ("occupancy", json!(summary.occupancy)),
    ]
}
