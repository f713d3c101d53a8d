//! Immediate dominators, by Lengauer and Tarjan's method with path compression. Iterating to a
//! fixed point is shorter, but takes quadratic time over deeply nested loops.

use mirscope_mir::{BlockId, Function};

use crate::groups::Groups;

/// A depth-first search from the entry. It numbers the blocks in the order that it meets them.
pub(crate) struct Search {
    pub postorder: Vec<BlockId>,
    /// By block. `None` for those that are unreachable.
    numbers: Vec<Option<u32>>,
    /// By number: the block, and the number of the one that it was reached from.
    met: Vec<(BlockId, u32)>,
}

impl Search {
    pub fn new(function: &Function) -> Self {
        let (mut postorder, mut met, mut path) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = vec![None; function.blocks().len()];
        let mut next = function.block_ids().next().map(|entry| (entry, 0));
        loop {
            if let Some((block, parent)) = next {
                let number = *numbers[block.index()].insert(met.len() as u32);
                met.push((block, parent));
                // Last successors first, which keeps the reverse postorder close to the layout.
                path.push((number, function.block(block).successors().iter().rev()));
            }
            let Some((number, remaining)) = path.last_mut() else { break };
            let fresh = remaining.find(|successor| numbers[successor.block.index()].is_none());
            next = fresh.map(|successor| (successor.block, *number));
            if next.is_none() {
                postorder.push(met[*number as usize].0);
                path.pop();
            }
        }
        Self { postorder, numbers, met }
    }

    /// By block. The entry and the unreachable blocks get the entry.
    pub fn immediate_dominators(&self, predecessors: &Groups<BlockId>) -> Vec<BlockId> {
        let count = self.met.len();
        let mut forest = Forest {
            ancestors: self.met.iter().map(|(_, parent)| *parent as usize).collect(),
            least: (0..count).collect(),
            semidominators: (0..count).collect(),
            path: Vec::new(),
        };
        // Each number's list of those that it semidominates, linked through `next_waiting`.
        let (mut first_waiting, mut next_waiting) = (vec![None; count], vec![None; count]);
        let mut dominators = vec![0; count];
        for number in (0..count).rev() {
            let mut waiting = first_waiting[number];
            while let Some(other) = waiting {
                let least = forest.least_up_to(other, number);
                let is_own = forest.semidominators[least] == number;
                dominators[other] = if is_own { number } else { least };
                waiting = next_waiting[other];
            }
            let sources = predecessors.get(self.met[number].0.index()).iter();
            for source in sources.filter_map(|source| self.numbers[source.index()]) {
                let least = forest.least_up_to(source as usize, number);
                forest.semidominators[number] =
                    forest.semidominators[number].min(forest.semidominators[least]);
            }
            next_waiting[number] = first_waiting[forest.semidominators[number]].replace(number);
        }

        let mut by_block = vec![BlockId::ENTRY; self.numbers.len()];
        for number in 1..count {
            if dominators[number] != forest.semidominators[number] {
                dominators[number] = dominators[dominators[number]];
            }
            by_block[self.met[number].0.index()] = self.met[dominators[number]].0;
        }
        by_block
    }
}

/// The search's tree, of which only the edges to finished numbers count.
struct Forest {
    ancestors: Vec<usize>,
    /// On the way up to its ancestor, the number with the least semidominator.
    least: Vec<usize>,
    semidominators: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// Of `start` and its ancestors above `current`, the one with the least semidominator.
    fn least_up_to(&mut self, start: usize, current: usize) -> usize {
        let mut top = start;
        while self.ancestors[top] > current {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semidominators[self.least[top]] < self.semidominators[self.least[below]] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[start]
    }
}
