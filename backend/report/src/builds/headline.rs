//! The sentences that sum up two builds.

use super::{BuildDiff, Change, Metric, Outcome, Trend, TrendCounts};
use crate::comparison::Difference;
use crate::names::shorten;
use crate::summary::{counted, listed};

const LONGEST_NAME: usize = 80;

pub(super) fn write(counts: TrendCounts, changes: &[Change], problems: &[String]) -> String {
    if let Some(first) = problems.first() {
        return format!("The builds cannot be compared. {}", shorten(first, 400));
    }
    let all = counted(counts.paired(), "kernel");
    let moved = |count, way, change: &Change| {
        let name = shorten(&change.function, LONGEST_NAME);
        format!("{count} of {all} got {way}: {name} went {}.", course(change))
    };
    let mut headline = match changes.first() {
        Some(worst) if worst.trend == Trend::Worse => return moved(counts.worse, "worse", worst),
        Some(best) if best.trend == Trend::Better => {
            format!("No kernel got worse. {}", moved(counts.better, "better", best))
        }
        _ if counts.changed == 0 => format!("No change in {all}."),
        _ => format!("{} of {all} changed, but no figure did.", counts.changed),
    };
    let others = [(counts.added, "added"), (counts.removed, "removed")];
    if counts.added + counts.removed > 0 {
        headline += &format!(" {}.", list_counts(&others));
    }
    headline
}

/// Such as "from 254 to 260 VGPRs and from 2 waves to 1".
fn course(change: &Change) -> String {
    use Metric::{LdsBytes, PeakAgprs, PeakSgprs, PeakVgprs, UsedAgprs, UsedSgprs, UsedVgprs};
    let limits = [UsedVgprs, PeakVgprs, UsedAgprs, PeakAgprs, LdsBytes, UsedSgprs, PeakSgprs];
    let causes: Vec<_> = change.causes().collect();
    let told = match causes[..] {
        // Occupancy follows from something, which is told first.
        [waves, ..] if waves.figure == Metric::Occupancy => {
            let limit = causes.iter().find(|it| limits.contains(&it.figure));
            limit.into_iter().copied().chain([waves]).collect()
        }
        _ => causes[..causes.len().min(2)].to_vec(),
    };
    listed(told.into_iter().filter_map(Difference::known_course))
}

impl Difference {
    fn known_course(&self) -> Option<String> {
        let (before, after) = self.known()?;
        Some(match self.figure {
            Metric::Occupancy => format!("from {} to {after}", counted(before, "wave")),
            figure if after == 1 => format!("from {before} {} to 1", figure.noun()),
            figure => format!("from {before} to {after} {}", figure.noun()),
        })
    }
}

impl BuildDiff {
    /// Such as "2 hurt, 1 helped and 337 unchanged."
    pub fn tally(&self) -> String {
        let TrendCounts { worse, better, changed, unchanged, added, removed } = self.counts;
        let all = [
            (worse, "hurt"),
            (better, "helped"),
            (changed, "changed with the same figures"),
            (unchanged, "unchanged"),
            (added, "added"),
            (removed, "removed"),
        ];
        let list = list_counts(&all);
        if list.is_empty() { "No kernels.".into() } else { list + "." }
    }

    /// What the rules say, if there are any and the builds could be compared.
    pub fn ruling(&self) -> Option<String> {
        let failing = self.changes.iter().filter(|it| !it.broken_rules.is_empty()).count();
        let rules = shorten(&self.fail_on.to_string(), 200).into_owned();
        match self.outcome {
            Outcome::Failed => Some(format!("Failed on {rules}: {}.", counted(failing, "kernel"))),
            Outcome::Passed if !self.fail_on.is_empty() => Some(format!("Passed on {rules}.")),
            Outcome::Passed | Outcome::Unusable => None,
        }
    }
}

impl Change {
    /// Its file, with its configuration and its GPU.
    pub fn origin(&self, longest: usize) -> String {
        let gpu = self.gpu.map(|gpu| gpu.to_string());
        let parts = [Some(&self.file), self.configuration.as_ref(), gpu.as_ref()];
        parts.into_iter().flatten().map(|it| shorten(it, longest)).collect::<Vec<_>>().join(", ")
    }
}

fn list_counts(counts: &[(usize, &str)]) -> String {
    listed(counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")))
}
