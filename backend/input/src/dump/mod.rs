//! Logs in which LLVM prints machine functions: `-print-after-all` and its like, and the reports
//! of the verifier.
//!
//! A log can have hundreds of megabytes, most of them repeats. Opening one only finds where each
//! function is printed, and which printings are the same. A printing is read when it is asked for.

mod function;
mod reserved;
mod scan;
mod stage;
mod verifier;

use std::sync::{Arc, OnceLock};

use mirscope_lit::RunLine;
use mirscope_mir::{Function, IrModule, Limit, Source, Span};
use rayon::prelude::*;

pub use self::stage::Stage;
use self::verifier::Fault;
use crate::lines::{has_line_starting, lines_at, starts_of};

pub struct Dump {
    source: Arc<Source>,
    printings: Vec<Printing>,
    histories: Vec<History>,
    /// The command that crashed, which LLVM prints with its stack trace.
    command: Option<RunLine>,
}

/// One time that the log prints a function.
pub struct Printing {
    pub stage: Stage,
    pub line: u32,
    /// An index into [`Dump::histories`].
    pub history: usize,
    /// The first of the function's printings that has this code, unless that is this one.
    pub repeats: Option<usize>,
    /// Such as `IsSSA, TracksLiveness`.
    properties: Span,
    /// The lines after the first.
    body: Span,
    is_complete: bool,
    faults: Vec<Fault>,
    function: OnceLock<Function>,
}

/// One function on its way through the passes.
pub struct History {
    pub name: String,
    /// Indices into [`Dump::printings`].
    pub printings: Vec<usize>,
    /// The last whole module that the log has before it, and the function's last `define` line.
    module: Option<Arc<LoggedModule>>,
    definition: Option<Span>,
}

struct LoggedModule {
    span: Span,
    ir: OnceLock<Arc<IrModule>>,
}

const FUNCTION_START: &str = "# Machine code for function ";
const FAULT_START: &str = "*** Bad machine code: ";

impl Dump {
    /// In the order of the log.
    pub fn printings(&self) -> &[Printing] {
        &self.printings
    }

    pub fn histories(&self) -> &[History] {
        &self.histories
    }

    /// Whether the log ends in LLVM's report of a crash.
    pub fn has_crashed(&self) -> bool {
        self.command.is_some()
    }

    /// Reads a printing without keeping the result.
    pub fn read(&self, printing: usize) -> Function {
        function::read(self, &self.printings[printing])
    }

    pub(crate) fn function(&self, printing: usize) -> &Function {
        self.printings[printing].function.get_or_init(|| self.read(printing))
    }

    pub(crate) fn new(source: Arc<Source>) -> Result<Self, Limit> {
        let mut dump = scan::scan(source)?;
        dump.find_repeats();
        Ok(dump)
    }

    fn find_repeats(&mut self) {
        let pairs: Vec<_> =
            self.histories.iter().flat_map(|history| history.printings.windows(2)).collect();
        let same: Vec<_> = pairs
            .into_par_iter()
            .filter(|pair| self.is_same(&self.printings[pair[0]], &self.printings[pair[1]]))
            .map(|pair| (pair[0], pair[1]))
            .collect();
        for (before, after) in same {
            self.printings[after].repeats = self.printings[before].repeats.or(Some(before));
        }
    }

    /// Line for line the same, but for slot indexes.
    fn is_same(&self, before: &Printing, after: &Printing) -> bool {
        let is_plain = |printing: &Printing| printing.is_complete && printing.faults.is_empty();
        let tracks = |printing| self.has_property(printing, "TracksLiveness");
        let code = |printing: &Printing| {
            lines_at(self.source.text(), printing.body, 0)
                .map(|line| line.without_slot_index().text)
        };
        is_plain(before)
            && is_plain(after)
            && tracks(before) == tracks(after)
            && (self.source.slice(before.body) == self.source.slice(after.body)
                || code(before).eq(code(after)))
    }

    fn has_property(&self, printing: &Printing, name: &str) -> bool {
        self.source.slice(printing.properties).split(',').any(|known| known.trim() == name)
    }

    fn ir(&self, history: &History) -> Option<Arc<IrModule>> {
        let read = |span| Arc::new(IrModule::read(self.source.text(), span));
        let module = history.module.as_ref();
        module
            .map(|module| Arc::clone(module.ir.get_or_init(|| read(module.span))))
            .filter(|ir| ir.function(&history.name).is_some())
            .or_else(|| history.definition.map(read))
    }
}

/// Tests quote dumps in their comments, and a log can end with a `.mir` file.
pub(crate) fn is_dump(text: &str) -> bool {
    let is_followed_by_code = |start: &usize| {
        let mut after = text[*start..].lines().skip(1).map(str::trim);
        after.find(|line| !line.is_empty()).is_some_and(|line| !line.starts_with(['#', ';']))
    };
    let first = (starts_of(text, FUNCTION_START).take(8).find(is_followed_by_code))
        .or_else(|| starts_of(text, "+# Machine code for function ").next())
        .or_else(|| starts_of(text, FAULT_START).next());
    first.is_some_and(|start| {
        !has_line_starting(&text[..start], "body:") && !text[..start].contains(" RUN: ")
            || text[..start].contains("*** IR Dump ")
    })
}
