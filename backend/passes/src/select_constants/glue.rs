//! The extensions and branches that carry constants to where they are used.

use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterClass};
use mirscope_mir::{Bank, Constraint, Instruction, Operand, RegisterFlags, VirtualId};

use super::{Selector, def, read, virtual_at};

#[derive(Clone, Copy)]
pub enum Glue {
    AnyExtend { to: VirtualId, from: VirtualId },
    ZeroExtend { to: VirtualId, from: VirtualId, bank: Bank, bits: u32 },
    Branch { target: Operand },
    BranchIf { condition: VirtualId, target: Operand },
}

impl Selector<'_> {
    /// `None` for a generic instruction that this pass cannot select.
    pub(super) fn glue(&self, instruction: &Instruction) -> Option<Glue> {
        match (instruction.opcode()?, instruction.operands()) {
            (Opcode::G_BR, &[target]) => Some(Glue::Branch { target }),
            (Opcode::G_BRCOND, &[_, target]) => {
                let condition = virtual_at(instruction, 0)?;
                let is_scalar =
                    self.bank(condition)? == Bank::Sgpr && self.type_bits(condition)? == 32;
                is_scalar.then_some(Glue::BranchIf { condition, target })
            }
            (opcode @ (Opcode::G_ANYEXT | Opcode::G_ZEXT), [_, _]) => {
                let (to, from) = (virtual_at(instruction, 0)?, virtual_at(instruction, 1)?);
                let (bank, bits) = (self.bank(from)?, self.type_bits(from)?);
                let fits = self.type_bits(to)? == 32 && self.class_for(from)?.bits() == 32;
                match (opcode, bank, bits) {
                    (_, Bank::Vcc | Bank::Agpr, _) => None,
                    (Opcode::G_ANYEXT, ..) if fits => Some(Glue::AnyExtend { to, from }),
                    (_, _, 1 | 16) if fits && self.bank(to)? == bank => {
                        Some(Glue::ZeroExtend { to, from, bank, bits })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub(super) fn select_glue(&mut self, glue: Glue) -> Vec<Instruction> {
        match glue {
            Glue::Branch { target } => vec![Instruction::new(Opcode::S_BRANCH, [target])],
            Glue::BranchIf { condition, target } => {
                let scc = Operand::register(PhysicalRegister::SCC, RegisterFlags::DEF);
                vec![
                    Instruction::new(Opcode::COPY, [scc, read(condition)]),
                    Instruction::new(Opcode::S_CBRANCH_SCC1, [target]),
                ]
            }
            Glue::AnyExtend { to, from } => {
                self.settle_class(from);
                vec![Instruction::new(Opcode::COPY, [def(to), read(from)])]
            }
            Glue::ZeroExtend { to, from, bank, bits } => {
                self.settle_class(from);
                self.mask(def(to), read(from), bank, bits)
            }
        }
    }

    /// Keeps the low 1 or 16 `bits` of `from`.
    fn mask(&mut self, to: Operand, from: Operand, bank: Bank, bits: u32) -> Vec<Instruction> {
        let flags = RegisterFlags::DEF | RegisterFlags::IMPLICIT | RegisterFlags::DEAD;
        let dead_scc = Operand::register(PhysicalRegister::SCC, flags);
        let one = Operand::immediate(1);
        match (bank, bits) {
            (Bank::Sgpr, 1) => vec![Instruction::new(Opcode::S_AND_B32, [to, from, one, dead_scc])],
            (_, 1) => vec![Instruction::new(Opcode::V_AND_B32_e32, [to, one, from])],
            _ => {
                let mask = self.function.add_virtual(Constraint::Class(RegisterClass::SREG_32));
                let and = match bank {
                    Bank::Sgpr => {
                        Instruction::new(Opcode::S_AND_B32, [to, read(mask), from, dead_scc])
                    }
                    _ => Instruction::new(Opcode::V_AND_B32_e64, [to, read(mask), from]),
                };
                vec![
                    Instruction::new(Opcode::S_MOV_B32, [def(mask), Operand::immediate(0xffff)]),
                    and,
                ]
            }
        }
    }
}
