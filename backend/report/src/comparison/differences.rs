//! The table of figures, before and after.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};

use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionSummary;
use crate::builds::{Figures, Metric};

/// A figure is `None` where it is not known, or does not apply to that version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Difference {
    pub figure: Metric,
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

pub(super) fn list(summaries: &[FunctionSummary; 2]) -> Vec<Difference> {
    use Metric::{Instructions, Moves, Nops, Occupancy, PeakSgprs, PeakVgprs, Spills};
    let always_listed = [Occupancy, PeakVgprs, PeakSgprs, Instructions, Spills, Moves, Nops];
    let mut figures = summaries.each_ref().map(Figures::of);
    for (figures, summary) in figures.iter_mut().zip(summaries) {
        // Side by side, it is plain that this counts only what the text has.
        figures.instructions = Some(summary.instructions);
    }
    let all = Metric::ALL.into_iter().map(|figure| Difference::new(figure, figures.each_ref()));
    all.filter(|it| {
        it.before.max(it.after).is_some_and(|most| most > 0 || always_listed.contains(&it.figure))
    })
    .collect()
}

impl Difference {
    pub(crate) fn new(figure: Metric, versions: [&Figures; 2]) -> Self {
        let [before, after] = versions.map(|version| version.get(figure));
        let better = if figure == Metric::Occupancy { Ordering::Greater } else { Ordering::Less };
        let verdict = after.zip(before).map(|(after, before)| match after.cmp(&before) {
            Ordering::Equal => Verdict::Same,
            order if order == better => Verdict::Better,
            _ => Verdict::Worse,
        });
        Self { figure, label: figure.label(), before, after, verdict }
    }

    pub fn is_worse(&self) -> bool {
        self.verdict == Some(Verdict::Worse)
    }

    /// Before and after, if both are known.
    pub(crate) fn known(&self) -> Option<(u32, u32)> {
        self.before.zip(self.after)
    }
}

/// Such as "Peak VGPRs 4 → 6".
impl Display for Difference {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let show = |value: Option<u32>| value.map_or("–".into(), |value| value.to_string());
        write!(out, "{} {} → {}", self.label, show(self.before), show(self.after))
    }
}
