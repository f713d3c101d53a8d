//! Blocks and loops.

use std::cmp::Reverse;

use mirscope_analysis::{Analysis, Measure, Peak, Statistics};
use mirscope_mir::{Block, Function};
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::numbering::Numbering;

#[derive(Serialize, JsonSchema)]
pub struct Blocks<'a> {
    pub name: Vec<String>,
    /// What the label has besides the number, such as the IR block's name.
    pub label: Vec<&'a str>,
    pub line: Vec<u32>,
    /// First instructions, and then the number of instructions.
    pub start: Vec<u32>,
    /// The innermost loop, or -1.
    #[serde(rename = "loop")]
    pub innermost: Vec<i32>,
    pub successors: Vec<Vec<u32>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Loop {
    pub header: u32,
    /// -1 for an outermost loop.
    pub parent: i32,
    pub depth: u32,
    /// One for each series of the pressure.
    pub peak: Vec<u32>,
    /// Where the chart's first curve is highest.
    pub peak_at: Option<u32>,
    pub totals: Statistics,
}

impl<'a> Blocks<'a> {
    pub fn new(function: &'a Function, analysis: &Analysis, numbering: &Numbering) -> Self {
        let blocks = function.blocks();
        let label = |block: &Block| {
            let text = function.text(block.label()).trim_start_matches("bb.");
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            rest.strip_prefix('.').unwrap_or(rest).trim_end_matches(':').trim()
        };
        let starts = blocks.iter().map(|block| numbering.place(block.instructions().start));
        Self {
            name: blocks.iter().map(|block| format!("bb.{}", block.number())).collect(),
            label: blocks.iter().map(label).collect(),
            line: blocks.iter().map(Block::line).collect(),
            start: starts.chain([numbering.length()]).collect(),
            innermost: (function.block_ids())
                .map(|block| analysis.loops.innermost(block).map_or(-1, |id| id.0 as i32))
                .collect(),
            successors: (blocks.iter())
                .map(|block| block.successors().iter().map(|next| next.block.0).collect())
                .collect(),
        }
    }
}

/// Each loop, with the peak of each of `series` in it and the place of the peak of `leading`.
pub fn loops(
    function: &Function,
    analysis: &Analysis,
    numbering: &Numbering,
    series: &[Measure],
    leading: Measure,
) -> Vec<Loop> {
    let series: Vec<_> = series.iter().map(|&measure| peaks(function, analysis, measure)).collect();
    let leading = peaks(function, analysis, leading);
    let loops = analysis.loops.all().iter().zip(&analysis.loop_totals).enumerate();
    loops
        .map(|(index, (found, &totals))| Loop {
            header: found.header.0,
            parent: found.parent.map_or(-1, |parent| parent.0 as i32),
            depth: found.depth,
            peak: series
                .iter()
                .map(|peaks| peaks[index].map_or(0, |peak| peak.registers))
                .collect(),
            peak_at: leading[index].and_then(|peak| numbering.nearest(peak.instruction)),
            totals,
        })
        .collect()
}

/// The first highest point of each loop, with the loops inside it.
fn peaks(function: &Function, analysis: &Analysis, measure: Measure) -> Vec<Option<Peak>> {
    let rank = |peak: &Peak| (peak.registers, Reverse(peak.instruction));
    let mut peaks: Vec<Option<Peak>> = vec![None; analysis.loops.all().len()];
    for (index, found) in analysis.loops.all().iter().enumerate().rev() {
        let own = (found.own_blocks.iter()).filter_map(|&block| {
            analysis.pressure.peak_in(function.block(block).instructions(), measure)
        });
        peaks[index] = own.chain(peaks[index]).max_by_key(rank);
        if let Some(parent) = found.parent {
            let both = peaks[parent.index()].into_iter().chain(peaks[index]);
            peaks[parent.index()] = both.max_by_key(rank);
        }
    }
    peaks
}
