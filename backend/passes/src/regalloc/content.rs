//! Completes the graph: what instructions ask of each node, and what each node holds.

use mirscope_analysis::DisjointSets;

use super::cut::add_link;
use super::graph::{Content, Graph, Link, MEMORY_COST, NodeId, StoreCosts, Writes};
use super::problem::Place;

pub fn complete(graph: &mut Graph) {
    constrain_operands(graph);
    link_copies(graph);
    propagate_contents(graph);
    free_known_contents(graph);
    number_values(graph);
}

fn constrain_operands(graph: &mut Graph) {
    let mut units = DisjointSets::new(graph.nodes.len());
    for operand in &graph.problem.operands {
        graph.problem.interrupt.poll();
        let first = graph.operand_nodes[operand.position as usize];
        for position in operand.positions() {
            let id = graph.operand_nodes[position];
            units.join(first, id);
            let files = &mut graph.node_mut(id).files;
            *files = [files[0] && operand.files[0], files[1] && operand.files[1]];
        }
        let known = graph.node(first).starts;
        graph.node_mut(first).starts = if known == 0 || known == operand.starts {
            operand.starts
        } else {
            let both = graph.starts[usize::from(known)] & graph.starts[usize::from(operand.starts)];
            let found = graph.starts.iter().position(|&starts| starts == both);
            found.unwrap_or_else(|| {
                graph.starts.push(both);
                graph.starts.len() - 1
            }) as u16
        };
    }
    graph.units = units.groups(graph.ids());
    for id in graph.ids() {
        graph.node_mut(id).unit = units.find(id);
    }
}

fn link_copies(graph: &mut Graph) {
    let problem = graph.problem;
    for &(destination, source) in &problem.copies {
        let [to, from] = [destination, source].map(|operand| graph.first_node(operand));
        let step = problem.operands[source as usize].step;
        if from != to {
            let weight = problem.timeline.weight(step);
            add_link(graph, Link { from, to, step, is_copy: true, weight, sources: None });
            let node = graph.node(to);
            if node.writes == Writes::Anew && !graph.is_physical(node) {
                graph.node_mut(to).content = Content::Undefined;
            }
        }
    }
}

/// Nodes start as undefined, and only ever become less well known.
fn propagate_contents(graph: &mut Graph) {
    let mut pending: Vec<NodeId> = graph.ids().rev().collect();
    while let Some(id) = pending.pop() {
        graph.problem.interrupt.poll();
        let node = graph.node(id);
        if node.rigid && node.content != Content::Undefined {
            graph.node_mut(id).content = Content::Unknown;
        }
        for index in 0..graph.node(id).links.len() {
            let link = graph.links[graph.node(id).links[index] as usize];
            let to = graph.node(link.to);
            if link.from != id || (to.writes == Writes::Anew && !link.is_copy) {
                continue;
            }
            let content = to.content.meet(graph.carried(&link));
            if content != to.content {
                graph.node_mut(link.to).content = content;
                pending.push(link.to);
            }
        }
    }
}

/// An undefined lane needs no register, and a copy of a constant needs none for its source.
fn free_known_contents(graph: &mut Graph) {
    for index in 0..graph.links.len() {
        let link = graph.links[index];
        let from = graph.node(link.from);
        let is_only_copied = match from.intervals.as_slice() {
            [only] => only.start >= 2 * link.step && only.end <= 2 * link.step + 2,
            _ => false,
        };
        if link.is_copy && is_only_copied && graph.carried(&link) != Content::Unknown {
            graph.node_mut(link.from).pinned = false;
        }
    }
    for node in &mut graph.nodes {
        if node.content == Content::Undefined && !node.pinned {
            node.place = Place::Away;
        }
        if node.rigid {
            node.files =
                Place::FILES.map(|file| file == graph.problem.lanes[node.lane as usize].home);
        }
    }
}

fn number_values(graph: &mut Graph) {
    let mut values = DisjointSets::new(graph.nodes.len());
    for link in graph.links.iter().filter(|link| !link.is_copy) {
        if graph.node(link.to).writes != Writes::Anew {
            values.join(link.from, link.to);
        }
    }
    for id in graph.ids() {
        let node = graph.node(id);
        if node.rigid {
            values.join(id, graph.lane_nodes[node.lane as usize].start);
        }
    }
    for id in graph.ids() {
        graph.node_mut(id).value = values.find(id);
    }
    graph.store_costs = vec![StoreCosts::default(); graph.nodes.len()];
    for link in graph.links.iter().filter(|link| !link.is_copy) {
        let from = &graph.nodes[link.from as usize];
        if from.writes != Writes::Nothing {
            graph.store_costs[from.value as usize].at_defs += MEMORY_COST * f64::from(link.weight);
        }
    }
}
