//! Gathers the nodes that should get their registers together, and coalesces copies.

use std::collections::BTreeMap;

use mirscope_analysis::DisjointSets;
use rustc_hash::FxHashMap;

use super::graph::{Content, Graph, NodeId};
use super::problem::Place;
use super::timeline::Slot;

/// A coalesced web stays narrow enough to find room.
const WIDEST: i32 = 32;

/// Each web needs no code on its links if its nodes get registers at the distance of their columns.
pub fn gather(graph: &mut Graph, glued: &[bool]) -> Vec<Vec<NodeId>> {
    let is_open = |graph: &Graph, id: NodeId| {
        let node = graph.node(id);
        node.place != Place::Away && node.register.is_none()
    };
    let mut sets = DisjointSets::new(graph.nodes.len());
    let mut last_of_lane = FxHashMap::default();
    for id in graph.ids().filter(|&id| is_open(graph, id)) {
        let node = graph.node(id);
        sets.join(id, node.unit);
        if glued[node.lane as usize] {
            sets.join(id, last_of_lane.insert(node.lane, id).unwrap_or(id));
        }
    }
    let mut copies = Vec::new();
    for &link in &graph.links {
        if is_open(graph, link.from)
            && is_open(graph, link.to)
            && graph.node(link.from).place == graph.node(link.to).place
        {
            if !link.is_copy {
                sets.join(link.from, link.to);
            } else if graph.carried(&link) == Content::Unknown {
                copies.push(link);
            }
        }
    }
    let groups = sets.groups(graph.ids().filter(|&id| is_open(graph, id)));
    let mut webs: Vec<Web> = groups.iter().map(Web::new).collect();
    let mut web_of = vec![0; graph.nodes.len()];
    for (index, web) in webs.iter().enumerate() {
        web.nodes.iter().for_each(|&id| web_of[id as usize] = index);
    }
    copies.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut refused = rustc_hash::FxHashSet::default();
    for link in copies {
        graph.problem.interrupt.poll();
        let mut ends = [link.from, link.to];
        ends.sort_by_key(|&id| webs[web_of[id as usize]].nodes.len());
        let indices = ends.map(|id| web_of[id as usize]);
        let shift = graph.node(ends[1]).column - graph.node(ends[0]).column;
        let Ok([small, large]) = webs.get_disjoint_mut(indices) else { continue };
        if refused.insert((indices, shift)) && large.absorb(graph, small, shift) {
            for id in std::mem::take(&mut small.nodes) {
                web_of[id as usize] = indices[1];
                graph.node_mut(id).column += shift;
                large.nodes.push(id);
            }
        }
    }
    webs.into_iter().map(|web| web.nodes).filter(|nodes| !nodes.is_empty()).collect()
}

struct Web {
    nodes: Vec<NodeId>,
    /// The end of each interval by its column and start. Filled once a copy touches the web.
    taken: BTreeMap<(i32, Slot), Slot>,
    /// The parity of the columns at which its aligned tuples start, if it has any.
    parity: Option<i32>,
}

impl Web {
    fn new(nodes: &[NodeId]) -> Self {
        Self { nodes: nodes.to_vec(), taken: BTreeMap::new(), parity: None }
    }

    /// Takes the intervals of `other`, moved by `shift` columns, if all of them are free.
    fn absorb(&mut self, graph: &Graph, other: &mut Self, shift: i32) -> bool {
        self.fill(graph);
        other.fill(graph);
        let columns = |web: &Self, shift: i32| {
            let ends = [web.taken.first_key_value(), web.taken.last_key_value()];
            ends.into_iter().flatten().map(|((column, _), _)| column + shift).collect::<Vec<_>>()
        };
        let columns = [columns(self, 0), columns(other, shift)].concat();
        let is_narrow = columns.iter().all(|a| columns.iter().all(|b| a - b < WIDEST));
        let parity = other.parity.map(|parity| (parity + shift) & 1);
        let is_aligned = self.parity.zip(parity).is_none_or(|(ours, theirs)| ours == theirs);
        let is_free = |(&(column, start), &end): (&(i32, Slot), &Slot)| {
            let before = self.taken.range((column + shift, 0)..(column + shift, end)).next_back();
            before.is_none_or(|(_, &taken_until)| taken_until <= start)
        };
        let fits = is_narrow && is_aligned && other.taken.iter().all(is_free);
        if fits {
            self.parity = self.parity.or(parity);
            let moved = std::mem::take(&mut other.taken).into_iter();
            self.taken.extend(moved.map(|((column, start), end)| ((column + shift, start), end)));
        }
        fits
    }

    fn fill(&mut self, graph: &Graph) {
        if self.taken.is_empty() {
            let runs = runs(graph, &self.nodes).into_iter();
            self.taken = runs.map(|(column, start, end)| ((column, start), end)).collect();
            let nodes = self.nodes.iter().map(|&id| graph.node(id));
            let mut aligned =
                nodes.filter(|node| !graph.starts[usize::from(node.starts)].contains(1));
            self.parity = aligned.next().map(|node| node.column & 1);
        }
    }
}

/// The column, start and end of the intervals of `nodes`, sorted, with adjacent ones joined.
pub fn runs(graph: &Graph, nodes: &[NodeId]) -> Vec<(i32, Slot, Slot)> {
    graph.problem.interrupt.poll();
    let mut runs: Vec<(i32, Slot, Slot)> = Vec::new();
    for node in nodes.iter().map(|&id| graph.node(id)) {
        runs.extend(node.intervals.iter().map(|i| (node.column, i.start, i.end)));
    }
    runs.sort_unstable();
    runs.dedup_by(|next, run| {
        let touches = (run.0, run.2) == (next.0, next.1);
        if touches {
            run.2 = next.2;
        }
        touches
    });
    runs
}
