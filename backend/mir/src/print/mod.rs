//! Writes MIR that llc reads, repeating the source wherever it still holds.

mod body;
mod canonical;
mod instruction;
mod other_definitions;
mod standalone;

use crate::header::Entry;
use crate::{Constraint, Function, Module, Span, StackSlot, VirtualName};

impl Module {
    /// The whole file, with each function as it is now.
    pub fn print(&self) -> String {
        if self.functions.iter().any(|function| function.span.is_empty()) {
            return standalone::print(self.functions.iter());
        }
        self.print_functions(
            self.functions.iter().map(|function| (function.span, Some(function))),
            Vec::new(),
        )
    }

    /// The file with `function` in place of the one that it was made from, and without the others or
    /// their LLVM IR.
    pub fn print_only(&self, function: &Function) -> String {
        if function.span.is_empty() {
            return standalone::print([function].into_iter());
        }
        let spans = self.functions.iter().map(|original| original.span);
        self.print_functions(
            spans.map(|span| (span, Some(function).filter(|kept| kept.span == span))),
            other_definitions::cuts(function),
        )
    }

    fn print_functions<'a>(
        &self,
        functions: impl Iterator<Item = (Span, Option<&'a Function>)>,
        mut cuts: Vec<(Span, &str)>,
    ) -> String {
        let text = self.source.text();
        let mut out = String::with_capacity(text.len() + text.len() / 8);
        cuts.extend(self.stray_lines.iter().map(|&line| (line, "")));
        cuts.sort_by_key(|(cut, _)| cut.range().start);
        let mut cuts = cuts.into_iter().peekable();
        let mut copy = |out: &mut String, mut from: usize, to: usize| {
            while let Some((cut, stand_in)) = cuts.next_if(|(cut, _)| cut.range().end <= to) {
                out.push_str(&text[from.min(cut.range().start)..cut.range().start]);
                out.push_str(stand_in);
                from = from.max(cut.range().end);
            }
            out.push_str(&text[from..to]);
        };

        let mut from = 0;
        for (span, function) in functions {
            let kept = out.len();
            copy(&mut out, from, span.range().start);
            from = span.range().end;
            match function {
                Some(function) => {
                    if kept > 0 && kept == out.len() {
                        out.push_str("---\n");
                    }
                    function.write(&mut out);
                }
                // llc takes an empty document for a function without a name.
                None => {
                    out.truncate(start_of_opening_marker(&out, kept));
                    from += text[from..]
                        .split_inclusive('\n')
                        .next()
                        .filter(|line| line.starts_with("..."))
                        .map_or(0, str::len);
                }
            }
        }
        copy(&mut out, from, text.len());
        out
    }
}

/// Where the last `---` line at or after `from` starts, unless it opens the IR.
fn start_of_opening_marker(text: &str, from: usize) -> usize {
    let mut start = text.len();
    for line in text[from..].split_inclusive('\n').rev() {
        start -= line.len();
        if line.starts_with("---") {
            return if line.contains('|') { text.len() } else { start };
        }
    }
    text.len()
}

impl Function {
    fn write(&self, out: &mut String) {
        let table = self.updated_register_table();
        for entry in &self.header.entries {
            match (self.text(entry.key), &table) {
                ("registers", Some(table)) => out.push_str(table),
                ("machineFunctionInfo", _) => self.write_info(entry, out),
                ("body", _) => {
                    if self.find_entry("registers").is_none() {
                        out.extend(table.as_deref());
                    }
                    out.push_str(self.entry_text(entry));
                    self.write_body(out);
                }
                _ => out.push_str(self.entry_text(entry)),
            }
            if !out.ends_with('\n') {
                out.push('\n');
            }
        }
    }

    /// llc numbers the stack objects that it prints anew, but not `scavengeFI`, and then rejects
    /// its own file. Without the line it finds a slot again when it needs one.
    fn write_info(&self, entry: &Entry, out: &mut String) {
        let id =
            self.info("scavengeFI").and_then(|name| name.strip_prefix("%stack.")?.parse().ok());
        let is_dangling =
            id.is_some_and(|id| self.stack_object(StackSlot { fixed: false, id }).is_none());
        let lines = self.entry_text(entry).split_inclusive('\n');
        out.extend(
            lines.filter(|line| !(is_dangling && line.trim_start().starts_with("scavengeFI:"))),
        );
    }

    /// A new `registers:` entry, if a class in the old one has changed or the body no longer gives
    /// one that it needs.
    fn updated_register_table(&self) -> Option<String> {
        let undeclared = self.registers_without_inline_class();
        let is_stale = |index: usize| {
            let register = &self.virtuals[index];
            if register.in_table { register.changed } else { undeclared[index] }
        };
        if !(0..self.virtuals.len()).any(is_stale) {
            return None;
        }

        let indent = self.header.indent;
        let old = self.find_entry("registers").map_or("", |entry| self.entry_text(entry));
        let mut old_entries = old.split("- { id: ").skip(1);
        let mut table = format!("{:indent$}registers:\n", "");
        for (index, register) in self.virtuals.iter().enumerate() {
            let VirtualName::Numbered(number) = register.name else { continue };
            if register.constraint == Constraint::Unknown
                || !(register.in_table || undeclared[index])
            {
                continue;
            }
            let class = self.constraint_name(crate::VirtualId(index as u32)).unwrap_or("_");
            let start = format!("{number}, class: ");
            // The rest of the old entry has the register's hint and flags.
            let old_entry = register.in_table.then(|| old_entries.next()).flatten();
            let old_rest = old_entry.and_then(|entry| entry.strip_prefix(&start));
            let rest =
                old_rest.and_then(|rest| rest.get(rest.find([',', ' ', '}'])?..=rest.find('}')?));
            table += &format!("{:indent$}  - {{ id: {start}{class}{}\n", "", rest.unwrap_or(" }"));
        }
        Some(table)
    }

    /// For each virtual register, whether the body names it but never with its class.
    fn registers_without_inline_class(&self) -> Vec<bool> {
        let mut is_named = vec![false; self.virtuals.len()];
        let mut has_class = is_named.clone();
        for instruction in &self.instructions {
            let is_rewritten = self.needs_rewriting(instruction);
            for operand in instruction.operands() {
                let Some((register, id)) = operand
                    .as_register()
                    .and_then(|register| Some((register, register.as_virtual()?)))
                else {
                    continue;
                };
                is_named[id.index()] = true;
                if !has_class[id.index()] && !self.virtual_register(id).in_table {
                    has_class[id.index()] = if is_rewritten {
                        self.shows_class(operand, register)
                    } else {
                        self.text(operand.span).contains(':')
                    };
                }
            }
        }
        std::iter::zip(is_named, has_class)
            .map(|(is_named, has_class)| is_named && !has_class)
            .collect()
    }
}
