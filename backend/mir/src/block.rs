//! Basic blocks.

use std::ops::Range;

use mirscope_amdgpu::{Lanes, PhysicalRegister};
use smallvec::SmallVec;

use crate::Span;

/// An index into [`crate::Function::blocks`]. It need not be the number in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub(crate) number: u32,
    pub(crate) line: u32,
    /// From `bb.` to the colon. Empty for code that came without a label.
    pub(crate) label: Span,
    pub(crate) instructions: Range<u32>,
    pub(crate) successors: SmallVec<[Successor; 2]>,
    pub(crate) live_ins: Vec<LiveIn>,
    /// The `successors:` and `liveins:` lines that still hold.
    pub(crate) successor_lines: SmallVec<[Span; 1]>,
    pub(crate) live_in_lines: SmallVec<[Span; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: BlockId,
    /// Out of 2^31, where the text gives it.
    pub probability: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveIn {
    pub register: PhysicalRegister,
    /// The lanes that are live, or `None` for all.
    pub lanes: Option<Lanes>,
}

impl Block {
    pub(crate) fn new(number: u32, line: u32, label: Span, first_instruction: u32) -> Self {
        Self {
            number,
            line,
            label,
            instructions: first_instruction..first_instruction,
            successors: SmallVec::new(),
            live_ins: Vec::new(),
            successor_lines: SmallVec::new(),
            live_in_lines: SmallVec::new(),
        }
    }

    /// The N of `bb.N`.
    pub fn number(&self) -> u32 {
        self.number
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    /// The label's text, such as `bb.3.loop (align 16):`.
    pub fn label(&self) -> Span {
        self.label
    }

    /// Indices into [`crate::Function::instructions`].
    pub fn instructions(&self) -> Range<usize> {
        self.instructions.start as usize..self.instructions.end as usize
    }

    /// As the text lists them, or else as the branches and the fall-through imply. No repeats.
    pub fn successors(&self) -> &[Successor] {
        &self.successors
    }

    /// As the text lists them. Liveness is computed, and may differ.
    pub fn live_ins(&self) -> &[LiveIn] {
        &self.live_ins
    }

    pub fn set_live_ins(&mut self, live_ins: Vec<LiveIn>) {
        if live_ins != self.live_ins {
            self.live_ins = live_ins;
            self.live_in_lines.clear();
        }
    }
}

impl From<PhysicalRegister> for LiveIn {
    fn from(register: PhysicalRegister) -> Self {
        Self { register, lanes: None }
    }
}
