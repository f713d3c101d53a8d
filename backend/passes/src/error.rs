//! Why a pass refuses a function.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Pass;

/// Displays as what is wrong and what to do next. The caller puts the file and line before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error, JsonSchema)]
#[error("{pass}: {problem}. {advice}")]
pub struct PassError {
    pub pass: Pass,
    pub line: u32,
    /// A clause, without a full stop.
    pub problem: String,
    /// Whole sentences.
    pub advice: String,
}

impl PassError {
    /// For code from another stage of compilation than the one that `pass` works on.
    pub(crate) fn unsuitable(pass: Pass, line: u32, problem: impl Into<String>) -> Self {
        let advice = format!(
            "Write its input with `llc -mtriple=amdgcn-amd-amdhsa -mcpu=GPU {} kernel.ll -o kernel.mir`.",
            pass.llc_options_for_input()
        );
        Self { pass, line, problem: problem.into(), advice }
    }
}
