//! Finds the reloads that can be replaced by computing the value again.
//!
//! That never makes a source live longer: it has to be in a register at that point anyway, and to
//! have kept the value that the first computation read.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Graph, Link, NodeId, Writes};
use super::problem::{Operand, Place};
use super::timeline::{Interval, Slot};

/// An instruction to repeat, with the register of each of its virtual sources by operand index.
#[derive(Clone, Debug)]
pub struct Recomputation {
    pub instruction: u32,
    pub sources: SmallVec<[(u16, u16); 3]>,
}

/// The recomputation for each link that has one.
pub fn find(graph: &Graph) -> FxHashMap<u32, Recomputation> {
    let problem = graph.problem;
    let is_reload = |link: &Link| {
        graph.node(link.from).is_in_memory() && graph.node(link.to).place == Place::Main
    };
    let reloads: Vec<_> = (0u32..).zip(&graph.links).filter(|(_, link)| is_reload(link)).collect();
    if reloads.is_empty() {
        return FxHashMap::default();
    }
    let lane_of =
        |operand: &Operand| graph.node(graph.operand_nodes[operand.position as usize]).lane;
    let mut recipes: FxHashMap<u32, &[Operand]> = FxHashMap::default();
    for operands in problem.operands.chunk_by(|a, b| a.instruction == b.instruction) {
        let result = graph.node(graph.operand_nodes[operands[0].position as usize]);
        let writes = problem.accesses.get(result.lane).iter().filter(|access| access.ends != 0);
        if problem.repeatable.binary_search(&operands[0].instruction).is_ok()
            && result.writes == Writes::Anew
            && writes.take(2).count() == 1
        {
            recipes.insert(result.lane, operands);
        }
    }
    let reloaded = reloads.iter().filter_map(|(_, link)| recipes.get(&graph.node(link.to).lane));
    let lives = Lives::of(graph, reloaded.flat_map(|operands| operands.iter().map(lane_of)));

    let mut is_unchanged = FxHashMap::default();
    let mut recompute = |link: &Link| {
        let result = graph.node(link.to);
        let (first, sources) =
            recipes.get(&result.lane).filter(|_| !result.rigid)?.split_first()?;
        let accepts = |operand: &Operand, register: u16| {
            operand.files[0] && graph.starts[usize::from(operand.starts)].contains(register)
        };
        let stays_unchanged = *is_unchanged.entry(result.lane).or_insert_with(|| {
            let accesses = sources.iter().flat_map(|source| problem.accesses.get(lane_of(source)));
            accesses
                .filter(|access| access.ends != 0)
                .all(|write| lives.node_at(result.lane, 2 * write.step + 1).is_none())
        });
        let register_of = |source: &Operand| {
            let [before, after] =
                [2 * link.step - 1, 2 * link.step].map(|slot| lives.node_at(lane_of(source), slot));
            // A source that was in a register before the other code of this step is ready in time.
            graph.node(before?).register?;
            let node = graph.node(after?);
            let register = node
                .register
                .filter(|&register| node.place == Place::Main && accepts(source, register))?;
            (!node.rigid).then_some((source.index, register))
        };
        let sources = sources.iter().map(register_of).collect::<Option<_>>()?;
        (stays_unchanged && accepts(first, result.register?))
            .then_some(Recomputation { instruction: first.instruction, sources })
    };
    reloads.into_iter().filter_map(|(index, link)| Some((index, recompute(link)?))).collect()
}

/// The nodes of some lanes in order of time.
struct Lives(FxHashMap<u32, Vec<(Interval, NodeId)>>);

impl Lives {
    fn of(graph: &Graph, lanes: impl Iterator<Item = u32>) -> Self {
        let mut lives: FxHashMap<u32, Vec<_>> = lanes.map(|lane| (lane, Vec::new())).collect();
        for (id, node) in (0..).zip(&graph.nodes) {
            if let Some(life) = lives.get_mut(&node.lane) {
                life.extend(node.intervals.iter().map(|&interval| (interval, id)));
            }
        }
        lives.values_mut().for_each(|life| {
            life.sort_unstable_by_key(|(interval, _): &(Interval, _)| interval.start)
        });
        Self(lives)
    }

    fn node_at(&self, lane: u32, slot: Slot) -> Option<NodeId> {
        let life = self.0.get(&lane)?;
        let (interval, id) =
            life.get(life.partition_point(|(interval, _)| interval.end <= slot))?;
        (interval.start <= slot).then_some(*id)
    }
}
