//! Turns pairs into rows, and decides which of them have moved.

use mirscope_mir::BlockId;

use super::listing::Listing;
use super::operands::{self, Judge};
use super::pairing::{Pairing, heaviest_in_order};
use super::{Alignment, Change, Line, Mark, Row};

pub fn lay_out(
    sides: &[Listing; 2],
    instructions: &Pairing,
    blocks: &Pairing,
    judge: &impl Judge,
) -> Alignment {
    let lines = sides.each_ref().map(Listing::lines);
    let partner = |side, line| match line {
        Line::Label(block) => {
            blocks.partner(side, block.index()).map(|it| Line::Label(BlockId(it as u32)))
        }
        Line::Instruction(at) => {
            instructions.partner(side, at as usize).map(|it| Line::Instruction(it as u32))
        }
    };

    let mut alignment = Alignment::default();
    // For each line of the side before that has moved, the first of its two rows.
    let mut first_ends = vec![None::<u32>; lines[0].len()];
    let mut add = |shown: [Option<Line>; 2]| {
        let row = alignment.rows.len() as u32;
        let pair = [0, 1].map(|side| shown[side].or_else(|| partner(1 - side, shown[1 - side]?)));
        let change = match pair {
            [Some(Line::Label(a)), Some(Line::Label(b))] => judge.labels([a, b]),
            [Some(Line::Instruction(a)), Some(Line::Instruction(b))] => {
                operands::compare(sides, [a as usize, b as usize], judge, |side, span| {
                    alignment.marks.extend(shown[side].map(|_| Mark { row, side, span }));
                })
            }
            [Some(_), _] => Change::Removed,
            [None, _] => Change::Added,
        };
        let mut other_end = None;
        if let [Some(before), Some(_)] = pair
            && pair != shown
        {
            other_end = first_ends[sides[0].position(before)].replace(row);
            if let Some(first) = other_end {
                alignment.rows[first as usize].other_end = Some(row);
            }
        }
        alignment.rows.push(Row { lines: shown, change, other_end });
    };

    let ends = lines.each_ref().map(Vec::len);
    let mut next = [0, 0];
    for anchor in lines_in_place(sides, instructions, blocks).into_iter().chain([ends]) {
        lines[0][next[0]..anchor[0]].iter().for_each(|&line| add([Some(line), None]));
        lines[1][next[1]..anchor[1]].iter().for_each(|&line| add([None, Some(line)]));
        if anchor != ends {
            add([0, 1].map(|side| Some(lines[side][anchor[side]])));
        }
        next = anchor.map(|position| position + 1);
    }
    alignment
}

/// The positions of the pairs that have not moved. Blocks are settled first, because an instruction
/// that crosses a label has moved even if it has passed no other instruction.
fn lines_in_place(
    sides: &[Listing; 2],
    instructions: &Pairing,
    blocks: &Pairing,
) -> Vec<[usize; 2]> {
    let size = |pair: [usize; 2]| sides[0].instructions_of(pair[0]).len() as u32 + 1;
    let labels = heaviest_in_order(blocks.pairs().collect(), size);
    // For each block, how many labels in place are at or before it.
    let regions = [0, 1].map(|side| -> Vec<_> {
        let blocks = 0..sides[side].block_count();
        blocks.map(|block| labels.partition_point(|pair| pair[side] <= block)).collect()
    });
    let region =
        |side: usize, pair: &[usize; 2]| regions[side][sides[side].block_of[pair[side]] as usize];
    let candidates = instructions.pairs().filter(|pair| region(0, pair) == region(1, pair));

    let positions = |pair: [usize; 2], line: fn(u32) -> Line| {
        [0, 1].map(|side| sides[side].position(line(pair[side] as u32)))
    };
    let in_order = heaviest_in_order(candidates.collect(), |_| 1).into_iter();
    let mut in_place: Vec<_> = in_order.map(|pair| positions(pair, Line::Instruction)).collect();
    in_place
        .extend(labels.iter().map(|&pair| positions(pair, |block| Line::Label(BlockId(block)))));
    in_place.sort();
    in_place
}
