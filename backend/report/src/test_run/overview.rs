//! A whole test at a glance: its runs, and each function as it goes in and as it should come out.

use mirscope_amdgpu::Gpu;
use mirscope_passes::Release;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Request, Run, Status};
use crate::summary::{counted, listed};
use crate::{Document, FunctionSummary, Options};

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub name: String,
    pub headline: String,
    pub runs: Vec<Run>,
    /// The input, if it is machine code, and then each configuration.
    pub versions: Vec<Version>,
    pub functions: Vec<FunctionVersions>,
}

#[derive(Serialize, JsonSchema)]
pub struct Version {
    /// Its prefixes and its first RUN line. The input has neither.
    pub configuration: Option<String>,
    pub line: Option<u32>,
    pub gpu: Option<Gpu>,
}

#[derive(Serialize, JsonSchema)]
pub struct FunctionVersions {
    pub name: String,
    /// One for each of [`Overview::versions`], where that has the function.
    pub versions: Vec<Option<Numbered>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Numbered {
    pub index: usize,
    #[serde(flatten)]
    pub summary: FunctionSummary,
}

impl Document {
    pub fn is_test(&self) -> bool {
        !self.run_lines().is_empty()
    }

    /// The input functions and the expected ones are numbered from `firsts`.
    pub fn overview(&self, release: Release, options: &Options, firsts: [usize; 2]) -> Overview {
        let input = Version { configuration: None, line: None, gpu: None };
        let input = (!self.functions().is_empty()).then_some((input, self, firsts[0]));
        let expected = self.expected().iter().map(|it| {
            let version =
                Version { configuration: Some(it.name.clone()), line: Some(it.line), gpu: it.gpu };
            (version, &it.document, firsts[1] + it.first)
        });
        let versions: Vec<_> = input.into_iter().chain(expected).collect();
        let summaries: Vec<_> =
            versions.par_iter().map(|(_, document, _)| document.summary(options)).collect();

        let mut functions: Vec<FunctionVersions> = Vec::new();
        let mut rows = FxHashMap::default();
        for (column, ((_, _, first), file)) in versions.iter().zip(summaries).enumerate() {
            for (index, summary) in (*first..).zip(file.functions) {
                let row = *rows.entry(summary.name.clone()).or_insert(functions.len());
                if row == functions.len() {
                    let versions = versions.iter().map(|_| None).collect();
                    functions.push(FunctionVersions { name: summary.name.clone(), versions });
                }
                functions[row].versions[column].get_or_insert(Numbered { index, summary });
            }
        }

        let result = self.test(&Request { release, ..Request::default() });
        let counts = [Status::Failed, Status::Passed, Status::Unsupported]
            .map(|status| (result.count(status), status));
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, status)| format!("{count} {status}"));
        let described = match self.expected().len() {
            0 => "Its checks describe no AMDGPU code.".to_owned(),
            count => format!(
                "Its checks describe the output of {}.",
                counted(count as u32, "configuration")
            ),
        };
        let headline = format!(
            "Of {}: {}. {described}",
            counted(result.runs.len() as u32, "RUN line"),
            listed(counts)
        );
        let versions = versions.into_iter().map(|(version, ..)| version).collect();
        Overview { name: result.name, headline, runs: result.runs, versions, functions }
    }
}
