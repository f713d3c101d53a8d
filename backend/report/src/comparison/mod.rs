//! Two versions of a function side by side. frontend/static/js/compare/types.js is the browser's
//! side of these types.
//!
//! Everything is placed by row. A row holds a line of either version or of both, so the rows are an
//! axis on which the two line up.

mod chart;
mod differences;
mod headline;
mod rows;

use mirscope_analysis::compare::{self, Alignment, Change, Line};
use mirscope_passes::Remark;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::differences::{Difference, Verdict};
pub use self::rows::Rows;
use crate::FunctionAnalysis;
use crate::chart::Chart;
use crate::chart::numbering::Numbering;

#[derive(Serialize, JsonSchema)]
pub struct Comparison<'a> {
    /// What changed and what that did to the registers, in two sentences.
    pub headline: String,
    /// What the figures of either version rest on that is guessed or unknown.
    pub caveats: Vec<String>,
    pub counts: Counts,
    pub differences: Vec<Difference>,
    pub remarks: Vec<PlacedRemark<'a>>,
    /// The virtual registers that are the same but for their names, before and after.
    pub renamed: Vec<[String; 2]>,
    pub rows: Rows,
    pub chart: Chart,
}

/// What lines are matched by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    #[default]
    Structure,
    Text,
}

/// Of instructions, but for `blocks`. One that has moved counts there too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub same: u32,
    pub reassigned: u32,
    pub changed: u32,
    pub removed: u32,
    pub added: u32,
    pub moved: u32,
    /// Those that came, went, moved or lead elsewhere.
    pub blocks: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct PlacedRemark<'a> {
    /// `None` for a remark about the whole function.
    pub row: Option<u32>,
    #[serde(flatten)]
    pub remark: &'a Remark,
}

/// One version, with the way from its instructions to their rows.
struct Side<'a> {
    analyzed: &'a FunctionAnalysis<'a>,
    numbering: Numbering,
    rows_of_instructions: Vec<u32>,
    rows_of_blocks: Vec<u32>,
}

impl<'a> Comparison<'a> {
    /// `remarks` are those of the passes that made the second version from the first, if any did.
    /// Both functions must be as they were read, since marks are places in their text.
    pub fn new(
        versions: [&FunctionAnalysis; 2],
        matching: Matching,
        remarks: &'a [Remark],
    ) -> Self {
        let [before, after] = versions.map(|version| version.function);
        let alignment = match matching {
            Matching::Structure => compare::align(before, after),
            Matching::Text => compare::align_text(before, after),
        };
        let sides = [0, 1].map(|side| Side::new(versions[side], side, &alignment));
        let summaries = versions.map(FunctionAnalysis::summary);
        let counts = Counts::new(&alignment);
        let differences = differences::list(&summaries);

        let mut caveats = summaries[0].caveats.clone();
        caveats.extend(
            summaries[1].caveats.iter().filter(|it| !summaries[0].caveats.contains(it)).cloned(),
        );
        if let [Some(old), Some(new)] = summaries.each_ref().map(|it| it.gpu)
            && old != new
        {
            caveats.push(format!("The GPUs differ: {old} before, {new} after."));
        }

        let place = |remark: &'a Remark| {
            let row = sides[0].row_of_line(remark.line);
            PlacedRemark {
                row: row.map(|row| alignment.rows[row as usize].other_end.unwrap_or(row)),
                remark,
            }
        };
        let mut remarks: Vec<_> = remarks.iter().map(place).collect();
        remarks.sort_by_key(|remark| remark.row);

        let registers = alignment.registers.iter();
        let names =
            registers.map(|&[old, new]| [before.virtual_name(old), after.virtual_name(new)]);
        Self {
            headline: headline::write(counts, &differences),
            caveats,
            counts,
            differences,
            renamed: names.filter(|[old, new]| old != new).collect(),
            rows: Rows::new(&alignment, &sides),
            chart: chart::lay_out(&alignment, &sides, &summaries[1], &remarks),
            remarks,
        }
    }
}

impl Counts {
    fn new(alignment: &Alignment) -> Self {
        let mut counts = Self::default();
        // What has moved has two rows, and counts at the one that it moved to.
        for row in
            alignment.rows.iter().filter(|row| row.other_end.is_none() || row.lines[1].is_some())
        {
            let has_moved = row.other_end.is_some();
            if row.is_label() {
                counts.blocks += u32::from(has_moved || row.change != Change::Same);
                continue;
            }
            counts.moved += u32::from(has_moved);
            *match row.change {
                Change::Same => &mut counts.same,
                Change::Reassigned => &mut counts.reassigned,
                Change::Changed => &mut counts.changed,
                Change::Removed => &mut counts.removed,
                Change::Added => &mut counts.added,
            } += 1;
        }
        counts
    }
}

impl<'a> Side<'a> {
    fn new(analyzed: &'a FunctionAnalysis<'a>, side: usize, alignment: &Alignment) -> Self {
        let (mut rows_of_instructions, mut rows_of_blocks) = (Vec::new(), Vec::new());
        for (index, row) in (0..).zip(&alignment.rows) {
            match row.lines[side] {
                Some(Line::Instruction(_)) => rows_of_instructions.push(index),
                Some(Line::Label(_)) => rows_of_blocks.push(index),
                None => {}
            }
        }
        Self {
            analyzed,
            numbering: Numbering::new(analyzed.function),
            rows_of_instructions,
            rows_of_blocks,
        }
    }

    /// The row of the instruction or the label on a line of the file.
    fn row_of_line(&self, line: u32) -> Option<u32> {
        let function = self.analyzed.function;
        match function.instructions().binary_search_by_key(&line, |it| it.line()) {
            Ok(index) => Some(self.rows_of_instructions[self.numbering.nearest(index)? as usize]),
            Err(_) => Some(
                self.rows_of_blocks
                    [function.blocks().binary_search_by_key(&line, |it| it.line()).ok()?],
            ),
        }
    }
}
