//! The listing: each instruction's text and place, and the notes that go between them.

use mirscope_analysis::{Analysis, InstructionKind};
use mirscope_mir::{Diagnostic, Function, SourceLine, SourceLocation};
use schemars::JsonSchema;
use serde::Serialize;

use super::distinct::Distinct;
use crate::chart::numbering::Numbering;

#[derive(Serialize, JsonSchema)]
pub struct Code<'a> {
    pub text: Vec<&'a str>,
    pub line: Vec<u32>,
    /// An index into `origins` for each instruction. Empty without debug info.
    pub origin: Vec<Option<u32>>,
    /// Places in the program's source.
    pub origins: Vec<String>,
    /// The members of bundles, without their heads.
    pub bundled: Vec<u32>,
    pub spills: Vec<u32>,
    pub reloads: Vec<u32>,
}

/// A finding or a read error.
#[derive(Serialize, JsonSchema)]
pub struct Note<'a> {
    #[serde(flatten)]
    pub diagnostic: &'a Diagnostic,
    /// The line that it is about, unless the listing has that line already.
    pub text: Option<&'a str>,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a Function, analysis: &Analysis, numbering: &Numbering) -> Self {
        use InstructionKind::{Reload, SgprReload, SgprSpill, Spill};
        let instructions = || numbering.indices().map(|index| &function.instructions()[index]);
        let mut origins = Distinct::default();
        let origin: Vec<_> = instructions()
            .map(|instruction| {
                Some(origins.index_of(describe(function.source_location(instruction)?)?))
            })
            .collect();
        let origins = origins.into_values();
        Self {
            text: instructions().map(|instruction| function.text(instruction.span())).collect(),
            line: instructions().map(|instruction| instruction.line()).collect(),
            origin: if origins.is_empty() { Vec::new() } else { origin },
            origins,
            bundled: numbering.places_where(|index| function.instructions()[index].is_bundled()),
            spills: numbering.places_where(|at| matches!(analysis.kinds[at], Spill | SgprSpill)),
            reloads: numbering.places_where(|at| matches!(analysis.kinds[at], Reload | SgprReload)),
        }
    }

    /// The notes in source order.
    pub fn notes(
        &self,
        function: &'a Function,
        diagnostics: impl Iterator<Item = &'a Diagnostic>,
    ) -> Vec<Note<'a>> {
        let mut sorted: Vec<_> = diagnostics.collect();
        sorted.sort_by_key(|diagnostic| diagnostic.position);
        let mut lines = (1..).zip(function.source().text().lines()).peekable();
        let notes = sorted.into_iter().map(|diagnostic| {
            let line = diagnostic.position.line;
            while lines.next_if(|&(number, _)| number < line).is_some() {}
            let is_listed = self.line.binary_search(&line).is_ok()
                || function.blocks().binary_search_by_key(&line, |block| block.line()).is_ok();
            Note {
                diagnostic,
                text: lines.peek().filter(|_| !is_listed).map(|(_, text)| text.trim()),
            }
        });
        notes.collect()
    }
}

/// "attention.py:42", and for inlined code "attention.py:42 › standard.py:170".
fn describe(location: SourceLocation) -> Option<String> {
    let name = |SourceLine { file, line, .. }| match file {
        Some(path) => format!("{}:{line}", path.rsplit(['/', '\\']).next().unwrap_or(path)),
        None => format!("line {line}"),
    };
    // Line 0 is how debug info says that code belongs to no line.
    let lines = location.inlined_at.into_iter().chain([location.innermost]);
    let names: Vec<_> = lines.filter(|place| place.line != 0).map(name).collect();
    (!names.is_empty()).then(|| names.join(" › "))
}
