//! The verifier's reports, each put on the instruction that it is about.

use mirscope_mir::{Builder, Severity, Span};
use rustc_hash::FxHashMap;

use crate::lines::{Line, lines_at};

/// One `*** Bad machine code: ... ***` with the lines under it.
pub(super) struct Fault {
    pub line: u32,
    pub function: Span,
    message: String,
    block: Option<u32>,
    /// Its line in the report, and its text there with any slot index.
    instruction: Option<(u32, Span)>,
    details: Vec<String>,
}

const MOST_DETAILS: usize = 6;

impl Fault {
    pub fn new(line: u32, message: &str) -> Self {
        let message = message.trim_end_matches(['*', ' ', '.']).to_owned();
        let details = Vec::new();
        Self { line, function: Span::EMPTY, message, block: None, instruction: None, details }
    }

    /// Whether `line` is still a part of the report.
    pub fn take(&mut self, line: Line) -> bool {
        let line = line.trimmed();
        let ends = ["***", "#", "LLVM ERROR", "fatal error"];
        if line.text.is_empty() || ends.iter().any(|end| line.text.starts_with(end)) {
            return false;
        }
        let item = line.text.strip_prefix("- ").and_then(|item| item.split_once(':'));
        match item.map(|(key, value)| (key, line.keep(value).trimmed())) {
            Some(("function", name)) => self.function = name.span(),
            Some(("basic block", block)) => self.block = block_number(block.text),
            Some(("instruction", text)) => self.instruction = Some((line.number, text.span())),
            _ if self.details.len() == MOST_DETAILS => {}
            Some((key, value)) if key.starts_with("operand") || key.ends_with("register") => {
                self.details.push(format!("{key} is {}", value.text))
            }
            Some(_) => {}
            None => self.details.push(line.text.trim_end_matches('.').to_owned()),
        }
        true
    }

    /// The instruction as the report quotes it.
    pub fn quoted<'a>(&self, text: &'a str) -> Option<Line<'a>> {
        let (number, span) = self.instruction?;
        lines_at(text, span, number).next()
    }

    fn describe(&self) -> String {
        let details = self.details.iter().map(|detail| format!("; {detail}"));
        format!("LLVM's verifier: {}{}.", self.message, details.collect::<String>())
    }
}

/// Puts each fault on its instruction among `code`, else on its block, else on its own report.
pub(super) fn mark<'a>(
    builder: &mut Builder,
    text: &'a str,
    faults: &[Fault],
    code: impl Iterator<Item = Line<'a>>,
) {
    let mut places: FxHashMap<_, (Line, usize)> = FxHashMap::default();
    let mut block = None;
    for line in code {
        let is_label = line.without_slot_index().text.starts_with("bb.");
        if is_label {
            block = block_number(line.without_slot_index().text);
        }
        let key = (block, (!is_label).then(|| identity(line)));
        places.entry(key).or_insert((line.without_slot_index(), 0)).1 += 1;
    }
    for fault in faults {
        let quoted = fault.quoted(text);
        let found = |instruction| places.get(&(fault.block, instruction)).copied();
        let place = quoted.and_then(|quoted| found(Some(identity(quoted)))).or_else(|| found(None));
        let (line, offset) = (place.map(|(line, _)| line).or(quoted))
            .map_or((fault.line, fault.function.range().start), |line| (line.number, line.start));
        builder.report(Severity::Warning, line, offset, || match place {
            Some((_, count @ 2..)) => format!(
                "{} The block has this instruction {count} times, and the first is marked.",
                fault.describe()
            ),
            _ => fault.describe(),
        });
    }
}

/// The slot index if there is one, since that is unique. Otherwise the text up to any metadata,
/// which a report numbers differently.
fn identity<'a>(line: Line<'a>) -> &'a str {
    let (line, code) = (line.trimmed(), line.without_slot_index());
    match line.text[..code.start - line.start].trim_end() {
        "" => code.text.split(['!', ';', '{']).next().unwrap_or_default().trim_end(),
        index => index,
    }
}

fn block_number(text: &str) -> Option<u32> {
    text.split_once("bb.")?.1.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok()
}
