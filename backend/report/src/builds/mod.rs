//! Which kernels got better or worse from one build to the next.
//!
//! A [`Build`] keeps a few figures of each function, so its documents can go once they are
//! measured. [`BuildDiff`] pairs the kernels of two builds and judges them by [`FailOn`].

mod change;
mod figures;
mod headline;
mod history;
mod kernel;
mod markdown;
mod pairing;
mod plot;
mod rules;
mod text;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::change::{Change, Trend, WorseLoop};
pub use self::figures::{Figures, Metric};
pub use self::history::{HistoryPoint, KernelHistory};
pub use self::kernel::{Build, Kernel, LoopFigures, Measured, Unread};
pub use self::markdown::MOST_IN_MARKDOWN;
pub use self::pairing::{Pair, pair};
pub use self::plot::{Dot, Plot, Strip};
pub use self::rules::{FailOn, UnknownRule};
use crate::comparison::Verdict;
use crate::summary::counted;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BuildDiff {
    /// The answer, in a sentence.
    pub headline: String,
    pub outcome: Outcome,
    pub fail_on: FailOn,
    /// Why the outcome is `unusable`.
    pub problems: Vec<String>,
    /// What the figures rest on that is guessed or unknown.
    pub caveats: Vec<String>,
    #[serde(flatten)]
    pub counts: TrendCounts,
    /// Over the kernels that both builds have, for each figure that differs in any.
    pub totals: Vec<Total>,
    /// The worst first.
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BuildOutcome")]
pub enum Outcome {
    Passed,
    /// A kernel breaks a rule.
    Failed,
    /// A build is broken or empty, or the two have no kernel in common.
    Unusable,
}

/// Of kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TrendCounts {
    pub worse: usize,
    pub better: usize,
    /// With other code, but the same figures.
    pub changed: usize,
    pub unchanged: usize,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Total {
    pub figure: Metric,
    pub label: &'static str,
    /// The sums.
    pub before: u64,
    pub after: u64,
    /// In how many kernels this figure got better, and worse.
    pub helped: usize,
    pub hurt: usize,
}

impl BuildDiff {
    pub fn between(old: &Build, new: &Build, fail_on: &FailOn) -> Self {
        let pairs = pair(&old.kernels, &new.kernels);
        let roots =
            [old, new].map(|it| pairing::root_length(it.kernels.iter().map(|it| &*it.file)));
        let mut changes: Vec<_> = pairs.iter().filter_map(|it| Change::new(*it, roots)).collect();
        changes.iter_mut().for_each(|change| change.broken_rules = fail_on.broken_by(change));
        changes.sort_by(Change::compare);

        let count = |trend| changes.iter().filter(|change| change.trend == trend).count();
        let counts = TrendCounts {
            worse: count(Trend::Worse),
            better: count(Trend::Better),
            changed: count(Trend::Changed),
            unchanged: pairs.len() - changes.len(),
            added: count(Trend::Added),
            removed: count(Trend::Removed),
        };
        let problems = problems([old, new], &pairs);
        let outcome = if !problems.is_empty() {
            Outcome::Unusable
        } else if changes.iter().any(|change| !change.broken_rules.is_empty()) {
            Outcome::Failed
        } else {
            Outcome::Passed
        };
        Self {
            headline: headline::write(counts, &changes, &problems),
            outcome,
            fail_on: fail_on.clone(),
            problems,
            caveats: caveats(&pairs, &changes),
            counts,
            totals: totals(&pairs),
            changes,
        }
    }
}

impl TrendCounts {
    /// Those that both builds have.
    pub fn paired(self) -> usize {
        self.worse + self.better + self.changed + self.unchanged
    }
}

fn both<'a>(pairs: &[Pair<'a>]) -> impl Iterator<Item = [&'a Kernel; 2]> {
    pairs.iter().filter_map(|pair| Some([pair.versions[0]?, pair.versions[1]?]))
}

fn file_name(path: &str) -> Option<&str> {
    pairing::parts(path).next()
}

/// The new build's first, since those are the ones to mend.
fn problems(builds: [&Build; 2], pairs: &[Pair]) -> Vec<String> {
    let mut problems = Vec::new();
    for (side, version) in [(1, "new"), (0, "old")] {
        let (build, start) = (builds[side], problems.len());
        // Whatever a file is called, it is broken if its kernels went missing.
        let alone = pairs.iter().filter(|pair| pair.versions[side].is_none());
        let missing: FxHashSet<_> =
            alone.filter_map(|pair| file_name(&pair.versions[1 - side]?.file)).collect();
        let is_broken = |it: &&Unread| {
            let is_missed = file_name(&it.file).is_some_and(|name| missing.contains(name));
            it.is_broken || build.kernels.is_empty() || side == 1 && is_missed
        };
        let broken = build.unread.iter().filter(is_broken);
        problems.extend(broken.map(|it| format!("{}:{}: {}", it.file, it.line, it.message)));
        if build.kernels.is_empty() && problems.len() == start {
            problems.push(format!("The {version} build has no kernel."));
        }
    }
    problems.extend(both(pairs).filter(|[old, new]| new.is_cut_off(old)).map(|[_, new]| {
        let stage = new.stage.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        format!(
            "{}:{}: The text stops before {} is finished{stage}.",
            new.file,
            new.line,
            new.title()
        )
    }));
    if problems.is_empty() && both(pairs).next().is_none() {
        let [old, new] = builds.map(|build| {
            let first = build.kernels.first();
            first.map(|it| format!("{} in {}", it.title(), it.file)).unwrap_or_default()
        });
        problems.push(format!(
            "No kernel is in both builds. They pair by the names of the file and the function, \
             and start with {old} and with {new}."
        ));
    }
    problems
}

fn caveats(pairs: &[Pair], changes: &[Change]) -> Vec<String> {
    let count = |test: fn([&Kernel; 2]) -> bool| both(pairs).filter(|pair| test(*pair)).count();
    let has_dynamic_lds: fn([&Kernel; 2]) -> bool = |pair| {
        pair.iter().any(|it| it.figures.occupancy.is_some() && it.figures.lds_bytes.is_none())
    };
    let all = [
        (count(|[old, new]| old.gpu != new.gpu), "the GPU differs between the builds"),
        (
            count(|pair| pair.iter().any(|it| it.gpu_is_guess && !it.partial)),
            "the GPU, and with it the occupancy, is a guess",
        ),
        (
            count(|[old, new]| {
                old.stage != new.stage
                    || !old.partial && !new.partial && old.is_allocated() != new.is_allocated()
            }),
            "the versions are from different stages of the compiler",
        ),
        (count(has_dynamic_lds), "LDS is dynamic, so the occupancy is an upper bound"),
        (
            count(|pair| pair.iter().any(|it| it.partial)),
            "the text is partial, so there are no figures",
        ),
        (
            changes.iter().filter(|change| change.pairing_is_guess).count(),
            "several have the same name and file name, so the most alike were paired",
        ),
    ];
    let that_apply = all.into_iter().filter(|(count, _)| *count > 0);
    that_apply.map(|(count, text)| format!("For {}, {text}.", counted(count, "kernel"))).collect()
}

fn totals(pairs: &[Pair]) -> Vec<Total> {
    let mut totals = FxHashMap::default();
    for difference in both(pairs).flat_map(|it| change::comparable(it.map(|it| &it.figures))) {
        let (figure, label) = (difference.figure, difference.label);
        let empty = Total { figure, label, before: 0, after: 0, helped: 0, hurt: 0 };
        let total = totals.entry(figure).or_insert(empty);
        let (before, after) = difference.known().unwrap_or_default();
        total.before += u64::from(before);
        total.after += u64::from(after);
        total.helped += usize::from(difference.verdict == Some(Verdict::Better));
        total.hurt += usize::from(difference.is_worse());
    }
    let in_order = Metric::ALL.iter().filter_map(|figure| totals.remove(figure));
    in_order.filter(|total| total.helped + total.hurt > 0).collect()
}
