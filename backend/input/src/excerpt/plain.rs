//! Takes away line numbers, file names, quote marks and what is outside Markdown fences.

use std::collections::BTreeMap;

use crate::lines::has_line_starting;

/// The code of an excerpt, with each line where it was.
#[derive(Default)]
pub(super) struct Plain {
    pub text: String,
    pub is_changed: bool,
    pub is_diff: bool,
    /// By the line that follows each.
    pub gaps: BTreeMap<u32, Gap>,
    /// By line, its number in the file that it was taken from.
    pub original_numbers: BTreeMap<u32, u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Lines(u32),
    /// An ellipsis, which does not say how many.
    Some,
    /// What follows is from another file, hunk or fence.
    Break,
    /// This line is there, but is not code that can be read.
    Unread(u32),
}

impl Gap {
    /// For the line after it.
    pub fn describe(self) -> String {
        match self {
            Self::Lines(1) => "A line is missing before this one.".into(),
            Self::Lines(count) => format!("{count} lines are missing before this one."),
            Self::Some | Self::Break => "Lines are missing before this one.".into(),
            Self::Unread(line) => format!("Line {line} is not readable code, and is left out."),
        }
    }
}

pub(super) fn undecorate(text: &str) -> Plain {
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    let lines: Vec<_> = text.lines().map(without_quote_marks).collect();
    let has_fences = has_line_starting(text, "```") || lines.iter().any(|line| is_fence(line));
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let is_numbered = 2 * filled.clone().filter_map(|it| numbered(it)).count() >= filled.count();

    let mut plain = Plain::default();
    let (mut is_inside, mut has_code, mut previous) = (!has_fences, false, None);
    for (number, line) in (1..).zip(lines) {
        let mut code = "";
        if is_fence(line) {
            is_inside = !is_inside;
            if is_inside && has_code {
                plain.gaps.insert(number + 1, Gap::Break);
            }
        } else if is_inside && !is_numbered {
            code = line;
        } else if let Some((file, original, rest)) = numbered(line).filter(|_| is_inside) {
            let gap = match previous.replace((file, original)) {
                Some((other, before)) if other != file || before >= original => Some(Gap::Break),
                Some((_, before)) if before + 1 < original => {
                    Some(Gap::Lines(original - before - 1))
                }
                _ => None,
            };
            plain.gaps.extend(gap.map(|gap| (number, gap)));
            plain.original_numbers.insert(number, original);
            code = rest;
        }
        has_code |= !code.is_empty();
        plain.text.extend([code, "\n"]);
    }
    plain.is_changed = !plain.text.lines().eq(text.lines());
    plain
}

fn without_quote_marks(mut line: &str) -> &str {
    while let Some(rest) = line.strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// Splits `12:code`, `  12\tcode`, `12 | code` or `k.mir:12:code` into file, number and code.
/// grep writes `-` for `:` on the lines around a match.
fn numbered(line: &str) -> Option<(&str, u32, &str)> {
    let line = line.trim_start();
    let after_number = |start: usize| {
        let digits = line[start..].bytes().take_while(u8::is_ascii_digit).count();
        Some((line[start..start + digits].parse().ok()?, &line[start + digits..]))
    };
    let plain = after_number(0).and_then(|(number, rest)| {
        let code =
            (rest.trim_start().strip_prefix('|').map(|it| it.strip_prefix(' ').unwrap_or(it)))
                .or_else(|| rest.strip_prefix([':', '-', '\t', ' ']))
                .or(rest.is_empty().then_some(""))?;
        Some(("", number, code))
    });
    plain.or_else(|| {
        let word = line.split(char::is_whitespace).next()?;
        let extension = word.find('.').filter(|_| !word.starts_with(['%', '$', ';', '#']))?;
        word.match_indices([':', '-']).filter(|(at, _)| *at > extension).find_map(|(at, mark)| {
            let (number, rest) = after_number(at + 1)?;
            Some((&line[..at], number, rest.strip_prefix(mark)?))
        })
    })
}
