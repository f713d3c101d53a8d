//! What LLVM 22 knows about each opcode that MIR can name.

mod flags;
mod operand;
mod spelling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

pub use flags::OpcodeFlags;
pub use operand::{HardwareMode, OperandFacts, OperandName, OperandType, ValueType};

use crate::name_index::NameIndex;
use crate::{PhysicalRegister, RegisterFile};

/// A generic, pseudo or image opcode. Each has a constant of its own name, such as
/// `Opcode::V_MOV_B32_e32`, except in the `IMAGE_`, `TBUFFER_` and `V_DUAL_` families.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opcode(pub(crate) u16);

impl Opcode {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    /// Reads LLVM 22's name.
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.position(name).map(Self)
    }

    /// Also reads the names of LLVM 12 to 21, and of encodings for one family of GPUs. The
    /// operands written after such a name may differ from [`Self::operands`].
    pub fn from_any_release(name: &str) -> Option<Self> {
        Self::from_name(name).or_else(|| spelling::find_renamed(name))
    }

    pub fn name(self) -> &'static str {
        NAMES.name(self.0)
    }

    pub fn flags(self) -> OpcodeFlags {
        self.kind().flags
    }

    /// Whether it has any of `flags`.
    pub fn has(self, flags: OpcodeFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// How many of its operands are results. They come first.
    pub fn explicit_defs(self) -> usize {
        self.kind().explicit_defs.into()
    }

    /// Its explicit operands. A `VARIADIC` opcode may be given more.
    pub fn operands(self) -> &'static [OperandFacts] {
        let [_, _, low, high, count, ..] = self.record();
        &OPERANDS[u16::from_le_bytes([low, high]).into()..][..count.into()]
    }

    pub fn operand_index(self, name: OperandName) -> Option<usize> {
        self.operands().iter().position(|operand| operand.name() == Some(name))
    }

    pub fn implicit_uses(self) -> &'static [PhysicalRegister] {
        implicit_registers(&self.kind().implicit_uses)
    }

    pub fn implicit_defs(self) -> &'static [PhysicalRegister] {
        implicit_registers(&self.kind().implicit_defs)
    }

    /// Whether the processor can encode it, in either wave size. Opcodes that are lowered before
    /// encoding exist everywhere. For GFX6 and GFX7 this only knows the encoding family.
    pub fn exists_on(self, gpu_name: &str) -> bool {
        let [.., processors, _] = self.record();
        is_in_set(gpu_name, processors)
    }

    /// Whether the processor's encoding family has it, which is all that LLVM's passes ask.
    pub fn exists_in_family_of(self, gpu_name: &str) -> bool {
        let [.., families] = self.record();
        is_in_set(gpu_name, families)
    }

    /// The opcode that takes src0 and src1 the other way round, as `V_SUBREV` does for `V_SUB`.
    pub fn reversed(self) -> Option<Self> {
        self.related(&REVERSED)
    }

    /// The 32-bit encoding of an `_e64` opcode.
    pub fn e32(self) -> Option<Self> {
        self.related(&E32)
    }

    /// The 64-bit encoding of an `_e32` opcode.
    pub fn e64(self) -> Option<Self> {
        self.related(&E64)
    }

    /// For an MFMA or WMMA whose accumulator is tied, the form with an early-clobber result.
    pub fn untied_form(self) -> Option<Self> {
        self.related(&UNTIED)
    }

    /// For a three-address WMMA, the form whose accumulator is tied.
    pub fn tied_form(self) -> Option<Self> {
        self.related(&TIED)
    }

    /// For an MFMA that accumulates in VGPRs, the form that accumulates in AGPRs.
    pub fn agpr_form(self) -> Option<Self> {
        self.related(&AGPR)
    }

    fn related(self, sorted_pairs: &[[u16; 2]]) -> Option<Self> {
        let position = sorted_pairs.binary_search_by_key(&self.0, |pair| pair[0]).ok()?;
        Some(Self(sorted_pairs[position][1]))
    }

    /// Its kind (two bytes), first operand (two bytes), operand count and two sets of processors.
    fn record(self) -> [u8; 7] {
        RECORDS[usize::from(self.0)]
    }

    fn kind(self) -> &'static Kind {
        let [low, high, ..] = self.record();
        &KINDS[usize::from(u16::from_le_bytes([low, high]))]
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// What many opcodes have in common.
struct Kind {
    explicit_defs: u8,
    flags: OpcodeFlags,
    implicit_defs: Range<u16>,
    implicit_uses: Range<u16>,
}

fn is_in_set(gpu_name: &str, set: u8) -> bool {
    operand::processor_number(gpu_name)
        .is_some_and(|processor| PROCESSOR_SETS[usize::from(set)] >> processor & 1 == 1)
}

fn implicit_registers(range: &Range<u16>) -> &'static [PhysicalRegister] {
    &IMPLICIT_REGISTERS[range.start.into()..range.end.into()]
}

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
