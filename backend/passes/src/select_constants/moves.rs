//! The moves that put a constant in a register.

use mirscope_amdgpu::{Opcode, RegisterClass, SubRegister};
use mirscope_mir::{Bank, Constraint, Instruction, Operand, OperandKind, VirtualId};

use super::value::Value;
use super::{Selector, def, opcode_list, read, virtual_at};
use crate::{Pass, PassError, RemarkKind};

/// The first release with one pseudo for a 64-bit constant that fits a 32-bit literal.
const PSEUDO_FOR_SHORT_LITERALS: u32 = 18;
/// The first release with one move for every 64-bit constant.
const ONE_MOVE_FOR_ALL: u32 = 20;

#[derive(Clone, Copy)]
pub struct Constant {
    result: VirtualId,
    bank: Bank,
    class: RegisterClass,
    value: Value,
}

impl Selector<'_> {
    /// `None` if no move can make it.
    pub(super) fn constant(&self, instruction: &Instruction) -> Option<Constant> {
        let result = virtual_at(instruction, 0)?;
        let value = Value::read(self.function.text(instruction.operands().get(1)?.span))?;
        let class = self.class_for(result).filter(|class| matches!(class.bits(), 16 | 32 | 64))?;
        Some(Constant { result, bank: self.bank(result)?, class, value })
    }

    pub(super) fn select_constant(
        &mut self,
        instruction: &Instruction,
    ) -> Result<Option<Vec<Instruction>>, PassError> {
        let line = instruction.line();
        if let Some(result) = virtual_at(instruction, 0).filter(|&id| self.bank(id).is_none()) {
            let problem = format!("{} has no register bank", self.function.virtual_name(result));
            return Err(PassError::unsuitable(Pass::SelectConstants, line, problem));
        }
        let Some(constant) = self.constant(instruction) else {
            let message =
                "Stays generic: only integers, pointers and floats of up to 64 bits have a move.";
            self.remarks.add(RemarkKind::Missed, line, message);
            return Ok(None);
        };
        let (moves, reason) = self.moves(constant);
        self.settle_class(constant.result);
        let text = self.function.text(instruction.operands()[1].span);
        let bits = match constant.value {
            Value { is_float: true, immediate } => {
                format!(" Its bits are {immediate}, or {immediate:#x}.")
            }
            _ => String::new(),
        };
        let message = format!("{text} became {}: {reason}.{bits}", opcode_list(&moves));
        self.remarks.add(RemarkKind::Changed, line, message);
        Ok(Some(moves))
    }

    /// The instructions, and a clause that says why they are these.
    fn moves(&mut self, constant: Constant) -> (Vec<Instruction>, &'static str) {
        let Constant { result, bank, class, value } = constant;
        let is_wave32 = self.options.subtarget.is_wave32();
        let single = |opcode, reason| (vec![mover(opcode, result, value.immediate)], reason);
        // Once a reader has given a one-bit scalar its class, LLVM takes it for a lane mask.
        let passes_for_mask = self.completes
            && self.type_bits(result) == Some(1)
            && self.function.virtual_register(result).class().is_some();
        match (bank, class.bits()) {
            (Bank::Vcc, 32) => single(Opcode::S_MOV_B32, "a lane mask has 32 bits in wave32"),
            (Bank::Vcc, _) => single(Opcode::S_MOV_B64, "a lane mask has 64 bits in wave64"),
            (Bank::Sgpr, 32) if passes_for_mask && !is_wave32 => {
                let moves = self.through(Bank::Vcc, RegisterClass::SREG_64, constant);
                (moves, "LLVM makes a one-bit scalar as a wave64 lane mask")
            }
            (Bank::Agpr, bits) => {
                let class = self.class_of_bank(Bank::Vgpr, bits).unwrap_or(RegisterClass::VGPR_32);
                (self.through(Bank::Vgpr, class, constant), "constants reach AGPRs through VGPRs")
            }
            (Bank::Sgpr, ..=32) => single(Opcode::S_MOV_B32, "it is uniform and fits one SGPR"),
            (Bank::Vgpr, 16) => {
                let operands = [0, value.immediate, 0].map(Operand::immediate);
                let operands = std::iter::once(def(result)).chain(operands);
                let half_move = Instruction::new(Opcode::V_MOV_B16_t16_e64, operands);
                (vec![half_move], "with true16 it takes half a VGPR")
            }
            (Bank::Vgpr, ..=32) => {
                single(Opcode::V_MOV_B32_e32, "it is in the VGPR bank and fits one")
            }
            _ => match self.wide_move(constant) {
                Some((opcode, reason)) => single(opcode, reason),
                None => (self.halves(constant), "this release moves each half of a 64-bit value"),
            },
        }
    }

    /// The one move for a 64-bit constant, if the release has one.
    fn wide_move(&self, constant: Constant) -> Option<(Opcode, &'static str)> {
        let Constant { result, bank, value, .. } = constant;
        let release = self.options.release.number();
        let is_scalar = bank == Bank::Sgpr;
        let inline = (is_scalar
            && self.options.subtarget.gpu.is_inline_constant(value.immediate, 64))
        .then_some((Opcode::S_MOV_B64, "it is an inline constant"));
        let pseudo = Some((
            if is_scalar { Opcode::S_MOV_B64_IMM_PSEUDO } else { Opcode::V_MOV_B64_PSEUDO },
            "the pseudo stays whole until after register allocation, so it can be rematerialised",
        ));
        // A literal gives a double its high half, and an integer its low half.
        let fits_literal = if value.is_float {
            value.immediate as u32 == 0
        } else {
            (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value.immediate)
        };
        let ty = self.function.virtual_register(result).ty;
        let is_pointer = ty.is_some_and(|ty| self.function.text(ty.text).starts_with('p'));
        match release {
            ONE_MOVE_FOR_ALL.. if is_pointer => pseudo,
            ONE_MOVE_FOR_ALL.. => inline.or(pseudo),
            PSEUDO_FOR_SHORT_LITERALS.. if fits_literal => pseudo,
            _ => inline,
        }
    }

    fn halves(&mut self, constant: Constant) -> Vec<Instruction> {
        let (opcode, class) = match constant.bank {
            Bank::Sgpr => (Opcode::S_MOV_B32, RegisterClass::SREG_32),
            _ => (Opcode::V_MOV_B32_e32, RegisterClass::VGPR_32),
        };
        let [low, high] = [(); 2].map(|()| self.function.add_virtual(Constraint::Class(class)));
        let [sub0, sub1] =
            [0, 1].map(|i| OperandKind::SubRegisterIndex(SubRegister::new(i, 1)).into());
        let pair = [def(constant.result), read(low), sub0, read(high), sub1];
        vec![
            mover(opcode, low, constant.value.immediate & 0xffff_ffff),
            mover(opcode, high, constant.value.immediate >> 32),
            Instruction::new(Opcode::REG_SEQUENCE, pair),
        ]
    }

    /// Makes the constant in a new register of `class`, and copies it from there.
    fn through(
        &mut self,
        bank: Bank,
        class: RegisterClass,
        constant: Constant,
    ) -> Vec<Instruction> {
        let result = self.function.add_virtual(Constraint::Class(class));
        let (mut moves, _) = self.moves(Constant { result, bank, class, ..constant });
        moves.push(Instruction::new(Opcode::COPY, [def(constant.result), read(result)]));
        moves
    }
}

fn mover(opcode: Opcode, result: VirtualId, immediate: i64) -> Instruction {
    Instruction::new(opcode, [def(result), Operand::immediate(immediate)])
}
