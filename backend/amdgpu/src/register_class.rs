//! LLVM 22's register classes.

use std::fmt;
use std::ops::Range;

use crate::name_index::NameIndex;
use crate::register_run::Run;
use crate::{PhysicalRegister, RegisterFile};

/// A set of registers that a virtual register or an operand may be given. Classes that LLVM does
/// not derive from others have constants, such as `RegisterClass::VREG_64_ALIGN2`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegisterClass(pub(crate) u16);

impl RegisterClass {
    /// Every class, each before its sub-classes.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self)
    }

    /// Reads MIR's spelling. A class that only older releases have gives the nearest of LLVM 22.
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.position(name).map(Self).or_else(|| Self::from_dropped_name(name))
    }

    pub fn name(self) -> &'static str {
        NAMES.name(self.0)
    }

    /// The size of its registers. It is 1 for `vreg_1` and `scc_class`.
    pub fn bits(self) -> u32 {
        self.facts().bits.into()
    }

    /// Whether it has registers of `file`.
    pub fn allows(self, file: RegisterFile) -> bool {
        // It has no members, as it is lowered before allocation, but LLVM counts it as a VGPR.
        (self == Self::VREG_1 && file == RegisterFile::Vgpr)
            || self.runs().iter().any(|run| run.file == file)
    }

    /// The step between the numbers at which its SGPRs, VGPRs or AGPRs may start.
    pub fn alignment(self) -> u16 {
        let is_numbered = |run: &&Run| run.file <= RegisterFile::Agpr && run.first != run.last;
        self.runs().iter().filter(is_numbered).map(|run| run.step / 2).min().unwrap_or(1)
    }

    /// Whether `register` is a member. How many of the members a GPU has is another matter.
    pub fn contains(self, register: PhysicalRegister) -> bool {
        self.runs().iter().any(|run| run.contains(register))
    }

    /// Whether a virtual register can have this class. The others only describe operands.
    pub fn is_allocatable(self) -> bool {
        self.facts().allocatable
    }

    /// Whether `other` is this class or a part of it.
    pub fn has_sub_class(self, other: Self) -> bool {
        let word = self.sub_class_words().nth(usize::from(other.0 / 64));
        word.is_some_and(|word| word >> (other.0 % 64) & 1 == 1)
    }

    /// The largest class that is a part of both.
    pub fn common_sub_class(self, other: Self) -> Option<Self> {
        let common = self.sub_class_words().zip(other.sub_class_words()).map(|(a, b)| a & b);
        let (word, index) = common.zip(0u16..).find(|&(word, _)| word != 0)?;
        Some(Self(index * 64 + word.trailing_zeros() as u16))
    }

    /// The largest part of it that a virtual register can have as its class.
    pub fn allocatable_sub_class(self) -> Option<Self> {
        (self.0..NAMES.len()).map(Self).find(|&sub| sub.is_allocatable() && self.has_sub_class(sub))
    }

    fn from_dropped_name(name: &str) -> Option<Self> {
        match name {
            "vgpr_lo16" | "vgpr_hi16" => Some(Self::VGPR_16),
            "sreg_1" => Some(Self::SREG_64),
            "sreg_1_xexec" => Some(Self::SREG_64_XEXEC),
            "m0_class" | "sreg_32_xm0_xexec_hi" => Some(Self::SREG_32),
            "m0_class_lo16" => Some(Self::SREG_LO16),
            "lds_direct_class" => Some(Self::SREGORLDS_32),
            _ if name.starts_with("sreg_lo16_") => Some(Self::SREG_LO16),
            // Derived classes come and go with every release, and start with what they narrow.
            _ => {
                let end = ["_with_", "_and_"].iter().filter_map(|word| name.find(word)).min()?;
                Self::from_name(&name[..end])
            }
        }
    }

    fn facts(self) -> &'static ClassFacts {
        &CLASSES[usize::from(self.0)]
    }

    fn runs(self) -> &'static [Run] {
        let runs = &self.facts().runs;
        &RUNS[runs.start.into()..runs.end.into()]
    }

    /// A bit for each class.
    fn sub_class_words(self) -> impl Iterator<Item = u64> {
        let count = CLASSES.len().div_ceil(64);
        SUB_CLASSES[usize::from(self.0) * count..][..count].iter().map(|w| u64::from_le_bytes(*w))
    }
}

impl fmt::Display for RegisterClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for RegisterClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

struct ClassFacts {
    bits: u16,
    allocatable: bool,
    runs: Range<u16>,
}

include!(concat!(env!("OUT_DIR"), "/register_classes.rs"));

#[cfg(test)]
mod tests {
    use super::*;

    fn has(class: RegisterClass, register: &str) -> bool {
        class.contains(PhysicalRegister::from_name(register).unwrap())
    }

    #[test]
    fn every_class_is_found_by_its_name() {
        assert!(RegisterClass::all().all(|c| RegisterClass::from_name(c.name()) == Some(c)));
        assert_eq!(RegisterClass::from_name("gpr64"), None);
    }

    #[test]
    fn dropped_classes_give_the_nearest() {
        assert_eq!(RegisterClass::from_name("vgpr_lo16"), Some(RegisterClass::VGPR_16));
        let derived = RegisterClass::from_name("vreg_96_with_sub9_in_nothing_and_av_96");
        assert_eq!(derived, Some(RegisterClass::VREG_96));
    }

    #[test]
    fn members_follow_size_file_and_alignment() {
        assert!(has(RegisterClass::VREG_64, "vgpr1_vgpr2"));
        assert!(!has(RegisterClass::VREG_64_ALIGN2, "vgpr1_vgpr2"));
        assert!(!has(RegisterClass::VREG_64, "vgpr1"));
        assert!(has(RegisterClass::VGPR_16, "vgpr3_hi16"));
        assert!(has(RegisterClass::SREG_32, "m0") && !has(RegisterClass::SREG_32_XM0, "m0"));
        assert_eq!(RegisterClass::SGPR_128.alignment(), 4);
        assert_eq!(RegisterClass::AV_512_ALIGN2.alignment(), 2);
        assert!(RegisterClass::AV_32.allows(RegisterFile::Agpr));
        assert!(!RegisterClass::VGPR_32.allows(RegisterFile::Agpr));
    }

    #[test]
    fn the_common_sub_class_keeps_both_constraints() {
        let common = RegisterClass::AV_128_ALIGN2.common_sub_class(RegisterClass::VREG_128);
        assert_eq!(common, Some(RegisterClass::VREG_128_ALIGN2));
        assert_eq!(RegisterClass::VGPR_32.common_sub_class(RegisterClass::SREG_32), None);
        assert!(RegisterClass::VS_32.has_sub_class(RegisterClass::SGPR_32));
        assert_eq!(RegisterClass::VS_32.allocatable_sub_class(), Some(RegisterClass::VGPR_32));
    }
}
