//! What a lit test expects of each configuration.

use std::slice;

use mirscope_amdgpu::Gpu;
use mirscope_mir::Function;

use crate::builds::{Build, BuildDiff, FailOn};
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

impl BuildDiff {
    /// How the expected output differs between two versions of a test. The places of its changes
    /// count the expected functions alone.
    pub fn of_tests(old: &Document, new: &Document, options: &Options) -> Self {
        let [old, new] = [old, new].map(|test| {
            let mut build = Build::of(slice::from_ref(test), options);
            build.kernels.retain(|_| !test.expected().is_empty());
            build.kernels.iter_mut().for_each(|kernel| kernel.index -= test.functions().len());
            build
        });
        Self::between(&old, &new, &FailOn::default())
    }
}
