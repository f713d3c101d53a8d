//! Writes one instruction.

use std::borrow::Cow;
use std::fmt::{self, Write};

use mirscope_amdgpu::PhysicalRegister;

use crate::{
    Function, Instruction, Operand, OperandKind, Register, RegisterFlags, RegisterOperand,
    VirtualName,
};

impl Function {
    /// The instruction as a listing shows it: its source text, unless that no longer holds.
    pub fn instruction_text(&self, instruction: &Instruction) -> Cow<'_, str> {
        if !self.needs_rewriting(instruction) {
            return self.text(instruction.span).into();
        }
        let mut text = String::new();
        self.write_instruction(instruction, &mut text);
        text.into()
    }

    /// One operand from the model, with its flags but without its class, type or tie.
    pub fn operand_text(&self, operand: &Operand) -> String {
        let mut text = String::new();
        let _ = match &operand.kind {
            OperandKind::Register(register) => {
                self.write_register(operand, register, true, &mut text)
            }
            _ => self.write_plain_operand(operand, &mut text),
        };
        text
    }

    pub(super) fn needs_rewriting(&self, instruction: &Instruction) -> bool {
        let has_stale_class = |operand: &Operand| {
            let id = operand.as_register().and_then(RegisterOperand::as_virtual);
            id.is_some_and(|id| {
                self.virtual_register(id).changed && self.text(operand.span).contains([':', '('])
            })
        };
        !instruction.unread
            && (instruction.edited || instruction.operands().iter().any(has_stale_class))
    }

    /// Defs show their class, and so does a use that did before or that may have no def.
    pub(super) fn shows_class(&self, operand: &Operand, register: &RegisterOperand) -> bool {
        register.is_def() || register.is_undef() || self.text(operand.span).contains(':')
    }

    pub(super) fn repeat_instruction(&self, instruction: &Instruction, out: &mut String) {
        let mut rest = instruction.span;
        for operand in instruction.operands() {
            if operand.as_register().is_some_and(|register| is_narrowed_vcc(instruction, register))
            {
                let end = operand.span.end - "_lo".len() as u32;
                out.push_str(self.text(crate::Span { start: rest.start, end }));
                rest.start = operand.span.end;
            }
        }
        out.push_str(self.text(rest));
    }

    pub(super) fn write_instruction(&self, instruction: &Instruction, out: &mut String) {
        // Writing to a String cannot fail.
        let _ = self.write_with(instruction, out, |index, is_leading, out| {
            self.write_operand(instruction, index, is_leading, out)
        });
    }

    /// `write_operand` is given each operand's index, and whether it stands before the `=`.
    pub(super) fn write_with(
        &self,
        instruction: &Instruction,
        out: &mut String,
        write_operand: impl Fn(usize, bool, &mut String) -> fmt::Result,
    ) -> fmt::Result {
        let is_leading_def = |operand: &&Operand| {
            operand
                .as_register()
                .is_some_and(|register| register.is_def() && !register.is_implicit())
        };
        let defs = instruction.operands().iter().take_while(is_leading_def).count();
        for index in 0..defs {
            write_operand(index, true, out)?;
            out.push_str(if index + 1 == defs { " = " } else { ", " });
        }
        for word in instruction.flags.words() {
            write!(out, "{word} ")?;
        }
        out.push_str(self.opcode_name(instruction));

        let mut separator = " ";
        for index in defs..instruction.operands().len() {
            out.push_str(std::mem::replace(&mut separator, ", "));
            write_operand(index, false, out)?;
        }
        for (keyword, span) in
            [("", instruction.annotations), ("debug-location ", instruction.debug_location)]
        {
            if !span.is_empty() {
                write!(
                    out,
                    "{}{keyword}{}",
                    std::mem::replace(&mut separator, ", "),
                    self.text(span)
                )?;
            }
        }
        if !instruction.memory.is_empty() {
            write!(out, " :: {}", self.text(instruction.memory))?;
        }
        Ok(())
    }

    fn write_operand(
        &self,
        instruction: &Instruction,
        index: usize,
        is_leading: bool,
        out: &mut String,
    ) -> fmt::Result {
        let operand = &instruction.operands[index];
        let Some(mut register) = operand.as_register().copied() else {
            return self.write_plain_operand(operand, out);
        };
        if register.register == Register::Foreign
            || register.flags.contains(RegisterFlags::FOREIGN_PART)
        {
            return out.write_str(self.text(operand.span));
        }
        if is_narrowed_vcc(instruction, &register) {
            register.register = PhysicalRegister::VCC.into();
        }
        self.write_register(operand, &register, is_leading, out)?;

        let id = register.as_virtual();
        let shows_class = self.shows_class(operand, &register);
        if let Some(name) = id.filter(|_| shows_class).and_then(|id| self.constraint_name(id)) {
            write!(out, ":{name}")?;
        }
        let implied_tie =
            instruction.opcode.and_then(|opcode| opcode.operands().get(index)?.tied_to());
        let ty = id.and_then(|id| self.virtual_register(id).ty);
        match register
            .tied_to
            .filter(|def| !register.is_def() && Some(usize::from(*def)) != implied_tie)
        {
            Some(def) => write!(out, "(tied-def {def})"),
            None => match ty.filter(|_| shows_class || self.text(operand.span).contains('(')) {
                Some(ty) => write!(out, "({})", self.text(ty.text)),
                None => Ok(()),
            },
        }
    }

    pub(super) fn write_register(
        &self,
        operand: &Operand,
        register: &RegisterOperand,
        is_leading: bool,
        out: &mut String,
    ) -> fmt::Result {
        out.push_str(match (register.is_implicit(), register.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_leading => "def ",
            (false, _) => "",
        });
        for (word, flag) in RegisterFlags::WORDS {
            if register.flags.contains(flag) {
                out.push_str(word);
                out.push(' ');
            }
        }
        match register.register {
            Register::Virtual(id) => match self.virtual_register(id).name {
                VirtualName::Numbered(number) => write!(out, "%{number}")?,
                VirtualName::Named(name) => write!(out, "%{}", self.text(name))?,
            },
            Register::Physical(register) => write!(out, "${register}")?,
            Register::None => out.push_str("$noreg"),
            Register::Foreign => out.extend(self.text(operand.span).rsplit(' ').next()),
        }
        register.sub_register.map_or(Ok(()), |index| write!(out, ".{index}"))
    }

    pub(super) fn write_plain_operand(&self, operand: &Operand, out: &mut String) -> fmt::Result {
        match operand.kind {
            OperandKind::Immediate(value) => write!(out, "{value}"),
            OperandKind::Block(number) => write!(out, "%bb.{number}"),
            OperandKind::Stack(slot) => write!(out, "{slot}"),
            OperandKind::SubRegisterIndex(index) => write!(out, "%subreg.{index}"),
            OperandKind::Mask(mask) => out.write_str(mask.name()),
            OperandKind::Register(_)
            | OperandKind::CustomMask
            | OperandKind::TypedConstant
            | OperandKind::Other => out.write_str(self.text(operand.span)),
        }
    }
}

/// In wave32 llc prints the `$vcc` that an opcode implies as `$vcc_lo`, but only reads `$vcc`.
fn is_narrowed_vcc(instruction: &Instruction, operand: &RegisterOperand) -> bool {
    if operand.as_physical() != Some(PhysicalRegister::VCC_LO) || !operand.is_implicit() {
        return false;
    }
    let Some(opcode) = instruction.opcode else { return false };
    let implied = if operand.is_def() { opcode.implicit_defs() } else { opcode.implicit_uses() };
    let is_whole = |other: &RegisterOperand| {
        other.as_physical() == Some(PhysicalRegister::VCC)
            && other.is_implicit()
            && other.is_def() == operand.is_def()
    };
    implied.contains(&PhysicalRegister::VCC)
        && !instruction.registers().any(|(_, other)| is_whole(other))
}
