//! Makes what it can of a line that is cut short with `…`.

use mirscope_amdgpu::{HardwareMode, Opcode, PhysicalRegister};

use super::code;

/// A line without its ellipses.
pub(super) struct Mended {
    pub text: String,
    /// A sentence about what is lost or inferred.
    pub note: Option<String>,
}

/// A line that stands for lines that are left out.
pub(super) fn is_ellipsis(line: &str) -> bool {
    let line = line.trim().trim_start_matches([';', '#', ' ']);
    matches!(line.trim_matches(['[', ']', '(', ')', '<', '>']), "…" | "..." | "....")
}

/// The line without an ellipsis at its start, which is mostly for its indentation.
pub(super) fn without_leading_ellipsis(line: &str) -> Option<&str> {
    line.strip_prefix('…').or_else(|| line.strip_prefix("...")).map(str::trim_start)
}

pub(super) fn without_trailing_ellipsis(line: &str) -> Option<&str> {
    line.strip_suffix('…').or_else(|| line.strip_suffix("..."))
}

/// `is_start_cut` says that `line` came after an ellipsis.
pub(super) fn mend(line: &str, is_start_cut: bool) -> Mended {
    let mut notes = Vec::new();
    let mut text = line.to_owned();
    if let Some((register, rest)) = is_start_cut.then(|| restore_def(line)).flatten() {
        text = format!("${register} ={rest}");
        notes.push(inferred(register));
    }
    if let Some(kept) = without_trailing_ellipsis(&text) {
        let (mended, note) = mend_end(kept);
        text = mended;
        notes.push(note);
    }
    Mended { text, note: (!notes.is_empty()).then(|| notes.join(" ")) }
}

fn mend_end(line: &str) -> (String, String) {
    if let Some((instruction, _)) = line.split_once(" ::") {
        return (instruction.to_owned(), "The memory operand is cut off.".into());
    }
    let operands = code::opcode_and_operands(line).map_or(line, |(_, operands)| operands);
    let last = operands.rsplit(',').next().unwrap_or_default();
    let before = &line[..line.len() - last.len()];
    if let Some((flags, register)) = restore_use(line, last) {
        return (
            format!("{before}{flags}${register}"),
            inferred(register) + " The rest is cut off.",
        );
    }
    (before.trim_end_matches([',', ' ']).to_owned(), "The last operands are cut off.".into())
}

fn inferred(register: PhysicalRegister) -> String {
    format!("{} is inferred from a part of its name and the opcode.", register.short_name())
}

/// From `gpr14_agpr15 = V_MFMA_F32_16X16X1F32`, the 16 registers that end at `agpr15`.
fn restore_def(line: &str) -> Option<(PhysicalRegister, &str)> {
    let (names, rest) = line.split_once('=').filter(|(names, _)| !names.contains(['$', ',']))?;
    let last = PhysicalRegister::from_name(names.trim_end().rsplit_once('_')?.1)?;
    let count = tuple_size(&format!("%0 ={rest}"), 0)?;
    Some((tuple(last, (last.index() + 1).checked_sub(count)?, count)?, rest))
}

/// From `killed $agpr0_agpr1_a`, the flags and the whole tuple.
fn restore_use<'a>(line: &str, operand: &'a str) -> Option<(&'a str, PhysicalRegister)> {
    let (flags, names) =
        operand.split_once('$').filter(|(flags, _)| !flags.contains("implicit"))?;
    let first = PhysicalRegister::from_name(names.split_once('_')?.0)?;
    let index = line.matches(',').count() + usize::from(code::defs(line).is_some());
    Some((flags, tuple(first, first.index(), tuple_size(line, index)?)?))
}

fn tuple_size(line: &str, operand: usize) -> Option<u16> {
    let opcode = Opcode::from_any_release(code::opcode_and_operands(line)?.0)?;
    // Only lane masks have a size that depends on the GPU, and those that are tuples have two.
    let class = opcode.operands().get(operand)?.class(HardwareMode::new("gfx942", 64))?;
    u16::try_from(class.bits() / 32).ok().filter(|count| *count > 1)
}

/// By way of its name, so that only a tuple that exists comes of it.
fn tuple(member: PhysicalRegister, first: u16, count: u16) -> Option<PhysicalRegister> {
    let name = member.to_string();
    let file = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let names: Vec<_> = (first..first + count).map(|index| format!("{file}{index}")).collect();
    PhysicalRegister::from_name(&names.join("_"))
}
