//! Writes the decisions of all rounds into the function.

use mirscope_amdgpu::{OpcodeFlags, OperandName, PhysicalRegister, RegisterFile};
use mirscope_analysis::Point;
use mirscope_mir::{Function, Instruction, Register, RegisterFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraints::{physical_part, vgpr_form};
use super::emit::Emitter;
use super::machine::Machine;
use super::problem::{Family, Place};
use super::recompute::Recomputation;
use super::register_set::{RegisterSet, register_at};
use super::round::Solution;
use super::sequence::Move;
use super::shapes::moved_constant;
use super::timeline::{Slot, Step, Timeline};
use super::transfers::Spot;
use crate::Interrupt;

pub struct Edits {
    /// The register for each virtual operand, by its instruction and index.
    registers: Vec<(u32, u16, PhysicalRegister)>,
    dropped: Vec<bool>,
    insertions: Vec<(Step, Insertion)>,
    /// The SGPRs that the caller gets back, each with its slot.
    saved: Vec<(Spot, Spot)>,
    pub sgpr_slots: u32,
    /// The VGPRs whose lanes are the slots of SGPRs.
    pub sgpr_holders: Vec<u16>,
    /// Those, and the VGPRs of whole-wave values.
    pub whole_wave: RegisterSet,
}

/// Where the input's slots and the rounds' moves are in the result.
pub struct Landmarks {
    /// For each instruction of the result, the index of the input's that it is.
    pub origins: Vec<Option<u32>>,
    /// For each slot, and for the end. An even one lies before the code that its step is given.
    pub points: Vec<Point>,
    /// The instruction that does each move, in the order in which they were added.
    pub moves: Vec<u32>,
    /// The number of the stack object of each slot of scratch memory.
    pub stack_objects: FxHashMap<u32, u32>,
}

impl Landmarks {
    /// The instruction that the step of `slot` has become, or else one beside its place.
    pub fn instruction(&self, slot: Slot) -> u32 {
        let index = self.points[slot as usize | 1].instruction();
        index.min(self.origins.len().saturating_sub(1)) as u32
    }
}

enum Insertion {
    Move(Family, Move),
    /// The instruction with this index, in other registers.
    Repeat(u32, Box<Instruction>),
}

impl Edits {
    pub fn new(function: &Function) -> Self {
        Self {
            registers: Vec::new(),
            dropped: vec![false; function.instructions().len()],
            insertions: Vec::new(),
            saved: Vec::new(),
            sgpr_slots: 0,
            sgpr_holders: Vec::new(),
            whole_wave: RegisterSet::EMPTY,
        }
    }

    pub fn add(&mut self, function: &Function, solution: &Solution) {
        let (graph, problem) = (&solution.graph, solution.graph.problem);
        problem.replaced.iter().for_each(|&index| self.dropped[index as usize] = true);
        let recomputations = &solution.transfers.recomputations;
        let repeated: FxHashSet<u32> =
            recomputations.values().map(|each| each.instruction).collect();
        for operand in &problem.operands {
            problem.interrupt.poll();
            let instruction = &function.instructions()[operand.instruction as usize];
            let nodes = &graph.operand_nodes[operand.positions()];
            let Some(named) = instruction.operands()[usize::from(operand.index)].as_register()
            else {
                continue;
            };
            let Some(id) = named.as_virtual() else { continue };
            let is_constant = moved_constant(instruction).is_some()
                && problem.open[operand.step as usize]
                && problem.timeline.instructions[operand.step as usize].len() == 1;
            let is_repeated = repeated.contains(&operand.instruction) && named.is_def();
            self.dropped[operand.instruction as usize] |= (is_constant || is_repeated)
                && nodes.iter().all(|&node| solution.transfers.is_needless[node as usize]);
            let first = graph.node(nodes[0]);
            if let (Some(file), Some(number)) = (problem.family.file(first.place), first.register)
                && !self.dropped[operand.instruction as usize]
            {
                let bits = function.virtual_register(id).bits().unwrap_or(32);
                let register = physical_part(file, number, bits, named.sub_register);
                self.registers.push((operand.instruction, operand.index, register));
            }
        }
        for &each in &solution.moves {
            let insertion = match (each.from, each.to, problem.family.file(Place::Main)) {
                (Spot::Recomputed(link), Spot::Register(_, result), Some(file)) => {
                    let Recomputation { instruction: index, sources } = &recomputations[&link];
                    let mut instruction = function.instructions()[*index as usize].clone();
                    for &(operand, number) in sources.iter().chain([&(0, result)]) {
                        set_register(&mut instruction, operand, register_at(file, number, 1), true);
                    }
                    Insertion::Repeat(*index, Box::new(instruction))
                }
                _ => Insertion::Move(problem.family, each),
            };
            self.insertions.push((each.step, insertion));
        }
    }

    /// Has `sgprs` saved at the entry and restored at each return, in the slots from `first_slot`.
    pub fn save_for_caller(&mut self, sgprs: RegisterSet, first_slot: u32) {
        let slots = (first_slot..).map(Spot::Memory);
        self.saved =
            sgprs.iter().map(|sgpr| Spot::Register(Place::Main, sgpr)).zip(slots).collect();
        self.sgpr_slots = first_slot + sgprs.len();
    }

    pub fn apply(
        mut self,
        function: &mut Function,
        timeline: &Timeline,
        machine: &Machine,
        interrupt: &Interrupt,
    ) -> Landmarks {
        for &(instruction, index, register) in &self.registers {
            set_register(
                function.instruction_mut(instruction as usize),
                index,
                register,
                machine.is_ordinary(register),
            );
        }
        let mut insertions: Vec<_> = self.insertions.drain(..).enumerate().collect();
        insertions.sort_by_key(|&(_, (step, _))| step);
        let (mut points, mut moves) = (Vec::new(), vec![0; insertions.len()]);
        let mut insertions = insertions.into_iter().peekable();
        let mut blocks = function.take_code();
        let mut emitter = Emitter::new(function, machine, &self.sgpr_holders);
        let saves = self.saved.iter().map(|&(from, to)| Move { step: 0, from, to, swaps: false });
        let restores = saves.clone().map(|save| Move { from: save.to, to: save.from, ..save });
        let mut insert_up_to = |step: Step, origin: Option<&Instruction>, emitter: &mut Emitter| {
            let start = emitter.next_point();
            while let Some((index, (_, insertion))) =
                insertions.next_if(|&(_, (due, _))| due <= step)
            {
                match insertion {
                    Insertion::Move(family, each) => emitter.emit(family, each, origin),
                    Insertion::Repeat(index, instruction) => {
                        emitter.push(*instruction, Some(index))
                    }
                }
                moves[index] = emitter.origins.len().saturating_sub(1) as u32;
            }
            [start, emitter.next_point()]
        };
        let mut indices = 0..;
        for (block, steps) in blocks.iter_mut().zip(&timeline.blocks) {
            points.extend([emitter.next_point(); 2]);
            if steps.entry == 0 {
                emitter.define_holders();
                saves.clone().for_each(|save| emitter.emit(Family::Scalar, save, block.first()));
            }
            let last = block.last().cloned();
            let mut step = steps.entry + 1;
            for (mut instruction, index) in block.drain(..).zip(&mut indices) {
                interrupt.poll();
                let starts_step = timeline.instructions[step as usize].start == index;
                if starts_step {
                    points.extend(insert_up_to(step, Some(&instruction), &mut emitter));
                    step += 1;
                }
                if instruction.has(OpcodeFlags::RETURN) {
                    restores
                        .clone()
                        .for_each(|each| emitter.emit(Family::Scalar, each, Some(&instruction)));
                }
                if !self.dropped[index as usize] {
                    if let Some(results) = points.last_mut().filter(|_| starts_step) {
                        *results = Point::after(emitter.origins.len());
                    }
                    finish(&mut instruction);
                    emitter.push(instruction, Some(index));
                }
            }
            points.extend(insert_up_to(steps.exit, last.as_ref(), &mut emitter));
            *block = emitter.take_block();
        }
        points.push(emitter.next_point());
        let (stack_objects, origins) = (emitter.stack_objects(), emitter.origins);
        function.set_code(blocks);
        self.describe_in_header(function);
        if !stack_objects.is_empty() || !self.whole_wave.is_empty() {
            for (key, register) in &machine.unnamed_frame_registers {
                function.set_info(key, register);
            }
        }
        Landmarks { origins, points, moves, stack_objects }
    }

    fn describe_in_header(&self, function: &mut Function) {
        function.clear_virtuals();
        for (key, value) in [("noPhis", "true"), ("isSSA", "false"), ("noVRegs", "true")] {
            function.set_property(key, value);
        }
        // `hasSpilledVGPRs` stays unset, or llc would move our spills into AGPRs beyond the limits.
        let mut list = |key, vgprs: RegisterSet| {
            let added = vgprs
                .iter()
                .map(|vgpr| format!("${}", PhysicalRegister::new(RegisterFile::Vgpr, vgpr, 1)));
            let names: Vec<_> = function.info_list(key).map(str::to_owned).chain(added).collect();
            if !vgprs.is_empty() {
                function.set_info(key, &format!("[ '{}' ]", names.join("', '")));
            }
        };
        list("wwmReservedRegs", self.whole_wave);
        list("spillPhysVGPRs", self.sgpr_holders.iter().copied().collect());
        if !self.sgpr_holders.is_empty() {
            function.set_info("hasSpilledSGPRs", "true");
        }
    }
}

fn set_register(
    instruction: &mut Instruction,
    index: u16,
    register: PhysicalRegister,
    is_renamable: bool,
) {
    if let Some(operand) = instruction.operands_mut()[usize::from(index)].as_register_mut() {
        (operand.register, operand.sub_register) = (register.into(), None);
        operand.flags.set(RegisterFlags::RENAMABLE, is_renamable);
        if operand.is_def() {
            operand.flags.remove(RegisterFlags::UNDEF);
        }
    }
}

/// Gives a matrix instruction the form for its registers, and a debug value no location.
fn finish(instruction: &mut Instruction) {
    if instruction.is_debug()
        && instruction.registers().any(|(_, operand)| operand.as_virtual().is_some())
    {
        for operand in
            instruction.operands_mut().iter_mut().filter_map(|operand| operand.as_register_mut())
        {
            (operand.register, operand.sub_register) = (Register::None, None);
        }
    }
    let Some(opcode) = instruction.opcode().filter(|opcode| opcode.has(OpcodeFlags::MAI)) else {
        return;
    };
    let result = instruction
        .named_operand(OperandName::Vdst)
        .and_then(|result| result.as_register()?.as_physical());
    let form = match result.map(PhysicalRegister::file) {
        Some(RegisterFile::Agpr) => opcode.agpr_form(),
        _ => vgpr_form(opcode),
    };
    if let Some(form) = form {
        instruction.set_opcode(form);
    }
}
