//! Says what a file is when it holds no machine function.

use mirscope_mir::{Diagnostic, Function, Limit, Module, Position, Severity};

use crate::lines::has_line_starting;
use crate::{Form, foreign, llvm_ir};

pub(crate) fn cause(module: &Module) -> Option<(Form, Diagnostic)> {
    if module.functions.iter().any(is_readable) {
        return None;
    }
    let text = module.source.text();
    let first_error =
        module.all_diagnostics().find(|diagnostic| diagnostic.severity == Severity::Error);
    if let Some(refusal) = first_error.filter(|error| Limit::is_refusal(&error.message)) {
        return Some((Form::Mir, refusal.clone()));
    }
    let command = || llvm_ir::Compilation::of(text).command_line();
    let (form, severity, message) = if let Some(message) = foreign::describe_text(text) {
        (Form::Other, Severity::Error, message.to_owned())
    } else if text.trim().is_empty() {
        (Form::Other, Severity::Error, "The file is empty.".to_owned())
    } else if first_error.is_none() && has_line_starting(text, "--- |") {
        // llc accepts such a file, so it is no error.
        let message = "This MIR file has LLVM IR but no machine function. Make some with";
        (Form::Mir, Severity::Note, format!("{message}: {}", command()))
    } else if text
        .lines()
        .all(|line| matches!(line.trim(), "" | "---" | "...") || line.starts_with('#'))
    {
        (Form::Other, Severity::Note, "The file has nothing but comments.".to_owned())
    } else if llvm_ir::is_llvm_ir(text) {
        let message = format!(
            "This is LLVM IR, which only LLVM can turn into machine code. Give mirscope \
             --llc PATH, or open the passes.log of: {}",
            command()
        );
        (Form::LlvmIr, Severity::Error, message)
    } else if let Some(error) = first_error {
        let message = format!("Nothing here could be read as MIR. {}", error.message);
        return Some((Form::Mir, Diagnostic { message, ..error.clone() }));
    } else {
        let message = "No machine function was found. mirscope reads MIR, llc's pass dumps, \
                       AMD GPU assembly, and excerpts of them.";
        (Form::Other, Severity::Error, message.to_owned())
    };
    Some((form, Diagnostic::new(severity, Position::start_of(1), message)))
}

fn is_readable(function: &Function) -> bool {
    let has_errors =
        function.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    !has_errors || function.instructions().iter().any(|instruction| !instruction.is_unread())
}
