//! The checks on one of LLVM's tests.

use std::sync::LazyLock;

use anyhow::Result;
use mirscope_lit::run_lines;
use mirscope_mir::{Module, Severity, Target};
use mirscope_report::{Document, Options};
use regex::Regex;

use super::{Tally, pressure};
use crate::llc;

/// llc prints some metadata as its address in memory.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new("<0x[0-9a-f]+>").unwrap());

pub(super) fn check(text: &str, with_llc: bool, tally: &mut Tally) -> Result<()> {
    let document = Document::read("test.mir", text.to_owned());
    let summary = document.summary(&Options { timeline: true, ..Options::default() });
    let first_of =
        |severity| summary.diagnostics.iter().find(|diagnostic| diagnostic.severity == severity);
    tally.count("files read and analysed", 1);
    if !with_llc && first_of(Severity::Error).is_none() {
        return Ok(());
    }

    let runs = run_lines(text);
    let target = llc::target_options_of_test(text);
    let reread = |text: &str| -> Result<_> {
        let output =
            llc::run(target.iter().map(String::as_str).chain(["-x=mir", "-run-pass=none"]), text)?;
        Ok(if output.succeeded {
            Ok(ADDRESS.replace_all(&output.stdout, "").into_owned())
        } else {
            Err(output.stderr)
        })
    };
    let program = reread(text)?.ok();

    // llc-22 rejects many tests of older releases, which are valid unless they are meant to fail.
    let is_split_up = text.contains("split-file");
    if program.is_some()
        || (!is_split_up && !runs.is_empty() && !runs.iter().any(|run| run.is_negated()))
    {
        tally.count("valid files", 1);
        tally.count("functions in valid files", document.functions().len());
        if let Some(error) = first_of(Severity::Error) {
            tally.fail(error.to_string());
        }
    }
    let Some(program) = program else { return Ok(()) };
    tally.count("files that llc reads, and reads the same from our print", 1);
    let bodies = text.lines().filter(|line| line.starts_with("body:")).count();
    if document.functions().len() < bodies {
        tally.fail(format!("{} functions were read, of {bodies}", document.functions().len()));
    }

    let module = mirscope_mir::read(text);
    let is_amdgcn = module.functions.iter().any(|function| function.target() == Target::Amdgcn);
    for (how, printed) in
        [("as it was", module.print()), ("from the model", rewritten(module).print())]
    {
        match if printed == text { Ok(program.clone()) } else { reread(&printed)? } {
            Ok(same) if same == program => {}
            Ok(other) => {
                let (ours, theirs) = other
                    .lines()
                    .zip(program.lines())
                    .find(|(ours, theirs)| ours != theirs)
                    .unwrap_or_default();
                tally.fail(format!("printed {how}, llc reads `{ours}` for `{theirs}`"));
            }
            Err(message) => tally.fail(format!(
                "printed {how}, llc rejects it: {}",
                message.lines().take(2).collect::<String>()
            )),
        }
    }

    if is_amdgcn {
        // Reading a file runs LLVM's verifier, but it checks `dead` flags only with live intervals.
        let verify = ["-x=mir", "-run-pass=liveintervals", "-verify-machineinstrs"];
        if let Some(warning) = first_of(Severity::Warning)
            && !text.contains("failsVerification: true")
            && llc::run(target.iter().map(String::as_str).chain(verify), text)?.succeeded
        {
            tally.fail(format!("LLVM's verifier accepts it, but {warning}"));
        }
        pressure::check(&document, text, &target, tally)?;
    }
    Ok(())
}

/// Makes the printer write every instruction from what the reader understood of it.
fn rewritten(mut module: Module) -> Module {
    for function in &mut module.functions {
        for index in 0..function.instructions().len() {
            function.instruction_mut(index).operands_mut();
        }
    }
    module
}
