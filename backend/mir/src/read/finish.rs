//! What follows once a function's text is read: resolving references, and inferring what the
//! text leaves out.

use std::sync::Arc;

use mirscope_amdgpu::OpcodeFlags;
use smallvec::SmallVec;

use super::reader::{FunctionReader, ListedSuccessor};
use crate::ir::IrModule;
use crate::{
    BlockId, Constraint, Diagnostic, Function, Instruction, Limit, OperandKind, Position, Register,
    Severity, Successor, Target,
};

impl FunctionReader<'_> {
    pub fn finish(mut self, target: Target, ir: &Arc<IrModule>) -> Function {
        self.function.target = target;
        if let Err(limit) = self.check_size() {
            return refused(self.function, limit);
        }
        self.function.ir = Arc::clone(ir);
        if target == Target::Amdgcn {
            self.report_strangers();
        } else {
            self.forget_amdgpu_names();
        }
        self.number_unlabelled_entry();
        self.complete_operands();
        if self.function.provenance.partial.is_none() {
            self.check_references();
        }
        self.connect_blocks();
        self.function.diagnostics = self.diagnostics.finish();
        self.function
    }

    fn number_unlabelled_entry(&mut self) {
        let Function { blocks, block_by_number, .. } = &mut self.function;
        if let Some(entry) = blocks.first_mut().filter(|entry| entry.label.is_empty()) {
            entry.number = (0..).find(|number| !block_by_number.contains_key(number)).unwrap_or(0);
            block_by_number.insert(entry.number, BlockId::ENTRY);
        }
    }

    fn complete_operands(&mut self) {
        for instruction in &mut self.function.instructions {
            for index in 0..instruction.operands.len() {
                let Some(operand) = instruction.operands[index].as_register_mut() else { continue };
                if !operand.is_def()
                    && let Some(def) = operand.tied_to.take()
                    && !instruction.tie(def.into(), index)
                {
                    self.diagnostics.add(Severity::Error, |error| {
                        let position = self
                            .function
                            .source
                            .position(instruction.line, instruction.operands[index].span.start);
                        Diagnostic::new(
                            error,
                            position,
                            format!("Operand {def}, which this is tied to, is not a def."),
                        )
                    });
                }
            }
            instruction.apply_operand_constraints();
            // These list their implicit operands freely, as does an older release's opcode.
            let is_free = instruction.has(OpcodeFlags::CALL | OpcodeFlags::VARIADIC)
                || instruction
                    .opcode
                    .is_some_and(|opcode| opcode.name().len() != instruction.name.range().len());
            if !is_free && !instruction.unread {
                // llc takes an explicit `$exec` for the implicit one.
                instruction.add_missing_implicit_operands(crate::RegisterFlags::DEF);
            }
        }
    }

    fn check_references(&mut self) {
        let function = &self.function;
        let mut is_reported = vec![false; function.virtuals.len()];
        for instruction in function.instructions.iter().filter(|instruction| !instruction.unread) {
            for operand in &instruction.operands {
                let message = match operand.kind {
                    OperandKind::Block(number) if function.block_numbered(number).is_none() => {
                        no_such_block(number)
                    }
                    OperandKind::Stack(slot) if function.stack_object(slot).is_none() => {
                        format!("{slot} is not among the function's stack objects.")
                    }
                    OperandKind::Register(register) => {
                        let Some(id) = register.as_virtual() else { continue };
                        let known = function.virtual_register(id);
                        if known.constraint != Constraint::Unknown
                            || known.ty.is_some()
                            || std::mem::replace(&mut is_reported[id.index()], true)
                        {
                            continue;
                        }
                        let name = function.virtual_name(id);
                        format!(
                            "{name} has no register class. Give it one where it is written, or under `registers:`."
                        )
                    }
                    _ => continue,
                };
                self.diagnostics.add(Severity::Error, |error| {
                    Diagnostic::new(error, function.position(instruction, Some(operand)), message)
                });
            }
        }
    }

    fn connect_blocks(&mut self) {
        for ListedSuccessor { from, number, probability, line, offset } in
            std::mem::take(&mut self.listed_successors)
        {
            match self.function.block_numbered(number) {
                Some(block) => {
                    self.function.blocks[from].successors.push(Successor { block, probability })
                }
                None if self.function.provenance.partial.is_some() => {}
                None => self.report(Severity::Error, line, offset, || no_such_block(number)),
            }
        }
        let mut last_seen_from = vec![None; self.function.blocks.len()];
        for id in self.function.block_ids() {
            if self.function.block(id).successor_lines.is_empty() {
                let implied = implied_successors(&self.function, id);
                self.function.blocks[id.index()].successors.extend(implied);
            }
            let successors = &mut self.function.blocks[id.index()].successors;
            successors.retain(|successor| {
                last_seen_from[successor.block.index()].replace(id) != Some(id)
            });
        }
    }
}

/// Figures from the start of a function would pass for those of all of it, so no code is kept.
fn refused(function: Function, limit: Limit) -> Function {
    let Function { name, line, target, provenance, source, span, .. } = function;
    let mut refused = Function::empty(source, line);
    (refused.name, refused.target, refused.provenance, refused.span) =
        (name, target, provenance, span);
    refused.provenance.partial = Some(limit.refusal());
    let error = Diagnostic::new(Severity::Error, Position::start_of(line), limit.refusal());
    refused.diagnostics.push(error);
    refused
}

fn no_such_block(number: u32) -> String {
    format!("The function has no block bb.{number}.")
}

/// The blocks that the instructions name, and the next one if control can fall through.
pub(crate) fn implied_successors(function: &Function, block: BlockId) -> SmallVec<[Successor; 2]> {
    let instructions = function.instructions_of(block);
    let operands = instructions
        .iter()
        .filter(|instruction| !instruction.is_phi())
        .flat_map(Instruction::operands);
    let named = operands.filter_map(|operand| match operand.kind {
        OperandKind::Block(number) => function.block_numbered(number),
        _ => None,
    });
    let last = instructions.iter().rfind(|instruction| !instruction.is_debug());
    let falls_through = !last.is_some_and(|last| never_falls_through(function, last));
    let next = Some(BlockId(block.0 + 1))
        .filter(|next| falls_through && next.index() < function.blocks.len());
    named.chain(next).map(|block| Successor { block, probability: None }).collect()
}

fn never_falls_through(function: &Function, instruction: &Instruction) -> bool {
    if instruction.opcode().is_some() {
        return instruction.has(OpcodeFlags::BARRIER);
    }
    // Without facts about the opcode: a branch that reads no register has no condition.
    let name = function.opcode_name(instruction);
    let branches =
        instruction.operands().iter().any(|operand| matches!(operand.kind, OperandKind::Block(_)));
    let has_registers = instruction
        .registers()
        .any(|(_, operand)| !operand.is_def() && operand.register != Register::None);
    (branches && !has_registers) || ["RET", "TAIL"].iter().any(|part| name.contains(part))
}
