//! FileCheck: holds an output to the CHECK lines of a test.
//!
//! The work is bounded by a multiple of the size of the two texts. A test that needs more gets
//! [`Verdict::TooCostly`], never a guess.

mod compile;
mod directive;
mod matcher;
mod numeric;
mod options;
mod piece;
mod posix;
mod search;
mod sequence;

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

pub use directive::{Directive, Kind, directives};
pub use options::Options;
pub use piece::{Piece, pieces};
pub use posix::shortest_match;

/// For one set of prefixes.
pub const MOST_CHECKS: usize = 500_000;

/// Holds `output` to the checks in `test`.
pub fn check(test: &str, output: &str, options: &Options) -> Result<Outcome, Error> {
    let test = canonical(test, options);
    let program = compile::compile(&test, options)?;
    if output.is_empty() && !options.allows_empty_output {
        return Err(Error::new(0, "The output is empty. --allow-empty would accept that."));
    }
    Ok(sequence::run(program, &canonical(output, options), test.len(), options))
}

/// Checks or options that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The line of the test, or 0 if the fault is in none.
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// One for each directive in the test's order, then each `--implicit-check-not`.
    pub checks: Vec<CheckResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// Matching was given up, at the check that is marked as failed last.
    TooCostly,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct CheckResult {
    /// In the test. 0 for `--implicit-check-not`.
    pub line: u32,
    /// Such as `GCN-NEXT`.
    pub name: String,
    pub pattern: String,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    /// An earlier failure kept it from being tried.
    NotReached,
    Matched {
        /// The first and last line of the output that the match covers.
        lines: (u32, u32),
        /// The variables that it defined, with their values.
        defined: Vec<(String, String)>,
    },
    /// A `-NOT` whose pattern is not between these lines of the output.
    Absent {
        lines: (u32, u32),
    },
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Failure {
    /// Whole sentences.
    pub reason: String,
    /// The first and last line of the output that were searched.
    pub searched: (u32, u32),
    /// The line of the output to look at: a misplaced or forbidden match, or the nearest miss.
    pub culprit: Option<u32>,
    /// The variables that the pattern uses, with their values.
    pub used: Vec<(String, String)>,
}

impl Outcome {
    pub fn failures(&self) -> impl Iterator<Item = (&CheckResult, &Failure)> {
        self.checks.iter().filter_map(|check| match &check.state {
            State::Failed(failure) => Some((check, failure)),
            _ => None,
        })
    }
}

impl Error {
    fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

/// Turns CRLF into LF and, unless whitespace is strict, each run of blanks into one space.
fn canonical<'a>(text: &'a str, options: &Options) -> Cow<'a, str> {
    let text: Cow<str> =
        if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() };
    if options.is_whitespace_strict {
        return text;
    }
    let mut squeezed = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' ' | '\t' if squeezed.ends_with(' ') => {}
            '\t' => squeezed.push(' '),
            _ => squeezed.push(character),
        }
    }
    squeezed.into()
}
