//! `mirscope analyze`.

use std::io::Write;
use std::path::{Path, PathBuf};

use mirscope_mir::{Diagnostic, Position, Severity};
use mirscope_report::chart::svg::{self, Figure};
use mirscope_report::{FileSummary, Options, Report};
use rayon::prelude::*;

use super::{Outcome, io};
use crate::document;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Analyze {
    /// MIR files; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// List the pressure after each instruction
    #[arg(long)]
    timeline: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Svg,
}

impl Analyze {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let options = Options { timeline: self.timeline, ..self.target.options() };
        let draws = matches!(self.format, Format::Svg);
        // Starting threads costs more than one file gains.
        let (files, figures): (_, Vec<_>) = match &self.files[..] {
            [only] => std::iter::once(summarize(only, &options, draws)).unzip(),
            many => many.par_iter().map(|path| summarize(path, &options, draws)).unzip(),
        };
        let report = Report { files };
        io::print(|output| match self.format {
            Format::Text => output.write_all(report.to_text().as_bytes()),
            Format::Markdown => output.write_all(report.to_markdown().as_bytes()),
            Format::Svg => {
                // A picture has no place for them, and an empty one needs explaining.
                for file in &report.files {
                    file.diagnostics.iter().for_each(|it| eprintln!("{}:{it}", file.name));
                }
                output.write_all(svg::document(&figures.concat()).as_bytes())
            }
            Format::Json => {
                serde_json::to_writer(&mut *output, &report)?;
                writeln!(output)
            }
        })?;
        let is_unusable = report.files.iter().any(|file| file.functions.is_empty());
        Ok(if is_unusable { Outcome::UnusableInput } else { Outcome::Success })
    }
}

fn summarize(path: &Path, options: &Options, draws: bool) -> (FileSummary, Vec<Figure>) {
    let name = io::name(path);
    match io::read(path) {
        Ok(bytes) => {
            let document = document::read(&name, bytes);
            let figures = if draws { Figure::all_in(&document, options) } else { Vec::new() };
            (document.summary(options), figures)
        }
        Err(error) => {
            let message = format!("The file cannot be opened: {error}.");
            let cause = Diagnostic::new(Severity::Error, Position::start_of(1), message);
            (FileSummary { name, diagnostics: vec![cause], functions: Vec::new() }, Vec::new())
        }
    }
}
