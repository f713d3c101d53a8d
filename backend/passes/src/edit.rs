//! Edits that several passes make.

use mirscope_amdgpu::Opcode;
use mirscope_mir::{Function, Instruction, Operand};

/// Puts each of `additions` before the instruction that has its index. They are in order.
pub fn insert_before(function: &mut Function, additions: Vec<(usize, Instruction)>) {
    if additions.is_empty() {
        return;
    }
    let mut additions = additions.into_iter().peekable();
    let mut indices = 0..;
    let code = function.take_code().into_iter().map(|block| {
        let mut merged = Vec::with_capacity(block.len());
        for (instruction, index) in block.into_iter().zip(&mut indices) {
            while let Some((_, addition)) = additions.next_if(|(before, _)| *before == index) {
                merged.push(addition);
            }
            merged.push(instruction);
        }
        merged
    });
    let code = code.collect();
    function.set_code(code);
}

/// Gives `instruction` a new opcode, these explicit operands, and the implicit ones that the
/// opcode has. Its flags, debug info and place in a bundle stay.
pub fn replace(
    instruction: &mut Instruction,
    opcode: Opcode,
    operands: impl IntoIterator<Item = Operand>,
) {
    let mut fresh = Instruction::new(opcode, operands);
    *instruction.operands_mut() = std::mem::take(fresh.operands_mut());
    instruction.set_opcode(opcode);
}
