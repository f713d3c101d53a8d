//! Matches single checks against the output, and keeps the variables and what became of each check.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::{Check, Part, Value};
use super::search::{Budget, Regexes, Step, TooCostly};
use super::{Failure, Kind, State};

/// How many lines are looked at for the one that a failed check was meant for.
const NEAR_MISS_LINES: usize = 200;

/// Why matching does not go on. The check at fault is already marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Failed,
    TooCostly,
}

pub(super) struct Matcher<'a> {
    pub checks: &'a [Check<'a>],
    pub states: Vec<State>,
    pub variables: FxHashMap<&'a str, Value>,
    pub regexes: Regexes,
    pub budget: Budget,
    pub output: &'a str,
    /// The output in lower case, if case is ignored.
    pub folded: Option<String>,
    pub newlines: Vec<usize>,
}

impl<'a> Matcher<'a> {
    /// The first match in `range`. It defines the check's variables.
    pub fn find(
        &mut self,
        index: usize,
        range: Range<usize>,
    ) -> Result<Option<Range<usize>>, Stop> {
        let check = &self.checks[index];
        let steps: Result<Vec<_>, _> = check.parts.iter().map(|part| self.step(part)).collect();
        let steps = steps.map_err(|reason| self.fail(index, reason, &range, None))?;
        let text = &self.folded.as_deref().unwrap_or(self.output).as_bytes()[range.clone()];
        let size =
            steps.iter().map(|step| if let Step::Text(text) = step { 8 + text.len() } else { 8 });
        let found = (self.budget.spend(size.sum()))
            .and_then(|()| self.regexes.find(&steps, text, &mut self.budget));
        let Some(bounds) = found.map_err(|TooCostly| self.give_up(index, &range))? else {
            return Ok(None);
        };

        let mut defined = Vec::new();
        for (part, ends) in std::iter::zip(&check.parts, bounds.windows(2)) {
            let (name, format) = match part {
                Part::Regex { defines: Some(name), .. } => (*name, None),
                Part::Numeric(block, _) if let Some(name) = block.defines => {
                    (name, Some(block.format))
                }
                _ => continue,
            };
            let text =
                String::from_utf8_lossy(&self.output.as_bytes()[range.start..][ends[0]..ends[1]]);
            let value = match format.map(|format| format.read(&text)) {
                None => Value::Text(text.to_string()),
                Some(Some(number)) => Value::Number(number),
                Some(None) => {
                    return Err(self.fail(
                        index,
                        format!("{text} is too large for {name}."),
                        &range,
                        None,
                    ));
                }
            };
            self.budget.spend(text.len()).map_err(|TooCostly| self.give_up(index, &range))?;
            self.variables.insert(name, value);
            defined.push((name.to_owned(), text.into_owned()));
        }
        // The newline before an empty line belongs to the line above.
        let skipped = usize::from(check.directive.kind == Kind::Empty);
        let found = range.start + bounds[0] + skipped..range.start + bounds[steps.len()];
        if check.directive.kind != Kind::Not {
            self.states[index] = State::Matched { lines: self.lines(&found), defined };
        }
        Ok(Some(found))
    }

    /// Like [`Self::find`], for a check that fails without a match.
    pub fn require(&mut self, index: usize, range: Range<usize>) -> Result<Range<usize>, Stop> {
        if let Some(found) = self.find(index, range.clone())? {
            return Ok(found);
        }
        let (first, last) = self.lines(&range);
        let reason = format!("Nothing matches in lines {first} to {last} of the output.");
        let near_miss = self.near_miss(index, &range);
        Err(self.fail(index, reason, &range, near_miss))
    }

    pub fn fail(
        &mut self,
        index: usize,
        reason: String,
        searched: &Range<usize>,
        culprit: Option<u32>,
    ) -> Stop {
        let names = self.checks[index].parts.iter().flat_map(|part| match part {
            Part::Use(name) => vec![*name],
            Part::Numeric(block, _) => block.variables().collect(),
            _ => Vec::new(),
        });
        let mut seen = FxHashSet::default();
        let used = names.filter(|name| seen.insert(*name)).filter_map(|name| {
            let value = match self.variables.get(name)? {
                Value::Text(text) => text.chars().take(200).collect(),
                Value::Number(number) => number.to_string(),
            };
            Some((name.to_owned(), value))
        });
        let failure =
            Failure { reason, searched: self.lines(searched), culprit, used: used.collect() };
        self.states[index] = State::Failed(failure);
        Stop::Failed
    }

    pub fn give_up(&mut self, index: usize, range: &Range<usize>) -> Stop {
        self.fail(
            index,
            "Matching was given up here, because it takes too long.".to_owned(),
            range,
            None,
        );
        Stop::TooCostly
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.newlines.partition_point(|newline| *newline < offset) as u32 + 1
    }

    pub fn lines(&self, range: &Range<usize>) -> (u32, u32) {
        (self.line_of(range.start), self.line_of(range.end.saturating_sub(1).max(range.start)))
    }

    fn step(&mut self, part: &Part<'a>) -> Result<Step<'a>, String> {
        let undefined = |name| format!("The variable {name} is not defined here.");
        let text: Cow<str> = match part {
            Part::Regex { regex, .. } => return Ok(Step::Regex(*regex)),
            Part::Numeric(block, regex) if block.expression.is_empty() => {
                return Ok(Step::Regex(*regex));
            }
            Part::Repeat(index) => return Ok(Step::Repeat(*index)),
            Part::Text(text) => (*text).into(),
            Part::Use(name) => match self.variables.get(name) {
                // Once the budget is spent the search is refused, so nothing need be copied.
                Some(Value::Text(text)) if self.budget.spend(text.len()).is_err() => "".into(),
                Some(Value::Text(text)) => text.clone().into(),
                _ => return Err(undefined(*name)),
            },
            Part::Numeric(block, _) if self.budget.spend(block.expression.len()).is_err() => {
                "".into()
            }
            Part::Numeric(block, _) => {
                let number = block.evaluate(|name| {
                    self.variables.get(name).and_then(Value::number).ok_or_else(|| undefined(name))
                });
                block.format.write(number?)?.into()
            }
        };
        Ok(Step::Text(if self.folded.is_some() { text.to_ascii_lowercase().into() } else { text }))
    }

    /// The first of the lines that share the most words with the check, if they share half.
    fn near_miss(&self, index: usize, range: &Range<usize>) -> Option<u32> {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
        }
        let texts = self.checks[index].parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(*text),
            _ => None,
        });
        let wanted: FxHashSet<&str> = texts.flat_map(words).collect();
        let lines = self.output.get(range.clone())?.split('\n').take(NEAR_MISS_LINES);
        let scored = lines.zip(self.line_of(range.start)..).map(|(text, line)| {
            let shared: FxHashSet<&str> =
                words(text).filter(|word| wanted.contains(word)).collect();
            (shared.len(), std::cmp::Reverse(line))
        });
        let (shared, line) = scored.max()?;
        (shared > 0 && 2 * shared >= wanted.len()).then_some(line.0)
    }
}
