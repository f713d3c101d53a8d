//! Rules 3 and 4: carries what each use demands backwards, until a def meets the demand.
//!
//! A demand says that a lane of the input and a place of the output hold the same value. A copy in
//! the input changes the lane that it names, and a copy in the output changes the place. This is
//! the idea of Rideau and Leroy's validator, with lanes, constants and the exec mask added.

use std::collections::BTreeSet;

use mirscope_mir::BlockId;
use rustc_hash::FxHashMap;

use super::demands::Demands;
use super::numbering::{Lane, LaneKind, Place, PlaceKind};
use super::shapes::is_vector_file;
use super::snapshots::{EMPTY, Snapshot};
use super::steps::{Action, Program, Step};
use super::{Case, Fault, Rule, describe};

pub fn check(case: &Case, program: Program) -> Result<(), Fault> {
    let lane_count = program.numbering.lane_count();
    let switches = |step: &Step| matches!(step.action, Action::SwitchThreads { .. });
    let mut has_dependents = vec![false; lane_count];
    program.dependents.keys().for_each(|&lane| has_dependents[lane as usize] = true);
    let mut prover = Prover {
        case,
        program: &program,
        demands: Demands::new(&program.numbering, program.steps.iter().any(switches)),
        has_dependents,
        homes: FxHashMap::default(),
        unpinned: Vec::new(),
        moved: Vec::new(),
        histories: vec![History::default(); lane_count],
        step: 0,
    };
    prover.prove()?;
    // Homes are found on the way, so the first round let some lanes pass that have one.
    if !prover.homes.is_empty() {
        prover.demands.load(EMPTY);
        prover.prove()?;
    }
    Ok(())
}

struct Prover<'a> {
    case: &'a Case<'a>,
    program: &'a Program,
    demands: Demands,
    has_dependents: Vec<bool>,
    /// Where each lane that crosses an unstructured write of exec is at every write of exec.
    homes: FxHashMap<Lane, Place>,
    /// Includes the demands that have crossed a write of exec, but no unstructured one.
    unpinned: Vec<(Lane, Place)>,
    moved: Vec<(Lane, Place)>,
    histories: Vec<History>,
    step: u32,
}

/// The steps that a message about a lane names.
#[derive(Clone, Copy, Default)]
struct History {
    read: u32,
    lost: u32,
}

impl Prover<'_> {
    fn prove(&mut self) -> Result<(), Fault> {
        let (input, flow) = (self.case.input, &self.case.flow);
        // Exits go first: they demand little, and to visit them among the others would cost the
        // difference each time.
        let mut order: Vec<_> = flow.reverse_postorder().iter().rev().copied().collect();
        order.sort_by_key(|&block| !input.block(block).successors().is_empty());
        let mut ranks = vec![None; input.blocks().len()];
        order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = Some(rank));

        let mut at_end = vec![EMPTY; input.blocks().len()];
        let mut at_entry = EMPTY;
        let mut pending: BTreeSet<usize> = (0..order.len()).collect();
        let mut rank = 0;
        while let Some(&next) = pending.range(rank..).next().or(pending.first()) {
            pending.remove(&next);
            rank = next + 1;
            let block = order[next];
            self.demands.load(at_end[block.index()]);
            for step in self.program.blocks[block.index()].clone().rev() {
                self.case.interrupt.poll();
                self.step = step as u32;
                self.undo(self.program.steps[step])?;
            }
            let at_start = self.demands.save();
            if block == BlockId::ENTRY {
                at_entry = at_start;
            }
            for from in flow.predecessors(block) {
                let known = at_end[from.index()];
                at_end[from.index()] = self.demands.snapshots.union(known, at_start);
                pending.extend(ranks[from.index()].filter(|_| at_end[from.index()] != known));
            }
        }
        self.check_entry(at_entry)
    }

    fn check_entry(&self, demands: Snapshot) -> Result<(), Fault> {
        let numbering = &self.program.numbering;
        let is_met = |&(lane, place): &(Lane, Place)| match numbering.lane_kind(lane) {
            LaneKind::Register(register) => {
                lane == place || !self.program.arguments.covers(register)
            }
            LaneKind::Initial(_) => lane == place + numbering.lost(),
            LaneKind::Virtual(_) => true,
            LaneKind::Constant(_) => false,
        };
        let mut unmet = None;
        self.demands.snapshots.compare(EMPTY, demands, &mut |_, leaf| {
            unmet = unmet.or(leaf.iter().copied().find(|demand| !is_met(demand)));
        });
        unmet.map_or(Ok(()), |(lane, place)| Err(self.fault(lane, place)))
    }

    /// Turns the demands after `step` into those before it.
    fn undo(&mut self, step: Step) -> Result<(), Fault> {
        let offsets = 0..step.count;
        match step.action {
            Action::Read(lane, place) => {
                for offset in offsets {
                    self.histories[(lane + offset) as usize].read = self.step;
                    self.demands.insert(lane + offset, place + offset);
                }
            }
            Action::Ignore(lane) => {
                for offset in offsets {
                    self.histories[(lane + offset) as usize].read = self.step;
                    self.give_up(lane + offset);
                }
            }
            Action::Write(lane, place) => {
                for offset in offsets {
                    self.demands.remove(lane + offset, place + offset);
                    self.lose(place + offset);
                    self.define(lane + offset, step.at)?;
                }
            }
            Action::Skip(lane) => {
                offsets.into_iter().try_for_each(|offset| self.define(lane + offset, step.at))?;
            }
            Action::Undefine(lane) => {
                for offset in offsets {
                    while self.demands.pop_place_of(lane + offset).is_some() {}
                }
            }
            Action::Rename { to, from } if to == from => {}
            Action::Rename { to, from } => {
                offsets.clone().for_each(|offset| self.outdate_results_from(to + offset));
                for offset in offsets {
                    while let Some(place) = self.demands.pop_place_of(to + offset) {
                        self.inherit(from + offset, to + offset, place);
                        self.moved.push((from + offset, place));
                    }
                }
                self.demand_moved()?;
            }
            Action::Move { to, from } => {
                offsets.for_each(|offset| self.redirect(to + offset, from + offset));
                self.demand_moved()?;
            }
            Action::Swap(first, second) => {
                for offset in offsets {
                    self.redirect(first + offset, second + offset);
                    self.redirect(second + offset, first + offset);
                }
                self.demand_moved()?;
            }
            Action::Lose(place) => {
                for offset in offsets {
                    self.lose(place + offset);
                    self.lose_threads_of(
                        ((place + offset) / self.program.numbering.parts) as usize,
                    );
                }
            }
            Action::Call(set) | Action::Enter(set) => {
                self.lose_all_but(set, matches!(step.action, Action::Call(_)));
            }
            Action::SwitchThreads { is_structured } => self.switch_threads(is_structured),
        }
        Ok(())
    }

    /// The input's `instruction` gives `lane` a new value, which no place has yet.
    #[inline]
    fn define(&mut self, lane: Lane, instruction: u32) -> Result<(), Fault> {
        self.outdate_results_from(lane);
        while let Some(place) = self.demands.pop_place_of(lane) {
            if self.program.numbering.place_kind(place) != (PlaceKind::Result { instruction, lane })
            {
                return Err(self.fault(lane, place));
            }
        }
        Ok(())
    }

    #[inline]
    fn outdate_results_from(&mut self, source: Lane) {
        if self.has_dependents[source as usize] {
            self.program.dependents[&source].iter().for_each(|&result| self.lose(result));
        }
    }

    fn inherit(&mut self, heir: Lane, lane: Lane, place: Place) {
        let history = self.histories[lane as usize];
        self.histories[heir as usize].read = history.read;
        if place == self.program.numbering.lost() {
            self.histories[heir as usize].lost = history.lost;
        }
    }

    fn redirect(&mut self, place: Place, source: Place) {
        while let Some(lane) = self.demands.pop_lane_in(place) {
            self.moved.push((lane, source));
        }
    }

    fn demand_moved(&mut self) -> Result<(), Fault> {
        let numbering = &self.program.numbering;
        while let Some((lane, place)) = self.moved.pop() {
            if lane >= numbering.first_constant()
                && let PlaceKind::Constant(value) = numbering.place_kind(place)
            {
                if numbering.lane_kind(lane) != LaneKind::Constant(value) {
                    return Err(self.fault(lane, place));
                }
            } else {
                self.demands.insert(lane, place);
            }
        }
        Ok(())
    }

    #[inline]
    fn lose(&mut self, place: Place) {
        while let Some(lane) = self.demands.pop_lane_in(place) {
            self.give_up(lane);
        }
    }

    fn give_up(&mut self, lane: Lane) {
        self.histories[lane as usize].lost = self.step;
        self.demands.insert(lane, self.program.numbering.lost());
    }

    fn lose_threads_of(&mut self, vgpr: usize) {
        self.program.threads.get(&vgpr).into_iter().flatten().for_each(|&place| self.lose(place));
    }

    fn lose_all_but(&mut self, set: u32, is_call: bool) {
        let (kept, parts) = (&self.program.sets[set as usize], self.program.numbering.parts);
        let mut lost = self.demands.registers;
        lost.remove_all(kept);
        self.demands.registers.keep_only(kept);
        for place in lost.iter().flat_map(|number| (number as u32 * parts..).take(parts as usize)) {
            if is_call {
                // The input's own register is clobbered too.
                self.demands.remove(place, place);
            }
            self.lose(place);
        }
        for &vgpr in self.program.threads.keys().filter(|&&vgpr| !kept.contains(vgpr)) {
            self.lose_threads_of(vgpr);
        }
    }

    /// A demand that has been judged at one such write need not be judged at the next.
    fn switch_threads(&mut self, is_structured: bool) {
        let mut log = std::mem::take(&mut self.demands.log);
        if !is_structured {
            log.append(&mut self.unpinned);
        }
        for (lane, place) in log {
            if !self.demands.contains(lane, place) {
                continue;
            }
            if !self.survives_switch(lane, place, is_structured) {
                self.demands.remove(lane, place);
                self.give_up(lane);
            } else if is_structured {
                self.unpinned.push((lane, place));
            }
        }
    }

    fn survives_switch(&mut self, lane: Lane, place: Place, is_structured: bool) -> bool {
        let numbering = &self.program.numbering;
        let is_per_thread = match numbering.place_kind(place) {
            PlaceKind::Lost => return true,
            PlaceKind::Register(register) => Some(is_vector_file(register.file())),
            PlaceKind::Scratch { .. } => Some(true),
            PlaceKind::Thread { .. } => Some(false),
            PlaceKind::Constant(_) | PlaceKind::Result { .. } => None,
        };
        if lane >= numbering.first_constant() {
            // Only the threads that were active when it was set have the constant.
            return is_structured || is_per_thread != Some(true);
        }
        // A thread's path is not the wave's, so its value cannot stand for the wave's or back.
        let is_vector = numbering.is_vector_lane(self.case.input, lane);
        if is_per_thread.is_some_and(|is_per_thread| is_per_thread != is_vector) {
            false
        } else if is_structured || !is_vector {
            self.homes.get(&lane).is_none_or(|&home| home == place)
        } else {
            *self.homes.entry(lane).or_insert(place) == place
        }
    }

    #[cold]
    fn fault(&self, lane: Lane, place: Place) -> Fault {
        let (case, numbering) = (self.case, &self.program.numbering);
        let history = self.histories[lane as usize];
        let (read, lost) =
            (self.program.steps[history.read as usize], self.program.steps[history.lost as usize]);
        let mut rule = match numbering.lane_kind(lane) {
            LaneKind::Initial(_) => Rule::CalleeSaved,
            _ => Rule::Values,
        };
        let in_output = || describe(case.output, lost.at as usize);
        let instead = match numbering.place_kind(place) {
            PlaceKind::Register(register) => format!("it gets an older value of ${register}"),
            PlaceKind::Scratch { slot, .. } => format!("it gets an older value of {slot}"),
            PlaceKind::Thread { .. } => "it gets an older value of a VGPR's lane".to_owned(),
            PlaceKind::Constant(value) => format!("it gets the constant {value}"),
            PlaceKind::Result { instruction, .. } => {
                format!("it gets the result of {}", describe(case.input, instruction as usize))
            }
            PlaceKind::Lost => match lost.action {
                Action::SwitchThreads { .. } => {
                    rule = Rule::Exec;
                    format!("sleeping threads have that elsewhere at {}", in_output())
                }
                Action::Enter(_) => {
                    let number = case.output.block(BlockId(lost.at)).number();
                    format!("its register is no live-in of bb.{number}")
                }
                Action::Write(..) | Action::Skip(_) | Action::Rename { .. } => {
                    format!("that is lost to {}", describe(case.input, lost.at as usize))
                }
                _ => format!("that is lost at {}", in_output()),
            },
        };
        let lane = numbering.describe(case.input, lane);
        case.fault(rule, read.at as usize, format!("needs {lane}, but {instead}"))
    }
}
