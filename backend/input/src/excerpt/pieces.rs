//! Sorts the lines of an excerpt into pieces that can each be from one function.

use std::sync::Arc;

use mirscope_mir::{Function, Limit, Source, Span};
use rustc_hash::FxHashSet;

use super::checks::Checks;
use super::piece::{CodeLine, FROM_CHECKS, HAS_GAPS, Piece};
use super::plain::{Gap, Plain};
use super::{checks, code, cut};
use crate::lines::{Line, all_lines};

/// The functions of a test are further apart than this, with their names and their headers.
const LONGEST_GAP_IN_A_FUNCTION: u32 = 8;

const VARIABLES: &str = "%NAME is a variable, and … is what a pattern leaves open.";

/// The code itself, and what the CHECK lines of each configuration expect, in the order of the text.
pub(super) fn read(plain: &Plain) -> Vec<Function> {
    let mut functions = read_code(plain, None);
    for prefixes in checks::configurations(&plain.text) {
        if check_size(&functions).is_err() {
            break;
        }
        let checks = Checks::new(plain, &prefixes);
        for mut function in read_code(plain, Some(&checks)) {
            checks.guess.mark(function.provenance_mut());
            function.provenance_mut().configuration = Some(prefixes.join(","));
            functions.push(function);
        }
    }
    functions.sort_by_key(Function::line);
    functions
}

/// Each configuration can repeat the same lines, so the size of the text does not bound theirs.
pub(super) fn check_size(functions: &[Function]) -> Result<(), Limit> {
    Limit::FUNCTIONS.check(functions.len())?;
    Limit::CODE_LINES.check(functions.iter().map(|it| it.instructions().len()).sum())
}

/// MIR and patterns in pieces, or else another form as it is, which cannot then be known to be whole.
fn read_code(plain: &Plain, checks: Option<&Checks>) -> Vec<Function> {
    let (text, is_from_checks) = (checks.map_or(&plain.text, |it| &it.text), checks.is_some());
    let mut functions = read_pieces(plain, text, checks);
    if !functions.is_empty() {
        let notice = || is_from_checks.then(|| VARIABLES.to_owned());
        functions.iter_mut().for_each(|it| it.provenance_mut().assumptions.extend(notice()));
    } else if !plain.gaps.is_empty() || is_from_checks {
        functions = crate::read_whole(text.to_owned()).functions.into_module().functions;
        functions.retain(|function| !function.instructions().is_empty());
        let reason = if is_from_checks { FROM_CHECKS } else { HAS_GAPS };
        functions.iter_mut().for_each(|it| it.provenance_mut().partial = Some(reason.to_owned()));
    }
    functions
}

fn read_pieces(plain: &Plain, text: &str, checks: Option<&Checks>) -> Vec<Function> {
    let mut sorter = Sorter {
        plain,
        checks,
        text: String::with_capacity(plain.text.len()),
        pieces: Vec::new(),
        gap: None,
        name: None,
        hunks: 0,
        written: FxHashSet::default(),
    };
    for line in all_lines(text) {
        sorter.take(line);
        sorter.text.push('\n');
        if sorter.pieces.len() > Limit::FUNCTIONS.most {
            break;
        }
    }
    let source = Arc::new(Source::verbatim(sorter.text));
    sorter.pieces.iter().map(|piece| piece.build(&source, plain, checks)).collect()
}

struct Sorter<'a> {
    plain: &'a Plain,
    checks: Option<&'a Checks>,
    /// The mended code, each line where it was.
    text: String,
    pieces: Vec<Piece>,
    /// What is missing since the last line of code.
    gap: Option<Gap>,
    /// From a `name:` line.
    name: Option<String>,
    hunks: u32,
    /// The virtual registers that the last piece writes whole.
    written: FxHashSet<String>,
}

impl Sorter<'_> {
    fn take(&mut self, whole: Line) {
        if let Some(&gap) = self.plain.gaps.get(&whole.number) {
            self.hunks += u32::from(gap == Gap::Break);
            self.widen_gap(gap);
        }
        if self.checks.is_some_and(|checks| checks.breaks.contains(&whole.number)) {
            self.widen_gap(Gap::Break);
        }
        let line = whole.without_slot_index().text;
        let after_ellipsis = cut::without_leading_ellipsis(line);
        if self.checks.is_some_and(|checks| checks.patterns.contains_key(&whole.number)) {
            self.add(whole.number, cut::Mended { text: line.to_owned(), note: None });
        } else if matches!(whole.text, "---" | "...") && self.name.is_some() || whole.text == "---"
        {
            self.widen_gap(Gap::Break);
        } else if cut::is_ellipsis(line) {
            self.widen_gap(Gap::Some);
        } else if let Some(name) = line.strip_prefix("name:") {
            self.widen_gap(Gap::Break);
            self.name = Some(name.trim().trim_matches(['\'', '"']).to_owned());
        } else {
            let line = after_ellipsis.unwrap_or(line);
            let mended = cut::mend(line, after_ellipsis.is_some());
            if code::is_code(&mended.text) || line == "}" && self.gap.is_none() && self.is_open() {
                self.add(whole.number, mended);
            } else if !line.is_empty() && !line.starts_with([';', '#']) {
                self.widen_gap(Gap::Unread(whole.number));
            }
        }
    }

    fn is_open(&self) -> bool {
        self.pieces.last().is_some_and(|piece| piece.has_bundle)
    }

    fn widen_gap(&mut self, gap: Gap) {
        if gap == Gap::Break {
            self.name = None;
        }
        self.gap = Some(match (self.gap, gap) {
            (Some(Gap::Break), _) | (_, Gap::Break) => Gap::Break,
            (Some(Gap::Lines(some)), Gap::Lines(more)) => Gap::Lines(some.saturating_add(more)),
            (Some(earlier @ Gap::Lines(_)), _) => earlier,
            (_, gap) => gap,
        });
    }

    fn add(&mut self, number: u32, mended: cut::Mended) {
        let written: Vec<_> = code::written_virtuals(&mended.text).map(str::to_owned).collect();
        let is_apart = match self.gap {
            None => false,
            Some(Gap::Break) => true,
            Some(Gap::Lines(count)) if count > LONGEST_GAP_IN_A_FUNCTION && self.name.is_none() => {
                true
            }
            // Each function numbers its registers anew.
            Some(_) => self.name.is_none() && written.iter().any(|it| self.written.contains(it)),
        };
        if is_apart || self.pieces.is_empty() {
            let hunk = self.plain.is_diff.then(|| format!("hunk {}", self.hunks.max(1)));
            self.pieces.push(Piece::new(self.name.clone().or(hunk)));
            self.written.clear();
            self.gap = None;
        }
        self.written.extend(written);
        let span = Span::new(self.text.len(), self.text.len() + mended.text.len());
        self.text.push_str(&mended.text);
        if let Some(piece) = self.pieces.last_mut() {
            piece.has_bundle |= mended.text.ends_with('{');
            piece.lines.push(CodeLine { number, span, gap: self.gap.take(), cut: mended.note });
        }
    }
}
