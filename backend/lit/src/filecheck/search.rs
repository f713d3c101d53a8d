//! Finds one pattern in a stretch of the output.
//!
//! POSIX asks for the leftmost match, of those the longest, and within it the longest for each
//! part from the left. Regex libraries take the first match instead, and have no back-references.
//! So each distinct regex is an automaton that lists all the places where it can end, and a
//! search over those places picks the match.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Anchored, Input, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::posix;

/// For the automaton of one regex, and for those of a whole test.
const MAX_REGEX_BYTES: usize = 256 << 10;
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// A substring search covers about this many bytes in the time of one step of an automaton.
const BYTES_PER_STEP: usize = 16;

/// A part of a pattern whose variables have been filled in.
pub(super) enum Step<'a> {
    /// In lower case, if case is ignored.
    Text(Cow<'a, str>),
    Regex(RegexId),
    /// What the step with this index matched.
    Repeat(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RegexId(usize);

/// The budget has run out.
pub(super) struct TooCostly;

/// The steps that matching may still take.
pub(super) struct Budget(pub usize);

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), TooCostly> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(TooCostly) } else { Ok(()) }
    }
}

pub(super) struct Regexes {
    ignores_case: bool,
    by_source: FxHashMap<String, RegexId>,
    automata: Vec<Automaton>,
    bytes: usize,
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
    groups: usize,
    can_match_newline: bool,
}

impl Regexes {
    pub fn new(ignores_case: bool) -> Self {
        Self { ignores_case, by_source: FxHashMap::default(), automata: Vec::new(), bytes: 0 }
    }

    /// The error is a sentence.
    pub fn add(&mut self, source: &str) -> Result<RegexId, String> {
        if let Some(known) = self.by_source.get(source) {
            return Ok(*known);
        }
        let too_large =
            || format!("The regex `{source}` is too large, alone or with those before it.");
        let posix::Parsed { tree, groups, can_match_newline } =
            posix::parse(source, self.ignores_case)?;
        let limits = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(limits.nfa_size_limit(Some(MAX_REGEX_BYTES)))
            .build_from_hir(&tree)
            .map_err(|_| too_large())?;
        self.bytes += nfa.memory_usage();
        let every_end = DFA::config().match_kind(MatchKind::All);
        let dfa =
            DFA::builder().configure(every_end).build_from_nfa(nfa).map_err(|_| too_large())?;
        let cache = dfa.create_cache();
        self.bytes += cache.memory_usage() + size_of::<Automaton>();
        if self.bytes > MAX_TOTAL_BYTES {
            return Err(too_large());
        }
        let id = RegexId(self.automata.len());
        self.automata.push(Automaton { dfa, cache, groups, can_match_newline });
        self.by_source.insert(source.to_owned(), id);
        Ok(id)
    }

    pub fn groups(&self, id: RegexId) -> usize {
        self.automata[id.0].groups
    }

    /// Where each step starts in the best match, and then where the last one ends. `^` and `$`
    /// also match at the ends of `text`.
    pub fn find(
        &mut self,
        steps: &[Step],
        text: &[u8],
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, TooCostly> {
        let stays_on_line = steps.iter().all(|step| match step {
            Step::Text(text) => !text.contains('\n'),
            Step::Regex(id) => !self.automata[id.0].can_match_newline,
            Step::Repeat(_) => true,
        });
        // Text that must be there narrows down where a match can start.
        let texts = steps.iter().enumerate().filter_map(|(index, step)| match step {
            Step::Text(text) if !text.is_empty() => Some((index, text.as_bytes())),
            _ => None,
        });
        let clue = texts.max_by_key(|(index, text)| (*index == 0, text.len()));
        let clue = clue.map(|(index, text)| (index, Finder::new(text)));

        let mut search = Search::new(self, steps, text, budget);
        let mut from = 0;
        while from <= text.len() {
            let mut starts = from..text.len() + 1;
            if let Some((index, finder)) = &clue {
                let found = finder.find(&text[from..]);
                search.budget.spend(1 + found.unwrap_or(text.len() - from) / BYTES_PER_STEP)?;
                let Some(found) = found.map(|offset| from + offset) else { break };
                starts.end = found + 1;
                if *index == 0 {
                    starts.start = found;
                } else if stays_on_line {
                    starts.start +=
                        memchr::memrchr(b'\n', &text[from..found]).map_or(0, |at| at + 1);
                }
            }
            from = starts.end;
            for start in starts {
                if let Some(bounds) = search.longest_from(start)? {
                    return Ok(Some(bounds));
                }
            }
        }
        Ok(None)
    }

    /// Calls `found` with each place where the regex can end, in rising order.
    fn for_each_end(
        &mut self,
        id: RegexId,
        text: &[u8],
        start: usize,
        budget: &mut Budget,
        mut found: impl FnMut(usize),
    ) -> Result<(), TooCostly> {
        let Automaton { dfa, cache, .. } = &mut self.automata[id.0];
        let input = Input::new(text).range(start..).anchored(Anchored::Yes);
        let mut state = dfa.start_state_forward(cache, &input).map_err(|_| TooCostly)?;
        for at in start..=text.len() {
            let before = cache.memory_usage();
            let next = match text.get(at) {
                Some(byte) => dfa.next_state(cache, state, *byte),
                None => dfa.next_eoi_state(cache, state),
            };
            state = next.map_err(|_| TooCostly)?;
            // Building a new state costs time and memory in proportion to its size.
            let grown = cache.memory_usage().saturating_sub(before);
            self.bytes += grown;
            budget.spend(if self.bytes > MAX_TOTAL_BYTES { usize::MAX } else { 1 + grown })?;
            // The automaton reports a match one byte late.
            if state.is_match() {
                found(at);
            } else if state.is_dead() {
                break;
            }
        }
        Ok(())
    }
}

struct Search<'a> {
    regexes: &'a mut Regexes,
    steps: &'a [Step<'a>],
    text: &'a [u8],
    budget: &'a mut Budget,
    /// The steps whose outcome depends on what an earlier one matched.
    dependent: Range<usize>,
    /// Steps and places whose continuations are already known.
    tried: FxHashSet<(usize, usize)>,
    /// The furthest place in `tried`.
    reach: usize,
    pending: Vec<(usize, usize)>,
    bounds: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(
        regexes: &'a mut Regexes,
        steps: &'a [Step],
        text: &'a [u8],
        budget: &'a mut Budget,
    ) -> Self {
        let repeats = steps.iter().enumerate().filter_map(|(index, step)| match step {
            Step::Repeat(source) => Some(source + 1..index + 1),
            _ => None,
        });
        let dependent =
            repeats.reduce(|all, next| all.start.min(next.start)..next.end).unwrap_or(0..0);
        let (tried, pending, bounds) = (FxHashSet::default(), Vec::new(), vec![0; steps.len() + 1]);
        Self { regexes, steps, text, budget, dependent, tried, reach: 0, pending, bounds }
    }

    fn longest_from(&mut self, start: usize) -> Result<Option<Vec<usize>>, TooCostly> {
        if start > self.reach && !self.tried.is_empty() {
            self.tried = FxHashSet::default();
        }
        let mut best: Option<Vec<usize>> = None;
        self.pending.push((0, start));
        // The longest end of each step is tried first, so the first way to an end is the best.
        while let Some((index, at)) = self.pending.pop() {
            self.budget.spend(1)?;
            self.bounds[index] = at;
            let text = match self.steps.get(index) {
                None => {
                    if best.as_ref().is_none_or(|best| best[index] < at) {
                        self.budget.spend(index / BYTES_PER_STEP)?;
                        best = Some(self.bounds.clone());
                    }
                    continue;
                }
                Some(Step::Regex(id)) => {
                    if index > 0 && !self.dependent.contains(&index) {
                        self.budget.spend(BYTES_PER_STEP)?;
                        self.reach = self.reach.max(at);
                        if !self.tried.insert((index, at)) {
                            continue;
                        }
                    }
                    let add = |end| self.pending.push((index + 1, end));
                    self.regexes.for_each_end(*id, self.text, at, self.budget, add)?;
                    continue;
                }
                Some(Step::Text(text)) => text.as_bytes(),
                Some(Step::Repeat(source)) => {
                    &self.text[self.bounds[*source]..self.bounds[source + 1]]
                }
            };
            self.budget.spend(text.len() / BYTES_PER_STEP)?;
            if self.text[at..].starts_with(text) {
                self.pending.push((index + 1, at + text.len()));
            }
        }
        Ok(best)
    }
}
