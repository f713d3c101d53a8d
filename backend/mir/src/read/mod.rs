//! Reads a `.mir` file: YAML documents that hold LLVM IR or one machine function each.
//!
//! The bulk of a file is its IR, its register tables and its bodies. Those are read line by line
//! here, and only the small remaining keys go through the YAML parser.

mod body;
mod builder;
mod cursor;
pub(crate) mod dump;
mod finish;
mod header;
mod instruction;
pub(crate) mod ir;
mod lines;
mod operand;
mod reader;
mod target;

use std::sync::Arc;

pub use self::builder::Builder;
pub(crate) use self::finish::implied_successors;
use self::lines::{Line, Lines};
use self::reader::FunctionReader;
use crate::diagnostic::excerpt;
use crate::ir::IrModule;
use crate::{Diagnostic, Diagnostics, Limit, Module, Position, Severity, Source, Span};

/// Reads all that it can of `text`. Problems become diagnostics of the module or its functions.
pub fn read(text: impl Into<String>) -> Module {
    let mut text = text.into();
    let mut diagnostics = Diagnostics::default();
    if text.len() > Source::MAX_INPUT_BYTES {
        let message = "The file has 512 MiB or more, which is too much to read.";
        diagnostics
            .add(Severity::Error, |error| Diagnostic::new(error, Position::start_of(1), message));
        text.clear();
    }
    let source = Arc::new(Source::new(text));
    let mut lines = Lines::new(source.text());
    let mut ir = IrModule::default();
    let mut readers = Vec::new();
    let mut stray_lines: Vec<Span> = Vec::new();

    while let Some(line) = lines.peek() {
        if header::starts_function(&line) {
            let mut reader = FunctionReader::new(&source, line.number);
            reader.read_document(&mut lines);
            readers.push(reader);
            if let Err(limit) = Limit::FUNCTIONS.check(readers.len()) {
                let position = Position::start_of(line.number);
                let error = Diagnostic::new(Severity::Error, position, limit.refusal());
                return Module::new(Arc::clone(&source), Vec::new(), vec![error]);
            }
            continue;
        }
        lines.next();
        if starts_ir(&line) {
            ir = ir::read(&mut lines);
        } else if !line.is_blank_or_comment() && !line.is_document_marker() {
            match stray_lines.last_mut() {
                Some(run) if run.end as usize == line.start => run.end = line.end as u32,
                _ => {
                    stray_lines.push(Span::new(line.start, line.end));
                    diagnostics.add(Severity::Note, |note| stray_text(note, &line));
                }
            }
        }
    }

    let target = target::decide(&readers, ir.triple.as_deref());
    let ir = Arc::new(ir);
    let functions = readers.into_iter().map(|reader| reader.finish(target, &ir)).collect();
    Module {
        source: Arc::clone(&source),
        functions,
        diagnostics: diagnostics.finish(),
        stray_lines,
    }
}

/// Reads the blocks or instructions of one function, as if under `body: |`. Their line numbers
/// start at 4, after `name: body` and `tracksRegLiveness: true`.
pub fn read_body(body: &str) -> Module {
    let lines = body.lines().map(|line| format!("  {}\n", line.trim_start()));
    read(format!("name: body\ntracksRegLiveness: true\nbody: |\n{}", lines.collect::<String>()))
}

fn starts_ir(line: &Line) -> bool {
    line.text.strip_prefix("---").is_some_and(|rest| rest.trim_start().starts_with('|'))
}

fn stray_text(severity: Severity, line: &Line) -> Diagnostic {
    let message = format!("Skipped text that is outside any function: {}", excerpt(line.content()));
    Diagnostic::new(severity, Position::start_of(line.number), message)
}
