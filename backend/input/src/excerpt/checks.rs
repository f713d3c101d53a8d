//! CHECK lines that have come without their test, and so without RUN lines to group them.

use std::collections::{BTreeMap, BTreeSet};

use mirscope_lit::filecheck::{Piece, pieces};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cut;
use super::guess::Guess;
use super::plain::Plain;
use crate::expected::fill::{Filler, Part, sample};
use crate::expected::mir;
use crate::expected::pattern::shown;
use crate::expected::sections::is_assembly_code;

const MOST_PREFIXES: usize = 32;

/// The prefix and the pattern of a line such as `; GCN-NEXT: pattern`.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    let line = cut::without_leading_ellipsis(line.trim_start()).unwrap_or(line).trim_start();
    let comment =
        line.strip_prefix([';', '#', '/'])?.trim_start_matches([';', '#', '/', ' ', '\t']);
    let (name, pattern) = comment.split_once(':')?;
    let is_in_name = |byte: u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-');
    let is_other = ["", "RUN", "COM", "NOTE", "TODO", "FIXME"].contains(&name);
    let suffixes = ["-NEXT", "-DAG", "-LABEL"];
    let prefix = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    (name.bytes().all(is_in_name)
        && !is_other
        && !name.ends_with("-NOT")
        && !name.ends_with("-SAME"))
    .then_some((prefix, pattern.trim()))
}

/// The prefixes that are read together. One that uses variables of another goes with that one.
pub(super) fn configurations(text: &str) -> Vec<Vec<&str>> {
    let mut variables: BTreeMap<&str, [BTreeSet<&str>; 2]> = BTreeMap::new();
    for (prefix, pattern) in text.lines().filter_map(split) {
        if variables.len() < MOST_PREFIXES || variables.contains_key(prefix) {
            let [used, defined] = variables.entry(prefix).or_default();
            for piece in whole_pieces(pattern).0 {
                match piece {
                    Piece::Definition { name, .. } => _ = defined.insert(name),
                    Piece::Use(name) => _ = used.insert(name),
                    _ => {}
                }
            }
        }
    }
    let leans_on = |prefix: &str, other: &str| {
        let ([used, defined], [_, offered]) = (&variables[prefix], &variables[other]);
        defined.is_disjoint(offered) && !used.is_disjoint(offered)
    };
    let prefixes = || variables.keys().copied();
    let is_shared = |prefix| prefixes().any(|it| leans_on(prefix, it) && !leans_on(it, prefix));
    let own = prefixes().filter(|prefix| !is_shared(prefix));
    own.map(|own| prefixes().filter(|it| leans_on(it, own)).chain([own]).collect()).collect()
}

/// What the checks of one configuration describe.
pub(super) struct Checks {
    /// The code of each, on its line.
    pub text: String,
    /// By line, the patterns of assembly. There are none if `text` is plain assembly.
    pub patterns: FxHashMap<u32, Vec<Part>>,
    /// The lines that must be from another function than those before them.
    pub breaks: FxHashSet<u32>,
    pub guess: Guess,
}

impl Checks {
    pub fn new(plain: &Plain, prefixes: &[&str]) -> Self {
        let mut filler = Filler::default();
        let (mut text, mut samples) = (String::new(), String::new());
        let (mut patterns, mut breaks) = (FxHashMap::default(), FxHashSet::default());
        let mut follows_gap = false;
        for (number, line) in (1..).zip(plain.text.lines()) {
            follows_gap |= plain.gaps.contains_key(&number) || cut::is_ellipsis(line);
            if let Some((_, pattern)) = split(line).filter(|(it, _)| prefixes.contains(it)) {
                let (pieces, ending) = whole_pieces(pattern);
                let redefines = |piece: &Piece| matches!(piece, Piece::Definition { name, .. } if filler.knows(name));
                if std::mem::take(&mut follows_gap) && pieces.iter().any(redefines) {
                    breaks.insert(number);
                }
                if breaks.contains(&number) || pattern.starts_with("name:") {
                    filler.start_function();
                }
                let parts = filler.fill_pieces(&pieces);
                let sample = sample(&parts);
                if is_assembly_code(sample.trim()) && !sample.trim().starts_with(['.', ';', 'B']) {
                    text.extend([&shown(&parts), ending]);
                    samples.extend([&sample, "\n"]);
                    patterns.insert(number, parts);
                } else {
                    text.extend([&mir::code(&parts, number as usize, false), ending]);
                }
            }
            text.push('\n');
        }
        if patterns.values().flatten().all(|part| part.is_exact) {
            patterns.clear();
        }
        Self { text, patterns, breaks, guess: Guess::new(prefixes, samples) }
    }
}

/// The pieces up to one that is cut short, and the ellipsis if there is one.
fn whole_pieces(pattern: &str) -> (Vec<Piece<'_>>, &'static str) {
    let kept = cut::without_trailing_ellipsis(pattern);
    let text = kept.unwrap_or(pattern);
    let before = |opening| pieces(&text[..text.rfind(opening).filter(|_| kept.is_some())?]).ok();
    let whole = pieces(text).ok().or_else(|| before("[[")).or_else(|| before("{{"));
    (whole.unwrap_or_else(|| vec![Piece::Text(text)]), kept.map_or("", |_| "…"))
}
