//! Says what a file is when it holds no machine function.

use mirscope_mir::{Diagnostic, Function, Module, Position, Severity};

const HOW_TO_MAKE_MIR: &str =
    "llc -mtriple=amdgcn-amd-amdhsa -mcpu=GPU -stop-before=greedy FILE.ll -o FILE.mir";

pub(crate) fn cause(module: &Module) -> Option<Diagnostic> {
    if module.functions.iter().any(is_readable) {
        return None;
    }
    let text = module.source.text();
    let has_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    let first_error =
        module.all_diagnostics().find(|diagnostic| diagnostic.severity == Severity::Error);
    let (severity, message) = if text.contains('\0') {
        (
            Severity::Error,
            "This is a binary file, or text in UTF-16. mirscope reads MIR as UTF-8 text."
                .to_owned(),
        )
    } else if let Some(error) = first_error {
        return Some(Diagnostic {
            message: format!("Nothing here could be read as MIR. {}", error.message),
            ..error.clone()
        });
    } else if text.trim().is_empty() {
        (Severity::Error, "The file is empty.".to_owned())
    } else if has_line("--- |") {
        // llc accepts such a file, so it is no error.
        (
            Severity::Note,
            format!(
                "This MIR file has LLVM IR but no machine function. Make some with: {HOW_TO_MAKE_MIR}"
            ),
        )
    } else if text
        .lines()
        .all(|line| matches!(line.trim(), "" | "---" | "...") || line.starts_with('#'))
    {
        (Severity::Note, "The file has nothing but comments.".to_owned())
    } else if has_line("define ") {
        (
            Severity::Error,
            format!("This is LLVM IR, not MIR. Turn it into MIR with: {HOW_TO_MAKE_MIR}"),
        )
    } else {
        let expected = "MIR has a `name:` and a `body:` for each function";
        (
            Severity::Error,
            format!("No machine function was found. {expected}, and comes from: {HOW_TO_MAKE_MIR}"),
        )
    };
    Some(Diagnostic::new(severity, Position::start_of(1), message))
}

fn is_readable(function: &Function) -> bool {
    let has_errors =
        function.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    !has_errors || function.instructions().iter().any(|instruction| !instruction.is_unread())
}
