//! One row for each accumulator chain.

use mirscope_analysis::{Chain, LoopCost};
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionAnalysis;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AccumulatorSummary {
    /// The line of its first update.
    pub line: u32,
    /// The register that its first update writes.
    pub home: String,
    /// Such as `32×32×8 f16 → f32`.
    pub shape: Option<String>,
    pub registers: u32,
    /// How many matrix instructions update it.
    pub length: usize,
    /// The 32-bit registers of it that are moved, and that are spilled or reloaded, in loops.
    pub moved_in_loops: u32,
    pub spilled_in_loops: u32,
}

impl AccumulatorSummary {
    pub(super) fn all(function: &FunctionAnalysis) -> Vec<Self> {
        let summarize = |chain: &Chain| Self {
            line: function.function.instructions()[chain.updates[0] as usize].line(),
            home: chain.home(function.function),
            shape: chain.shape.map(|shape| shape.to_string()),
            registers: chain.registers,
            length: chain.updates.len(),
            moved_in_loops: chain.costs.iter().map(LoopCost::move_traffic).sum(),
            spilled_in_loops: chain.costs.iter().map(LoopCost::spill_traffic).sum(),
        };
        function.accumulators.chains.iter().map(summarize).collect()
    }
}
