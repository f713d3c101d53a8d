//! Physical registers and sub-register indices, read from their names by rule.
//!
//! The smallest thing that can be written on its own is a 16-bit half, so everything here is a
//! run of consecutive halves.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

/// A set of 16-bit halves within one register of up to 1,024 bits. Bit `2n` is the low half of
/// its `n`th 32-bit register, and bit `2n + 1` the high half.
pub type Lanes = u64;

/// The number of 32-bit registers that `lanes` touches.
pub const fn count_registers(lanes: Lanes) -> u32 {
    ((lanes | lanes >> 1) & 0x5555_5555_5555_5555).count_ones()
}

/// The lowest `halves` lanes, or all of them from 64 up.
pub const fn lowest_lanes(halves: u32) -> Lanes {
    if halves >= Lanes::BITS { Lanes::MAX } else { (1 << halves) - 1 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RegisterFile {
    Sgpr,
    Vgpr,
    Agpr,
    /// The trap handler's temporaries.
    Ttmp,
    /// `vcc`, `exec`, `m0`, `scc` and the others that have a name instead of a number.
    Special,
}

impl RegisterFile {
    pub const ALL: [Self; 5] = [Self::Sgpr, Self::Vgpr, Self::Agpr, Self::Ttmp, Self::Special];

    /// How many 32-bit registers of this file LLVM has names for, over all GPUs.
    pub const fn size(self) -> u16 {
        match self {
            Self::Sgpr => 106,
            Self::Vgpr => 1024,
            Self::Agpr => 256,
            Self::Ttmp => 16,
            Self::Special => SPECIAL_FILE_SIZE,
        }
    }

    /// The file's name in lower case, which also starts the names of its numbered registers.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sgpr => "sgpr",
            Self::Vgpr => "vgpr",
            Self::Agpr => "agpr",
            Self::Ttmp => "ttmp",
            Self::Special => "special",
        }
    }
}

/// A physical register: a 16-bit half, a 32-bit register or a tuple.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PhysicalRegister {
    file: RegisterFile,
    first_half: u16,
    halves: u8,
}

impl PhysicalRegister {
    pub const VCC: Self = Self::special(0, 2);
    pub const VCC_LO: Self = Self::special(0, 1);
    pub const VCC_HI: Self = Self::special(1, 1);
    pub const EXEC: Self = Self::special(2, 2);
    pub const EXEC_LO: Self = Self::special(2, 1);
    pub const EXEC_HI: Self = Self::special(3, 1);
    pub const M0: Self = Self::special(4, 1);
    pub const SCC: Self = Self::special(5, 1);
    pub const MODE: Self = Self::special(6, 1);
    pub const LDS_DIRECT: Self = Self::special(7, 1);
    pub const FLAT_SCR: Self = Self::special(8, 2);
    pub const SGPR_NULL: Self = Self::special(10, 1);

    /// The `count` 32-bit registers from number `index` up.
    pub const fn new(file: RegisterFile, index: u16, count: u8) -> Self {
        Self { file, first_half: index * 2, halves: count * 2 }
    }

    const fn special(index: u16, count: u8) -> Self {
        Self::new(RegisterFile::Special, index, count)
    }

    /// Reads MIR's spelling without the `$`: `vgpr3`, `sgpr0_sgpr1`, `vgpr0_hi16`, `vcc_lo`.
    pub fn from_name(name: &str) -> Option<Self> {
        let (name, half) = split_half(name);
        let file = match name.as_bytes() {
            [b'v', b'g', b'p', b'r', ..] => RegisterFile::Vgpr,
            [b's', b'g', b'p', b'r', b'0'..=b'9', ..] => RegisterFile::Sgpr,
            [b'a', b'g', b'p', b'r', ..] => RegisterFile::Agpr,
            [b't', b't', b'm', b'p', ..] => RegisterFile::Ttmp,
            _ => RegisterFile::Special,
        };
        let whole = if file == RegisterFile::Special {
            SPECIAL_NAMES.iter().find(|(known, _)| *known == name)?.1
        } else {
            let (index, count) = read_run(name, file.name(), file.size())?;
            Self::new(file, index, count)
        };
        match half {
            None => Some(whole),
            Some(half) if whole.halves == 2 => whole.sub_register(half),
            Some(_) => None,
        }
    }

    pub const fn file(self) -> RegisterFile {
        self.file
    }

    /// The number of the first 32-bit register.
    pub const fn index(self) -> u16 {
        self.first_half / 2
    }

    /// How many 32-bit registers it touches.
    pub const fn count(self) -> u8 {
        self.halves.div_ceil(2)
    }

    pub const fn bits(self) -> u32 {
        self.halves as u32 * 16
    }

    /// The numbers of the 32-bit registers that it touches.
    pub const fn indices(self) -> Range<u16> {
        self.index()..self.index() + self.count() as u16
    }

    /// Its 16-bit halves, counted from the start of the file.
    pub const fn halves(self) -> Range<u16> {
        self.first_half..self.first_half + self.halves as u16
    }

    /// The halves that it takes of each 32-bit register that it touches.
    pub const fn lanes_of_each(self) -> Lanes {
        if self.halves == 1 { 1 << (self.first_half % 2) } else { 0b11 }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (ours, theirs) = (self.halves(), other.halves());
        self.file == other.file && ours.start < theirs.end && theirs.start < ours.end
    }

    pub fn contains(self, other: Self) -> bool {
        let (ours, theirs) = (self.halves(), other.halves());
        self.file == other.file && ours.start <= theirs.start && theirs.end <= ours.end
    }

    /// The part that `index` selects, if the register has it.
    pub fn sub_register(self, index: SubRegister) -> Option<Self> {
        (index.first_half + index.halves <= self.halves).then_some(Self {
            file: self.file,
            first_half: self.first_half + u16::from(index.first_half),
            halves: index.halves,
        })
    }

    /// The assembler's short spelling, such as `v[4:7]`, for messages and labels.
    pub fn short_name(self) -> String {
        let prefix = match self.file {
            RegisterFile::Special => return self.to_string(),
            RegisterFile::Ttmp => "ttmp",
            file => &file.name()[..1],
        };
        let first = self.index();
        match (self.halves, self.first_half % 2) {
            (1, 0) => format!("{prefix}{first}.l"),
            (1, _) => format!("{prefix}{first}.h"),
            (2, _) => format!("{prefix}{first}"),
            _ => format!("{prefix}[{first}:{}]", self.indices().end - 1),
        }
    }
}

/// MIR's spelling, without the `$`.
impl fmt::Display for PhysicalRegister {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file == RegisterFile::Special {
            let whole = Self::special(self.index(), self.count());
            match SPECIAL_NAMES.iter().find(|(_, known)| *known == whole) {
                Some((name, _)) => out.write_str(name)?,
                None => write_run(out, self.file.name(), self.indices())?,
            }
        } else {
            write_run(out, self.file.name(), self.indices())?;
        }
        match self.halves {
            1 => write!(out, "_{}", HALF_NAMES[usize::from(self.first_half % 2)]),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for PhysicalRegister {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "${self}")
    }
}

/// A sub-register index: `sub1`, `sub2_sub3`, `lo16`, `sub1_hi16`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SubRegister {
    first_half: u8,
    halves: u8,
}

impl SubRegister {
    pub const LO16: Self = Self { first_half: 0, halves: 1 };
    pub const HI16: Self = Self { first_half: 1, halves: 1 };

    /// The `count` 32-bit registers from `sub{index}` up.
    pub const fn new(index: u8, count: u8) -> Self {
        Self { first_half: index * 2, halves: count * 2 }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "lo16" => return Some(Self::LO16),
            "hi16" => return Some(Self::HI16),
            _ => {}
        }
        let (name, half) = split_half(name);
        let (index, count) = read_run(name, "sub", u16::from(LARGEST_TUPLE))?;
        let whole = Self::new(index as u8, count);
        match half {
            None => Some(whole),
            Some(half) if count == 1 => whole.compose(half),
            Some(_) => None,
        }
    }

    /// The first 32-bit register that it touches.
    pub const fn index(self) -> u8 {
        self.first_half / 2
    }

    /// How many 32-bit registers it touches.
    pub const fn count(self) -> u8 {
        self.halves.div_ceil(2)
    }

    pub const fn bits(self) -> u32 {
        self.halves as u32 * 16
    }

    pub const fn lanes(self) -> Lanes {
        lowest_lanes(self.halves as u32) << self.first_half
    }

    /// The index that selects `inner` of what this one selects, if it lies within.
    pub fn compose(self, inner: Self) -> Option<Self> {
        (inner.first_half + inner.halves <= self.halves)
            .then_some(Self { first_half: self.first_half + inner.first_half, ..inner })
    }
}

impl fmt::Display for SubRegister {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (index, half) = (self.index(), HALF_NAMES[usize::from(self.first_half % 2)]);
        match self.halves {
            1 if index == 0 => out.write_str(half),
            1 => write!(out, "sub{index}_{half}"),
            _ => write_run(out, "sub", u16::from(index)..u16::from(index + self.count())),
        }
    }
}

impl fmt::Debug for SubRegister {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

const LARGEST_TUPLE: u8 = 32;
const HALF_NAMES: [&str; 2] = ["lo16", "hi16"];
const SPECIAL_FILE_SIZE: u16 = 48;

/// The numbers are ours. They only have to make `vcc` overlap `vcc_lo` and nothing else.
const SPECIAL_NAMES: &[(&str, PhysicalRegister)] = &[
    ("exec", PhysicalRegister::EXEC),
    ("mode", PhysicalRegister::MODE),
    ("scc", PhysicalRegister::SCC),
    ("vcc", PhysicalRegister::VCC),
    ("m0", PhysicalRegister::M0),
    ("flat_scr", PhysicalRegister::FLAT_SCR),
    ("vcc_lo", PhysicalRegister::VCC_LO),
    ("vcc_hi", PhysicalRegister::VCC_HI),
    ("exec_lo", PhysicalRegister::EXEC_LO),
    ("exec_hi", PhysicalRegister::EXEC_HI),
    ("lds_direct", PhysicalRegister::LDS_DIRECT),
    ("flat_scr_lo", PhysicalRegister::special(8, 1)),
    ("flat_scr_hi", PhysicalRegister::special(9, 1)),
    ("sgpr_null", PhysicalRegister::SGPR_NULL),
    ("sgpr_null_hi", PhysicalRegister::special(11, 1)),
    ("sgpr_null64", PhysicalRegister::special(10, 2)),
    ("sgpr_null128", PhysicalRegister::special(10, 4)),
    ("sgpr_null256", PhysicalRegister::special(10, 8)),
    ("xnack_mask", PhysicalRegister::special(18, 2)),
    ("xnack_mask_lo", PhysicalRegister::special(18, 1)),
    ("xnack_mask_hi", PhysicalRegister::special(19, 1)),
    ("tba", PhysicalRegister::special(20, 2)),
    ("tba_lo", PhysicalRegister::special(20, 1)),
    ("tba_hi", PhysicalRegister::special(21, 1)),
    ("tma", PhysicalRegister::special(22, 2)),
    ("tma_lo", PhysicalRegister::special(22, 1)),
    ("tma_hi", PhysicalRegister::special(23, 1)),
    ("src_shared_base", PhysicalRegister::special(24, 2)),
    ("src_shared_base_lo", PhysicalRegister::special(24, 1)),
    ("src_shared_limit", PhysicalRegister::special(26, 2)),
    ("src_shared_limit_lo", PhysicalRegister::special(26, 1)),
    ("src_private_base", PhysicalRegister::special(28, 2)),
    ("src_private_base_lo", PhysicalRegister::special(28, 1)),
    ("src_private_limit", PhysicalRegister::special(30, 2)),
    ("src_private_limit_lo", PhysicalRegister::special(30, 1)),
    ("src_flat_scratch_base", PhysicalRegister::special(32, 2)),
    ("src_flat_scratch_base_lo", PhysicalRegister::special(32, 1)),
    ("src_flat_scratch_base_hi", PhysicalRegister::special(33, 1)),
    ("src_pops_exiting_wave_id", PhysicalRegister::special(34, 1)),
    ("src_vccz", PhysicalRegister::special(35, 1)),
    ("src_execz", PhysicalRegister::special(36, 1)),
    ("src_scc", PhysicalRegister::special(37, 1)),
    ("pc_reg", PhysicalRegister::special(38, 2)),
    ("private_rsrc_reg", PhysicalRegister::special(40, 4)),
    ("fp_reg", PhysicalRegister::special(44, 1)),
    ("sp_reg", PhysicalRegister::special(45, 1)),
    ("asynccnt", PhysicalRegister::special(46, 1)),
    ("tensorcnt", PhysicalRegister::special(47, 1)),
];

fn split_half(name: &str) -> (&str, Option<SubRegister>) {
    if let Some(whole) = name.strip_suffix("_lo16") {
        (whole, Some(SubRegister::LO16))
    } else if let Some(whole) = name.strip_suffix("_hi16") {
        (whole, Some(SubRegister::HI16))
    } else {
        (name, None)
    }
}

/// Reads `{prefix}4_{prefix}5_{prefix}6` as (4, 3). The numbers must be below `limit`.
fn read_run(name: &str, prefix: &str, limit: u16) -> Option<(u16, u8)> {
    let mut rest = name.as_bytes();
    let (mut first, mut count) = (0, 0);
    loop {
        rest = rest.strip_prefix(prefix.as_bytes())?;
        let digits = rest.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
        let number = rest[..digits].iter().fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'));
        if count == 0 {
            first = number;
        }
        if digits == 0 || number >= limit || number != first + u16::from(count) {
            return None;
        }
        count += 1;
        match &rest[digits..] {
            [] => return Some((first, count)),
            [b'_', more @ ..] if count < LARGEST_TUPLE => rest = more,
            _ => return None,
        }
    }
}

fn write_run(out: &mut fmt::Formatter<'_>, prefix: &str, numbers: Range<u16>) -> fmt::Result {
    for number in numbers.clone() {
        let separator = if number == numbers.start { "" } else { "_" };
        write!(out, "{separator}{prefix}{number}")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn register(name: &str) -> PhysicalRegister {
        PhysicalRegister::from_name(name).unwrap()
    }

    #[test]
    fn names_print_as_they_were_read() {
        let numbered = ["vgpr1023", "sgpr4_sgpr5", "agpr9_agpr10_agpr11", "vgpr7_hi16", "ttmp7"];
        let special = SPECIAL_NAMES.iter().map(|(name, _)| *name).chain(["vcc_hi_lo16"]);
        for name in special.chain(numbered) {
            assert_eq!(register(name).to_string(), name);
        }
        for name in ["sub31", "sub2_sub3_sub4", "lo16", "hi16", "sub3_hi16"] {
            assert_eq!(SubRegister::from_name(name).unwrap().to_string(), name);
        }
    }

    #[test]
    fn gaps_mixed_files_and_large_numbers_are_not_registers() {
        for name in ["vgpr0_vgpr2", "vgpr0_sgpr1", "sgpr106", "vgpr99999", "vgpr", "vcc_lo16"] {
            assert_eq!(PhysicalRegister::from_name(name), None, "{name}");
        }
        assert_eq!(SubRegister::from_name("sub31_sub32"), None);
    }

    #[test]
    fn halves_overlap_their_register_but_not_each_other() {
        assert!(register("vgpr1_hi16").overlaps(register("vgpr0_vgpr1")));
        assert!(!register("vgpr1_hi16").overlaps(register("vgpr1_lo16")));
        assert!(!register("vgpr1").overlaps(register("agpr1")));
        assert!(register("vcc").contains(register("vcc_hi")));
    }

    #[test]
    fn a_half_counts_as_a_whole_register() {
        assert_eq!(count_registers(SubRegister::from_name("sub1_hi16").unwrap().lanes()), 1);
        assert_eq!(count_registers(SubRegister::new(0, 32).lanes()), 32);
    }

    #[test]
    fn short_names_are_the_assemblers() {
        assert_eq!(register("agpr4_agpr5_agpr6_agpr7").short_name(), "a[4:7]");
        assert_eq!(register("vgpr3_hi16").short_name(), "v3.h");
    }
}
