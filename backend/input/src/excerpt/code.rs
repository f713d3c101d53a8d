//! Tells a line of MIR from the prose around it, without reading it.

use mirscope_amdgpu::Opcode;

pub(super) fn is_code(line: &str) -> bool {
    let line = line.trim();
    let is_label = line.strip_prefix("bb.").is_some_and(|rest| {
        rest.starts_with(|first: char| first.is_ascii_digit()) && rest.contains(':')
    });
    is_label
        || ["successors: %bb.", "liveins: $"].iter().any(|start| line.starts_with(start))
        || opcode_and_operands(line).is_some()
}

/// The opcode of an instruction, and the text after it.
pub(super) fn opcode_and_operands(line: &str) -> Option<(&str, &str)> {
    let has_defs = defs(line).is_some();
    let mut rest = if has_defs { line.split_once('=')?.1 } else { line };
    // Flags such as `nofpexcept` come first, and so do the first words of a sentence.
    for _ in 0..if has_defs { 16 } else { 3 } {
        let (word, after) = rest.trim_start().split_once([' ', '\t']).unwrap_or((rest.trim(), ""));
        if !word.starts_with(|first: char| first.is_ascii_lowercase()) {
            let is_named = word.starts_with(|first: char| first.is_ascii_uppercase());
            let is_known = || Opcode::from_any_release(word).is_some() && starts_operands(after);
            return (is_named && (has_defs || is_known())).then_some((word, after));
        }
        rest = after;
        if !has_defs && !word.starts_with("no") && !word.starts_with("frame-") {
            break;
        }
    }
    None
}

/// What stands before the `=`, if that is a list of registers.
pub(super) fn defs(line: &str) -> Option<&str> {
    let (defs, _) = line.split_once('=')?;
    let first = defs.split_whitespace().find(|word| !is_register_flag(word))?;
    first.starts_with(['%', '$']).then_some(defs).filter(|_| first.len() > 1)
}

/// The virtual registers that an instruction writes whole, and does not read.
pub(super) fn written_virtuals(line: &str) -> impl Iterator<Item = &str> {
    let words = |text| str::split(text, [' ', ',', ':', '(']);
    let defs = defs(line).unwrap_or_default();
    let is_read = move |name: &&str| words(&line[defs.len()..]).any(|word| word == *name);
    // Each costs a pass over the line, and a few are enough to tell functions apart.
    words(defs)
        .take(32)
        .filter(move |word| word.starts_with('%') && !word.contains('.') && !is_read(word))
}

/// As opposed to the rest of a sentence that starts with an opcode.
fn starts_operands(text: &str) -> bool {
    let word = text.split([' ', '(']).find(|word| !word.is_empty()).unwrap_or("0");
    !word.starts_with(char::is_alphabetic)
        || is_register_flag(word)
        || ["intrinsic", "target-flags", "debug-location", "i1", "i32", "i64"].contains(&word)
}

fn is_register_flag(word: &str) -> bool {
    const FLAGS: [&str; 9] = [
        "implicit",
        "implicit-def",
        "def",
        "dead",
        "killed",
        "undef",
        "internal",
        "early-clobber",
        "renamable",
    ];
    FLAGS.contains(&word)
}
