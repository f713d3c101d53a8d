//! Two builds' differences as a review comment.

use std::fmt::{self, Formatter};

use super::{BuildDiff, Change, Trend};
use crate::escape_markdown;
use crate::names::shorten;
use crate::summary::{counted, markdown_link};

/// The Markdown lists no more than this many changes, so no more need a link.
pub const MOST_IN_MARKDOWN: usize = 50;

/// GitHub takes 65,536 characters in a comment. This leaves room for the rest and for the caller.
const MOST_BYTES_OF_ROWS: usize = 32_000;
const MOST_PROBLEMS: usize = 5;
const MOST_FIGURES: usize = 6;
const LONGEST_NAME: usize = 100;

impl BuildDiff {
    pub fn to_markdown(&self) -> String {
        fmt::from_fn(|out| self.write_markdown(out)).to_string()
    }

    /// The indices of the changes that the Markdown lists: all that break a rule, if they fit, and
    /// then the worst.
    pub fn listed_in_markdown(&self) -> Vec<usize> {
        let mut indices: Vec<_> = (0..self.changes.len()).collect();
        indices.sort_by_key(|&index| self.changes[index].broken_rules.is_empty());
        indices.truncate(MOST_IN_MARKDOWN);
        indices
    }

    fn write_markdown(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "**{}**\n", escape_markdown(self.headline.trim_end()))?;
        let others = self.problems.get(1..).unwrap_or_default();
        for problem in others.iter().take(MOST_PROBLEMS) {
            writeln!(out, "- Also {}", escape_markdown(&shorten(problem, 300)))?;
        }
        if others.len() > MOST_PROBLEMS {
            writeln!(out, "- And {} more.", others.len() - MOST_PROBLEMS)?;
        }
        if !others.is_empty() {
            writeln!(out)?;
        }
        let ruling =
            self.ruling().map(|it| format!(" {}", escape_markdown(&it))).unwrap_or_default();
        writeln!(out, "{}{ruling}", self.tally())?;
        self.write_changes(out)?;
        if !self.totals.is_empty() {
            writeln!(out, "\n<details><summary>Totals</summary>\n")?;
            writeln!(out, "| Figure | Before | After | Helped | Hurt |")?;
            writeln!(out, "| --- | ---: | ---: | ---: | ---: |")?;
            for it in &self.totals {
                let sums = format!("| {} | {} | {} |", it.label, it.before, it.after);
                writeln!(out, "{sums} {} | {} |", it.helped, it.hurt)?;
            }
            writeln!(out, "\n</details>")?;
        }
        match self.caveats.is_empty() {
            true => Ok(()),
            false => writeln!(out, "\n{}", self.caveats.join(" ")),
        }
    }

    fn write_changes(&self, out: &mut Formatter) -> fmt::Result {
        if self.changes.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n| Result | Kernel | What differs | Loop |\n| --- | --- | --- | --- |")?;
        let (mut bytes, mut unlisted) = (0, self.changes.len());
        for row in self.listed_in_markdown().into_iter().map(|index| row(&self.changes[index])) {
            bytes += row.len();
            if bytes > MOST_BYTES_OF_ROWS {
                break;
            }
            writeln!(out, "{row}")?;
            unlisted -= 1;
        }
        match unlisted {
            0 => Ok(()),
            _ => writeln!(out, "\nNot listed: {}.", counted(unlisted, "more change")),
        }
    }
}

fn row(change: &Change) -> String {
    let name = shorten(&change.function, LONGEST_NAME);
    let name = match &change.link {
        Some(link) => markdown_link(&name, link),
        None => escape_markdown(&name),
    };
    let result = match (change.broken_rules.is_empty(), change.trend) {
        (false, trend) => format!("**{trend}, fails**"),
        (true, Trend::Worse) => "**worse**".into(),
        (true, trend) => trend.to_string(),
    };
    let figures = change.differences.iter().take(MOST_FIGURES).map(ToString::to_string);
    let more = (change.differences.len() > MOST_FIGURES).then(|| "…".into());
    let figures = figures.chain(more).collect::<Vec<_>>().join(", ");
    let in_loop = change.worse_loop.as_ref().map_or(String::new(), |found| {
        let worst = found.differences.first().map(|it| format!(": {it}")).unwrap_or_default();
        format!("{}, line {}{worst}", found.header, found.line)
    });
    let origin = escape_markdown(&change.origin(LONGEST_NAME));
    format!("| {result} | {name}<br>{origin} | {figures} | {in_loop} |")
}
