//! The sentences that lead a comparison.

use super::{Counts, Difference};
use crate::builds::Metric;
use crate::summary::{counted, listed};

pub(super) fn write(counts: Counts, differences: &[Difference]) -> String {
    let mut sentences =
        [Some(code(counts)), reassignment(counts), registers(differences), waves(differences)];
    // What it did to the registers, if anything, is the answer.
    if sentences[2].is_some() || known(differences, Metric::Occupancy).is_some_and(|(a, b)| a != b)
    {
        sentences.rotate_left(2);
    }
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn code(counts: Counts) -> String {
    let Counts { changed, removed, added, moved, blocks, reassigned, .. } = counts;
    let parts = [(changed, "changed"), (removed, "removed"), (added, "added"), (moved, "moved")];
    let parts = parts.into_iter().filter(|&(count, _)| count > 0).enumerate();
    let mut parts: Vec<_> = parts
        .map(|(index, (count, verb))| match index {
            0 => format!("{} {verb}", counted(count, "instruction")),
            _ => format!("{count} {verb}"),
        })
        .collect();
    parts.extend((blocks > 0).then(|| format!("{} changed", counted(blocks, "block"))));
    match (parts.is_empty(), reassigned) {
        (true, 0) => "No change in the code.".into(),
        (true, _) => "The instructions are the same.".into(),
        (false, _) => listed(parts) + ".",
    }
}

fn reassignment(Counts { reassigned, .. }: Counts) -> Option<String> {
    let verb = if reassigned == 1 { "differs" } else { "differ" };
    (reassigned > 0)
        .then(|| format!("{reassigned} {verb} only in physical registers or kill flags."))
}

fn registers(differences: &[Difference]) -> Option<String> {
    let figures = [Metric::PeakVgprs, Metric::PeakAgprs, Metric::PeakSgprs, Metric::Spills];
    let changes = figures.into_iter().filter_map(|figure| {
        let (before, after) =
            known(differences, figure).filter(|(before, after)| before != after)?;
        Some((figure.label(), format!("from {before} to {after}")))
    });
    let changes = changes.enumerate().map(|(index, (label, change))| match index {
        0 => format!("{label} went {change}"),
        _ => format!("{}{} {change}", label[..1].to_lowercase(), &label[1..]),
    });
    Some(listed(changes)).filter(|text| !text.is_empty()).map(|text| text + ".")
}

fn waves(differences: &[Difference]) -> Option<String> {
    let (before, after) = known(differences, Metric::Occupancy)?;
    let waves = counted(after, "wave");
    Some(match before.cmp(&after) {
        std::cmp::Ordering::Equal => format!("Occupancy stays at {waves}."),
        std::cmp::Ordering::Less => format!("Occupancy rose from {before} to {waves}."),
        std::cmp::Ordering::Greater => format!("Occupancy fell from {before} to {waves}."),
    })
}

fn known(differences: &[Difference], figure: Metric) -> Option<(u32, u32)> {
    differences.iter().find(|it| it.figure == figure)?.known()
}
