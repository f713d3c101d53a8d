//! Tells a text's form from its content, and turns every form into the one function model.
//!
//! A form is a module with a test for its text and a reader that returns a [`Module`]. Readers
//! use [`mirscope_mir::Builder`], and put what is assumed or missing in each function's
//! [`mirscope_mir::Provenance`]. Line numbers are always those of the user's file.

mod assembly;
pub mod bundle;
mod dump;
mod excerpt;
pub mod expected;
mod foreign;
mod functions;
mod lines;
mod llvm_ir;
mod size;
mod unreadable;

use std::sync::Arc;

use mirscope_mir::{Diagnostic, Limit, Module, Position, Severity, Source};
use schemars::JsonSchema;
use serde::Serialize;

pub use dump::{Dump, History, Printing, Stage};
pub use functions::Functions;
pub use llvm_ir::Compilation;

/// What one text holds.
pub struct Input {
    pub form: Form,
    pub functions: Functions,
    /// The cause, if there is no function to show.
    pub unreadable: Option<Diagnostic>,
    pub launch: bundle::Launch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Mir,
    Assembly,
    Dump,
    Excerpt,
    /// Its functions come in pairs, before and after the change, unless one side has no code.
    Diff,
    /// It has no machine code, and [`Input::unreadable`] gives the command that makes some.
    LlvmIr,
    /// Rebuilt from the CHECK lines of a test.
    Expected,
    /// Nothing that mirscope reads.
    Other,
}

/// Like [`read`], for text in UTF-8 or, with a BOM, in UTF-16, as PowerShell writes a log.
pub fn read_bytes(bytes: Vec<u8>) -> Input {
    if let Some(message) = foreign::describe_binary(&bytes) {
        return Input::refused(message);
    }
    // Bytes that are not UTF-8 can only be in comments and names, and need not stop the reading.
    let decode = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.into_owned();
    read(String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes())))
}

/// Reads all that it can of `text`, whatever its form.
pub fn read(text: String) -> Input {
    let text = as_typed(text);
    if let Err(refusal) = size::check(&[text.as_bytes()]) {
        return Input::refused(refusal);
    }
    if let Some(diff) = excerpt::is_diff(&text).then(|| excerpt::read_diff(&text)).flatten() {
        return diff;
    }
    let input = read_whole(text);
    let module = input.functions.module();
    let text = module.source.text();
    let may_be_excerpt = match (&input.unreadable, input.form) {
        (_, Form::Dump | Form::LlvmIr) => false,
        _ if input.is_too_large() => false,
        (Some(_), _) => foreign::describe_text(text).is_none(),
        (None, _) => {
            module.all_diagnostics().any(|it| it.severity == Severity::Error)
                && (excerpt::is_abridged(text) || lines::has_line_starting(text, "```"))
        }
    };
    let excerpt = may_be_excerpt.then(|| excerpt::read(text)).flatten();
    // A long file with an error and an ellipsis is better read as it is than not at all.
    excerpt.filter(|it| !it.is_too_large() || input.unreadable.is_some()).unwrap_or(input)
}

/// Without what editors, terminals and web pages add. Lines keep their numbers.
fn as_typed(mut text: String) -> String {
    let has =
        |text: &str, part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    if has(&text, "\u{a0}") {
        text = text.replace('\u{a0}', " ");
    }
    // Stripping also drops the NULs that show a file to be binary.
    if has(&text, "\x1b[") && !text.contains('\0') {
        text = text.split_inclusive('\n').flat_map(anstream::adapter::strip_str).collect();
    }
    text
}

/// For a text that is as a tool wrote it.
fn read_whole(mut text: String) -> Input {
    if dump::is_dump(&text) {
        return match Functions::of_dump(text) {
            Ok(functions) => Input::readable(Form::Dump, functions),
            Err(limit) => Input::refused(size::refusal(limit, true)),
        };
    }
    if assembly::is_assembly(&text) {
        return match assembly::read(text) {
            Ok(module) => Input::new(Form::Assembly, module),
            Err(limit) => Input::refused(size::refusal(limit, false)),
        };
    }
    // Triton puts the scheduler's graph after its MIR.
    let graph = lines::starts_of(&text, "========== SCHEDULING DAG").next();
    text.truncate(graph.unwrap_or(text.len()));
    Input::new(Form::Mir, mirscope_mir::read(text))
}

impl Input {
    /// For bytes that were not even looked at as text.
    pub fn refused(message: impl Into<String>) -> Self {
        let cause = Diagnostic::new(Severity::Error, Position::start_of(1), message);
        Self::without_functions(Form::Other, Arc::new(Source::new(String::new())), cause)
    }

    pub fn is_too_large(&self) -> bool {
        self.unreadable.as_ref().is_some_and(|cause| Limit::is_refusal(&cause.message))
    }

    /// Whether it is not for us, so that in a folder or an archive it needs no mention.
    pub fn is_stray(&self) -> bool {
        self.form == Form::Other && !self.is_too_large()
    }

    /// The text, if it is LLVM IR.
    pub fn llvm_ir(&self) -> Option<&str> {
        (self.form == Form::LlvmIr).then(|| self.functions.module().source.text())
    }

    /// LLVM IR that was given to llc. Its lack of machine code is no error, but llc's `failure` is.
    pub fn compiled(self, failure: Option<&String>) -> Self {
        let source = Arc::clone(&self.functions.module().source);
        let error = |message| Diagnostic::new(Severity::Error, Position::start_of(1), message);
        match failure.map(error) {
            Some(cause) => Self::without_functions(self.form, source, cause),
            None => Self::readable(self.form, Functions::new(Module::new(source, vec![], vec![]))),
        }
    }

    /// Adds a remark about the whole text.
    pub fn add_note(&mut self, message: String) {
        self.functions.add_diagnostic(Diagnostic::new(
            Severity::Note,
            Position::start_of(1),
            message,
        ));
    }

    fn new(form: Form, module: Module) -> Self {
        match unreadable::cause(&module) {
            Some((form, cause)) => Self::without_functions(form, module.source, cause),
            None => Self::readable(form, Functions::new(module)),
        }
    }

    fn without_functions(form: Form, source: Arc<Source>, cause: Diagnostic) -> Self {
        let module = Module::new(source, Vec::new(), vec![cause.clone()]);
        Self { unreadable: Some(cause), ..Self::readable(form, Functions::new(module)) }
    }

    fn readable(form: Form, functions: Functions) -> Self {
        Self { form, functions, unreadable: None, launch: bundle::Launch::default() }
    }
}
