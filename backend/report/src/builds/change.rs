//! What became of one kernel.

use std::cmp::{Ordering, Reverse};
use std::fmt::{self, Display, Formatter};

use mirscope_amdgpu::Gpu;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Figures, Kernel, LoopFigures, Metric, Pair};
use crate::comparison::{Difference, Verdict};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    /// Its name, demangled.
    pub function: String,
    /// Its name as the code has it.
    pub symbol: String,
    /// Its path below the folder that has the whole build.
    pub file: String,
    pub configuration: Option<String>,
    pub gpu: Option<Gpu>,
    pub trend: Trend,
    /// The figures that differ: those that go the way of the trend first, and then by weight.
    pub differences: Vec<Difference>,
    /// The loop that got worse the most.
    pub worse_loop: Option<WorseLoop>,
    /// The line of the new version to look at: that loop's, or else the peak of a worse kernel.
    pub line: Option<u32>,
    /// Its number in the links of the old build, and of the new.
    pub places: [Option<usize>; 2],
    /// Several kernels had this name in a file of this name, and the most alike were paired.
    pub pairing_is_guess: bool,
    /// The rules of `--fail-on` that it breaks.
    pub broken_rules: Vec<String>,
    /// Where to see it, if it is on a service.
    pub link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Worse,
    Better,
    /// The code differs, but its figures are the same or not known.
    Changed,
    Added,
    Removed,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorseLoop {
    /// In the new version, such as `bb.3`.
    pub header: String,
    pub line: u32,
    /// The figures of one iteration that differ, the worse ones first.
    pub differences: Vec<Difference>,
}

impl Change {
    /// `None` if nothing changed. `roots` are the lengths to cut from the paths of either build.
    pub(super) fn new(pair: Pair, roots: [usize; 2]) -> Option<Self> {
        let side = usize::from(pair.versions[1].is_some());
        let shown = pair.versions[side]?;
        let (trend, differences, worse_loop) = match pair.versions {
            [Some(old), Some(new)] => {
                let (trend, differences) = differing([&old.figures, &new.figures]);
                if differences.is_empty() && old.fingerprint == new.fingerprint {
                    return None;
                }
                (trend, differences, (trend == Trend::Worse).then(|| WorseLoop::find(old, new)))
            }
            [None, _] => (Trend::Added, Vec::new(), None),
            [_, None] => (Trend::Removed, Vec::new(), None),
        };
        let worse_loop = worse_loop.flatten();
        let peak = shown.peak_line.filter(|_| trend == Trend::Worse);
        Some(Self {
            function: shown.title().to_owned(),
            symbol: shown.name.clone(),
            file: shown.file[roots[side]..].to_owned(),
            configuration: shown.configuration.clone(),
            gpu: shown.gpu,
            trend,
            differences,
            line: worse_loop.as_ref().map(|found| found.line).or(peak),
            worse_loop,
            places: pair.versions.map(|kernel| kernel.map(|kernel| kernel.index)),
            pairing_is_guess: pair.is_guess,
            broken_rules: Vec::new(),
            link: None,
        })
    }

    /// What to put after the link of its comparison, so that it opens on the place to look at.
    pub fn fragment(&self) -> String {
        match (&self.worse_loop, self.line) {
            (Some(found), _) => format!("#loop={}", found.header),
            (None, Some(line)) => format!("#line={line}"),
            (None, None) => String::new(),
        }
    }

    /// Such as "Peak VGPRs 4 → 6, Instructions 9 → 8".
    pub fn figures(&self) -> String {
        join(&self.differences)
    }

    /// The differences that go the way of its trend, the weightiest first.
    pub(super) fn causes(&self) -> impl Iterator<Item = &Difference> {
        self.differences.iter().filter(|it| self.trend.is_explained_by(it))
    }

    /// The worst first.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let rank = |change: &Self| (change.trend, change.causes().next().map(severity));
        rank(self).cmp(&rank(other))
    }
}

impl Trend {
    fn is_explained_by(self, difference: &Difference) -> bool {
        difference.is_worse() == (self == Self::Worse)
    }

    fn of(differences: &[Difference]) -> Self {
        let regression = differences.iter().find(|it| it.is_worse() && it.figure.is_critical());
        match regression.or(differences.first()).and_then(|it| it.verdict) {
            Some(Verdict::Worse) => Self::Worse,
            Some(Verdict::Better) => Self::Better,
            Some(Verdict::Same) | None => Self::Changed,
        }
    }
}

impl Display for Trend {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl WorseLoop {
    fn find(old: &Kernel, new: &Kernel) -> Option<Self> {
        // Blocks are numbered anew at any change, so while loops keep their count, order says more.
        let by_header: FxHashMap<_, _> = old.loops.iter().map(|it| (&it.header, it)).collect();
        let earlier = |index: usize, found: &LoopFigures| match old.loops.len() == new.loops.len() {
            true => old.loops.get(index),
            false => by_header.get(&found.header).copied().or(old.loops.get(index)),
        };
        let nothing = Figures::of_code(Default::default());
        let candidates = new.loops.iter().enumerate().filter_map(|(index, found)| {
            let before = earlier(index, found).map_or(&nothing, |it| &it.figures);
            let (trend, differences) = differing([before, &found.figures]);
            let worst = differences.first()?;
            let (before, after) = worst.known()?;
            // A loop counts those inside it, so of two that grew alike the inner one is the place.
            let rank = (worst.figure, Reverse((after.abs_diff(before), found.depth)));
            (trend == Trend::Worse).then_some((rank, found, differences))
        });
        let (_, found, differences) = candidates.min_by_key(|(rank, ..)| *rank)?;
        Some(Self { header: found.header.clone(), line: found.line, differences })
    }

    pub fn figures(&self) -> String {
        join(&self.differences)
    }
}

/// The figures that both versions have. Where both are allocated, the registers that they use
/// stand for their peaks.
pub(super) fn comparable(versions: [&Figures; 2]) -> impl Iterator<Item = Difference> {
    let known =
        move |figure| Some(Difference::new(figure, versions)).filter(|it| it.known().is_some());
    let figures = Metric::ALL.into_iter();
    figures.filter(move |it| it.once_allocated().and_then(known).is_none()).filter_map(known)
}

fn differing(versions: [&Figures; 2]) -> (Trend, Vec<Difference>) {
    let mut found: Vec<_> = comparable(versions).filter(|it| it.before != it.after).collect();
    found.sort_by_key(|difference| difference.figure);
    let trend = Trend::of(&found);
    found.sort_by_key(|difference| !trend.is_explained_by(difference));
    (trend, found)
}

/// Less is graver: a weightier figure, then a greater part of it, then a greater amount.
fn severity(difference: &Difference) -> (Metric, Reverse<(u64, u32)>) {
    let (before, after) = difference.known().unwrap_or_default();
    let amount = before.abs_diff(after);
    let part = (u64::from(amount) << 20) / u64::from(before.max(after).max(1));
    (difference.figure, Reverse((part, amount)))
}

fn join(differences: &[Difference]) -> String {
    differences.iter().map(Difference::to_string).collect::<Vec<_>>().join(", ")
}
