//! `mirscope layout`.

use std::io::{Error, Write};

use mirscope_report::chart::svg::{self, Matrices};

use super::{Outcome, io};
use crate::layout::{LayoutFormat, LayoutOptions};
use crate::png;

#[derive(clap::Args)]
pub struct Layout {
    /// A MIR opcode or an assembly mnemonic, such as v_mfma_f32_32x32x8_f16
    opcode: String,
    #[command(flatten)]
    options: LayoutOptions,
    #[arg(long, default_value = "text")]
    format: LayoutFormat,
}

impl Layout {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let report = self.options.report(&self.opcode)?;
        let picture =
            || svg::document(&[Matrices { report: &report, colouring: Default::default() }]);
        io::print(|output| match self.format {
            LayoutFormat::Text => write!(output, "{report}"),
            LayoutFormat::Csv => output.write_all(report.csv().as_bytes()),
            LayoutFormat::Svg => output.write_all(picture().as_bytes()),
            LayoutFormat::Png => output.write_all(&png::render(&picture()).map_err(Error::other)?),
            LayoutFormat::Json => {
                serde_json::to_writer(&mut *output, &report)?;
                writeln!(output)
            }
        })?;
        Ok(Outcome::Success)
    }
}
