//! The table of figures, before and after.

use std::cmp::Ordering;

use mirscope_analysis::Statistics;
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionSummary;

/// A figure is `None` where it is not known, or does not apply to that version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Difference {
    pub label: &'static str,
    pub before: Option<u32>,
    pub after: Option<u32>,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Same,
    Worse,
}

pub(super) const OCCUPANCY: &str = "Occupancy";
pub(super) const PEAKS: [&str; 3] = ["Peak VGPRs", "Peak AGPRs", "Peak SGPRs"];
pub(super) const SPILLS: &str = "Spills";

type Figure = fn(&FunctionSummary) -> Option<u32>;

/// Each with whether it is listed even when neither version has any.
const FIGURES: &[(&str, bool, Figure)] = &[
    (OCCUPANCY, true, |it| it.occupancy),
    (PEAKS[0], true, |it| Some(it.peak?.vgpr)),
    (PEAKS[1], false, |it| Some(it.peak?.agpr)),
    (PEAKS[2], true, |it| Some(it.peak?.sgpr)),
    ("Peak of other registers", false, |it| it.peak_unassigned.or(Some(0))),
    ("VGPRs used", false, |it| Some(it.used?.vgpr)),
    ("AGPRs used", false, |it| Some(it.used?.agpr)),
    ("SGPRs used", false, |it| Some(it.used?.sgpr)),
    ("Instructions", true, |it| Some(it.instructions)),
    (SPILLS, true, |it| Some(it.totals?.spills)),
    ("Spills in loops", false, |it| in_loops(it, |totals| totals.spills)),
    ("Reloads", false, |it| Some(it.totals?.reloads)),
    ("Reloads in loops", false, |it| in_loops(it, |totals| totals.reloads)),
    ("SGPR spills", false, |it| Some(it.totals?.sgpr_spills)),
    ("Moves", true, |it| Some(it.totals?.moves)),
    ("Moves in loops", false, |it| in_loops(it, |totals| totals.moves)),
    ("Nops", true, |it| Some(it.totals?.nops)),
    ("Nops in loops", false, |it| in_loops(it, |totals| totals.nops)),
];

pub(crate) fn list(summaries: &[FunctionSummary; 2]) -> Vec<Difference> {
    let differences = FIGURES.iter().filter_map(|&(label, is_always_listed, figure)| {
        let [before, after] = summaries.each_ref().map(figure);
        let better = if label == OCCUPANCY { Ordering::Greater } else { Ordering::Less };
        let verdict = after.zip(before).map(|(after, before)| match after.cmp(&before) {
            Ordering::Equal => Verdict::Same,
            order if order == better => Verdict::Better,
            _ => Verdict::Worse,
        });
        let is_listed = before.max(after).is_some_and(|most| is_always_listed || most > 0);
        is_listed.then_some(Difference { label, before, after, verdict })
    });
    differences.collect()
}

/// The verdict of the weightiest figure that differs.
pub(crate) fn overall(differences: &[Difference]) -> Verdict {
    let weightiest_first = [OCCUPANCY, SPILLS, PEAKS[0], PEAKS[1], "Instructions", PEAKS[2]];
    let verdict_of = |label| differences.iter().find(|it| it.label == label)?.verdict;
    let mut verdicts = weightiest_first.into_iter().filter_map(verdict_of);
    verdicts.find(|verdict| *verdict != Verdict::Same).unwrap_or(Verdict::Same)
}

fn in_loops(summary: &FunctionSummary, count: fn(Statistics) -> u32) -> Option<u32> {
    summary.totals?;
    summary.loops.iter().filter(|it| it.depth == 1).map(|it| it.totals.map(count)).sum()
}
