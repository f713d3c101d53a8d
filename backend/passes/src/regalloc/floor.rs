//! An estimate of the spill traffic that no allocator avoids, short of computing values again.

use super::graph::{Content, Graph, Writes};
use super::register_set::RegisterSet;
use super::spill::excess;
use super::timeline::Slot;

/// At the worst point of the hottest code that is over budget, the lanes that do not fit are in
/// memory, cheapest first. A constant costs nothing. A lane that only passes through the loop is
/// stored and reloaded outside it, one that it reads is reloaded inside, and one that it writes is
/// also stored inside.
pub fn spill_floor(graph: &Graph, allowed: [RegisterSet; 2]) -> u64 {
    let timeline = graph.problem.timeline;
    let excess = excess(graph, allowed, [true; 2]);
    let depth_at = |slot: Slot| timeline.block_at(slot / 2).depth;
    let worst_of = |depth| {
        let slots = (0..timeline.slots())
            .filter(|&slot| depth_at(slot) == depth && excess[slot as usize] > 0);
        slots.max_by_key(|&slot| excess[slot as usize])
    };
    let floor_at = |slot: Slot| {
        let inside = timeline.weight(slot / 2) as u64;
        let outside = (inside / 10).max(1);
        let covers = |node: &&super::graph::Node| {
            node.intervals.iter().any(|i| i.start <= slot && slot < i.end)
        };
        let live =
            graph.nodes.iter().filter(|node| node.content != Content::Undefined).filter(covers);
        let price = |node: &super::graph::Node| {
            let lane = graph.lane_nodes[node.lane as usize].clone().map(|id| graph.node(id));
            let mut named = lane.filter(|other| other.pinned && other.depth >= depth_at(slot));
            match node.content {
                Content::Constant(_) => 0,
                _ if named.clone().any(|other| other.writes != Writes::Nothing) => 2 * inside,
                _ if named.next().is_some() => inside + outside,
                _ => 2 * outside,
            }
        };
        let mut prices: Vec<u64> = live.map(price).collect();
        prices.sort_unstable();
        prices.iter().take(excess[slot as usize] as usize).sum()
    };
    (0..=timeline.deepest).filter_map(worst_of).map(floor_at).max().unwrap_or(0)
}
