//! Predecessors, block order and dominance.

use mirscope_mir::{BlockId, Function};

use crate::dominators::Search;
use crate::groups::Groups;

#[derive(Clone, Debug)]
pub struct ControlFlow {
    predecessors: Groups<BlockId>,
    order: Vec<BlockId>,
    /// Each block's place in `order`.
    ranks: Vec<u32>,
    /// By rank: the rank of the immediate dominator, and the block's subtree of the dominator
    /// tree as a range of preorder numbers.
    dominators: Vec<u32>,
    subtrees: Vec<std::ops::Range<u32>>,
}

const UNREACHABLE: u32 = u32::MAX;

impl ControlFlow {
    pub fn new(function: &Function) -> Self {
        let edges: Vec<(u32, BlockId)> = function
            .block_ids()
            .flat_map(|from| {
                function.block(from).successors().iter().map(move |to| (to.block.0, from))
            })
            .collect();
        let predecessors = Groups::new(function.blocks().len(), &edges);
        let search = Search::new(function);
        let order: Vec<_> = search.postorder.iter().rev().copied().collect();
        let mut ranks = vec![UNREACHABLE; function.blocks().len()];
        for (rank, block) in order.iter().enumerate() {
            ranks[block.index()] = rank as u32;
        }
        let dominators = search.immediate_dominators(&predecessors);
        let dominators: Vec<_> =
            order.iter().map(|block| ranks[dominators[block.index()].index()]).collect();
        let parent = |rank: usize| (rank > 0).then(|| dominators[rank] as usize);
        let subtrees = preorder_ranges(order.len(), parent);
        Self { predecessors, order, ranks, dominators, subtrees }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.order
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranks[block.index()] != UNREACHABLE
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let dominator = self.dominators.get(self.ranks[block.index()] as usize)?;
        (block != BlockId::ENTRY).then(|| self.order[*dominator as usize])
    }

    /// Whether both are reachable, and every path to `block` passes `dominator`.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let subtree = |block: BlockId| self.subtrees.get(self.ranks[block.index()] as usize);
        subtree(dominator)
            .zip(subtree(block))
            .is_some_and(|(outer, inner)| outer.contains(&inner.start))
    }
}

/// For a forest whose parents come before their children: each subtree's preorder numbers.
pub(crate) fn preorder_ranges(
    nodes: usize,
    parent: impl Fn(usize) -> Option<usize>,
) -> Vec<std::ops::Range<u32>> {
    let mut sizes = vec![1; nodes];
    for node in (0..nodes).rev() {
        if let Some(parent) = parent(node) {
            sizes[parent] += sizes[node];
        }
    }
    let mut next_child = vec![0; nodes];
    let mut next_root = 0;
    (0..nodes)
        .map(|node| {
            let next = parent(node).map_or(&mut next_root, |parent| &mut next_child[parent]);
            let start = *next;
            *next += sizes[node];
            next_child[node] = start + 1;
            start..start + sizes[node]
        })
        .collect()
}
