//! Compares the pressure after each instruction with what `amdgpu-print-rp` prints.

use anyhow::Result;
use mirscope_mir::{Function, Instruction};
use mirscope_report::{Document, Options};

use super::Tally;
use crate::llc;

/// LLVM's two columns: SGPRs, and the larger of VGPRs and AGPRs.
type Row = (u32, u32);

/// Does nothing for a file that the pass does not accept.
pub(super) fn check(
    document: &Document,
    text: &str,
    target: &[String],
    tally: &mut Tally,
) -> Result<()> {
    if !document.module().functions.iter().any(is_judged) {
        return Ok(());
    }
    let track = |extra: &[&str]| -> Result<_> {
        let options = target.iter().map(String::as_str).chain([
            "-x=mir",
            "-run-pass=amdgpu-print-rp",
            "-filetype=null",
        ]);
        let output = llc::run(options.chain(extra.iter().copied()), text)?;
        Ok(output.succeeded.then(|| rows_after_instructions(&output.stderr)))
    };
    let Some(upward) = track(&[])? else { return Ok(()) };
    let Some(downward) = track(&["-amdgpu-print-rp-downward"])? else { return Ok(()) };

    let summaries = document.summary(&Options { timeline: true, ..Options::default() }).functions;
    for (function, summary) in document.module().functions.iter().zip(summaries) {
        let (Some(upward), Some(downward)) =
            (rows_of(&upward, function.name()), rows_of(&downward, function.name()))
        else {
            continue;
        };
        let Some(timeline) = summary.timeline.filter(|_| is_judged(function)) else {
            continue;
        };
        let Some(curves) = &timeline.virtuals else { continue };
        // The pass prints a bundle as one row.
        let listed = function.instructions().iter().filter(|instruction| !instruction.is_debug());
        let rows: Vec<_> = listed
            .enumerate()
            .filter(|(_, instruction)| !instruction.is_bundled())
            .map(|(row, _)| row)
            .collect();
        if rows.len() != upward.len() {
            tally.fail(format!(
                "{}: {} instructions, but llc has {}",
                function.name(),
                rows.len(),
                upward.len()
            ));
            continue;
        }
        let agreed = rows
            .iter()
            .zip(upward)
            .zip(downward)
            .filter(|((_, upward), downward)| upward == downward)
            .map(|(pair, _)| pair);
        let ours = |row: usize| (curves.sgpr[row], curves.vgpr[row].max(curves.agpr[row]));
        tally.count("functions whose pressure is compared", 1);
        tally.count("instructions whose pressure is compared", agreed.clone().count());
        tally.count(
            "instructions on which LLVM's trackers disagree",
            rows.len() - agreed.clone().count(),
        );
        if let Some((row, theirs)) = agreed.clone().find(|(row, theirs)| ours(**row) != **theirs) {
            tally.fail(format!(
                "line {}: pressure {:?}, but llc has {theirs:?}",
                timeline.line[*row],
                ours(*row)
            ));
        }
    }
    Ok(())
}

/// The pass asks each register for its class, and prints 0 or crashes where there is none yet.
fn is_judged(function: &Function) -> bool {
    let operands = function.instructions().iter().flat_map(Instruction::registers);
    let mut virtuals = operands.filter_map(|(_, operand)| operand.as_virtual());
    virtuals.all(|id| function.virtual_register(id).class().is_some())
        && !function.instructions().iter().any(Instruction::is_phi)
}

fn rows_of<'a>(functions: &'a [(String, Vec<Row>)], name: &str) -> Option<&'a [Row]> {
    functions.iter().find(|(found, _)| found == name).map(|(_, rows)| &rows[..])
}

/// A row with an instruction is the pressure during it, and the next one the pressure after it.
fn rows_after_instructions(output: &str) -> Vec<(String, Vec<Row>)> {
    let mut functions: Vec<(String, Vec<Row>)> = Vec::new();
    let mut follows_instruction = false;
    for line in output.lines() {
        if let Some(name) = line.strip_prefix("name: ") {
            functions.push((name.to_owned(), Vec::new()));
        }
        let mut words = line.split_whitespace();
        let mut number = || words.next()?.parse().ok();
        let (Some(row), Some((_, rows))) = (number().zip(number()), functions.last_mut()) else {
            continue;
        };
        let has_instruction = words.next().is_some();
        if follows_instruction && !has_instruction {
            rows.push(row);
        }
        follows_instruction = has_instruction;
    }
    functions
}
