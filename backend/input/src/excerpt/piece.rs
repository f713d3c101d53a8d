//! Makes a function of one piece of an excerpt, and decides whether that is all of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use mirscope_amdgpu::{OpcodeFlags, PhysicalRegister, RegisterFile};
use mirscope_mir::{
    Builder, Function, Instruction, OperandKind, Register, Severity, Source, Span, StackObject,
};
use rustc_hash::FxHashSet;

use super::checks::Checks;
use super::plain::{Gap, Plain};
use crate::expected::pattern;

pub(super) struct Piece {
    name: Option<String>,
    pub lines: Vec<CodeLine>,
    pub has_bundle: bool,
}

pub(super) struct CodeLine {
    pub number: u32,
    pub span: Span,
    /// What is missing just before it.
    pub gap: Option<Gap>,
    /// What is missing of it.
    pub cut: Option<String>,
}

pub(super) const FROM_CHECKS: &str = "This is an excerpt of CHECK lines.";
pub(super) const HAS_GAPS: &str = "This is an excerpt with gaps.";
const IS_A_PART: &str = "This is an excerpt of a function, not all of it.";
const NO_HEADER: &str = "Only the function's body is given, so default attributes are assumed.";

impl Piece {
    pub fn new(name: Option<String>) -> Self {
        Self { name, lines: Vec::new(), has_bundle: false }
    }

    pub fn build(&self, source: &Arc<Source>, plain: &Plain, checks: Option<&Checks>) -> Function {
        let name = self.name.clone().unwrap_or_else(|| self.describe_place(plain));
        let has_gaps = self.lines.iter().any(|line| line.gap.is_some() || line.cut.is_some());
        if let Some(reason) = checks.map(|_| FROM_CHECKS).or(has_gaps.then_some(HAS_GAPS)) {
            return self.read(source, &name, checks, Some(reason));
        }
        let is_from_middle = plain.is_diff || !plain.original_numbers.is_empty();
        Some(self.read(source, &name, None, None))
            .filter(|function| is_whole(function, is_from_middle))
            .unwrap_or_else(|| self.read(source, &name, None, Some(IS_A_PART)))
    }

    fn describe_place(&self, plain: &Plain) -> String {
        let original = |line: Option<&CodeLine>| plain.original_numbers.get(&line?.number);
        match original(self.lines.first()).zip(original(self.lines.last())) {
            Some((first, last)) if first == last => format!("excerpt of line {first}"),
            Some((first, last)) => format!("excerpt of lines {first} to {last}"),
            None => "excerpt".to_owned(),
        }
    }

    fn read(
        &self,
        source: &Arc<Source>,
        name: &str,
        checks: Option<&Checks>,
        partial: Option<&str>,
    ) -> Function {
        let mut builder = Builder::new(source, name, self.lines.first().map_or(1, |it| it.number));
        let provenance = builder.function_mut().provenance_mut();
        provenance.partial = partial.map(str::to_owned);
        provenance.assumptions.extend(partial.is_none().then(|| NO_HEADER.to_owned()));
        let mut variables = pattern::Variables::default();
        for line in &self.lines {
            match checks.and_then(|it| Some((it.patterns.get(&line.number)?, it.guess.subtarget())))
            {
                Some((parts, gpu)) => pattern::push(
                    &mut builder,
                    parts,
                    (line.number, line.span),
                    gpu,
                    &mut variables,
                ),
                None => builder.read_line(line.number, line.span),
            }
            for note in line.gap.map(Gap::describe).into_iter().chain(line.cut.clone()) {
                builder.report(Severity::Note, line.number, line.span.range().start, || note);
            }
        }
        let stack = implied_stack(builder.function_mut());
        builder.set_stack(stack);
        let target = builder.target();
        builder.finish(target)
    }
}

/// The stack objects that operands name. A spill shows the size of its slot.
pub(crate) fn implied_stack(function: &Function) -> Vec<StackObject> {
    let mut objects = BTreeMap::new();
    for instruction in function.instructions() {
        for operand in instruction.operands() {
            let OperandKind::Stack(slot) = operand.kind else { continue };
            let is_spill = instruction.has(OpcodeFlags::SPILL);
            let data = instruction.registers().next().filter(|_| is_spill);
            let bits = data.and_then(|(_, data)| function.operand_bits(data)).unwrap_or(0);
            let holds_sgprs = function.opcode_name(instruction).starts_with("SI_SPILL_S");
            let object = StackObject { slot, bytes: 0, alignment: 4, is_spill, holds_sgprs };
            let object = objects.entry(slot).or_insert(object);
            object.bytes = object.bytes.max(bits.div_ceil(8).into());
        }
    }
    objects.into_values().collect()
}

/// It has a start and an end, and all that it names or reads is in it.
fn is_whole(function: &Function, is_from_middle: bool) -> bool {
    let has_errors = function.diagnostics().iter().any(|it| it.severity == Severity::Error);
    let ends = function.instructions().last().is_some_and(|last| {
        last.has(OpcodeFlags::RETURN | OpcodeFlags::BARRIER) || last.opcode().is_none()
    });
    let entry = function.blocks().first().filter(|block| !block.label().is_empty());
    let starts = entry.is_some_and(|block| block.number() == 0);

    let operands = || function.instructions().iter().flat_map(Instruction::registers);
    let live_ins = function.blocks().iter().flat_map(|block| block.live_ins());
    let written: FxHashSet<_> = (operands().filter(|(_, operand)| operand.is_def()))
        .map(|(_, operand)| operand.register)
        .chain(live_ins.map(|live_in| live_in.register.into()))
        .flat_map(parts)
        .collect();
    // Tests often leave the arguments of a function out of its live-ins.
    let is_argument = |part: &Register| starts && matches!(part, Register::Physical(_));
    let mut read = operands().filter(|(_, operand)| !operand.is_undef());
    let is_closed = read
        .all(|(_, it)| parts(it.register).iter().all(|it| written.contains(it) || is_argument(it)));
    !has_errors && ends && is_closed && (starts || !is_from_middle)
}

/// A virtual register itself, or each of a tuple's registers. Special ones always have a value.
fn parts(register: Register) -> Vec<Register> {
    match register {
        Register::Virtual(_) => vec![register],
        Register::Physical(tuple) if tuple.file() != RegisterFile::Special => tuple
            .indices()
            .map(|index| PhysicalRegister::new(tuple.file(), index, 1).into())
            .collect(),
        _ => Vec::new(),
    }
}
