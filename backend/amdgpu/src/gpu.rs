//! The amdgcn processors that LLVM 22 knows, and what each one has.

mod processors;

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use Family::*;
pub(crate) use processors::Traits;
use processors::{PROCESSORS, Processor};

/// A processor, as named by `-mcpu`. An alias such as `tahiti` parses to the processor it names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("examples" = ["gfx942"]))]
pub struct Gpu(u8);

/// The major version of the instruction set. CDNA is `Gfx9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

/// Processors with one instruction set, as far as registers and matrix instructions go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Gcn1,
    Gcn2,
    Gcn3,
    Gcn5,
    /// gfx908.
    Cdna1,
    /// gfx90a.
    Cdna2,
    /// gfx942.
    Cdna3,
    /// gfx950.
    Cdna4,
    Rdna1,
    Rdna2,
    Rdna3,
    Rdna4,
    Gfx1250,
}

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(into = "u32", try_from = "u32")]
#[schemars(extend("enum" = [32, 64]))]
pub enum WaveSize {
    Wave32,
    Wave64,
}

/// A name that is no amdgcn processor.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is not a GPU that LLVM 22 knows. Give an -mcpu name, such as {}.", similar(.name))]
pub struct UnknownGpu {
    pub name: String,
}

/// A wave size other than 32 and 64.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a wave has 32 or 64 lanes")]
pub struct UnknownWaveSize;

impl Gpu {
    pub const GFX900: Gpu = Gpu::named("gfx900");
    pub const GFX908: Gpu = Gpu::named("gfx908");
    pub const GFX90A: Gpu = Gpu::named("gfx90a");
    pub const GFX942: Gpu = Gpu::named("gfx942");
    pub const GFX950: Gpu = Gpu::named("gfx950");
    pub const GFX1010: Gpu = Gpu::named("gfx1010");
    pub const GFX1030: Gpu = Gpu::named("gfx1030");
    pub const GFX1100: Gpu = Gpu::named("gfx1100");
    pub const GFX1201: Gpu = Gpu::named("gfx1201");
    pub const GFX1250: Gpu = Gpu::named("gfx1250");

    /// Every processor once, oldest first.
    pub fn all() -> impl ExactSizeIterator<Item = Gpu> + Clone {
        (0..PROCESSORS.len() as u8).map(Gpu)
    }

    /// Every processor, with the common ones first: the order in which to guess.
    pub fn likeliest_first() -> impl Iterator<Item = Gpu> {
        use Gpu as G;
        let common = [
            G::GFX900,
            G::GFX942,
            G::GFX90A,
            G::GFX908,
            G::GFX950,
            G::GFX1100,
            G::GFX1201,
            G::GFX1030,
            G::GFX1010,
            G::GFX1250,
        ];
        common.into_iter().chain(Gpu::all().filter(move |gpu| !common.contains(gpu)))
    }

    pub fn name(self) -> &'static str {
        self.processor().name
    }

    /// The other names that llc takes for this processor.
    pub fn aliases(self) -> &'static [&'static str] {
        self.processor().aliases
    }

    pub fn family(self) -> Family {
        self.processor().family
    }

    pub fn generation(self) -> Generation {
        match self.family() {
            Gcn1 => Generation::Gfx6,
            Gcn2 => Generation::Gfx7,
            Gcn3 => Generation::Gfx8,
            Gcn5 | Cdna1 | Cdna2 | Cdna3 | Cdna4 => Generation::Gfx9,
            Rdna1 | Rdna2 => Generation::Gfx10,
            Rdna3 => Generation::Gfx11,
            Rdna4 | Gfx1250 => Generation::Gfx12,
        }
    }

    /// Whether there are AGPRs, and with them MFMA instructions.
    pub fn has_agprs(self) -> bool {
        matches!(self.family(), Cdna1 | Cdna2 | Cdna3 | Cdna4)
    }

    /// Whether VGPRs and AGPRs are two parts of one file of 512 registers.
    pub fn has_unified_vector_file(self) -> bool {
        matches!(self.family(), Cdna2 | Cdna3 | Cdna4)
    }

    /// Whether a tuple of VGPRs or AGPRs must start at an even register.
    pub fn needs_aligned_tuples(self) -> bool {
        self.has_unified_vector_file() || self.family() == Gfx1250
    }

    /// Whether instructions can name the halves of a VGPR.
    pub fn has_true16(self) -> bool {
        self.generation() >= Generation::Gfx11
    }

    /// Whether `V_MAC_F32`, `V_MAD_F32`, `V_MADMK_F32` and `V_MADAK_F32` exist.
    pub fn has_mad_mac_f32(self) -> bool {
        (self.family() <= Cdna2 || self.family() == Rdna1) && !self.has(Traits::UNSPECIFIED)
    }

    /// Whether 1/(2π) is an inline constant.
    pub fn has_inline_inverse_two_pi(self) -> bool {
        self.generation() >= Generation::Gfx8
    }

    /// Whether a VOP3 instruction can carry a literal.
    pub fn has_vop3_literal(self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether memory accesses can be replayed after a page fault.
    pub fn supports_xnack(self) -> bool {
        self.has(Traits::XNACK)
    }

    /// Whether the hardware sets up the flat scratch pointer, so that no kernel code has to.
    pub fn has_architected_flat_scratch(self) -> bool {
        matches!(self.family(), Cdna3 | Cdna4) || self.generation() >= Generation::Gfx11
    }

    /// How many SGPRs and literals one VALU instruction can read. 64-bit shifts always get one.
    pub fn constant_bus_limit(self) -> u32 {
        if self.generation() >= Generation::Gfx10 { 2 } else { 1 }
    }

    /// The wave sizes that the processor runs, LLVM's default first.
    pub fn wave_sizes(self) -> &'static [WaveSize] {
        match self.family() {
            Gfx1250 => &[WaveSize::Wave32],
            Rdna1 | Rdna2 | Rdna3 | Rdna4 => &[WaveSize::Wave32, WaveSize::Wave64],
            _ => &[WaveSize::Wave64],
        }
    }

    /// The most LDS that one workgroup can address.
    pub fn addressable_lds_bytes(self) -> u32 {
        let kibibytes = match self.family() {
            _ if self.has(Traits::UNSPECIFIED) => 32,
            Gcn1 => 32,
            Cdna4 => 160,
            Gfx1250 => 320,
            _ => 64,
        };
        kibibytes * 1024
    }

    pub(crate) fn has(self, traits: Traits) -> bool {
        self.processor().traits.contains(traits)
    }

    fn processor(self) -> &'static Processor {
        &PROCESSORS[usize::from(self.0)]
    }

    const fn named(name: &str) -> Gpu {
        let mut index = 0;
        while !PROCESSORS[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Gpu(index as u8)
    }
}

impl FromStr for Gpu {
    type Err = UnknownGpu;

    /// Takes a name or an alias. The features of a target ID (`gfx90a:xnack-`) are ignored.
    fn from_str(text: &str) -> Result<Gpu, UnknownGpu> {
        let name = text.split(':').next().unwrap_or(text).trim();
        let is_name = |known: &str| known.eq_ignore_ascii_case(name);
        let is_retired_alias = |gpu| gpu == Gpu::GFX942 && (is_name("gfx940") || is_name("gfx941"));
        Gpu::all()
            .find(|&gpu| {
                is_name(gpu.name())
                    || gpu.aliases().iter().any(|alias| is_name(alias))
                    || is_retired_alias(gpu)
            })
            .ok_or_else(|| UnknownGpu { name: text.to_owned() })
    }
}

impl TryFrom<String> for Gpu {
    type Error = UnknownGpu;

    fn try_from(name: String) -> Result<Gpu, UnknownGpu> {
        name.parse()
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Gpu {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Family {
    /// The architecture's name, as AMD writes it.
    pub fn name(self) -> &'static str {
        match self {
            Gcn1 => "GCN1",
            Gcn2 => "GCN2",
            Gcn3 => "GCN3",
            Gcn5 => "GCN5",
            Cdna1 => "CDNA1",
            Cdna2 => "CDNA2",
            Cdna3 => "CDNA3",
            Cdna4 => "CDNA4",
            Rdna1 => "RDNA1",
            Rdna2 => "RDNA2",
            Rdna3 => "RDNA3",
            Rdna4 => "RDNA4",
            Gfx1250 => "GFX12.5",
        }
    }
}

impl WaveSize {
    pub fn lanes(self) -> u32 {
        match self {
            WaveSize::Wave32 => 32,
            WaveSize::Wave64 => 64,
        }
    }
}

impl From<WaveSize> for u32 {
    fn from(size: WaveSize) -> u32 {
        size.lanes()
    }
}

impl TryFrom<u32> for WaveSize {
    type Error = UnknownWaveSize;

    fn try_from(lanes: u32) -> Result<WaveSize, UnknownWaveSize> {
        match lanes {
            32 => Ok(WaveSize::Wave32),
            64 => Ok(WaveSize::Wave64),
            _ => Err(UnknownWaveSize),
        }
    }
}

impl FromStr for WaveSize {
    type Err = UnknownWaveSize;

    fn from_str(text: &str) -> Result<WaveSize, UnknownWaveSize> {
        text.parse::<u32>().map_err(|_| UnknownWaveSize)?.try_into()
    }
}

/// The three names that share the longest prefix with a misspelt one.
fn similar(name: &str) -> String {
    let shared =
        |gpu: &Gpu| gpu.name().bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    let mut gpus: Vec<Gpu> = Gpu::all().filter(|gpu| shared(gpu) > "gfx".len()).collect();
    gpus.sort_by_key(|gpu| std::cmp::Reverse(shared(gpu)));
    gpus.extend([Gpu::GFX942, Gpu::GFX1100, Gpu::GFX1201]);
    format!("{}, {} or {}", gpus[0], gpus[1], gpus[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_and_alias_parses_to_its_processor() {
        for gpu in Gpu::all() {
            for name in gpu.aliases().iter().chain([&gpu.name()]) {
                assert_eq!(name.parse(), Ok(gpu));
            }
        }
    }

    #[test]
    fn target_ids_and_the_names_of_older_releases_parse() {
        assert_eq!("gfx90a:sramecc+:xnack-".parse(), Ok(Gpu::GFX90A));
        assert_eq!("gfx940".parse(), Ok(Gpu::GFX942));
    }

    #[test]
    fn a_misspelt_name_gets_its_neighbours() {
        assert_eq!(
            "gfx1104".parse::<Gpu>().unwrap_err().to_string(),
            "`gfx1104` is not a GPU that LLVM 22 knows. \
             Give an -mcpu name, such as gfx1100, gfx1101 or gfx1102."
        );
    }
}
