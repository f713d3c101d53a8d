//! Holds `mac-fold` and `select-constants` to llc: on generated code, LLVM's tests and kernels.

pub mod bench;
mod compare;
mod constants;
mod multiply_adds;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;
use mirscope_passes::Pass;
use rayon::prelude::*;

use crate::files;
use crate::kernels::{self, Stage};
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
    /// A folder with kernels named NAME.GPU.ll.
    #[arg(long)]
    kernels: Option<PathBuf>,
    /// Only the kernels whose names contain this.
    #[arg(long, default_value = "")]
    only: String,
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
    if let Some(folder) = &options.kernels {
        let kernels = kernels::find(folder)?.into_par_iter();
        let tallies = kernels.filter(|kernel| kernel.name.contains(&options.only)).map(|kernel| {
            let (target, text) =
                (Target::new(kernel.gpu.name(), ""), kernel.text(Stage::BeforeTwoAddress)?);
            compare::with_llc(Pass::MacFold, &target, &kernel.name, &text)
        });
        all_agree &= report("mac-fold, kernels", tallies)?;
    }
    ensure!(all_agree, "some results differ from LLVM's");
    Ok(())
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
    fn runs(&self) -> impl Iterator<Item = (Target, String)> {
        let runs = mirscope_lit::run_lines(&self.text).into_iter();
        runs.map(|run| {
            (Target::new(run.cpu().unwrap_or("generic-hsa"), &run.features()), run.command)
        })
    }
}

fn tests_named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for release in 12..=22 {
        let folder = folder.join(format!("{release}/AMDGPU"));
        for path in if folder.is_dir() { files::under(&folder, "mir")? } else { Vec::new() } {
            if is_wanted(&path.file_name().unwrap_or_default().to_string_lossy()) {
                tests.push(Test { text: files::read(&path)?, path, release });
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
