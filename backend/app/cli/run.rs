//! `mirscope run`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, bail};
use mirscope_mir::Severity;
use mirscope_passes::Interrupt;
use rayon::prelude::*;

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
    #[command(flatten)]
    target: Target,
}

impl Run {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let name = io::name(&self.file);
        let bytes = io::read(&self.file).with_context(|| format!("cannot open {name}"))?;
        let document = document::read(&name, bytes);
        if let Some(cause) = document::why_unreadable(&document) {
            bail!(cause);
        }
        let options = self.target.options();
        let choose = |function| Some(document.gpu_target(function, &options)?.choice);
        let gpus: Vec<_> = document.functions().iter().map(choose).collect();
        let mut module = document.into_module();

        for error in module.all_diagnostics().filter(|it| it.severity == Severity::Error) {
            io::complain(format_args!("{name}:{error}"));
        }
        if let Some(guess) = gpus.iter().flatten().find(|gpu| gpu.origin.is_guess()) {
            let gpu = guess.subtarget.gpu;
            io::complain(format_args!(
                "warning: {name} names no GPU, so {gpu} is a guess. Choose one with --mcpu."
            ));
        }

        // Starting threads costs more than one function gains.
        let apply =
            |(function, gpu)| self.recipe.apply(&name, function, gpu, &Interrupt::default());
        let results: Vec<_> = match &mut module.functions[..] {
            [only] => vec![apply((only, gpus[0]))],
            many => many.par_iter_mut().zip(gpus).map(apply).collect(),
        };
        for result in &results {
            match result {
                Ok(remarks) if self.remarks => remarks.iter().for_each(|remark| {
                    io::complain(format_args!(
                        "{name}:{}: {}: {}",
                        remark.line, remark.pass, remark.message
                    ));
                }),
                Ok(_) => {}
                Err(refusal) => io::complain(format_args!("error: {refusal}")),
            }
        }
        if results.iter().any(Result::is_err) {
            return Ok(Outcome::UnusableInput);
        }
        io::print(|output| output.write_all(module.print().as_bytes()))?;
        Ok(Outcome::Success)
    }
}
