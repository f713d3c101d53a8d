//! Runs a lit test's RUN lines with our passes in place of llc's, and our FileCheck.

mod llc;
mod overview;
mod text;

use mirscope_lit::filecheck::{self, CheckResult, Failure, Outcome, State, Verdict};
use mirscope_lit::{Configuration, RunLine, configurations};
use mirscope_passes::Release;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::overview::{FunctionVersions, Numbered, Overview, Version};
use crate::Document;

/// Each RUN line costs a pass over the whole file. LLVM's longest lists have about 200.
const MOST_RUNS: usize = 256;

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestReport {
    pub files: Vec<TestFile>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestFile {
    pub name: String,
    /// Why there are no runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub runs: Vec<Run>,
}

/// What became of one RUN line.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Run {
    pub line: u32,
    pub status: Status,
    pub reason: String,
    pub command: String,
    /// All of them with [`Detail::Everything`], and otherwise those that failed.
    pub checks: Vec<Check>,
    /// The text that was checked, with [`Detail::Everything`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Unsupported,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    #[serde(flatten)]
    pub result: CheckResult,
    /// The line of the output that it matched, or that is at fault.
    pub quote: Option<Quote>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Quote {
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Failures,
    Everything,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub release: Release,
    /// Only the RUN line that starts here.
    pub line: Option<u32>,
    /// What to check, in place of running any pass.
    pub output: Option<&'a str>,
    pub detail: Detail,
}

impl Document {
    pub fn test(&self, request: &Request) -> TestFile {
        let configurations = configurations(self.run_lines());
        let of_run = |run: &RunLine| {
            let index = configurations.binary_search_by_key(&run.line, |it| it.run.line);
            Some(&configurations[index.ok()?])
        };
        let chosen: Vec<_> = (self.run_lines().iter())
            .filter(|run| request.line.is_none_or(|line| line == run.line))
            .filter(|run| request.output.is_none() || of_run(run).is_some())
            .collect();
        let runs = chosen.par_iter().enumerate().map(|(index, run)| {
            let result = match (of_run(run), request.output) {
                _ if index >= MOST_RUNS => {
                    Err(format!("Only {MOST_RUNS} RUN lines are run at once."))
                }
                (Some(configuration), Some(output)) => self.check(configuration, output, request),
                (Some(configuration), None) => self.run_and_check(configuration, request),
                (None, _) => Err("It gives nothing to FileCheck.".to_owned()),
            };
            result.unwrap_or_else(|reason| Run::new(run, Status::Unsupported, reason))
        });
        let error = chosen.is_empty().then(|| match (request.line, request.output) {
            (Some(line), None) => format!("No RUN line starts on line {line}."),
            (Some(line), Some(_)) => format!("No RUN line with FileCheck starts on line {line}."),
            (None, None) => "It has no RUN line, so it is no lit test.".to_owned(),
            (None, Some(_)) => "It has no RUN line that says which prefixes to check.".to_owned(),
        });
        TestFile { name: self.name().to_owned(), error, runs: runs.collect() }
    }

    /// An error says why the line is unsupported.
    fn run_and_check(
        &self,
        configuration: &Configuration,
        request: &Request,
    ) -> Result<Run, String> {
        let output = llc::imitate(self, configuration, request.release)?;
        let mut run = self.check(configuration, &output, request)?;
        let mut failed = run.checks.iter().filter(|check| check.failure().is_some());
        if run.status == Status::Failed
            && let Some(first) = run.first_failure()
            && failed.all(|check| beyond_our_print(check).is_some())
        {
            let (line, what) = (first.result.line, beyond_our_print(first).unwrap_or_default());
            run.reason =
                format!("Line {line} checks {what}, which mirscope does not print as llc does.");
            run.status = Status::Unsupported;
        }
        Ok(run)
    }

    fn check(
        &self,
        configuration: &Configuration,
        output: &str,
        request: &Request,
    ) -> Result<Run, String> {
        let mut options = configuration.options().map_err(|error| error.message)?;
        if options.check_file.as_deref() != Some("%s") {
            return Err("Its checks are in another file.".to_owned());
        }
        // Unused prefixes became an error in LLVM 13.
        options.allows_unused_prefixes |= request.release.number() < 13;
        let test = self.module().source.text();
        Ok(match filecheck::check(test, output, &options) {
            Ok(outcome) => Run::checked(configuration.run, outcome, output, request.detail),
            Err(error) => {
                let place =
                    if error.line > 0 { format!("Line {}, ", error.line) } else { String::new() };
                Run::new(configuration.run, Status::Failed, format!("{place}{error}"))
            }
        })
    }
}

impl Run {
    pub fn first_failure(&self) -> Option<&Check> {
        self.checks.iter().find(|check| check.failure().is_some())
    }

    fn new(run: &RunLine, status: Status, reason: String) -> Self {
        Self {
            line: run.line,
            status,
            reason,
            command: run.command.clone(),
            checks: Vec::new(),
            output: None,
        }
    }

    fn checked(run: &RunLine, outcome: Outcome, output: &str, detail: Detail) -> Self {
        let explain = |(check, failure): (&CheckResult, &Failure)| match check.line {
            0 => format!("{} {}: {}", check.name, check.pattern, failure.reason),
            line => format!("{} on line {line}: {}", check.name, failure.reason),
        };
        let (status, reason) = match outcome.verdict {
            Verdict::Passed => (Status::Passed, None),
            Verdict::Failed => (Status::Failed, outcome.failures().next().map(explain)),
            Verdict::TooCostly => (Status::Unsupported, outcome.failures().last().map(explain)),
        };
        let reason = reason.unwrap_or_else(|| match outcome.checks.len() {
            1 => "Its one check holds.".to_owned(),
            count => format!("All {count} checks hold."),
        });

        let lines: Vec<&str> = output.lines().collect();
        let is_wanted =
            |it: &CheckResult| detail == Detail::Everything || matches!(it.state, State::Failed(_));
        let checks = outcome.checks.into_iter().filter(is_wanted).map(|result| {
            let line = match &result.state {
                State::Matched { lines, .. } => Some(lines.0),
                State::Failed(failure) => failure.culprit,
                State::Absent { .. } | State::NotReached => None,
            };
            let quote = |line: u32| {
                // Many checks can match in one endless line.
                let text = lines.get(line as usize - 1)?.trim();
                Some(Quote { line, text: text[..text.floor_char_boundary(1000)].to_owned() })
            };
            Check { quote: line.and_then(quote), result }
        });
        let output = (detail == Detail::Everything).then(|| output.to_owned());
        Self { checks: checks.collect(), output, ..Self::new(run, status, reason) }
    }
}

impl Check {
    pub fn failure(&self) -> Option<&Failure> {
        match &self.result.state {
            State::Failed(failure) => Some(failure),
            _ => None,
        }
    }
}

impl TestReport {
    pub fn count(&self, status: Status) -> usize {
        self.files.iter().map(|file| file.count(status)).sum()
    }
}

impl TestFile {
    pub fn count(&self, status: Status) -> usize {
        self.runs.iter().filter(|run| run.status == status).count()
    }
}

/// What a failed check looks at, if the fault may lie in our print and not in the code.
fn beyond_our_print(check: &Check) -> Option<&'static str> {
    let pattern = &check.result.pattern;
    if pattern.contains("INLINEASM") && pattern.contains("/*") {
        return Some("the comments in inline assembly");
    }
    // llc drops the flag from operands that cannot be renamed.
    if check.quote.as_ref()?.text.matches("renamable").count()
        > pattern.matches("renamable").count()
    {
        return Some("a line with `renamable`");
    }
    let memory = |text: &str| Some(text.split_once(" :: ")?.1.to_owned());
    let (wanted, found) = (memory(pattern)?, memory(&check.quote.as_ref()?.text)?);
    (!found.starts_with(&wanted)).then_some("a memory operand")
}
