//! Writes a function's blocks, with the source's comments and blank lines where they were.

use std::fmt::Write;
use std::iter::Peekable;
use std::slice;

use crate::{Block, Function, Instruction, Span};

impl Function {
    pub(super) fn write_body(&self, out: &mut String) {
        let mut writer = BodyWriter { function: self, out, trivia: self.trivia.iter().peekable() };
        for block in &self.blocks {
            writer.write_block(block);
        }
        writer.write_trivia_before(u32::MAX);
    }
}

struct BodyWriter<'a> {
    function: &'a Function,
    out: &'a mut String,
    trivia: Peekable<slice::Iter<'a, Span>>,
}

impl BodyWriter<'_> {
    fn write_block(&mut self, block: &Block) {
        if block.label.is_empty() {
            self.indent(0);
            let _ = writeln!(self.out, "bb.{}:", block.number);
        } else {
            self.repeat(block.label, 0);
        }
        let mut lists: Vec<Span> =
            block.successor_lines.iter().chain(&block.live_in_lines).copied().collect();
        lists.sort_by_key(|list| list.start);
        for list in lists {
            self.repeat(list, 1);
        }
        if block.live_in_lines.is_empty() && !block.live_ins.is_empty() {
            self.indent(1);
            write_live_ins(block, self.out);
        }

        let instructions = &self.function.instructions[block.instructions()];
        for (index, instruction) in instructions.iter().enumerate() {
            let is_continued = instructions.get(index + 1).is_some_and(Instruction::is_bundled);
            let is_member = instruction.bundled && index > 0;
            self.write_instruction(
                instruction,
                1 + usize::from(is_member),
                is_continued && !is_member,
            );
            if is_member && !is_continued {
                self.close_bundle(instruction);
            }
        }
    }

    fn write_instruction(&mut self, instruction: &Instruction, depth: usize, opens_bundle: bool) {
        let is_rewritten = self.function.needs_rewriting(instruction);
        let (before, after) = self.surroundings(instruction.span);
        self.write_trivia_before(instruction.span.start);
        self.start_line(before, depth);
        if is_rewritten {
            self.function.write_instruction(instruction, self.out);
        } else {
            self.function.repeat_instruction(instruction, self.out);
        }
        match (opens_bundle, after.trim_start().strip_prefix('{')) {
            (true, Some(rest)) if is_comment(rest) => self.out.push_str(after),
            (true, _) => self.out.push_str(" {"),
            (false, _) if is_comment(after) => self.out.push_str(after),
            (false, _) => {}
        }
        self.out.push('\n');
    }

    /// Repeats the line of the `}` if it follows `last` in the source.
    fn close_bundle(&mut self, last: &Instruction) {
        let text = self.function.source.text();
        let mut start = self.function.source.line_around(last.span.end).range().end + 1;
        if let Some(comments) = self.trivia.peek().filter(|run| run.range().start == start) {
            start = comments.range().end;
        }
        let rest = text.get(start..).filter(|_| !last.span.is_empty()).unwrap_or("");
        let brace = start + rest.len() - rest.trim_start_matches([' ', '\t']).len();
        if !rest.is_empty() && text[brace..].starts_with('}') {
            self.repeat(Span::new(brace, brace + 1), 1);
        } else {
            self.indent(1);
            self.out.push_str("}\n");
        }
    }

    /// Writes `span` as a line, with the indentation and the comment that it had.
    fn repeat(&mut self, span: Span, depth: usize) {
        let (before, after) = self.surroundings(span);
        self.write_trivia_before(span.start);
        self.start_line(before, depth);
        self.out.push_str(self.function.text(span));
        self.out.push_str(if is_comment(after) { after } else { "" });
        self.out.push('\n');
    }

    fn write_trivia_before(&mut self, offset: u32) {
        while let Some(run) = self.trivia.next_if(|run| run.start < offset) {
            self.out.push_str(self.function.text(*run));
        }
    }

    fn start_line(&mut self, before: Option<&str>, depth: usize) {
        match before {
            Some(indentation) => self.out.push_str(indentation),
            None => self.indent(depth),
        }
    }

    fn indent(&mut self, depth: usize) {
        self.out.extend(std::iter::repeat_n(' ', self.function.body_indent + 2 * depth));
    }
}

impl<'a> BodyWriter<'a> {
    /// The indentation of `span`, if it starts its line, and the rest of that line.
    fn surroundings(&self, span: Span) -> (Option<&'a str>, &'a str) {
        if span.is_empty() {
            return (None, "");
        }
        let source = &self.function.source;
        let line = source.line_around(span.start);
        let before = source.slice(Span { start: line.start, end: span.start });
        (
            Some(before).filter(|text| text.trim_ascii().is_empty()),
            source.slice(Span { start: span.end, end: line.end }),
        )
    }
}

pub(super) fn write_live_ins(block: &Block, out: &mut String) {
    for (index, live_in) in block.live_ins.iter().enumerate() {
        let _ = write!(out, "{} ${}", if index == 0 { "liveins:" } else { "," }, live_in.register);
        if let Some(lanes) = live_in.lanes {
            let _ = write!(out, ":0x{lanes:016X}");
        }
    }
    out.push('\n');
}

fn is_comment(text: &str) -> bool {
    matches!(text.trim_ascii_start().bytes().next(), None | Some(b';'))
}
