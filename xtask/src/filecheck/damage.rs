//! Makes small faults in an output, where the checks look.

use fastrand::Rng;
use mirscope_lit::filecheck::{Outcome, State};

/// The damaged text, and what was done to it.
pub(super) fn damage(
    output: &str,
    outcome: Option<&Outcome>,
    random: &mut Rng,
) -> (String, String) {
    let mut lines: Vec<String> = output.split('\n').map(str::to_owned).collect();
    let checks = outcome.iter().flat_map(|outcome| &outcome.checks);
    let matched: Vec<usize> = checks
        .filter_map(|check| match check.state {
            State::Matched { lines: (first, _), .. } => Some(first as usize - 1),
            _ => None,
        })
        .collect();
    let at = random.choice(matched).unwrap_or_else(|| random.usize(..lines.len()));
    let next = (at + 1).min(lines.len() - 1);
    let what = match random.u8(..8) {
        0 => {
            lines.remove(at);
            "removed"
        }
        1 => {
            lines.insert(at, lines[at].clone());
            "doubled"
        }
        2 => {
            lines.swap(at, next);
            "swapped with the next"
        }
        3 => {
            lines.insert(at, lines[random.usize(..lines.len())].clone());
            "put after a copy of another"
        }
        4 => {
            lines[at] = lines[at].replace(' ', " \t") + "\r";
            "given tabs and a CR"
        }
        5 => {
            lines[at].push('0');
            "made longer"
        }
        _ => {
            let digits: Vec<_> = lines[at]
                .match_indices(|c: char| c.is_ascii_digit())
                .map(|(index, _)| index)
                .collect();
            if let Some(index) = random.choice(digits) {
                lines[at].replace_range(index..=index, &random.digit(10).to_string());
            }
            "given another digit"
        }
    };
    (lines.join("\n"), format!("line {} {what}", at + 1))
}
