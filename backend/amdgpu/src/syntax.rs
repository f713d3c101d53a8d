//! How assembly writes each opcode.

use crate::name_index::NameIndex;
use crate::{Gpu, Opcode};

/// One of the opcodes that a mnemonic can stand for.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub opcode: Opcode,
    /// `_e32`, `_e64_dpp` and the like, or nothing. Hand-written code may leave it out.
    pub suffix: &'static str,
    /// What stands between the commas.
    pub places: &'static [Place],
    /// The words, such as `offen`, that must follow the operands.
    pub markers: &'static [&'static str],
    families: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The explicit operand with this index.
    Operand(u8),
    Off,
    /// A word that stands for no explicit operand, such as the `vcc` of a 32-bit encoding.
    Word,
}

impl Syntax {
    /// Every word that [`Self::markers`] can have.
    pub const MARKERS: [&str; 4] = ["offen", "idxen", "addr64", "lds"];

    /// `stem` is a mnemonic without its suffix. That of a dual instruction is `v_dual_x::v_dual_y`.
    pub fn of(stem: &str) -> impl Iterator<Item = Self> + Clone + use<> {
        let start = |position: u16| usize::from(u16::from_le_bytes(STARTS[usize::from(position)]));
        let rows = NAMES
            .position(stem)
            .map_or(&[][..], |position| &ROWS[start(position)..start(position + 1)]);
        rows.iter().map(|row| {
            let [opcode, families, layout] =
                [0, 2, 4].map(|at| u16::from_le_bytes([row[at], row[at + 1]]));
            let Layout { suffix, places, markers } = LAYOUTS[usize::from(layout)];
            Self { opcode: Opcode(opcode), suffix, places, markers, families }
        })
    }

    /// Splits a mnemonic into its stem and its suffix.
    pub fn split_mnemonic(mnemonic: &str) -> (&str, &str) {
        let without = |name: &'_ str, suffixes: [&str; 2]| {
            name.len()
                - suffixes
                    .iter()
                    .find(|suffix| name.ends_with(**suffix))
                    .map_or(0, |suffix| suffix.len())
        };
        let encoded = &mnemonic[..without(mnemonic, ["_dpp", "_sdwa"])];
        mnemonic.split_at(without(encoded, ["_e32", "_e64"]))
    }

    /// Whether `gpu` has the opcode, under this mnemonic.
    pub fn exists_on(self, gpu: Gpu) -> bool {
        self.families >> gpu.family() as u16 & 1 == 1 && self.opcode.exists_on(gpu.name())
    }
}

struct Layout {
    suffix: &'static str,
    places: &'static [Place],
    markers: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/syntax.rs"));
