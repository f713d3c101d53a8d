//! Two builds' differences for a terminal or a log.

use std::fmt::{self, Display, Formatter};

use super::BuildDiff;

impl Display for BuildDiff {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        // A name can hold a newline or a terminal's escape code.
        let mut line = |text: &str| writeln!(out, "{}", text.replace(char::is_control, " "));
        line(&self.headline)?;
        self.problems.iter().skip(1).try_for_each(|problem| line(problem))?;
        if !self.changes.is_empty() {
            line("")?;
        }
        for change in &self.changes {
            line(&format!("{:8} {} ({})", change.trend, change.function, change.origin(400)))?;
            let in_loop = change.worse_loop.as_ref().map(|found| {
                format!("In the loop at {}, line {}: {}", found.header, found.line, found.figures())
            });
            let rules = change.broken_rules.join(", ");
            let details = [
                (!change.differences.is_empty()).then(|| change.figures()),
                in_loop,
                (!rules.is_empty()).then(|| format!("Fails on {rules}")),
                change.link.clone(),
            ];
            details.iter().flatten().try_for_each(|detail| line(&format!("{:9}{detail}", "")))?;
        }
        if !self.totals.is_empty() {
            line("")?;
            line(&format!("{:24} {:>10} {:>10}  Helped    Hurt", "In all", "Before", "After"))?;
        }
        for it in &self.totals {
            let sums = format!("{:24} {:10} {:10}", it.label, it.before, it.after);
            line(&format!("{sums} {:7} {:7}", it.helped, it.hurt))?;
        }
        line("")?;
        self.caveats.iter().try_for_each(|caveat| line(caveat))?;
        line(&self.tally())?;
        self.ruling().map_or(Ok(()), |ruling| line(&ruling))
    }
}
