//! Gives every node that is in a file its register.
//!
//! Wide webs go first, while there is the most room, and narrow ones fill what they leave. A web
//! that fits nowhere is cut at its coldest links, and [`super::repair`] deals with what is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mirscope_analysis::DisjointSets;
use rustc_hash::FxHashMap;

use super::board::Board;
use super::explanation::Cause;
use super::graph::{Graph, NodeId};
use super::problem::Place;
use super::register_set::RegisterSet;
use super::repair::Repairs;
use super::timeline::{Interval, Slot};
use super::webs::{self, runs};

/// Which webs go first. Those that are copied to or from a physical register always do.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// By width, and then by length.
    Widest,
    /// Those that are live around a loop, then by rough length, and only then by width.
    Longest,
}

/// The registers of each file that a round may use.
#[derive(Clone, Copy, Debug)]
pub struct Supply {
    pub allowed: [RegisterSet; 2],
    /// Those that the function need not save for its caller.
    pub preferred: [RegisterSet; 2],
}

/// The instruction at this slot cannot have its operands in this file.
pub struct Stuck(pub Slot, pub Place);

/// Returns what is taken in each file.
pub fn assign(graph: &mut Graph, supply: Supply, order: Order) -> Result<[Board; 2], Stuck> {
    let is_glued = |(lane, nodes): (u32, &std::ops::Range<NodeId>)| {
        let is_away = |&id: &NodeId| graph.node(id).place == Place::Away;
        !nodes.is_empty()
            && graph.node(nodes.start).rigid
            && !graph.home_nodes(lane).iter().any(is_away)
    };
    let glued: Vec<bool> = (0..).zip(&graph.lane_nodes).map(is_glued).collect();
    let webs = webs::gather(graph, &glued);
    let mut assigner = Assigner {
        boards: fixed_boards(graph),
        graph,
        supply,
        order,
        glued,
        queue: BinaryHeap::new(),
        webs: Vec::new(),
        repairs: Repairs::default(),
    };
    webs.into_iter().for_each(|web| assigner.enqueue(web));
    while let Some((_, Reverse(index))) = assigner.queue.pop() {
        let web = std::mem::take(&mut assigner.webs[index]);
        assigner.place(web)?;
    }
    Ok(assigner.boards)
}

/// What physical operands and calls take.
pub fn fixed_boards(graph: &Graph) -> [Board; 2] {
    let mut boards = [(); 2].map(|()| Board::new(graph.problem.timeline.slots()));
    for node in graph.nodes.iter().filter(|node| graph.is_physical(node)) {
        for (&interval, register) in node.intervals.iter().zip(node.register.into_iter().cycle()) {
            boards[node.place as usize].set(register, interval, true);
        }
    }
    for &(slot, clobbered) in &graph.problem.clobbers {
        for (board, registers) in boards.iter_mut().zip(clobbered) {
            let interval = Interval { start: slot, end: slot + 1 };
            registers.iter().for_each(|register| board.set(register, interval, true));
        }
    }
    boards
}

pub struct Assigner<'g, 'p> {
    pub graph: &'g mut Graph<'p>,
    pub supply: Supply,
    pub boards: [Board; 2],
    /// For each lane, whether it is rigid and at home in a register, so that it cannot be cut.
    pub glued: Vec<bool>,
    pub repairs: Repairs,
    order: Order,
    queue: BinaryHeap<(Rank, Reverse<usize>)>,
    webs: Vec<Vec<NodeId>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    class: u32,
    width: i32,
    length: u32,
}

impl Assigner<'_, '_> {
    pub fn enqueue(&mut self, web: Vec<NodeId>) {
        let (mut low, mut high, mut length) = (i32::MAX, i32::MIN, 0u32);
        for node in web.iter().map(|&id| self.graph.node(id)) {
            (low, high) = (low.min(node.column), high.max(node.column));
            for interval in &node.intervals {
                length = length.saturating_add(interval.end - interval.start);
            }
        }
        let graph = &*self.graph;
        let is_physical = |&id: &NodeId| {
            graph
                .links_of(id)
                .any(|link| link.is_copy && graph.is_physical(graph.node(link.other_end(id))))
        };
        let goes_around = |&id: &NodeId| {
            graph.node(id).intervals.iter().any(|interval| {
                let block = graph.problem.timeline.block_at((interval.end - 1) / 2);
                block.depth > 0 && interval.end > 2 * block.exit
            })
        };
        let class = match self.order {
            _ if web.iter().any(is_physical) => u32::MAX,
            Order::Widest => 0,
            Order::Longest if web.iter().any(goes_around) => u32::MAX - 1,
            Order::Longest => (length / (high - low + 1) as u32 + 1).ilog(8),
        };
        self.queue.push((Rank { class, width: high - low, length }, Reverse(self.webs.len())));
        self.webs.push(web);
    }

    /// The registers that the first of `nodes` can have, with the others beside it.
    pub fn feasible(&self, boards: &[Board; 2], nodes: &[NodeId]) -> RegisterSet {
        let first = self.graph.node(nodes[0]);
        let file = first.place as usize;
        let mut feasible = RegisterSet::ALL;
        let mut last = None;
        for node in nodes.iter().map(|&id| self.graph.node(id)) {
            if last.replace((node.column, node.starts)) != Some((node.column, node.starts)) {
                let own = self.supply.allowed[file] & self.graph.starts[usize::from(node.starts)];
                feasible &= own.shifted(first.column - node.column);
            }
        }
        for (column, start, end) in runs(self.graph, nodes) {
            let shift = column - first.column;
            feasible =
                boards[file].free(feasible.shifted(shift), Interval { start, end }).shifted(-shift);
        }
        feasible
    }

    /// Gives `nodes` registers if they fit as they are.
    pub fn try_to_place(&mut self, nodes: &[NodeId]) -> bool {
        let chosen = self.choose(nodes, self.feasible(&self.boards, nodes));
        chosen.inspect(|&register| self.occupy(nodes, register)).is_some()
    }

    pub fn occupy(&mut self, nodes: &[NodeId], first_register: u16) {
        let first = self.graph.node(nodes[0]);
        let (file, base) = (first.place as usize, i32::from(first_register) - first.column);
        for (column, start, end) in runs(self.graph, nodes) {
            self.boards[file].set((base + column) as u16, Interval { start, end }, true);
        }
        for &id in nodes {
            let node = self.graph.node_mut(id);
            node.register = Some((base + node.column) as u16);
            self.repairs.note(id, node, true);
        }
    }

    pub fn vacate(&mut self, id: NodeId) {
        let node = self.graph.node_mut(id);
        self.repairs.note(id, node, false);
        if let Some(register) = node.register.take() {
            let board = &mut self.boards[node.place as usize];
            node.intervals.iter().for_each(|&interval| board.set(register, interval, false));
        }
    }

    /// Gives a rigid lane its home in memory, which leaves its operands free to be anywhere.
    pub fn release(&mut self, lane: u32, slot: Slot) {
        self.glued[lane as usize] = false;
        let home = self.graph.home_nodes(lane);
        home.iter().for_each(|&id| self.vacate(id));
        self.graph.set_place(&home, Place::Away, Some((Cause::Fragmentation, slot)));
    }

    /// The votes of placed neighbours for the register of the first of `nodes`.
    pub fn hints(&self, nodes: &[NodeId]) -> Vec<(u16, f64)> {
        let first = self.graph.node(nodes[0]);
        let mut votes: Vec<(u16, f64)> = Vec::new();
        for &id in nodes {
            for link in self.graph.links_of(id) {
                let other = self.graph.node(link.other_end(id));
                let Some(register) = other.register.filter(|_| other.place == first.place) else {
                    continue;
                };
                let wanted = i32::from(register) + first.column - self.graph.node(id).column;
                let Ok(wanted) = u16::try_from(wanted) else { continue };
                let cost = self.graph.cost_of_cutting(link);
                match votes.iter_mut().find(|(register, _)| *register == wanted) {
                    Some((_, weight)) => *weight += cost,
                    None => votes.push((wanted, cost)),
                }
            }
        }
        votes
    }

    fn choose(&self, nodes: &[NodeId], feasible: RegisterSet) -> Option<u16> {
        feasible.first()?;
        let hints =
            self.hints(nodes).into_iter().filter(|&(register, _)| feasible.contains(register));
        if let Some((register, _)) = hints.max_by(|a, b| a.1.total_cmp(&b.1)) {
            return Some(register);
        }
        let first = self.graph.node(nodes[0]);
        let file = first.place as usize;
        let candidates = feasible.preferring(self.supply.preferred[file]);
        if nodes.iter().any(|&id| self.graph.node(id).column != first.column) {
            return candidates.first();
        }
        let ends = nodes.iter().filter_map(|&id| Some(self.graph.node(id).intervals.last()?.end));
        self.boards[file].soonest_taken(candidates, ends.max().unwrap_or(0))
    }

    fn place(&mut self, mut web: Vec<NodeId>) -> Result<(), Stuck> {
        // A repair may have dealt with some of the nodes while the web waited.
        web.retain(|&id| {
            self.graph.node(id).place != Place::Away && self.graph.node(id).register.is_none()
        });
        if web.is_empty() || self.try_to_place(&web) {
            return Ok(());
        }
        let parts = self.parts_that_fit(&web);
        if parts.len() > 1 {
            parts.into_iter().for_each(|part| self.enqueue(part));
            return Ok(());
        }
        let glued: Vec<NodeId> = web
            .iter()
            .copied()
            .filter(|&id| self.glued[self.graph.node(id).lane as usize])
            .collect();
        for &id in &glued {
            let node = self.graph.node(id);
            if self.glued[node.lane as usize] {
                self.release(
                    node.lane,
                    node.intervals.first().map_or(0, |interval| interval.start),
                );
            }
        }
        if !glued.is_empty() {
            self.enqueue(web);
        } else if self.graph.node(web[0]).pinned {
            self.force(&web)?;
        } else {
            self.relocate(web[0]);
        }
        Ok(())
    }

    /// Starts from single units and joins them, hottest link first, as long as the joined part
    /// still fits somewhere.
    fn parts_that_fit(&self, web: &[NodeId]) -> Vec<Vec<NodeId>> {
        let graph = &*self.graph;
        let index_of: FxHashMap<NodeId, u32> = web.iter().copied().zip(0..).collect();
        let mut parts = DisjointSets::new(web.len());
        let mut last_of_lane = FxHashMap::default();
        let mut links = Vec::new();
        for (index, &id) in (0..).zip(web) {
            let node = graph.node(id);
            parts.join(index, index_of[&node.unit]);
            if self.glued[node.lane as usize] {
                parts.join(index, last_of_lane.insert(node.lane, index).unwrap_or(index));
            }
            for link in graph.links_of(id).filter(|link| link.from == id) {
                if let Some(&to) = index_of.get(&link.to)
                    && graph.node(link.to).column == node.column
                {
                    links.push((
                        Reverse(graph.cost_of_cutting(link).to_bits()),
                        link.step,
                        index,
                        to,
                    ));
                }
            }
        }
        let nodes_of =
            |part: &[u32]| part.iter().map(|&index| web[index as usize]).collect::<Vec<_>>();
        let mut feasible = vec![RegisterSet::EMPTY; web.len()];
        for part in parts.groups(0..web.len() as u32).iter() {
            feasible[part[0] as usize] = self.feasible(&self.boards, &nodes_of(part));
        }
        links.sort_unstable();
        let column = |index: u32| graph.node(web[index as usize]).column;
        for (_, _, from, to) in links {
            let (from, to) = (parts.find(from), parts.find(to));
            let (low, high) = (from.min(to), from.max(to));
            let both = feasible[low as usize]
                & feasible[high as usize].shifted(column(low) - column(high));
            if !both.is_empty() {
                parts.join(low, high);
                feasible[low as usize] = both;
            }
        }
        parts.groups(0..web.len() as u32).iter().map(nodes_of).collect()
    }
}
