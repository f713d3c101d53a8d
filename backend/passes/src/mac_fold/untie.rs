//! Gives a multiply-add a form whose addend is not tied, or says which rule forbids it.

use mirscope_amdgpu::{Opcode, OpcodeFlags, OperandName, RegisterFile};
use mirscope_mir::{InstructionFlags, Operand, OperandKind, Register, RegisterFlags};

use super::Folder;
use super::multiply_add::Family;
use super::usage::uses_of;
use crate::{RemarkKind, edit};

/// Why a form cannot be used, as a clause.
type Obstacle = String;

/// The instruction that is to replace a tied one.
struct Form {
    opcode: Opcode,
    operands: Vec<Operand>,
    /// The constant that it holds as K.
    absorbed: Option<Constant>,
    /// What follows "Became OPCODE" in its remark.
    explanation: String,
}

#[derive(Clone, Copy)]
struct Constant {
    value: i64,
    /// The register that held it and the index of the move that put it there, unless it was a literal.
    mover: Option<(Register, usize)>,
    /// The source reads only a part of what the move wrote.
    is_part: bool,
}

impl Folder<'_> {
    /// Replaces the instruction at `worker`, which is `head` or the one member of its bundle.
    /// Returns the sentences that say what it became.
    pub(super) fn untie(&mut self, head: usize, worker: usize) -> Result<String, Obstacle> {
        let Form { opcode, operands, absorbed, explanation } = self.untied_form(worker)?;
        self.edit(worker, |instruction| {
            edit::replace(instruction, opcode, operands);
            // LLVM drops them here and nowhere else.
            if opcode.has(OpcodeFlags::MAI) {
                instruction.set_flags(InstructionFlags::empty());
            }
        });
        if head != worker {
            self.edit(head, |bundle| {
                let registers =
                    bundle.operands_mut().iter_mut().filter_map(Operand::as_register_mut);
                registers.for_each(|register| register.tied_to = None);
            });
        }
        if let Some((register, mover)) = absorbed.and_then(|constant| constant.mover) {
            // A bundle's head goes on listing the register, as it does in llc.
            let listed =
                if head == worker { 0 } else { uses_of(self.instruction(head), register).count() };
            if self.usage.use_count(register) == listed {
                self.retire_move(mover, opcode);
            }
        }
        Ok(format!("Became {opcode}{explanation}."))
    }

    fn retire_move(&mut self, mover: usize, absorber: Opcode) {
        self.edit(mover, |instruction| {
            let mut result = instruction.operands()[0];
            if let Some(result) = result.as_register_mut() {
                result.flags.insert(RegisterFlags::DEAD);
            }
            edit::replace(instruction, Opcode::IMPLICIT_DEF, [result]);
        });
        let message = format!(
            "This move is dead now that its last reader, a {absorber}, holds the constant itself."
        );
        self.remark(RemarkKind::Note, mover, message);
    }

    fn untied_form(&self, index: usize) -> Result<Form, Obstacle> {
        let instruction = self.instruction(index);
        let name = self.function.opcode_name(instruction);
        let no_form = || format!("LLVM has no three-address form of {name}");
        let opcode = instruction.opcode().ok_or_else(no_form)?;
        let operands = instruction.explicit_operands();
        if let Some(opcode) = opcode.untied_form() {
            let explanation = ", whose result needs registers of its own".to_owned();
            return Ok(Form { opcode, operands: operands.to_vec(), absorbed: None, explanation });
        }
        let family = Family::of(opcode, &self.subtarget).ok_or_else(no_form)?;
        let named = |name| opcode.operand_index(name).map(|position| operands[position]);
        if operands.len() != opcode.operands().len() {
            return Err(no_form());
        }
        if opcode.has(OpcodeFlags::VOP3) {
            let why =
                "only the e32 encoding can take a constant, as MADAK and its kin have no modifiers";
            return self.general_form(
                family,
                named,
                self.holds_constant(operands).then(|| why.to_owned()),
            );
        }

        let &[result, src0, src1, src2] = operands else { return Err(no_form()) };
        let gpu = self.subtarget.gpu;
        let literal = match src0.kind {
            OperandKind::Register(_) => None,
            OperandKind::Immediate(value) => {
                (!gpu.is_inline_constant(value, family.bits)).then_some(value)
            }
            OperandKind::Stack(_) => {
                return Err("src0 is a frame index, whose value is not known yet".into());
            }
            _ => return Err("src0 is a symbol, whose value is not known yet".into()),
        };
        let missed = match self.constant_form(family, [result, src0, src1, src2], literal) {
            Some(Ok(form)) => return Ok(form),
            Some(Err(obstacle)) => Some(obstacle),
            None => None,
        };
        match (literal, missed) {
            (Some(value), Some(missed)) if !gpu.has_vop3_literal() => Err(format!(
                "{missed}, and {} cannot take the literal {} before gfx10",
                family.general,
                family.show(value)
            )),
            (_, missed) => self.general_form(family, named, missed),
        }
    }

    /// The form with a constant K in it, or `None` if no source is a constant.
    fn constant_form(
        &self,
        family: Family,
        [result, src0, src1, src2]: [Operand; 4],
        literal: Option<i64>,
    ) -> Option<Result<Form, Obstacle>> {
        // There is room for one constant: a literal has it already, and then the addend comes first.
        let (source, constant) = match literal {
            Some(value) => (0, Constant { value, mover: None, is_part: false }),
            None => [(2, src2), (1, src1), (0, src0)]
                .into_iter()
                .find_map(|(source, operand)| Some((source, self.moved_constant(&operand)?)))?,
        };
        let gpu = self.subtarget.gpu;
        let Some([constant_addend, constant_factor]) = family.with_constant else {
            return Some(Err("legacy multiply-adds have no form with a constant".into()));
        };
        let k = Operand::immediate(constant.value);
        let (opcode, operands, role) = match source {
            2 => (constant_addend, [result, src0, src1, k], "its addend"),
            1 => (constant_factor, [result, src0, k, src2], "a factor"),
            _ => (
                constant_factor,
                [result, src1, k, src2],
                "a factor, after commuting src0 and src1",
            ),
        };
        Some(if let Err(obstacle) = self.check_exists(opcode) {
            Err(obstacle)
        } else if gpu.constant_bus_limit() == 1 && self.is_scalar(&src0) {
            Err(format!(
                "src0 is an SGPR, and a literal would be a second constant-bus read on {gpu}"
            ))
        } else {
            let mut explanation =
                format!(", with the constant {} as {role}", family.show(constant.value));
            if constant.is_part {
                explanation +=
                    ". LLVM 22 ignores the sub-register index here, so the value may be wrong";
            }
            Ok(Form { opcode, operands: operands.to_vec(), absorbed: Some(constant), explanation })
        })
    }

    /// `missed` says why a constant among the sources was not absorbed.
    fn general_form(
        &self,
        family: Family,
        named: impl Fn(OperandName) -> Option<Operand>,
        missed: Option<Obstacle>,
    ) -> Result<Form, Obstacle> {
        let opcode = family.general;
        self.check_exists(opcode)?;
        let operand = |name: Option<_>| name.and_then(&named).unwrap_or(Operand::immediate(0));
        let operands = opcode.operands().iter().map(|facts| operand(facts.name())).collect();
        let explanation =
            missed.map(|why| format!(". No constant was folded: {why}")).unwrap_or_default();
        Ok(Form { opcode, operands, absorbed: None, explanation })
    }

    fn check_exists(&self, opcode: Opcode) -> Result<(), Obstacle> {
        let gpu = self.subtarget.gpu;
        if opcode.exists_in_family_of(gpu.name()) {
            Ok(())
        } else {
            Err(format!("{gpu} has no {opcode}"))
        }
    }

    fn holds_constant(&self, operands: &[Operand]) -> bool {
        operands.iter().any(|operand| self.moved_constant(operand).is_some())
    }

    /// The constant in a register whose only def is a move of an immediate.
    fn moved_constant(&self, operand: &Operand) -> Option<Constant> {
        use Opcode as O;
        let read = operand.as_register()?;
        let register = read.register;
        let index = self.usage.only_def(register)?;
        let mover = self.instruction(index);
        match mover.opcode()? {
            O::V_MOV_B32_e32
            | O::V_MOV_B32_e64
            | O::V_MOV_B64_e32
            | O::V_MOV_B64_e64
            | O::V_MOV_B64_PSEUDO
            | O::V_MOV_B16_t16_e32
            | O::S_MOV_B32
            | O::S_MOV_B64
            | O::S_MOV_B64_IMM_PSEUDO
            | O::V_ACCVGPR_WRITE_B32_e64
            | O::AV_MOV_B32_IMM_PSEUDO
            | O::AV_MOV_B64_IMM_PSEUDO => {
                let [result, source, ..] = mover.operands() else { return None };
                let result = result.as_register().filter(|result| result.register == register)?;
                Some(Constant {
                    value: source.as_immediate()?,
                    mover: Some((register, index)),
                    is_part: result.sub_register != read.sub_register,
                })
            }
            _ => None,
        }
    }

    fn is_scalar(&self, operand: &Operand) -> bool {
        let is_vector = |file| matches!(file, RegisterFile::Vgpr | RegisterFile::Agpr);
        match operand.as_register().map(|operand| operand.register) {
            Some(Register::Physical(register)) => !is_vector(register.file()),
            Some(Register::Virtual(id)) => {
                self.function.virtual_register(id).class().is_some_and(|class| {
                    !RegisterFile::ALL.into_iter().any(|file| is_vector(file) && class.allows(file))
                })
            }
            _ => false,
        }
    }
}
