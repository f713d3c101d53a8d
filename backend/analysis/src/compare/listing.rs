//! One version of a function, as the comparison sees it.

use std::ops::Range;

use mirscope_mir::{BlockId, Function, Instruction};

use super::Line;

pub struct Listing<'a> {
    pub function: &'a Function,
    /// Without debug instructions.
    pub instructions: Vec<&'a Instruction>,
    pub block_of: Vec<u32>,
    /// Each block's first instruction, and then the number of instructions.
    block_starts: Vec<usize>,
}

impl<'a> Listing<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut instructions = Vec::with_capacity(function.instructions().len());
        let mut block_of = Vec::with_capacity(instructions.capacity());
        let mut block_starts = vec![0];
        for block in function.block_ids() {
            instructions.extend(function.instructions_of(block).iter().filter(|it| !it.is_debug()));
            block_of.resize(instructions.len(), block.0);
            block_starts.push(instructions.len());
        }
        Self { function, instructions, block_of, block_starts }
    }

    pub fn block_count(&self) -> usize {
        self.function.blocks().len()
    }

    pub fn instructions_of(&self, block: usize) -> Range<usize> {
        self.block_starts[block]..self.block_starts[block + 1]
    }

    /// Labels and instructions, as they stand in the text.
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = Vec::with_capacity(self.instructions.len() + self.block_count());
        for block in 0..self.block_count() {
            lines.push(Line::Label(BlockId(block as u32)));
            lines.extend(self.instructions_of(block).map(|index| Line::Instruction(index as u32)));
        }
        lines
    }

    /// Where `line` is in [`Self::lines`].
    pub fn position(&self, line: Line) -> usize {
        match line {
            Line::Label(block) => self.block_starts[block.index()] + block.index(),
            Line::Instruction(index) => (index + self.block_of[index as usize]) as usize + 1,
        }
    }
}
