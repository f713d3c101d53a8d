//! `mac-fold`: what LLVM 22's two-address pass does on AMDGPU.
//!
//! A tied source must be in the same register as the result. Where that would cost a copy, a
//! multiply-add takes a form without the tie, and absorbs a constant if it can. Every other tie,
//! and every `REG_SEQUENCE` and `INSERT_SUBREG`, becomes `COPY`s.
//!
//! Like llc running that pass alone, this trusts `killed` flags and never reorders instructions.

mod copy_cost;
mod flow;
mod lower;
mod multiply_add;
mod recognize;
#[cfg(test)]
mod tests;
mod untie;
mod usage;

use mirscope_amdgpu::{Opcode, OpcodeFlags, Subtarget};
use mirscope_mir::{BlockId, Function, Instruction, Register};

use crate::remark::Remarks;
use crate::{Interrupt, Options, Pass, PassError, RemarkKind};
use flow::Flow;
use lower::Tie;
pub use recognize::{Fold, recognize_folds};
use usage::Usage;

pub fn run(
    function: &mut Function,
    options: &Options,
    remarks: &mut Remarks,
) -> Result<(), PassError> {
    let may_untie = function.ir().is_none_or(|ir| ir.attribute("optnone").is_none());
    if !may_untie {
        let message = "The function is optnone, so nothing is folded and every tie gets its COPY.";
        remarks.add(RemarkKind::Missed, function.line(), message);
    }
    fold(function, options, remarks, may_untie)
}

/// Only makes the copies, so that every other instruction stays what it was.
pub fn lower_ties(function: &mut Function, options: &Options) -> Result<(), PassError> {
    fold(function, options, &mut Remarks::new(Pass::MacFold), false)
}

fn fold(
    function: &mut Function,
    options: &Options,
    remarks: &mut Remarks,
    may_untie: bool,
) -> Result<(), PassError> {
    let blocks = function.block_ids();
    let mut folder = Folder {
        usage: Usage::of(function),
        function,
        subtarget: options.subtarget,
        interrupt: &options.interrupt,
        remarks,
        copies: Vec::new(),
        may_untie,
    };
    for block in blocks {
        folder.fold_block(block)?;
    }
    folder.finish();
    Ok(())
}

/// Edits instructions in place, so that an index means one instruction throughout.
struct Folder<'a> {
    function: &'a mut Function,
    subtarget: Subtarget,
    interrupt: &'a Interrupt,
    remarks: &'a mut Remarks,
    usage: Usage,
    /// New instructions in order, each with the index of the one that it goes before.
    copies: Vec<(usize, Instruction)>,
    may_untie: bool,
}

impl Folder<'_> {
    fn fold_block(&mut self, block: BlockId) -> Result<(), PassError> {
        let range = self.function.block(block).instructions();
        let mut flow = Flow::new(range.clone());
        for index in range {
            self.interrupt.poll();
            self.check_operand_count(index)?;
            let instruction = self.instruction(index);
            if instruction.is_debug() || instruction.is_bundled() {
                continue;
            }
            if instruction.is(Opcode::REG_SEQUENCE) {
                self.lower_sequence(index)?;
                continue;
            }
            flow.enter(self.function, &self.usage, index);
            let ties = self.open_ties(index)?;
            if !(self.may_untie && self.untie_if_cheaper(index, &ties, &mut flow)) {
                self.copy_tied_sources(index, &ties, &mut flow)?;
            }
            if self.instruction(index).is(Opcode::INSERT_SUBREG) {
                self.lower_insertion(index)?;
            }
            flow.leave(self.instruction(index), index);
        }
        Ok(())
    }

    /// Returns whether the instruction's tie is gone. Every tied multiply-add gets its remark here.
    fn untie_if_cheaper(&mut self, index: usize, ties: &[Tie], flow: &mut Flow) -> bool {
        let worker = self.only_worker(index);
        for member in self.members(index).filter(|&member| Some(member) != worker) {
            if is_tied_multiply_add(self.instruction(member)) {
                let message = "Stays tied: LLVM only unties the one member of a BUNDLE.";
                self.remark(RemarkKind::Missed, member, message);
            }
        }
        let explained = worker.filter(|&worker| is_tied_multiply_add(self.instruction(worker)));
        let &[tie] = ties else {
            if let Some(worker) = explained {
                let message = "Stays tied: the addend is undefined or already in the result's \
                               register, so the tie costs no copy.";
                self.remark(RemarkKind::Note, worker, message);
            }
            return false;
        };
        flow.follow(self.function, &self.usage, tie.result.register, index);
        let Some(worker) = explained else { return false };

        let addend = register_name(self.function, tie.source.register);
        let Some(cost) = copy_cost::of(self.function, &self.usage, flow, index, tie) else {
            let message = format!(
                "Stays tied: {addend} dies here, so the result can take its register and the COPY \
                 will coalesce. LLVM folds only where the tie would cost a copy."
            );
            self.remark(RemarkKind::Note, worker, message);
            return false;
        };
        let cost = cost.describe(self.function, &addend);
        match self.untie(index, worker) {
            Ok(outcome) => {
                flow.forget_origin(tie.result.register);
                let message = format!("{outcome} The tie would have cost a copy: {cost}.");
                self.remark(RemarkKind::Changed, worker, message);
                true
            }
            Err(obstacle) => {
                let message = format!("Stays tied and needs a real COPY, as {cost}: {obstacle}.");
                self.remark(RemarkKind::Missed, worker, message);
                false
            }
        }
    }

    /// Ties are found by position, so another release's operand list would hide them.
    fn check_operand_count(&self, index: usize) -> Result<(), PassError> {
        let instruction = self.instruction(index);
        let Some(opcode) = instruction.opcode() else { return Ok(()) };
        let (found, expected) = (instruction.explicit_operands().len(), opcode.operands().len());
        if found == expected || opcode.operands().iter().all(|operand| operand.tied_to().is_none())
        {
            return Ok(());
        }
        Err(self.refuse(
            index,
            format!("{opcode} has {found} operands here, but {expected} in LLVM 22"),
        ))
    }

    /// The instruction at `index`, or its only member if it heads a bundle.
    fn only_worker(&self, index: usize) -> Option<usize> {
        if !self.instruction(index).is(Opcode::BUNDLE) {
            return Some(index);
        }
        (self.members(index).len() == 1).then_some(index + 1)
    }

    /// The members of the bundle that `index` heads, if it does.
    fn members(&self, index: usize) -> std::ops::Range<usize> {
        let following = self.function.instructions()[index + 1..].iter();
        index + 1..index + 1 + following.take_while(|member| member.is_bundled()).count()
    }

    fn instruction(&self, index: usize) -> &Instruction {
        &self.function.instructions()[index]
    }

    /// Changes an instruction and keeps `usage` true.
    fn edit(&mut self, index: usize, change: impl FnOnce(&mut Instruction)) {
        self.usage.remove(&self.function.instructions()[index], index);
        change(self.function.instruction_mut(index));
        self.usage.add(&self.function.instructions()[index], Some(index));
    }

    fn insert_before(&mut self, index: usize, copy: Instruction) {
        self.usage.add(&copy, None);
        let copy = copy.at(self.instruction(index));
        self.copies.push((index, copy));
    }

    fn remark(&mut self, kind: RemarkKind, index: usize, message: impl Into<String>) {
        self.remarks.add(kind, self.instruction(index).line(), message);
    }

    fn refuse(&self, index: usize, problem: impl Into<String>) -> PassError {
        PassError::unsuitable(Pass::MacFold, self.instruction(index).line(), problem)
    }

    fn finish(self) {
        if self.function.is_set("isSSA") {
            self.function.set_property("isSSA", "false");
        }
        crate::edit::insert_before(self.function, self.copies);
    }
}

fn is_tied_multiply_add(instruction: &Instruction) -> bool {
    use OpcodeFlags as F;
    let accumulates = F::CONVERTIBLE_TO_THREE_ADDRESS | F::MAI | F::WMMA | F::SWMMAC;
    instruction.registers().any(|(_, register)| register.tied_to.is_some())
        && instruction
            .opcode()
            .is_some_and(|opcode| opcode.has(accumulates) || opcode.name().contains("FMAC"))
}

fn register_name(function: &Function, register: Register) -> String {
    match register {
        Register::Virtual(id) => function.virtual_name(id),
        Register::Physical(register) => format!("${register}"),
        Register::None | Register::Foreign => "$noreg".to_owned(),
    }
}
