//! Which physical register a value arrived in, and which it must leave in, within one block.
//!
//! Copies and ties that kill their source join registers into a chain that the allocator will try
//! to keep in one place. A chain from `$vgpr1` to `$vgpr0` needs a move somewhere, unless a
//! multiply-add on it gives up its tie. Each link is followed once, so the work is linear.

use std::ops::Range;

use mirscope_amdgpu::{
    Opcode, OpcodeFlags, OperandName, PhysicalRegister, RegisterFile, RegisterMask,
};
use mirscope_mir::{Function, Instruction, OperandKind, Register};
use rustc_hash::FxHashMap;

use super::usage::{Usage, uses_of};

#[derive(Default)]
pub struct Flow {
    block: Range<usize>,
    origins: FxHashMap<Register, Origin>,
    /// Has an entry for every register whose chain was followed.
    destinations: FxHashMap<Register, Option<PhysicalRegister>>,
    /// For an instruction that is a link of a chain, the registers before and after it.
    links: FxHashMap<usize, (Register, Register)>,
    /// The instruction that last wrote each 16-bit half.
    last_writes: FxHashMap<(RegisterFile, u16), usize>,
    /// The last call with each mask. A custom mask counts as preserving nothing.
    last_calls: FxHashMap<Option<RegisterMask>, usize>,
}

#[derive(Clone, Copy)]
struct Origin {
    register: PhysicalRegister,
    copied_at: usize,
}

impl Flow {
    pub fn new(block: Range<usize>) -> Self {
        Self { block, ..Self::default() }
    }

    /// The physical register that `register`'s chain started in, if nothing has overwritten it.
    pub fn origin(&self, register: Register) -> Option<PhysicalRegister> {
        let Origin { register: origin, copied_at } = match register {
            Register::Physical(physical) => return Some(physical),
            _ => *self.origins.get(&register)?,
        };
        let mut writes =
            origin.halves().filter_map(|half| self.last_writes.get(&(origin.file(), half)));
        let clobbers =
            |mask: &Option<RegisterMask>| !mask.is_some_and(|mask| mask.preserves(origin));
        let overwritten = writes.any(|&at| at > copied_at)
            || self.last_calls.iter().any(|(mask, &at)| at > copied_at && clobbers(mask));
        (!overwritten).then_some(origin)
    }

    /// The physical register that `register`'s chain ends in. Call [`Self::follow`] first.
    pub fn destination(&self, register: Register) -> Option<PhysicalRegister> {
        match register {
            Register::Physical(physical) => Some(physical),
            _ => *self.destinations.get(&register)?,
        }
    }

    /// Call this before deciding anything about the instruction at `index`.
    pub fn enter(&mut self, function: &Function, usage: &Usage, index: usize) {
        if let Some(&(from, to)) = self.links.get(&index) {
            return self.inherit_origin(from, to);
        }
        match copied(&function.instructions()[index]) {
            Some((Register::Physical(register), to @ Register::Virtual(_))) => {
                self.origins.insert(to, Origin { register, copied_at: index });
                self.follow(function, usage, to, index);
            }
            Some((from @ Register::Virtual(_), Register::Physical(register))) => {
                self.destinations.entry(from).or_default().get_or_insert(register);
            }
            _ => {}
        }
    }

    /// Notes the physical registers that the instruction at `index` overwrites.
    pub fn leave(&mut self, instruction: &Instruction, index: usize) {
        if self.origins.is_empty() || self.returns_to_origin(instruction) {
            return;
        }
        for operand in instruction.operands() {
            match operand.kind {
                OperandKind::Mask(mask) => _ = self.last_calls.insert(Some(mask), index),
                OperandKind::CustomMask => _ = self.last_calls.insert(None, index),
                OperandKind::Register(register) if register.is_def() => {
                    if let Some(written) = register.as_physical() {
                        let halves = written.halves().map(|half| ((written.file(), half), index));
                        self.last_writes.extend(halves);
                    }
                }
                _ => {}
            }
        }
    }

    /// Finds the rest of the chain of `start`, which the instruction at `index` writes.
    pub fn follow(&mut self, function: &Function, usage: &Usage, start: Register, index: usize) {
        let mut chain = Vec::new();
        let mut register = start;
        while matches!(register, Register::Virtual(_)) && !self.destinations.contains_key(&register)
        {
            self.destinations.insert(register, None);
            let Some(killer) = usage.local_killer(register, &self.block).filter(|&at| at > index)
            else {
                break;
            };
            let instruction = &function.instructions()[killer];
            let next = match copied(instruction) {
                // An INSERT_SUBREG has two sources, and only the first to arrive goes on.
                Some(_) if self.links.contains_key(&killer) => None,
                Some((_, to)) => Some(to),
                None => tied_result(instruction, register),
            };
            let Some(next) = next else { break };
            self.links.insert(killer, (register, next));
            chain.push(register);
            register = next;
        }
        let end = self.destination(register);
        self.destinations.extend(chain.into_iter().map(|link| (link, end)));
    }

    pub fn inherit_origin(&mut self, from: Register, to: Register) {
        match self.origins.get(&from) {
            Some(&origin) => _ = self.origins.insert(to, origin),
            None => self.forget_origin(to),
        }
    }

    pub fn forget_origin(&mut self, register: Register) {
        self.origins.remove(&register);
    }

    /// A value copied back to where it came from leaves that register as it was.
    fn returns_to_origin(&self, instruction: &Instruction) -> bool {
        match copied(instruction) {
            Some((from, Register::Physical(to))) if instruction.is(Opcode::COPY) => {
                self.origin(from).is_some_and(|origin| origin.overlaps(to))
            }
            _ => false,
        }
    }
}

/// The source and the result of an instruction that the coalescer can remove.
pub fn copied(instruction: &Instruction) -> Option<(Register, Register)> {
    let source = match instruction.opcode()? {
        Opcode::COPY => 1,
        Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => 2,
        _ => return None,
    };
    Some((register_at(instruction, source)?, register_at(instruction, 0)?))
}

/// The result that `register` is tied to. A factor counts too when the other factor is the tied
/// register, as LLVM reckons that it could commute them.
fn tied_result(instruction: &Instruction, register: Register) -> Option<Register> {
    let result_of = |source| {
        let result = uses_of(instruction, source).find_map(|(_, used)| used.tied_to)?;
        register_at(instruction, result.into())
    };
    result_of(register).or_else(|| {
        let opcode = instruction.opcode().filter(|opcode| opcode.has(OpcodeFlags::COMMUTABLE))?;
        let factor = |name| register_at(instruction, opcode.operand_index(name)?);
        match (factor(OperandName::Src0)?, factor(OperandName::Src1)?) {
            (this, other) | (other, this) if this == register => result_of(other),
            _ => None,
        }
    })
}

fn register_at(instruction: &Instruction, index: usize) -> Option<Register> {
    Some(instruction.operands().get(index)?.as_register()?.register)
}
