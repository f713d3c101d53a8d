//! The order in which checks must match: labels divide the output, each ordinary check follows
//! the one before it, `-DAG`s match in any order between those, and `-NOT`s guard the gaps.

use std::ops::Range;

use super::compile::Program;
use super::matcher::{Matcher, Stop};
use super::search::Budget;
use super::{CheckResult, Kind, Options, Outcome, State, Verdict};

/// The budget of steps: this many for any test, and this many more for each byte of the texts.
const BASE_STEPS: usize = 5_000_000;
const STEPS_PER_BYTE: usize = 100;

pub(super) fn run(program: Program, output: &str, test_bytes: usize, options: &Options) -> Outcome {
    let Program { checks, regexes, variables } = program;
    let matcher = Matcher {
        checks: &checks,
        states: vec![State::NotReached; checks.len()],
        variables,
        regexes,
        budget: Budget(BASE_STEPS + STEPS_PER_BYTE * (output.len() + test_bytes)),
        output,
        folded: options.ignores_case.then(|| output.to_ascii_lowercase()),
        newlines: memchr::memchr_iter(b'\n', output.as_bytes()).collect(),
    };
    let implicit = checks.len() - options.forbidden.len()..checks.len();
    let mut sequence = Sequence { matcher, implicit, options };
    let verdict = match sequence.all_sections() {
        Ok(()) => Verdict::Passed,
        Err(Stop::Failed) => Verdict::Failed,
        Err(Stop::TooCostly) => Verdict::TooCostly,
    };
    let results =
        std::iter::zip(&checks, sequence.matcher.states).map(|(check, state)| CheckResult {
            line: check.directive.line,
            name: check.directive.name.to_owned(),

            pattern: check.directive.pattern.to_owned(),
            state,
        });
    Outcome { verdict, checks: results.collect() }
}

struct Sequence<'a> {
    matcher: Matcher<'a>,
    /// The checks that guard every gap. The test's own come before them.
    implicit: Range<usize>,
    options: &'a Options,
}

impl Sequence<'_> {
    /// A section ends with a label. A failure in one does not keep the next from being checked.
    fn all_sections(&mut self) -> Result<(), Stop> {
        let (count, length) = (self.implicit.start, self.matcher.output.len());
        let (mut first, mut from, mut result) = (0, 0, Ok(()));
        loop {
            let label = (first..count).find(|index| self.kind(*index) == Kind::Label);
            let end = match label {
                Some(label) => self.matcher.require(label, from..length)?.end,
                None => length,
            };
            if first > 0 && self.options.scopes_variables {
                // If this spends the budget, the next search says so.
                _ = self.matcher.budget.spend(self.matcher.variables.len());
                self.matcher.variables.retain(|name, _| name.starts_with('$'));
                self.matcher.variables.shrink_to_fit();
            }
            let next = label.map_or(count, |label| label + 1);
            match self.section(first..next, from..end, label.is_none()) {
                Err(Stop::TooCostly) => return Err(Stop::TooCostly),
                outcome => result = result.and(outcome),
            }
            if label.is_none() {
                return result;
            }
            (first, from) = (next, end);
        }
    }

    fn section(
        &mut self,
        checks: Range<usize>,
        mut rest: Range<usize>,
        is_last: bool,
    ) -> Result<(), Stop> {
        let mut forbidden: Vec<usize> = self.implicit.clone().collect();
        let mut index = checks.start;
        while index < checks.end {
            let mut next = index + 1;
            let found = match self.kind(index) {
                Kind::Not => {
                    forbidden.push(index);
                    index = next;
                    continue;
                }
                Kind::Dag => {
                    next = (next..checks.end)
                        .find(|next| self.kind(*next) != Kind::Dag)
                        .unwrap_or(checks.end);
                    self.unordered(index..next, &rest)?
                }
                _ => self.ordered(index, &rest)?,
            };
            self.forbid(&forbidden, rest.start..found.start)?;
            forbidden.clear();
            // As in FileCheck, the implicit checks skip the gap that follows a group of DAGs.
            if self.kind(index) != Kind::Dag {
                forbidden.extend(self.implicit.clone());
            }
            (index, rest.start) = (next, found.end);
        }
        if is_last { self.forbid(&forbidden, rest) } else { Ok(()) }
    }

    fn ordered(&mut self, index: usize, rest: &Range<usize>) -> Result<Range<usize>, Stop> {
        let mut found = self.matcher.require(index, rest.clone())?;
        let (wanted, place) = match self.kind(index) {
            Kind::Next | Kind::Empty => (1, "the line after"),
            Kind::Same => (0, "the same line as"),
            Kind::Count(count) => {
                for seen in 1..count {
                    let Some(next) = self.matcher.find(index, found.end..rest.end)? else {
                        let reason =
                            format!("It matches {seen} of the {count} times that it must.");
                        return Err(self.matcher.fail(index, reason, &(found.end..rest.end), None));
                    };
                    found.end = next.end;
                }
                let covered = self.matcher.lines(&found);
                if let State::Matched { lines, .. } = &mut self.matcher.states[index] {
                    *lines = covered;
                }
                return Ok(found);
            }
            _ => return Ok(found),
        };
        let (previous, line) =
            (self.matcher.line_of(rest.start), self.matcher.line_of(found.start));
        if line - previous == wanted {
            return Ok(found);
        }
        let reason = format!(
            "Its first match is on line {line} of the output, which is not {place} the previous match, on line {previous}."
        );
        Err(self.matcher.fail(index, reason, rest, Some(line.min(previous + wanted))))
    }

    /// The stretch from the first match of the group to its last.
    fn unordered(
        &mut self,
        group: Range<usize>,
        rest: &Range<usize>,
    ) -> Result<Range<usize>, Stop> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for index in group {
            let mut from = rest.start;
            loop {
                let found = self.matcher.require(index, from..rest.end)?;
                let place = taken.partition_point(|other| other.end <= found.start);
                match taken.get(place) {
                    Some(other) if other.start < found.end && !self.options.allows_dag_overlap => {
                        from = other.end
                    }
                    _ => break taken.insert(place, found),
                }
            }
        }
        let whole =
            taken.into_iter().reduce(|all, next| all.start.min(next.start)..all.end.max(next.end));
        Ok(whole.unwrap_or(rest.start..rest.start))
    }

    fn forbid(&mut self, checks: &[usize], gap: Range<usize>) -> Result<(), Stop> {
        let mut result = Ok(());
        for &index in checks {
            match self.matcher.find(index, gap.clone())? {
                Some(found) => {
                    let line = self.matcher.line_of(found.start);
                    let reason = format!("Line {line} of the output has what must not be there.");
                    result = Err(self.matcher.fail(index, reason, &gap, Some(line)));
                }
                None => {
                    let (first, last) = self.matcher.lines(&gap);
                    match &mut self.matcher.states[index] {
                        State::Absent { lines } => lines.1 = last,
                        State::Failed(_) => {}
                        state => *state = State::Absent { lines: (first, last) },
                    }
                }
            }
        }
        result
    }

    fn kind(&self, index: usize) -> Kind {
        self.matcher.checks[index].directive.kind
    }
}
