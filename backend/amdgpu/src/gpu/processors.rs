//! The table of processors. `cargo xtask gpus` holds it to the list that llc prints.

use bitflags::bitflags;

use crate::Family::{self, *};

pub(super) struct Processor {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub family: Family,
    pub traits: Traits,
}

bitflags! {
    /// What differs within a family.
    #[derive(Clone, Copy)]
    pub(crate) struct Traits: u8 {
        const XNACK = 1;
        /// A kernel must declare exactly 96 SGPRs.
        const SGPR_INIT_BUG = 1 << 1;
        /// The vector file is half as large again as the family's smallest.
        const LARGE_VECTOR_FILE = 1 << 2;
        /// LLVM's stand-in for "no processor given", which has hardly any features.
        const UNSPECIFIED = 1 << 3;
    }
}

pub(super) const PROCESSORS: &[Processor] = &[
    processor("gfx600", &["tahiti"], Gcn1, Traits::empty()),
    processor("gfx601", &["pitcairn", "verde"], Gcn1, Traits::empty()),
    processor("gfx602", &["hainan", "oland"], Gcn1, Traits::empty()),
    processor("generic", &[], Gcn1, Traits::UNSPECIFIED),
    processor("gfx700", &["kaveri"], Gcn2, Traits::empty()),
    processor("gfx701", &["hawaii"], Gcn2, Traits::empty()),
    processor("gfx702", &[], Gcn2, Traits::empty()),
    processor("gfx703", &["kabini", "mullins"], Gcn2, Traits::empty()),
    processor("gfx704", &["bonaire"], Gcn2, Traits::empty()),
    processor("gfx705", &[], Gcn2, Traits::empty()),
    processor("generic-hsa", &[], Gcn2, Traits::UNSPECIFIED),
    processor("gfx801", &["carrizo"], Gcn3, Traits::XNACK),
    processor("gfx802", &["iceland", "tonga"], Gcn3, Traits::SGPR_INIT_BUG),
    processor("gfx803", &["fiji", "polaris10", "polaris11"], Gcn3, Traits::empty()),
    processor("gfx805", &["tongapro"], Gcn3, Traits::SGPR_INIT_BUG),
    processor("gfx810", &["stoney"], Gcn3, Traits::XNACK),
    processor("gfx900", &[], Gcn5, Traits::XNACK),
    processor("gfx902", &[], Gcn5, Traits::XNACK),
    processor("gfx904", &[], Gcn5, Traits::XNACK),
    processor("gfx906", &[], Gcn5, Traits::XNACK),
    processor("gfx909", &[], Gcn5, Traits::XNACK),
    processor("gfx90c", &[], Gcn5, Traits::XNACK),
    processor("gfx9-generic", &[], Gcn5, Traits::XNACK),
    processor("gfx908", &[], Cdna1, Traits::XNACK),
    processor("gfx90a", &[], Cdna2, Traits::XNACK),
    processor("gfx942", &[], Cdna3, Traits::XNACK),
    processor("gfx9-4-generic", &[], Cdna3, Traits::XNACK),
    processor("gfx950", &[], Cdna4, Traits::XNACK),
    processor("gfx1010", &[], Rdna1, Traits::XNACK),
    processor("gfx1011", &[], Rdna1, Traits::XNACK),
    processor("gfx1012", &[], Rdna1, Traits::XNACK),
    processor("gfx1013", &[], Rdna1, Traits::XNACK),
    processor("gfx10-1-generic", &[], Rdna1, Traits::XNACK),
    processor("gfx1030", &[], Rdna2, Traits::empty()),
    processor("gfx1031", &[], Rdna2, Traits::empty()),
    processor("gfx1032", &[], Rdna2, Traits::empty()),
    processor("gfx1033", &[], Rdna2, Traits::empty()),
    processor("gfx1034", &[], Rdna2, Traits::empty()),
    processor("gfx1035", &[], Rdna2, Traits::empty()),
    processor("gfx1036", &[], Rdna2, Traits::empty()),
    processor("gfx10-3-generic", &[], Rdna2, Traits::empty()),
    processor("gfx1100", &[], Rdna3, Traits::LARGE_VECTOR_FILE),
    processor("gfx1101", &[], Rdna3, Traits::LARGE_VECTOR_FILE),
    processor("gfx1102", &[], Rdna3, Traits::empty()),
    processor("gfx1103", &[], Rdna3, Traits::empty()),
    processor("gfx1150", &[], Rdna3, Traits::empty()),
    processor("gfx1151", &[], Rdna3, Traits::LARGE_VECTOR_FILE),
    processor("gfx1152", &[], Rdna3, Traits::empty()),
    processor("gfx1153", &[], Rdna3, Traits::empty()),
    processor("gfx11-generic", &[], Rdna3, Traits::empty()),
    processor("gfx1200", &[], Rdna4, Traits::LARGE_VECTOR_FILE),
    processor("gfx1201", &[], Rdna4, Traits::LARGE_VECTOR_FILE),
    processor("gfx12-generic", &[], Rdna4, Traits::LARGE_VECTOR_FILE),
    processor("gfx1250", &[], Gfx1250, Traits::XNACK),
    processor("gfx1251", &[], Gfx1250, Traits::XNACK),
];

const fn processor(
    name: &'static str,
    aliases: &'static [&'static str],
    family: Family,
    traits: Traits,
) -> Processor {
    Processor { name, aliases, family, traits }
}
