//! How an instruction's modifier fields move or change the elements of one matrix.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ElementType, LayoutError, Matrix, MatrixInstruction, MatrixKind};
use crate::{Family, Gpu};

/// The fields of an instruction's encoding. Each matrix looks only at those that bear on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MatrixModifiers {
    pub cbsz: u32,
    pub abid: u32,
    pub blgp: u32,
    /// On RDNA4's sparse instructions, LLVM calls this `index_key`.
    pub opsel: u32,
    /// One bit each for A, B and C.
    pub neg: u32,
    pub neg_hi: u32,
}

/// What the modifiers do to one matrix.
#[derive(Default)]
pub(super) struct Effects {
    /// Blocks share A in groups of `1 << cbsz`, and take it from block `abid` of the group.
    cbsz: u32,
    abid: u32,
    blgp: u32,
    /// Which part of the register is used, for a matrix that fills only a part.
    pub part: u32,
    /// For elements in the low and in the high half of a register.
    pub negated: [bool; 2],
    pub absolute: bool,
    /// The same in words.
    pub notes: Vec<String>,
}

impl Effects {
    /// `parts` is how many times the matrix would fit into its registers.
    pub fn new(
        instruction: MatrixInstruction,
        gpu: Gpu,
        matrix: Matrix,
        parts: u32,
        modifiers: MatrixModifiers,
    ) -> Result<Effects, LayoutError> {
        let mut effects = Effects::default();
        match instruction.kind {
            MatrixKind::Mfma if instruction.has_formats => check_format(matrix, modifiers)?,
            MatrixKind::Mfma => effects.read_mfma(instruction, gpu, matrix, modifiers)?,
            MatrixKind::Smfmac if matrix == Matrix::K => {
                effects.read_index_set(parts, modifiers)?
            }
            MatrixKind::Smfmac => {}
            MatrixKind::Wmma | MatrixKind::Swmmac => {
                effects.read_opsel(matrix, parts, modifiers.opsel)?;
                effects.read_neg(instruction, matrix, modifiers)?;
            }
        }
        Ok(effects)
    }

    /// The block whose A this block reads.
    pub fn source_block(&self, block: u32) -> u32 {
        (block >> self.cbsz << self.cbsz) + self.abid
    }

    /// The lane whose B this lane reads.
    pub fn source_lane(&self, lane: u32) -> u32 {
        match self.blgp {
            0 => lane,
            half @ (1 | 2) => lane % 32 + 32 * (half - 1),
            3 => (lane + 16) % 64,
            quarter => lane % 16 + 16 * (quarter - 4),
        }
    }

    fn read_mfma(
        &mut self,
        instruction: MatrixInstruction,
        gpu: Gpu,
        matrix: Matrix,
        MatrixModifiers { cbsz, abid, blgp, .. }: MatrixModifiers,
    ) -> Result<(), LayoutError> {
        let is_early = gpu.family() <= Family::Cdna2;
        if instruction.a == ElementType::F64 {
            at_most("blgp", blgp, 7, "it has three bits")?;
            if !is_early && matrix.is_chosen_by(blgp) {
                self.negated = [true; 2];
                self.notes.push(format!("blgp {blgp} negates {matrix}."));
            }
        } else if matrix == Matrix::A {
            at_most("cbsz", cbsz, instruction.blocks.ilog2(), "2^cbsz blocks share one A")?;
            at_most("abid", abid, (1 << cbsz) - 1, "it picks one of 2^cbsz blocks")?;
            (self.cbsz, self.abid) = (cbsz, abid);
            if cbsz > 0 {
                let size = 1 << cbsz;
                self.notes.push(format!("Each group of {size} blocks reads its block {abid}."));
            }
        } else if matrix == Matrix::B && blgp > 0 {
            if !is_early && instruction.blocks == 1 && instruction.a != ElementType::F32 {
                at_most("blgp", blgp, 0, "it has no documented effect on this instruction")?;
            }
            at_most("blgp", blgp, 7, "it has three bits")?;
            self.blgp = blgp;
            self.notes.push(match (self.source_lane(0), self.source_lane(63)) {
                _ if blgp == 3 => "blgp 3: each lane reads the lane 16 above it.".to_owned(),
                (first, last) => format!("blgp {blgp}: all lanes read lanes {first} to {last}."),
            });
        }
        Ok(())
    }

    fn read_index_set(
        &mut self,
        parts: u32,
        modifiers: MatrixModifiers,
    ) -> Result<(), LayoutError> {
        at_most("cbsz", modifiers.cbsz, 7, "it has three bits")?;
        at_most("abid", modifiers.abid, 15, "it has four bits")?;
        if modifiers.cbsz.is_multiple_of(4) {
            self.part = modifiers.abid % parts;
        }
        if parts > 1 {
            let part = self.part;
            self.notes
                .push(format!("This is set {part} of {parts}. abid picks it while cbsz is 0."));
        }
        Ok(())
    }

    fn read_opsel(&mut self, matrix: Matrix, parts: u32, opsel: u32) -> Result<(), LayoutError> {
        if matrix == Matrix::K {
            at_most("opsel", opsel, parts - 1, "it picks one of the register's sets of indices")?;
            self.part = opsel;
        } else if parts > 1 {
            at_most("opsel", opsel, 7, "it has three bits")?;
            self.part = opsel >> 2;
        }
        if parts > 1 {
            self.notes.push(format!("opsel picks part {} of the register's {parts}.", self.part));
        }
        Ok(())
    }

    fn read_neg(
        &mut self,
        instruction: MatrixInstruction,
        matrix: Matrix,
        modifiers: MatrixModifiers,
    ) -> Result<(), LayoutError> {
        at_most("neg", modifiers.neg, 7, "it has three bits")?;
        at_most("neg_hi", modifiers.neg_hi, 7, "it has three bits")?;
        let [low, high] = [modifiers.neg, modifiers.neg_hi].map(|bits| matrix.is_chosen_by(bits));
        let is_integer = instruction.accumulator == ElementType::I32;
        match matrix {
            Matrix::A | Matrix::B if is_integer => {
                let (sign, bit) = if low { ("signed", "set") } else { ("unsigned", "clear") };
                self.notes.push(format!("{matrix} is {sign}, because its neg bit is {bit}."));
            }
            Matrix::A if instruction.is_sparse() && instruction.a.bits() == 16 && low != high => {
                let which = if low { "first" } else { "second" };
                self.notes.push(format!("The {which} of each two stored elements is negated."));
            }
            Matrix::A | Matrix::B if instruction.a.bits() == 16 => self.negated = [low, high],
            Matrix::C if !is_integer && !instruction.is_sparse() => {
                (self.negated, self.absolute) = ([low; 2], high);
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_format(matrix: Matrix, modifiers: MatrixModifiers) -> Result<(), LayoutError> {
    let formats = "0 to 4 choose fp8, bf8, fp6, bf6 and fp4";
    match matrix {
        Matrix::A => at_most("cbsz", modifiers.cbsz, 4, formats),
        Matrix::B => at_most("blgp", modifiers.blgp, 4, formats),
        _ => Ok(()),
    }
}

fn at_most(
    name: &'static str,
    value: u32,
    most: u32,
    why: &'static str,
) -> Result<(), LayoutError> {
    if value > most { Err(LayoutError::Modifier { name, value, most, why }) } else { Ok(()) }
}
