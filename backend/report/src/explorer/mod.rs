//! All that the explorer's page shows of one function. frontend/static/js/explorer/types.js is the
//! browser's side of these types.
//!
//! Long tables are columns, which are quick to write, to compress and to parse. Instructions are
//! numbered from 0 without `DBG_*`; point `2i` is just before instruction `i`, `2i + 1` just after.

mod accumulators;
mod budget;
mod code;
mod distinct;
mod flow;
mod registers;
mod waits;

use mirscope_amdgpu::{Gpu, WaveSize};
use mirscope_analysis::Measure;
use mirscope_mir::Diagnostic;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::accumulators::Chains;
pub use self::budget::{Meter, Resources};
pub use self::code::{Code, Note};
pub use self::flow::{Blocks, Loop};
pub use self::registers::{Accesses, Holdings, Kind, Registers, Segments, Shape};
pub use self::waits::Waits;
use crate::chart::graph::Graph;
use crate::chart::numbering::Numbering;
use crate::chart::pressure::Series;
use crate::chart::{Chart, Tone};
use crate::{FunctionAnalysis, FunctionSummary};

#[derive(Serialize, JsonSchema)]
pub struct Explorer<'a> {
    pub summary: FunctionSummary,
    /// This and `resources` are `None` for code that is not AMDGPU's.
    pub target: Option<Target>,
    /// Every GPU that can be chosen, with the name of its architecture. None for another target.
    pub gpus: Vec<(Gpu, &'static str)>,
    pub resources: Option<Resources>,
    pub code: Code<'a>,
    pub pressure: Vec<FilePressure>,
    /// The instruction that the headline is about.
    pub peak: Option<u32>,
    pub chart: Chart,
    pub blocks: Blocks<'a>,
    /// Outer before inner.
    pub loops: Vec<Loop>,
    pub graph: Graph,
    pub registers: Registers<'a>,
    pub notes: Vec<Note<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Target {
    /// Where the GPU came from, in words that follow its name.
    pub origin: String,
    pub wave_sizes: &'static [WaveSize],
}

#[derive(Serialize, JsonSchema)]
pub struct FilePressure {
    pub label: &'static str,
    pub file: Tone,
    /// By each instruction.
    pub needed: Vec<u32>,
    /// Live just after each instruction.
    pub after: Vec<u32>,
}

impl<'a> Explorer<'a> {
    /// `outside` are diagnostics about the rest of the file, to show with the function's own.
    pub fn new(analyzed: &'a FunctionAnalysis<'a>, outside: &'a [Diagnostic]) -> Self {
        let (function, analysis) = (analyzed.function, &analyzed.analysis);
        let summary = analyzed.summary();
        let numbering = Numbering::new(function);
        let code = Code::new(function, analysis, &numbering);
        let blocks = Blocks::new(function, analysis, &numbering);
        let series = Series::of(analyzed);
        let measures: Vec<_> = series.iter().map(|series| series.measure).collect();
        let main_peak = analyzed.main_peak().filter(|_| !summary.partial);
        let leading = main_peak.map_or(Measure::Vector, |(measure, _)| measure);
        let target = analyzed.target.as_ref();
        Self {
            target: target.map(|target| Target {
                origin: target.choice.origin.to_string(),
                wave_sizes: target.choice.subtarget.gpu.wave_sizes(),
            }),
            gpus: Gpu::all()
                .filter(|_| function.target() != mirscope_mir::Target::Other)
                .map(|gpu| (gpu, gpu.family().name()))
                .collect(),
            resources: target.and_then(|target| Resources::new(target, &summary)),
            pressure: (series.iter())
                .map(|&series| FilePressure::new(series, analyzed, &numbering))
                .collect(),
            peak: main_peak.and_then(|(_, peak)| numbering.nearest(peak.instruction)),
            chart: Chart::pressure(analyzed, &summary),
            loops: flow::loops(function, analysis, &numbering, &measures, leading),
            graph: Graph::new(&blocks.successors),
            registers: Registers::new(analyzed, &numbering),
            notes: code.notes(function, analyzed.diagnostics().chain(outside)),
            summary,
            code,
            blocks,
        }
    }
}

impl FilePressure {
    fn new(series: Series, function: &FunctionAnalysis, numbering: &Numbering) -> Self {
        let pressure = &function.analysis.pressure;
        let after = |index: usize| {
            let both = [pressure.virtual_after(), pressure.physical_after()];
            both.map(|counts| series.measure.of(&counts[index]))
                .into_iter()
                .fold(0, u32::saturating_add)
        };
        Self {
            label: series.label,
            file: series.tone,
            needed: numbering.needed(pressure, series.measure),
            after: numbering.indices().map(after).collect(),
        }
    }
}
