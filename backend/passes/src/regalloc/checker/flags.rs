//! Rule 5: runs each block forwards as llc's verifier does, believing its live-ins and flags.
//!
//! Rule 3 shows that no flag takes away a value that is needed. What is left is the read of an
//! undefined value, which has to be marked `undef` or follow an `IMPLICIT_DEF`.

use mirscope_mir::{Instruction, OperandKind, RegisterOperand};
use rustc_hash::FxHashMap;

use super::registers::{Registers, numbers};
use super::shapes::defs;
use super::{Case, Fault, Rule};

pub fn check(case: &Case, registers: &Registers) -> Result<(), Fault> {
    let output = case.output;
    let mut masks = FxHashMap::default();
    for block in output.blocks() {
        let mut live = registers.live_into(block.live_ins());
        let mut first = block.instructions().start;
        let code = &output.instructions()[block.instructions()];
        for bundle in code.chunk_by(|_, next| next.is_bundled()) {
            case.interrupt.poll();
            let members = || (first..).zip(bundle).filter(|(_, member)| !member.is_debug());
            let mut ended = smallvec::SmallVec::<[_; 8]>::new();
            for (index, member) in members() {
                for (_, operand) in member.registers() {
                    let Some(register) = registers.touched(operand) else { continue };
                    // LLVM reads tuples of which only a part holds anything.
                    if operand.reads()
                        && !live.overlaps(register)
                        && !is_vouched_for(member, operand)
                    {
                        let problem = format!("reads ${register}, which is not live there");
                        return Err(case.fault(Rule::Flags, index, problem));
                    }
                    let ends = operand.is_killed() || operand.is_dead();
                    if ends && register.bits() >= 32 && !registers.is_always_live(register) {
                        ended.push(register);
                    }
                }
            }
            ended.into_iter().flat_map(numbers).for_each(|number| live.remove(number));
            for (_, member) in members() {
                for operand in member.operands() {
                    if let OperandKind::Mask(mask) = operand.kind {
                        live.keep_only(masks.entry(mask).or_insert_with(|| {
                            let mut kept = registers.preserved_by(output, operand);
                            kept.insert_all(&registers.whole_wave);
                            kept
                        }));
                    }
                }
                let results = defs(member).filter(|def| !def.is_dead());
                results.filter_map(|def| registers.touched(def)).for_each(|def| live.add(def));
            }
            first += bundle.len();
        }
    }
    Ok(())
}

/// An implicit use of a whole tuple speaks for its parts.
fn is_vouched_for(instruction: &Instruction, part: &RegisterOperand) -> bool {
    let mut wholes = instruction.registers().map(|(_, whole)| whole);
    wholes.any(|whole| {
        let registers = whole.as_physical().zip(part.as_physical());
        whole.is_implicit()
            && !whole.is_def()
            && registers.is_some_and(|(whole, part)| whole != part && whole.contains(part))
    })
}
