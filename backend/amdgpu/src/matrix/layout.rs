//! The register, lane and bits of every element of a matrix.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::modifiers::Effects;
use super::placement::{self, Slot};
use super::{ElementType, MatrixInstruction, MatrixModifiers};
use crate::{Family, Gpu, Subtarget};

/// An operand of a matrix instruction. `K` is the index that says which elements a sparse A holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Matrix {
    A,
    B,
    C,
    D,
    K,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Layout {
    pub matrix: Matrix,
    /// `None` for the sparsity index.
    pub element: Option<ElementType>,
    pub blocks: u32,
    pub rows: u32,
    pub columns: u32,
    pub registers: u32,
    /// The width of a placement. In a sparse A and in K, four elements share one placement, which
    /// holds two values or their two indices.
    pub bits: u32,
    /// By block, row and column. On RDNA3 an element of A or B is in several lanes.
    pub placements: Vec<Placement>,
    /// What the modifiers do to this matrix, in sentences.
    pub notes: Vec<String>,
}

/// Where the instruction finds, or leaves, one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Placement {
    pub block: u32,
    pub row: u32,
    pub column: u32,
    pub lane: u32,
    /// Counted from the operand's first register.
    pub register: u32,
    /// The lowest bit. A 64-bit element, and some of 6 bits, run on into the next register.
    pub bit: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub negated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub absolute: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    #[error("No layouts are known for {0}. They are for gfx908 to gfx950, gfx11 and gfx120x.")]
    Gpu(Gpu),
    #[error("Only SMFMAC and SWMMAC instructions have a sparsity index. Ask for A, B, C or D.")]
    NotSparse,
    #[error("{name} is {value}, but here it can be at most {most}: {why}.")]
    Modifier { name: &'static str, value: u32, most: u32, why: &'static str },
}

impl Layout {
    pub fn is_known_for(gpu: Gpu) -> bool {
        gpu.has_agprs() || matches!(gpu.family(), Family::Rdna3 | Family::Rdna4)
    }

    /// Lays out one matrix of an instruction that [`MatrixInstruction::find`] found on the GPU.
    pub fn new(
        instruction: MatrixInstruction,
        subtarget: Subtarget,
        matrix: Matrix,
        modifiers: MatrixModifiers,
    ) -> Result<Layout, LayoutError> {
        if !Layout::is_known_for(subtarget.gpu) {
            return Err(LayoutError::Gpu(subtarget.gpu));
        }
        if matrix == Matrix::K && !instruction.is_sparse() {
            return Err(LayoutError::NotSparse);
        }
        let instruction = instruction.with_modifiers(modifiers);
        let storage = Storage::new(instruction, subtarget, matrix);
        let MatrixInstruction { m, n, k, blocks, .. } = instruction;
        let (rows, columns) = match matrix {
            Matrix::A | Matrix::K => (m, k),
            Matrix::B => (k, n),
            Matrix::C | Matrix::D => (m, n),
        };
        // Every lane holds as many elements as the one that ends with the last.
        let positions = storage.slot([blocks - 1, rows - 1, columns - 1]).position + 1;
        let used_bits = positions / storage.sharing * storage.stride;
        let (parts, part_bits) = match matrix {
            Matrix::K => (32 / used_bits, used_bits),
            _ => (storage.stride / storage.bits, storage.bits),
        };
        let effects = Effects::new(instruction, subtarget.gpu, matrix, parts, modifiers)?;

        let mut placements = Vec::new();
        for index in 0..blocks * rows * columns {
            let (block, row, column) =
                (index / (rows * columns), index / columns % rows, index % columns);
            let slot = storage.slot([effects.source_block(block), row, column]);
            let offset =
                slot.position / storage.sharing * storage.stride + effects.part * part_bits;
            placements.extend((0..storage.copies).map(|copy| Placement {
                block,
                row,
                column,
                lane: effects.source_lane(slot.lane) + 16 * copy,
                register: offset / 32,
                bit: offset % 32,
                negated: effects.negated[usize::from(offset % 32 >= 16)],
                absolute: effects.absolute,
            }));
        }
        Ok(Layout {
            matrix,
            element: storage.element,
            blocks,
            rows,
            columns,
            registers: used_bits.div_ceil(32),
            bits: storage.bits,
            placements,
            notes: effects.notes,
        })
    }
}

impl MatrixInstruction {
    /// Applies the formats in `cbsz` and `blgp`. A 0 keeps the format that a MIR opcode names.
    pub fn with_modifiers(self, modifiers: MatrixModifiers) -> Self {
        let chosen = self.with_formats(modifiers.cbsz, modifiers.blgp);
        let a = if modifiers.cbsz == 0 { self.a } else { chosen.a };
        let b = if modifiers.blgp == 0 { self.b } else { chosen.b };
        Self { a, b, ..self }
    }
}

impl Matrix {
    /// Whether this matrix's bit is set in a field with one bit each for A, B and C.
    pub(super) fn is_chosen_by(self, field: u32) -> bool {
        matches!(self, Matrix::A | Matrix::B | Matrix::C) && field >> self as u32 & 1 == 1
    }
}

impl FromStr for Matrix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Matrix, Self::Err> {
        let all = [Matrix::A, Matrix::B, Matrix::C, Matrix::D, Matrix::K];
        let found = all.into_iter().find(|matrix| matrix.to_string().eq_ignore_ascii_case(text));
        found.ok_or("the matrix is one of A, B, C, D and K")
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

/// How one operand packs its elements.
struct Storage {
    instruction: MatrixInstruction,
    subtarget: Subtarget,
    matrix: Matrix,
    element: Option<ElementType>,
    /// How many elements share a placement.
    sharing: u32,
    bits: u32,
    /// The bits from one placement to the next.
    stride: u32,
    copies: u32,
}

impl Storage {
    fn new(instruction: MatrixInstruction, subtarget: Subtarget, matrix: Matrix) -> Storage {
        let MatrixInstruction { a, b, accumulator, .. } = instruction;
        let (element, sharing, bits) = match matrix {
            Matrix::A if instruction.is_sparse() => (Some(a), 4, 2 * a.bits()),
            Matrix::A => (Some(a), 1, a.bits()),
            Matrix::B => (Some(b), 1, b.bits()),
            Matrix::C | Matrix::D => (Some(accumulator), 1, accumulator.bits()),
            Matrix::K => (None, 4, 4),
        };
        let (stride, copies) = match (subtarget.gpu.family(), matrix) {
            (Family::Rdna3, Matrix::C | Matrix::D) => (32, 1),
            (Family::Rdna3, _) => (bits, subtarget.wave_size.lanes() / 16),
            _ => (bits, 1),
        };
        Storage { instruction, subtarget, matrix, element, sharing, bits, stride, copies }
    }

    fn slot(&self, [block, row, column]: [u32; 3]) -> Slot {
        let Storage { instruction, subtarget, .. } = *self;
        let a_bits = instruction.a.bits() / if instruction.is_sparse() { 2 } else { 1 };
        match self.matrix {
            // An index is in the same lane as the elements that it describes.
            Matrix::A | Matrix::K => {
                placement::input(instruction, subtarget, a_bits, [block, row, column])
            }
            Matrix::B => placement::input(instruction, subtarget, self.bits, [block, column, row]),
            Matrix::C | Matrix::D => {
                placement::accumulator(instruction, subtarget, [block, row, column])
            }
        }
    }
}
