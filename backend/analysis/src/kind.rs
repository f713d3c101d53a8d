//! Tells the instructions that do the work from those that only shuffle registers or wait.

use mirscope_amdgpu::{Opcode, OpcodeFlags, OperandName};
use mirscope_mir::{Function, Instruction, Operand, Register, RegisterOperand};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Storage;
use crate::variable::{physical_storage, virtual_storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InstructionKind {
    /// A store to a spill slot in scratch memory.
    Spill,
    Reload,
    /// A spill of SGPRs to the lanes of a VGPR.
    SgprSpill,
    SgprReload,
    /// A copy from vector registers to vector registers.
    Move,
    /// MFMA, SMFMAC, WMMA or SWMMAC.
    Matrix,
    Nop,
    /// `DBG_*`, which no count includes.
    Debug,
    Other,
}

impl InstructionKind {
    pub fn of(function: &Function, instruction: &Instruction) -> Self {
        if let Some(access) = function.spill_access(instruction) {
            let data = instruction.operands().first().and_then(Operand::as_register);
            let is_scalar = instruction.has(OpcodeFlags::SPILL)
                && data.is_some_and(|data| storage_of(function, data) == Storage::Sgpr);
            return match (is_scalar, access.is_store) {
                (true, true) => Self::SgprSpill,
                (true, false) => Self::SgprReload,
                (false, true) => Self::Spill,
                (false, false) => Self::Reload,
            };
        }
        match instruction.opcode() {
            Some(Opcode::SI_SPILL_S32_TO_VGPR) => Self::SgprSpill,
            Some(Opcode::SI_RESTORE_S32_FROM_VGPR) => Self::SgprReload,
            Some(Opcode::S_NOP | Opcode::V_NOP_e32 | Opcode::V_NOP_e64) => Self::Nop,
            _ if instruction.is_debug() => Self::Debug,
            _ if is_matrix(instruction) => Self::Matrix,
            _ if is_vector_move(function, instruction) => Self::Move,
            _ => Self::Other,
        }
    }
}

pub(crate) fn is_matrix(instruction: &Instruction) -> bool {
    // The reads and writes of AGPRs are MAI instructions too, but have one source.
    instruction.has(OpcodeFlags::MAI | OpcodeFlags::WMMA | OpcodeFlags::SWMMAC)
        && instruction
            .opcode()
            .is_some_and(|opcode| opcode.operand_index(OperandName::Src2).is_some())
}

/// The index of the operand that `instruction` copies unchanged to its first operand.
pub(crate) fn copied_operand(instruction: &Instruction) -> Option<usize> {
    use Opcode as O;
    match instruction.opcode()? {
        O::COPY
        | O::WWM_COPY
        | O::V_MOV_B32_e32
        | O::V_MOV_B32_e64
        | O::V_MOV_B64_e32
        | O::V_MOV_B64_e64
        | O::V_MOV_B64_PSEUDO
        | O::V_MOV_B16_t16_e32
        | O::V_ACCVGPR_READ_B32_e64
        | O::V_ACCVGPR_WRITE_B32_e64
        | O::V_ACCVGPR_MOV_B32 => Some(1),
        O::V_PK_MOV_B32 | O::V_MOV_B16_t16_e64 => Some(2),
        _ => None,
    }
}

fn is_vector_move(function: &Function, instruction: &Instruction) -> bool {
    let vector = |index: usize| {
        let operand = instruction.operands().get(index)?.as_register()?;
        let is_vector = matches!(
            storage_of(function, operand),
            Storage::Vgpr | Storage::Agpr | Storage::Either
        );
        is_vector.then_some((operand.register, operand.sub_register))
    };
    instruction.is(Opcode::V_SWAP_B32)
        || copied_operand(instruction)
            .and_then(vector)
            .zip(vector(0))
            .is_some_and(|(source, result)| source != result)
}

pub(crate) fn storage_of(function: &Function, operand: &RegisterOperand) -> Storage {
    match operand.register {
        Register::Virtual(id) => virtual_storage(function.virtual_register(id)),
        Register::Physical(register) => physical_storage(register),
        Register::None | Register::Foreign => Storage::Unassigned,
    }
}
