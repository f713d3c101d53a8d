//! Has llc verify our allocation of the functions in LLVM's own tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mirscope_amdgpu::{Gpu, Subtarget};
use mirscope_passes::regalloc::{Limits, allocate};
use rayon::prelude::*;

use super::{FINISH, GREEDY, run_llc};
use crate::{files, llc};

/// Each function gets the first of these limits, as VGPRs, AGPRs and SGPRs, that its instructions
/// fit into.
const TIGHT: [[u32; 3]; 7] =
    [[6, 4, 12], [10, 8, 16], [18, 16, 24], [24, 16, 32], [36, 32, 40], [48, 32, 48], [80, 64, 64]];

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "../shared/llvm-tests/21/AMDGPU")]
    pub folder: PathBuf,
    /// How many different targets to take from the RUN lines of each file.
    #[arg(long, default_value_t = 1)]
    targets: usize,
    /// Take the .mir tests that have virtual registers, and not the .ll tests.
    #[arg(long)]
    mir: bool,
    /// Start from SSA form, with PHIs. llc can only verify the result, and not finish it.
    #[arg(long, conflicts_with = "mir")]
    ssa: bool,
}

impl Options {
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        files::under(&self.folder, if self.mir { "mir" } else { "ll" })
    }
}

#[derive(Default)]
struct Tally {
    runs: usize,
    skipped: usize,
    functions: usize,
    spilling: usize,
    failures: Vec<String>,
}

pub fn run(options: &Options, files: &[PathBuf]) -> Result<()> {
    let tallies: Vec<Tally> =
        files.par_iter().map(|file| check_file(file, options)).collect::<Result<_>>()?;
    let sum = |figure: fn(&Tally) -> usize| tallies.iter().map(figure).sum::<usize>();
    tallies.iter().flat_map(|tally| &tally.failures).for_each(|failure| println!("{failure}"));
    let failures = sum(|tally| tally.failures.len());
    println!(
        "{} runs with {} functions, of which {} spill on a tight budget: {failures} failures. \
         Skipped {} runs that llc does not take through the same steps.",
        sum(|tally| tally.runs),
        sum(|tally| tally.functions),
        sum(|tally| tally.spilling),
        sum(|tally| tally.skipped),
    );
    ensure!(failures == 0, "llc does not accept all our allocations");
    Ok(())
}

fn check_file(file: &Path, options: &Options) -> Result<Tally> {
    let text = files::read(file)?;
    let mut tally = Tally::default();
    let judge: &[&str] =
        if options.ssa { &["-x=mir", "-run-pass=machineverifier"] } else { &FINISH };
    for target in targets(&text).into_iter().take(options.targets) {
        let stop =
            if options.ssa { "-stop-before=phi-node-elimination" } else { "-stop-before=greedy" };
        let stage: &[&str] = if options.mir { &["-x=mir", "-run-pass=none"] } else { &[stop] };
        // Our printer mends what llc writes but cannot read.
        let mended = |mir: String| mirscope_mir::read(mir).print();
        let mir = run_llc(&target, stage, &text).map(mended).unwrap_or_default();
        let llc_does_it = || {
            let input = match options.ssa {
                true => run_llc(&target, &["-stop-before=greedy"], &text).map(mended),
                false => Ok(mir.clone()),
            };
            let allocated = input.and_then(|input| run_llc(&target, &GREEDY, &input)).map(mended);
            allocated.and_then(|allocated| run_llc(&target, &FINISH, &allocated)).is_ok()
        };
        let mut run = Tally { runs: 1, ..Tally::default() };
        let has_work = mir.contains("\nbody:") && (!options.mir || mir.contains("class: "));
        // llc cannot finish a spill, ours or its own, in a kernel that has no scratch descriptor.
        let cannot_spill = |function: &str| {
            function.contains("isEntryFunction: true") && function.contains("$private_rsrc_reg")
        };
        let tight =
            if options.mir && mir.split("\n---").any(cannot_spill) { &[][..] } else { &TIGHT[..] };
        for (budget, limits) in
            [("default", &[][..]), ("tight", tight)].into_iter().filter(|_| has_work)
        {
            let allocated = allocate_all(&mir, &target, limits, &mut run);
            if let Err(error) = allocated.and_then(|allocated| run_llc(&target, judge, &allocated))
            {
                run.failures.push(format!(
                    "{} {} ({budget} budget): {error}",
                    file.display(),
                    target.join(" ")
                ));
            }
        }
        if has_work && (run.failures.is_empty() || llc_does_it()) {
            tally.runs += 1;
            tally.functions += run.functions;
            tally.spilling += run.spilling;
            tally.failures.append(&mut run.failures);
        } else {
            tally.skipped += 1;
        }
    }
    Ok(tally)
}

fn allocate_all(
    mir: &str,
    target: &[String],
    limits: &[[u32; 3]],
    tally: &mut Tally,
) -> Result<String> {
    let option = |name: &str| {
        target.iter().filter_map(|option| option.strip_prefix(name)).collect::<Vec<_>>()
    };
    let mut module = mirscope_mir::read(mir);
    for function in &mut module.functions {
        let attribute = |name| function.ir().and_then(|ir| ir.attribute(name));
        let gpu = attribute("target-cpu").or(option("-mcpu=").last().copied());
        let gpu: Gpu = gpu.and_then(|gpu| gpu.parse().ok()).unwrap_or("tahiti".parse()?);
        let features =
            attribute("target-features").map_or(option("-mattr=").join(","), str::to_owned);
        let mut options = mirscope_passes::Options::new(Subtarget::new(gpu, &features));
        let tight = limits.iter().find_map(|&[vgprs, agprs, sgprs]| {
            options.limits = Limits {
                vgprs: Some(vgprs),
                agprs: Some(agprs),
                sgprs: Some(sgprs),
                occupancy: None,
            };
            let mut allocated = function.clone();
            match allocate(&mut allocated, &options) {
                Err(error) if error.advice.starts_with("Raise") => None,
                outcome => Some(outcome.map(|allocation| (allocated, allocation))),
            }
        });
        options.limits = Limits::default();
        let describe =
            |error: mirscope_passes::PassError| anyhow::anyhow!("line {}: {error}", error.line);
        match tight.transpose().map_err(describe)? {
            Some((allocated, allocation)) => {
                tally.spilling += usize::from(!allocation.explanation.spills.is_empty());
                *function = allocated;
            }
            None => drop(allocate(function, &options).map_err(describe)?),
        }
        tally.functions += usize::from(limits.is_empty());
    }
    Ok(module.print())
}

/// The different options for an AMDGCN target among a test's RUN lines.
fn targets(text: &str) -> Vec<Vec<String>> {
    let mut targets = Vec::new();
    for run in mirscope_lit::run_lines(text).iter().filter(|run| !run.is_negated()) {
        let mut target = llc::target_options_of_run(run);
        let is_amdgcn = target.iter().any(|option| option.contains("amdgcn"))
            || text.contains("target triple = \"amdgcn");
        if run.command.split(' ').any(|word| word == "-global-isel" || word == "-global-isel=1") {
            target.push("-global-isel".to_owned());
        }
        if is_amdgcn && run.command.starts_with("llc") && !targets.contains(&target) {
            targets.push(target);
        }
    }
    targets
}
