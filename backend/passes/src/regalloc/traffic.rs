//! What an allocation costs, ours or LLVM's. These are static estimates, not GPU time.

use mirscope_analysis::{Analysis, Statistics};
use schemars::JsonSchema;
use serde::Serialize;

/// In dwords. An instruction in a loop of depth d counts 10^d times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Traffic {
    /// Stored to scratch and loaded from it.
    pub spills: u64,
    /// Moved between vector registers.
    pub moves: u64,
}

impl Traffic {
    /// `analysis` is that of an allocated function.
    pub fn of(analysis: &Analysis) -> Self {
        // A loop's totals are in those of the code around it too, so it adds nine tenths.
        let loops = analysis.loops.all().iter().zip(&analysis.loop_totals);
        let inner =
            loops.map(|(found, totals)| (10u64.saturating_pow(found.depth) / 10 * 9, totals));
        let weighted = |dwords: fn(&Statistics) -> u32| {
            let parts = inner.clone().chain([(1, &analysis.totals)]);
            parts
                .map(|(weight, totals)| weight.saturating_mul(dwords(totals).into()))
                .fold(0, u64::saturating_add)
        };
        Self {
            spills: weighted(|totals| totals.spilled_dwords.saturating_add(totals.reloaded_dwords)),
            moves: weighted(|totals| totals.moved_dwords),
        }
    }
}
