//! What a user can say about the GPU that code is for.

use mirscope_amdgpu::{Gpu, WaveSize};
use mirscope_report::Options;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The same names serve as options, in queries and in the store. What is left out comes from the
/// file.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, Hash, clap::Args, Serialize, Deserialize, JsonSchema,
)]
pub struct Target {
    /// The GPU, such as gfx942 [default: from the file]
    #[arg(long, value_name = "GPU")]
    pub mcpu: Option<Gpu>,
    /// Lanes in a wave [default: from the file, or the GPU's own]
    #[arg(long, value_name = "32|64")]
    pub wave: Option<WaveSize>,
    /// The LDS that a workgroup uses, for kernels that size it at launch
    #[arg(long, value_name = "BYTES")]
    pub lds: Option<u32>,
}

impl Target {
    /// `self`, with its gaps filled from `fallback`.
    pub fn or(self, fallback: Target) -> Target {
        Target {
            mcpu: self.mcpu.or(fallback.mcpu),
            wave: self.wave.or(fallback.wave),
            lds: self.lds.or(fallback.lds),
        }
    }

    pub fn options(self) -> Options {
        Options { gpu: self.mcpu, wave: self.wave, lds_bytes: self.lds, timeline: false }
    }
}
