//! Works out what has to move on each link, where values are stored, and in which stack slots.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::graph::{Content, Graph, Link, NodeId, Writes};
use super::problem::Place;
use super::recompute::{self, Recomputation};
use super::timeline::{Slot, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Register(Place, u16),
    Memory(u32),
    Constant(i32),
    /// Computed again, as [`Transfers::recomputations`] has it for this link.
    Recomputed(u32),
    Undefined,
}

/// Transfers with the same `step` and `is_copy` happen at once.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub step: Step,
    /// It is the work of the step's own `COPY`, and comes after what goes before the step.
    pub is_copy: bool,
    pub from: Spot,
    pub to: Spot,
}

pub struct Transfers {
    /// In the order of the steps.
    pub list: Vec<Transfer>,
    /// The stack slot of each value that has one.
    pub slots: BTreeMap<u32, u32>,
    pub slot_count: u32,
    /// For each node, whether it is written with something that nothing takes from it.
    pub is_needless: Vec<bool>,
    /// For each node, whether its stack slot holds it.
    pub needs_slot: Vec<bool>,
    pub recomputations: FxHashMap<u32, Recomputation>,
}

pub fn find(graph: &Graph) -> Transfers {
    let recomputations = recompute::find(graph);
    let needs_slot = find_slot_needs(graph, &recomputations);
    let stores = place_stores(graph, &needs_slot);
    let (slots, slot_count) = share_slots(graph, &needs_slot);
    let spot = |id: NodeId| {
        let node = graph.node(id);
        node.register.map(|register| Spot::Register(node.place, register))
    };
    let is_needless = |id: NodeId| {
        let node = graph.node(id);
        let mut leaving = node.links.iter().filter(|&&link| graph.links[link as usize].from == id);
        node.writes == Writes::Anew
            && !graph.is_physical(node)
            && leaving.all(|&index| {
                let link = &graph.links[index as usize];
                (graph.carried(link) != Content::Unknown || spot(link.to).is_none())
                    && !stores[index as usize]
                    && spot(link.to) != spot(id)
            })
    };
    let is_needless: Vec<bool> = graph.ids().map(is_needless).collect();
    let mut list = Vec::new();
    for ((index, link), is_stored) in (0..).zip(&graph.links).zip(stores) {
        graph.problem.interrupt.poll();
        let (source, target) = (spot(link.from), spot(link.to));
        if source == target && !is_stored {
            continue;
        }
        let memory = slots.get(&graph.node(link.from).value).map(|&slot| Spot::Memory(slot));
        let mut add = |from: Option<Spot>, to: Option<Spot>| {
            let ends = from.zip(to).into_iter();
            list.extend(ends.map(|(from, to)| Transfer {
                step: link.step,
                is_copy: link.is_copy,
                from,
                to,
            }));
        };
        if is_stored {
            add(source, memory);
        }
        if source != target && !(link.is_copy && is_needless[link.to as usize]) {
            let from = match graph.carried(link) {
                Content::Undefined => Some(Spot::Undefined),
                Content::Constant(value) => Some(Spot::Constant(value)),
                Content::Unknown if recomputations.contains_key(&index) => {
                    Some(Spot::Recomputed(index))
                }
                Content::Unknown => source.or(memory),
            };
            add(from, target);
        }
    }
    list.sort_by_key(|transfer| (transfer.step, transfer.is_copy));
    Transfers { list, slots, slot_count, is_needless, needs_slot, recomputations }
}

/// For each node, whether a reload follows it before it is in a register again.
fn find_slot_needs(graph: &Graph, recomputations: &FxHashMap<u32, Recomputation>) -> Vec<bool> {
    let mut needs_slot = vec![false; graph.nodes.len()];
    let is_reload = |&(index, link): &(u32, &Link)| {
        graph.node(link.from).is_in_memory()
            && graph.node(link.to).place != Place::Away
            && !recomputations.contains_key(&index)
    };
    let mut pending: Vec<NodeId> =
        (0..).zip(&graph.links).filter(is_reload).map(|(_, link)| link.from).collect();
    pending.iter().for_each(|&id| needs_slot[id as usize] = true);
    // A constant that joins other contents in memory has to be stored while it is in a register.
    while let Some(id) = pending.pop() {
        for link in graph.links_of(id).filter(|link| link.to == id) {
            let from = graph.node(link.from);
            if from.place == Place::Away
                && from.content != Content::Undefined
                && !std::mem::replace(&mut needs_slot[link.from as usize], true)
            {
                pending.push(link.from);
            }
        }
    }
    needs_slot
}

/// For each link, whether it stores. A value is stored after each def or where it leaves the
/// registers, whichever is cheaper, and never where its slot is known to hold it already.
fn place_stores(graph: &Graph, needs_slot: &[bool]) -> Vec<bool> {
    let mut stores = vec![false; graph.links.len()];
    if !needs_slot.contains(&true) {
        return stores;
    }
    let holds_something = |link: &Link| {
        let from = graph.node(link.from);
        !link.is_copy && from.place != Place::Away && from.content != Content::Undefined
    };
    let is_def = |id: NodeId| graph.node(id).writes != Writes::Nothing;
    let mut is_dirty: Vec<bool> = graph.ids().map(is_def).collect();
    let mut pending: Vec<NodeId> = graph.ids().filter(|&id| is_def(id)).collect();
    let mut savings = vec![0.0; graph.nodes.len()];
    let mut is_spilled = vec![false; graph.nodes.len()];
    while let Some(id) = pending.pop() {
        graph.problem.interrupt.poll();
        let node = graph.node(id);
        for &index in &node.links {
            let link = &graph.links[index as usize];
            if link.from != id || link.is_copy {
                continue;
            }
            if is_def(id) {
                savings[node.value as usize] -= link.weight;
            }
            if holds_something(link) && needs_slot[link.to as usize] {
                stores[index as usize] = true;
                is_spilled[node.value as usize] = true;
                savings[node.value as usize] += link.weight;
            } else if !std::mem::replace(&mut is_dirty[link.to as usize], true) {
                pending.push(link.to);
            }
        }
    }
    for (link, is_stored) in graph.links.iter().zip(&mut stores) {
        let from = graph.node(link.from);
        if is_spilled[from.value as usize] && (from.rigid || savings[from.value as usize] > 0.0) {
            *is_stored = is_def(link.from) && holds_something(link);
        }
    }
    stores
}

/// Values share a slot if one ends before the other starts.
fn share_slots(graph: &Graph, needs_slot: &[bool]) -> (BTreeMap<u32, u32>, u32) {
    let mut spans: Vec<Option<(Slot, Slot)>> = vec![None; graph.nodes.len()];
    for id in graph.ids().filter(|&id| needs_slot[id as usize]) {
        spans[graph.node(id).value as usize] = Some((Slot::MAX, 0));
    }
    for node in &graph.nodes {
        for (span, interval) in spans[node.value as usize].iter_mut().zip(&node.intervals) {
            let end = node.intervals.last().map_or(0, |last| last.end);
            *span = (span.0.min(interval.start), span.1.max(end));
        }
    }
    let mut spans: Vec<_> =
        spans.into_iter().zip(0u32..).filter_map(|(span, value)| Some((span?, value))).collect();
    spans.sort_unstable();
    let mut busy: BinaryHeap<Reverse<(Slot, u32)>> = BinaryHeap::new();
    let mut slots = BTreeMap::new();
    for ((start, end), value) in spans {
        let is_free = busy.peek().is_some_and(|first| first.0.0 < start);
        let reused = if is_free { busy.pop().map(|first| first.0.1) } else { None };
        let slot = reused.unwrap_or(busy.len() as u32);
        busy.push(Reverse((end, slot)));
        slots.insert(value, slot);
    }
    (slots, busy.len() as u32)
}
