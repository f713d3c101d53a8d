//! The register class that a bank and a type stand for.

use mirscope_amdgpu::{Opcode, RegisterClass, RegisterFile};
use mirscope_mir::{Bank, Constraint, Instruction, VirtualId};

use super::{Selector, virtual_at};

/// The first release that keeps `exec` out of the class of a lane mask.
const LANE_MASKS_EXCLUDE_EXEC: u32 = 14;
/// The first release whose tests expect 16-bit constants in half a VGPR.
const HALF_REGISTERS: u32 = 21;

impl Selector<'_> {
    /// The class that `id` has, or that its bank and type call for.
    pub(super) fn class_for(&self, id: VirtualId) -> Option<RegisterClass> {
        let register = self.function.virtual_register(id);
        register.class().or_else(|| self.class_of_bank(self.bank(id)?, register.ty?.bits))
    }

    pub(super) fn class_of_bank(&self, bank: Bank, bits: u32) -> Option<RegisterClass> {
        use RegisterClass as C;
        let subtarget = &self.options.subtarget;
        let aligned = if subtarget.gpu.needs_aligned_tuples() { "_align2" } else { "" };
        let release = self.options.release.number();
        let excludes_exec = release >= LANE_MASKS_EXCLUDE_EXEC;
        Some(match (bank, bits) {
            (Bank::Vcc, _) => match (subtarget.is_wave32(), excludes_exec) {
                (true, true) => C::SREG_32_XM0_XEXEC,
                (true, false) => C::SREG_32,
                (false, true) => C::SREG_64_XEXEC,
                (false, false) => C::SREG_64,
            },
            (Bank::Vgpr, 16) if subtarget.real_true16 && release >= HALF_REGISTERS => C::VGPR_16,
            (Bank::Sgpr, ..=32) => C::SREG_32,
            (Bank::Vgpr, ..=32) => C::VGPR_32,
            (Bank::Agpr, ..=32) => C::AGPR_32,
            (Bank::Sgpr, 64) => C::SREG_64,
            (Bank::Sgpr, _) => C::from_name(&format!("sgpr_{bits}"))?,
            (Bank::Vgpr, _) => C::from_name(&format!("vreg_{bits}{aligned}"))?,
            (Bank::Agpr, _) => C::from_name(&format!("areg_{bits}{aligned}"))?,
        })
    }

    /// The bank that `id` has, or that its class belongs to.
    pub(super) fn bank(&self, id: VirtualId) -> Option<Bank> {
        match self.function.virtual_register(id).constraint {
            Constraint::Bank(bank) => Some(bank),
            Constraint::Class(class) if class.allows(RegisterFile::Vgpr) => Some(Bank::Vgpr),
            Constraint::Class(class) if class.allows(RegisterFile::Agpr) => Some(Bank::Agpr),
            Constraint::Class(_) => Some(Bank::Sgpr),
            _ => None,
        }
    }

    pub(super) fn type_bits(&self, id: VirtualId) -> Option<u32> {
        Some(self.function.virtual_register(id).ty?.bits)
    }

    /// Replaces the bank of `id` with a class. The type stays until the function is done.
    pub(super) fn settle_class(&mut self, id: VirtualId) {
        if let Some(class) = self.class_for(id) {
            let ty = self.function.virtual_register(id).ty;
            self.function.constrain(id, Constraint::Class(class), ty);
        }
    }

    /// A COPY of one bit into a lane mask, which takes a comparison and not a move.
    pub(super) fn converts_to_lane_mask(&self, instruction: &Instruction) -> bool {
        let bank = |position| self.bank(virtual_at(instruction, position)?);
        instruction.is(Opcode::COPY)
            && bank(0) == Some(Bank::Vcc)
            && bank(1).is_some_and(|source| source != Bank::Vcc)
    }
}
