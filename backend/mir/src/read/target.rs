//! Tells whose code a file holds, and so whether a name that AMDGPU lacks is a mistake.

use mirscope_amdgpu::{OpcodeFlags, RegisterFile};
use rustc_hash::FxHashSet;

use super::reader::FunctionReader;
use crate::diagnostic::excerpt;
use crate::{Constraint, Function, Operand, Register, Severity, Span, Target};

/// A name that AMDGPU does not have.
pub(super) struct Stranger {
    pub kind: StrangerKind,
    pub name: Span,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StrangerKind {
    Opcode,
    Register,
    SubRegister,
    Class,
    Mask,
}

/// Names can clash between targets, and a file can have mistakes, so the majority decides.
pub(super) fn decide(readers: &[FunctionReader], triple: Option<&str>) -> Target {
    let strangers: usize = readers.iter().map(|reader| reader.strangers.len()).sum();
    let natives = readers.iter().flat_map(|reader| native_names(&reader.function));
    match triple {
        Some(triple) if triple.starts_with("amdgcn") => Target::Amdgcn,
        _ if natives.take(strangers.max(1)).count() == strangers.max(1) => Target::Amdgcn,
        None if strangers == 0 => Target::Unstated,
        _ => Target::Other,
    }
}

/// One item for each mention of something that only AMDGPU has.
fn native_names(function: &Function) -> impl Iterator<Item = ()> {
    let instructions = function.instructions().iter();
    let opcodes = instructions.clone().filter(|instruction| {
        instruction.opcode().is_some_and(|opcode| !opcode.has(OpcodeFlags::TARGET_INDEPENDENT))
    });
    let live_ins =
        function.blocks().iter().flat_map(|block| block.live_ins()).map(|live_in| live_in.register);
    let registers = instructions
        .flat_map(|instruction| {
            instruction.registers().filter_map(|(_, operand)| operand.as_physical())
        })
        .chain(live_ins)
        .filter(|register| register.file() != RegisterFile::Special || register.count() > 1);
    let classes = function.virtuals().iter().filter(|register| {
        matches!(register.constraint, Constraint::Class(_) | Constraint::Bank(_))
    });
    opcodes.map(drop).chain(registers.map(drop)).chain(classes.map(drop))
}

impl FunctionReader<'_> {
    /// For AMDGPU code.
    pub fn report_strangers(&mut self) {
        let mut seen = FxHashSet::default();
        for Stranger { kind, name, line } in std::mem::take(&mut self.strangers) {
            let text = excerpt(self.function.text(name));
            let instructions = &mut self.function.instructions;
            let index = instructions.partition_point(|instruction| instruction.line < line);
            let instruction =
                instructions.get_mut(index).filter(|instruction| instruction.line == line);
            if instruction.as_ref().is_some_and(|instruction| instruction.unread) {
                continue;
            }
            let (severity, message) = kind.describe(&text);
            if let Some(instruction) = instruction {
                instruction.unread = severity == Severity::Error;
            }
            if severity == Severity::Error || seen.insert(text) {
                // A class from a table that went through the YAML parser has no place of its own.
                let offset = Some(name.range().start).filter(|offset| *offset < self.text.len());
                self.report(severity, line, offset.unwrap_or(0), || message);
            }
        }
    }

    /// For other targets' code: takes back the names that only happen to be AMDGPU's too.
    pub fn forget_amdgpu_names(&mut self) {
        for instruction in &mut self.function.instructions {
            instruction.opcode =
                instruction.opcode.filter(|opcode| opcode.has(OpcodeFlags::TARGET_INDEPENDENT));
            for operand in instruction.operands.iter_mut().filter_map(Operand::as_register_mut) {
                if operand.as_physical().is_some() {
                    operand.register = Register::Foreign;
                }
            }
        }
        self.function.live_ins.clear();
        for block in &mut self.function.blocks {
            block.live_ins.clear();
        }
    }
}

impl StrangerKind {
    fn describe(self, name: &str) -> (Severity, String) {
        let looks_like_opcode =
            name.starts_with(|first: char| first.is_ascii_uppercase()) && name.contains('_');
        let what = match self {
            // Opcodes and masks come and go between releases, and MIR spells out every operand.
            Self::Opcode if looks_like_opcode => {
                return (
                    Severity::Note,
                    format!("LLVM 22 has no opcode {name}. Its operands are taken as written."),
                );
            }
            Self::Mask if name.starts_with("csr_") || name.starts_with("amdgpu_") => {
                return (
                    Severity::Note,
                    format!("LLVM 22 has no register mask {name}. What it clobbers is unknown."),
                );
            }
            Self::Opcode => "opcode",
            Self::Register => "register",
            Self::SubRegister => "sub-register index",
            Self::Class => "register class or bank",
            Self::Mask => "operand or register mask",
        };
        (Severity::Error, format!("AMDGPU has no {what} named `{name}`."))
    }
}
