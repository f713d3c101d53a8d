//! One file of MIR.

use std::sync::Arc;

use crate::{Diagnostic, Function, Source, Span};

#[derive(Clone, Debug)]
pub struct Module {
    pub source: Arc<Source>,
    pub functions: Vec<Function>,
    /// Those about text outside any function. Each function has its own.
    pub diagnostics: Vec<Diagnostic>,
    /// Lines that are not MIR, such as a title or a shell prompt. The printer leaves them out.
    pub(crate) stray_lines: Vec<Span>,
}

/// Whose code a file holds, going by its opcodes, its registers and its IR's triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Amdgcn,
    Other,
    /// Generic code with nothing that belongs to one target.
    Unstated,
}

impl Module {
    /// For functions that came from a [`crate::Builder`].
    pub fn new(
        source: Arc<Source>,
        functions: Vec<Function>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        Self { source, functions, diagnostics, stray_lines: Vec::new() }
    }

    /// The diagnostics of the file and of all its functions.
    pub fn all_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().chain(self.functions.iter().flat_map(Function::diagnostics))
    }
}
