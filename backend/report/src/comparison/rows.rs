//! The rows of a comparison, as columns.

use mirscope_analysis::compare::{Alignment, Change, Line, Mark};
use mirscope_mir::Span;
use schemars::JsonSchema;
use serde::Serialize;

use super::Side;

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    /// Before and after: each row's instruction or block, as the explorer numbers them.
    pub lines: [Vec<Option<u32>>; 2],
    /// The rows that hold a block's label.
    pub labels: Vec<u32>,
    pub change: Vec<Change>,
    /// Each line that has moved: the row that it left, and the row that it came to.
    pub moves: Vec<[u32; 2]>,
    /// Before and after: the row, start and end of each stretch of an instruction that differs, in
    /// order and in UTF-16 code units.
    pub marks: [Vec<[u32; 3]>; 2],
}

impl Rows {
    pub(super) fn new(alignment: &Alignment, sides: &[Side; 2]) -> Self {
        let rows = || (0..).zip(&alignment.rows);
        let number = |line| match line {
            Line::Label(block) => block.0,
            Line::Instruction(place) => place,
        };
        let departures = rows().filter(|(_, row)| row.lines[0].is_some());
        Self {
            lines: [0, 1].map(|side| rows().map(|(_, row)| row.lines[side].map(number)).collect()),
            labels: rows().filter(|(_, row)| row.is_label()).map(|(at, _)| at).collect(),
            change: rows().map(|(_, row)| row.change).collect(),
            moves: departures.filter_map(|(at, row)| Some([at, row.other_end?])).collect(),
            marks: [0, 1].map(|side| marks(alignment, side, &sides[side])),
        }
    }

    /// The row of each of a version's instructions.
    pub(crate) fn of_instructions(&self, side: usize) -> Vec<u32> {
        let rows = (0..).zip(&self.lines[side]).filter_map(|(row, line)| line.map(|_| row));
        rows.filter(|row| self.labels.binary_search(row).is_err()).collect()
    }
}

fn marks(alignment: &Alignment, which: usize, side: &Side) -> Vec<[u32; 3]> {
    let function = side.analyzed.function;
    let indices: Vec<_> = side.numbering.indices().collect();
    let mut sorted: Vec<Mark> =
        alignment.marks.iter().filter(|it| it.side == which).copied().collect();
    sorted.sort_by_key(|mark| (mark.row, mark.span.start));

    let mut placed = Vec::with_capacity(sorted.len());
    for marks in sorted.chunk_by(|a, b| a.row == b.row) {
        let row = marks[0].row;
        let Some(Line::Instruction(place)) = alignment.rows[row as usize].lines[which] else {
            continue;
        };
        let whole = function.instructions()[indices[place as usize]].span();
        let units = |start, end| match function.text(Span { start, end }) {
            text if text.is_ascii() => text.len() as u32,
            text => text.encode_utf16().count() as u32,
        };
        let (mut byte, mut unit) = (whole.start, 0);
        for &Mark { span, .. } in marks {
            // Two operands can share their text, and one can have text that is not on its line.
            if byte <= span.start && span.end <= whole.end {
                let start = unit + units(byte, span.start);
                (byte, unit) = (span.end, start + units(span.start, span.end));
                placed.push([row, start, unit]);
            }
        }
    }
    placed
}
