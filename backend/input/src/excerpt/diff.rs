//! Splits a unified diff into the code before and the code after.

use mirscope_mir::Function;
use rustc_hash::FxHashMap;

use super::plain::{Gap, Plain};
use super::{checks, code};
use crate::lines::has_line_starting;

pub(super) const BEFORE: &str = "Before the change";
pub(super) const AFTER: &str = "After the change";

/// It has hunks, or is a few marked lines as a review shows them.
pub(crate) fn is_diff(text: &str) -> bool {
    const LINES_LOOKED_AT: usize = 100;
    let is_marked_code = |line: &str| {
        let rest = line.strip_prefix(['+', '-']);
        rest.is_some_and(|rest| code::is_code(rest) || checks::split(rest).is_some())
    };
    let start = || text.lines().take(LINES_LOOKED_AT);
    // -print-changed=diff marks its lines too.
    start().any(|line| line.starts_with("@@ -"))
        || start().any(is_marked_code) && !start().any(|line| line.contains("*** IR Dump "))
        || start().any(|line| line.starts_with("Subject: ")) && has_line_starting(text, "@@ -")
}

/// Before and after, each with a blank line for a line of the other.
pub(super) fn sides(text: &str) -> [Plain; 2] {
    let mut sides = [(); 2].map(|()| Plain { is_diff: true, ..Plain::default() });
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let next = lines.peek().map_or("", |(_, next)| next);
        let is_heading =
            line.starts_with("+++ ") || line.starts_with("--- ") && next.starts_with("+++ ");
        for (side, mark) in sides.iter_mut().zip(['-', '+']) {
            if line.starts_with("@@ ") {
                side.gaps.insert(number + 1, Gap::Break);
            } else if !is_heading && (!line.starts_with(['-', '+']) || line.starts_with(mark)) {
                side.text.push_str(line.strip_prefix([mark, ' ']).unwrap_or(line));
            }
            side.text.push('\n');
        }
    }
    sides
}

/// Puts each function of `after` right behind its namesake in `before`.
pub(super) fn interleave(before: Vec<Function>, after: Vec<Function>) -> Vec<Function> {
    let key = |it: &Function| (it.name().to_owned(), it.provenance().configuration.clone());
    let mut first_lines = FxHashMap::default();
    let mut functions: Vec<_> = before.into_iter().chain(after).collect();
    for function in &functions {
        first_lines.entry(key(function)).or_insert(function.line());
    }
    functions.sort_by_cached_key(|function| (first_lines[&key(function)], key(function)));
    functions
}
