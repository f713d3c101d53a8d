//! Where each virtual register is written and read.

use std::ops::Range;

use mirscope_mir::{Function, Instruction, Register, RegisterOperand, VirtualId};

pub struct Usage {
    registers: Vec<Entry>,
}

#[derive(Clone, Default)]
struct Entry {
    defs: u32,
    /// The indices of its defs, XORed together: with one def, that is its index.
    def_indices: usize,
    uses: u32,
    /// From the first instruction that reads it to the last, in the input.
    readers: Range<usize>,
    /// The last instruction that marks it `killed`, in the input.
    killer: Option<usize>,
}

/// Stands for the index of an instruction that the pass added.
const ADDED: usize = usize::MAX;

impl Usage {
    pub fn of(function: &Function) -> Self {
        let mut usage = Self { registers: vec![Entry::default(); function.virtuals().len()] };
        for (index, instruction) in function.instructions().iter().enumerate() {
            usage.add(instruction, Some(index));
            for (id, operand) in virtual_operands(instruction) {
                if !operand.is_def() && !operand.is_undef() {
                    let entry = &mut usage.registers[id.index()];
                    let first = if entry.readers.is_empty() { index } else { entry.readers.start };
                    entry.readers = first..index + 1;
                    if operand.is_killed() {
                        entry.killer = Some(index);
                    }
                }
            }
        }
        usage
    }

    /// `index` is `None` for an instruction that is not in the function yet.
    pub fn add(&mut self, instruction: &Instruction, index: Option<usize>) {
        self.count(instruction, index.unwrap_or(ADDED), 1);
    }

    pub fn remove(&mut self, instruction: &Instruction, index: usize) {
        self.count(instruction, index, -1);
    }

    pub fn only_def(&self, register: Register) -> Option<usize> {
        let entry = self.entry(register)?;
        (entry.defs == 1 && entry.def_indices != ADDED).then_some(entry.def_indices)
    }

    pub fn use_count(&self, register: Register) -> usize {
        self.entry(register).map_or(0, |entry| entry.uses as usize)
    }

    /// The instruction that kills `register`, if all that read it are within `block`.
    pub fn local_killer(&self, register: Register, block: &Range<usize>) -> Option<usize> {
        let entry = self.entry(register)?;
        entry
            .killer
            .filter(|_| block.start <= entry.readers.start && entry.readers.end <= block.end)
    }

    fn entry(&self, register: Register) -> Option<&Entry> {
        match register {
            Register::Virtual(id) => Some(&self.registers[id.index()]),
            _ => None,
        }
    }

    fn count(&mut self, instruction: &Instruction, index: usize, change: i32) {
        for (id, operand) in virtual_operands(instruction) {
            let entry = &mut self.registers[id.index()];
            if operand.is_def() {
                entry.defs = entry.defs.wrapping_add_signed(change);
                entry.def_indices ^= index;
            } else {
                entry.uses = entry.uses.wrapping_add_signed(change);
            }
        }
    }
}

/// The operands of `instruction` that read `register`, or would if they were not `undef`.
pub fn uses_of(
    instruction: &Instruction,
    register: Register,
) -> impl Iterator<Item = (usize, &RegisterOperand)> {
    instruction.registers().filter(move |(_, used)| !used.is_def() && used.register == register)
}

fn virtual_operands(
    instruction: &Instruction,
) -> impl Iterator<Item = (VirtualId, &RegisterOperand)> {
    let operands = if instruction.is_debug() { &[] } else { instruction.operands() };
    let registers = operands.iter().filter_map(|operand| operand.as_register());
    registers.filter_map(|operand| Some((operand.as_virtual()?, operand)))
}
