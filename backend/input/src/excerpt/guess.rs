//! Without its RUN lines, only a check's prefix and its mnemonics tell which GPU it is for.

use mirscope_amdgpu::{Gpu, Subtarget, WaveSize};
use mirscope_mir::Provenance;

pub(super) struct Guess {
    gpu: Option<Gpu>,
    features: String,
}

impl Guess {
    /// `assembly` has the instructions that the checks describe, unless they describe MIR.
    pub fn new(prefixes: &[&str], assembly: String) -> Self {
        let words = || prefixes.iter().flat_map(|prefix| prefix.split(['-', '_']));
        let wave_size = words().find_map(|word| match word {
            "WAVE32" | "W32" => Some(WaveSize::Wave32),
            "WAVE64" | "W64" => Some(WaveSize::Wave64),
            _ => None,
        });
        let of_mnemonics = || {
            let module = crate::assembly::read(assembly).ok()?;
            module.functions.first()?.provenance().gpu.as_ref()?.parse().ok()
        };
        let with_wave32 = || {
            let fits = |gpu: &Gpu| gpu.wave_sizes().contains(&WaveSize::Wave32);
            Gpu::likeliest_first().find(fits).filter(|_| wave_size == Some(WaveSize::Wave32))
        };
        Self {
            gpu: words().find_map(gpu_named).or_else(of_mnemonics).or_else(with_wave32),
            features: wave_size.map_or(String::new(), |it| format!("+wavefrontsize{}", it.lanes())),
        }
    }

    pub fn subtarget(&self) -> Subtarget {
        Subtarget::new(self.gpu.unwrap_or(Gpu::GFX900), &self.features)
    }

    pub fn mark(&self, provenance: &mut Provenance) {
        if let Some(gpu) = self.gpu {
            (provenance.gpu, provenance.gpu_is_guess) = (Some(gpu.to_string()), true);
        }
        provenance.features = format!("{},{}", provenance.features, self.features);
    }
}

/// `GFX90A` names a GPU, and `GFX11` a generation.
fn gpu_named(word: &str) -> Option<Gpu> {
    let name = word.starts_with("GFX").then(|| word.to_lowercase())?;
    ["", "00", "10"].iter().find_map(|ending| format!("{name}{ending}").parse().ok())
}
