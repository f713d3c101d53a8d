//! Predecessors, block order and dominance.

use mirscope_mir::{BlockId, Function};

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
        let order = reverse_postorder(function);
        let mut ranks = vec![UNREACHABLE; function.blocks().len()];
        for (rank, block) in order.iter().enumerate() {
            ranks[block.index()] = rank as u32;
        }
        let dominators = immediate_dominators(&order, &ranks, &predecessors);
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

fn reverse_postorder(function: &Function) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(function.blocks().len());
    let mut is_visited = vec![false; function.blocks().len()];
    // Last successors first, which keeps the result close to the layout.
    let successors = |block| function.block(block).successors().iter().rev();
    let mut path: Vec<_> =
        function.block_ids().take(1).map(|entry| (entry, successors(entry))).collect();
    while let Some((block, remaining)) = path.last_mut() {
        is_visited[block.index()] = true;
        match remaining.find(|next| !is_visited[next.block.index()]) {
            Some(next) => path.push((next.block, successors(next.block))),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

/// Cooper, Harvey and Kennedy's iteration, on ranks.
fn immediate_dominators(
    order: &[BlockId],
    ranks: &[u32],
    predecessors: &Groups<BlockId>,
) -> Vec<u32> {
    let mut dominators = vec![UNREACHABLE; order.len()];
    dominators.iter_mut().take(1).for_each(|entry| *entry = 0);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (rank, block) in order.iter().enumerate().skip(1) {
            // From the last, so that many exits to one block meet in one walk up the tree.
            let sources =
                predecessors.get(block.index()).iter().rev().map(|from| ranks[from.index()]);
            let known = sources
                .filter(|from| dominators.get(*from as usize).is_some_and(|up| *up != UNREACHABLE));
            let common = known.reduce(|mut first, mut second| {
                while first != second {
                    let deeper = if first > second { &mut first } else { &mut second };
                    *deeper = dominators[*deeper as usize];
                }
                first
            });
            let common = common.unwrap_or(0);
            has_changed |= std::mem::replace(&mut dominators[rank], common) != common;
        }
    }
    dominators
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
