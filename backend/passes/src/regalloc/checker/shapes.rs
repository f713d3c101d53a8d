//! What single instructions and operands mean to the checker.

use mirscope_amdgpu::{Opcode as O, OpcodeFlags as F, PhysicalRegister, RegisterFile};
use mirscope_mir::{Function, Instruction, OperandKind, Register, RegisterOperand, StackSlot};

/// The instructions that only move values about, on either side.
#[derive(Clone, Copy)]
pub enum Transfer<'a> {
    Copy {
        to: &'a RegisterOperand,
        from: &'a RegisterOperand,
    },
    Constant {
        to: &'a RegisterOperand,
        value: i64,
    },
    /// `KILL` or `IMPLICIT_DEF`, which emit no code.
    Marker,
}

/// The instructions that only an allocator adds.
#[derive(Clone, Copy)]
pub enum Addition<'a> {
    Swap([&'a RegisterOperand; 2]),
    Scratch { data: &'a RegisterOperand, slot: StackSlot, offset: i64 },
    Lane { data: &'a RegisterOperand, vgpr: PhysicalRegister, lane: i64 },
}

pub fn transfer(instruction: &Instruction) -> Option<Transfer<'_>> {
    let is_copy = match instruction.opcode()? {
        O::KILL | O::IMPLICIT_DEF => return Some(Transfer::Marker),
        O::COPY => true,
        O::S_MOV_B32
        | O::S_MOV_B64
        | O::S_MOV_B64_IMM_PSEUDO
        | O::V_MOV_B32_e32
        | O::V_MOV_B32_e64
        | O::V_MOV_B64_e32
        | O::V_MOV_B64_e64
        | O::V_MOV_B64_PSEUDO
        | O::V_ACCVGPR_WRITE_B32_e64
        | O::AV_MOV_B32_IMM_PSEUDO
        | O::AV_MOV_B64_IMM_PSEUDO => false,
        _ => return None,
    };
    let [to, from, ..] = instruction.operands() else { return None };
    let to = to.as_register().filter(|to| to.is_def())?;
    match &from.kind {
        OperandKind::Register(from) if is_copy => Some(Transfer::Copy { to, from }),
        &OperandKind::Immediate(value) if !is_copy => Some(Transfer::Constant { to, value }),
        _ => None,
    }
}

pub fn addition(instruction: &Instruction) -> Option<Addition<'_>> {
    let operand = |index: usize| instruction.operands().get(index);
    let register = |index| operand(index)?.as_register();
    let physical = |index| register(index)?.as_physical();
    let opcode = instruction.opcode()?;
    match opcode {
        O::V_SWAP_B32 => (physical(0)? == physical(3)? && physical(1)? == physical(2)?)
            .then_some(Addition::Swap([register(2)?, register(3)?])),
        O::SI_SPILL_S32_TO_VGPR => Some(Addition::Lane {
            data: register(1)?,
            vgpr: physical(0)?,
            lane: operand(2)?.as_immediate()?,
        }),
        O::SI_RESTORE_S32_FROM_VGPR => Some(Addition::Lane {
            data: register(0)?,
            vgpr: physical(1)?,
            lane: operand(2)?.as_immediate()?,
        }),
        _ if opcode.has(F::SPILL) && !opcode.name().starts_with("SI_SPILL_WWM") => {
            let OperandKind::Stack(slot) = operand(1)?.kind else { return None };
            let data = register(0).filter(|data| data.is_def() == opcode.has(F::MAY_LOAD))?;
            Some(Addition::Scratch { data, slot, offset: operand(3)?.as_immediate()? })
        }
        _ => None,
    }
}

/// Whether the same sources give the same result anywhere, and nothing else happens.
pub fn is_pure(function: &Function, instruction: &Instruction) -> bool {
    let is_invariant = || function.text(instruction.memory_operands()).contains("invariant load");
    instruction.has(F::REMATERIALIZABLE | F::MOVE_IMMEDIATE)
        && !instruction.has(F::MAY_STORE | F::SIDE_EFFECTS | F::CONVERGENT | F::TERMINATOR)
        && (!instruction.has(F::MAY_LOAD) || is_invariant())
        && !writes_exec(instruction)
}

pub fn writes_exec(instruction: &Instruction) -> bool {
    // `COPY $exec, implicit-def $exec` only keeps the scheduler from moving the copy.
    let is_real = |def: &RegisterOperand| !(def.is_implicit() && instruction.is(O::COPY));
    defs(instruction).any(|def| is_exec(def) && is_real(def))
}

pub fn is_exec(operand: &RegisterOperand) -> bool {
    operand.as_physical().is_some_and(|register| register.overlaps(PhysicalRegister::EXEC))
}

pub fn defs(instruction: &Instruction) -> impl Iterator<Item = &RegisterOperand> {
    instruction.registers().map(|(_, operand)| operand).filter(|operand| operand.is_def())
}

pub fn reads(instruction: &Instruction) -> impl Iterator<Item = &RegisterOperand> {
    instruction.registers().map(|(_, operand)| operand).filter(|operand| is_read(operand))
}

/// Reads inside a bundle count, as its members run one after another.
pub fn is_read(operand: &RegisterOperand) -> bool {
    !operand.is_def() && !operand.is_undef()
}

pub fn is_vector_file(file: RegisterFile) -> bool {
    matches!(file, RegisterFile::Vgpr | RegisterFile::Agpr)
}

pub fn is_vector(function: &Function, register: Register) -> bool {
    match register {
        Register::Physical(register) => is_vector_file(register.file()),
        Register::Virtual(id) => function.virtual_register(id).class().is_some_and(|class| {
            class.allows(RegisterFile::Vgpr) || class.allows(RegisterFile::Agpr)
        }),
        Register::None | Register::Foreign => false,
    }
}

pub fn runs_on_vectors(function: &Function, instruction: &Instruction) -> bool {
    !instruction.is_debug()
        && !matches!(instruction.opcode(), Some(O::KILL | O::IMPLICIT_DEF))
        && instruction.registers().any(|(_, operand)| is_vector(function, operand.register))
}
