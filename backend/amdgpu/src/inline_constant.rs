//! The constants that an instruction can name without a literal.

use std::ops::RangeInclusive;

use crate::Gpu;

const INTEGERS: RangeInclusive<i64> = -16..=64;

impl Gpu {
    /// Whether an operand of 16, 32 or 64 `bits` holds `value` inline. 16 bits means `f16`.
    pub fn is_inline_constant(self, value: i64, bits: u32) -> bool {
        // The bits of 0.5, 1, 2 and 4, which also come negated, and of 1/(2π), which does not.
        let (powers_of_two, inverse_two_pi) = match bits {
            16 if !(-0x8000..=0xffff).contains(&value) => return false,
            16 => ([0x3800, 0x3c00, 0x4000, 0x4400], 0x3118),
            32 => ([0.5f32, 1.0, 2.0, 4.0].map(|float| float.to_bits().into()), 0x3e22_f983),
            64 => ([0.5, 1.0, 2.0, 4.0].map(f64::to_bits), 0x3fc4_5f30_6dc9_c882),
            _ => return false,
        };
        let unused = u64::BITS - bits;
        let pattern = (value as u64) << unused >> unused;
        INTEGERS.contains(&(value << unused >> unused))
            || powers_of_two.contains(&(pattern & !(1 << (bits - 1))))
            || (pattern == inverse_two_pi && self.has_inline_inverse_two_pi())
    }
}

#[test]
fn what_is_inline_depends_on_the_width() {
    let inline = |value, bits| Gpu::GFX900.is_inline_constant(value, bits);
    assert!(inline(64, 32) && !inline(65, 32));
    assert!(inline(0xffff_fff0, 32) && !inline(0xffff_fff0, 64));
    assert!(inline(0xc400, 16) && !inline(0xc400, 32) && !inline(0x1_3c00, 16));
    assert!(inline(0x3e22_f983, 32) && !inline(0xbe22_f983, 32));
    assert!(!inline(0x8000_0000, 32), "-0.0 needs a literal");
}
