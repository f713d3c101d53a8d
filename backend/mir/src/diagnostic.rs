//! Messages about a place in a file.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Text that could not be read.
    Error,
    /// Readable code that is wrong.
    Warning,
    /// Something odd that LLVM's verifier tolerates.
    Note,
}

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn start_of(line: u32) -> Self {
        Self { line, column: 1 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub severity: Severity,
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
}

/// A second place that a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Related {
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, position: Position, message: impl Into<String>) -> Self {
        Self { severity, position, message: message.into(), related: Vec::new() }
    }

    pub fn with_related(mut self, position: Position, message: impl Into<String>) -> Self {
        self.related.push(Related { position, message: message.into() });
        self
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// `41:9: error: ...`, to follow a file name and a colon.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position;
        write!(out, "{line}:{column}: {}: {}", self.severity, self.message)
    }
}

/// Collects diagnostics up to a limit for each severity, so that damaged input stays cheap.
#[derive(Default)]
pub struct Diagnostics {
    listed: Vec<Diagnostic>,
    counts: [usize; 3],
}

impl Diagnostics {
    pub const LIMIT: usize = 200;

    /// `describe` runs only for those that are listed.
    pub fn add(&mut self, severity: Severity, describe: impl FnOnce(Severity) -> Diagnostic) {
        let count = &mut self.counts[severity as usize];
        *count += 1;
        if *count <= Self::LIMIT {
            self.listed.push(describe(severity));
        }
    }

    /// The diagnostics in source order. The last of a severity says how many more there were.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.listed.sort_by_key(|diagnostic| diagnostic.position);
        for last in self.listed.iter_mut().rev() {
            let count = std::mem::take(&mut self.counts[last.severity as usize]);
            if count > Self::LIMIT {
                let more = count - Self::LIMIT;
                last.message += &format!(" ({more} more {}s are not listed.)", last.severity);
            }
        }
        self.listed
    }
}

/// The start of `text`, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
