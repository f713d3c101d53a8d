//! Reads one instruction: `defs = flags OPCODE operands, annotations :: memory operands`.

use mirscope_amdgpu::Opcode;

use super::cursor::{Cursor, Parsed};
use super::operand::starts_register;
use super::reader::FunctionReader;
use super::target::{Stranger, StrangerKind};
use crate::{Instruction, InstructionFlags, Limit, Operand, OperandKind, RegisterFlags};

impl<'a> FunctionReader<'a> {
    /// Leaves the operands in `self.operands`, also after an error.
    pub fn read_instruction(
        &mut self,
        cursor: &mut Cursor<'a>,
        instruction: &mut Instruction,
    ) -> Parsed<()> {
        if starts_register(cursor) {
            loop {
                let def = self.read_register_operand(cursor, RegisterFlags::DEF)?;
                self.add_operand(cursor, def)?;
                if !cursor.eat_token(",") {
                    break;
                }
            }
            cursor.expect("=", "`=` after the registers that are written")?;
        }
        self.read_opcode(cursor, instruction)?;
        cursor.skip_blanks();

        if instruction.is(Opcode::CFI_INSTRUCTION) {
            // Its registers are only named, not read.
            let start = cursor.offset;
            cursor.skip_balanced(|cursor| cursor.sees(", debug-location"))?;
            self.operands.push(Operand { kind: OperandKind::Other, span: cursor.span_from(start) });
            cursor.eat_token(",");
        }
        while !cursor.is_after_instruction() && !cursor.sees("::") {
            if !read_annotation(cursor, instruction)? {
                let operand = self.read_operand(cursor)?;
                self.add_operand(cursor, operand)?;
            }
            if !cursor.eat_token(",") {
                break;
            }
        }
        if cursor.eat_token("::") {
            let start = cursor.offset;
            if !cursor.sees("(") {
                return cursor.fail("a memory operand in parentheses");
            }
            cursor.skip_balanced(|_| false)?;
            instruction.memory = cursor.span_from(start);
        }
        if cursor.is_after_instruction() {
            Ok(())
        } else {
            cursor.fail("`,` or the end of the line")
        }
    }

    #[inline]
    fn add_operand(&mut self, cursor: &Cursor, operand: Operand) -> Parsed<()> {
        if self.operands.len() == Limit::OPERANDS_OF_ONE.most {
            return cursor.fail("no more than the limit of 65,000 operands in an instruction");
        }
        self.operands.push(operand);
        Ok(())
    }

    fn read_opcode(
        &mut self,
        cursor: &mut Cursor<'a>,
        instruction: &mut Instruction,
    ) -> Parsed<()> {
        loop {
            cursor.skip_blanks();
            let start = *cursor;
            let word = cursor.word();
            let Some(first) = word.bytes().next().filter(u8::is_ascii_alphabetic) else {
                return start.fail("an opcode");
            };
            if first.is_ascii_lowercase()
                && let Some(flag) = InstructionFlags::from_word(word)
            {
                instruction.flags |= flag;
                continue;
            }
            instruction.name = cursor.span_from(start.offset);
            instruction.opcode = Opcode::from_any_release(word);
            if instruction.opcode.is_none() {
                self.strangers.push(Stranger {
                    kind: StrangerKind::Opcode,
                    name: instruction.name,
                    line: cursor.line,
                });
            }
            return Ok(());
        }
    }
}

/// Reads what can follow the operands, such as `debug-location !9`, if one of those is next.
fn read_annotation(cursor: &mut Cursor, instruction: &mut Instruction) -> Parsed<bool> {
    if !matches!(cursor.peek(), Some(b'c' | b'd' | b'h' | b'm' | b'p')) {
        return Ok(false);
    }
    let mut after = *cursor;
    let keyword = after.word();
    let is_annotation = matches!(
        keyword,
        "debug-location"
            | "debug-instr-number"
            | "pre-instr-symbol"
            | "post-instr-symbol"
            | "heap-alloc-marker"
            | "pcsections"
            | "mmra"
            | "cfi-type"
            | "deactivation-symbol"
    );
    if !is_annotation {
        return Ok(false);
    }
    after.skip_blanks();
    let value = after.offset;
    after.skip_balanced(ends_operand)?;
    if keyword == "debug-location" {
        instruction.debug_location = after.span_from(value);
    } else {
        let earlier = Some(instruction.annotations).filter(|span| !span.is_empty());
        instruction.annotations =
            after.span_from(earlier.map_or(cursor.offset, |span| span.range().start));
    }
    *cursor = after;
    Ok(true)
}

pub(super) fn ends_operand(cursor: &Cursor) -> bool {
    cursor.sees(",") || cursor.sees("::")
}
