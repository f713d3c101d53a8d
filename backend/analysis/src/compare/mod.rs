//! Lines up two versions of a function.
//!
//! [`align`] pairs instructions by what they compute, so the numbers of virtual registers, blocks
//! and stack slots play no part. Pairing is a heuristic, but the verdict on a pair is exact: two
//! functions have no change only if one is the other under a one-to-one renaming.

mod blocks;
mod flow;
mod instructions;
mod listing;
mod operands;
mod pairing;
mod renaming;
mod rows;
mod subsequence;
#[cfg(test)]
mod tests;
mod text;

use mirscope_mir::{BlockId, Function, Span, VirtualId};
use schemars::JsonSchema;
use serde::Serialize;

use listing::Listing;

/// Both versions, each in its own order, with what they share on the same row.
#[derive(Debug, Default)]
pub struct Alignment {
    pub rows: Vec<Row>,
    /// The text that differs in paired instructions, in the order of the rows.
    pub marks: Vec<Mark>,
    /// The virtual registers that are the same one, before and after.
    pub registers: Vec<[VirtualId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line before and the line after. What was added, removed or moved has only one.
    pub lines: [Option<Line>; 2],
    pub change: Change,
    /// A moved line has two rows, for its old place and its new. Each gives the other.
    pub other_end: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Label(BlockId),
    /// Counted in layout order, without debug instructions.
    Instruction(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Same,
    /// Only what an allocator decides differs: physical registers, and flags such as `killed`.
    Reassigned,
    Changed,
    Removed,
    Added,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub row: u32,
    /// 0 for before and 1 for after.
    pub side: usize,
    pub span: Span,
}

impl Row {
    pub fn is_label(&self) -> bool {
        matches!(self.lines[0].or(self.lines[1]), Some(Line::Label(_)))
    }
}

/// Aligns by structure.
pub fn align(before: &Function, after: &Function) -> Alignment {
    let sides = [before, after].map(Listing::new);
    let instructions = instructions::pair(&sides);
    let blocks = blocks::pair(&sides, &instructions);
    let renaming = renaming::Renaming::new(&sides, &instructions, &blocks);
    let alignment = rows::lay_out(&sides, &instructions, &blocks, &renaming);
    Alignment { registers: renaming.virtual_registers(), ..alignment }
}

/// Aligns by text alone, as `diff` does.
pub fn align_text(before: &Function, after: &Function) -> Alignment {
    let sides = [before, after].map(Listing::new);
    let (instructions, blocks) = text::pair(&sides);
    rows::lay_out(&sides, &instructions, &blocks, &text::Verbatim(&sides))
}

/// A fingerprint. A collision can cost a good pairing, but cannot hide a change.
fn hash(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}
