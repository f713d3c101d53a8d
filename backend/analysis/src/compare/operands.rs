//! Says how two paired instructions differ.

use mirscope_amdgpu::RegisterFile;
use mirscope_mir::{BlockId, Instruction, Operand, Register, Span};

use super::Change;
use super::listing::Listing;

/// What counts as a difference.
pub trait Judge {
    fn labels(&self, blocks: [BlockId; 2]) -> Change;
    fn operands(&self, operands: [&Operand; 2]) -> Change;
    fn memory_operands(&self, texts: [&str; 2]) -> Change;
    /// What is left of an instruction without its opcode, its operands and its memory operands.
    fn rest(&self, instructions: [&Instruction; 2]) -> Change;
}

/// The greatest difference between two instructions. `mark` gets each side's text that differs.
pub fn compare(
    sides: &[Listing; 2],
    pair: [usize; 2],
    judge: &impl Judge,
    mut mark: impl FnMut(usize, Span),
) -> Change {
    let instructions = [0, 1].map(|side| sides[side].instructions[pair[side]]);
    let mut greatest = judge.rest(instructions);
    let mut note = |change: Change, spans: [Span; 2]| {
        greatest = greatest.max(change);
        for side in [0, 1] {
            if change != Change::Same && !spans[side].is_empty() {
                mark(side, spans[side]);
            }
        }
    };

    let opcodes = [0, 1].map(|side| sides[side].function.opcode_name(instructions[side]));
    note(Change::unless(opcodes[0] == opcodes[1]), instructions.map(Instruction::opcode_span));

    let [before, after] = instructions.map(Instruction::explicit_operands);
    let implicit = instructions.map(|it| &it.operands()[it.explicit_operands().len()..]);
    if opcodes[0] == opcodes[1] && before.len() == after.len() {
        for (before, after) in before.iter().zip(after) {
            note(judge.operands([before, after]), [before.span, after.span]);
        }
    } else {
        note(Change::Changed, [Span::EMPTY; 2]);
        compare_as_sets([before, after], judge, &mut note);
    }
    compare_as_sets(implicit, judge, &mut note);

    let memory = instructions.map(Instruction::memory_operands);
    note(judge.memory_operands([0, 1].map(|side| sides[side].function.text(memory[side]))), memory);
    greatest
}

/// For operands whose positions mean nothing: each takes the most alike of those still free.
fn compare_as_sets(
    [before, after]: [&[Operand]; 2],
    judge: &impl Judge,
    note: &mut impl FnMut(Change, [Span; 2]),
) {
    /// How far to look, which keeps instructions with thousands of operands cheap.
    const REACH: usize = 32;
    let alone = |operand: &Operand| match operand.as_register() {
        Some(it) if it.is_implicit() && is_allocatable(it.register) => Change::Reassigned,
        _ => Change::Changed,
    };
    let mut free: smallvec::SmallVec<[&Operand; 8]> = after.iter().rev().collect();
    for operand in before {
        let candidates = (0..free.len()).rev().take(REACH);
        let best =
            candidates.map(|at| (judge.operands([operand, free[at]]), at)).min_by_key(|it| it.0);
        match best.filter(|&(change, _)| change < Change::Changed) {
            Some((change, at)) => note(change, [operand.span, free.remove(at).span]),
            None => note(alone(operand), [operand.span, Span::EMPTY]),
        }
    }
    free.into_iter().for_each(|operand| note(alone(operand), [Span::EMPTY, operand.span]));
}

impl Change {
    pub(super) fn unless(is_same: bool) -> Self {
        if is_same { Self::Same } else { Self::Changed }
    }
}

pub fn is_allocatable(register: Register) -> bool {
    matches!(register, Register::Physical(it) if it.file() != RegisterFile::Special)
}
