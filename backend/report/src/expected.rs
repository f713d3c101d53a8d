//! What a lit test expects of each configuration, and how that differs between two versions.

use std::fmt::{self, Display, Formatter};

use mirscope_amdgpu::Gpu;
use mirscope_mir::Function;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::comparison::{Difference, Verdict, differences};
use crate::summary::{counted, listed};
use crate::{Document, FileSummary, Options};

/// The functions that one configuration's CHECK lines describe.
pub struct Expected {
    /// Its prefixes, such as `GCN,WAVE32`.
    pub name: String,
    /// The first RUN line that checks it.
    pub line: u32,
    pub gpu: Option<Gpu>,
    /// The place of its first function among the expected functions of the test.
    pub first: usize,
    pub document: Document,
}

/// The expected functions that differ between two versions of a test, the worst first.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Changes {
    pub headline: String,
    pub unchanged: usize,
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    pub function: String,
    pub configuration: String,
    pub gpu: Option<Gpu>,
    pub trend: Trend,
    /// The figures that differ.
    pub differences: Vec<Difference>,
    /// Its place among the expected functions of the old version, and of the new.
    pub places: [Option<usize>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Worse,
    Better,
    /// The code differs, but its main figures are the same or not known.
    Changed,
    Added,
    Removed,
}

impl Document {
    /// Like [`Self::summary`], with the functions of `expected` after the test's own.
    pub fn summary_with(&self, expected: &[Expected], options: &Options) -> FileSummary {
        let mut summary = self.summary(options);
        if self.unreadable().is_some() && !expected.is_empty() {
            // It says that a test in LLVM IR has no machine code, which no longer holds.
            summary.diagnostics.clear();
        }
        summary
            .functions
            .extend(expected.iter().flat_map(|it| it.document.summary(options).functions));
        summary
    }

    /// The function at `place` among those of all configurations, with the document that has it.
    pub fn expected_function(&self, place: usize) -> Option<(&Document, &Function)> {
        let expected = self.expected().iter().rfind(|expected| expected.first <= place)?;
        Some((&expected.document, expected.document.functions().get(place - expected.first)?))
    }

    pub fn expected_count(&self) -> usize {
        self.expected().last().map_or(0, |last| last.first + last.document.functions().len())
    }

    pub(crate) fn rebuild_expected(&self) -> Vec<Expected> {
        let mut next = 0;
        let all = mirscope_input::expected::rebuild(self.module(), self.run_lines()).into_iter();
        all.map(|mirscope_input::expected::Expected { name, line, gpu, input }| {
            let first = next;
            next += input.functions.len();
            Expected { name, line, gpu, first, document: Document::new(self.name(), input) }
        })
        .collect()
    }
}

/// One expected function.
#[derive(Clone, Copy)]
struct Entry<'a> {
    expected: &'a Expected,
    index: usize,
}

impl Changes {
    pub fn new(old: &Document, new: &Document, options: &Options) -> Self {
        let mut earlier: Vec<_> = old.expected().iter().collect();
        let mut pairs = Vec::new();
        for expected in new.expected() {
            // Regenerating a test often adds prefixes, so the GPU may be all that is left to go by.
            let is_kept = |it: &Expected| {
                new.expected().iter().any(|new| (&new.name, new.gpu) == (&it.name, it.gpu))
            };
            let same =
                earlier.iter().position(|it| (&it.name, it.gpu) == (&expected.name, expected.gpu));
            let found = same
                .or_else(|| earlier.iter().position(|it| it.gpu == expected.gpu && !is_kept(it)));
            let mut before: FxHashMap<_, _> = found
                .map(|at| earlier.remove(at))
                .into_iter()
                .flat_map(Entry::all)
                .map(|it| (it.function().name(), it))
                .collect();
            pairs.extend(
                Entry::all(expected)
                    .map(|after| [before.remove(after.function().name()), Some(after)]),
            );
            pairs.extend(before.into_values().map(|before| [Some(before), None]));
        }
        pairs.extend(earlier.into_iter().flat_map(Entry::all).map(|before| [Some(before), None]));

        let mut changes: Vec<_> =
            pairs.par_iter().filter_map(|pair| Change::new(*pair, options)).collect();
        changes.sort_by_key(|change| (change.trend, change.places[1], change.places[0]));
        let unchanged = pairs.len() - changes.len();
        let counts = changes
            .chunk_by(|a, b| a.trend == b.trend)
            .map(|same| format!("{} {}", same.len(), same[0].trend));
        let all = counted(pairs.len() as u32, "expected function");
        let headline = match (pairs.len(), changes.len()) {
            (0, _) => "Neither version has CHECK lines that describe AMDGPU code.".to_owned(),
            (_, 0) => format!("No change in {all}."),
            _ => format!("Of {all}: {}.", listed(counts.chain([format!("{unchanged} unchanged")]))),
        };
        Self { headline, unchanged, changes }
    }

    pub fn has_regression(&self) -> bool {
        self.changes.iter().any(|change| change.trend == Trend::Worse)
    }
}

impl<'a> Entry<'a> {
    fn all(expected: &'a Expected) -> impl Iterator<Item = Self> {
        (0..expected.document.functions().len()).map(move |index| Self { expected, index })
    }

    fn function(self) -> &'a Function {
        &self.expected.document.functions()[self.index]
    }

    fn code(self) -> impl Iterator<Item = &'a str> {
        let function = self.function();
        function.instructions().iter().map(|instruction| function.text(instruction.span()))
    }
}

impl Change {
    /// `None` if the code is the same.
    fn new(pair: [Option<Entry>; 2], options: &Options) -> Option<Self> {
        let (trend, mut differences) = match pair {
            [Some(before), Some(after)] if before.code().eq(after.code()) => return None,
            [Some(before), Some(after)] => {
                let summaries = [before, after]
                    .map(|it| it.expected.document.analyze(it.index, options).summary());
                let is_partial = summaries.iter().any(|summary| summary.partial);
                let differences =
                    if is_partial { Vec::new() } else { differences::list(&summaries) };
                let trend = match differences::overall(&differences) {
                    Verdict::Better => Trend::Better,
                    Verdict::Same => Trend::Changed,
                    Verdict::Worse => Trend::Worse,
                };
                (trend, differences)
            }
            [None, _] => (Trend::Added, Vec::new()),
            [_, None] => (Trend::Removed, Vec::new()),
        };
        differences.retain(|it| it.verdict.is_some_and(|verdict| verdict != Verdict::Same));
        let shown = pair[1].or(pair[0])?;
        Some(Self {
            function: shown.function().name().to_owned(),
            configuration: shown.expected.name.clone(),
            gpu: shown.expected.gpu,
            trend,
            differences,
            places: pair.map(|entry| entry.map(|it| it.expected.first + it.index)),
        })
    }

    /// Such as "Peak VGPRs 4 → 6, Instructions 9 → 8".
    pub fn figures(&self) -> String {
        let figures = self
            .differences
            .iter()
            .filter_map(|it| Some(format!("{} {} → {}", it.label, it.before?, it.after?)));
        figures.collect::<Vec<_>>().join(", ")
    }
}

impl Display for Trend {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Changes {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.headline)?;
        self.changes.iter().try_for_each(|change| {
            let gpu = change.gpu.map_or(String::new(), |gpu| format!(" on {gpu}"));
            let name = format!("{} ({}{gpu})", change.function, change.configuration);
            let line = format!("{:8} {name}  {}", change.trend, change.figures());
            writeln!(out, "{}", line.trim_end().replace(char::is_control, " "))
        })
    }
}
