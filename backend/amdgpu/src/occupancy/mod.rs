//! How many registers a function may use, and how many of its waves fit on a SIMD.

mod budget;
mod function;
mod hardware;
#[cfg(test)]
mod tests;
mod waves;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gpu::Traits;
use crate::{Generation, Subtarget};
pub use budget::{Budget, Limit};
use function::Requests;
pub use function::{CallingConvention, FunctionLimits};
use hardware::{FIXED_SGPRS, Hardware};
pub use waves::{Limiter, NextStep, Occupancy, OccupancyStep, Reduction};

/// Numbers of 32-bit registers in each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RegisterCounts {
    pub sgpr: u32,
    pub vgpr: u32,
    pub agpr: u32,
}

/// One function on one subtarget: the source of its [`Budget`] and its [`Occupancy`].
#[derive(Clone, Debug)]
pub struct Resources {
    subtarget: Subtarget,
    hardware: Hardware,
    requests: Requests,
}

impl Resources {
    pub fn new(subtarget: Subtarget, function: &FunctionLimits) -> Resources {
        let hardware = Hardware::new(subtarget, function);
        let requests = Requests::new(subtarget, &hardware, function);
        Resources { subtarget, hardware, requests }
    }
}

impl Subtarget {
    /// What VGPRs and AGPRs together count as against the vector file.
    pub fn vector_total(&self, vgprs: u32, agprs: u32) -> u32 {
        if self.gpu.has_unified_vector_file() && agprs > 0 {
            (vgprs.saturating_add(3) & !3).saturating_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    /// LLVM's `; TotalNumSgprs` for a kernel that needs this many, extra ones included.
    pub fn reported_sgprs(&self, needed: u32) -> u32 {
        if self.gpu.has(Traits::SGPR_INIT_BUG) { FIXED_SGPRS } else { needed }
    }

    /// The SGPRs that a wave needs beyond its numbered ones.
    ///
    /// Before gfx10 the special registers are pairs at the end of the wave's SGPRs, in the order
    /// `flat_scratch`, `xnack_mask`, `vcc`, so using one takes the room of those after it too.
    pub fn extra_sgprs(&self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        let uses_flat_scratch = uses_flat_scratch || self.gpu.has_architected_flat_scratch();
        match self.gpu.generation() {
            Generation::Gfx8 | Generation::Gfx9 if uses_flat_scratch => 6,
            Generation::Gfx8 | Generation::Gfx9 if self.xnack => 4,
            Generation::Gfx6 | Generation::Gfx7 if uses_flat_scratch => 4,
            _ if uses_vcc => 2,
            _ => 0,
        }
    }
}
