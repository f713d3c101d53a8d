//! Brings selected code into the form that allocation works on: no PHIs, and every tie met.

use mirscope_amdgpu::{Opcode, OpcodeFlags};
use mirscope_mir::{
    Function, Instruction, Operand, OperandKind, Register, RegisterFlags, RegisterOperand,
};

use super::constraints::first_file;
use super::exec::{is_vector, prologue_length};
use crate::{Options, Pass, PassError, edit, mac_fold};

/// Returns whether there was anything to lower.
pub fn lower(function: &mut Function, options: &Options) -> Result<bool, PassError> {
    let check = |function: &Function| {
        function.instructions().iter().try_for_each(|instruction| {
            check_selected(function, instruction).map_err(|problem| refuse(instruction, problem))
        })
    };
    check(function)?;
    let has_phis = function.instructions().iter().any(Instruction::is_phi);
    if has_phis {
        lower_phis(function)?;
    }
    let has_ties = function.instructions().iter().any(needs_copies);
    if has_ties {
        mac_fold::lower_ties(function, options)
            .map_err(|error| PassError::unsuitable(Pass::Regalloc, error.line, error.problem))?;
        // The indices of a REG_SEQUENCE have only now become sub-registers of its result.
        check(function)?;
    }
    match function.instructions().iter().find(|instruction| needs_copies(instruction)) {
        Some(instruction) => {
            Err(refuse(instruction, "tied operands name different parts of one register"))
        }
        None => Ok(has_phis || has_ties),
    }
}

/// Has each instruction with `opcode` read copies of its untied sources. A source that lives on
/// then needs its register only until the instruction has read it.
pub fn isolate_sources(function: &mut Function, opcode: Opcode) {
    let mut copies = Vec::new();
    for index in 0..function.instructions().len() {
        let instruction = &function.instructions()[index];
        if !instruction.is(opcode)
            || instruction.is_bundled()
            || instruction.has(OpcodeFlags::TERMINATOR)
        {
            continue;
        }
        let sources = instruction.registers().filter(|(_, operand)| operand.reads());
        let mut sources: Vec<_> = sources.filter_map(|(_, operand)| operand.as_virtual()).collect();
        sources.sort_unstable();
        sources.dedup();
        for source in sources {
            let instruction = &function.instructions()[index];
            let named = || {
                instruction.registers().filter(|(_, operand)| operand.as_virtual() == Some(source))
            };
            if named().any(|(_, operand)| operand.is_def()) {
                continue;
            }
            let (named, origin): (Vec<_>, _) =
                (named().map(|(at, &operand)| (at, operand)).collect(), instruction.clone());
            let copy = function.add_virtual(function.virtual_register(source).constraint);
            for (count, (position, operand)) in named.into_iter().enumerate() {
                let read =
                    RegisterOperand { flags: operand.flags & RegisterFlags::UNDEF, ..operand };
                let mut written =
                    RegisterOperand { register: copy.into(), flags: RegisterFlags::DEF, ..operand };
                written
                    .flags
                    .set(RegisterFlags::UNDEF, count == 0 && operand.sub_register.is_some());
                copies.push((
                    index,
                    Instruction::new(Opcode::COPY, [written.into(), read.into()]).at(&origin),
                ));
                function.instruction_mut(index).operands_mut()[position] =
                    RegisterOperand { register: copy.into(), ..operand }.into();
            }
        }
    }
    edit::insert_before(function, copies);
}

fn refuse(instruction: &Instruction, problem: impl Into<String>) -> PassError {
    PassError::unsuitable(Pass::Regalloc, instruction.line(), problem)
}

fn check_selected(function: &Function, instruction: &Instruction) -> Result<(), String> {
    let opcode = function.opcode_name(instruction);
    if instruction.has(OpcodeFlags::GENERIC) {
        return Err(format!("{opcode} has not been selected yet"));
    }
    if matches!(instruction.opcode(), Some(Opcode::SUBREG_TO_REG | Opcode::EXTRACT_SUBREG)) {
        return Err(format!("{opcode} has not been turned into a COPY yet"));
    }
    if instruction.operands().len() > usize::from(u16::MAX) {
        return Err(format!("{opcode} has too many operands"));
    }
    for (_, operand) in instruction.registers().filter(|_| !instruction.is_debug()) {
        let Some(id) = operand.as_virtual() else { continue };
        let name = || function.virtual_name(id);
        let Some(class) = function.virtual_register(id).class() else {
            return Err(format!("{} has no register class", name()));
        };
        if !class.is_allocatable() || class.bits() < 16 || first_file(class).is_none() {
            return Err(format!(
                "{} is of class {class}, which has no registers to hand out",
                name()
            ));
        }
        let is_outside =
            |part: mirscope_amdgpu::SubRegister| part.lanes().ilog2() >= class.bits() / 16;
        if operand.sub_register.is_some_and(is_outside)
            || operand.flags.contains(RegisterFlags::FOREIGN_PART)
        {
            return Err(format!("{} is of class {class}, which has no such sub-register", name()));
        }
    }
    Ok(())
}

fn needs_copies(instruction: &Instruction) -> bool {
    let is_open = |operand: &RegisterOperand| {
        let other = operand
            .tied_to
            .and_then(|other| instruction.operands().get(usize::from(other))?.as_register());
        other.is_some_and(|other| {
            (other.register, other.sub_register) != (operand.register, operand.sub_register)
        })
    };
    matches!(instruction.opcode(), Some(Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG))
        || instruction.registers().any(|(_, operand)| is_open(operand))
}

/// Each PHI gets a register of its own, which its predecessors write and its block reads. That
/// keeps PHIs that read each other right, and coalescing removes the copies that are not needed.
fn lower_phis(function: &mut Function) -> Result<(), PassError> {
    let mut code = function.take_code();
    let mut at_ends = vec![Vec::new(); code.len()];
    for block in &mut code {
        let phis: Vec<Instruction> =
            block.extract_if(.., |instruction| instruction.is_phi()).collect();
        let (mut scalars, mut vectors) = (Vec::new(), Vec::new());
        for phi in &phis {
            let malformed =
                || refuse(phi, "PHI needs a virtual result, and pairs of a register and a block");
            let (result, rest) = phi.operands().split_first().ok_or_else(malformed)?;
            let result = *result.as_register().ok_or_else(malformed)?;
            let constraint =
                function.virtual_register(result.as_virtual().ok_or_else(malformed)?).constraint;
            let carrier = function.add_virtual(constraint);
            for pair in rest.chunks(2) {
                let [source, Operand { kind: OperandKind::Block(number), .. }] = pair else {
                    return Err(malformed());
                };
                let from = function.block_numbered(*number).ok_or_else(malformed)?;
                let mut source = *source.as_register().ok_or_else(malformed)?;
                source.flags.remove(RegisterFlags::KILLED);
                let written = Operand::register(carrier, RegisterFlags::DEF);
                at_ends[from.index()]
                    .push(Instruction::new(Opcode::COPY, [written, source.into()]).at(phi));
            }
            let read = Operand::register(carrier, RegisterFlags::empty());
            let copies = if is_vector(function, &result) { &mut vectors } else { &mut scalars };
            copies.push(Instruction::new(Opcode::COPY, [result.into(), read]).at(phi));
        }
        // The prologue may read a scalar PHI, and a vector one needs the threads that it wakes.
        let prologue = prologue_length(function, block);
        block.splice(prologue..prologue, vectors);
        block.splice(..0, scalars);
    }
    for (block, copies) in code.iter_mut().zip(at_ends) {
        let terminators =
            block.iter().position(|instruction| instruction.has(OpcodeFlags::TERMINATOR));
        let mut tail = block.split_off(terminators.unwrap_or(block.len()));
        for mut copy in copies {
            let Some(source) = copy.operands()[1].as_register().copied() else { continue };
            let Some(writer) =
                tail.iter().rposition(|terminator| writes(terminator, source.register))
            else {
                block.push(copy);
                continue;
            };
            // A saved exec mask comes from a terminator, so its copy has to be one too.
            let is_wide = function.operand_bits(&source) == Some(64);
            copy.set_opcode(if is_wide { Opcode::S_MOV_B64_term } else { Opcode::S_MOV_B32_term });
            tail.insert(writer + 1, copy);
        }
        block.append(&mut tail);
    }
    function.set_code(code);
    Ok(())
}

fn writes(instruction: &Instruction, register: Register) -> bool {
    instruction.registers().any(|(_, operand)| operand.is_def() && operand.register == register)
}
