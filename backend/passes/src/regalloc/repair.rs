//! Finds room for what cannot be cut further and still fits nowhere.
//!
//! An operand pushes others out of its way. Anything else hops between the free runs of
//! registers, and goes to memory only if at some instruction no register is left at all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::assign::{Assigner, Stuck, fixed_boards};
use super::board::Board;
use super::explanation::Cause;
use super::graph::{MEMORY_COST, MOVE_COST, Node, NodeId};
use super::problem::Place;
use super::register_set::MOST_REGISTERS;
use super::timeline::{Interval, Slot};

/// What repairs need. Most functions need none, so it is filled on first use.
#[derive(Default)]
pub struct Repairs {
    /// For each register of each file, the end and the node of each interval by its start.
    owners: Vec<BTreeMap<Slot, (Slot, NodeId)>>,
    fixed: Option<[Board; 2]>,
    /// The units that have pushed others away. They are not pushed in turn, so repairs end.
    locked: FxHashSet<NodeId>,
    repacked: FxHashSet<NodeId>,
}

impl Repairs {
    pub fn note(&mut self, id: NodeId, node: &Node, present: bool) {
        let Some(register) = node.register else { return };
        let Some(owners) = self.owners.get_mut(owner_index(node.place, register)) else { return };
        for interval in &node.intervals {
            if present {
                owners.insert(interval.start, (interval.end, id));
            } else {
                owners.remove(&interval.start);
            }
        }
    }

    fn occupants(
        &self,
        file: Place,
        register: u16,
        during: Interval,
    ) -> impl Iterator<Item = NodeId> {
        let earlier = self.owners[owner_index(file, register)].range(..during.end).rev();
        earlier.take_while(move |(_, (end, _))| *end > during.start).map(|(_, &(_, id))| id)
    }
}

fn owner_index(file: Place, register: u16) -> usize {
    file as usize * usize::from(MOST_REGISTERS) + usize::from(register)
}

impl Assigner<'_, '_> {
    /// Places the operands `unit` where that disturbs the least.
    pub fn force(&mut self, unit: &[NodeId]) -> Result<(), Stuck> {
        self.prepare_repairs();
        let hints = self.hints(unit);
        let price = |register: u16| {
            let victims = self.victims(unit, register)?;
            let hinted = hints.iter().find(|hint| hint.0 == register).map_or(0.0, |hint| hint.1);
            let cost = victims.iter().map(|&id| self.cost_of_evicting(id)).sum::<f64>() - hinted;
            Some((cost, register, victims))
        };
        match self.possible_starts(unit).filter_map(price).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, register, victims)) => {
                self.evict_for(unit, register, &victims);
                Ok(())
            }
            None => self.repack(unit),
        }
    }

    /// Places an unpinned node, in parts if need be.
    pub fn relocate(&mut self, mut id: NodeId) {
        while !self.try_to_place(&[id]) {
            let node = self.graph.node(id);
            let (file, start) = (node.place, node.intervals[0].start);
            let other = Some(file.other_file()).filter(|&other| node.files[other as usize]);
            let cause = Some((Cause::Fragmentation, start));
            let reach = |file: Place| {
                let allowed = self.supply.allowed[file as usize];
                let board = &self.boards[file as usize];
                let fits = |free, &interval| board.free(free, interval);
                if !node.intervals.iter().fold(allowed, fits).is_empty() {
                    return Some((u32::MAX, file));
                }
                let end = board.longest_run(allowed, self.graph.local_interval(id)?) / 2;
                Some((
                    (start / 2 + 1..=end).rfind(|&step| self.graph.problem.open[step as usize])?,
                    file,
                ))
            };
            // The first of two equal reaches wins, so a node changes its file only to get further.
            let Some((step, best)) =
                other.and_then(reach).into_iter().chain(reach(file)).max_by_key(|r| r.0)
            else {
                self.graph.set_place(&[id], Place::Away, cause);
                return;
            };
            let rest = (step != u32::MAX).then(|| self.graph.split(id, step));
            if best != file {
                self.graph.set_place(&[id], best, cause);
            }
            if let Some(rest) = rest {
                self.try_to_place(&[id]);
                id = rest;
            }
        }
    }

    fn prepare_repairs(&mut self) {
        if self.repairs.fixed.is_none() {
            self.repairs.fixed = Some(fixed_boards(self.graph));
            self.repairs.owners = vec![BTreeMap::new(); 2 * usize::from(MOST_REGISTERS)];
            for (id, node) in (0..).zip(&self.graph.nodes) {
                if !self.graph.is_physical(node) {
                    self.repairs.note(id, node, true);
                }
            }
        }
    }

    fn possible_starts(&self, unit: &[NodeId]) -> impl Iterator<Item = u16> + use<> {
        let starts = self.repairs.fixed.as_ref().map(|fixed| self.feasible(fixed, unit));
        starts.unwrap_or_default().iter()
    }

    /// What is in the way if `unit` starts at `register`. None if some of that is locked.
    fn victims(&self, unit: &[NodeId], register: u16) -> Option<Vec<NodeId>> {
        let base = i32::from(register) - self.graph.node(unit[0]).column;
        let mut victims = Vec::new();
        for node in unit.iter().map(|&id| self.graph.node(id)) {
            for &interval in &node.intervals {
                victims.extend(self.repairs.occupants(
                    node.place,
                    (base + node.column) as u16,
                    interval,
                ));
            }
        }
        let is_locked = |&id: &NodeId| self.repairs.locked.contains(&self.graph.node(id).unit);
        (!victims.iter().any(is_locked)).then_some(victims)
    }

    fn cost_of_evicting(&self, id: NodeId) -> f64 {
        let node = self.graph.node(id);
        let cuts: f64 = self.graph.links_of(id).map(|link| self.graph.cost_of_cutting(link)).sum();
        if node.pinned || node.rigid {
            (cuts + MOVE_COST) * MEMORY_COST * self.graph.units.get(node.unit as usize).len() as f64
        } else {
            cuts + self.graph.cost_of_placing(&[id], Place::Away).max(0.0) / 2.0
        }
    }

    fn evict_for(&mut self, unit: &[NodeId], register: u16, victims: &[NodeId]) {
        let slot = self.first_slot(unit);
        for &victim in victims {
            if let Some(evicted) = self.evict(victim, slot) {
                self.enqueue(evicted);
            }
        }
        self.occupy(unit, register);
        self.repairs.locked.insert(self.graph.node(unit[0]).unit);
    }

    /// Takes the registers from a node and its unit, and returns those nodes.
    fn evict(&mut self, id: NodeId, slot: Slot) -> Option<Vec<NodeId>> {
        let node = self.graph.node(id);
        node.register?;
        let nodes =
            if node.pinned { self.graph.units.get(node.unit as usize).to_vec() } else { vec![id] };
        for &id in &nodes {
            let lane = self.graph.node(id).lane;
            if self.glued[lane as usize] {
                self.release(lane, slot);
            }
            self.vacate(id);
        }
        Some(nodes)
    }

    /// Places all the operands of an instruction anew, from the bottom of the file.
    fn repack(&mut self, unit: &[NodeId]) -> Result<(), Stuck> {
        let (slot, first) = (self.first_slot(unit), self.graph.node(unit[0]));
        let file = first.place;
        if !self.repairs.repacked.insert(first.unit) {
            return Err(Stuck(slot, file));
        }
        let mut neighbours = Vec::new();
        for interval in unit.iter().flat_map(|&id| &self.graph.node(id).intervals) {
            let step =
                Interval { start: interval.start & !1, end: interval.end.next_multiple_of(2) };
            let occupants = (0..MOST_REGISTERS).flat_map(|r| self.repairs.occupants(file, r, step));
            neighbours.extend(occupants.filter(|&id| self.graph.node(id).pinned));
        }
        let mut units = vec![unit.to_vec()];
        units.extend(neighbours.into_iter().filter_map(|id| self.evict(id, slot)));
        let size = |unit: &[NodeId]| {
            let intervals = unit.iter().flat_map(|&id| &self.graph.node(id).intervals);
            intervals.map(|interval| interval.end - interval.start).sum::<u32>()
        };
        units.sort_by_key(|unit| Reverse((unit.len(), size(unit))));
        for unit in units {
            let fit = |register| Some((register, self.victims(&unit, register)?));
            let (register, victims) =
                self.possible_starts(&unit).find_map(fit).ok_or(Stuck(slot, file))?;
            self.evict_for(&unit, register, &victims);
        }
        Ok(())
    }

    fn first_slot(&self, unit: &[NodeId]) -> Slot {
        let starts =
            unit.iter().filter_map(|&id| Some(self.graph.node(id).intervals.first()?.start));
        starts.min().unwrap_or(0)
    }
}
