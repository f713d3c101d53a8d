//! Holds `mac-fold` and `select-constants` to llc: on generated code, LLVM's tests and kernels.

mod compare;
mod constants;
mod multiply_adds;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use mirscope_passes::Pass;
use rayon::prelude::*;

use crate::llc;
use compare::{Tally, Target};

#[derive(clap::Args)]
pub struct Options {
    /// Generated functions for each processor and mode.
    #[arg(long, default_value_t = 150)]
    cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A folder with LLVM's tests of each release, in 12/AMDGPU, 21/AMDGPU and so on.
    #[arg(long)]
    tests: Option<PathBuf>,
    /// Run mac-fold on every test there that llc-22 takes, not only on those of its pass.
    #[arg(long, requires = "tests")]
    every_test: bool,
    /// Kernels as LLVM IR, each named NAME.GPU.ll.
    kernels: Vec<PathBuf>,
}

const TARGETS: [(&str, &str); 16] = [
    ("gfx700", ""),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx906", ""),
    ("gfx908", ""),
    ("gfx90a", ""),
    ("gfx942", ""),
    ("gfx950", ""),
    ("gfx1010", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", "+real-true16"),
    ("gfx1100", "-real-true16"),
    ("gfx1150", ""),
    ("gfx1201", "+real-true16"),
    ("gfx1201", ""),
    ("gfx1250", ""),
];

pub fn run(options: &Options) -> Result<()> {
    let targets = TARGETS.map(|(gpu, features)| Target::new(gpu, features));
    let generated = targets.par_iter().enumerate().map(|(index, target)| {
        let mut random = Rng::with_seed(options.seed << 32 | index as u64);
        let text = multiply_adds::generate(target.subtarget()?, options.cases, &mut random);
        compare::with_llc(Pass::MacFold, target, "generated", &text)
    });
    let mut all_agree = report("mac-fold, generated code", generated)?;

    let generated = targets.par_iter().map(|target| {
        let text = constants::generate(target.subtarget()?);
        compare::with_llc(Pass::SelectConstants, target, "generated", &text)
    });
    all_agree &= report("select-constants, generated code", generated)?;

    let sample = include_str!("../../samples/polynomial.mir");
    let target = Target::new("gfx942", "");
    let samples = [sample.to_owned(), sample.replace("#0 = {", "#0 = { noinline optnone")];
    let tallies = samples
        .par_iter()
        .map(|text| compare::with_llc(Pass::MacFold, &target, "polynomial.mir", text));
    all_agree &= report("mac-fold, the sample with and without optnone", tallies)?;

    if let Some(folder) = &options.tests {
        let tests = tests_named(folder, |name| options.every_test || name.contains("twoaddr"))?;
        let tallies = tests.par_iter().map(compare_test).map(Ok);
        all_agree &= report("mac-fold, LLVM's tests", tallies)?;

        let names = ["inst-select-constant.mir", "inst-select-fconstant.mir"];
        let tests = tests_named(folder, |name| names.contains(&name))?;
        let tallies = tests.par_iter().map(constants::check_test);
        all_agree &= report("select-constants, the CHECK lines of LLVM's tests", tallies)?;
    }
    if !options.kernels.is_empty() {
        let tallies = options.kernels.par_iter().map(|kernel| {
            let (gpu, text) = before_two_address(kernel)?;
            compare::with_llc(
                Pass::MacFold,
                &Target::new(&gpu, ""),
                &kernel.display().to_string(),
                &text,
            )
        });
        all_agree &= report("mac-fold, kernels", tallies)?;
    }
    ensure!(all_agree, "some results differ from LLVM's");
    Ok(())
}

/// A kernel's GPU, and its MIR as the two-address pass gets it.
fn before_two_address(kernel: &Path) -> Result<(String, String)> {
    let gpu = kernel.with_extension("");
    let gpu = gpu.extension().and_then(|gpu| gpu.to_str()).context("name kernels NAME.GPU.ll")?;
    let stop = Pass::MacFold.llc_options_for_input().to_owned();
    let output =
        llc::run(llc::target_options(gpu).into_iter().chain([stop]), &fs::read_to_string(kernel)?)?;
    ensure!(output.succeeded, "{}: {}", kernel.display(), output.stderr);
    Ok((gpu.to_owned(), output.stdout))
}

fn report(title: &str, tallies: impl ParallelIterator<Item = Result<Tally>>) -> Result<bool> {
    let tallies: Vec<Tally> = tallies.collect::<Result<_>>()?;
    let differences: Vec<&String> = tallies.iter().flat_map(|tally| &tally.differences).collect();
    differences.iter().take(20).for_each(|difference| println!("{difference}"));
    let skipped: Vec<&String> = tallies.iter().flat_map(|tally| &tally.skipped).collect();
    if let Some(first) = skipped.first() {
        println!("Skipped {} runs that llc itself fails, such as {first}", skipped.len());
    }
    let total = |figure: fn(&Tally) -> usize| tallies.iter().map(figure).sum::<usize>();
    println!(
        "{title}: {} functions with {} remarks, {} of them on changes; {} differ",
        total(|tally| tally.functions),
        total(|tally| tally.remarks),
        total(|tally| tally.changes),
        differences.len()
    );
    ensure!(total(|tally| tally.functions) > 0, "there was nothing to compare");
    Ok(differences.is_empty())
}

struct Test {
    path: PathBuf,
    release: u32,
    text: String,
}

impl Test {
    /// Each RUN line, with the target that it gives llc.
    fn runs(&self) -> impl Iterator<Item = (Target, &str)> {
        self.text.lines().filter(|line| line.starts_with("# RUN:")).map(|line| {
            let option = |name| line.split(' ').find_map(|word| word.strip_prefix(name));
            (
                Target::new(
                    option("-mcpu=").unwrap_or("generic-hsa"),
                    option("-mattr=").unwrap_or(""),
                ),
                line,
            )
        })
    }
}

fn tests_named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for release in 12..=22 {
        let folders =
            ["AMDGPU", "AMDGPU/GlobalISel"].map(|sub| folder.join(format!("{release}/{sub}")));
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if name.ends_with(".mir") && is_wanted(&name) {
                    tests.push(Test { text: fs::read_to_string(&path)?, path, release });
                }
            }
        }
    }
    Ok(tests)
}

fn compare_test(test: &Test) -> Tally {
    let mut targets: Vec<Target> = test.runs().map(|(target, _)| target).collect();
    targets.sort();
    targets.dedup();
    let name = test.path.display().to_string();
    let compare = |target: &Target| {
        // Some tests are invalid on purpose, or have operand lists that LLVM 22 does not take.
        if !target.accepts(Pass::MacFold, &test.text) {
            return Tally { skipped: vec![format!("{name} on {target:?}")], ..Tally::default() };
        }
        compare::with_llc(Pass::MacFold, target, &name, &test.text).unwrap_or_else(|error| Tally {
            differences: vec![format!("{error:#}")],
            ..Tally::default()
        })
    };
    targets.iter().map(compare).sum()
}
