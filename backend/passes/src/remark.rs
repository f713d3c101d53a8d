//! What passes say about the instructions that they look at.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Pass;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remark {
    pub pass: Pass,
    pub kind: RemarkKind,
    /// The line of the input that it is about. Instructions made for that line keep it as their
    /// [`mirscope_mir::Instruction::line`], through any chain of passes.
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RemarkKind {
    /// What the instruction became.
    Changed,
    /// The rule that kept it from becoming something better.
    Missed,
    /// Something that follows from another change, or that is about the whole function.
    Note,
}

/// Collects the remarks of one pass.
pub(crate) struct Remarks {
    pass: Pass,
    list: Vec<Remark>,
}

impl Remarks {
    pub fn new(pass: Pass) -> Self {
        Self { pass, list: Vec::new() }
    }

    pub fn add(&mut self, kind: RemarkKind, line: u32, message: impl Into<String>) {
        self.list.push(Remark { pass: self.pass, kind, line, message: message.into() });
    }

    pub fn in_line_order(mut self) -> Vec<Remark> {
        self.list.sort_by_key(|remark| remark.line);
        self.list
    }
}
