//! A dump does not list the registers that are reserved, but the code shows most of them: the
//! allocator marks each register of its own choice `renamable`, and these have fixed roles.

use std::collections::BTreeSet;

use mirscope_amdgpu::{Opcode, OpcodeFlags, OperandName, PhysicalRegister, RegisterFile};
use mirscope_mir::{Function, Instruction, Operand, RegisterFlags};

/// Sets the keys of `machineFunctionInfo` that name them.
pub(super) fn infer(function: &mut Function, is_entry: bool) {
    let has_calls = function.instructions().iter().any(|it| it.has(OpcodeFlags::CALL));
    let descriptor = scratch_descriptor(function, has_calls);
    let whole_wave = whole_wave_registers(function);
    let frame_pointer = PhysicalRegister::new(RegisterFile::Sgpr, 33, 1);
    let mut operands = function.instructions().iter().flat_map(Instruction::operands);
    let has_frame_pointer =
        (!is_entry || has_calls) && operands.any(|it| fixed(it) == Some(frame_pointer));

    function.set_info("stackPtrOffsetReg", "'$sgpr32'");
    if has_frame_pointer {
        function.set_info("frameOffsetReg", "'$sgpr33'");
    }
    if let Some(descriptor) = descriptor {
        function.set_info("scratchRSrcReg", &format!("'${descriptor}'"));
    }
    if !whole_wave.is_empty() {
        let names: Vec<_> = whole_wave.iter().map(|index| format!("'$vgpr{index}'")).collect();
        function.set_info("wwmReservedRegs", &format!("[ {} ]", names.join(", ")));
    }
}

/// It addresses the stack, and is copied for each call.
fn scratch_descriptor(function: &Function, has_calls: bool) -> Option<PhysicalRegister> {
    let code = || function.instructions().iter();
    let is_private = |it: &&Instruction| {
        it.has(OpcodeFlags::MUBUF) && function.text(it.memory_operands()).contains("addrspace 5")
    };
    let accessed = code().filter(is_private).filter_map(|it| it.named_operand(OperandName::Srsrc));
    let copies = code().filter(|it| has_calls && it.is(Opcode::COPY));
    let copied = copies.filter_map(|it| it.operands().get(1));
    // Where it is already in the register that the callee expects, there is no copy.
    let passed = code().filter(|it| it.has(OpcodeFlags::CALL)).flat_map(Instruction::operands);
    let mut candidates = accessed.chain(copied).chain(passed).filter_map(fixed);
    candidates.find(|register| register.file() == RegisterFile::Sgpr && register.count() == 4)
}

/// The VGPRs that hold spilled SGPRs, or that whole-wave code writes.
fn whole_wave_registers(function: &Function) -> BTreeSet<u16> {
    let mut is_whole_wave = false;
    let writers = function.instructions().iter().filter(|instruction| match instruction.opcode() {
        Some(Opcode::SI_SPILL_S32_TO_VGPR | Opcode::V_WRITELANE_B32) => true,
        Some(opcode @ (Opcode::ENTER_STRICT_WWM | Opcode::EXIT_STRICT_WWM)) => {
            is_whole_wave = opcode == Opcode::ENTER_STRICT_WWM;
            false
        }
        _ => is_whole_wave,
    });
    let results = writers.filter_map(|it| it.operands().first());
    let written = results.filter(|it| it.as_register().is_some_and(|it| it.is_def()));
    let vgprs = written.filter_map(fixed).filter(|it| it.file() == RegisterFile::Vgpr);
    vgprs.flat_map(PhysicalRegister::indices).collect()
}

fn fixed(operand: &Operand) -> Option<PhysicalRegister> {
    operand.as_register().filter(|it| !it.flags.contains(RegisterFlags::RENAMABLE))?.as_physical()
}
