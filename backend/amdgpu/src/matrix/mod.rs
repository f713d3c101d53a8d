//! Matrix instructions: their shapes, read from their names, and their register layouts.

mod layout;
mod modifiers;
mod name;
mod placement;
#[cfg(test)]
mod tests;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Family, Gpu, Opcode, OpcodeFlags, Subtarget};
pub use layout::{Layout, LayoutError, Matrix, Placement};
pub use modifiers::MatrixModifiers;

/// One instruction's `D = A × B + C`: A is m×k, B is k×n, and C and D are m×n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct MatrixInstruction {
    pub kind: MatrixKind,
    /// The type of C and D.
    pub accumulator: ElementType,
    pub a: ElementType,
    pub b: ElementType,
    pub m: u32,
    pub n: u32,
    pub k: u32,
    /// How many independent products it computes.
    pub blocks: u32,
    /// Whether modifiers choose the types of A and B, as in `V_MFMA_F32_16X16X128_F8F6F4`.
    pub has_formats: bool,
    /// Whether it also takes a scale for each of A and B.
    pub is_scaled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MatrixKind {
    Mfma,
    Smfmac,
    Wmma,
    Swmmac,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    F32,
    F64,
    Xf32,
    F16,
    Bf16,
    Fp8,
    Bf8,
    Fp6,
    Bf6,
    Fp4,
    I32,
    I8,
    /// Signed or unsigned, as the `neg` modifier says.
    Iu8,
    Iu4,
}

impl MatrixInstruction {
    /// `None` for any opcode other than an MFMA, SMFMAC, WMMA or SWMMAC.
    pub fn from_opcode(opcode: Opcode) -> Option<Self> {
        opcode.has(MATRIX_UNIT).then(|| Self::from_name(opcode.name()))?
    }

    /// The instructions that a processor has, each once.
    pub fn all_on(gpu: Gpu) -> Vec<Self> {
        let on_gpu =
            |opcode: Opcode| Self::from_opcode(opcode).filter(|_| opcode.exists_on(gpu.name()));
        let mut all: Vec<Self> = Opcode::all().filter_map(on_gpu).collect();
        all.iter_mut().for_each(|instruction| *instruction = instruction.with_formats(0, 0));
        all.sort();
        all.dedup();
        all
    }

    /// The instruction that a MIR opcode or a mnemonic stands for on this processor.
    pub fn find(name: &str, gpu: Gpu) -> Option<Self> {
        let named = Self::from_name(name)?;
        // From gfx942 on, the old bf16 names are aliases for instructions with twice the blocks.
        let candidates = [named, Self { blocks: named.blocks * 2, ..named }];
        let allowed = if gpu.family() >= Family::Cdna3 { 2 } else { 1 };
        candidates.into_iter().take(allowed).find(|each| each.opcode(gpu).is_some())
    }

    /// One of the opcodes that stand for it on this processor.
    pub fn opcode(self, gpu: Gpu) -> Option<Opcode> {
        let shape = format!("_{}X{}X{}", self.m, self.n, self.k);
        let candidates =
            Opcode::all().filter(|each| each.has(MATRIX_UNIT) && each.name().contains(&shape));
        candidates.filter(|each| each.exists_on(gpu.name())).find(|&each| {
            Self::from_opcode(each)
                .is_some_and(|found| found.with_formats(0, 0) == self.with_formats(0, 0))
        })
    }

    /// Applies the format fields, which on gfx950 are `cbsz` for A and `blgp` for B.
    pub fn with_formats(self, a: u32, b: u32) -> Self {
        let choose = |field, named| ElementType::from_format(field).unwrap_or(named);
        match self.has_formats {
            true => Self { a: choose(a, self.a), b: choose(b, self.b), ..self },
            false => self,
        }
    }

    /// Whether A holds two of every four elements, and an index says which.
    pub fn is_sparse(self) -> bool {
        matches!(self.kind, MatrixKind::Smfmac | MatrixKind::Swmmac)
    }

    /// The 32-bit registers of D.
    pub fn accumulator_registers(self, subtarget: Subtarget) -> u32 {
        let is_unpacked = subtarget.gpu.family() == Family::Rdna3;
        let bits = if is_unpacked { 32 } else { self.accumulator.bits() };
        self.m * self.n * self.blocks * bits / (32 * subtarget.wave_size.lanes())
    }

    /// For an MFMA or SMFMAC, its passes through the matrix unit. Hazards are counted in these.
    pub fn passes(self, gpu: Gpu) -> Option<u32> {
        use ElementType::{F32, F64};
        let at_first_rate = self.m / 2;
        let is_wide = self.has_formats && self.a.bits().max(self.b.bits()) == 8;
        Some(match (gpu.family(), self.a) {
            _ if matches!(self.kind, MatrixKind::Wmma | MatrixKind::Swmmac) => return None,
            (_, F64) if self.m == 4 => 4,
            (Family::Cdna4, F64) => 16,
            (Family::Cdna1 | Family::Cdna2, _) | (_, F32 | F64) => at_first_rate,
            _ if self.blocks > 1 || is_wide => at_first_rate,
            _ => at_first_rate / 2,
        })
    }

    /// The cycles for which it occupies a SIMD's matrix unit; `None` where they are not known.
    pub fn cycles(self, gpu: Gpu) -> Option<u32> {
        match gpu.family() {
            Family::Rdna3 => Some(if self.a.bits() == 4 { 16 } else { 32 }),
            _ => self.passes(gpu).map(|passes| 4 * passes),
        }
    }
}

impl fmt::Display for MatrixInstruction {
    /// The shape and types, as in `32×32×8 f16 → f32`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.blocks > 1 {
            write!(out, "{} blocks of ", self.blocks)?;
        }
        write!(out, "{}×{}×{} ", self.m, self.n, self.k)?;
        write!(out, "{}{}", if self.is_sparse() { "sparse " } else { "" }, self.a)?;
        if self.b != self.a {
            write!(out, " × {}", self.b)?;
        }
        write!(out, " → {}", self.accumulator)
    }
}

impl ElementType {
    pub fn name(self) -> &'static str {
        ELEMENT_TYPES[self as usize].1
    }

    pub fn bits(self) -> u32 {
        ELEMENT_TYPES[self as usize].2
    }

    fn from_name(name: &str) -> Option<Self> {
        ELEMENT_TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    fn from_format(field: u32) -> Option<Self> {
        [Self::Fp8, Self::Bf8, Self::Fp6, Self::Bf6, Self::Fp4].get(field as usize).copied()
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

const MATRIX_UNIT: OpcodeFlags =
    OpcodeFlags::MAI.union(OpcodeFlags::WMMA).union(OpcodeFlags::SWMMAC);

/// Each type with its name and bits, in the enum's order.
const ELEMENT_TYPES: [(ElementType, &str, u32); 14] = [
    (ElementType::F32, "f32", 32),
    (ElementType::F64, "f64", 64),
    (ElementType::Xf32, "xf32", 32),
    (ElementType::F16, "f16", 16),
    (ElementType::Bf16, "bf16", 16),
    (ElementType::Fp8, "fp8", 8),
    (ElementType::Bf8, "bf8", 8),
    (ElementType::Fp6, "fp6", 6),
    (ElementType::Bf6, "bf6", 6),
    (ElementType::Fp4, "fp4", 4),
    (ElementType::I32, "i32", 32),
    (ElementType::I8, "i8", 8),
    (ElementType::Iu8, "iu8", 8),
    (ElementType::Iu4, "iu4", 4),
];
