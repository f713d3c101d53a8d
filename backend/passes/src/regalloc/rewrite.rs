//! Writes the decisions of all rounds into the function.

use mirscope_amdgpu::{OpcodeFlags, OperandName, PhysicalRegister, RegisterFile};
use mirscope_mir::{Function, Instruction, Register, RegisterFlags};

use super::constraints::{moved_constant, physical_part, vgpr_form};
use super::emit::Emitter;
use super::machine::Machine;
use super::problem::{Family, Place};
use super::register_set::RegisterSet;
use super::round::Solution;
use super::sequence::Move;
use super::timeline::Timeline;
use super::transfers::Spot;

pub struct Edits {
    /// The register for each virtual operand, by its instruction and index.
    registers: Vec<(u32, u16, PhysicalRegister)>,
    dropped: Vec<bool>,
    moves: Vec<(Family, Move)>,
    /// The SGPRs that the caller gets back, each with its slot.
    saved: Vec<(Spot, Spot)>,
    pub sgpr_slots: u32,
    /// The VGPRs whose lanes are the slots of SGPRs.
    pub sgpr_holders: Vec<u16>,
    /// Those, and the VGPRs of whole-wave values.
    pub whole_wave: RegisterSet,
}

impl Edits {
    pub fn new(function: &Function) -> Self {
        Self {
            registers: Vec::new(),
            dropped: vec![false; function.instructions().len()],
            moves: Vec::new(),
            saved: Vec::new(),
            sgpr_slots: 0,
            sgpr_holders: Vec::new(),
            whole_wave: RegisterSet::EMPTY,
        }
    }

    pub fn add(&mut self, function: &Function, solution: &Solution) {
        let (graph, problem) = (&solution.graph, solution.graph.problem);
        problem.replaced.iter().for_each(|&index| self.dropped[index as usize] = true);
        for operand in &problem.operands {
            let instruction = &function.instructions()[operand.instruction as usize];
            let nodes = &graph.operand_nodes[operand.positions()];
            let Some(named) = instruction.operands()[usize::from(operand.index)].as_register()
            else {
                continue;
            };
            let Some(id) = named.as_virtual() else { continue };
            self.dropped[operand.instruction as usize] |= moved_constant(instruction).is_some()
                && problem.open[operand.step as usize]
                && problem.timeline.instructions[operand.step as usize].len() == 1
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
        self.moves.extend(solution.moves.iter().map(|&each| (problem.family, each)));
    }

    /// Has `sgprs` saved at the entry and restored at each return, in the slots from `first_slot`.
    pub fn save_for_caller(&mut self, sgprs: RegisterSet, first_slot: u32) {
        let slots = (first_slot..).map(Spot::Memory);
        self.saved =
            sgprs.iter().map(|sgpr| Spot::Register(Place::Main, sgpr)).zip(slots).collect();
        self.sgpr_slots = first_slot + sgprs.len();
    }

    /// Returns, for each new instruction, the index of the old one that it is.
    pub fn apply(
        mut self,
        function: &mut Function,
        timeline: &Timeline,
        machine: &Machine,
    ) -> Vec<Option<u32>> {
        for &(instruction, index, register) in &self.registers {
            let operands = function.instruction_mut(instruction as usize).operands_mut();
            if let Some(operand) = operands[usize::from(index)].as_register_mut() {
                (operand.register, operand.sub_register) = (register.into(), None);
                operand.flags.set(RegisterFlags::RENAMABLE, machine.is_ordinary(register));
                if operand.is_def() {
                    operand.flags.remove(RegisterFlags::UNDEF);
                }
            }
        }
        self.moves.sort_by_key(|(_, each)| each.step);
        let mut moves = &self.moves[..];
        let mut blocks = function.take_code();
        let mut emitter = Emitter::new(function, machine, &self.sgpr_holders);
        let (mut origins, mut index) = (Vec::new(), 0);
        let mut step = 0;
        for (block, steps) in blocks.iter_mut().zip(&timeline.blocks) {
            let old = std::mem::take(block);
            let saves = self.saved.iter().map(|&(from, to)| Move { step, from, to, swaps: false });
            if steps.entry == 0 {
                emitter.define_holders(block);
                saves
                    .clone()
                    .for_each(|save| emitter.emit(Family::Scalar, save, old.first(), block));
            }
            let restores: Vec<_> =
                saves.map(|save| Move { from: save.to, to: save.from, ..save }).collect();
            let mut last = None;
            let mut insert = |step, origin: Option<&Instruction>, block: &mut Vec<Instruction>| {
                let due = moves.split_off(..moves.partition_point(|(_, each)| each.step <= step));
                for &(family, each) in due.unwrap_or_default() {
                    emitter.emit(family, each, origin, block);
                }
                if origin.is_some_and(|origin| origin.has(OpcodeFlags::RETURN)) && step < steps.exit
                {
                    restores
                        .iter()
                        .for_each(|&restore| emitter.emit(Family::Scalar, restore, origin, block));
                }
            };
            let first_origin = origins.len();
            step = steps.entry + 1;
            let count = old.len();
            for (position, mut instruction) in old.into_iter().enumerate() {
                if timeline.instructions[step as usize].start == index {
                    insert(step, Some(&instruction), block);
                    step += 1;
                }
                if position + 1 == count {
                    last = Some(instruction.clone());
                }
                if !self.dropped[index as usize] {
                    finish(&mut instruction);
                    origins.resize(first_origin + block.len(), None);
                    origins.push(Some(index));
                    block.push(instruction);
                }
                index += 1;
            }
            insert(steps.exit, last.as_ref(), block);
            origins.resize(first_origin + block.len(), None);
        }
        function.set_code(blocks);
        self.describe_in_header(function);
        origins
    }

    fn describe_in_header(&self, function: &mut Function) {
        function.clear_virtuals();
        for (key, value) in [
            ("tracksRegLiveness", "true"),
            ("noPhis", "true"),
            ("isSSA", "false"),
            ("noVRegs", "true"),
        ] {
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
