//! `select-constants`: instruction selection for `G_CONSTANT` and `G_FCONSTANT`.
//!
//! If all the other generic instructions are among the few in [`glue`], they are selected too and
//! the function is done. Otherwise they all stay, and the constants keep their types for them.

mod classes;
mod glue;
mod moves;
#[cfg(test)]
mod tests;
mod value;

use mirscope_amdgpu::{Opcode, OpcodeFlags, RegisterClass};
use mirscope_mir::{Constraint, Function, Instruction, Operand, RegisterFlags, VirtualId};

use crate::remark::Remarks;
use crate::{Options, PassError, RemarkKind};

pub fn run(
    function: &mut Function,
    options: &Options,
    remarks: &mut Remarks,
) -> Result<(), PassError> {
    if !function.instructions().iter().any(is_generic) {
        remarks.add(
            RemarkKind::Note,
            function.line(),
            "There are no generic instructions to select.",
        );
        return Ok(());
    }
    remove_unused(function, remarks);
    let mut selector = Selector { function, options, remarks, completes: false };
    selector.completes = selector.can_complete();

    // Going backwards, a reader has given a register its class before the def is selected.
    let mut code = selector.function.take_code();
    for block in code.iter_mut().rev() {
        let mut reversed = Vec::with_capacity(block.len());
        for instruction in block.drain(..).rev() {
            options.interrupt.poll();
            match selector.select(&instruction)? {
                Some(new) => reversed.extend(new.into_iter().rev().map(|new| new.at(&instruction))),
                None => reversed.push(instruction),
            }
        }
        block.extend(reversed.into_iter().rev());
    }
    if selector.completes {
        selector.finish(&mut code);
    }
    selector.function.set_code(code);
    Ok(())
}

struct Selector<'a> {
    function: &'a mut Function,
    options: &'a Options,
    remarks: &'a mut Remarks,
    /// Whether no generic instruction will be left.
    completes: bool,
}

impl Selector<'_> {
    fn can_complete(&self) -> bool {
        self.function.instructions().iter().all(|instruction| {
            let has_classes = instruction.registers().all(|(_, operand)| {
                operand.as_virtual().is_none_or(|id| self.class_for(id).is_some())
            });
            has_classes
                && if is_constant(instruction) {
                    self.constant(instruction).is_some()
                } else if is_generic(instruction) {
                    self.glue(instruction).is_some()
                } else {
                    !self.converts_to_lane_mask(instruction)
                }
        })
    }

    /// What replaces `instruction`, or `None` if it stays.
    fn select(&mut self, instruction: &Instruction) -> Result<Option<Vec<Instruction>>, PassError> {
        if is_constant(instruction) {
            return self.select_constant(instruction);
        }
        if !is_generic(instruction) {
            return Ok(None);
        }
        let (line, name) = (instruction.line(), self.function.opcode_name(instruction));
        let obstacle = match self.glue(instruction) {
            Some(glue) if self.completes => {
                let selected = self.select_glue(glue);
                let message = format!("Became {}.", opcode_list(&selected));
                self.remarks.add(RemarkKind::Changed, line, message);
                return Ok(Some(selected));
            }
            Some(_) => "it is only selected when that leaves no generic code in the function",
            None => "this pass selects constants, and only the simplest extensions and branches",
        };
        self.remarks.add(RemarkKind::Missed, line, format!("{name} stays generic: {obstacle}."));
        Ok(None)
    }

    /// Gives every register a class in place of its type, and drops copies within one class.
    fn finish(&mut self, code: &mut [Vec<Instruction>]) {
        let ids = (0..self.function.virtuals().len() as u32).map(VirtualId);
        for id in ids.clone() {
            // Only a register that nothing mentions can lack one.
            let class = self.class_for(id).unwrap_or(RegisterClass::VGPR_32);
            self.function.constrain(id, Constraint::Class(class), None);
        }
        let mut merged: Vec<VirtualId> = ids.collect();
        for block in code.iter_mut() {
            block.retain(|instruction| {
                let Some((to, from)) = self.copy_within_class(instruction) else { return true };
                let to = representative(&mut merged, to);
                merged[to.index()] = representative(&mut merged, from);
                let message = "Removed: it copies within one register class.";
                self.remarks.add(RemarkKind::Note, instruction.line(), message);
                false
            });
        }
        for instruction in code.iter_mut().flatten() {
            for position in 0..instruction.operands().len() {
                let Some(old) = virtual_at(instruction, position) else { continue };
                let new = representative(&mut merged, old);
                if new != old
                    && let Some(operand) = instruction.operands_mut()[position].as_register_mut()
                {
                    operand.register = new.into();
                    operand.flags.remove(RegisterFlags::KILLED);
                }
            }
        }
        self.function.set_property("selected", "true");
    }

    fn copy_within_class(&self, instruction: &Instruction) -> Option<(VirtualId, VirtualId)> {
        let (to, from) = (virtual_at(instruction, 0)?, virtual_at(instruction, 1)?);
        let class = |id| self.function.virtual_register(id).class();
        let is_whole = instruction.registers().all(|(_, operand)| operand.sub_register.is_none());
        (instruction.is(Opcode::COPY) && is_whole && class(to) == class(from)).then_some((to, from))
    }
}

/// Removes the constants, extensions and copies whose results nothing reads, as llc does.
fn remove_unused(function: &mut Function, remarks: &mut Remarks) {
    let mut readers = vec![0u32; function.virtuals().len()];
    function.instructions().iter().flat_map(read_virtuals).for_each(|id| readers[id.index()] += 1);
    let mut code = function.take_code();
    for block in code.iter_mut().rev() {
        block.reverse();
        block.retain(|instruction| {
            let is_pure = is_constant(instruction)
                || matches!(
                    instruction.opcode(),
                    Some(Opcode::COPY | Opcode::G_ANYEXT | Opcode::G_ZEXT)
                );
            let is_unused =
                is_pure && virtual_at(instruction, 0).is_some_and(|id| readers[id.index()] == 0);
            if is_unused {
                read_virtuals(instruction).for_each(|id| readers[id.index()] -= 1);
                remarks.add(
                    RemarkKind::Note,
                    instruction.line(),
                    "Removed: nothing reads its result.",
                );
            }
            !is_unused
        });
        block.reverse();
    }
    function.set_code(code);
}

/// The register that `id` was merged into, found as in a union-find with path halving.
fn representative(merged: &mut [VirtualId], mut id: VirtualId) -> VirtualId {
    while merged[id.index()] != id {
        merged[id.index()] = merged[merged[id.index()].index()];
        id = merged[id.index()];
    }
    id
}

fn read_virtuals(instruction: &Instruction) -> impl Iterator<Item = VirtualId> {
    instruction
        .registers()
        .filter(|(_, used)| !used.is_def())
        .filter_map(|(_, used)| used.as_virtual())
}

fn virtual_at(instruction: &Instruction, position: usize) -> Option<VirtualId> {
    instruction.operands().get(position)?.as_register()?.as_virtual()
}

fn is_generic(instruction: &Instruction) -> bool {
    instruction.has(OpcodeFlags::GENERIC)
}

fn is_constant(instruction: &Instruction) -> bool {
    matches!(instruction.opcode(), Some(Opcode::G_CONSTANT | Opcode::G_FCONSTANT))
}

fn def(id: VirtualId) -> Operand {
    Operand::register(id, RegisterFlags::DEF)
}

fn read(id: VirtualId) -> Operand {
    Operand::register(id, RegisterFlags::empty())
}

fn opcode_list(instructions: &[Instruction]) -> String {
    let names =
        instructions.iter().filter_map(|instruction| instruction.opcode()).map(Opcode::name);
    names.collect::<Vec<_>>().join(" + ")
}
