//! Finds the reloads that can be replaced by computing the value again.
//!
//! That never makes a source live longer: it has to be in a register at that point anyway, and to
//! have kept the value that the first computation read.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::{Graph, Link, NodeId, Writes};
use super::problem::{Operand, Place};
use super::timeline::{Interval, Slot, Step};

/// An instruction to repeat, with the register of each of its virtual sources by operand index.
#[derive(Clone, Debug)]
pub struct Recomputation {
    pub instruction: u32,
    pub sources: SmallVec<[(u16, u16); 3]>,
}

/// Gives nodes their recipes and links their sources, so that the plan can price them.
pub fn prepare(graph: &mut Graph) {
    let recipes = reaching_recipes(graph);
    let recipe_of = |link: &Link| recipes[link.from as usize].filter(|_| !link.is_copy);
    let lives = Lives::of(graph, graph.links.iter().filter_map(recipe_of));
    let mut is_useful = vec![false; graph.nodes.len()];
    for index in 0..graph.links.len() {
        let link = graph.links[index];
        let Some(recipe) = recipe_of(&link).filter(|_| !graph.node(link.from).pinned) else {
            continue;
        };
        graph.problem.interrupt.poll();
        let around = |source| lives.around(graph, source, link.step);
        if let Some(nodes) =
            sources(graph, recipe).map(around).collect::<Option<SmallVec<[_; 3]>>>()
        {
            graph.links[index].sources = Some(graph.sources.count() as u32);
            graph.sources.push_group(nodes.as_flattened());
            is_useful[graph.node(link.from).value as usize] = true;
        }
    }
    for (node, recipe) in graph.nodes.iter_mut().zip(recipes) {
        node.recipe = recipe.filter(|_| is_useful[node.value as usize]);
    }
}

/// The recomputation for each link that has one, once registers are assigned.
pub fn find(graph: &Graph) -> FxHashMap<u32, Recomputation> {
    let recipe_of = |link: &Link| {
        let from = graph.node(link.from);
        from.recipe.filter(|_| from.is_in_memory() && graph.node(link.to).place == Place::Main)
    };
    let lives = Lives::of(graph, graph.links.iter().filter_map(recipe_of));
    let recompute = |link: &Link| {
        let recipe = recipe_of(link)?;
        let register_for = |operand: &Operand, id: NodeId| {
            let accepts =
                |&register: &u16| graph.starts[usize::from(operand.starts)].contains(register);
            graph
                .node(id)
                .register
                .filter(accepts)
                .filter(|_| graph.node(id).place == Place::Main && operand.files[0])
        };
        let source_register = |source: &Operand| {
            // A source that was in a register before the other code of this step is ready in time.
            let [before, after] = lives.around(graph, source, link.step)?;
            graph.node(before).register?;
            Some((source.index, register_for(source, after)?))
        };
        let result = &graph.problem.operands[recipe as usize];
        register_for(result, link.to)?;
        let sources = sources(graph, recipe).map(source_register).collect::<Option<_>>()?;
        Some(Recomputation { instruction: result.instruction, sources })
    };
    (0..).zip(&graph.links).filter_map(|(index, link)| Some((index, recompute(link)?))).collect()
}

/// A recipe is the index of the result operand of a repeatable instruction.
fn sources<'a>(graph: &Graph<'a>, recipe: u32) -> impl Iterator<Item = &'a Operand> + use<'a> {
    let operands = &graph.problem.operands[recipe as usize..];
    operands[1..].iter().take_while(|source| source.instruction == operands[0].instruction)
}

fn lane_of(graph: &Graph, operand: &Operand) -> u32 {
    graph.node(graph.operand_nodes[operand.position as usize]).lane
}

/// For each node, the recipe that made what it holds on every path, if no source changed since.
fn reaching_recipes(graph: &Graph) -> Vec<Option<u32>> {
    let problem = graph.problem;
    let keeps_sources = |id: NodeId, recipe: u32| {
        problem.interrupt.poll();
        sources(graph, recipe).all(|source| {
            let writes = problem.accesses.get(lane_of(graph, source) as usize);
            graph.node(id).intervals.iter().all(|interval| {
                let from = writes.partition_point(|access| 2 * access.step + 1 < interval.start);
                let mut during =
                    writes[from..].iter().take_while(|access| 2 * access.step + 1 < interval.end);
                during.all(|access| access.ends == 0)
            })
        })
    };
    let mut recipes = vec![None; graph.nodes.len()];
    let mut pending = Vec::new();
    for &recipe in &problem.repeatable {
        let id = graph.first_node(recipe);
        if graph.node(id).writes == Writes::Anew
            && !graph.node(id).rigid
            && keeps_sources(id, recipe)
        {
            recipes[id as usize] = Some(recipe);
            pending.push((id, recipe));
        }
    }
    let is_plain = |link: &&Link| !link.is_copy && graph.node(link.to).writes == Writes::Nothing;
    let successors =
        |id: NodeId| graph.links_of(id).filter(is_plain).filter(move |link| link.from == id);
    while let Some((id, recipe)) = pending.pop() {
        for link in successors(id) {
            if recipes[link.to as usize].is_none() && keeps_sources(link.to, recipe) {
                recipes[link.to as usize] = Some(recipe);
                pending.push((link.to, recipe));
            }
        }
    }
    // Where paths bring different contents, nothing is known from there on.
    let disagrees = |link: &&Link| recipes[link.from as usize] != recipes[link.to as usize];
    let mut pending: Vec<NodeId> =
        graph.links.iter().filter(is_plain).filter(disagrees).map(|link| link.to).collect();
    while let Some(id) = pending.pop() {
        if recipes[id as usize].take().is_some() {
            pending.extend(successors(id).map(|link| link.to));
        }
    }
    recipes
}

/// The nodes of the sources of some recipes, by lane and in order of time.
struct Lives(FxHashMap<u32, Vec<(Interval, NodeId)>>);

impl Lives {
    fn of(graph: &Graph, recipes: impl Iterator<Item = u32>) -> Self {
        let recipes: FxHashSet<u32> = recipes.collect();
        let sources = recipes.into_iter().flat_map(|recipe| sources(graph, recipe));
        let mut lives: FxHashMap<u32, Vec<(Interval, NodeId)>> =
            sources.map(|source| (lane_of(graph, source), Vec::new())).collect();
        for (id, node) in (0..).zip(&graph.nodes).filter(|(_, node)| !node.rigid) {
            if let Some(life) = lives.get_mut(&node.lane) {
                life.extend(node.intervals.iter().map(|&interval| (interval, id)));
            }
        }
        lives
            .values_mut()
            .for_each(|life| life.sort_unstable_by_key(|(interval, _)| interval.start));
        Self(lives)
    }

    /// The nodes of `source` on either side of the code before `step`.
    fn around(&self, graph: &Graph, source: &Operand, step: Step) -> Option<[NodeId; 2]> {
        let life = self.0.get(&lane_of(graph, source))?;
        let node_at = |slot: Slot| {
            let (interval, id) =
                life.get(life.partition_point(|(interval, _)| interval.end <= slot))?;
            (interval.start <= slot).then_some(*id)
        };
        Some([node_at(2 * step - 1)?, node_at(2 * step)?])
    }
}
