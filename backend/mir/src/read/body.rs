//! Reads a body: block labels, their successors and live-ins, and the braces of bundles.

use mirscope_amdgpu::{Opcode, PhysicalRegister};

use super::cursor::{Cursor, Parsed};
use super::lines::{Line, Lines};
use super::reader::{FunctionReader, ListedSuccessor};
use super::target::{Stranger, StrangerKind};
use crate::{Block, BlockId, Instruction, LiveIn, Severity, Span};

impl<'a> FunctionReader<'a> {
    /// Reads the lines under `body: |`, whose key is indented by `key_indent`.
    pub fn read_body(&mut self, lines: &mut Lines<'a>, key_indent: usize) {
        let mut first_indent = None;
        let is_within = |line: &Line, first_indent: Option<usize>| {
            if line.indent() > key_indent || line.is_blank_or_comment() {
                return true;
            }
            // Copying often loses the indentation, and then only a function's key ends the body.
            let is_flat = first_indent.is_some_and(|indent| indent <= key_indent);
            let is_code = |key| is_flat && matches!(key, "successors" | "liveins");
            !line.ends_document() && line.key().is_none_or(is_code)
        };
        while let Some(line) = lines.next_if(|line| is_within(line, first_indent)) {
            let mut cursor = Cursor::new(self.text, &line);
            cursor.skip_blanks();
            if cursor.is_at_end() || cursor.sees("#") {
                self.keep_trivia(&line);
                continue;
            }
            first_indent.get_or_insert_with(|| line.indent());
            self.read_body_line(&mut cursor);
        }
        self.function.body_indent = first_indent.unwrap_or(key_indent + 2);
    }

    fn keep_trivia(&mut self, line: &Line) {
        match self.function.trivia.last_mut() {
            Some(run) if run.end as usize == line.start => run.end = line.end as u32,
            _ => self.function.trivia.push(Span::new(line.start, line.end)),
        }
    }

    pub fn read_body_line(&mut self, cursor: &mut Cursor<'a>) {
        if self.check_size().is_err() {
            return;
        }
        cursor.skip_blanks();
        if let Err(error) = self.read_items(cursor) {
            let text = self.text;
            self.report(Severity::Error, cursor.line, error.offset, || error.describe(text));
        }
    }

    fn read_items(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        // As in `BUNDLE { S_NOP 0 }`. With more, a limit on lines would be none on instructions.
        const MOST_ON_A_LINE: usize = 3;
        for _ in 0..MOST_ON_A_LINE {
            if cursor.is_at_end() {
                break;
            } else if cursor.sees("bb.") {
                self.read_label(cursor)?;
            } else if cursor.sees("successors:") {
                self.read_successors(cursor)?;
            } else if cursor.sees("liveins:") {
                self.read_live_ins(cursor)?;
            } else if cursor.sees("}") {
                if !std::mem::take(&mut self.in_bundle) {
                    return cursor.fail("an instruction, since no bundle is open");
                }
                cursor.eat("}");
            } else {
                self.read_instruction_into_block(cursor)?;
            }
            cursor.skip_blanks();
        }
        if cursor.is_at_end() { Ok(()) } else { cursor.fail("the end of the line") }
    }

    fn read_instruction_into_block(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.offset;
        let mut instruction = Instruction::blank(cursor.line);
        let outcome = self.read_instruction(cursor, &mut instruction);
        if outcome.is_err() {
            cursor.skip_to_end();
            instruction.unread = true;
        }
        instruction.span = cursor.span_from(start);
        self.operand_count += self.operands.len();
        instruction.operands = self.operands.drain(..).collect();
        instruction.bundled = self.in_bundle;
        // A dump has the source location as a comment, and the brace after that.
        self.in_bundle |=
            cursor.eat("{") || instruction.is(Opcode::BUNDLE) && cursor.ends_with("{");
        self.current_block(cursor.line).instructions.end += 1;
        self.function.instructions.push(instruction);
        outcome
    }

    /// Code before any label is a block of its own, as in a body pasted from its middle.
    pub fn current_block(&mut self, line: u32) -> &mut Block {
        if self.function.blocks.is_empty() {
            self.function.blocks.push(Block::new(0, line, Span::EMPTY, 0));
        }
        let last = self.function.blocks.len() - 1;
        &mut self.function.blocks[last]
    }

    fn read_label(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.offset;
        cursor.eat("bb.");
        let number = cursor.number("the block's number")?;
        let outcome = cursor
            .skip_balanced(|cursor| cursor.sees(":"))
            .and_then(|()| cursor.expect(":", "`:` after the block's name"));
        if std::mem::take(&mut self.in_bundle) {
            self.report(Severity::Error, cursor.line, start, || {
                "The bundle before this block has no `}`.".into()
            });
        }
        let id = BlockId(self.function.blocks.len() as u32);
        let first = *self.function.block_by_number.entry(number).or_insert(id);
        if first != id {
            let line = self.function.block(first).line;
            self.report(Severity::Error, cursor.line, start, || {
                format!("bb.{number} is already on line {line}.")
            });
        }
        let first_instruction = self.function.instructions.len() as u32;
        self.function.blocks.push(Block::new(
            number,
            cursor.line,
            cursor.span_from(start),
            first_instruction,
        ));
        outcome
    }

    fn read_successors(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        self.current_block(cursor.line);
        let from = self.function.blocks.len() - 1;
        let span = read_list(cursor, "successors:", |cursor| {
            let offset = cursor.offset;
            self.operand_count += 1;
            cursor.expect("%bb.", "a block such as `%bb.1`")?;
            let number = cursor.number("the block's number")?;
            cursor.word();
            let mut probability = None;
            if cursor.eat_token("(") {
                probability = Some(cursor.number("a branch probability")?);
                cursor.expect(")", "`)`")?;
            }
            self.listed_successors.push(ListedSuccessor {
                from,
                number,
                probability,
                line: cursor.line,
                offset,
            });
            Ok(())
        })?;
        self.current_block(cursor.line).successor_lines.push(span);
        Ok(())
    }

    fn read_live_ins(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let span = read_list(cursor, "liveins:", |cursor| {
            self.operand_count += 1;
            cursor.expect("$", "a physical register")?;
            let start = cursor.offset;
            let register = PhysicalRegister::from_name(cursor.register_name());
            let name = cursor.span_from(start);
            let lanes = cursor.eat_token(":").then(|| cursor.number("a lane mask")).transpose()?;
            match register {
                Some(register) => {
                    self.current_block(cursor.line).live_ins.push(LiveIn { register, lanes })
                }
                None => self.strangers.push(Stranger {
                    kind: StrangerKind::Register,
                    name,
                    line: cursor.line,
                }),
            }
            Ok(())
        })?;
        self.current_block(cursor.line).live_in_lines.push(span);
        Ok(())
    }
}

/// Reads `keyword` and the items after it, to the end of the line.
fn read_list<'a>(
    cursor: &mut Cursor<'a>,
    keyword: &str,
    mut read_item: impl FnMut(&mut Cursor<'a>) -> Parsed<()>,
) -> Parsed<Span> {
    let start = cursor.offset;
    cursor.eat_token(keyword);
    let mut has_more = !cursor.is_at_end();
    while has_more {
        read_item(cursor)?;
        has_more = cursor.eat_token(",");
    }
    if cursor.is_at_end() {
        Ok(cursor.span_from(start))
    } else {
        cursor.fail("`,` or the end of the line")
    }
}
