//! Finds the blocks of a function, from labels or addresses and from the exec mask.

use std::collections::BTreeMap;

use mirscope_amdgpu::{Opcode, OpcodeFlags, PhysicalRegister};
use mirscope_mir::Instruction;
use rustc_hash::FxHashMap;

use super::scan::{Code, Label};

/// All places are indices into the function's statements. One past the last is its end.
pub(super) struct Flow<'a> {
    /// Where each block starts, with its label if a branch names one.
    pub starts: BTreeMap<usize, Option<&'a Label<'a>>>,
    /// Where each branch goes, or `None` if that is not in the function.
    pub branches: FxHashMap<usize, Option<usize>>,
    /// From an instruction that masks threads off to where they come back.
    pub skips: FxHashMap<usize, usize>,
}

impl<'a> Flow<'a> {
    /// `first` is the index of the function's first statement in its file.
    pub fn new(
        code: &[Code],
        instructions: &[Option<Instruction>],
        labels: &'a [Label<'a>],
        first: usize,
    ) -> Self {
        let by_name: FxHashMap<&str, &Label> =
            labels.iter().map(|label| (label.name, label)).collect();
        let at_address =
            |address: u64| code.binary_search_by_key(&Some(address), |code| code.address).ok();
        let mut flow = Self {
            starts: BTreeMap::from([(0, None)]),
            branches: FxHashMap::default(),
            skips: FxHashMap::default(),
        };
        let mut masked = Vec::new();

        for (index, instruction) in instructions.iter().enumerate() {
            let Some(instruction) = instruction else { continue };
            let (is_jump, is_branch) = (
                instruction.has(OpcodeFlags::INDIRECT_BRANCH),
                instruction.has(OpcodeFlags::BRANCH),
            );
            let destination =
                if is_jump {
                    far_destination(&code[..index])
                } else if is_branch {
                    code[index].line.text.rsplit([' ', '\t', ',']).next().map(|word| {
                        match word.parse::<i32>() {
                            Ok(words) => Destination::Address(code[index].address.map(|own| {
                                own.wrapping_add_signed(4 + 4 * i64::from(words as i16))
                            })),
                            Err(_) => Destination::Label(word),
                        }
                    })
                } else {
                    None
                };
            if let Some(destination) = destination {
                let (place, label) = match destination {
                    Destination::Label(name) => {
                        by_name.get(name).map(|label| (label.statement - first, *label)).unzip()
                    }
                    Destination::Address(address) => (address.and_then(at_address), None),
                };
                flow.starts.extend(place.map(|place| (place, label)));
                // A jump to anywhere else is a tail call.
                if place.is_some() || !is_jump {
                    flow.branches.insert(index, place);
                }
            }

            let (restores, narrows) = exec_effect(instruction);
            if let Some(from) = masked.pop_if(|_| restores) {
                flow.skips.insert(from, index);
                flow.starts.entry(from + 1).or_default();
                flow.starts.entry(index).or_default();
            }
            masked.extend(narrows.then_some(index));
            if is_branch || instruction.has(OpcodeFlags::BARRIER) {
                // A region with a branch in it has its own `s_cbranch_execz`.
                masked.clear();
                // As in MIR, a conditional branch and the jump after it end one block.
                let next = instructions.get(index + 1);
                let jumps_next =
                    next.and_then(Option::as_ref).is_some_and(|next| next.is(Opcode::S_BRANCH));
                if next.is_some() && (instruction.has(OpcodeFlags::BARRIER) || !jumps_next) {
                    flow.starts.entry(index + 1).or_default();
                }
            }
        }
        flow
    }
}

enum Destination<'a> {
    Label(&'a str),
    Address(Option<u64>),
}

/// A branch too far for 16 bits reads the program counter, adds to it, and jumps to the sum.
fn far_destination<'a>(before: &[Code<'a>]) -> Option<Destination<'a>> {
    let recent = &before[before.len().saturating_sub(8)..];
    let counter = recent.iter().rposition(|code| {
        code.line.text.starts_with("s_getpc_b64") || code.line.text.starts_with("s_get_pc_i64")
    })?;
    let addition = recent[counter..].iter().find(|code| code.line.text.starts_with("s_add"))?;
    let offset = addition.line.text.rsplit(' ').next()?;
    Some(match offset.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
        Some(bytes) => Destination::Address(
            recent[counter].address.map(|own| own.wrapping_add_signed(4 + i64::from(bytes as i32))),
        ),
        None => Destination::Label(offset.trim_start_matches('(').split('-').next()?),
    })
}

/// Whether it wakes the threads of the last masked region, and whether it starts such a region.
fn exec_effect(instruction: &Instruction) -> (bool, bool) {
    use Opcode as O;
    let writes_exec = instruction.registers().any(|(_, operand)| {
        operand.is_def()
            && operand
                .as_physical()
                .is_some_and(|register| register.overlaps(PhysicalRegister::EXEC))
    });
    // A constant mask, as in `s_or_saveexec_b64 s[0:1], -1`, is for whole-wave code.
    let has_constant =
        || instruction.operands().iter().any(|operand| operand.as_immediate().is_some());
    match instruction.opcode() {
        _ if !writes_exec => (false, false),
        _ if instruction.has(OpcodeFlags::VALU) => (false, true),
        _ if has_constant() => (false, false),
        Some(O::S_OR_B32 | O::S_OR_B64 | O::S_OR_SAVEEXEC_B32 | O::S_OR_SAVEEXEC_B64) => {
            (true, false)
        }
        Some(O::S_ANDN2_SAVEEXEC_B32 | O::S_ANDN2_SAVEEXEC_B64) => (true, true),
        Some(
            O::S_AND_SAVEEXEC_B32
            | O::S_AND_SAVEEXEC_B64
            | O::S_XOR_B32
            | O::S_XOR_B64
            | O::S_MOV_B32
            | O::S_MOV_B64,
        ) => (false, true),
        _ => (false, false),
    }
}
