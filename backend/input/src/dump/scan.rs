//! Goes through a log once, and finds its printings and what stands around them.

use std::sync::{Arc, OnceLock};

use mirscope_lit::RunLine;
use mirscope_mir::{Limit, Source, Span};
use rustc_hash::FxHashMap;

use super::stage::{self, Heading, Stage};
use super::verifier::Fault;
use super::{Dump, FAULT_START, FUNCTION_START, History, LoggedModule, Printing};
use crate::lines::{Line, all_lines};

/// Each printing looks through it.
const LONGEST_COMMAND: usize = 1 << 16;

pub(super) fn scan(source: Arc<Source>) -> Result<Dump, Limit> {
    let mut scanner = Scanner::default();
    let text = source.text();
    for line in all_lines(text) {
        scanner.take(text, line);
        Limit::FUNCTIONS.check(scanner.printings.len())?;
    }
    scanner.file_fault(text);
    scanner.end_section(text.len());
    let Scanner { mut printings, histories, command, passes, .. } = scanner;
    for (history, passes) in histories.iter().zip(&passes) {
        let last = history.printings.last().map(|last| source.slice(printings[*last].properties));
        let is_allocated = last.is_some_and(|properties| properties.contains("NoVRegs"));
        for (printing, run) in stage::tell_runs_apart(passes, is_allocated) {
            printings[printing].stage.run = Some(run);
        }
    }
    Ok(Dump { source: Arc::clone(&source), printings, histories, command })
}

#[derive(Default)]
struct Scanner<'a> {
    printings: Vec<Printing>,
    histories: Vec<History>,
    /// For each history, every pass that the log names, with its printing if it has one.
    passes: Vec<Vec<(Stage, Option<usize>)>>,
    latest_history: FxHashMap<&'a str, usize>,
    command: Option<RunLine>,
    /// What the lines just before say about the next printing.
    heading: Option<Stage>,
    section: Section,
    module: Option<Arc<LoggedModule>>,
    definitions: FxHashMap<&'a str, Span>,
    fault: Option<Fault>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Other,
    Function,
    Module {
        start: usize,
    },
}

impl<'a> Scanner<'a> {
    fn take(&mut self, text: &'a str, whole: Line<'a>) {
        if self.fault.as_mut().is_some_and(|fault| fault.take(whole)) {
            return;
        }
        self.file_fault(text);
        // -print-changed=diff marks each line.
        let line = whole.keep(whole.text.strip_prefix('+').unwrap_or(whole.text)).trimmed();
        match line.text.as_bytes().first() {
            Some(b'#' | b'*' | b';') => self.take_marker(text, line, whole.start),
            Some(b'd') if line.text.starts_with("define ") => {
                let name = line.text.split_once('@').and_then(|(_, rest)| rest.split_once('('));
                self.definitions
                    .extend(name.map(|(name, _)| (name.trim_matches('"'), line.span())));
            }
            Some(b'0') if self.section != Section::Function => {
                if let Some((_, command)) = line.text.split_once("Program arguments: ")
                    && command.len() <= LONGEST_COMMAND
                {
                    self.command = Some(RunLine::new(line.number, command.into()));
                }
            }
            _ => {}
        }
    }

    fn take_marker(&mut self, text: &'a str, line: Line<'a>, start: usize) {
        if let Some(rest) = line.text.strip_prefix(FUNCTION_START) {
            self.end_section(start);
            let (name, properties) = rest.rsplit_once(':').unwrap_or((rest, ""));
            self.add_printing(text, name, line.keep(properties));
            self.section = Section::Function;
        } else if line.text.starts_with("# End machine code") && self.section == Section::Function {
            self.end_section(start);
            self.printings.last_mut().into_iter().for_each(|last| last.is_complete = true);
        } else if let Some(message) = line.text.strip_prefix(FAULT_START) {
            self.end_section(start);
            self.fault = Some(Fault::new(line.number, message));
        } else if line.text.starts_with("; ModuleID") {
            self.end_section(start);
            self.section = Section::Module { start };
        } else if let Some(heading) = Heading::read(line.text) {
            self.end_section(start);
            match heading.omitted_function.and_then(|name| self.latest_history.get(name)) {
                Some(history) => self.passes[*history].push((heading.stage, None)),
                None if heading.omitted_function.is_none() => self.heading = Some(heading.stage),
                None => {}
            }
        }
    }

    fn end_section(&mut self, end: usize) {
        match (std::mem::take(&mut self.section), self.printings.last_mut()) {
            (Section::Function, Some(last)) => last.body.end = last.body.start.max(end as u32),
            (Section::Module { start }, _) => {
                let module = LoggedModule { span: Span::new(start, end), ir: OnceLock::new() };
                self.module = Some(Arc::new(module));
            }
            _ => {}
        }
    }

    fn add_printing(&mut self, text: &'a str, name: &'a str, properties: Line) {
        let is_ssa = |properties: &str| properties.contains("IsSSA");
        // No pass goes back to SSA, so that is the function being compiled once more.
        let continued = self.latest_history.get(name).copied().filter(|history| {
            let last = self.histories[*history].printings.last();
            let was_ssa = |last: &usize| is_ssa(&text[self.printings[*last].properties.range()]);
            !is_ssa(properties.text) || last.is_some_and(was_ssa)
        });
        let history = continued.unwrap_or_else(|| self.add_history(name));
        let stage = self.heading.take().unwrap_or_default();
        self.histories[history].printings.push(self.printings.len());
        self.passes[history].push((stage.clone(), Some(self.printings.len())));
        let end = properties.span().range().end;
        let body = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
        self.printings.push(Printing {
            stage,
            line: properties.number,
            history,
            repeats: None,
            properties: properties.span(),
            body: Span::new(body, body),
            is_complete: false,
            faults: Vec::new(),
            function: OnceLock::new(),
        });
    }

    fn add_history(&mut self, name: &'a str) -> usize {
        self.latest_history.insert(name, self.histories.len());
        self.passes.push(Vec::new());
        self.histories.push(History {
            name: name.to_owned(),
            printings: Vec::new(),
            module: self.module.clone(),
            definition: self.definitions.get(name).copied(),
        });
        self.histories.len() - 1
    }

    /// Gives a finished report to the function's last printing, or to an empty one.
    fn file_fault(&mut self, text: &'a str) {
        let Some(fault) = self.fault.take() else { return };
        let name = &text[fault.function.range()];
        if !self.latest_history.contains_key(name) {
            let start = fault.function.range().start;
            self.add_printing(text, name, Line { number: fault.line, start, text: "" });
        }
        let history = &self.histories[self.latest_history[name]];
        if let Some(last) = history.printings.last() {
            self.printings[*last].faults.push(fault);
        }
    }
}
