//! Lets a lane cross a long stretch of blocks that do not name it in one step.
//!
//! Following each lane through each block would cost their product. But structured code is a chain
//! of gates: blocks between which control comes in only through the first and leaves only through
//! the second. A lane that is live at a gate and not named since an earlier one is live all the
//! way between them, and it can stay in one place there.

use mirscope_analysis::Groups;
use rustc_hash::FxHashMap;

use super::timeline::{BlockSteps, Timeline};

/// A lane keeps its chances to change places on a stretch that has no more of them than this.
const MOST_CHANCES: u32 = 32;

pub struct Bridges {
    /// For each block that is a gate, its chain.
    chain_of: Vec<Option<u32>>,
    /// The gates of each chain, in layout order.
    chains: Groups<u32>,
    /// For each block, how many earlier ones are worth cutting.
    chances_before: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bridge {
    /// The block at whose end it starts.
    pub from: u32,
    /// Whether it passes blocks in which the lane could have changed places.
    pub skips_chances: bool,
}

impl Bridges {
    /// Only a block that `takes_code` can be a gate.
    pub fn new(timeline: &Timeline, takes_code: impl Fn(&BlockSteps) -> bool) -> Self {
        let (mut numbers, mut gates) = (FxHashMap::default(), Vec::new());
        let mut chain_of = vec![None; timeline.blocks.len()];
        for ((index, block), passing) in (0..).zip(&timeline.blocks).zip(passing_edges(timeline)) {
            if block.is_reachable && takes_code(block) {
                let next = numbers.len() as u32;
                let chain = *numbers.entry(passing).or_insert(next);
                chain_of[index as usize] = Some(chain);
                gates.push((chain, index));
            }
        }
        let chances_before = timeline.blocks.iter().scan(0, |count, block| {
            Some(std::mem::replace(count, *count + u32::from(block.is_worth_cutting)))
        });
        Self {
            chain_of,
            chains: Groups::new(numbers.len(), &gates),
            chances_before: chances_before.collect(),
        }
    }

    /// The longest bridge to the start of the block `to` from a block that is not before `first`.
    pub fn longest(&self, first: u32, to: u32) -> Option<Bridge> {
        let gates = self.chains.get(self.chain_of[to as usize]? as usize);
        let gates = &gates[gates.partition_point(|&gate| gate < first)..];
        let gates = &gates[..gates.partition_point(|&gate| gate + 1 < to)];
        let chances =
            |from: u32| self.chances_before[to as usize] - self.chances_before[from as usize + 1];
        let skips_chances = chances(*gates.first()?) > MOST_CHANCES;
        let index = gates.partition_point(|&gate| !skips_chances && chances(gate) > 0);
        Some(Bridge { from: *gates.get(index)?, skips_chances })
    }
}

/// For each block, a name for the set of edges that have one end before its middle in the layout
/// and the other after it. No edge enters or leaves the code between two blocks with the same set.
fn passing_edges(timeline: &Timeline) -> impl Iterator<Item = (usize, Option<usize>)> {
    let spans = (0..).zip(&timeline.blocks).flat_map(|(to, block)| {
        let span = move |&from: &u32| if from < to { from + 1..to } else { to..from + 1 };
        block.predecessors.iter().map(span)
    });
    mirscope_analysis::passing_edges(timeline.blocks.len(), spans)
}

#[cfg(test)]
mod tests {
    use mirscope_analysis::{ControlFlow, Loops};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn blocks_are_in_one_chain_exactly_if_no_edge_enters_or_leaves_between_them(
            jumps in prop::collection::vec((0..12usize, 0..12usize), 0..6),
        ) {
            let edges: Vec<_> = (0..11).map(|from| (from, from + 1)).chain(jumps).collect();
            let block = |number: usize| {
                let own = edges.iter().filter(|edge| edge.0 == number);
                let successors = own.map(|edge| format!("successors: %bb.{}\n", edge.1));
                format!("bb.{number}:\n{}S_NOP 0\n", successors.collect::<String>())
            };
            let body: String = (0..12).map(block).collect();
            let function = mirscope_mir::read_body(&body).functions.remove(0);
            let flow = ControlFlow::new(&function);
            let timeline = Timeline::new(&function, &flow, &Loops::new(&function, &flow));
            let chain_of = Bridges::new(&timeline, |_| true).chain_of;
            for (first, last) in (0..12).flat_map(|last| (0..last).map(move |first| (first, last))) {
                let is_closed = edges.iter().all(|&(from, to)| {
                    (first..last).contains(&from) == (first + 1..=last).contains(&to)
                });
                prop_assert_eq!(chain_of[first] == chain_of[last], is_closed);
            }
        }
    }
}
