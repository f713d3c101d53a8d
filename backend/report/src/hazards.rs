//! A function's wait states, on the GPU that it is taken to be for.

use mirscope_analysis::hazards::{Hazards, NotChecked};

use crate::FunctionAnalysis;

impl FunctionAnalysis<'_> {
    /// The arcs and `S_NOP`s, or why there are none. `None` for code that is not AMDGPU's.
    pub fn hazards(&self) -> Option<Result<Hazards, NotChecked>> {
        Some(Hazards::new(self.function, self.target.as_ref()?.choice.subtarget, None))
    }
}
