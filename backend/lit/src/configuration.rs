//! The ways in which a test compiles its input and checks the result.

use crate::filecheck::{self, Error};
use crate::{Command, RunLine};

/// A RUN line that gives something to FileCheck.
#[derive(Clone, Debug)]
pub struct Configuration<'a> {
    pub run: &'a RunLine,
    /// The RUN line whose tool writes what is checked. It is an earlier one where the output goes
    /// through a file.
    pub producer: &'a RunLine,
    pub filecheck: &'a Command,
}

/// One for each RUN line with a FileCheck, in order.
pub fn configurations(runs: &[RunLine]) -> Vec<Configuration<'_>> {
    let mut last_tool = None;
    let with_filecheck = runs.iter().filter_map(|run| {
        if run.tool().program != "FileCheck" {
            last_tool = Some(run);
        }
        let filecheck = run.script.find("FileCheck")?;
        Some(Configuration { run, producer: last_tool.unwrap_or(run), filecheck })
    });
    with_filecheck.collect()
}

impl Configuration<'_> {
    pub fn options(&self) -> Result<filecheck::Options, Error> {
        filecheck::Options::from_command(self.filecheck)
            .map_err(|error| Error { line: self.run.line, ..error })
    }

    /// Whether the checks describe code that llc writes, and not its messages or another tool's.
    pub fn checks_code(&self) -> bool {
        let llc = self.producer.tool();
        let file = llc.values_of("o").last().filter(|file| *file != "-").or(llc.output.as_deref());
        let reads_it =
            match file {
                Some(file) => {
                    let mut inputs = self.filecheck.values_of("input-file");
                    inputs.next().or(self.filecheck.input.as_deref()) == Some(file)
                }
                None => self.run.script.commands.windows(2).any(|pair| {
                    std::ptr::eq(&pair[0], llc) && std::ptr::eq(&pair[1], self.filecheck)
                }),
            };
        let is_text = llc.values_of("filetype").all(|kind| kind == "asm");
        llc.program == "llc" && !llc.is_negated && reads_it && is_text
    }

    /// Whether llc stops early, and so writes MIR in place of assembly.
    pub fn writes_mir(&self) -> bool {
        let options = ["run-pass", "passes", "stop-after", "stop-before"];
        options.into_iter().any(|name| self.producer.values_of(name).next().is_some())
    }
}
