//! Applies the rules to one consumer, by looking back along every way of reaching it.

use std::iter::repeat;
use std::ops::ControlFlow;

use mirscope_amdgpu::PhysicalRegister;
use mirscope_mir::BlockId;

use super::Hazard;
use super::program::{Place, Program};
use super::rule::{Basis, Link, Pair, Rule, Waits};
use super::step::{Kind, Role, Step};

/// A walk gives up after this many steps and blocks. Only a run of instructions that emit no code,
/// or a block with hundreds of neighbours, gets there.
const LONGEST_WALK: usize = 300;

/// Scratch space for walks through one program.
pub(super) struct Search {
    /// For each block, the last walk that entered it.
    entered: Vec<u64>,
    walks: u64,
    pending: Vec<(BlockId, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Back,
    Forward,
}

impl Search {
    pub fn new(program: &Program) -> Search {
        Search { entered: vec![0; program.blocks.len()], walks: 0, pending: Vec::new() }
    }

    /// The hazards that the step at `place` has too few wait states for.
    pub fn unmet(&mut self, program: &Program, place: Place) -> Vec<Hazard> {
        let consumer = &program.steps[place.step];
        let mut hazards = Vec::new();
        for &rule in program.rules.iter().filter(|rule| rule.consumer.includes(consumer)) {
            let mut check = |register, role| self.check(program, place, rule, register, role);
            match rule.link {
                Link::Operands(_, operands)
                | Link::Across(_, operands)
                | Link::Fresh(_, operands)
                | Link::Overlap(operands) => {
                    for hazard in
                        operands.of(consumer).filter_map(|(each, role)| check(Some(each), role))
                    {
                        hazards.push(hazard);
                        // LLVM takes this for the worst case, though on gfx950 one more is possible.
                        if hazard.missing() == rule.waits.reach() {
                            break;
                        }
                    }
                }
                Link::Writes(register) => hazards.extend(check(Some(register), Role::IMPLICIT)),
                Link::SameHardwareRegister | Link::Always => {
                    hazards.extend(check(None, Role::IMPLICIT))
                }
                Link::Clause => hazards.extend(check_clause(program, place.step, rule)),
            }
        }
        // One arc for each producer: that of the rule that asks for most.
        hazards.sort_by_key(|hazard| (hazard.producer, std::cmp::Reverse(hazard.missing())));
        hazards.dedup_by_key(|hazard| hazard.producer);
        hazards
    }

    /// Visits the steps that are fewer than `reach` wait states from `place`, each with that
    /// distance. A break ends one path. Like LLVM's, the walk is depth first and enters each block
    /// once, so a block is seen at the distance of the first path to it.
    pub fn walk(
        &mut self,
        program: &Program,
        place: Place,
        direction: Direction,
        reach: u32,
        mut visit: impl FnMut(Place, u32) -> ControlFlow<()>,
    ) {
        self.walks += 1;
        self.pending.clear();
        let mut budget = LONGEST_WALK;
        let (mut block, mut distance) = (place.block, 0);
        let whole = &program.blocks[block.index()];
        let mut steps = match direction {
            Direction::Back => whole.start..place.step,
            Direction::Forward => place.step + 1..whole.end,
        };
        loop {
            let next = if direction == Direction::Back { steps.next_back() } else { steps.next() };
            if let Some(step) = next {
                budget = budget.saturating_sub(1);
                let goes_on = visit(Place { block, step }, distance).is_continue();
                distance += program.steps[step].waits + program.steps[step].inserted;
                if goes_on && distance < reach && budget > 0 {
                    continue;
                }
            } else {
                let start = self.pending.len();
                let successors =
                    program.function.block(block).successors().iter().map(|each| each.block);
                let predecessors = program.flow.predecessors(block).iter().copied();
                match direction {
                    Direction::Back => {
                        self.pending.extend(predecessors.take(budget).zip(repeat(distance)))
                    }
                    Direction::Forward => {
                        self.pending.extend(successors.take(budget).zip(repeat(distance)))
                    }
                }
                budget -= self.pending.len() - start;
                // Layout order, in which llc too meets them when it reads MIR.
                self.pending[start..].reverse();
            }
            let mut candidates = std::iter::from_fn(|| self.pending.pop());
            let Some(next) = candidates.find(|next| self.entered[next.0.index()] != self.walks)
            else {
                return;
            };
            (block, distance) = next;
            self.entered[block.index()] = self.walks;
            steps = program.blocks[block.index()].clone();
        }
    }

    fn check(
        &mut self,
        program: &Program,
        place: Place,
        rule: &'static Rule,
        register: Option<PhysicalRegister>,
        role: Role,
    ) -> Option<Hazard> {
        let consumer = &program.steps[place.step];
        if let (Link::Fresh(writer, _), Some(register)) = (rule.link, register) {
            let mut is_fresh = false;
            self.walk(program, place, Direction::Back, 2, |earlier, _| {
                let step = &program.steps[earlier.step];
                is_fresh |= writer.includes(step) && step.touches(Role::WRITTEN, register);
                ControlFlow::Continue(())
            });
            if !is_fresh {
                return None;
            }
        }
        let mut nearest: Option<(&Step, u32)> = None;
        let mut decisive: Option<&Step> = None;
        let mut passed = Kind::empty();
        self.walk(program, place, Direction::Back, rule.waits.reach(), |earlier, distance| {
            let step = &program.steps[earlier.step];
            passed |= step.kind;
            if !rule.producer.includes(step) {
                return ControlFlow::Continue(());
            }
            let is_linked = is_linked(rule.link, step, consumer, register, passed);
            let decides = match rule.waits {
                Waits::Varying { basis: Basis::LastOfItsKind, .. } => true,
                Waits::Varying { basis: Basis::LongestOfItsKind, .. } => {
                    decisive.is_none_or(|longest| step.passes > longest.passes)
                }
                _ => is_linked,
            };
            decisive = if decides { Some(step) } else { decisive };
            if !is_linked {
                return ControlFlow::Continue(());
            }
            if nearest.is_none_or(|nearest| distance < nearest.1) {
                nearest = Some((step, distance));
            }
            ControlFlow::Break(())
        });
        let (producer, present) = nearest?;
        let family = program.subtarget.gpu.family();
        let needed = match rule.waits {
            Waits::Fixed { count, .. } => count,
            Waits::Varying { count, .. } => {
                count(&Pair { family, producer: decisive?, consumer, register, role })
            }
        };
        (present < needed).then(|| Hazard::new(rule, producer, consumer, register, needed, present))
    }
}

fn is_linked(
    link: Link,
    producer: &Step,
    consumer: &Step,
    register: Option<PhysicalRegister>,
    passed: Kind,
) -> bool {
    let touches = |role| register.is_some_and(|register| producer.touches(role, register));
    match link {
        Link::Operands(role, _) => touches(role),
        Link::Writes(_) => touches(Role::WRITTEN),
        Link::Across(between, _) => passed.intersects(between) && touches(Role::WRITTEN),
        Link::Overlap(_) => {
            touches(Role::RESULT) && producer.registers(Role::RESULT).next() != register
        }
        Link::SameHardwareRegister => producer.hardware_register == consumer.hardware_register,
        Link::Fresh(..) | Link::Always | Link::Clause => true,
    }
}

/// After a page fault, a run of memory instructions is issued again from its start. That goes
/// wrong if any of them wrote a register that any of them reads, or if a store follows a load.
/// Runs go by layout, because it is adjacency in memory that forms them.
fn check_clause(program: &Program, index: usize, rule: &'static Rule) -> Option<Hazard> {
    if !program.subtarget.xnack {
        return None;
    }
    let consumer = &program.steps[index];
    let mut clause = Vec::new();
    let is_issued = |step: &&Step| {
        step.waits > 0 || step.is(Kind::INLINE_ASM | Kind::BUNDLED) && !step.is(Kind::NOP)
    };
    for step in program.steps[..index].iter().rev().take(LONGEST_WALK).filter(is_issued) {
        if !rule.producer.includes(step) {
            break;
        }
        clause.push(step);
        if step.inserted > 0 || clause.len() == program.clause_memory {
            break;
        }
    }
    let writer = clause.iter().find(|step| step.registers(Role::WRITTEN).next().is_some())?;
    if consumer.is(Kind::STORE) {
        return Some(Hazard::new(rule, writer, consumer, None, 1, 0));
    }
    let members = || [consumer].into_iter().chain(clause.iter().copied());
    let (pair, register) = members().find_map(|writer| {
        writer.registers(Role::WRITTEN).find_map(|register| {
            let reader = members().find(|reader| reader.touches(Role::READ, register))?;
            Some(([writer, reader], register))
        })
    })?;
    let producer = pair.into_iter().find(|step| step.site != consumer.site).unwrap_or(clause[0]);
    Some(Hazard::new(rule, producer, consumer, Some(register), 1, 0))
}
