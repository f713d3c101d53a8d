//! Pairs and judges lines by their text alone.

use mirscope_mir::{BlockId, Instruction, Operand};

use super::listing::Listing;
use super::operands::Judge;
use super::pairing::Pairing;
use super::{Change, Line, hash};

/// The instructions and the blocks. Between equal lines, the others pair up in order.
pub fn pair(sides: &[Listing; 2]) -> (Pairing, Pairing) {
    let lines = sides.each_ref().map(Listing::lines);
    let mut pairing = Pairing::new(lines.each_ref().map(Vec::len));
    pairing
        .join_in_order(&pairing.gaps(), |side, at| Some(hash(text(&sides[side], lines[side][at]))));
    pairing.join_in_order(&pairing.gaps(), |side, at| match lines[side][at] {
        Line::Label(_) => Some(0),
        Line::Instruction(_) => Some(1),
    });

    let mut instructions = Pairing::new(sides.each_ref().map(|side| side.instructions.len()));
    let mut blocks = Pairing::new(sides.each_ref().map(Listing::block_count));
    for [before, after] in pairing.pairs() {
        match (lines[0][before], lines[1][after]) {
            (Line::Label(a), Line::Label(b)) => blocks.join([a.index(), b.index()]),
            (Line::Instruction(a), Line::Instruction(b)) => {
                instructions.join([a as usize, b as usize])
            }
            _ => {}
        }
    }
    (instructions, blocks)
}

pub struct Verbatim<'a>(pub &'a [Listing<'a>; 2]);

impl Verbatim<'_> {
    fn spans(&self, spans: [mirscope_mir::Span; 2]) -> Change {
        Change::unless(self.0[0].function.text(spans[0]) == self.0[1].function.text(spans[1]))
    }
}

impl Judge for Verbatim<'_> {
    fn labels(&self, blocks: [BlockId; 2]) -> Change {
        self.spans([0, 1].map(|side| self.0[side].function.block(blocks[side]).label()))
    }

    fn operands(&self, operands: [&Operand; 2]) -> Change {
        self.spans(operands.map(|operand| operand.span))
    }

    fn memory_operands(&self, [before, after]: [&str; 2]) -> Change {
        Change::unless(before == after)
    }

    fn rest(&self, instructions: [&Instruction; 2]) -> Change {
        self.spans(instructions.map(Instruction::span))
    }
}

fn text<'a>(listing: &Listing<'a>, line: Line) -> &'a str {
    listing.function.text(match line {
        Line::Label(block) => listing.function.block(block).label(),
        Line::Instruction(index) => listing.instructions[index as usize].span(),
    })
}
