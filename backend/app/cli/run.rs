//! `mirscope run`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use mirscope_mir::{Function, Severity};
use mirscope_passes::{Interrupt, Pass};
use mirscope_report::allocation::{AllocationReport, Explained, LlvmAllocation, Placement};
use mirscope_report::{Document, GpuChoice};
use rayon::prelude::*;
use serde::Serialize;

use super::{Outcome, io};
use crate::document;
use crate::recipe::Recipe;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Run {
    /// A MIR file; - is standard input
    file: PathBuf,
    #[command(flatten)]
    recipe: Recipe,
    /// Explain each change on standard error
    #[arg(long)]
    remarks: bool,
    /// For regalloc: print its traffic and the spill floor in place of the MIR
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text")]
    report: Option<Format>,
    /// LLVM's allocation for the report: MIR, assembly or a pass dump
    #[arg(long, value_name = "FILE", requires = "report")]
    beside: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Also says where each register went
    Json,
}

#[derive(Serialize)]
struct Reports {
    functions: Vec<FunctionReport>,
}

#[derive(Serialize)]
struct FunctionReport {
    #[serde(flatten)]
    report: AllocationReport,
    registers: Placement,
}

impl Run {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let document = read(&self.file)?;
        let (name, options) = (document.name().to_owned(), self.target.options());
        let choose = |function| Some(document.gpu_target(function, &options)?.choice);
        let gpus: Vec<_> = document.functions().iter().map(choose).collect();
        if let Some(guess) = gpus.iter().flatten().find(|gpu| gpu.origin.is_guess()) {
            let gpu = guess.subtarget.gpu;
            io::complain(format_args!(
                "warning: {name} names no GPU, so {gpu} is a guess. Choose one with --mcpu."
            ));
        }
        if let Some(format) = self.report {
            return self.print_report(&document, gpus, format);
        }

        let mut module = document.into_module();
        for error in module.all_diagnostics().filter(|it| it.severity == Severity::Error) {
            io::complain(format_args!("{name}:{error}"));
        }
        if self.apply(&name, &mut module.functions, gpus).is_none() {
            return Ok(Outcome::UnusableInput);
        }
        io::print(|output| output.write_all(module.print().as_bytes()))?;
        Ok(Outcome::Success)
    }

    /// `None` if a pass refused a function, which has then been said.
    fn apply(
        &self,
        name: &str,
        functions: &mut [Function],
        gpus: Vec<Option<GpuChoice>>,
    ) -> Option<Vec<mirscope_passes::Outcome>> {
        let apply = |(function, gpu)| {
            let mut outcome = self.recipe.apply(name, function, gpu, &Interrupt::default())?;
            // It has a copy of the function, and a file can have thousands.
            outcome.allocation.take_if(|_| self.report.is_none());
            Ok::<_, String>(outcome)
        };
        // Starting threads costs more than one function gains.
        let results: Vec<_> = match functions {
            [only] => vec![apply((only, gpus[0]))],
            many => many.par_iter_mut().zip(gpus).map(apply).collect(),
        };
        for result in &results {
            match result {
                Ok(outcome) if self.remarks => outcome.remarks.iter().for_each(|remark| {
                    io::complain(format_args!(
                        "{name}:{}: {}: {}",
                        remark.line, remark.pass, remark.message
                    ));
                }),
                Ok(_) => {}
                Err(refusal) => io::complain(format_args!("error: {refusal}")),
            }
        }
        results.into_iter().map(Result::ok).collect()
    }

    fn print_report(
        &self,
        document: &Document,
        gpus: Vec<Option<GpuChoice>>,
        format: Format,
    ) -> anyhow::Result<Outcome> {
        ensure!(self.recipe.passes.contains(&Pass::Regalloc), "--report needs --pass regalloc");
        let beside = self.beside.as_deref().map(read).transpose()?;
        let mut results: Vec<_> = document.functions().iter().cloned().collect();
        let Some(outcomes) = self.apply(document.name(), &mut results, gpus) else {
            return Ok(Outcome::UnusableInput);
        };
        let mut functions = Vec::new();
        for (result, outcome) in results.iter().zip(outcomes) {
            let Some(allocation) = outcome.allocation else { continue };
            let explained = Explained::new(&allocation, result, self.recipe.limits());
            let ours = document.analyze_function(result, &self.target.options());
            let llvm = beside.as_ref().map(|theirs| LlvmAllocation::in_document(theirs, &ours));
            let report = explained.report(&ours, llvm.transpose().map_err(|it| anyhow!(it))?);
            functions.push(FunctionReport { report, registers: explained.placement });
        }
        ensure!(!functions.is_empty(), "{} has no virtual registers to allocate", document.name());
        io::print(|output| match format {
            Format::Text => {
                let texts: Vec<_> = functions.iter().map(|it| it.report.to_string()).collect();
                output.write_all(texts.join("\n").as_bytes())
            }
            Format::Json => {
                serde_json::to_writer(&mut *output, &Reports { functions })?;
                writeln!(output)
            }
        })?;
        Ok(Outcome::Success)
    }
}

fn read(path: &Path) -> anyhow::Result<Document> {
    let name = io::name(path);
    let bytes = io::read(path).with_context(|| format!("cannot open {name}"))?;
    let document = document::read(&name, bytes);
    if let Some(cause) = document::why_unreadable(&document) {
        bail!(cause);
    }
    Ok(document)
}
