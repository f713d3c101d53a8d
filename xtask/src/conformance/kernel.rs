//! The checks on one kernel, before and after LLVM's allocation.

use anyhow::{Context, Result};
use mirscope_mir::{
    Function, Instruction, Operand, Register, RegisterFlags, RegisterOperand, Severity,
};
use mirscope_report::{Document, Options};

use super::{Tally, pressure};
use crate::kernels::{Kernel, Stage, assembly_figure};

const PLANTS: usize = 10;

pub(super) fn check(kernel: &Kernel, tally: &mut Tally) -> Result<()> {
    tally.count("kernels", 1);
    for stage in
        [Stage::BeforeTwoAddress, Stage::BeforeGreedy, Stage::Allocated, Stage::BeforeHazards]
    {
        let text = kernel.text(stage)?;
        let document = Document::read(&kernel.name, text.clone());
        let summary = document.summary(&Options::default());
        tally.count("stages without an error or a warning", 1);
        if let Some(diagnostic) =
            summary.diagnostics.iter().find(|diagnostic| diagnostic.severity != Severity::Note)
        {
            tally.fail(format!("{stage:?}: {diagnostic}"));
        }
        match stage {
            Stage::BeforeGreedy => pressure::check(&document, &text, &kernel.llc_options(), tally)?,
            Stage::Allocated | Stage::BeforeHazards => {
                let assembly = kernel.text(Stage::Assembly)?;
                let function = summary.functions.first().context("no function")?;
                let mut figures = vec![("Occupancy", function.occupancy)];
                // Lowering spills can still take registers.
                if matches!(stage, Stage::BeforeHazards) {
                    figures.push(("NumVgprs", function.used.map(|used| used.vgpr)));
                    figures.push(("NumAgprs", function.used.map(|used| used.agpr)));
                }
                for (name, ours) in figures {
                    let theirs = assembly_figure(&assembly, name).unwrap_or(0);
                    tally.count("occupancies and register counts compared with the assembly's", 1);
                    if ours != Some(theirs) {
                        tally.fail(format!("{stage:?}: {name} is {ours:?}, but llc has {theirs}"));
                    }
                }
            }
            _ => {}
        }
        check_planted_kills(&document, tally);
    }
    Ok(())
}

fn check_planted_kills(document: &Document, tally: &mut Tally) {
    let Some(original) = document.module().functions.first() else { return };
    let candidates = rereads(original);
    for &(index, operand) in candidates.iter().step_by(candidates.len().div_ceil(PLANTS).max(1)) {
        let mut function = original.clone();
        let planted = function.instruction_mut(index).operands_mut()[operand].as_register_mut();
        planted.into_iter().for_each(|planted| planted.flags |= RegisterFlags::KILLED);
        let line = function.instructions()[index].line();
        let mut findings = document.analyze_function(&function, &Options::default()).findings;
        findings.retain(|finding| finding.severity != Severity::Note);
        tally.count("planted wrong kill flags", 1);
        if !matches!(&findings[..], [only] if  only.position.line == line && only.related.len() == 1)
        {
            tally.fail(format!("a kill planted on line {line} gives {findings:?}"));
        }
    }
}

/// The explicit uses whose very register a later instruction of the block reads, with no write of
/// any part of it in between.
fn rereads(function: &Function) -> Vec<(usize, usize)> {
    let overlap = |first: Register, second: Register| match (first, second) {
        (Register::Physical(first), Register::Physical(second)) => first.overlaps(second),
        _ => first == second,
    };
    let has = |instruction: &Instruction, wanted: &dyn Fn(&RegisterOperand) -> bool| {
        instruction.registers().any(|(_, operand)| wanted(operand))
    };
    let mut found = Vec::new();
    for block in function.blocks() {
        for index in block.instructions() {
            let instruction = &function.instructions()[index];
            let Some(position) = instruction
                .explicit_operands()
                .iter()
                .position(|operand| operand.as_register().is_some_and(RegisterOperand::reads))
            else {
                continue;
            };
            let Some(register) = instruction
                .operands()
                .get(position)
                .and_then(Operand::as_register)
                .map(|operand| operand.register)
            else {
                continue;
            };
            let is_vector =
                function.operand_text(&instruction.operands()[position]).contains("vgpr")
                    || matches!(register, Register::Virtual(_));
            let writes = |other: &Instruction| {
                has(other, &|operand| operand.is_def() && overlap(operand.register, register))
            };
            let mut later = function.instructions()[index..block.instructions().end]
                .iter()
                .take(50)
                .take_while(|other| !writes(other) && !other.is_bundled())
                .skip(1);
            if is_vector
                && !instruction.is_phi()
                && later.any(|other| {
                    has(other, &|operand| operand.reads() && operand.register == register)
                })
            {
                found.push((index, position));
            }
        }
    }
    found
}
