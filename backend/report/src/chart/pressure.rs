//! Lays out a function's pressure: a panel for each kind of register, loops and marks.

use std::cmp::Reverse;

use mirscope_amdgpu::Limiter;
use mirscope_analysis::{InstructionKind, LoopId, Measure};
use mirscope_mir::Severity;

use super::numbering::Numbering;
use super::{Band, Chart, Curve, Panel, Peak, Rule, Tone, Track};
use crate::summary::counted;
use crate::{FunctionAnalysis, FunctionSummary, GpuTarget};

/// Something to count at each instruction, with its name and its colour.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    pub measure: Measure,
    pub label: &'static str,
    pub tone: Tone,
}

/// Deeper loops are not shaded, as the layers would add up to black.
const DEEPEST_BAND: u32 = 4;

impl Chart {
    /// The first panel is the one with the peak that the summary's headline is about.
    pub fn pressure(function: &FunctionAnalysis, summary: &FunctionSummary) -> Self {
        let numbering = Numbering::new(function.function);
        let layout = Layout { function, summary, numbering: &numbering };
        let mut panels = Vec::new();
        if let Some(target) = &function.target {
            panels.extend([layout.vector_panel(target), layout.scalar_panel()]);
        }
        let unassigned = Series::of(function).into_iter().find(|series| series.tone == Tone::Other);
        panels.extend(unassigned.map(|series| layout.panel(&[series], Vec::new())));
        let leading = match function.main_peak() {
            Some((Measure::Unassigned, _)) => panels.len() - 1,
            Some((Measure::Sgpr, _)) => 1,
            _ => 0,
        };
        panels[..=leading].rotate_right(1);
        panels[0].weight = 4;
        Self { length: numbering.length(), panels, bands: layout.bands(), tracks: layout.tracks() }
    }
}

impl Series {
    const VGPR: Self = Self { measure: Measure::Vgpr, label: "VGPR", tone: Tone::Vgpr };
    const AGPR: Self = Self { measure: Measure::Agpr, label: "AGPR", tone: Tone::Agpr };
    const SGPR: Self = Self { measure: Measure::Sgpr, label: "SGPR", tone: Tone::Sgpr };
    const VECTOR: Self = Self { measure: Measure::Vector, label: "VGPR + AGPR", tone: Tone::Text };
    const VGPR_ONLY: Self =
        Self { measure: Measure::VgprOnly, label: "VGPR only", tone: Tone::Muted };

    /// One for each file that the function has registers in.
    pub fn of(function: &FunctionAnalysis) -> Vec<Self> {
        let unassigned = |label| Self { measure: Measure::Unassigned, label, tone: Tone::Other };
        if function.target.is_none() {
            return vec![unassigned("Live")];
        }
        let all = [Self::VGPR, Self::AGPR, Self::SGPR, unassigned("Generic")];
        let is_shown = |series: &Self| {
            matches!(series.measure, Measure::Vgpr | Measure::Sgpr)
                || function
                    .analysis
                    .pressure
                    .peak(series.measure)
                    .is_some_and(|peak| peak.registers > 0)
        };
        all.into_iter().filter(is_shown).collect()
    }
}

struct Layout<'a> {
    function: &'a FunctionAnalysis<'a>,
    summary: &'a FunctionSummary,
    numbering: &'a Numbering,
}

impl Layout<'_> {
    fn vector_panel(&self, target: &GpuTarget) -> Panel {
        let peak = self.function.analysis.totals.peak;
        let mut series = match (peak.vgpr, peak.agpr) {
            (_, 0) => vec![Series::VGPR],
            (0, _) => vec![Series::AGPR, Series::VGPR],
            _ => vec![Series::VECTOR, Series::VGPR, Series::AGPR],
        };
        let split = self.summary.vector_split.as_ref();
        if split.is_some_and(|split| split.vgpr_only.excess() > 0 && split.either.peak > 0) {
            series.push(Series::VGPR_ONLY);
        }

        // Where the files are separate, each is held to the steps on its own.
        let apart = peak.agpr > 0 && !target.choice.subtarget.gpu.has_unified_vector_file();
        let each = if apart { " each" } else { "" };
        let next = self.summary.occupancy_detail.as_ref().and_then(|detail| detail.next.as_ref());
        let most = target.resources.most_waves().max(next.map_or(0, |next| next.waves));
        let mut steps = target.resources.steps();
        // With fewer registers still, something else would hold the waves back.
        steps.truncate(steps.partition_point(|step| step.waves < most) + 1);
        let highest = if apart {
            peak.vgpr.max(peak.agpr)
        } else {
            self.function.analysis.totals.peak_vector
        };
        // Nor do the steps matter beyond the one that the peak is on.
        steps.drain(..steps.partition_point(|step| step.vector >= highest).saturating_sub(1));
        let mut rules: Vec<Rule> = (steps.iter())
            .map(|step| Rule {
                value: step.vector,
                label: format!(
                    "{} at ≤ {}{each}",
                    counted(step.waves.min(most), "wave"),
                    step.vector
                ),
                tone: Tone::Muted,
            })
            .collect();
        if let Some(budget) = &self.summary.budget {
            add_limit(&mut rules, budget.vector.registers, "budget", Tone::Muted);
            if budget.vgpr.registers + 1 < budget.vector.registers {
                add_limit(&mut rules, budget.vgpr.registers, "VGPR limit", Tone::Vgpr);
            }
        }
        rules.sort_by_key(|rule| rule.value.abs_diff(highest));
        self.panel(&series, rules)
    }

    fn scalar_panel(&self) -> Panel {
        let mut rules = Vec::new();
        let next = self.summary.occupancy_detail.as_ref().and_then(|detail| detail.next.as_ref());
        if let Some(next) = next
            && let Some(cut) = next.reductions.iter().find(|cut| cut.limiter == Limiter::Sgprs)
        {
            // The step counts the special SGPRs too, and the curve does not.
            let counts = self.summary.used.unwrap_or(self.function.analysis.totals.peak);
            let value = counts.sgpr.saturating_sub(cut.by);
            let label = format!("{} at ≤ {value}", counted(next.waves, "wave"));
            rules.push(Rule { value, label, tone: Tone::Muted });
        }
        if let Some(budget) = &self.summary.budget {
            add_limit(&mut rules, budget.sgpr.registers, "budget", Tone::Muted);
        }
        self.panel(&[Series::SGPR], rules)
    }

    /// Leaves out the rules that are so far above the curves that they would flatten them.
    fn panel(&self, series: &[Series], mut rules: Vec<Rule>) -> Panel {
        let curves = series.iter().map(|series| Curve {
            label: series.label,
            tone: series.tone,
            filled: !matches!(series.tone, Tone::Text | Tone::Muted),
            values: self.numbering.needed(&self.function.analysis.pressure, series.measure),
        });
        let peak = self.function.analysis.pressure.peak(series[0].measure);
        let peak = peak.filter(|peak| peak.registers > 0).and_then(|peak| {
            Some(Peak {
                at: self.numbering.nearest(peak.instruction)?,
                value: peak.registers,
                label: format!("peak {}", peak.registers),
                tone: series[0].tone,
            })
        });
        let highest = peak.as_ref().map_or(0, |peak| peak.value);
        rules.retain(|rule| rule.value <= highest.saturating_add(highest / 2));
        let reach = rules.iter().map(|rule| rule.value).fold(highest, u32::max);
        Panel { top: Panel::top_for(reach), weight: 1, curves: curves.collect(), rules, peak }
    }

    /// A band for each unbroken run of a loop's blocks.
    fn bands(&self) -> Vec<Band> {
        let (function, loops) = (self.function.function, &self.function.analysis.loops);
        let mut bands: Vec<Band> = Vec::new();
        let mut latest: Vec<Option<usize>> = vec![None; loops.all().len()];
        let shaded = |id: &LoopId| loops.get(*id).depth <= DEEPEST_BAND;
        // Each loop's nearest shaded loop, so that a deep nest is not climbed for every block.
        let mut nearest: Vec<LoopId> = Vec::new();
        for (id, found) in (0..).map(LoopId).zip(loops.all()) {
            let outer = found.parent.filter(|_| !shaded(&id)).map(|parent| nearest[parent.index()]);
            nearest.push(outer.unwrap_or(id));
        }
        for block in function.block_ids() {
            let span = self.numbering.span(function.block(block).instructions());
            let innermost = loops.innermost(block).map(|id| nearest[id.index()]);
            for id in std::iter::successors(innermost, |&id| loops.get(id).parent) {
                match latest[id.index()] {
                    Some(band) if bands[band].end == span.start => bands[band].end = span.end,
                    _ => {
                        latest[id.index()] = Some(bands.len());
                        let header = function.block(loops.get(id).header).number();
                        let label = format!("loop bb.{header}");
                        bands.push(Band { start: span.start, end: span.end, label });
                    }
                }
            }
        }
        bands.sort_by_key(|band| (band.start, Reverse(band.end)));
        bands
    }

    fn tracks(&self) -> Vec<Track> {
        use InstructionKind::{Matrix, Nop, Reload, SgprReload, SgprSpill, Spill};
        let kinds = &self.function.analysis.kinds;
        let track = |label, tone, wanted: &[InstructionKind]| Track {
            label,
            tone,
            at: self.numbering.places_where(|index| wanted.contains(&kinds[index])),
        };
        let mut tracks = vec![
            track("Matrix", Tone::Muted, &[Matrix]),
            track("Spills", Tone::Stack, &[Spill]),
            track("Reloads", Tone::Stack, &[Reload]),
            track("SGPR spills, reloads", Tone::Sgpr, &[SgprSpill, SgprReload]),
            track("Nops", Tone::Muted, &[Nop]),
            Track { label: "Findings", tone: Tone::Error, at: self.findings() },
        ];
        tracks.retain(|track| !track.at.is_empty());
        tracks
    }

    fn findings(&self) -> Vec<u32> {
        let instructions = self.function.function.instructions();
        let mut places: Vec<u32> = (self.function.diagnostics())
            .filter(|diagnostic| diagnostic.severity != Severity::Note)
            .map(|diagnostic| {
                instructions.partition_point(|at| at.line() < diagnostic.position.line)
            })
            .filter_map(|index| self.numbering.nearest(index))
            .collect();
        places.sort_unstable();
        places
    }
}

/// Adds a rule for a limit, or names the limit on the rule that is at its level already.
fn add_limit(rules: &mut Vec<Rule>, value: u32, name: &str, tone: Tone) {
    match rules.iter_mut().find(|rule| rule.value == value) {
        Some(rule) => rule.label = format!("{name} · {}", rule.label),
        None => rules.push(Rule { value, label: format!("{name} {value}"), tone }),
    }
}
