//! Has llc verify our allocation of the functions in LLVM's own tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mirscope_amdgpu::{Gpu, Subtarget};
use mirscope_passes::regalloc::{Limits, allocate};
use rayon::prelude::*;
use regex::Regex;

use super::{GREEDY, before_allocation, cached, finish, name_of, run_llc, work_file};

/// Each function gets the first of these limits, as VGPRs, AGPRs and SGPRs, that its instructions
/// fit into.
const TIGHT: [[u32; 3]; 7] =
    [[6, 4, 12], [10, 8, 16], [18, 16, 24], [24, 16, 32], [36, 32, 40], [48, 32, 48], [80, 64, 64]];

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "../shared/llvm-tests/21/AMDGPU")]
    pub directory: PathBuf,
    /// How many different targets to take from the RUN lines of each file.
    #[arg(long, default_value_t = 1)]
    targets: usize,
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
    let ir = String::from_utf8_lossy(&std::fs::read(file)?).into_owned();
    let mut tally = Tally::default();
    for (index, target) in targets(&ir).into_iter().take(options.targets).enumerate() {
        let mir = cached(file, &format!("{index}.pre.mir"), || {
            let usable = |mir: &String| {
                run_llc(&target, &GREEDY, mir).and_then(|post| finish(&target, &post)).is_ok()
            };
            Ok(before_allocation(&target, &ir).ok().filter(usable).unwrap_or_default())
        })?;
        if !mir.contains("\nbody:") {
            tally.skipped += 1;
            continue;
        }
        tally.runs += 1;
        for (budget, limits) in [("default", &[][..]), ("tight", &TIGHT[..])] {
            let checked = allocate_all(&mir, &target, limits, &mut tally).and_then(|allocated| {
                let finished = finish(&target, &allocated);
                if finished.is_err() {
                    std::fs::write(work_file(file, &format!("{index}.{budget}.mir"))?, allocated)?;
                }
                finished
            });
            if let Err(error) = checked {
                tally.failures.push(format!(
                    "{} {} ({budget} budget): {error}",
                    name_of(file),
                    target.join(" ")
                ));
            }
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

/// The different target options among the RUN lines that start with llc.
fn targets(ir: &str) -> Vec<Vec<String>> {
    let run = Regex::new(r"RUN: *llc ([^|\n]*)").expect("a valid pattern");
    let option = Regex::new(r"-(march|mtriple|mcpu|mattr)[= ]\S+|-global-isel(=\d)?(\s|$)")
        .expect("a valid pattern");
    let mut targets = Vec::new();
    for line in run.captures_iter(ir) {
        let target: Vec<String> = option
            .find_iter(&line[1])
            .map(|found| found.as_str().trim().replace(' ', "="))
            .collect();
        let is_amdgcn = target.iter().any(|option| option.contains("amdgcn"))
            || ir.contains("target triple = \"amdgcn");
        if is_amdgcn && !line[1].contains("r600") && !targets.contains(&target) {
            targets.push(target);
        }
    }
    targets
}
