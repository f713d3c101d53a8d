//! The folds that an excerpt shows. Passes need a whole function, so these are only notes.

use mirscope_amdgpu::Subtarget;
use mirscope_input::Form;
use mirscope_mir::{Diagnostic, Diagnostics, Function, Position, Severity};
use mirscope_passes::{Fold, Options, Pass, RemarkKind, recognize_folds};

use crate::Document;

/// No test has more prefixes above one function.
const MOST_CHECKED_VERSIONS: usize = 32;

pub(crate) fn notes(document: &Document, part: &Function, subtarget: Subtarget) -> Vec<Diagnostic> {
    if document.form() != Form::Excerpt {
        return Vec::new();
    }
    let mut found = expected(&document.module().functions, part, subtarget);
    if found.is_empty() {
        found = tried(part, subtarget);
    }
    let mut notes = Diagnostics::default();
    for (line, message) in found {
        notes.add(Severity::Note, |note| Diagnostic::new(note, Position::start_of(line), message));
    }
    notes.finish()
}

/// In a test, the checks of a function stand just above its code.
fn expected(pieces: &[Function], part: &Function, subtarget: Subtarget) -> Vec<(u32, String)> {
    let is_checks = |piece: &&Function| piece.provenance().configuration.is_some();
    let (above, rest) = pieces.split_at(pieces.partition_point(|it| it.line() < part.line()));
    let pairs: Vec<_> = if is_checks(&part) {
        let input = rest.iter().take(MOST_CHECKED_VERSIONS).find(|it| !is_checks(it));
        input.map(|input| [input, part]).into_iter().collect()
    } else {
        let all = above.iter().rev().take(MOST_CHECKED_VERSIONS).take_while(is_checks);
        all.map(|checks| [part, checks]).collect()
    };
    let describe = |versions @ [input, checks]: [&Function; 2]| {
        let prefix = checks.provenance().configuration.as_deref().unwrap_or_default();
        let note = |Fold { instructions: [old, new], outcome }| {
            let opcode = input.opcode_name(old);
            match is_checks(&part) {
                true => {
                    (new.line(), format!("This check expects the {opcode} below to {outcome}."))
                }
                false => (
                    old.line(),
                    format!("The {prefix} check above expects this {opcode} to {outcome}."),
                ),
            }
        };
        recognize_folds(versions, &subtarget).into_iter().map(note).collect::<Vec<_>>()
    };
    pairs.into_iter().flat_map(describe).collect()
}

/// What mac-fold changes, if the lines have no gap. What it leaves is not reported, since the
/// reason to fold is often in the lines around them.
fn tried(part: &Function, subtarget: Subtarget) -> Vec<(u32, String)> {
    let is_input = part.provenance().configuration.is_none() && !part.provenance().is_assembly;
    if !is_input || !part.diagnostics().is_empty() {
        return Vec::new();
    }
    let mut folded = part.clone();
    let outcome = mirscope_passes::run(&[Pass::MacFold], &mut folded, &Options::new(subtarget));
    let multiplies = |line: u32| {
        let code = part.instructions();
        let found = code.get(code.partition_point(|it| it.line() < line));
        found.is_some_and(|it| part.opcode_name(it).contains("MAC_"))
    };
    (outcome.into_iter().flat_map(|outcome| outcome.remarks))
        .filter(|remark| remark.kind == RemarkKind::Changed && multiplies(remark.line))
        .map(|it| (it.line, format!("By these lines alone, mac-fold says: {}", it.message)))
        .collect()
}
