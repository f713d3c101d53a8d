//! Natural loops and their nesting. As in LLVM, a cycle with two ways in is not a loop.

use std::ops::Range;

use mirscope_mir::{BlockId, Function};

use crate::ControlFlow;
use crate::control_flow::preorder_ranges;
use crate::groups::DisjointSets;

/// An index into [`Loops::all`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub u32);

impl LoopId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Its blocks that are in no inner loop, in layout order.
    pub own_blocks: Vec<BlockId>,
    /// From its first instruction in the layout to its last. Other blocks can lie in between.
    pub extent: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    subtrees: Vec<Range<u32>>,
}

impl Loops {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let latches = |header: BlockId| {
            flow.predecessors(header)
                .iter()
                .copied()
                .filter(move |from| flow.dominates(header, *from))
        };
        let headers = flow
            .reverse_postorder()
            .iter()
            .copied()
            .filter(|block| latches(*block).next().is_some());
        let mut loops: Vec<Loop> = headers
            .map(|header| Loop {
                header,
                parent: None,
                depth: 1,
                own_blocks: Vec::new(),
                extent: function.block(header).instructions(),
            })
            .collect();

        // Inner loops first. A finished loop shrinks to its header, so each block is walked once.
        let mut innermost = vec![None; function.blocks().len()];
        let mut shrunk = DisjointSets::new(function.blocks().len());
        for id in (0..loops.len() as u32).rev().map(LoopId) {
            let header = loops[id.index()].header;
            innermost[header.index()] = Some(id);
            let mut pending: Vec<BlockId> = latches(header).collect();
            while let Some(block) = pending.pop() {
                let block = BlockId(shrunk.find(block.0));
                if block == header || !flow.is_reachable(block) {
                    continue;
                }
                match innermost[block.index()] {
                    Some(inner) => loops[inner.index()].parent = Some(id),
                    None => innermost[block.index()] = Some(id),
                }
                shrunk.merge(header.0, block.0);
                pending.extend(flow.predecessors(block));
            }
        }

        for block in function.block_ids() {
            if let Some(id) = innermost[block.index()] {
                loops[id.index()].own_blocks.push(block);
                widen(&mut loops[id.index()].extent, function.block(block).instructions());
            }
        }
        for index in (0..loops.len()).rev() {
            if let Loop { parent: Some(parent), ref extent, .. } = loops[index] {
                let extent = extent.clone();
                widen(&mut loops[parent.index()].extent, extent);
            }
        }
        for index in 0..loops.len() {
            loops[index].depth +=
                loops[index].parent.map_or(0, |parent| loops[parent.index()].depth);
        }
        let subtrees = preorder_ranges(loops.len(), |index| loops[index].parent.map(LoopId::index));
        Self { loops, innermost, subtrees }
    }

    /// Each loop comes before those inside it.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    pub fn get(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// How many loops `block` is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.get(id).depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| {
            self.subtrees[id.index()].contains(&self.subtrees[inner.index()].start)
        })
    }
}

fn widen(extent: &mut Range<usize>, more: Range<usize>) {
    *extent = extent.start.min(more.start)..extent.end.max(more.end);
}
