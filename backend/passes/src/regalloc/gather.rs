//! Reads the operands of one family of registers into a [`Problem`].

use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterFile, Subtarget, lowest_lanes};
use mirscope_analysis::Groups;
use mirscope_mir::{Function, Instruction, OperandKind, Register, RegisterOperand, VirtualId};

use super::aliases::Aliases;
use super::constraints::{Constraints, first_file};
use super::exec::{ExecFacts, is_vector};
use super::machine::Machine;
use super::problem::{Access, Effect, Family, Lane, Operand, Owner, Place, Problem};
use super::register_set::{MOST_REGISTERS, RegisterSet, number_of};
use super::shapes::{changes_mode, has_two_operands, is_repeatable, moved_constant};
use super::timeline::{Step, Timeline};
use crate::Interrupt;

const BOTH_HALVES: u8 = 0b11;

/// What every round reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub function: &'a Function,
    pub timeline: &'a Timeline,
    pub exec: &'a ExecFacts,
    pub aliases: &'a Aliases,
    pub interrupt: &'a Interrupt,
}

pub fn gather<'a>(input: Input<'a>, machine: &Machine, family: Family) -> Problem<'a> {
    let Input { function, timeline, exec, aliases, interrupt } = input;
    let (open, unstructured) = match family {
        Family::Scalar => (&exec.scalar_open[..], &[][..]),
        Family::WholeWave => (&exec.never_open[..], &[][..]),
        Family::Vector => (&exec.vector_open[..], &exec.unstructured[..]),
    };
    let mut gatherer = Gatherer {
        function,
        exec,
        aliases,
        machine,
        constraints: Constraints::new(&machine.subtarget),
        first_lanes: vec![None; function.virtuals().len()],
        physical_lanes: vec![None; 2 * usize::from(MOST_REGISTERS)],
        accesses: Vec::new(),
        changes_mode: function.instructions().iter().any(changes_mode),
        problem: Problem {
            family,
            timeline,
            interrupt,
            open,
            unstructured,
            lanes: Vec::new(),
            accesses: Groups::empty(),
            operands: Vec::new(),
            starts: Vec::new(),
            copies: Vec::new(),
            same_file: Vec::new(),
            clobbers: Vec::new(),
            replaced: Vec::new(),
            repeatable: Vec::new(),
        },
    };
    for (step, instructions) in (0..).zip(&timeline.instructions) {
        interrupt.poll();
        for index in instructions.clone() {
            gatherer.add_instruction(step, index, instructions.len() > 1);
        }
    }
    gatherer.finish(&machine.subtarget)
}

struct Gatherer<'a, 'f> {
    function: &'f Function,
    exec: &'a ExecFacts,
    aliases: &'a Aliases,
    machine: &'f Machine,
    constraints: Constraints,
    first_lanes: Vec<Option<u32>>,
    physical_lanes: Vec<Option<u32>>,
    accesses: Vec<(u32, Access)>,
    changes_mode: bool,
    problem: Problem<'a>,
}

/// An operand of the instruction at hand.
#[derive(Clone, Copy)]
struct Site<'f> {
    step: Step,
    instruction: u32,
    index: usize,
    operand: &'f RegisterOperand,
}

impl<'a, 'f> Gatherer<'a, 'f> {
    fn add_instruction(&mut self, step: Step, number: u32, is_bundle: bool) {
        let instruction = &self.function.instructions()[number as usize];
        let sites = instruction.registers().map(|(index, operand)| Site {
            step,
            instruction: number,
            index,
            operand,
        });
        let sites: smallvec::SmallVec<[Site; 8]> =
            sites.filter(|site| self.is_ours(site.operand)).collect();
        self.add_clobbers(step, instruction);
        if sites.is_empty() || instruction.is_debug() {
            return;
        }
        if !is_bundle && self.replace(instruction, &sites) {
            self.problem.replaced.push(number);
            return;
        }
        let is_plain = |site: &Site| {
            site.operand.as_virtual().is_some()
                && !site.operand.is_undef()
                && self.width(site.operand) == 1
                && self.halves(site.operand, 0) == BOTH_HALVES
        };
        if !is_bundle
            && self.problem.open[step as usize]
            && sites.iter().all(is_plain)
            && is_repeatable(instruction, sites.len(), self.changes_mode)
        {
            self.problem.repeatable.push(self.problem.operands.len() as u32);
        }
        let constant = moved_constant(instruction).filter(|_| self.problem.open[step as usize]);
        let accumulators = self.constraints.accumulators(instruction);
        let mut first_accumulator = None;
        for site in sites {
            let effect = |offset: u8| match constant {
                _ if !site.operand.is_def() => Effect::None,
                _ if is_bundle || site.operand.is_early_clobber() => Effect::EarlyWrite,
                Some(parts) if offset < 2 => Effect::Constant(parts[usize::from(offset)]),
                _ => Effect::Write,
            };
            let files = match self.problem.family {
                Family::Vector => self.constraints.files_of(self.function, instruction, site.index),
                Family::Scalar | Family::WholeWave => [true, false],
            };
            let class =
                site.operand.as_virtual().and_then(|id| self.function.virtual_register(id).class());
            let starts =
                class.map_or(0, |class| self.constraints.starts_of(instruction, site.index, class));
            let added = self.add_operand(site, 0..self.width(site.operand), files, starts, effect);
            self.forget_other_lanes(site);
            if accumulators.is_some_and(|both| both.contains(&site.index)) {
                self.problem.same_file.push((*first_accumulator.get_or_insert(added), added));
            }
        }
    }

    /// Takes over the work of a `KILL`, an `IMPLICIT_DEF` or a `COPY` within the family.
    fn replace(&mut self, instruction: &Instruction, sites: &[Site]) -> bool {
        let is_virtual = |site: &Site| site.operand.as_virtual().is_some();
        let is_whole = |site: &Site| self.halves(site.operand, 0) == BOTH_HALVES;
        let is_open = self.problem.open[sites[0].step as usize];
        match (instruction.opcode(), sites) {
            (Some(Opcode::KILL), _) => {
                instruction.registers().all(|(_, operand)| !operand.is_def())
            }
            _ if self.problem.family == Family::WholeWave => false,
            (Some(Opcode::IMPLICIT_DEF), &[site])
                if is_virtual(&site) && instruction.operands().len() == 1 =>
            {
                for offset in 0..self.width(site.operand) {
                    let (lane, ends) =
                        (self.lane(site.operand, offset), self.halves(site.operand, offset));
                    self.forget(site.step, lane, ends);
                }
                self.forget_other_lanes(site);
                true
            }
            (Some(Opcode::COPY), &[to, from])
                if is_open
                    && has_two_operands(instruction)
                    && sites.iter().any(is_virtual)
                    && sites.iter().all(is_whole)
                    && self.width(to.operand) == self.width(from.operand) =>
            {
                for offset in 0..self.width(to.operand) {
                    if self.lane(to.operand, offset) == self.lane(from.operand, offset) {
                        continue;
                    }
                    let [to, from] =
                        [(to, Effect::Write), (from, Effect::None)].map(|(site, effect)| {
                            self.add_operand(site, offset..offset + 1, [true; 2], 0, |_| effect)
                        });
                    self.problem.copies.push((to, from));
                }
                self.forget_other_lanes(to);
                true
            }
            _ => false,
        }
    }

    fn add_operand(
        &mut self,
        site: Site,
        offsets: std::ops::Range<u8>,
        files: [bool; 2],
        starts: u16,
        effect: impl Fn(u8) -> Effect,
    ) -> u32 {
        let Site { step, instruction, index, operand } = site;
        let position = self.problem.operands.last().map_or(0, |last| last.positions().end as u32);
        let (index, width) = (index as u16, offsets.len() as u8);
        self.problem.operands.push(Operand {
            step,
            instruction,
            index,
            position,
            width,
            files,
            starts,
        });
        for (position, offset) in (position..).zip(offsets) {
            let halves = self.halves(operand, offset);
            let own_lane = operand.sub_register.map_or(0, |part| part.index()) + offset;
            let loses_all = operand.is_undef()
                && operand
                    .as_virtual()
                    .is_some_and(|id| !self.aliases.is_shared(id, own_lane.into()));
            let access = Access {
                step,
                position: Some(position),
                reads: if operand.reads() { halves } else { 0 },
                ends: match (operand.is_def(), loses_all) {
                    (false, _) => 0,
                    (true, false) => halves,
                    (true, true) => BOTH_HALVES,
                },
                effect: effect(offset),
            };
            let lane = self.lane(operand, offset);
            self.accesses.push((lane, access));
        }
        self.problem.operands.len() as u32 - 1
    }

    fn forget_other_lanes(&mut self, site: Site) {
        let operand = site.operand;
        if let (Some(id), Some(part)) = (operand.as_virtual(), operand.sub_register)
            && operand.is_def()
            && operand.is_undef()
        {
            let first = self.first_lane(id);
            for offset in 0..self.bits(id).div_ceil(32) {
                if part.lanes() >> (2 * offset) & 0b11 != 0b11
                    && !self.aliases.is_shared(id, offset)
                {
                    self.forget(site.step, first + offset, BOTH_HALVES);
                }
            }
        }
    }

    fn forget(&mut self, step: Step, lane: u32, ends: u8) {
        self.accesses
            .push((lane, Access { step, position: None, reads: 0, ends, effect: Effect::None }));
    }

    fn add_clobbers(&mut self, step: Step, instruction: &Instruction) {
        for mask in instruction.operands() {
            if matches!(mask.kind, OperandKind::Mask(_) | OperandKind::CustomMask) {
                let clobbered = Place::FILES.map(|place| match self.problem.family.file(place) {
                    Some(file) => !super::machine::preserved(self.function, mask, file),
                    None => RegisterSet::EMPTY,
                });
                self.problem.clobbers.push((2 * step + 1, clobbered));
            }
        }
    }

    fn is_ours(&self, operand: &RegisterOperand) -> bool {
        let family = self.problem.family;
        let is_vector = is_vector(self.function, operand);
        match operand.register {
            Register::Virtual(id) if self.exec.whole_wave[id.index()] => {
                family == Family::WholeWave
            }
            Register::Virtual(_) => {
                family == if is_vector { Family::Vector } else { Family::Scalar }
            }
            Register::Physical(register) => {
                family == if is_vector { Family::Vector } else { Family::Scalar }
                    && self.machine.is_ordinary(register)
            }
            Register::None | Register::Foreign => false,
        }
    }

    fn bits(&self, id: VirtualId) -> u32 {
        self.function.virtual_register(id).bits().unwrap_or(32)
    }

    fn width(&self, operand: &RegisterOperand) -> u8 {
        match (operand.register, operand.sub_register) {
            (Register::Virtual(_), Some(part)) => part.count(),
            (Register::Virtual(id), None) => self.bits(id).div_ceil(32) as u8,
            _ => operand.as_physical().map_or(0, PhysicalRegister::count),
        }
    }

    /// The halves that `operand` names of its lane at `offset`.
    fn halves(&self, operand: &RegisterOperand, offset: u8) -> u8 {
        let lanes = match (operand.register, operand.sub_register) {
            (Register::Virtual(_), Some(part)) => part.lanes() >> (2 * (part.index() + offset)),
            (Register::Virtual(id), None) => lowest_lanes(self.bits(id) / 16) >> (2 * offset),
            _ => operand.as_physical().map_or(0, PhysicalRegister::lanes_of_each),
        };
        lanes as u8 & BOTH_HALVES
    }

    fn lane(&mut self, operand: &RegisterOperand, offset: u8) -> u32 {
        let register = match operand.register {
            Register::Physical(register) => register,
            Register::Virtual(id) => {
                let index = operand.sub_register.map_or(0, |part| part.index());
                return self.first_lane(id) + u32::from(index + offset);
            }
            Register::None | Register::Foreign => unreachable!("such an operand is in no family"),
        };
        let (file, first) = number_of(register).expect("only ordinary registers are in a family");
        let (home, number) = (Place::of(file), first + u16::from(offset));
        let lanes = &mut self.problem.lanes;
        *self.physical_lanes[home as usize * usize::from(MOST_REGISTERS) + usize::from(number)]
            .get_or_insert_with(|| {
                lanes.push(Lane {
                    owner: Owner::Physical(number),
                    home,
                    files: Place::FILES.map(|file| file == home),
                });
                lanes.len() as u32 - 1
            })
    }

    fn first_lane(&mut self, id: VirtualId) -> u32 {
        let (id, offset) = self.aliases.host(id);
        let (count, lanes) = (self.bits(id).div_ceil(32) as u8, &mut self.problem.lanes);
        u32::from(offset)
            + *self.first_lanes[id.index()].get_or_insert_with(|| {
                let file = self.function.virtual_register(id).class().and_then(first_file);
                let home = Place::of(file.unwrap_or(RegisterFile::Vgpr));
                let files = match self.problem.family {
                    Family::Vector if self.machine.subtarget.gpu.has_agprs() => [true; 2],
                    _ => Place::FILES.map(|file| file == home),
                };
                lanes.extend((0..count).map(|index| Lane {
                    owner: Owner::Virtual(id, index),
                    home,
                    files,
                }));
                (lanes.len() - usize::from(count)) as u32
            })
    }

    /// An AGPR can be given only inline constants. A lane that is just a literal stays out of
    /// them, and in any other lane a literal counts as an ordinary value.
    fn finish(mut self, subtarget: &Subtarget) -> Problem<'a> {
        let mut writes = vec![0u32; self.problem.lanes.len()];
        for (lane, access) in &self.accesses {
            writes[*lane as usize] += u32::from(access.effect != Effect::None);
        }
        for (index, access) in &mut self.accesses {
            let lane = &mut self.problem.lanes[*index as usize];
            if lane.files[1]
                && matches!(access.effect, Effect::Constant(value) if !subtarget.gpu.is_inline_constant(value.into(), 32))
            {
                if writes[*index as usize] == 1 && lane.home == Place::Main {
                    lane.files[1] = false;
                } else {
                    access.effect = Effect::Write;
                }
            }
        }
        self.problem.accesses = Groups::new(self.problem.lanes.len(), &self.accesses);
        self.problem.starts = self.constraints.starts;
        self.problem
    }
}
