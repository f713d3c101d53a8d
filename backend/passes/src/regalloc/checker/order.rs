//! Rule 1: lines the output up with the input, and finds what was lost, moved, changed or made up.

use std::ops::Range;

use mirscope_amdgpu::{Opcode, OpcodeFlags};
use mirscope_mir::{BlockId, Function, Instruction, OperandKind, Register};

use super::shapes::{Transfer, addition, is_pure, transfer};
use super::{Case, Fault, Rule, fault_in};

/// One instruction of either function or both, by index. Debug instructions have no row.
#[derive(Clone, Copy)]
pub enum Row {
    Kept {
        input: u32,
        output: u32,
    },
    Dropped {
        input: u32,
    },
    /// An instruction of the input, away from its own place.
    Repeated {
        input: u32,
        output: u32,
    },
    Added {
        output: u32,
    },
}

/// Between two kept instructions, the dropped ones come first. They only rename lanes and the
/// others only fill places, so the order among them does not matter.
pub struct Alignment {
    pub rows: Vec<Row>,
    blocks: Vec<Range<usize>>,
}

impl Alignment {
    pub fn of(&self, block: BlockId) -> &[Row] {
        &self.rows[self.blocks[block.index()].clone()]
    }
}

impl Row {
    pub fn input(self) -> Option<usize> {
        match self {
            Self::Kept { input, .. } | Self::Dropped { input } | Self::Repeated { input, .. } => {
                Some(input as usize)
            }
            Self::Added { .. } => None,
        }
    }

    pub fn output(self) -> Option<usize> {
        match self {
            Self::Kept { output, .. } | Self::Repeated { output, .. } | Self::Added { output } => {
                Some(output as usize)
            }
            Self::Dropped { .. } => None,
        }
    }

    pub fn is_inserted(self) -> bool {
        matches!(self, Self::Repeated { .. } | Self::Added { .. })
    }
}

pub fn align(case: &Case, origins: &[Option<u32>]) -> Result<Alignment, Fault> {
    let (input, output) = (case.input, case.output);
    let same_block = |id| {
        let (before, after) = (input.block(id), output.block(id));
        before.number() == after.number() && before.successors() == after.successors()
    };
    if input.blocks().len() != output.blocks().len()
        || !input.block_ids().all(same_block)
        || origins.len() != output.instructions().len()
        || origins.iter().flatten().any(|&origin| origin as usize >= input.instructions().len())
    {
        let problem = "the blocks, edges or origins are not those of the input".to_owned();
        return Err(Fault { rule: Rule::Order, line: input.line(), problem });
    }
    let mut alignment = Alignment { rows: Vec::with_capacity(origins.len()), blocks: Vec::new() };
    for block in input.block_ids() {
        let start = alignment.rows.len();
        align_block(case, origins, block, &mut alignment.rows)?;
        alignment.blocks.push(start..alignment.rows.len());
    }
    Ok(alignment)
}

fn align_block(
    case: &Case,
    origins: &[Option<u32>],
    block: BlockId,
    rows: &mut Vec<Row>,
) -> Result<(), Fault> {
    let mut remaining = case.input.block(block).instructions();
    let mut inserted = Vec::new();
    let mut is_after_terminator = false;
    for index in case.output.block(block).instructions() {
        case.interrupt.poll();
        let (after, output) = (&case.output.instructions()[index], index as u32);
        let fail = |problem| Err(case.fault(Rule::Order, index, problem));
        if after.is_debug() {
            continue;
        }
        if let Some(input) = origins[index] {
            let before = &case.input.instructions()[input as usize];
            if !is_same_but_for_registers(case, before, after) {
                return fail("differs from the input in more than its registers");
            }
            if remaining.contains(&(input as usize)) {
                drop_all(case.input, remaining.start..input as usize, rows)?;
                if after.is_bundled() && !inserted.is_empty() {
                    return fail("is cut off from its bundle");
                }
                rows.append(&mut inserted);
                rows.push(Row::Kept { input, output });
                remaining.start = input as usize + 1;
                is_after_terminator |= after.has(OpcodeFlags::TERMINATOR);
                continue;
            }
            if transfer(before).is_none() && !is_pure(case.input, before) {
                return fail("is repeated or out of order");
            }
            inserted.push(Row::Repeated { input, output });
        } else {
            let is_transfer = |found| !matches!(found, Transfer::Marker) || !after.is(Opcode::KILL);
            if !transfer(after).is_some_and(is_transfer) && addition(after).is_none() {
                return fail("is neither in the input nor a copy, a spill or a constant");
            }
            inserted.push(Row::Added { output });
        }
        if is_after_terminator || after.is_bundled() {
            return fail("was added after a terminator or inside a bundle");
        }
    }
    drop_all(case.input, remaining, rows)?;
    rows.append(&mut inserted);
    Ok(())
}

fn drop_all(input: &Function, indices: Range<usize>, rows: &mut Vec<Row>) -> Result<(), Fault> {
    for index in indices {
        let instruction = &input.instructions()[index];
        if instruction.is_debug() {
            continue;
        }
        if transfer(instruction).is_none() && !is_pure(input, instruction) {
            return Err(fault_in(input, Rule::Order, index, "is lost or out of order"));
        }
        rows.push(Row::Dropped { input: index as u32 });
    }
    Ok(())
}

fn is_same_but_for_registers(case: &Case, before: &Instruction, after: &Instruction) -> bool {
    let is_agpr_form = |of: &Instruction, other: &Instruction| {
        of.opcode().and_then(Opcode::agpr_form).is_some_and(|form| other.is(form))
    };
    let same_text = |old, new| case.input.text(old) == case.output.text(new);
    let mut operands = before.operands().iter().zip(after.operands());
    (before.opcode() == after.opcode()
        || is_agpr_form(before, after)
        || is_agpr_form(after, before))
        && before.flags() == after.flags()
        && before.is_bundled() == after.is_bundled()
        && same_text(before.memory_operands(), after.memory_operands())
        && before.operands().len() == after.operands().len()
        && operands.all(|(old, new)| match (&old.kind, &new.kind) {
            (OperandKind::Register(old), OperandKind::Register(new)) => {
                (old.is_def(), old.is_implicit()) == (new.is_def(), new.is_implicit())
                    && (matches!(old.register, Register::Virtual(_))
                        || old.register == new.register)
            }
            (OperandKind::Other | OperandKind::TypedConstant | OperandKind::CustomMask, _) => {
                old.kind == new.kind && same_text(old.span, new.span)
            }
            _ => old.kind == new.kind,
        })
}
