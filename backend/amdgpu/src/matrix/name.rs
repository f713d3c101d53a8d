//! Reads and writes the names of matrix instructions.
//!
//! The first MFMAs are spelt `v_mfma_f32_32x32x4f16`, with the number of blocks left unsaid, and
//! MIR keeps that spelling. From gfx942 on the mnemonic is `v_mfma_f32_32x32x4_2b_f16`.

use super::{ElementType, MatrixInstruction, MatrixKind};
use crate::{Family, Gpu};

const KINDS: [(MatrixKind, &str); 4] = [
    (MatrixKind::Mfma, "mfma"),
    (MatrixKind::Smfmac, "smfmac"),
    (MatrixKind::Wmma, "wmma"),
    (MatrixKind::Swmmac, "swmmac"),
];

impl MatrixInstruction {
    /// Reads a MIR opcode or a mnemonic, in either case, whether or not any GPU has it.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let mut parts = name.strip_prefix("v_")?.split('_').peekable();
        let kind = parts.next().and_then(|part| KINDS.iter().find(|kind| kind.1 == part))?.0;
        let is_scaled = parts.next_if(|part| part.starts_with("scale")).is_some();
        // `bf16f32` reads C as f32 and writes D as bf16.
        let accumulator = ElementType::from_name(&parts.next()?.replace("bf16f32", "bf16"))?;
        let (m, rest) = dimension(parts.next()?)?;
        let (n, rest) = dimension(rest.strip_prefix('x')?)?;
        let (k, attached_type) = dimension(rest.strip_prefix('x')?)?;
        let stated_blocks =
            parts.peek().and_then(|part| dimension(part)).filter(|part| part.1 == "b");
        parts.next_if(|_| stated_blocks.is_some());

        let input = if attached_type.is_empty() { parts.next()? } else { attached_type };
        let has_formats = input == "f8f6f4";
        let mut next_type =
            || parts.next_if(|part| input_type(part).is_some()).and_then(input_type);
        let a =
            if has_formats { next_type().unwrap_or(ElementType::Fp8) } else { input_type(input)? };
        let b = next_type().unwrap_or(a);

        let k_per_lane = match a {
            ElementType::F32 | ElementType::F64 => 1,
            ElementType::Bf16 if parts.next() == Some("1k") => 4,
            ElementType::Bf16 | ElementType::Xf32 => 2,
            _ => 4,
        };
        let blocks = match stated_blocks {
            Some((blocks, _)) => blocks,
            None if attached_type.is_empty() => 1,
            None => (64 * k_per_lane / (m * k)).max(1),
        };
        Some(Self { kind, accumulator, a, b, m, n, k, blocks, has_formats, is_scaled })
    }

    /// The name in this processor's assembly.
    pub fn mnemonic(self, gpu: Gpu) -> String {
        let Self { accumulator, a, b, m, n, k, blocks, .. } = self;
        let scale = if self.is_scaled { "_scale" } else { "" };
        let stem = format!("v_{}{scale}_{accumulator}_{m}x{n}x{k}", KINDS[self.kind as usize].1);
        if gpu.family() <= Family::Cdna2 {
            let fills_two_registers = a == ElementType::Bf16 && m * k * blocks == 256;
            return format!("{stem}{a}{}", if fills_two_registers { "_1k" } else { "" });
        }
        match a {
            _ if self.has_formats => format!("{stem}_f8f6f4"),
            _ if blocks > 1 => format!("{stem}_{blocks}b_{a}"),
            ElementType::Fp8 | ElementType::Bf8 => format!("{stem}_{a}_{b}"),
            _ => format!("{stem}_{a}"),
        }
    }
}

/// Splits off a leading number from 1 to 255.
fn dimension(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    let number: std::num::NonZeroU8 = text[..text.len() - rest.len()].parse().ok()?;
    Some((number.get().into(), rest))
}

fn input_type(name: &str) -> Option<ElementType> {
    match name {
        "f8" => Some(ElementType::Fp8),
        "f6" => Some(ElementType::Fp6),
        "f4" => Some(ElementType::Fp4),
        _ => ElementType::from_name(name),
    }
}
