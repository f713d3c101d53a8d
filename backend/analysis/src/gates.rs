//! Finds the stretches of blocks that a value crosses as a whole or not at all.
//!
//! Structured code is made of chains of gates: blocks such that control comes into the code from
//! one up to the next only at the first, and leaves it only for the second.
//! Following each value through each block would cost their product, but
//! from one gate to another of its chain is a single step.

use std::ops::Range;

use mirscope_mir::{BlockId, Function};
use rustc_hash::FxHashMap;

use crate::ControlFlow;
use crate::groups::Groups;

pub(crate) struct Gates {
    chain_of: Vec<u32>,
    /// Each in layout order.
    chains: Groups<BlockId>,
}

impl Gates {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let span = |from: u32, to: u32| if from < to { from + 1..to } else { to + 1..from + 1 };
        let spans = function
            .block_ids()
            .flat_map(|to| flow.predecessors(to).iter().map(move |from| span(from.0, to.0)));
        let passing = passing_edges(function.blocks().len(), spans);
        let goes_on = goes_on_to_an_exit(function, flow);
        let (mut numbers, mut members) = (FxHashMap::default(), Vec::new());
        // No chain leads past a block that is not on a path from one gate to the next.
        let mut obstacles = 0;
        for (block, passing) in function.block_ids().zip(passing) {
            let next = numbers.len() as u32;
            members.push((*numbers.entry((passing, obstacles)).or_insert(next), block));
            obstacles += u32::from(!flow.is_reachable(block) || !goes_on[block.index()]);
        }
        Self {
            chain_of: members.iter().map(|(chain, _)| *chain).collect(),
            chains: Groups::new(numbers.len(), &members),
        }
    }

    /// The earliest gate from `first` on that lies some blocks before the gate `to`. Each block
    /// from there up to `to` is on a path from the one to the other.
    pub fn bridge(&self, first: BlockId, to: BlockId) -> Option<BlockId> {
        let chain = self.chains.get(self.chain_of[to.index()] as usize);
        let gate = chain.get(chain.partition_point(|gate| *gate < first));
        gate.copied().filter(|gate| gate.0 + 1 < to.0)
    }
}

/// For each block, a name for the set of edges that pass it, given the `spans` of the blocks that
/// each passes. No edge enters or leaves the code between two blocks with the same set.
///
/// The name is the size of the set and the member that starts last. That is exact: all the edges at
/// the later block start no later than that one, so they pass the earlier block too.
pub fn passing_edges(
    blocks: usize,
    spans: impl Iterator<Item = Range<u32>>,
) -> impl Iterator<Item = (usize, Option<usize>)> {
    let mut spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    spans.sort_unstable_by_key(|span| span.start);
    let mut ending = vec![0; blocks + 1];
    spans.iter().for_each(|span| ending[span.end as usize] += 1);
    let (mut started, mut ended, mut stack) = (0, 0, Vec::new());
    (0..blocks as u32).map(move |block| {
        while spans.get(started).is_some_and(|span| span.start == block) {
            stack.push(started);
            started += 1;
        }
        ended += ending[block as usize];
        while stack.pop_if(|last| spans[*last].end <= block).is_some() {}
        (started - ended, stack.last().copied())
    })
}

/// For each block, whether a path leads from it to another block that has no successors.
fn goes_on_to_an_exit(function: &Function, flow: &ControlFlow) -> Vec<bool> {
    let mut goes_on = vec![false; function.blocks().len()];
    let is_exit = |block: &BlockId| function.block(*block).successors().is_empty();
    let mut pending: Vec<_> = function.block_ids().filter(is_exit).collect();
    while let Some(block) = pending.pop() {
        let is_new = |from: &&BlockId| !std::mem::replace(&mut goes_on[from.index()], true);
        pending.extend(flow.predecessors(block).iter().filter(is_new));
    }
    goes_on
}
