//! Recognises the instructions that allocation may drop or repeat.

use mirscope_amdgpu::{Opcode, OpcodeFlags, PhysicalRegister};
use mirscope_mir::{Instruction, RegisterOperand};

/// The 32-bit parts of the immediate that `instruction` moves, if it does nothing else.
pub fn moved_constant(instruction: &Instruction) -> Option<[i32; 2]> {
    use Opcode as O;
    let is_move = matches!(
        instruction.opcode()?,
        O::S_MOV_B32
            | O::S_MOV_B64
            | O::S_MOV_B64_IMM_PSEUDO
            | O::V_MOV_B32_e32
            | O::V_MOV_B64_PSEUDO
            | O::V_ACCVGPR_WRITE_B32_e64
            | O::AV_MOV_B32_IMM_PSEUDO
            | O::AV_MOV_B64_IMM_PSEUDO
    );
    let value = instruction.operands().get(1)?.as_immediate()?;
    (is_move && has_two_operands(instruction)).then_some([value as i32, (value >> 32) as i32])
}

/// Whether `instruction` has nothing after its result and its source but reads of exec.
pub fn has_two_operands(instruction: &Instruction) -> bool {
    let reads_exec = |operand: &RegisterOperand| {
        !operand.is_def()
            && operand.as_physical().is_some_and(|r| r.overlaps(PhysicalRegister::EXEC))
    };
    let rest = instruction.operands().get(2..);
    rest.is_some_and(|rest| {
        rest.iter().all(|operand| operand.as_register().is_some_and(reads_exec))
    })
}

/// Whether `instruction` gives the same result wherever its first `ours` register operands hold the
/// same values. `mode_changes` says whether the function sets the rounding mode.
pub fn is_repeatable(instruction: &Instruction, ours: usize, mode_changes: bool) -> bool {
    use OpcodeFlags as F;
    let is_steady = |operand: &RegisterOperand| {
        let is_state = |register: PhysicalRegister| {
            register.overlaps(PhysicalRegister::EXEC)
                || (register == PhysicalRegister::MODE && !mode_changes)
        };
        operand.is_implicit() && !operand.is_def() && operand.as_physical().is_some_and(is_state)
    };
    let is_plain = |(index, operand): (usize, &RegisterOperand)| {
        operand.as_virtual().is_some()
            && operand.is_def() == (index == 0)
            && operand.tied_to.is_none()
            && !operand.is_early_clobber()
    };
    instruction.has(F::REMATERIALIZABLE)
        && !instruction.has(
            F::MAY_LOAD
                | F::MAY_STORE
                | F::SIDE_EFFECTS
                | F::CONVERGENT
                | F::TERMINATOR
                | F::DPP
                | F::MAI,
        )
        && instruction.opcode().is_some_and(|opcode| opcode.explicit_defs() == 1)
        && instruction.registers().take(ours).all(is_plain)
        && instruction.registers().skip(ours).all(|(_, operand)| is_steady(operand))
}

pub fn changes_mode(instruction: &Instruction) -> bool {
    let sets_mode = |operand: &RegisterOperand| {
        operand.is_def() && operand.as_physical() == Some(PhysicalRegister::MODE)
    };
    instruction.has(OpcodeFlags::CALL)
        || instruction.registers().any(|(_, operand)| sets_mode(operand))
}
