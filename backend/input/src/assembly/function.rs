//! Makes the function model from one function's lines.

use std::sync::Arc;

use mirscope_amdgpu::{Opcode, OpcodeFlags, OperandType, Subtarget};
use mirscope_mir::{
    Builder, Function, Instruction, IrFunction, OperandKind, Severity, Source, Statement, Target,
    assemble,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor::Kernel;
use super::flow::Flow;
use super::scan::{Code, FunctionCode, Listing};
use super::spills;
use super::target::FileTarget;

const USUAL_WORKGROUP_SIZE: u32 = 256;

pub(super) fn build(
    source: &Arc<Source>,
    listing: &Listing,
    function: &FunctionCode,
    target: &FileTarget,
) -> Function {
    let code = &listing.statements[function.statements.clone()];
    let kernel = function.name.and_then(|name| listing.descriptors.kernels.get(name)).copied();
    let wave_size = kernel
        .and_then(|kernel| kernel.wave_size)
        .map_or(String::new(), |lanes| format!(",+wavefrontsize{lanes}"));
    let features = format!("{}{wave_size}", target.features);
    let subtarget = Subtarget::new(target.gpu, &features);

    let mut errors = FxHashMap::default();
    let mut instructions: Vec<Option<Instruction>> = (code.iter().enumerate())
        .map(|(index, code)| {
            assemble(&Statement::new(code.line.text), subtarget, &listing.symbols)
                .map_err(|error| errors.insert(index, error))
                .ok()
        })
        .collect();
    let flow = Flow::new(
        code,
        &instructions,
        &listing.labels[function.labels.clone()],
        function.statements.start,
    );

    let mut builder = Builder::new(source, function.name.unwrap_or("assembly"), function.line);
    let slots = spills::mark(
        builder.function_mut(),
        code,
        &mut instructions,
        listing.has_compiler_comments,
    );
    let guesses_spills = !slots.is_empty() && !listing.has_compiler_comments;
    builder.set_stack(slots);
    describe(&mut builder, kernel, &instructions, target);
    let provenance = builder.function_mut().provenance_mut();
    provenance.is_assembly = true;
    (provenance.gpu, provenance.gpu_is_guess, provenance.features) =
        (Some(target.gpu.to_string()), target.is_guess, features);
    provenance.assumptions.extend(guesses_spills.then(|| "The text does not mark its spills, so each access to a fixed place in scratch memory counts as one.".into()));

    add_blocks(&mut builder, listing, code, instructions, &flow, errors);
    builder.finish(Target::Amdgcn)
}

/// Gives the function what its IR and its `machineFunctionInfo` would have said.
fn describe(
    builder: &mut Builder,
    kernel: Option<Kernel>,
    instructions: &[Option<Instruction>],
    target: &FileTarget,
) {
    let has = |wanted: &dyn Fn(&Instruction) -> bool| instructions.iter().flatten().any(wanted);
    let is_kernel = kernel.is_some() || has(&|instruction| instruction.is(Opcode::S_ENDPGM));
    let uses_lds = has(&|instruction| {
        instruction.has(OpcodeFlags::DS)
            && instruction.has(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
    });
    let kernel = kernel.unwrap_or_default();
    let size = kernel.workgroup_size.unwrap_or(USUAL_WORKGROUP_SIZE);
    let ir = IrFunction {
        calling_convention: is_kernel.then(|| "amdgpu_kernel".into()),
        attributes: [("amdgpu-flat-work-group-size".into(), format!("1,{size}"))].into(),
        has_dynamic_lds: kernel.has_lds_argument || uses_lds && kernel.lds_bytes.unwrap_or(0) == 0,
    };
    builder.describe(target.triple.clone(), ir);

    let function = builder.function_mut();
    for (key, value) in [
        ("ldsSize", kernel.lds_bytes),
        ("descriptorVectorRegisters", kernel.vector_registers),
        ("descriptorScratchBytes", kernel.scratch_bytes),
        ("numWaveDispatchSGPRs", kernel.sgprs),
    ] {
        value.into_iter().for_each(|value| function.set_info(key, &value.to_string()));
    }
    let assumptions = [
        (
            kernel.workgroup_size.is_none() && is_kernel,
            "The text gives no workgroup size, so 256 is assumed.",
        ),
        (
            !is_kernel || has(&|instruction| instruction.has(OpcodeFlags::CALL)),
            "Assembly does not say what a call or a return reads, so arguments and results look unused.",
        ),
    ];
    function.provenance_mut().assumptions.extend(
        assumptions.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()),
    );
}

fn add_blocks(
    builder: &mut Builder,
    listing: &Listing,
    code: &[Code],
    instructions: Vec<Option<Instruction>>,
    flow: &Flow,
    mut errors: FxHashMap<usize, String>,
) {
    let padding = padding(&instructions, flow);
    let numbers = number_blocks(code, flow, &padding);
    let mut origins = FxHashMap::default();
    let mut falls_through = false;
    let start_block = |builder: &mut Builder, index: usize, falls_through: bool| {
        let (Some(&number), Some(label)) = (numbers.get(&index), flow.starts.get(&index)) else {
            return;
        };
        let line = label
            .map_or_else(|| code.get(index).map_or(0, |code| code.line.number), |label| label.line);
        if falls_through {
            builder.add_successor(number, line);
        }
        let label = label.map_or_else(
            || builder.function_mut().add_text(&format!("bb.{number}:")),
            |label| label.span,
        );
        builder.start_block(number, line, label);
    };

    for (index, (code, instruction)) in
        code.iter().zip(instructions).enumerate().filter(|(index, _)| !padding[*index])
    {
        start_block(builder, index, falls_through);
        let (line, span) = (code.line.number, code.line.span());
        falls_through =
            !instruction.as_ref().is_some_and(|instruction| instruction.has(OpcodeFlags::BARRIER));
        let Some(mut instruction) = instruction else {
            builder.push_unread(line, span, || errors.remove(&index).unwrap_or_default());
            continue;
        };
        match flow.branches.get(&index) {
            Some(Some(place)) => {
                let facts = instruction.opcode().map_or(&[][..], Opcode::operands);
                if let Some(operand) =
                    facts.iter().position(|facts| facts.operand_type() == OperandType::Block)
                {
                    instruction.operands_mut()[operand] = OperandKind::Block(numbers[place]).into();
                }
                builder.add_successor(numbers[place], line);
            }
            Some(None) => builder.report(Severity::Error, line, span.range().start, || {
                "This branch leads to no label or address of the function.".into()
            }),
            None => {}
        }
        flow.skips
            .get(&index)
            .into_iter()
            .for_each(|place| builder.add_successor(numbers[place], line));
        if let Some(origin @ [file, line, column]) = code.origin {
            let text = || {
                format!(
                    "!DILocation(line: {line}, column: {column}, scope: !(file: !(filename: \"{}\")))",
                    listing.files.get(&file).unwrap_or(&"")
                )
            };
            instruction.set_debug_location(
                *origins.entry(origin).or_insert_with(|| builder.function_mut().add_text(&text())),
            );
        }
        builder.push(instruction, line, span);
    }
    start_block(builder, code.len(), falls_through);
}

/// llvm-objdump shows the bytes that align code as instructions, where nothing can reach them.
fn padding(instructions: &[Option<Instruction>], flow: &Flow) -> Vec<bool> {
    let targets: FxHashSet<usize> = flow.branches.values().flatten().copied().collect();
    let mut is_unreachable = false;
    let is_padding = |(index, instruction): (usize, &Option<Instruction>)| {
        let opcode = instruction.as_ref().and_then(Instruction::opcode);
        let is_filler =
            matches!(opcode, Some(Opcode::S_NOP | Opcode::S_CODE_END | Opcode::V_ILLEGAL));
        let is_padding = is_unreachable && is_filler && !targets.contains(&index);
        is_unreachable =
            is_padding || opcode.is_some_and(|opcode| opcode.has(OpcodeFlags::BARRIER));
        is_padding
    };
    instructions.iter().enumerate().map(is_padding).collect()
}

/// A block keeps the number that llc gave it, in `.LBB0_3` or `; %bb.3`, where there is one.
fn number_blocks(code: &[Code], flow: &Flow, padding: &[bool]) -> FxHashMap<usize, u32> {
    let starts = || flow.starts.iter().filter(|(index, _)| padding.get(**index) != Some(&true));
    let mut taken = FxHashSet::default();
    let mut numbers = FxHashMap::default();
    for (&index, label) in starts() {
        let labelled =
            label.and_then(|label| label.name.split_once("BB")?.1.split_once('_')?.1.parse().ok());
        let own = labelled.or_else(|| code.get(index)?.block_number);
        numbers.extend(own.filter(|number| taken.insert(*number)).map(|number| (index, number)));
    }
    let mut free = (0..).filter(|number| !taken.contains(number));
    for (&index, _) in starts() {
        numbers.entry(index).or_insert_with(|| free.next().unwrap_or(0));
    }
    numbers
}
