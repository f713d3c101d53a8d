//! What `mirscope analyze` prints and the REST API returns. docs/analysis.md defines each field.

mod accumulators;
mod caveats;
mod headline;
mod loops;
mod markdown;
mod partial;
mod split;
mod text;
mod timeline;
mod usage;

use mirscope_amdgpu::{Budget, Gpu, Limiter, NextStep, OccupancyStep, RegisterCounts, WaveSize};
use mirscope_analysis::{Measure, Peak, Statistics};
use mirscope_input::Printing;
use mirscope_mir::{Diagnostic, Severity};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::accumulators::AccumulatorSummary;
pub use self::loops::LoopSummary;
pub use self::markdown::{escape_markdown, markdown_link};
pub use self::split::{Cause, Part, VectorSplit};
pub use self::timeline::{Curves, Timeline};
use self::usage::Usage;

use crate::{FunctionAnalysis, GpuOrigin, GpuTarget, PassHistory};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    pub files: Vec<FileSummary>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FileSummary {
    pub name: String,
    /// Of the file and all its functions, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub functions: Vec<FunctionSummary>,
    /// For a dump, one for each function that goes through its passes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub histories: Vec<PassHistory>,
}

/// What only a GPU has is `None` for code that is not AMDGPU's.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FunctionSummary {
    pub name: String,
    pub line: u32,
    /// For a dump, the point at which it was printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// In a dump, it is as it was when last printed. Its diagnostics are not listed again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchanged: bool,
    /// For output that was rebuilt from CHECK lines, whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configuration: Option<String>,
    /// The text has only a part of the function, which then has no pressure or occupancy.
    pub partial: bool,
    /// The answer, in a sentence or three.
    pub headline: String,
    /// What the figures rest on that is guessed or unknown, as sentences.
    pub caveats: Vec<String>,
    pub gpu: Option<Gpu>,
    pub gpu_origin: Option<GpuOrigin>,
    pub wave_size: Option<WaveSize>,
    pub instructions: u32,
    pub blocks: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Waves on each SIMD.
    pub occupancy: Option<u32>,
    pub occupancy_detail: Option<OccupancyDetail>,
    pub peak: Option<RegisterCounts>,
    /// Where the peak that the headline is about lies.
    pub peak_line: Option<u32>,
    /// The most registers at once that are in no register file, if there are any.
    pub peak_unassigned: Option<u32>,
    /// For allocated code, the highest register number plus one.
    pub used: Option<RegisterCounts>,
    pub budget: Option<Budget>,
    /// On GPUs that have AGPRs.
    pub vector_split: Option<VectorSplit>,
    pub lds: Option<Lds>,
    /// For allocated code, the stack of each thread, without that of the functions that it calls.
    pub scratch_bytes: Option<u32>,
    pub totals: Option<Statistics>,
    pub loops: Vec<LoopSummary>,
    pub accumulators: Vec<AccumulatorSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OccupancyDetail {
    pub limiters: Vec<Limiter>,
    pub next: Option<NextStep>,
    /// The real figure can be lower: the size of dynamic LDS is not known.
    pub is_upper_bound: bool,
    /// The registers that the figure is for, with the special SGPRs.
    pub registers: RegisterCounts,
    pub steps: Vec<OccupancyStep>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Lds {
    pub static_bytes: u32,
    pub is_dynamic: bool,
    /// What the user gave.
    pub dynamic_bytes: Option<u32>,
}

impl FileSummary {
    /// Those that a person wants to read about in full: of a dump, each function's last printing.
    pub(crate) fn main_functions(&self) -> Vec<&FunctionSummary> {
        let last = self.histories.iter().filter_map(|history| history.steps.last());
        match self.histories.is_empty() {
            true => self.functions.iter().collect(),
            false => last.map(|step| &self.functions[step.function]).collect(),
        }
    }

    /// Those with something to tell.
    pub(crate) fn long_histories(&self) -> impl Iterator<Item = &PassHistory> {
        self.histories.iter().filter(|history| history.steps.len() > 1)
    }
}

impl FunctionSummary {
    /// The summary of a later printing that has the same code, line for line.
    pub(crate) fn repeated_at(&self, printing: &Printing) -> Self {
        let mut repeat = self.clone();
        repeat.stage = Some(printing.stage.to_string());
        repeat.unchanged = true;
        let parts = repeat.vector_split.iter_mut().flat_map(|split| {
            [&mut split.vgpr_only, &mut split.agpr_only, &mut split.either, &mut split.total]
        });
        let lines = (repeat.loops.iter_mut().map(|found| &mut found.line))
            .chain(repeat.timeline.iter_mut().flat_map(|timeline| &mut timeline.line))
            .chain(repeat.accumulators.iter_mut().map(|chain| &mut chain.line))
            .chain(parts.filter_map(|part| part.line.as_mut()))
            .chain(&mut repeat.peak_line)
            .chain([&mut repeat.line]);
        lines.for_each(|line| *line += printing.line - self.line);
        repeat
    }

    /// Its name, with what tells it from the file's other functions of that name.
    pub fn title(&self) -> String {
        let parts = [Some(&self.name), self.configuration.as_ref(), self.stage.as_ref()];
        parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" · ")
    }
}

impl FunctionAnalysis<'_> {
    pub fn summary(&self) -> FunctionSummary {
        let (function, analysis, target) = (self.function, &self.analysis, self.target.as_ref());
        let provenance = function.provenance();
        let choice = target.map(|target| target.choice);
        let is_whole = self.partial.is_none();
        let target = target.filter(|_| is_whole);
        let usage = target.map(|target| Usage::new(self, target));
        let lds = target.map(|target| self.lds(target));
        let unassigned = analysis.pressure.peak(Measure::Unassigned).map(|peak| peak.registers);
        let mut summary = FunctionSummary {
            name: function.name().to_owned(),
            line: function.line(),
            stage: provenance.stage.clone(),
            configuration: provenance.configuration.clone(),
            unchanged: false,
            partial: !is_whole,
            headline: String::new(),
            caveats: Vec::new(),
            gpu: choice.map(|choice| choice.subtarget.gpu),
            gpu_origin: choice.map(|choice| choice.origin),
            wave_size: choice.map(|choice| choice.subtarget.wave_size),
            instructions: analysis.totals.instructions,
            blocks: function.blocks().len(),
            errors: self.count(Severity::Error),
            warnings: self.count(Severity::Warning),
            occupancy: usage.as_ref().map(|usage| usage.occupancy.waves),
            occupancy_detail: usage.as_ref().zip(target).map(|(usage, target)| OccupancyDetail {
                limiters: usage.occupancy.limiters.clone(),
                next: usage.occupancy.next.clone(),
                is_upper_bound: lds
                    .is_some_and(|lds| lds.is_dynamic && lds.dynamic_bytes.is_none()),
                registers: usage.registers,
                steps: target.resources.steps(),
            }),
            peak: target.map(|_| analysis.totals.peak),
            peak_line: self
                .main_peak()
                .filter(|_| is_whole)
                .map(|(_, peak)| function.instructions()[peak.instruction].line()),
            peak_unassigned: unassigned.filter(|registers| *registers > 0 && is_whole),
            used: usage.as_ref().and_then(|usage| usage.used),
            vector_split: target.and_then(|target| VectorSplit::new(self, target, &target.budget)),
            budget: target.map(|target| target.budget.clone()),
            lds,
            scratch_bytes: target.and_then(|_| usage::scratch_bytes(function)),
            totals: target.map(|_| analysis.totals),
            loops: LoopSummary::all(self),
            accumulators: AccumulatorSummary::all(self),
            timeline: (self.options.timeline && is_whole).then(|| Timeline::new(self)),
        };
        summary.headline = headline::write(self, &summary);
        summary.caveats = caveats::list(self, &summary);
        summary
    }

    /// The peak that matters most: of vector registers, or else of whatever the function has.
    pub fn main_peak(&self) -> Option<(Measure, Peak)> {
        let peak = |measure| Some((measure, self.analysis.pressure.peak(measure)?));
        let candidates = [Measure::Vector, Measure::Unassigned, Measure::Sgpr];
        let mut peaks =
            candidates.into_iter().filter_map(peak).filter(|(_, peak)| peak.registers > 0);
        let first = peaks.next()?;
        // Generic code has a few registers with banks at its edges, and the rest without.
        let unassigned = peaks.next().filter(|(measure, peak)| {
            *measure == Measure::Unassigned && peak.registers > first.1.registers
        });
        unassigned.or(Some(first))
    }

    fn lds(&self, target: &GpuTarget) -> Lds {
        let is_aligned =
            self.function.info("dynLDSAlign").is_some_and(|alignment| alignment != "1");
        Lds {
            static_bytes: target.static_lds_bytes,
            is_dynamic: is_aligned || self.function.ir().is_some_and(|ir| ir.has_dynamic_lds),
            dynamic_bytes: self.options.lds_bytes,
        }
    }
}

/// "1 wave", "2 waves".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
