//! Numbers the points of a function in layout order.
//!
//! A step is an instruction or a whole bundle, or the entry or exit of a block. It has two slots:
//! at the even one operands are read, and at the odd one results are there.

use std::ops::Range;

use mirscope_analysis::{ControlFlow, Loops};
use mirscope_mir::{BlockId, Function, Instruction};

pub type Step = u32;
pub type Slot = u32;

/// Deeper loops weigh the same as this.
const DEEPEST: u8 = 6;

/// A lane that only passes through a shorter block keeps its place there.
const LONG_BLOCK: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: Slot,
    pub end: Slot,
}

pub struct Timeline {
    pub blocks: Vec<BlockSteps>,
    pub block_of: Vec<u32>,
    /// For each step, the indices of its instructions. Debug instructions are in no step.
    pub instructions: Vec<Range<u32>>,
    pub deepest: u8,
}

pub struct BlockSteps {
    pub entry: Step,
    pub exit: Step,
    pub predecessors: Vec<u32>,
    pub depth: u8,
    pub is_reachable: bool,
    /// Whether lanes that pass through may change their place in it.
    pub is_worth_cutting: bool,
}

impl Timeline {
    pub fn new(function: &Function, flow: &ControlFlow, loops: &Loops) -> Self {
        let depths: Vec<u32> = function.block_ids().map(|block| loops.depth(block)).collect();
        let mut timeline =
            Self { blocks: Vec::new(), block_of: Vec::new(), instructions: Vec::new(), deepest: 0 };
        for (index, block) in function.blocks().iter().enumerate() {
            let steps = &mut timeline.instructions;
            let (entry, range) = (steps.len() as Step, block.instructions());
            steps.push(range.start as u32..range.start as u32);
            for (index, instruction) in
                (range.start as u32..).zip(&function.instructions()[range.clone()])
            {
                let is_first = steps.len() as Step == entry + 1;
                match steps.last_mut() {
                    Some(bundle) if instruction.is_bundled() && !is_first => bundle.end = index + 1,
                    _ if instruction.is_debug() => {}
                    _ => steps.push(index..index + 1),
                }
            }
            let exit = steps.len() as Step;
            steps.push(range.end as u32..range.end as u32);
            timeline.block_of.resize(steps.len(), index as u32);
            let depth = depths[index].min(DEEPEST.into()) as u8;
            timeline.deepest = timeline.deepest.max(depth);
            let calls =
                |instruction: &Instruction| instruction.has(mirscope_amdgpu::OpcodeFlags::CALL);
            let is_worth_cutting =
                exit - entry > LONG_BLOCK || function.instructions()[range].iter().any(calls);
            timeline.blocks.push(BlockSteps {
                entry,
                exit,
                predecessors: Vec::new(),
                depth,
                is_reachable: flow.is_reachable(BlockId(index as u32)),
                is_worth_cutting,
            });
        }
        for (from, block) in function.blocks().iter().enumerate() {
            for to in block.successors().iter().map(|successor| successor.block.index()) {
                timeline.blocks[to].predecessors.push(from as u32);
                if depths[from] != depths[to] {
                    timeline.blocks[from].is_worth_cutting = true;
                    timeline.blocks[to].is_worth_cutting = true;
                }
            }
        }
        timeline
    }

    pub fn steps(&self) -> Step {
        self.instructions.len() as Step
    }

    pub fn slots(&self) -> Slot {
        2 * self.steps()
    }

    pub fn block_at(&self, step: Step) -> &BlockSteps {
        &self.blocks[self.block_of[step as usize] as usize]
    }

    /// How often `step` is taken to run.
    pub fn weight(&self, step: Step) -> f32 {
        10u32.pow(self.block_at(step).depth.into()) as f32
    }

    /// The instructions of `step`.
    pub fn code<'f>(&self, function: &'f Function, step: Step) -> &'f [Instruction] {
        let range = &self.instructions[step as usize];
        &function.instructions()[range.start as usize..range.end as usize]
    }

    /// The index of the instruction at `slot`, or of the nearest one if that is a block's edge.
    pub fn instruction_at(&self, slot: Slot) -> u32 {
        let step = slot / 2;
        let is_exit = self.block_at(step).exit == step;
        self.instructions[step as usize].start.saturating_sub(is_exit.into())
    }
}
