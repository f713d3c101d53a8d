//! `mirscope diff`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use mirscope_report::builds::{self, Build, BuildDiff, FailOn, Measured};

use super::git::{self, Blob};
use super::tree::Reader;
use super::{Outcome, io};
use crate::document::Opened;
use crate::llc::Llc;
use crate::target::Target;

#[derive(clap::Args)]
#[command(override_usage = "mirscope diff [OPTIONS] OLD NEW\n       \
                            mirscope diff [OPTIONS] --git BASE..HEAD [PATH]...")]
pub struct Diff {
    /// OLD and NEW, each a file, a folder or an archive; with --git, the paths to look at
    #[arg(value_name = "PATH")]
    paths: Vec<OsString>,
    /// Compare the tests that differ between two commits; with ..., since they parted
    #[arg(long, value_name = "BASE..HEAD")]
    git: Option<String>,
    /// Exit with 1 on: regression, worse, added, removed, or a figure such as vgprs:8 or nops:5%
    #[arg(long, value_name = "RULE,...")]
    fail_on: Vec<FailOn>,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    llc: Llc,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

impl Diff {
    pub fn run(self) -> Result<Outcome> {
        let (old, new) = self.measure()?;
        let diff = BuildDiff::between(&old, &new, &self.fail_on.into_iter().collect());
        io::print(|output| match self.format {
            Format::Text => write!(output, "{diff}"),
            Format::Markdown => output.write_all(diff.to_markdown().as_bytes()),
            Format::Json => writeln!(output, "{}", serde_json::to_string(&diff)?),
        })?;
        if diff.outcome == builds::Outcome::Unusable && !matches!(self.format, Format::Text) {
            // The output may well go to a file, and the log of the job should say why it failed.
            io::complain(diff.headline.replace(char::is_control, " "));
        }
        Ok(diff.outcome.into())
    }

    fn measure(&self) -> Result<(Build, Build)> {
        let (reader, options) = (Reader::new(&self.llc, self.target.mcpu), self.target.options());
        let measure = |document| Measured::of(&document, &options);
        match (&self.git, &self.paths[..]) {
            (Some(range), paths) => {
                let [old, new] = git::changed_files(range, paths)?;
                let read = |blobs| build(reader.open(blobs, |it: Blob| vec![it.read()], measure));
                Ok(rayon::join(|| read(old), || read(new)))
            }
            (None, [old, new]) => {
                let read = |path| build(reader.open_paths(&[PathBuf::from(path)], measure));
                Ok(rayon::join(|| read(old), || read(new)))
            }
            (None, _) => bail!("give OLD and NEW, or --git BASE..HEAD"),
        }
    }
}

impl From<builds::Outcome> for Outcome {
    fn from(outcome: builds::Outcome) -> Self {
        match outcome {
            builds::Outcome::Passed => Self::Success,
            builds::Outcome::Failed => Self::Failed,
            builds::Outcome::Unusable => Self::UnusableInput,
        }
    }
}

fn build(files: Vec<Opened<Measured>>) -> Build {
    files
        .into_iter()
        .map(|it| if it.is_stray { it.value.passed_over() } else { it.value })
        .collect()
}
