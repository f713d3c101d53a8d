//! Says what became of a multiply-add, given the code before and after but not the pass's reasons.

use mirscope_amdgpu::{OperandName, Subtarget};
use mirscope_mir::{Function, Instruction, Operand};

use super::multiply_add::Family;

/// A tied multiply-add, and what it became.
pub struct Fold<'a> {
    pub instructions: [&'a Instruction; 2],
    /// Words that follow "to", such as `become V_MADMK_F32, with the constant ...`.
    pub outcome: String,
}

/// Pairs the multiply-adds in their order. There are none unless both sides have as many.
pub fn recognize_folds<'a>(versions: [&'a Function; 2], subtarget: &Subtarget) -> Vec<Fold<'a>> {
    let [before, after] = versions.map(|function| {
        let is_multiply_add = |instruction: &&Instruction| {
            let name = function.opcode_name(instruction);
            ["V_MAC_", "V_MAD", "V_FMA"].iter().any(|start| name.starts_with(start))
        };
        function.instructions().iter().filter(is_multiply_add).collect::<Vec<_>>()
    });
    let pairs = before.iter().zip(&after).filter(|_| before.len() == after.len());
    let fold = |(&before, &after)| {
        let instructions = [before, after];
        Some(Fold { instructions, outcome: outcome(versions, instructions, subtarget)? })
    };
    pairs.filter_map(fold).collect()
}

fn outcome(
    [old_function, new_function]: [&Function; 2],
    [old, new]: [&Instruction; 2],
    subtarget: &Subtarget,
) -> Option<String> {
    let (family, opcode) = (Family::of(old.opcode()?, subtarget)?, new.opcode()?);
    if old.is(opcode) {
        return Some("stay tied, with nothing folded".into());
    } else if opcode == family.general {
        return Some(format!("become {opcode}, which has no tie and folds no constant"));
    }
    let (place, role) = match family.with_constant? {
        [adding, _] if adding == opcode => (2, "addend"),
        [_, multiplying] if multiplying == opcode => (1, "factor"),
        _ => return None,
    };
    // A check often starts at the opcode, and leaves the result out.
    let is_def = |operand: &&Operand| operand.as_register().is_some_and(|it| it.is_def());
    let new_sources = &new.operands()[new.operands().iter().take_while(is_def).count()..];
    let constant = family.show(new_sources.get(place)?.as_immediate()?);
    let name = |function: &Function, operand: &Operand| {
        Some(function.virtual_name(operand.as_register()?.as_virtual()?))
    };
    let kept: Vec<_> = new_sources.iter().filter_map(|it| name(new_function, it)).collect();
    let sources = [OperandName::Src0, OperandName::Src1, OperandName::Src2].into_iter();
    let names = sources.filter_map(|source| name(old_function, old.named_operand(source)?));
    // llc may have renumbered the registers, and then more than one seems to be gone.
    let replaced = match &names.filter(|name| !kept.contains(name)).collect::<Vec<_>>()[..] {
        [only] => format!(", in place of {only}"),
        _ => String::new(),
    };
    Some(format!("become {opcode}, with the constant {constant} folded in as its {role}{replaced}"))
}
