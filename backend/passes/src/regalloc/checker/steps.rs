//! Boils both functions down to one list of what happens to lanes and places.

use std::ops::Range;

use mirscope_amdgpu::{Opcode, OpcodeFlags, RegisterMask};
use mirscope_mir::{Instruction, Operand, OperandKind, RegisterOperand};
use rustc_hash::FxHashMap;

use super::Case;
use super::exec::ExecWrite;
use super::numbering::{Lane, Numbering, Place, PlaceKind};
use super::order::{Alignment, Row};
use super::registers::{Registers, Set, numbers, register_at};
use super::shapes::{
    Addition, Transfer, addition, defs, is_exec, is_read, is_vector, transfer, writes_exec,
};

/// Each applies to [`Step::count`] lanes and places in a row.
#[derive(Clone, Copy)]
pub enum Action {
    Read(Lane, Place),
    /// The input reads the lane, but the output says that it reads nothing.
    Ignore(Lane),
    /// Both functions compute the same value.
    Write(Lane, Place),
    /// The input computes a value that the output does not.
    Skip(Lane),
    Undefine(Lane),
    /// A copy in the input.
    Rename {
        to: Lane,
        from: Lane,
    },
    /// A copy in the output.
    Move {
        to: Place,
        from: Place,
    },
    Swap(Place, Place),
    Lose(Place),
    /// All registers are lost but those of this set.
    Call(u32),
    Enter(u32),
    SwitchThreads {
        is_structured: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    pub count: u32,
    /// The block for `Enter`. Otherwise an instruction: the input's if lanes change, or the output's.
    pub at: u32,
}

pub struct Program {
    pub numbering: Numbering,
    /// In the order in which they happen.
    pub steps: Vec<Step>,
    pub blocks: Vec<Range<usize>>,
    pub sets: Vec<Set>,
    /// The registers that the input has values in at its entry.
    pub arguments: Set,
    /// For each source of a repeated instruction, the results that depend on it.
    pub dependents: FxHashMap<Lane, Vec<Place>>,
    /// For each VGPR that holds spilled SGPRs, their places.
    pub threads: FxHashMap<usize, Vec<Place>>,
}

pub fn compile(
    case: &Case,
    alignment: &Alignment,
    registers: &Registers,
    writes: &FxHashMap<usize, ExecWrite>,
) -> Program {
    let input = case.input;
    let mut arguments =
        registers.live_into(input.blocks().first().map_or(&[], |entry| entry.live_ins()));
    input.live_ins().iter().for_each(|(register, _)| arguments.add(*register));
    if let Some(entry) = case.output.blocks().first() {
        arguments.insert_all(&registers.live_into(entry.live_ins()));
    }
    let program = Program {
        numbering: Numbering::new(case),
        steps: Vec::with_capacity(4 * alignment.rows.len()),
        blocks: Vec::new(),
        sets: Vec::new(),
        arguments,
        dependents: FxHashMap::default(),
        threads: FxHashMap::default(),
    };
    let mut saved = Set::default();
    if registers.callee_saved != saved {
        let all = case.output.instructions().iter().flat_map(defs);
        all.filter_map(RegisterOperand::as_physical).for_each(|register| saved.add(register));
        saved.keep_only(&registers.callee_saved);
    }
    let masks = FxHashMap::default();
    let mut compiler = Compiler { case, registers, writes, program, saved, masks, at: 0 };
    for id in input.block_ids() {
        let start = compiler.program.steps.len();
        compiler.at = id.0;
        let live_ins = compiler.add_set(registers.live_into(case.output.block(id).live_ins()));
        compiler.push(Action::Enter(live_ins), 1);
        alignment.of(id).iter().for_each(|&row| compiler.row(row));
        compiler.program.blocks.push(start..compiler.program.steps.len());
    }
    compiler.program
}

struct Compiler<'a> {
    case: &'a Case<'a>,
    registers: &'a Registers,
    writes: &'a FxHashMap<usize, ExecWrite>,
    program: Program,
    /// The callee-saved registers that the output writes.
    saved: Set,
    masks: FxHashMap<RegisterMask, u32>,
    at: u32,
}

impl Compiler<'_> {
    fn row(&mut self, row: Row) {
        self.case.interrupt.poll();
        let before = row.input().map(|index| &self.case.input.instructions()[index]);
        let Some(index) = row.output() else {
            self.at = row.input().unwrap_or_default() as u32;
            return before.into_iter().for_each(|before| self.input_alone(before));
        };
        let after = &self.case.output.instructions()[index];
        self.at = index as u32;
        match (row, before) {
            _ if after.is(Opcode::BUNDLE) => self.end_lives(index, false),
            (Row::Kept { input, .. }, Some(before)) if !is_plain_transfer(before) => {
                self.read_sources(before, after, false);
                self.end_lives(index, false);
                self.write_results(before, after, input);
            }
            (Row::Repeated { input, .. }, Some(before)) if transfer(before).is_none() => {
                self.read_sources(before, after, true);
                self.end_lives(index, false);
                self.repeat_results(before, after, input);
            }
            _ => {
                self.output_alone(after);
                self.end_lives(index, true);
                if let (Row::Kept { input, .. }, Some(before)) = (row, before) {
                    self.at = input;
                    self.input_alone(before);
                }
            }
        }
        self.at = index as u32;
        self.lose_dead_results(index);
        if writes_exec(after) {
            let kind = row.input().and_then(|index| self.writes.get(&index));
            if kind != Some(&ExecWrite::Strict) {
                let is_structured = kind == Some(&ExecWrite::Structured);
                self.push(Action::SwitchThreads { is_structured }, 1);
            }
        }
    }

    fn read_sources(&mut self, before: &Instruction, after: &Instruction, is_repeat: bool) {
        for ((_, old), (_, new)) in before.registers().zip(after.registers()) {
            if is_read(old) && !(is_repeat && self.is_only_masked(before, old)) {
                let (lanes, places) = (self.range(old), self.range(new));
                let action = match is_read(new) {
                    true => Action::Read(lanes.start, places.start),
                    false => Action::Ignore(lanes.start),
                };
                self.push(action, lanes.len().min(places.len()));
            }
        }
        if after.has(OpcodeFlags::RETURN) {
            for register in self.saved.iter().map(register_at) {
                let numbering = &self.program.numbering;
                let (lanes, places) = (numbering.initial(register), numbering.register(register));
                self.push(Action::Read(lanes.start, places.start), lanes.len());
            }
        }
    }

    /// Whether `operand` is the exec mask, and only says which threads get a vector result.
    fn is_only_masked(&self, instruction: &Instruction, operand: &RegisterOperand) -> bool {
        operand.is_implicit()
            && is_exec(operand)
            && defs(instruction).next().is_some_and(|def| is_vector(self.case.input, def.register))
    }

    fn write_results(&mut self, before: &Instruction, after: &Instruction, origin: u32) {
        for operand in after.operands() {
            if matches!(operand.kind, OperandKind::Mask(_) | OperandKind::CustomMask) {
                let set = self.mask_set(operand);
                self.push(Action::Call(set), 1);
            }
        }
        self.at = origin;
        self.undefine_other_lanes(before);
        for (old, new) in defs(before).zip(defs(after)) {
            let (lanes, places) = (self.range(old), self.range(new));
            self.push(Action::Write(lanes.start, places.start), lanes.len().min(places.len()));
        }
    }

    fn repeat_results(&mut self, before: &Instruction, after: &Instruction, instruction: u32) {
        let sources = before.registers().map(|(_, operand)| operand);
        let sources = sources.filter(|found| is_read(found) && !self.is_only_masked(before, found));
        let sources: Vec<Lane> = sources.flat_map(|source| self.range(source)).collect();
        for (old, new) in defs(before).zip(defs(after)) {
            for (lane, to) in self.range(old).zip(self.range(new)) {
                let known = self.program.numbering.place_count();
                let from = self.program.numbering.place(PlaceKind::Result { instruction, lane });
                for &source in sources.iter().filter(|_| from as usize == known) {
                    self.program.dependents.entry(source).or_default().push(from);
                }
                self.push(Action::Move { to, from }, 1);
            }
        }
    }

    fn input_alone(&mut self, instruction: &Instruction) {
        let source = instruction.operands().get(1).and_then(Operand::as_register);
        let found = match (transfer(instruction), defs(instruction).next(), source) {
            (Some(Transfer::Marker), Some(to), Some(from))
                if !from.is_def() && !from.is_implicit() =>
            {
                Some(Transfer::Copy { to, from })
            }
            (found, ..) => found,
        };
        match found {
            Some(Transfer::Copy { to, from }) => {
                let (to, from) =
                    (self.range(to), if is_read(from) { self.range(from) } else { 0..0 });
                let count = to.len().min(from.len());
                self.push(Action::Rename { to: to.start, from: from.start }, count);
                self.push(Action::Undefine(to.start + count as u32), to.len() - count);
            }
            Some(Transfer::Constant { to, value }) => {
                for (offset, to) in (0..).zip(self.range(to)) {
                    let numbering = &mut self.program.numbering;
                    let from = numbering.constant_lane(numbering.piece(value, offset));
                    self.push(Action::Rename { to, from }, 1);
                }
            }
            _ => {
                for def in defs(instruction) {
                    let lanes = self.range(def);
                    let action = if found.is_some() { Action::Undefine } else { Action::Skip };
                    self.push(action(lanes.start), lanes.len());
                }
            }
        }
        self.undefine_other_lanes(instruction);
    }

    fn undefine_other_lanes(&mut self, instruction: &Instruction) {
        for def in defs(instruction).filter(|def| def.is_undef() && def.sub_register.is_some()) {
            let Some(id) = def.as_virtual() else { continue };
            let (whole, part) = (self.program.numbering.whole(id), self.range(def));
            self.push(Action::Undefine(whole.start), (whole.start..part.start).len());
            self.push(Action::Undefine(part.end), (part.end..whole.end).len());
        }
    }

    /// Implicit defs write nothing here: they only tell liveness about the rest of a tuple.
    fn output_alone(&mut self, instruction: &Instruction) {
        match (transfer(instruction), addition(instruction)) {
            (Some(Transfer::Copy { to, from }), _) => {
                let (to, from) =
                    (self.range(to), if is_read(from) { self.range(from) } else { 0..0 });
                let count = to.len().min(from.len());
                self.push(Action::Move { to: to.start, from: from.start }, count);
                self.push(Action::Lose(to.start + count as u32), to.len() - count);
            }
            (Some(Transfer::Constant { to, value }), _) => {
                for (offset, to) in (0..).zip(self.range(to)) {
                    let numbering = &mut self.program.numbering;
                    let from = numbering.place(PlaceKind::Constant(numbering.piece(value, offset)));
                    self.push(Action::Move { to, from }, 1);
                }
            }
            (Some(Transfer::Marker), _) if instruction.is(Opcode::IMPLICIT_DEF) => {
                defs(instruction).take(1).for_each(|def| self.lose(self.range(def)));
            }
            (_, Some(Addition::Swap(pair))) => {
                pair.iter()
                    .filter(|found| found.is_undef())
                    .for_each(|found| self.lose(self.range(found)));
                let [first, second] = pair.map(|operand| self.range(operand));
                self.push(Action::Swap(first.start, second.start), first.len());
            }
            (_, Some(Addition::Scratch { data, slot, offset })) => {
                let first = (offset / 4) as u32 * self.program.numbering.parts;
                self.access(data, |part| PlaceKind::Scratch { slot, part: first + part });
            }
            (_, Some(Addition::Lane { data, vgpr, lane })) => {
                let (vgpr, parts) = (numbers(vgpr).start, self.program.numbering.parts);
                let kind = |part| PlaceKind::Thread { vgpr, part: lane as u32 * parts + part };
                let known = self.program.numbering.place_count() as Place;
                self.access(data, kind);
                let new = known..self.program.numbering.place_count() as Place;
                self.program.threads.entry(vgpr).or_default().extend(new);
            }
            _ => {}
        }
    }

    fn access(&mut self, data: &RegisterOperand, kind: impl Fn(u32) -> PlaceKind) {
        for (part, register) in (0..).zip(self.range(data)) {
            let memory = self.program.numbering.place(kind(part));
            let action = match (data.is_def(), data.is_undef()) {
                (true, _) => Action::Move { to: register, from: memory },
                (false, false) => Action::Move { to: memory, from: register },
                (false, true) => Action::Lose(memory),
            };
            self.push(action, 1);
        }
    }

    /// Applies `killed` flags. Those of a bundle take effect after its last member.
    fn end_lives(&mut self, index: usize, are_results_written: bool) {
        let code = self.case.output.instructions();
        if code.get(index + 1).is_some_and(Instruction::is_bundled) {
            return;
        }
        let members = code[..=index].iter().rev().take_while(|found| found.is_bundled()).count();
        let bundle = &code[index.saturating_sub(members)..=index];
        let written = if are_results_written || members > 0 { bundle } else { &[] };
        for (_, operand) in bundle.iter().flat_map(Instruction::registers) {
            if operand.is_killed() && is_read(operand) {
                self.end_life(operand, written.iter().flat_map(defs));
            }
        }
    }

    fn lose_dead_results(&mut self, index: usize) {
        let code = self.case.output.instructions();
        if !code.get(index + 1).is_some_and(Instruction::is_bundled) {
            for def in defs(&code[index]).filter(|def| def.is_dead()) {
                self.end_life(def, defs(&code[index]).filter(|other| !other.is_dead()));
            }
        }
    }

    fn end_life<'a>(
        &mut self,
        operand: &RegisterOperand,
        spared: impl Iterator<Item = &'a RegisterOperand>,
    ) {
        if operand.as_physical().is_none_or(|register| self.registers.is_always_live(register)) {
            return;
        }
        let places = self.range(operand);
        let overlaps = |other: &Range<Place>| other.start < places.end && places.start < other.end;
        let spared: Vec<_> = spared.map(|other| self.range(other)).filter(overlaps).collect();
        if spared.is_empty() {
            return self.lose(places);
        }
        for place in places.filter(|place| !spared.iter().any(|other| other.contains(place))) {
            self.lose(place..place + 1);
        }
    }

    fn mask_set(&mut self, operand: &Operand) -> u32 {
        let mask = if let OperandKind::Mask(mask) = operand.kind { Some(mask) } else { None };
        if let Some(&set) = mask.and_then(|mask| self.masks.get(&mask)) {
            return set;
        }
        let set = self.add_set(self.registers.preserved_by(self.case.output, operand));
        self.masks.extend(mask.map(|mask| (mask, set)));
        set
    }

    fn add_set(&mut self, set: Set) -> u32 {
        self.program.sets.push(set);
        self.program.sets.len() as u32 - 1
    }

    fn range(&self, operand: &RegisterOperand) -> Range<u32> {
        self.program.numbering.operand(operand, self.registers)
    }

    fn lose(&mut self, places: Range<Place>) {
        self.push(Action::Lose(places.start), places.len());
    }

    fn push(&mut self, action: Action, count: usize) {
        if count > 0 {
            self.program.steps.push(Step { action, count: count as u32, at: self.at });
        }
    }
}

/// A transfer with further operands, such as an indexed move, does more than it seems to.
fn is_plain_transfer(instruction: &Instruction) -> bool {
    match transfer(instruction) {
        Some(Transfer::Marker) => true,
        Some(_) => instruction.registers().all(|(index, operand)| index < 2 || is_exec(operand)),
        None => false,
    }
}
