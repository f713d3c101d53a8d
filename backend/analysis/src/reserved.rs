//! The physical registers that always hold a value, so that no def or live-in has to say so.

use mirscope_amdgpu::{PhysicalRegister, RegisterFile};
use mirscope_mir::{Function, Instruction, RegisterFlags};

use crate::variable::{PHYSICAL_COUNT, physical_places};

/// The keys of `machineFunctionInfo` that name reserved registers.
const KEYS: [&str; 7] = [
    "scratchRSrcReg",
    "frameOffsetReg",
    "stackPtrOffsetReg",
    "sgprForEXECCopy",
    "longBranchReservedReg",
    "vgprForAGPRCopy",
    "wwmReservedRegs",
];

pub struct ReservedRegisters([bool; PHYSICAL_COUNT]);

impl ReservedRegisters {
    pub fn new(function: &Function) -> Self {
        let names = KEYS.iter().flat_map(|key| function.info_list(key));
        let mut is_reserved = [false; PHYSICAL_COUNT];
        for register in
            names.filter_map(|name| PhysicalRegister::from_name(name.strip_prefix('$')?))
        {
            is_reserved[physical_places(register)].fill(true);
        }
        // No key names the base pointer, which a prologue copies from the stack pointer.
        let [stack, base] =
            [32, 34].map(|index| PhysicalRegister::new(RegisterFile::Sgpr, index, 1));
        let sets_base = |instruction: &Instruction| {
            let registers = instruction.registers().map(|(_, operand)| {
                operand.as_physical().filter(|_| !operand.flags.contains(RegisterFlags::RENAMABLE))
            });
            registers.eq([Some(base), Some(stack)])
        };
        if function.instructions().iter().any(sets_base) {
            is_reserved[physical_places(base)].fill(true);
        }
        Self(is_reserved)
    }

    /// Whether any part of `register` is reserved.
    pub fn overlaps(&self, register: PhysicalRegister) -> bool {
        !has_lifetime(register)
            || register == PhysicalRegister::M0
            || self.0[physical_places(register)].contains(&true)
    }
}

/// `exec`, `mode` and the like are part of the wave's state, and their lifetimes tell nothing.
pub(crate) fn has_lifetime(register: PhysicalRegister) -> bool {
    match register.file() {
        RegisterFile::Sgpr | RegisterFile::Vgpr | RegisterFile::Agpr => true,
        RegisterFile::Ttmp => false,
        RegisterFile::Special => {
            [PhysicalRegister::VCC, PhysicalRegister::SCC, PhysicalRegister::M0]
                .iter()
                .any(|known| known.contains(register))
        }
    }
}
