//! Test results for a terminal.

use std::fmt::{self, Display, Formatter};

use mirscope_lit::filecheck::State;

use super::{Check, Status, TestReport};

impl Display for Status {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
        })
    }
}

impl Display for TestReport {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for file in &self.files {
            if let Some(error) = &file.error {
                writeln!(out, "{}: error: {error}", file.name)?;
            }
            for run in &file.runs {
                writeln!(
                    out,
                    "{}:{}: {}: {}",
                    file.name,
                    run.line,
                    run.status,
                    printable(&run.reason)
                )?;
                for check in &run.checks {
                    let result = &check.result;
                    writeln!(
                        out,
                        "  {}:{}: {}: {}",
                        file.name,
                        result.line,
                        result.name,
                        printable(&result.pattern)
                    )?;
                    if let Some(remark) = check.remark() {
                        writeln!(out, "    {}", printable(&remark))?;
                    }
                    if let Some(quote) = &check.quote {
                        writeln!(out, "    output:{}: {}", quote.line, printable(&quote.text))?;
                    }
                }
            }
        }
        let [passed, failed, unsupported] =
            [Status::Passed, Status::Failed, Status::Unsupported].map(|status| self.count(status));
        writeln!(out, "{passed} passed, {failed} failed, {unsupported} unsupported.")
    }
}

impl Check {
    /// What there is to say beyond the quoted line, in sentences.
    pub fn remark(&self) -> Option<String> {
        let values = |variables: &[(String, String)]| -> String {
            variables.iter().map(|(name, value)| format!(" {name} is {value}.")).collect()
        };
        let remark = match &self.result.state {
            State::NotReached => "Not tried, because another check failed.".to_owned(),
            State::Absent { lines: (first, last) } => {
                format!("Absent from lines {first} to {last}.")
            }
            State::Matched { defined, .. } => values(defined).trim_start().to_owned(),
            State::Failed(failure) => failure.reason.clone() + &values(&failure.used),
        };
        Some(remark).filter(|remark| !remark.is_empty())
    }
}

/// A test's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
