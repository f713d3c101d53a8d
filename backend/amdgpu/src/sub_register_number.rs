//! Sub-register indices as bare numbers, which hand-written MIR sometimes has.

use crate::SubRegister;

impl SubRegister {
    /// The index that LLVM 22 gives this number. Each release numbers them differently.
    pub fn from_llvm_number(number: i64) -> Option<Self> {
        let position = usize::try_from(number).ok()?.checked_sub(1)?;
        let &[first_half, halves] = FIRST_HALF_AND_HALVES.get(position)?;
        let touched = Self::new(first_half / 2, halves.div_ceil(2));
        match (halves, first_half % 2) {
            (1, 0) => touched.compose(Self::LO16),
            (1, _) => touched.compose(Self::HI16),
            _ => Some(touched),
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/sub_registers.rs"));

#[test]
fn numbers_are_those_that_llc_22_reads() {
    let name = |number| SubRegister::from_llvm_number(number).map(|index| index.to_string());
    assert_eq!([1, 3, 11].map(|number| name(number).unwrap()), ["hi16", "sub0", "sub1"]);
    assert_eq!([-1, 0, 9999].map(name), [None, None, None]);
}
