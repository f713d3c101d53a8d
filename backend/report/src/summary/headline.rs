//! The sentences that lead a function's page.

use mirscope_amdgpu::{Limiter, Reduction, RegisterCounts};
use mirscope_analysis::{Measure, Peak};

use super::{FunctionSummary, counted, listed};
use crate::FunctionAnalysis;

pub(super) fn write(function: &FunctionAnalysis, summary: &FunctionSummary) -> String {
    if let Some(reason) = &function.partial {
        return super::partial::headline(function, reason);
    }
    let sentences = match function.main_peak() {
        _ if summary.instructions == 0 => return "The function has no instructions.".into(),
        None if summary.gpu.is_none() => return "No virtual register is ever live.".into(),
        None => [Some("No SGPR, VGPR or AGPR is ever live.".into()), None, None],
        Some((Measure::Unassigned, peak)) => {
            let what = if summary.gpu.is_some() { "dword" } else { "virtual register" };
            let without = if summary.gpu.is_some() { " without a register bank" } else { "" };
            [
                Some(format!(
                    "Peak {}{without} {}.",
                    counted(peak.registers, what),
                    place(function, peak)
                )),
                None,
                None,
            ]
        }
        Some((measure, peak)) => [
            Some(need(function, summary, measure, peak)),
            excess(function, summary).or_else(|| occupancy(summary)),
            spills(function),
        ],
    };
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn need(
    function: &FunctionAnalysis,
    summary: &FunctionSummary,
    measure: Measure,
    peak: Peak,
) -> String {
    let place = place(function, peak);
    let counts = function.analysis.pressure.needed_at(peak.point);
    match (summary.used, measure) {
        (Some(used), Measure::Sgpr) => {
            format!("Uses {}, with {} live {place}.", counted(used.sgpr, "SGPR"), peak.registers)
        }
        (Some(used), _) => format!(
            "Uses {}, with {} live at the peak {place}.",
            vector_registers(used),
            peak.registers
        ),
        (None, Measure::Sgpr) => format!("Peak {} {place}.", counted(peak.registers, "SGPR")),
        (None, _) => {
            let counts =
                RegisterCounts { sgpr: 0, vgpr: Measure::Vgpr.of(counts), agpr: counts.agpr_only };
            format!("Peak {} {place}.", vector_registers(counts))
        }
    }
}

fn vector_registers(counts: RegisterCounts) -> String {
    let files = [(counts.vgpr, "VGPR"), (counts.agpr, "AGPR")];
    listed(
        files.into_iter().filter(|(count, _)| *count > 0).map(|(count, file)| counted(count, file)),
    )
}

fn place(function: &FunctionAnalysis, peak: Peak) -> String {
    let analysis = &function.analysis;
    match analysis.loop_of(peak.instruction) {
        Some(id) => format!(
            "in the loop at bb.{}",
            function.function.block(analysis.loops.get(id).header).number()
        ),
        None => format!(
            "in bb.{}",
            function.function.block(analysis.liveness.block_of(peak.instruction)).number()
        ),
    }
}

/// What code that is still to be allocated needs beyond its budget.
fn excess(function: &FunctionAnalysis, summary: &FunctionSummary) -> Option<String> {
    let budget = summary
        .budget
        .as_ref()
        .filter(|_| summary.used.is_none() && function.function.ir().is_some())?;
    let split = summary.vector_split.as_ref();
    let limit = split.map_or(budget.vector.registers, |split| split.total.limit);
    let over = function.analysis.totals.peak_vector.saturating_sub(limit);
    let waves = waves(summary)?;
    (over > 0).then(|| {
        format!("That is {over} over the budget of {limit}, so expect spills, at {waves}.")
    })
}

/// A part that is over its own limit, though the total fits.
fn crowding(summary: &FunctionSummary) -> Option<String> {
    let split = summary.vector_split.as_ref().filter(|_| summary.used.is_none())?;
    let parts = [(&split.vgpr_only, "VGPRs"), (&split.agpr_only, "AGPRs")];
    let (part, file) = parts.into_iter().find(|(part, _)| part.excess() > 0)?;
    Some(format!(
        "{} can only be in {file}, {} over their limit of {}.",
        part.peak,
        part.excess(),
        part.limit
    ))
}

fn waves(summary: &FunctionSummary) -> Option<String> {
    let (waves, detail) = summary.occupancy.zip(summary.occupancy_detail.as_ref())?;
    Some(format!(
        "{}{}",
        if detail.is_upper_bound && waves > 1 { "up to " } else { "" },
        counted(waves, "wave")
    ))
}

fn occupancy(summary: &FunctionSummary) -> Option<String> {
    let (now, detail) = summary.occupancy.zip(summary.occupancy_detail.as_ref())?;
    let step = match &detail.next {
        Some(next) => {
            let is_plain =
                matches!(next.reductions[..], [Reduction { limiter: Limiter::Vgprs, .. }]);
            let amounts = next.reductions.iter().map(|reduction| match reduction.limiter {
                Limiter::Lds => format!("{} less LDS", counted(reduction.by, "byte")),
                Limiter::Sgprs => counted(reduction.by, "fewer SGPR"),
                _ if is_plain && summary.used.is_none() && crowding(summary).is_none() => {
                    format!("{} fewer", reduction.by)
                }
                _ if detail.registers.agpr > 0 => counted(reduction.by, "fewer vector register"),
                _ => counted(reduction.by, "fewer VGPR"),
            });
            let verb = if detail.is_upper_bound { "allow" } else { "give" };
            format!("{} would {verb} {} waves, not {now}.", listed(amounts), next.waves)
        }
        None if detail.limiters == [Limiter::Hardware] => {
            format!("That gives {}, the most that the GPU runs.", waves(summary)?)
        }
        None => format!("That gives {}, limited by {}.", waves(summary)?, listed(&detail.limiters)),
    };
    Some(crowding(summary).map_or(step.clone(), |crowding| format!("{crowding} {step}")))
}

fn spills(function: &FunctionAnalysis) -> Option<String> {
    let analysis = &function.analysis;
    let describe = |spills: u32, reloads| {
        let kinds = [(spills, "spill"), (reloads, "reload")].into_iter().filter(|it| it.0 > 0);
        listed(kinds.map(|(count, noun)| counted(count, noun)))
    };
    let loops = analysis
        .loops
        .all()
        .iter()
        .zip(&analysis.loop_totals)
        .filter(|(_, totals)| totals.spills + totals.reloads > 0);
    match loops.max_by_key(|(found, totals)| (found.depth, totals.spills + totals.reloads)) {
        Some((found, totals)) => {
            let header = function.function.block(found.header).number();
            Some(format!(
                "The loop at bb.{header} has {}.",
                describe(totals.spills, totals.reloads)
            ))
        }
        None => (analysis.totals.spills + analysis.totals.reloads > 0).then(|| {
            format!(
                "It has {}, none in a loop.",
                describe(analysis.totals.spills, analysis.totals.reloads)
            )
        }),
    }
}
