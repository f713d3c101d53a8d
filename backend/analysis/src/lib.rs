//! Control flow, liveness and register pressure of machine functions.

mod accumulators;
pub mod compare;
mod control_flow;
mod dominators;
mod findings;
mod gates;
mod groups;
pub mod hazards;
mod kind;
mod limits;
mod liveness;
mod loops;
mod pressure;
mod reserved;
mod statistics;
mod variable;

use mirscope_amdgpu::WaveSize;
use mirscope_mir::Function;

pub use accumulators::{Accumulators, Chain, Holding, LoopCost, Transfer, TransferKind};
pub use control_flow::ControlFlow;
pub use findings::findings;
pub use gates::passing_edges;
pub use groups::{DisjointSets, Groups};
pub use kind::InstructionKind;
pub use limits::function_limits;
pub use liveness::{Access, AccessFlags, BlockLiveIns, Liveness, Point, Segment};
pub use loops::{Loop, LoopId, Loops};
pub use pressure::{Counts, Measure, Peak, Pressure};
pub use reserved::ReservedRegisters;
pub use statistics::Statistics;
pub use variable::{Shape, Storage, Variable, VariableId, Variables};

/// The analyses that every view of a function needs.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub flow: ControlFlow,
    pub loops: Loops,
    pub liveness: Liveness,
    pub pressure: Pressure,
    /// One for each instruction.
    pub kinds: Vec<InstructionKind>,
    pub totals: Statistics,
    /// One for each loop.
    pub loop_totals: Vec<Statistics>,
}

impl Analysis {
    pub fn new(function: &Function, wave_size: WaveSize) -> Self {
        let flow = ControlFlow::new(function);
        let loops = Loops::new(function, &flow);
        let liveness = Liveness::new(function, &flow, wave_size);
        let pressure = Pressure::new(function, &liveness);
        let instructions = function.instructions().iter();
        let kinds: Vec<_> =
            instructions.map(|instruction| InstructionKind::of(function, instruction)).collect();
        let totals = Statistics::of(function, &pressure, &kinds, 0..kinds.len());
        let loop_totals = Statistics::of_loops(function, &pressure, &kinds, &loops);
        Self { flow, loops, liveness, pressure, kinds, totals, loop_totals }
    }

    /// The innermost loop around `instruction`.
    pub fn loop_of(&self, instruction: usize) -> Option<LoopId> {
        self.loops.innermost(self.liveness.block_of(instruction))
    }
}
