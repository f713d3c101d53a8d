//! A processor together with the modes that `-mattr` or `"target-features"` choose.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Family, Generation, Gpu, WaveSize};

/// What a function is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Subtarget {
    pub gpu: Gpu,
    pub wave_size: WaveSize,
    /// Whether the code must be safe to replay after a page fault: `+xnack`, or left open on a GPU
    /// that supports it.
    pub xnack: bool,
    /// Whether a workgroup stays on one compute unit, rather than on the pair that RDNA can use.
    pub cu_mode: bool,
    /// Whether 16-bit values get half a VGPR each.
    pub real_true16: bool,
    /// Whether the stack is reached with scratch instructions, rather than buffer instructions.
    pub flat_scratch: bool,
}

impl Subtarget {
    /// Applies a comma-separated list such as `+wavefrontsize64,-xnack` to the processor's
    /// defaults. The last mention wins. Features that do not bear on registers, and modes that the
    /// processor lacks, are ignored.
    pub fn new(gpu: Gpu, features: &str) -> Subtarget {
        let mut subtarget = Subtarget::from(gpu);
        for feature in features.split(',').map(str::trim) {
            let enabled = !feature.starts_with('-');
            match feature.trim_start_matches(['+', '-']) {
                "wavefrontsize32" if enabled => subtarget.choose_wave_size(WaveSize::Wave32),
                "wavefrontsize64" if enabled => subtarget.choose_wave_size(WaveSize::Wave64),
                "xnack" => subtarget.xnack = enabled && gpu.supports_xnack(),
                "cumode" if gpu.generation() >= Generation::Gfx10 => subtarget.cu_mode = enabled,
                "real-true16" => subtarget.real_true16 = enabled && gpu.has_true16(),
                "enable-flat-scratch" if gpu.generation() >= Generation::Gfx9 => {
                    subtarget.flat_scratch = enabled || gpu.has_architected_flat_scratch();
                }
                _ => {}
            }
        }
        subtarget
    }

    pub fn is_wave32(&self) -> bool {
        self.wave_size == WaveSize::Wave32
    }

    fn choose_wave_size(&mut self, size: WaveSize) {
        if self.gpu.wave_sizes().contains(&size) {
            self.wave_size = size;
        }
    }
}

impl From<Gpu> for Subtarget {
    /// The processor with LLVM 22's defaults.
    fn from(gpu: Gpu) -> Subtarget {
        Subtarget {
            gpu,
            wave_size: gpu.wave_sizes()[0],
            xnack: gpu.supports_xnack(),
            cu_mode: gpu.generation() < Generation::Gfx10 || gpu.family() == Family::Gfx1250,
            real_true16: gpu.family() == Family::Rdna3,
            flat_scratch: gpu.has_architected_flat_scratch(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_mention_of_a_feature_wins() {
        assert!(!Subtarget::new(Gpu::GFX90A, "+xnack,+sramecc,-xnack").xnack);
        assert!(!Subtarget::new(Gpu::GFX1100, "-wavefrontsize32,+wavefrontsize64").is_wave32());
    }

    #[test]
    fn a_mode_that_the_processor_lacks_is_ignored() {
        let subtarget = Subtarget::new(Gpu::GFX942, "+wavefrontsize32,+real-true16,-cumode");
        assert_eq!(subtarget, Subtarget::from(Gpu::GFX942));
    }
}
