//! Lists what each instruction reads and writes.

use bitflags::bitflags;
use mirscope_amdgpu::{Lanes, PhysicalRegister, WaveSize, lowest_lanes};
use mirscope_mir::{
    Function, Instruction, Limit, Operand, OperandKind, Register, RegisterFlags, RegisterOperand,
};

use crate::groups::Groups;
use crate::reserved::{ReservedRegisters, has_lifetime};
use crate::variable::{PHYSICAL_COUNT, physical_at, physical_places};
use crate::{VariableId, Variables};

/// A tuple has one for each of its parts, and a call one for each register that it clobbers.
const ACCESSES: Limit = Limit::new(10_000_000, "reads and writes of registers in a function");

/// One operand's effect on one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub instruction: u32,
    /// The operand's index, or 0 for a spill slot.
    pub operand: u16,
    pub flags: AccessFlags,
    pub lanes: Lanes,
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AccessFlags: u8 {
        const READ = 1 << 0;
        const WRITE = 1 << 1;
        /// The lanes that are not written lose their values. Alone, it is a call's clobber.
        const RESETS = 1 << 2;
        /// A write that cannot share a register with anything that the instruction reads.
        const EARLY_CLOBBER = 1 << 3;
        /// A PHI's read, which takes place at the end of the predecessor.
        const PHI = 1 << 4;
        /// Computed: no lane that is read here is read again before it is written.
        const LAST_USE = 1 << 5;
        /// Computed: no lane that is written here is ever read.
        const DEAD = 1 << 6;
        /// Computed: no write of any lane that is read here can have come before.
        const UNDEFINED = 1 << 7;
    }
}

impl Access {
    pub fn is_read(&self) -> bool {
        self.flags.contains(AccessFlags::READ)
    }

    pub fn is_write(&self) -> bool {
        self.flags.contains(AccessFlags::WRITE)
    }

    /// The lanes whose earlier values are gone afterwards.
    pub fn overwritten(&self) -> Lanes {
        match self.flags {
            flags if flags.contains(AccessFlags::RESETS) => Lanes::MAX,
            flags if flags.contains(AccessFlags::WRITE) => self.lanes,
            _ => 0,
        }
    }
}

/// The accesses of each variable, in layout order.
pub(super) fn collect(
    function: &Function,
    variables: &Variables,
    reserved: &ReservedRegisters,
    wave_size: WaveSize,
) -> Result<Groups<Access>, Limit> {
    let mut found: Vec<(u32, Access)> = Vec::with_capacity(function.instructions().len() * 3);
    let mut named_physicals = None;
    for (index, instruction) in function.instructions().iter().enumerate() {
        if instruction.is_debug() {
            continue;
        }
        for (position, operand) in instruction.operands().iter().enumerate().take(u16::MAX.into()) {
            ACCESSES.check(found.len())?;
            let mut add = |variable: VariableId, flags, lanes| {
                let operand = position as u16;
                found.push((
                    variable.0,
                    Access { instruction: index as u32, operand, flags, lanes },
                ));
            };
            match &operand.kind {
                OperandKind::Register(register) => {
                    for_each_effect(instruction, register, variables, wave_size, add);
                }
                OperandKind::Mask(_) | OperandKind::CustomMask => {
                    let named = named_physicals
                        .get_or_insert_with(|| physicals_named_in(function, reserved));
                    for register in clobbered(function, operand, named) {
                        variables
                            .of_physical(register)
                            .for_each(|variable| add(variable, AccessFlags::RESETS, 0));
                    }
                }
                _ => {}
            }
        }
        if let Some(access) = function.spill_access(instruction)
            && let Some(variable) = variables.of_slot(access.slot)
        {
            let halves = |bytes: u64| lowest_lanes(bytes.div_ceil(2).min(64) as u32);
            let lanes = halves(access.offset + access.bytes)
                & !halves(access.offset)
                & variables.shape(variable).lanes;
            let flags = if access.is_store { AccessFlags::WRITE } else { AccessFlags::READ };
            found
                .push((variable.0, Access { instruction: index as u32, operand: 0, flags, lanes }));
        }
    }
    Ok(Groups::new(variables.ids().len(), &found))
}

fn for_each_effect(
    instruction: &Instruction,
    operand: &RegisterOperand,
    variables: &Variables,
    wave_size: WaveSize,
    mut add: impl FnMut(VariableId, AccessFlags, Lanes),
) {
    let mut flags = match operand.is_def() {
        true => AccessFlags::WRITE,
        false if !operand.reads() => return,
        false if instruction.is_phi() => AccessFlags::READ | AccessFlags::PHI,
        false => AccessFlags::READ,
    };
    flags.set(
        AccessFlags::EARLY_CLOBBER,
        operand.is_def() && operand.is_early_clobber() && operand.tied_to.is_none(),
    );
    match operand.register {
        Register::Virtual(id) => {
            let all = variables.shape(id.into()).lanes;
            if operand.is_def() && operand.is_undef() {
                flags |= AccessFlags::RESETS;
            } else if operand.is_def() && operand.flags.contains(RegisterFlags::FOREIGN_PART) {
                // Not knowing which part is written, we take it that the rest is kept.
                add(id.into(), AccessFlags::READ, all);
            }
            add(id.into(), flags, operand.sub_register.map_or(all, |index| index.lanes() & all));
        }
        Register::Physical(register) if has_lifetime(register) => {
            let register = effective_register(operand, register, wave_size);
            variables
                .of_physical(register)
                .for_each(|variable| add(variable, flags, register.lanes_of_each()));
        }
        _ => {}
    }
}

/// In wave32 the `$vcc` that an opcode implies is only its low half.
pub(crate) fn effective_register(
    operand: &RegisterOperand,
    register: PhysicalRegister,
    wave_size: WaveSize,
) -> PhysicalRegister {
    let is_narrow =
        register == PhysicalRegister::VCC && operand.is_implicit() && wave_size == WaveSize::Wave32;
    if is_narrow { PhysicalRegister::VCC_LO } else { register }
}

/// The 32-bit registers that a call could take from the function. The others need no accesses.
pub(crate) fn physicals_named_in(
    function: &Function,
    reserved: &ReservedRegisters,
) -> Vec<PhysicalRegister> {
    let mut is_named = [false; PHYSICAL_COUNT];
    let operands = function.instructions().iter().flat_map(Instruction::registers);
    for register in operands.filter_map(|(_, operand)| operand.as_physical()) {
        is_named[physical_places(register)].fill(true);
    }
    let named = (0..PHYSICAL_COUNT).filter(|place| is_named[*place]).map(physical_at);
    named.filter(|register| !reserved.overlaps(*register)).collect()
}

/// Those of `candidates` that the mask operand of a call does not preserve.
pub(crate) fn clobbered(
    function: &Function,
    mask: &Operand,
    candidates: &[PhysicalRegister],
) -> impl Iterator<Item = PhysicalRegister> {
    let listed: Vec<_> = function.preserved_by_custom_mask(mask).collect();
    candidates.iter().copied().filter(move |register| match mask.kind {
        OperandKind::Mask(mask) => !mask.preserves(*register),
        _ => !listed.iter().any(|preserved| preserved.contains(*register)),
    })
}
