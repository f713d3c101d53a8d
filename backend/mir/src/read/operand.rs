//! Reads one operand.

use mirscope_amdgpu::{PhysicalRegister, RegisterMask, SubRegister};

use super::cursor::{Cursor, Parsed};
use super::dump;
use super::instruction::ends_operand;
use super::reader::FunctionReader;
use super::target::{Stranger, StrangerKind};
use crate::{
    Constraint, Operand, OperandKind, Register, RegisterFlags, RegisterOperand, Severity,
    StackSlot, Type, VirtualId,
};

/// What starts with `%` but is not a register.
const REFERENCES: [&str; 8] = [
    "%bb.",
    "%stack.",
    "%fixed-stack.",
    "%subreg.",
    "%const.",
    "%jump-table.",
    "%ir.",
    "%ir-block.",
];

pub(super) fn starts_register(cursor: &Cursor) -> bool {
    let mut after = *cursor;
    match cursor.peek() {
        // A dump numbers the operands of inline assembly: `$0:[regdef:VGPR_32]`.
        Some(b'$') => after.eat("$") && !after.sees_digit(),
        Some(b'%') => {
            after.eat("%");
            after.sees_digit() || !REFERENCES.iter().any(|prefix| cursor.sees(prefix))
        }
        Some(b'a'..=b'z') => register_flag(after.word()).is_some(),
        Some(b'_') => after.word() == "_",
        _ => false,
    }
}

impl<'a> FunctionReader<'a> {
    pub fn read_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        if starts_register(cursor) {
            return self.read_register_operand(cursor, RegisterFlags::empty());
        }
        let start = cursor.offset;
        let kind = if cursor.sees_digit() {
            // Masks are often written as unsigned 64-bit numbers.
            OperandKind::Immediate(cursor.number::<u64>("a number of at most 64 bits")? as i64)
        } else if cursor.eat("-") {
            let magnitude = cursor.number::<u64>("a number of at most 64 bits")?;
            OperandKind::Immediate(magnitude.wrapping_neg() as i64)
        } else if cursor.eat("%bb.") {
            let number = cursor.number("the block's number")?;
            cursor.word();
            OperandKind::Block(number)
        } else if cursor.eat("%stack.") || cursor.eat("%fixed-stack.") {
            let fixed = cursor.offset - start > "%stack.".len();
            let id = cursor.number("the stack object's number")?;
            cursor.word();
            OperandKind::Stack(StackSlot { fixed, id })
        } else if cursor.eat("%subreg.") {
            self.read_sub_register(cursor).map_or(OperandKind::Other, OperandKind::SubRegisterIndex)
        } else {
            self.read_symbolic_operand(cursor)?
        };
        Ok(Operand { kind, span: cursor.span_from(start) })
    }

    fn read_symbolic_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<OperandKind> {
        let start = *cursor;
        let word = cursor.word();
        let name = cursor.span_from(start.offset);
        cursor.skip_blanks();
        let has_arguments = cursor.sees("(");
        let kind = match word {
            "" if matches!(cursor.peek(), Some(b'@' | b'&' | b'!' | b'%' | b'<')) => {
                OperandKind::Other
            }
            _ if word.starts_with('$') => OperandKind::Other,
            "" | "..." => return start.fail("an operand"),
            "CustomRegMask" => OperandKind::CustomMask,
            "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128" | "ppc_fp128" => {
                OperandKind::TypedConstant
            }
            _ if is_scalar_type(word) => OperandKind::TypedConstant,
            // A dot starts a target's own spelling of an immediate, as in S_DELAY_ALU.
            _ if has_arguments || word == "distinct" || word.starts_with('.') => OperandKind::Other,
            _ => {
                let mask = RegisterMask::from_name(word);
                if mask.is_none() {
                    self.strangers.push(Stranger {
                        kind: StrangerKind::Mask,
                        name,
                        line: cursor.line,
                    });
                }
                return Ok(mask.map_or(OperandKind::Other, OperandKind::Mask));
            }
        };
        cursor.skip_balanced(ends_operand)?;
        let mask = dump::register_mask(&self.text[start.offset..cursor.offset]);
        Ok(mask.map_or(kind, OperandKind::Mask))
    }

    pub fn read_register_operand(
        &mut self,
        cursor: &mut Cursor<'a>,
        mut flags: RegisterFlags,
    ) -> Parsed<Operand> {
        let start = cursor.offset;
        while cursor.peek().is_some_and(|byte| byte.is_ascii_lowercase()) {
            let before = *cursor;
            flags |= register_flag(cursor.word()).map_or_else(|| before.fail("a register"), Ok)?;
            cursor.skip_blanks();
        }
        let mut operand = RegisterOperand::new(self.read_register(cursor)?, flags);
        if cursor.eat(".") {
            operand.sub_register = self.read_sub_register(cursor);
            operand.flags.set(RegisterFlags::FOREIGN_PART, operand.sub_register.is_none());
        }
        let mut end = *cursor;
        cursor.skip_blanks();
        if !cursor.sees("::") && cursor.eat_token(":") {
            let Some(id) = operand.as_virtual() else {
                return end.fail("no class on a physical register");
            };
            self.read_class(cursor, id)?;
            end = *cursor;
        }
        while cursor.eat_token("(") {
            if cursor.eat_token("tied-def") {
                operand.tied_to = Some(cursor.number("the index of the tied def")?);
            } else {
                let ty = read_type(cursor)?;
                if let Some(id) = operand.as_virtual() {
                    self.function.virtuals[id.index()].ty.get_or_insert(ty);
                }
            }
            cursor.expect(")", "`)`")?;
            end = *cursor;
        }
        Ok(Operand { kind: OperandKind::Register(operand), span: end.span_from(start) })
    }

    fn read_register(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Register> {
        let sigil = *cursor;
        if cursor.eat("_") {
            return Ok(Register::None);
        }
        let is_virtual = cursor.eat("%");
        if is_virtual && cursor.sees_digit() {
            return Ok(self
                .numbered_virtual(cursor.number("a register number below 2^32")?)
                .into());
        }
        let start = cursor.offset + usize::from(!is_virtual);
        let text = if is_virtual || cursor.eat("$") { cursor.register_name() } else { "" };
        if text.is_empty() {
            return sigil.fail("a register");
        }
        let name = cursor.span_from(start);
        Ok(if is_virtual {
            self.named_virtual(name).into()
        } else if let Some(register) = PhysicalRegister::from_name(text) {
            register.into()
        } else if text == "noreg" {
            Register::None
        } else {
            self.strangers.push(Stranger { kind: StrangerKind::Register, name, line: cursor.line });
            Register::Foreign
        })
    }

    fn read_sub_register(&mut self, cursor: &mut Cursor<'a>) -> Option<SubRegister> {
        let start = cursor.offset;
        let index = SubRegister::from_name(cursor.register_name());
        if index.is_none() {
            let name = cursor.span_from(start);
            self.strangers.push(Stranger {
                kind: StrangerKind::SubRegister,
                name,
                line: cursor.line,
            });
        }
        index
    }

    fn read_class(&mut self, cursor: &mut Cursor<'a>, id: VirtualId) -> Parsed<()> {
        let start = cursor.offset;
        let name = cursor.register_name();
        if name.is_empty() {
            return cursor.fail("a register class or bank");
        }
        if self.function.constraint_name(id) == Some(name) {
            return Ok(());
        }
        let constraint = self.constraint(cursor.span_from(start), cursor.line);
        match &mut self.function.virtuals[id.index()].constraint {
            earlier @ (Constraint::Unknown | Constraint::Generic) => *earlier = constraint,
            // An older release's name for the same class is no conflict.
            earlier if *earlier == constraint => {}
            _ => {
                let (register, earlier) =
                    (self.function.virtual_name(id), self.function.constraint_name(id));
                let message = format!(
                    "{register} is {name} here, but was {} before.",
                    earlier.unwrap_or_default()
                );
                self.report(Severity::Error, cursor.line, start, || message);
            }
        }
        Ok(())
    }
}

fn register_flag(word: &str) -> Option<RegisterFlags> {
    match word {
        "implicit" => Some(RegisterFlags::IMPLICIT),
        "implicit-def" => Some(RegisterFlags::IMPLICIT | RegisterFlags::DEF),
        "def" => Some(RegisterFlags::DEF),
        _ => RegisterFlags::WORDS.iter().find(|(known, _)| *known == word).map(|(_, flag)| *flag),
    }
}

fn is_scalar_type(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b's' | b'p', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

fn read_type(cursor: &mut Cursor) -> Parsed<Type> {
    const EXPECTED: &str = "a type such as `s32`, `p1` or `<2 x s16>`";
    let start = cursor.offset;
    let is_vector = cursor.eat_token("<");
    let mut elements = 1_u32;
    if is_vector {
        if cursor.eat_token("vscale") {
            cursor.expect("x", EXPECTED)?;
            cursor.skip_blanks();
        }
        elements = cursor.number(EXPECTED)?;
        cursor.expect("x", EXPECTED)?;
        cursor.skip_blanks();
    }
    let element_bits = if cursor.eat("p") {
        pointer_bits(cursor.number(EXPECTED)?)
    } else if cursor.eat("s") {
        cursor.number(EXPECTED)?
    } else {
        return cursor.fail(EXPECTED);
    };
    if is_vector {
        cursor.expect(">", EXPECTED)?;
    }
    Ok(Type { text: cursor.span_from(start), bits: elements.saturating_mul(element_bits) })
}

/// From AMDGPU's data layout.
fn pointer_bits(address_space: u32) -> u32 {
    match address_space {
        2 | 3 | 5 | 6 => 32,
        7 => 160,
        8 => 128,
        9 => 192,
        _ => 64,
    }
}
