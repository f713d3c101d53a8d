//! Decides what leaves a register file wherever it is over full, before any register is chosen.
//!
//! This is a covering problem: every slot has an excess, and every stretch of a lane between two
//! instructions that name it has a price. The hottest loops go first, and take the stretches that
//! relieve the most slots for their price. Those that later ones made needless are then put back.

use std::cmp::Reverse;

use mirscope_analysis::{DisjointSets, Groups};

use super::candidates::candidates;
use super::explanation::Cause;
use super::graph::{Graph, MEMORY_COST, MOVE_COST, NodeId};
use super::marks::Marks;
use super::problem::{Files, Owner, Place};
use super::profile::{NEVER, Profile};
use super::ranking::Ranking;
use super::recompute;
use super::register_set::RegisterSet;
use super::timeline::{Interval, Slot};

/// A candidate whose rate has fallen no further than this is taken without a new comparison.
const STILL_THE_BEST: f64 = 0.99;

/// After a candidate has gone back into the queue this often, each time doubles how far its rate
/// may fall. Rating a long one takes long, and its rate falls with nearly every other choice.
const PATIENCE: u8 = 8;

/// Brings the pressure in each file within `allowed`, less `slack`, as far as that can be done.
pub fn plan(graph: &mut Graph, allowed: [RegisterSet; 2], slack: i32, may_recompute: bool) {
    let planner = Planner { allowed, slack };
    if excess(graph, allowed, [true; 2]).iter().any(|excess| excess + slack > 0) {
        if may_recompute {
            recompute::prepare(graph);
        }
        planner.relieve(graph, [true, true], Place::Away, Cause::Peak);
    }
    if graph.nodes.iter().any(|node| node.place == Place::Accumulator) || !allowed[1].is_empty() {
        planner.relieve(graph, [false, true], Place::Main, Cause::FullClass);
        planner.relieve(graph, [true, false], Place::Accumulator, Cause::FullClass);
        let planner = Planner { allowed, slack: 0 };
        planner.relieve(graph, [false, true], Place::Away, Cause::FullClass);
        planner.relieve(graph, [true, false], Place::Away, Cause::FullClass);
    }
}

/// For each slot, how many more registers of `files` are wanted than `allowed` has.
pub fn excess(graph: &Graph, allowed: [RegisterSet; 2], files: Files) -> Vec<i32> {
    let mut excess = graph.pressure(|node| {
        node.is_in(files)
            && match graph.problem.lanes[node.lane as usize].owner {
                Owner::Physical(register) => allowed[node.place as usize].contains(register),
                Owner::Virtual(..) => true,
            }
    });
    for file in (0..2).filter(|&file| files[file]) {
        excess.iter_mut().for_each(|excess| *excess -= allowed[file].len() as i32);
        for (slot, clobbered) in &graph.problem.clobbers {
            excess[*slot as usize] += (clobbered[file] & allowed[file]).len() as i32;
        }
    }
    excess
}

struct Planner {
    allowed: [RegisterSet; 2],
    slack: i32,
}

impl Planner {
    fn relieve(&self, graph: &mut Graph, from: Files, to: Place, cause: Cause) {
        let mut excess = excess(graph, self.allowed, from);
        if from[0] {
            excess.iter_mut().for_each(|excess| *excess += self.slack);
        }
        if excess.iter().all(|&excess| excess <= 0) {
            return;
        }
        let target = (to != Place::Away).then(|| {
            let files = Place::FILES.map(|file| file == to);
            Profile::new(self::excess(graph, self.allowed, files).into_iter())
        });
        let mut relief = Relief {
            from,
            to,
            cause,
            over: Marks::new(excess.iter().map(|&excess| excess > 0)),
            cured: Profile::new(std::iter::empty()),
            excess: Profile::new(excess.iter().copied()),
            target,
            origins: graph.nodes.iter().map(|node| node.place).collect(),
        };
        let candidates = candidates(graph, from, to, |id| relief.benefit(graph, &[id]) > 0);
        let timeline = graph.problem.timeline;
        let depth_at = |slot: Slot| timeline.block_at(slot / 2).depth;
        for depth in (0..=timeline.deepest).rev() {
            let at = |slot| relief.excess.max(Interval { start: slot, end: slot + 1 });
            let is_due = |&slot: &Slot| excess[slot as usize] > 0 && depth_at(slot) >= depth;
            let due: Vec<_> =
                (0..timeline.slots()).map(|slot| Some(slot).filter(is_due).map_or(0, at)).collect();
            if due.iter().any(|&excess| excess > 0) {
                relief.watch(&due);
                relief.cover(graph, &candidates);
                relief.extend(graph, &candidates);
                relief.put_back(graph, &candidates);
                if to == Place::Away {
                    relief.put_back(graph, &relief.stretches_with_room(graph));
                }
            }
        }
    }
}

/// One move of nodes out of the files `from`.
struct Relief {
    from: Files,
    to: Place,
    cause: Cause,
    excess: Profile,
    /// The excess of the file that they go to.
    target: Option<Profile>,
    /// The slots that are being worked on and still have an excess.
    over: Marks,
    /// The negated excess of those slots, to find the ones that reach zero.
    cured: Profile,
    origins: Vec<Place>,
}

impl Relief {
    fn watch(&mut self, excess: &[i32]) {
        self.over = Marks::new(excess.iter().map(|&excess| excess > 0));
        self.cured =
            Profile::new(excess.iter().map(|&excess| if excess > 0 { -excess } else { NEVER }));
    }

    fn cover(&mut self, graph: &mut Graph, candidates: &Groups<NodeId>) {
        let keyed =
            (0..).zip(candidates.iter()).map(|(index, nodes)| (graph.node(nodes[0]).value, index));
        let of_value = Groups::new(graph.nodes.len(), &keyed.collect::<Vec<_>>());
        let mut nodes = Vec::new();
        let rate = |this: &Self, graph: &Graph, index: u32, nodes: &mut Vec<NodeId>| {
            nodes.clear();
            let remains = |&id: &NodeId| graph.node(id).is_in(this.from);
            nodes.extend(candidates.get(index as usize).iter().copied().filter(remains));
            let benefit = this.benefit(graph, nodes);
            (benefit > 0).then(|| {
                let cost = graph.cost_of_placing(nodes, this.to).max(0.0) + MOVE_COST / 64.0;
                // The root favours long stretches, which later peaks get for nothing.
                f64::from(benefit) / cost.sqrt()
            })
        };
        let mut queue = Ranking::default();
        for index in 0..candidates.count() as u32 {
            rate(self, graph, index, &mut nodes).inspect(|&rate| queue.push(rate, index));
        }
        let mut setbacks = vec![0u8; candidates.count()];
        while let Some((old_rate, index)) = queue.pop()
            && !self.over.is_empty()
        {
            let Some(rated) = rate(self, graph, index, &mut nodes) else { continue };
            let doublings = setbacks[index as usize].saturating_sub(PATIENCE);
            if rated < STILL_THE_BEST.powf(f64::from(doublings).exp2()) * old_rate {
                setbacks[index as usize] += 1;
                queue.push(rated, index);
                continue;
            }
            let value = graph.node(nodes[0]).value;
            let is_paid = |graph: &Graph| {
                let costs = graph.store_costs[value as usize];
                costs.on_leaving >= costs.at_defs
            };
            let was_paid = is_paid(graph);
            if !self.take(graph, &nodes) {
                if let [node] = nodes[..] {
                    self.take_part(graph, node);
                }
            } else if !was_paid && is_paid(graph) {
                for &cheaper in of_value.get(value as usize) {
                    rate(self, graph, cheaper, &mut nodes)
                        .inspect(|&rate| queue.push(rate, cheaper));
                }
            }
        }
    }

    /// Moves what saves code by moving, such as the stretch between a reload and a second store.
    fn extend(&mut self, graph: &mut Graph, candidates: &Groups<NodeId>) {
        for candidate in candidates.iter() {
            let remains = |&id: &NodeId| graph.node(id).is_in(self.from);
            if candidate.iter().any(|&id| graph.node(id).place == self.to) {
                let nodes: Vec<_> = candidate.iter().copied().filter(remains).collect();
                if !nodes.is_empty() && graph.cost_of_placing(&nodes, self.to) <= 0.0 {
                    self.take(graph, &nodes);
                }
            }
        }
    }

    fn put_back(&mut self, graph: &mut Graph, candidates: &Groups<NodeId>) {
        let origins = std::mem::take(&mut self.origins);
        let to = self.to;
        let saving = |graph: &Graph, excess: &Profile, candidate: &[NodeId]| {
            let has_moved = |&id: &NodeId| graph.node(id).place == to;
            let moved = candidate.iter().copied().filter(has_moved);
            if moved
                .clone()
                .any(|id| intervals(graph, &[id]).any(|interval| excess.max(interval) >= 0))
            {
                return None;
            }
            let nodes: Vec<_> = moved.collect();
            let origin = origins[*nodes.first()? as usize];
            let saving = -graph.cost_of_placing(&nodes, origin);
            (saving >= MOVE_COST).then_some((saving, origin, nodes))
        };
        let each = |(saving, _, nodes): (f64, Place, Vec<NodeId>)| {
            let lanes = nodes.chunk_by(|&a, &b| graph.node(a).lane == graph.node(b).lane).count();
            Reverse((saving / lanes as f64).to_bits())
        };
        let mut order: Vec<_> = candidates
            .iter()
            .filter_map(|nodes| Some((each(saving(graph, &self.excess, nodes)?), nodes)))
            .collect();
        order.sort_by_key(|&(saving, _)| saving);
        for (_, candidate) in order {
            if let Some((_, origin, nodes)) = saving(graph, &self.excess, candidate)
                && try_to_add(&mut self.excess, graph, &nodes)
            {
                self.target.iter_mut().for_each(|target| add(target, graph, &nodes, -1));
                graph.set_place(&nodes, origin, None);
            }
        }
        self.origins = origins;
    }

    /// The connected parts of what was spilled that cross no full slot. Putting one back moves
    /// stores past a join, or reloads ahead of a branch, where one does the work of several.
    fn stretches_with_room(&self, graph: &Graph) -> Groups<NodeId> {
        let has_room = |id: NodeId| {
            let node = graph.node(id);
            node.is_in_memory()
                && !node.rigid
                && self.origins[id as usize] != Place::Away
                && node.intervals.iter().all(|&interval| self.excess.max(interval) < 0)
        };
        let has_room: Vec<bool> = graph.ids().map(has_room).collect();
        let mut stretches = DisjointSets::new(graph.nodes.len());
        for link in graph
            .links
            .iter()
            .filter(|link| has_room[link.from as usize] && has_room[link.to as usize])
        {
            stretches.join(link.from, link.to);
        }
        stretches.groups(graph.ids().filter(|&id| has_room[id as usize]))
    }

    /// Moves `nodes`, unless there is no room where they go.
    fn take(&mut self, graph: &mut Graph, nodes: &[NodeId]) -> bool {
        if !self.target.as_mut().is_none_or(|target| try_to_add(target, graph, nodes)) {
            return false;
        }
        let blamed = intervals(graph, nodes).find_map(|interval| self.over.first(interval));
        add(&mut self.excess, graph, nodes, -1);
        add(&mut self.cured, graph, nodes, 1);
        while let Some(slot) = self.cured.highest(0) {
            self.over.remove(slot);
            self.cured.add(Interval { start: slot, end: slot + 1 }, NEVER);
        }
        graph.set_place(nodes, self.to, blamed.map(|slot| (self.cause, slot)));
        let links = nodes.iter().flat_map(|&id| graph.links_of(id));
        let reloads = links.filter(|link| {
            graph.node(link.from).is_in_memory() && graph.node(link.to).place == Place::Main
        });
        let mut worths = Vec::new();
        for link in reloads {
            // A reload and a store are saved. Each source is listed twice, once for either side.
            let half = MEMORY_COST as f32 * (link.weight + 1.0) / 2.0;
            worths.extend(
                graph.sources_at_hand(link).into_iter().flatten().map(|&source| (source, half)),
            );
        }
        worths.into_iter().for_each(|(source, worth)| graph.node_mut(source).worth += worth);
        true
    }

    /// Moves the part of a node around its first slot in excess for which there is room.
    fn take_part(&mut self, graph: &mut Graph, mut id: NodeId) {
        let (Some(whole), Some(target)) = (graph.local_interval(id), &self.target) else { return };
        let has_room = |step: u32| target.max(Interval { start: 2 * step, end: 2 * step + 2 }) < 0;
        let is_over =
            |step: u32| self.over.count(Interval { start: 2 * step, end: 2 * step + 2 }) > 0;
        let steps = whole.start.div_ceil(2)..whole.end / 2;
        let Some(middle) = steps.clone().find(|&step| is_over(step) && has_room(step)) else {
            return;
        };
        let start =
            (steps.start..middle).rfind(|&step| !has_room(step)).map_or(steps.start, |s| s + 1);
        let end = (middle..steps.end).find(|&step| !has_room(step)).unwrap_or(steps.end);
        if !graph.problem.open[start as usize] || !graph.problem.open[end as usize] {
            return;
        }
        if 2 * start > whole.start {
            id = graph.split(id, start);
        }
        if 2 * end < whole.end {
            graph.split(id, end);
        }
        self.take(graph, &[id]);
    }

    fn benefit(&self, graph: &Graph, nodes: &[NodeId]) -> u32 {
        graph.problem.interrupt.poll();
        intervals(graph, nodes).map(|interval| self.over.count(interval)).sum()
    }
}

fn intervals<'a>(graph: &'a Graph, nodes: &'a [NodeId]) -> impl Iterator<Item = Interval> + 'a {
    nodes.iter().flat_map(|&id| graph.node(id).intervals.iter().copied())
}

pub fn add(profile: &mut Profile, graph: &Graph, nodes: &[NodeId], amount: i32) {
    intervals(graph, nodes).for_each(|interval| profile.add(interval, amount));
}

/// Counts `nodes` into a file, unless that gives it an excess.
pub fn try_to_add(excess: &mut Profile, graph: &Graph, nodes: &[NodeId]) -> bool {
    if intervals(graph, nodes).any(|interval| excess.max(interval) >= 0) {
        return false;
    }
    add(excess, graph, nodes, 1);
    let fits = intervals(graph, nodes).all(|interval| excess.max(interval) <= 0);
    if !fits {
        add(excess, graph, nodes, -1);
    }
    fits
}
