//! Tells a text's form from its content, and turns every form into the one function model.
//!
//! A form is a module with a test for its text and a reader that returns a [`Module`]. Readers
//! use [`mirscope_mir::Builder`], and put what is assumed or missing in each function's
//! [`mirscope_mir::Provenance`]. Line numbers are always those of the user's file.

mod assembly;
mod functions;
mod lines;
mod unreadable;

use mirscope_mir::{Diagnostic, Module};
use serde::Serialize;

pub use functions::Functions;

/// What one text holds.
pub struct Input {
    pub form: Form,
    pub functions: Functions,
    /// The cause, if there is no function to show.
    pub unreadable: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Mir,
    Assembly,
}

/// Reads all that it can of `text`, whatever its form.
pub fn read(text: String) -> Input {
    if assembly::is_assembly(&text) {
        return Input::new(Form::Assembly, assembly::read(text));
    }
    Input::new(Form::Mir, mirscope_mir::read(text))
}

impl Input {
    fn new(form: Form, mut module: Module) -> Self {
        let unreadable = unreadable::cause(&module);
        if let Some(cause) = &unreadable {
            module.functions.clear();
            module.diagnostics = vec![cause.clone()];
        }
        Self { form, functions: Functions::new(module), unreadable }
    }
}
