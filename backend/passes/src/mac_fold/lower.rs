//! Turns ties, `REG_SEQUENCE` and `INSERT_SUBREG` into copies.

use mirscope_amdgpu::{Opcode, SubRegister};
use mirscope_mir::{
    Constraint, Instruction, Operand, OperandKind, Register, RegisterFlags, RegisterOperand,
};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::flow::Flow;
use super::usage::uses_of;
use super::{Folder, register_name};
use crate::{PassError, edit};

/// A tied source that is not yet in its result's register.
#[derive(Clone, Copy)]
pub struct Tie {
    /// The source's index among the operands.
    pub position: usize,
    pub source: RegisterOperand,
    pub result: RegisterOperand,
}

impl Folder<'_> {
    /// The ties that need work. An undefined source just takes its result's name.
    pub(super) fn open_ties(&mut self, index: usize) -> Result<SmallVec<[Tie; 2]>, PassError> {
        let instruction = self.instruction(index);
        let ties = instruction.registers().filter_map(|(position, &source)| {
            let result =
                *instruction.operands().get(usize::from(source.tied_to?))?.as_register()?;
            let is_open = !source.is_def() && source.register != result.register;
            is_open.then_some(Tie { position, source, result })
        });
        let (undefined, open): (SmallVec<[Tie; 2]>, SmallVec<_>) =
            ties.partition(|tie| tie.source.is_undef() && tie.result.sub_register.is_none());
        for tie in undefined {
            self.narrow_result(tie);
            self.edit(index, |instruction| redirect(instruction, tie.position, tie.result));
        }
        match open.iter().find(|tie| tie.source.as_virtual().is_none()) {
            Some(tie) => {
                let name = register_name(self.function, tie.source.register);
                Err(self.refuse(index, format!("{name} is tied to a result in another register")))
            }
            None => Ok(open),
        }
    }

    /// Copies each tied source into its result, and has the instruction read it from there.
    pub(super) fn copy_tied_sources(
        &mut self,
        index: usize,
        ties: &[Tie],
        flow: &mut Flow,
    ) -> Result<(), PassError> {
        if ties.is_empty() {
            return Ok(());
        }
        for group in grouped_by_source(ties) {
            for &tie in &group {
                self.copy_tied_source(index, tie)?;
            }
            // The other reads move to the copy too, so that the source can die before the
            // instruction. They cannot if the result is written early.
            let last = group[group.len() - 1];
            let written_early = group.iter().any(|tie| tie.result.is_early_clobber());
            let mut killed = group.iter().any(|tie| tie.source.is_killed());
            let others: SmallVec<[_; 2]> = uses_of(self.instruction(index), last.source.register)
                .map(|(position, &used)| (position, used))
                .collect();
            let mut still_read = false;
            for (position, used) in others {
                if written_early
                    || used.tied_to.is_some()
                    || used.sub_register != last.source.sub_register
                {
                    still_read = true;
                } else {
                    killed |= used.is_killed();
                    self.edit(index, |instruction| redirect(instruction, position, last.result));
                }
            }
            if killed && !still_read {
                flow.inherit_origin(last.source.register, last.result.register);
            }
        }
        Ok(())
    }

    /// `%0 = REG_SEQUENCE %1, sub0, %2, sub1` is `undef %0.sub0 = COPY %1`, `%0.sub1 = COPY %2`.
    pub(super) fn lower_sequence(&mut self, index: usize) -> Result<(), PassError> {
        let Some((result, mut parts)) = read_sequence(self.instruction(index)) else {
            return Err(self
                .refuse(index, "REG_SEQUENCE needs pairs of a register and a sub-register index"));
        };
        // A register that is there twice dies at its last mention.
        let sources = parts.iter().map(|(source, _)| source);
        let mut killed: FxHashSet<_> =
            sources.filter(|source| source.is_killed()).map(|source| source.register).collect();
        for (source, _) in parts.iter_mut().rev() {
            source.flags.set(RegisterFlags::KILLED, killed.remove(&source.register));
        }
        parts.retain(|(source, _)| !source.is_undef());

        let mut copies = parts.into_iter().enumerate().map(|(position, (source, part))| {
            let mut written = RegisterOperand::new(result.register, RegisterFlags::DEF);
            written.sub_register = Some(part);
            written.flags.set(RegisterFlags::UNDEF, position == 0);
            Instruction::new(Opcode::COPY, [written.into(), source.into()])
        });
        let last = copies.next_back();
        copies.for_each(|copy| self.insert_before(index, copy));
        self.edit(index, |instruction| match last {
            Some(last) => *instruction = last.at(instruction),
            None => edit::replace(instruction, Opcode::IMPLICIT_DEF, [result.into()]),
        });
        Ok(())
    }

    /// Once its tie holds, `%0 = INSERT_SUBREG %0, %1, sub1` is `%0.sub1 = COPY %1`.
    pub(super) fn lower_insertion(&mut self, index: usize) -> Result<(), PassError> {
        let Some((mut result, base, part)) = read_insertion(self.instruction(index)) else {
            return Err(
                self.refuse(index, "INSERT_SUBREG needs two registers and a sub-register index")
            );
        };
        result.sub_register = Some(part);
        result.flags.set(RegisterFlags::UNDEF, base.is_undef());
        self.edit(index, |instruction| {
            let operands = instruction.operands_mut();
            operands.remove(3);
            operands.splice(..2, [result.into()]);
            instruction.set_opcode(Opcode::COPY);
        });
        Ok(())
    }

    fn copy_tied_source(&mut self, index: usize, tie: Tie) -> Result<(), PassError> {
        let Tie { position, source, result } = tie;
        let is_overwritten =
            |(_, used): (usize, &RegisterOperand)| match (used.sub_register, result.sub_register) {
                (Some(read), Some(written)) => read.lanes() & written.lanes() != 0,
                _ => true,
            };
        let reads =
            uses_of(self.instruction(index), result.register).filter(|(_, used)| used.reads());
        if { reads }.any(is_overwritten) {
            let name = register_name(self.function, result.register);
            let problem = format!(
                "{name} is both read and written here, so the tied source cannot be copied into it"
            );
            return Err(self.refuse(index, problem));
        }

        let kept = result.flags & RegisterFlags::UNDEF;
        let written = RegisterOperand { flags: RegisterFlags::DEF | kept, tied_to: None, ..result };
        let read = RegisterOperand { flags: RegisterFlags::empty(), tied_to: None, ..source };
        self.insert_before(index, Instruction::new(Opcode::COPY, [written.into(), read.into()]));
        if source.sub_register.is_none() {
            self.narrow_result(tie);
        }
        self.edit(index, |instruction| redirect(instruction, position, result));
        for member in self.members(index) {
            self.edit(member, |instruction| {
                let registers =
                    instruction.operands_mut().iter_mut().filter_map(Operand::as_register_mut);
                for operand in registers.filter(|operand| operand.register == source.register) {
                    operand.register = result.register;
                }
            });
        }
        Ok(())
    }

    /// The result takes the source's place, so it must meet the source's class too.
    fn narrow_result(&mut self, tie: Tie) {
        let class = |id| self.function.virtual_register(id).class();
        if let (Some(result), Some(source)) = (tie.result.as_virtual(), tie.source.as_virtual())
            && let (Some(wide), Some(limit)) = (class(result), class(source))
            && let Some(narrow) = wide.common_sub_class(limit)
        {
            let ty = self.function.virtual_register(result).ty;
            self.function.constrain(result, Constraint::Class(narrow), ty);
        }
    }
}

/// Makes the use at `position` read what `result` writes.
fn redirect(instruction: &mut Instruction, position: usize, result: RegisterOperand) {
    if let Some(used) = instruction.operands_mut()[position].as_register_mut() {
        (used.register, used.sub_register) = (result.register, result.sub_register);
        used.flags.remove(RegisterFlags::RENAMABLE);
        if !used.is_undef() {
            used.flags.remove(RegisterFlags::KILLED);
        }
    }
}

/// Any order of the groups would be right. This one is llc's, so that the outputs can be compared:
/// it is the order of the sources' numbers in a small hash table.
fn grouped_by_source(ties: &[Tie]) -> impl Iterator<Item = SmallVec<[Tie; 2]>> {
    let size = if ties.len() <= 2 { 4 } else { (ties.len() * 2).next_power_of_two().max(64) };
    let mut slots: SmallVec<[SmallVec<[Tie; 2]>; 4]> = smallvec![SmallVec::new(); size];
    for &tie in ties {
        let mut slot = tie.source.as_virtual().map_or(0, |id| id.index() * 37 % size);
        let mut step = 0;
        while slots[slot].first().is_some_and(|other| other.source.register != tie.source.register)
        {
            step += 1;
            slot = (slot + step) % size;
        }
        slots[slot].push(tie);
    }
    slots.into_iter().filter(|group| !group.is_empty())
}

type Part = (RegisterOperand, SubRegister);

fn read_sequence(instruction: &Instruction) -> Option<(RegisterOperand, Vec<Part>)> {
    let (result, rest) = instruction.explicit_operands().split_first()?;
    let (pairs, []) = rest.as_chunks() else { return None };
    let parts =
        pairs.iter().map(|[source, part]| Some((*source.as_register()?, sub_register(part)?)));
    Some((whole_virtual_result(result)?, parts.collect::<Option<_>>()?))
}

fn read_insertion(
    instruction: &Instruction,
) -> Option<(RegisterOperand, RegisterOperand, SubRegister)> {
    let [result, base, _, part] = instruction.explicit_operands() else { return None };
    Some((whole_virtual_result(result)?, *base.as_register()?, sub_register(part)?))
}

fn whole_virtual_result(operand: &Operand) -> Option<RegisterOperand> {
    let is_virtual = |result: &RegisterOperand| matches!(result.register, Register::Virtual(_));
    operand
        .as_register()
        .copied()
        .filter(|result| is_virtual(result) && result.is_def() && result.sub_register.is_none())
}

fn sub_register(operand: &Operand) -> Option<SubRegister> {
    match operand.kind {
        OperandKind::SubRegisterIndex(index) => Some(index),
        OperandKind::Immediate(number) => SubRegister::from_llvm_number(number),
        _ => None,
    }
}
