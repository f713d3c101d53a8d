//! Rule 2: whether each instruction may have the registers that it was given.

use mirscope_amdgpu::{
    HardwareMode, Opcode, OpcodeFlags, OperandName, PhysicalRegister, RegisterClass, RegisterFile,
};
use mirscope_mir::{Instruction, RegisterOperand, StackSlot};

use super::order::{Alignment, Row};
use super::registers::{Registers, Set};
use super::shapes::{Addition, Transfer, addition, defs, is_read, is_vector_file, transfer};
use super::{Case, Fault, Rule};

type Verdict = Result<(), String>;

pub fn check(case: &Case, alignment: &Alignment, registers: &Registers) -> Result<(), Fault> {
    let mut named = Set::default();
    let operands = case.input.instructions().iter().flat_map(Instruction::registers);
    operands.filter_map(|(_, operand)| operand.as_physical()).for_each(|found| named.add(found));
    let mode = HardwareMode::from(&case.subtarget);
    let mut judge = Judge { case, registers, mode, named, vgprs: 0, agprs: 0 };
    // What dropped copies write, and so what the instructions in their place may.
    let mut owed = Vec::new();
    for &row in &alignment.rows {
        case.interrupt.poll();
        let before = row.input().map(|index| &case.input.instructions()[index]);
        let Some(index) = row.output() else {
            owed.extend(before.into_iter().flat_map(defs).filter_map(|def| def.as_physical()));
            continue;
        };
        let after = &case.output.instructions()[index];
        let verdict = all_physical(after).and_then(|()| match before {
            Some(before) => judge.rewritten(before, after),
            None => judge.added(after, &owed),
        });
        verdict.map_err(|problem| case.fault(Rule::Operands, index, problem))?;
        if let Row::Kept { .. } = row {
            owed.clear();
        }
    }
    Ok(())
}

struct Judge<'a> {
    case: &'a Case<'a>,
    registers: &'a Registers,
    mode: HardwareMode,
    /// The registers that the input itself names, which may lie beyond the budget.
    named: Set,
    /// How many have been handed out so far.
    vgprs: u32,
    agprs: u32,
}

impl Judge<'_> {
    fn rewritten(&mut self, before: &Instruction, after: &Instruction) -> Verdict {
        let (mut has_constraint, mut def_count) = (false, 0);
        for (index, old, new) in pairs(before, after) {
            def_count += usize::from(old.is_def());
            let Some(id) = old.as_virtual() else { continue };
            let register = new.as_physical().ok_or("has lost a register")?;
            let class = self.case.input.virtual_register(id).class().ok_or("has no class")?;
            if !self.admits(before, after, index, old, class, register) {
                return Err(format!("cannot take ${register} as operand {index}, a {class}"));
            }
            self.hand_out(register)?;
            has_constraint |= old.is_implicit() || old.is_early_clobber() || new.is_early_clobber();
            let partner = old.tied_to.or(new.tied_to);
            let partner = partner.and_then(|other| after.operands().get(usize::from(other)));
            if partner.and_then(|other| other.as_register()?.as_physical()).unwrap_or(register)
                != register
            {
                return Err(format!("has operand {index} apart from the one that it is tied to"));
            }
        }
        if has_constraint || def_count > 1 || before.operands().iter().any(is_early_clobber) {
            check_overlaps(before, after)?;
        }
        check_files_agree(after)
    }

    fn admits(
        &self,
        before: &Instruction,
        after: &Instruction,
        index: usize,
        old: &RegisterOperand,
        class: RegisterClass,
        register: PhysicalRegister,
    ) -> bool {
        let is_vector = class.allows(RegisterFile::Vgpr) || class.allows(RegisterFile::Agpr);
        let bits = old.sub_register.map_or(class.bits(), |part| part.bits());
        if register.bits() != bits || is_vector_file(register.file()) != is_vector {
            return false;
        }
        // The input's class suits the input's opcode, or llc would have rejected the input.
        let is_whole = old.sub_register.is_none();
        if is_whole && before.opcode() == after.opcode() && class.contains(register) {
            return true;
        }
        let is_aligned = !is_vector || register.count() == 1 || class.alignment() == 1 || {
            let offset = old.sub_register.map_or(0, |part| u16::from(part.index()));
            register.index().is_multiple_of(2) || !offset.is_multiple_of(2)
        };
        match self.operand_class(after, index) {
            Some(wanted) => wanted.contains(register) && is_aligned,
            None if transfer(after).is_some() || after.is(Opcode::BUNDLE) => exists(register),
            None => !is_whole && class.allows(register.file()) && exists(register) && is_aligned,
        }
    }

    fn added(&mut self, instruction: &Instruction, owed: &[PhysicalRegister]) -> Verdict {
        for (index, operand) in instruction.registers() {
            let Some(register) = operand.as_physical() else { continue };
            if self.registers.reserved.overlaps(register) {
                // Inline asm may write a reserved register that the caller expects back.
                let is_restored = instruction.is(Opcode::SI_RESTORE_S32_FROM_VGPR)
                    && self.named.covers(register)
                    && self.registers.callee_saved.covers(register);
                let is_owed = owed.iter().any(|owed| owed.contains(register));
                if operand.is_def() && !is_restored && !is_owed {
                    return Err(format!("writes ${register}, which is reserved"));
                }
                continue;
            }
            let class = self.operand_class(instruction, index);
            if !exists(register) || class.is_some_and(|class| !class.contains(register)) {
                return Err(format!("cannot take ${register} as operand {index}"));
            }
            if !self.named.covers(register) {
                self.hand_out(register)?;
            }
        }
        match addition(instruction) {
            Some(Addition::Scratch { data, slot, offset }) => self.check_slot(data, slot, offset),
            Some(Addition::Lane { lane, .. })
                if !(0..self.case.subtarget.wave_size.lanes().into()).contains(&lane) =>
            {
                Err(format!("names lane {lane}, which the wave does not have"))
            }
            _ if !instruction.opcode().is_some_and(|opcode| self.can_run(opcode)) => {
                Err(format!("does not exist on {}", self.case.subtarget.gpu))
            }
            _ => check_copy(instruction),
        }
    }

    fn can_run(&self, opcode: Opcode) -> bool {
        opcode.exists_on(self.case.subtarget.gpu.name())
    }

    fn check_slot(&self, data: &RegisterOperand, slot: StackSlot, offset: i64) -> Verdict {
        let bytes = data.as_physical().map_or(0, |register| 4 * u64::from(register.count()));
        let object = self.case.output.stack_object(slot);
        let object = object.filter(|object| object.is_spill && !object.holds_sgprs);
        let end = u64::try_from(offset).ok().filter(|start| start.is_multiple_of(4));
        let fits = object.zip(end).is_some_and(|(object, start)| start + bytes <= object.bytes);
        if !fits || self.case.input.stack_object(slot).is_some() {
            return Err(format!("needs {slot} to be a new spill slot that holds {bytes} bytes"));
        }
        Ok(())
    }

    fn operand_class(&self, instruction: &Instruction, index: usize) -> Option<RegisterClass> {
        let facts = instruction.opcode()?.operands();
        // An operand list from another release would put the classes on the wrong operands.
        let is_current = instruction.explicit_operands().len() == facts.len()
            || instruction.has(OpcodeFlags::VARIADIC);
        facts.get(index).filter(|_| is_current)?.class(self.mode)
    }

    fn hand_out(&mut self, register: PhysicalRegister) -> Verdict {
        if self.registers.reserved.overlaps(register) {
            return Err(format!("is given ${register}, which is reserved"));
        }
        let (end, budget) = (u32::from(register.indices().end), &self.registers.budget);
        let (limit, used) = match register.file() {
            RegisterFile::Sgpr => (budget.sgpr, &mut 0),
            RegisterFile::Vgpr => (budget.vgpr, &mut self.vgprs),
            RegisterFile::Agpr => (budget.agpr, &mut self.agprs),
            _ if PhysicalRegister::VCC.contains(register) => return Ok(()),
            _ => return Err(format!("is given ${register}, which holds no ordinary values")),
        };
        if end <= *used {
            return Ok(());
        }
        if end > limit {
            return Err(format!("is given ${register}, beyond the budget of {limit}"));
        }
        *used = end;
        let (total, limit) = (
            self.case.subtarget.vector_total(self.vgprs, self.agprs),
            self.registers.vector_budget,
        );
        if total > limit {
            return Err(format!("brings VGPRs and AGPRs to {total}, beyond the budget of {limit}"));
        }
        Ok(())
    }
}

fn pairs<'a>(
    before: &'a Instruction,
    after: &'a Instruction,
) -> impl Iterator<Item = (usize, &'a RegisterOperand, &'a RegisterOperand)> {
    before.registers().zip(after.registers()).map(|((index, old), (_, new))| (index, old, new))
}

fn is_early_clobber(operand: &mirscope_mir::Operand) -> bool {
    operand.as_register().is_some_and(RegisterOperand::is_early_clobber)
}

fn all_physical(instruction: &Instruction) -> Verdict {
    let mut operands = instruction.registers();
    if operands.any(|(_, found)| found.as_virtual().is_some() || found.sub_register.is_some()) {
        return Err("still has a virtual register or a sub-register index".to_owned());
    }
    Ok(())
}

/// Whether LLVM has a name for this run of registers.
fn exists(register: PhysicalRegister) -> bool {
    let step = match (register.file(), register.count()) {
        (RegisterFile::Sgpr, 2) => 2,
        (RegisterFile::Sgpr, 3..) => 4,
        _ => 1,
    };
    matches!(register.count(), 1..=12 | 16 | 32) && register.index().is_multiple_of(step)
}

fn check_overlaps(before: &Instruction, after: &Instruction) -> Verdict {
    let is_summary = before.is(Opcode::BUNDLE) || before.is(Opcode::KILL);
    let is_anchor = |(_, old, _): &(usize, &RegisterOperand, &RegisterOperand)| {
        old.is_def() || old.is_implicit() && old.as_virtual().is_some()
    };
    for (index, old, new) in pairs(before, after).filter(is_anchor) {
        for (other_index, other_old, other_new) in pairs(before, after) {
            let Some((ours, theirs)) = new.as_physical().zip(other_new.as_physical()) else {
                continue;
            };
            if index == other_index || old.as_virtual().or(other_old.as_virtual()).is_none() {
                continue;
            }
            let is_same = old.register == other_old.register;
            // Indexed moves name one part, and reach the others from there.
            let is_part = is_same && old.is_implicit() && old.sub_register.is_none() && !is_summary;
            let expected = other_old.sub_register.and_then(|part| ours.sub_register(part));
            if is_part && old.is_def() == other_old.is_def() && expected.unwrap_or(ours) != theirs {
                return Err(format!("has ${theirs} outside its tuple ${ours}"));
            }
            if !old.is_def() || !ours.overlaps(theirs) {
                continue;
            }
            if other_old.is_def() && !is_same && !is_summary {
                return Err(format!("writes two results to ${theirs}"));
            }
            let is_tied = old.tied_to == Some(other_index as u16);
            let is_early = old.is_early_clobber() || new.is_early_clobber();
            if is_early && is_read(other_old) && is_read(other_new) && !is_tied {
                return Err(format!("writes ${ours} early, over its source ${theirs}"));
            }
        }
    }
    Ok(())
}

/// A memory instruction has one bit that says whether its data and its result are in AGPRs.
fn check_files_agree(instruction: &Instruction) -> Verdict {
    use {OpcodeFlags as F, OperandName as N};
    if !instruction.has(F::DS | F::FLAT | F::MUBUF | F::MTBUF | F::MIMG) {
        return Ok(());
    }
    let file = |name| Some(instruction.named_operand(name)?.as_register()?.as_physical()?.file());
    let mut files = [N::Vdst, N::Vdata, N::Data0, N::Data1].into_iter().filter_map(file);
    let first = files.next();
    if files.any(|file| Some(file) != first) {
        return Err("has its data partly in VGPRs and partly in AGPRs".to_owned());
    }
    Ok(())
}

fn check_copy(instruction: &Instruction) -> Verdict {
    let Some(Transfer::Copy { to, from }) = transfer(instruction) else { return Ok(()) };
    let Some((to, from)) = to.as_physical().zip(from.as_physical()) else { return Ok(()) };
    let is_narrowing = is_vector_file(from.file()) && !is_vector_file(to.file());
    // A lane mask of either size can be copied to and from `$scc`.
    let is_test = to == PhysicalRegister::SCC || from == PhysicalRegister::SCC;
    if is_narrowing || to.count() != from.count() && !is_test {
        return Err(format!("cannot copy ${from} to ${to}"));
    }
    Ok(())
}
