//! `mirscope test`.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use mirscope_passes::Release;
use mirscope_report::Options;
use mirscope_report::builds::BuildDiff;
use mirscope_report::test_run::{Detail, Request, Status, TestFile, TestReport};
use rayon::prelude::*;
use serde::Serialize;

use super::{Outcome, io};
use crate::document;

#[derive(clap::Args)]
pub struct Test {
    /// Lit tests; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The LLVM release that the tests were written for
    #[arg(long, value_name = "N", default_value_t)]
    llvm: Release,
    /// Only the RUN line that starts on this line
    #[arg(long, value_name = "N")]
    line: Option<u32>,
    /// Hold this file, such as llc's output, to the checks, and run no pass
    #[arg(long, value_name = "OUTPUT")]
    check: Option<PathBuf>,
    /// Run nothing, and list the functions whose expected output differs from this older version's
    #[arg(long, value_name = "OLD", conflicts_with_all = ["check", "line"])]
    since: Option<PathBuf>,
    /// Show the line that each check matched, and not only the failures
    #[arg(long, short)]
    verbose: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Test {
    pub fn run(self) -> anyhow::Result<Outcome> {
        if let Some(old) = &self.since {
            return self.compare(old);
        }
        let output = self.check.as_deref().map(read).transpose()?;
        let output = output.as_deref().map(String::from_utf8_lossy);
        let detail = if self.verbose { Detail::Everything } else { Detail::Failures };
        let request =
            Request { release: self.llvm, line: self.line, output: output.as_deref(), detail };
        let files = self.files.par_iter().map(|path| match (io::name(path), io::read(path)) {
            (name, Ok(bytes)) => document::read(&name, bytes).test(&request),
            (name, Err(error)) => TestFile {
                name,
                error: Some(format!("The file cannot be opened: {error}.")),
                runs: Vec::new(),
            },
        });
        let report = TestReport { files: files.collect() };
        self.print(&report)?;
        Ok(if report.files.iter().any(|file| file.error.is_some()) {
            Outcome::UnusableInput
        } else if report.count(Status::Failed) > 0 {
            Outcome::Failed
        } else {
            Outcome::Success
        })
    }

    fn compare(&self, old: &Path) -> anyhow::Result<Outcome> {
        let [new] = &self.files[..] else {
            bail!("--since compares with one test. Give only one.")
        };
        let open = |path| {
            let document = document::read(&io::name(path), read(path)?);
            ensure!(
                !document.expected().is_empty(),
                "{} has no CHECK lines that describe AMDGPU code",
                document.name()
            );
            Ok(document)
        };
        let changes = BuildDiff::of_tests(&open(old)?, &open(new)?, &Options::default());
        self.print(&changes)?;
        Ok(if changes.counts.worse > 0 { Outcome::Failed } else { Outcome::Success })
    }

    fn print(&self, result: &(impl Display + Serialize)) -> anyhow::Result<()> {
        io::print(|output| match self.format {
            Format::Text => write!(output, "{result}"),
            Format::Json => writeln!(output, "{}", serde_json::to_string(result)?),
        })
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    io::read(path).with_context(|| format!("cannot open {}", io::name(path)))
}
