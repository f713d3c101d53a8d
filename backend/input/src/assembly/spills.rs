//! Tells spills from other accesses to scratch memory, and gives them slots.

use mirscope_amdgpu::{OpcodeFlags, OperandName, PhysicalRegister};
use mirscope_mir::{Function, Instruction, Operand, StackObject, StackSlot};

use super::scan::Code;

/// The most that one slot's lanes can tell apart.
const LARGEST_SLOT: i64 = 128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    base: Option<PhysicalRegister>,
    offset: i64,
    bytes: i64,
    instruction: usize,
}

/// Gives each spill and reload the memory operand that MIR would have, and returns the slots.
/// Unless `is_commented`, every access to a fixed place in scratch memory counts as one.
pub(super) fn mark(
    function: &mut Function,
    code: &[Code],
    instructions: &mut [Option<Instruction>],
    is_commented: bool,
) -> Vec<StackObject> {
    let mut accesses: Vec<Access> = (instructions.iter().zip(code).enumerate())
        .filter_map(|(index, (instruction, code))| {
            let is_marked =
                code.comment.contains("Folded Spill") || code.comment.contains("Folded Reload");
            let instruction = instruction.as_ref().filter(|instruction| {
                is_marked || !is_commented && is_fixed_scratch_access(instruction)
            })?;
            let register = |name| instruction.named_operand(name)?.as_register()?.as_physical();
            let data = register(OperandName::Vdata).or(register(OperandName::Vdst))?;
            let offset =
                instruction.named_operand(OperandName::Offset).and_then(Operand::as_immediate)?;
            let base = register(OperandName::Saddr).or(register(OperandName::Soffset));
            Some(Access {
                base,
                offset: i64::from(offset as i32),
                bytes: 4 * i64::from(data.count()),
                instruction: index,
            })
        })
        .collect();
    accesses.sort_unstable();

    let mut slots: Vec<StackObject> = Vec::new();
    let mut slot_start: Option<Access> = None;
    for access in accesses {
        let end = slots
            .last()
            .zip(slot_start)
            .map_or(0, |(slot, start)| start.offset + slot.bytes as i64);
        let overlapped = slot_start.filter(|start| {
            start.base == access.base
                && access.offset < end
                && access.offset + access.bytes - start.offset <= LARGEST_SLOT
        });
        if overlapped.is_none() {
            let slot = StackSlot { fixed: false, id: slots.len() as u32 };
            slots.push(StackObject {
                slot,
                bytes: 0,
                alignment: 4,
                is_spill: true,
                holds_sgprs: false,
            });
            slot_start = Some(access);
        }
        let (Some(slot), Some(instruction)) =
            (slots.last_mut(), &mut instructions[access.instruction])
        else {
            continue;
        };
        let offset = access.offset - overlapped.unwrap_or(access).offset;
        slot.bytes = slot.bytes.max((offset + access.bytes) as u64);
        let (verb, preposition) = if instruction.has(OpcodeFlags::MAY_STORE) {
            ("store", "into")
        } else {
            ("load", "from")
        };
        let text = format!(
            "({verb} (s{}) {preposition} {} + {offset}, addrspace 5)",
            8 * access.bytes,
            slot.slot
        );
        instruction.set_memory_operands(function.add_text(&text));
    }
    slots
}

fn is_fixed_scratch_access(instruction: &Instruction) -> bool {
    let register = |name| {
        instruction.named_operand(name).and_then(|operand| operand.as_register()?.as_physical())
    };
    // Before flat scratch, the stack is behind the buffer descriptor in s[0:3].
    let is_stack_buffer = instruction.has(OpcodeFlags::MUBUF)
        && register(OperandName::Srsrc).is_some_and(|descriptor| descriptor.index() == 0);
    (instruction.has(OpcodeFlags::FLAT_SCRATCH) || is_stack_buffer)
        && !instruction.has(OpcodeFlags::ATOMIC)
        && register(OperandName::Vaddr).is_none()
}
