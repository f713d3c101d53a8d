//! Holds the `hazards` pass, and the findings about waits, to llc's `post-RA-hazard-rec`.

mod generate;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use mirscope_amdgpu::{Gpu, Opcode, Subtarget};
use mirscope_analysis::hazards::{Hazards, RULES, Stage, waits_to_insert};
use mirscope_mir::{Function, Module, Severity};
use mirscope_passes::Pass;
use rayon::prelude::*;

use crate::kernels::{self, Kernel};
use crate::{files, llc};

#[derive(clap::Args)]
pub struct Options {
    /// Generated functions with branches, for each GPU and XNACK setting.
    #[arg(long, default_value_t = 500)]
    cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A folder of LLVM's AMDGPU tests.
    #[arg(long)]
    tests: Option<PathBuf>,
    /// Kernels as LLVM IR, each named NAME.GPU.ll, or folders of them.
    #[arg(long, num_args = 1..)]
    kernels: Vec<PathBuf>,
}

const GPUS: [Gpu; 4] = [Gpu::GFX908, Gpu::GFX90A, Gpu::GFX942, Gpu::GFX950];
const RUN_PASS: &str = "-run-pass=post-RA-hazard-rec";

pub fn run(options: &Options) -> Result<()> {
    let generated = GPUS.par_iter().enumerate().map(|(index, &gpu)| {
        let mut random = Rng::with_seed(options.seed << 32 | index as u64);
        let pool = generate::Pool::new(gpu, &mut random)?;
        let mut tally = Tally::default();
        for features in ["+xnack", "-xnack"] {
            tally.compare("generated", gpu, features, &pool.module(options.cases, &mut random))?;
        }
        Ok(tally)
    });
    let mut total = report("generated code", generated)?;
    let unused: Vec<_> =
        RULES.iter().map(|rule| rule.id).filter(|id| !total.rules.contains(id)).collect();

    if let Some(folder) = &options.tests {
        let paths = files::under(folder, "mir")?;
        total.add(report("LLVM's tests", paths.par_iter().map(|path| compare_test(path)))?);
    }
    if !options.kernels.is_empty() {
        let found = options.kernels.iter().map(|path| kernels::find(path));
        let found = found.collect::<Result<Vec<_>>>()?;
        total.add(report("kernels", found.par_iter().flatten().map(compare_kernel))?);
    }
    ensure!(total.differences.is_empty(), "some results differ from LLVM's");
    ensure!(unused.is_empty(), "the generated code never needed {unused:?}: give more --cases");
    Ok(())
}

fn report(title: &str, tallies: impl ParallelIterator<Item = Result<Tally>>) -> Result<Tally> {
    let mut total = Tally::default();
    tallies.collect::<Result<Vec<_>>>()?.into_iter().for_each(|tally| total.add(tally));
    total.differences.iter().take(10).for_each(|difference| println!("{difference}\n"));
    let Tally { functions, waits, removed, needless, .. } = total;
    let removals = if removed > 0 {
        format!(", {removed} S_NOPs removed in turn, {needless} of them needless")
    } else {
        String::new()
    };
    println!(
        "{title}: {functions} functions, {waits} waits{removals}; {} differ",
        total.differences.len()
    );
    ensure!(functions > 0, "there was nothing to compare");
    Ok(total)
}

fn compare_test(path: &Path) -> Result<Tally> {
    let mut tally = Tally::default();
    let text = files::read(path)?;
    // Whatever GPU a test was written for, its code is a fair input on any GPU that has it.
    if text.contains("post-RA-hazard-rec") {
        for gpu in GPUS.into_iter().filter(|&gpu| run_llc(gpu, "", "-run-pass=none", &text).is_ok())
        {
            tally.compare(&path.display().to_string(), gpu, "", &text)?;
        }
    }
    Ok(tally)
}

fn compare_kernel(kernel: &Kernel) -> Result<Tally> {
    let mut tally = Tally::default();
    if kernel.gpu.has_agprs() {
        let text = kernel.text(kernels::Stage::BeforeHazards)?;
        for function in &tally.compare(&kernel.name, kernel.gpu, "", &text)?.functions {
            tally.check_finished(&kernel.name, kernel.gpu.into(), function)?;
        }
    }
    Ok(tally)
}

#[derive(Default)]
struct Tally {
    functions: usize,
    waits: usize,
    removed: usize,
    /// Of those removed, the ones that no rule needs.
    needless: usize,
    rules: BTreeSet<&'static str>,
    differences: Vec<String>,
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.functions += other.functions;
        self.waits += other.waits;
        self.removed += other.removed;
        self.needless += other.needless;
        self.rules.extend(other.rules);
        self.differences.extend(other.differences);
    }

    /// Runs both passes on `text`, and gives llc's result.
    fn compare(&mut self, name: &str, gpu: Gpu, features: &str, text: &str) -> Result<Module> {
        let subtarget = Subtarget::new(gpu, features);
        let mut module = mirscope_mir::read(text);
        // llc cannot read all that it writes, and our printer mends that.
        let theirs = run_llc(gpu, features, RUN_PASS, &module.print());
        let theirs = mirscope_mir::read(theirs.with_context(|| format!("{name} on {gpu}"))?);
        let mut unmatched = module.functions.iter_mut();
        for theirs in &theirs.functions {
            // llc passes over a function whose `---` is missing.
            let ours = unmatched.find(|ours| ours.name() == theirs.name());
            let ours =
                ours.with_context(|| format!("{name}: we did not read {}", theirs.name()))?;
            let is_foreign = |opcode: Opcode| !opcode.exists_on(gpu.name());
            if ours.instructions().iter().any(|each| each.opcode().is_some_and(is_foreign)) {
                continue;
            }
            let Ok(hazards) = waits_to_insert(ours, subtarget) else { continue };
            self.functions += 1;
            self.waits += hazards.len();
            self.rules.extend(hazards.iter().map(|hazard| hazard.rule.id));
            mirscope_passes::run(
                &[Pass::Hazards],
                ours,
                &mirscope_passes::Options::new(subtarget),
            )?;
            let [our_outline, their_outline] = [&*ours, theirs].map(outline);
            if our_outline != their_outline {
                let same =
                    our_outline.iter().zip(&their_outline).take_while(|(a, b)| a == b).count();
                let [ours, llc] = [&*ours, theirs].map(|function| {
                    let around =
                        function.instructions().iter().take(same + 2).skip(same.saturating_sub(6));
                    around
                        .map(|each| format!("\n    {}", function.instruction_text(each)))
                        .collect::<String>()
                });
                self.differences.push(format!(
                    "{name}, {} on {gpu} {features}\n  ours:{ours}\n  llc:{llc}",
                    theirs.name()
                ));
            }
        }
        Ok(theirs)
    }

    /// LLVM's finished code gets no warning, and gets one without any `S_NOP` that llc would put
    /// back. Those that it would not put back must be the ones with a note.
    fn check_finished(
        &mut self,
        name: &str,
        subtarget: Subtarget,
        function: &Function,
    ) -> Result<()> {
        let warnings = |function: &Function| -> Result<usize> {
            let findings = Hazards::new(function, subtarget, Stage::Final)?.findings(function);
            Ok(findings.iter().filter(|finding| finding.severity == Severity::Warning).count())
        };
        if warnings(function)? > 0 {
            self.differences.push(format!("{name}: LLVM's finished code gets a warning"));
        }
        let nops = Hazards::new(function, subtarget, Stage::Final)?.nops;
        for nop in nops.iter().step_by(nops.len().div_ceil(40).max(1)) {
            let index = nop.site.instruction as usize;
            let (mut without, block) = (function.clone(), function.block_of(index));
            let mut code = without.take_code();
            code[block.index()].remove(index - function.block(block).instructions().start);
            without.set_code(code);
            self.removed += 1;
            self.needless += usize::from(nop.needed == 0);
            if (warnings(&without)? > 0) != (nop.needed > 0) {
                let line = function.instructions()[index].line();
                self.differences
                    .push(format!("{name}:{line}: {nop:?}, but removing it shows otherwise"));
            }
        }
        Ok(())
    }
}

/// Each instruction's opcode and place in a bundle, and the length of each wait.
fn outline(function: &Function) -> Vec<(Option<Opcode>, bool, Option<i64>)> {
    let entry = |each: &mirscope_mir::Instruction| {
        let wait = each.operands().first().filter(|_| each.is(Opcode::S_NOP));
        (each.opcode(), each.is_bundled(), wait.and_then(|wait| wait.as_immediate()))
    };
    function.instructions().iter().map(entry).collect()
}

fn run_llc(gpu: Gpu, features: &str, pass: &str, text: &str) -> Result<String> {
    let options = [format!("-mattr={features}"), "-x=mir".to_owned(), pass.to_owned()];
    let output = llc::run(llc::target_options(gpu.name()).into_iter().chain(options), text)?;
    ensure!(output.succeeded, "{}", output.stderr);
    Ok(output.stdout)
}
