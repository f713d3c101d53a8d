//! Reads one printing: the frame and the arguments here, and the blocks with MIR's own parser.

use mirscope_amdgpu::{Opcode, OpcodeFlags, PhysicalRegister};
use mirscope_mir::{
    Builder, Function, Instruction, Operand, OperandKind, Provenance, StackObject, StackSlot,
    Target,
};

use super::{Dump, Printing, reserved, verifier};
use crate::lines::{Line, lines_at};

/// A dump's name for a property, and MIR's.
const PROPERTIES: [(&str, &str); 8] = [
    ("TracksLiveness", "tracksRegLiveness"),
    ("IsSSA", "isSSA"),
    ("NoPHIs", "noPhis"),
    ("NoVRegs", "noVRegs"),
    ("Legalized", "legalized"),
    ("RegBankSelected", "regBankSelected"),
    ("Selected", "selected"),
    ("FailedISel", "failedISel"),
];

pub(super) fn read(dump: &Dump, printing: &Printing) -> Function {
    let (text, history) = (dump.source.text(), &dump.histories[printing.history]);
    let mut builder = Builder::new(&dump.source, &history.name, printing.line);
    *builder.function_mut().provenance_mut() = provenance(dump, printing);
    if let Some(ir) = dump.ir(history) {
        builder.set_ir(ir);
    }
    for (_, key) in PROPERTIES.iter().filter(|(name, _)| dump.has_property(printing, name)) {
        builder.function_mut().set_property(key, "true");
    }

    // -print-changed=diff keeps the lines that a pass removed.
    let lines = || {
        let kept = lines_at(text, printing.body, printing.line + 1)
            .filter(|line| !line.text.starts_with('-'));
        kept.map(|line| line.keep(line.text.strip_prefix('+').unwrap_or(line.text)))
    };
    let is_preamble = |line: &Line| !line.without_slot_index().text.starts_with("bb.");
    let mut stack = Vec::new();
    for line in lines().take_while(is_preamble).map(Line::trimmed) {
        if let Some(arguments) = line.text.strip_prefix("Function Live Ins:") {
            read_arguments(&mut builder, arguments);
        }
        stack.extend(read_frame_object(line.text, stack.len()));
    }
    let code = || lines().skip_while(is_preamble);
    for line in code().map(Line::without_slot_index) {
        builder.read_line(line.number, line.span());
    }
    if printing.body.is_empty() {
        let mut quoted: Vec<_> = printing.faults.iter().filter_map(|it| it.quoted(text)).collect();
        quoted.dedup_by_key(|line| line.text);
        for line in quoted.into_iter().map(Line::without_slot_index) {
            builder.read_line(line.number, line.span());
        }
    }
    if !printing.faults.is_empty() {
        verifier::mark(&mut builder, text, &printing.faults, code());
    }

    find_spill_slots(builder.function_mut(), &mut stack);
    builder.set_stack(stack);
    let target = builder.target();
    let mut function = builder.finish(target);
    if target != Target::Other {
        infer_function_info(&mut function);
    }
    function
}

fn provenance(dump: &Dump, printing: &Printing) -> Provenance {
    let partial = match (printing.is_complete, printing.body.is_empty()) {
        (true, _) => None,
        (false, true) => Some("The log has only the instructions that the verifier quotes."),
        (false, false) => Some("The log stops in the middle of this function."),
    };
    let is_unnamed_report = printing.stage.pass.is_empty() && !printing.faults.is_empty();
    let command = dump.command.as_ref();
    Provenance {
        stage: Some(match is_unnamed_report {
            true => "Verifier report".to_owned(),
            false => printing.stage.to_string(),
        }),
        gpu: command.and_then(|command| command.cpu()).map(str::to_owned),
        features: command.map(|command| command.features()).unwrap_or_default(),
        partial: partial.map(str::to_owned),
        ..Provenance::default()
    }
}

/// Reads `$vgpr0 in %3, $sgpr4_sgpr5`.
fn read_arguments(builder: &mut Builder, list: &str) {
    for item in list.split(',').filter_map(|item| item.trim().strip_prefix('$')) {
        let (name, copy) = item.split_once(" in %").unwrap_or((item, ""));
        if let Some(register) = PhysicalRegister::from_name(name) {
            builder.add_argument(register, copy.parse().ok());
        }
    }
}

/// Reads `fi#2: id=1 size=8, align=4, at location [SP]`. Fixed objects come first, with negative
/// indices, and operands number them by their `position`.
fn read_frame_object(line: &str, position: usize) -> Option<StackObject> {
    let (index, rest) = line.strip_prefix("fi#")?.split_once(':')?;
    let number = |key| rest.split([' ', ',']).find_map(|word| word.strip_prefix(key)?.parse().ok());
    let fixed = index.starts_with('-');
    Some(StackObject {
        slot: StackSlot { fixed, id: if fixed { position as u32 } else { index.parse().ok()? } },
        bytes: number("size=").unwrap_or(0),
        alignment: number("align=").unwrap_or(1),
        is_spill: !fixed,
        holds_sgprs: number("id=") == Some(1),
    })
}

/// A dump does not say which objects are spill slots. Those of the program are the ones whose
/// address is an operand of other code, or that have a name.
fn find_spill_slots(function: &Function, stack: &mut [StackObject]) {
    if stack.is_empty() {
        return;
    }
    stack.sort_by_key(|object| object.slot);
    for instruction in function.instructions().iter().filter(|it| !it.has(OpcodeFlags::SPILL)) {
        let addressed = instruction.operands().iter().filter_map(|operand| match operand.kind {
            OperandKind::Stack(slot) => Some(slot),
            _ => None,
        });
        let named =
            function.text(instruction.memory_operands()).split("%stack.").skip(1).filter_map(
                |rest| Some(StackSlot { fixed: false, id: rest.split_once('.')?.0.parse().ok()? }),
            );
        for slot in addressed.chain(named) {
            if let Ok(index) = stack.binary_search_by_key(&slot, |object| object.slot) {
                stack[index].is_spill = false;
            }
        }
    }
}

/// Fills in what MIR has under `machineFunctionInfo`, from the IR or else by assumption.
fn infer_function_info(function: &mut Function) {
    let ir = function.ir();
    let lds = ir.and_then(|ir| ir.attribute("amdgpu-lds-size")?.split(',').next()?.parse().ok());
    let ends_program = |instruction: &Instruction| instruction.is(Opcode::S_ENDPGM);
    let is_entry = function.instructions().iter().any(ends_program);
    let assumption = match ir {
        _ if function.triple().is_some() && ir.is_some() => None,
        Some(_) => Some(""),
        None if is_entry => Some(" It is taken to be a kernel, because it has S_ENDPGM."),
        None => Some(" It is taken to be a callable function."),
    };
    let assumption = assumption.map(|kind| {
        format!(
            "The log has no LLVM IR module, so default attributes and no LDS are assumed; \
             -print-after-all without a filter logs one.{kind}"
        )
    });
    function.provenance_mut().assumptions.extend(assumption);
    function.set_info("isEntryFunction", if is_entry { "true" } else { "false" });
    function.set_info("ldsSize", &lds.unwrap_or(0_u32).to_string());
    reserved::infer(function, is_entry);

    let has_unknown_mask = |call: &Instruction| {
        let is_known = |operand: &Operand| matches!(operand.kind, OperandKind::Mask(_));
        function.text(call.span()).contains("<regmask") && !call.operands().iter().any(is_known)
    };
    let mut calls = function.instructions().iter().filter(|it| it.has(OpcodeFlags::CALL));
    if calls.any(has_unknown_mask) {
        let unknown = "The log cuts short what a call preserves, so it is taken to preserve all.";
        function.provenance_mut().assumptions.push(unknown.into());
    }
}
