//! The objects of a function's stack frame.

use std::fmt;

use mirscope_amdgpu::OpcodeFlags;

use crate::source::leading_number;
use crate::{Function, Instruction, OperandKind};

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackSlot {
    pub fixed: bool,
    pub id: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StackObject {
    pub slot: StackSlot,
    /// For each lane.
    pub bytes: u64,
    pub alignment: u64,
    pub is_spill: bool,
    /// Its `stack-id` is `sgpr-spill`: it ends up in the lanes of a VGPR, not in scratch memory.
    pub holds_sgprs: bool,
}

impl fmt::Display for StackSlot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}stack.{}", if self.fixed { "fixed-" } else { "" }, self.id)
    }
}

/// A load from a spill slot, or a store to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpillAccess {
    pub slot: StackSlot,
    pub is_store: bool,
    pub offset: u64,
    pub bytes: u64,
}

impl Function {
    /// From the operands of a spill pseudo or, once that is lowered, from the memory operand.
    pub fn spill_access(&self, instruction: &Instruction) -> Option<SpillAccess> {
        if self.stack.is_empty() {
            return None;
        }
        if !instruction.has(OpcodeFlags::SPILL) {
            let access = read_memory_operand(self.text(instruction.memory))?;
            return self.stack_object(access.slot)?.is_spill.then_some(access);
        }
        let slot = instruction.operands().iter().find_map(|operand| match operand.kind {
            OperandKind::Stack(slot) => Some(slot),
            _ => None,
        })?;
        let data = instruction.operands().first()?.as_register()?;
        let bytes = self.operand_bits(data)?.div_ceil(8).into();
        Some(SpillAccess { slot, is_store: !data.is_def(), offset: 0, bytes })
    }
}

/// Reads `(store (s64) into %stack.2 + 8, ...)`, which LLVM 12 writes as `(store 8 into ...)`.
fn read_memory_operand(text: &str) -> Option<SpillAccess> {
    let (access, place) = text.split_once(" %stack.")?;
    let (size, is_store) = match access.strip_suffix(" into") {
        Some(size) => (size, true),
        None => (access.strip_suffix(" from")?, false),
    };
    let size = size.rsplit(' ').next()?;
    let bytes = match size.strip_prefix("(s") {
        Some(bits) => u64::from(leading_number(bits)?).div_ceil(8),
        None => size.parse::<u32>().ok()?.into(),
    };
    let place = place.split([',', ')']).next()?;
    let offset =
        place.split_once(" + ").and_then(|(_, offset)| leading_number(offset)).unwrap_or(0);
    let slot = StackSlot { fixed: false, id: leading_number(place)? };
    Some(SpillAccess { slot, is_store, offset: offset.into(), bytes })
}
