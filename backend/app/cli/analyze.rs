//! `mirscope analyze`.

use std::io::Write;
use std::path::PathBuf;

use mirscope_report::chart::{Figure, svg};
use mirscope_report::{Document, Options, Report};

use super::tree::Reader;
use super::{Outcome, io};
use crate::document;
use crate::llc::Llc;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Analyze {
    /// MIR, dumps, assembly, excerpts, archives or folders; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// List the pressure after each instruction
    #[arg(long)]
    timeline: bool,
    /// Add the functions that the CHECK lines of a lit test describe
    #[arg(long)]
    expected: bool,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    llc: Llc,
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
        let summarize = |document: Document| {
            let expected = if self.expected { document.expected() } else { &[] };
            let all = std::iter::once(&document).chain(expected.iter().map(|it| &it.document));
            let figures = all.filter(|_| draws).flat_map(|it| Figure::all_in(it, &options));
            (document.summary_with(expected, &options), figures.collect::<Vec<_>>())
        };
        let opened = Reader::new(&self.llc, self.target.mcpu).open_paths(&self.files, summarize);
        let (files, figures): (_, Vec<_>) =
            document::set_strays_aside(opened).0.into_iter().unzip();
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
        let is_unusable = report
            .files
            .iter()
            .any(|file| file.functions.is_empty() && !file.diagnostics.is_empty());
        Ok(if is_unusable { Outcome::UnusableInput } else { Outcome::Success })
    }
}
