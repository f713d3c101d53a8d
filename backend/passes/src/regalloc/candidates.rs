//! The sets of nodes that are worth moving out of a file together.

use std::ops::RangeInclusive;

use mirscope_analysis::{DisjointSets, Groups};
use rustc_hash::FxHashSet;

use super::graph::{Graph, NodeId};
use super::problem::{Files, Place};

/// Each node that may go from the files `from` to `to` on its own, and the connected ones: in
/// loops of some depth, outside such loops, and everywhere. Every set has a node that `helps`.
pub fn candidates(
    graph: &Graph,
    from: Files,
    to: Place,
    helps: impl Fn(NodeId) -> bool,
) -> Groups<NodeId> {
    let mut together = inseparable(graph, to);
    let mut is_stuck = vec![false; graph.nodes.len()];
    for (id, node) in (0..).zip(&graph.nodes) {
        let may_go = match to {
            Place::Away => !node.pinned,
            file => node.files[file as usize] && !graph.is_physical(node),
        };
        is_stuck[together.find(id) as usize] |= !may_go || !node.is_in(from);
    }
    let is_movable: Vec<bool> =
        graph.ids().map(|id| !is_stuck[together.find(id) as usize]).collect();
    let movable: Vec<NodeId> = graph.ids().filter(|&id| is_movable[id as usize]).collect();
    let helpful: Vec<NodeId> = movable.iter().copied().filter(|&id| helps(id)).collect();
    let links = graph
        .links
        .iter()
        .filter(|link| is_movable[link.from as usize] && is_movable[link.to as usize]);
    let joints: Vec<_> = links
        .map(|link| {
            let (from, to) = (graph.node(link.from), graph.node(link.to));
            let depths = from.depth.min(to.depth)..=from.depth.max(to.depth);
            (link.from, link.to, depths, from.pinned || to.pinned || link.is_copy)
        })
        .collect();

    let mut seen = FxHashSet::default();
    let mut candidates = Groups::empty();
    let mut add = |joins: &dyn Fn(&RangeInclusive<u8>, bool) -> bool| {
        graph.problem.interrupt.poll();
        let mut sets = together.clone();
        for (from, to, ..) in
            joints.iter().filter(|(_, _, depths, is_pinned)| joins(depths, *is_pinned))
        {
            sets.join(*from, *to);
        }
        let mut is_wanted = vec![false; graph.nodes.len()];
        helpful.iter().for_each(|&id| is_wanted[sets.find(id) as usize] = true);
        let wanted: Vec<_> =
            movable.iter().copied().filter(|&id| is_wanted[sets.find(id) as usize]).collect();
        for nodes in sets.groups(wanted.into_iter()).iter() {
            if seen.insert((nodes[0], nodes[nodes.len() - 1], nodes.len())) {
                candidates.push_group(nodes);
            }
        }
    };
    let deepest = graph.problem.timeline.deepest;
    for pinned_too in [false, true].into_iter().filter(|&too| !too || to != Place::Away) {
        for depth in 0..=deepest {
            add(&|depths, is_pinned| *depths.start() >= depth && (pinned_too || !is_pinned));
        }
        for depth in 0..deepest {
            add(&|depths, is_pinned| *depths.end() <= depth && (pinned_too || !is_pinned));
        }
    }
    add(&|_, _| false);
    candidates
}

/// Joins the nodes that can only go to `to` as one.
fn inseparable(graph: &Graph, to: Place) -> DisjointSets {
    let mut together = DisjointSets::new(graph.nodes.len());
    if to != Place::Away {
        graph.ids().for_each(|id| together.join(id, graph.node(id).unit));
        for &(first, second) in &graph.problem.same_file {
            together.join(graph.first_node(first), graph.first_node(second));
        }
    }
    for (lane, nodes) in (0..).zip(&graph.lane_nodes) {
        if !nodes.is_empty() && graph.node(nodes.start).rigid {
            graph.home_nodes(lane).windows(2).for_each(|pair| together.join(pair[0], pair[1]));
        }
    }
    together
}
