//! The bits of a typed constant such as `i32 -1` or `half 1.0`.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// As a move's immediate: an integer is sign-extended, and a float's bits are zero-extended.
    pub immediate: i64,
    pub is_float: bool,
}

impl Value {
    /// `None` if `text` is malformed or has more than 64 bits.
    pub fn read(text: &str) -> Option<Self> {
        let (ty, number) = text.split_once(' ')?;
        let number = number.trim();
        match ty.strip_prefix(['i', 's', 'p']) {
            Some(bits) => {
                Some(Self { immediate: integer(bits.parse().ok()?, number)?, is_float: false })
            }
            None => Some(Self { immediate: float_bits(ty, number)? as i64, is_float: true }),
        }
    }
}

fn integer(bits: u32, number: &str) -> Option<i64> {
    let unused = u64::BITS.checked_sub(bits).filter(|_| bits > 0)?;
    let wide: i128 = match number {
        "true" => 1,
        "false" => 0,
        _ => number.parse().ok()?,
    };
    Some((wide as i64) << unused >> unused)
}

/// LLVM writes 16-bit floats as their own bits, and others in decimal or as a double's bits.
fn float_bits(ty: &str, number: &str) -> Option<u64> {
    if let Some(own_bits) = number.strip_prefix("0xH").or(number.strip_prefix("0xR")) {
        return u16::from_str_radix(own_bits, 16).ok().map(u64::from);
    }
    let double = match number.strip_prefix("0x") {
        Some(bits) => f64::from_bits(u64::from_str_radix(bits, 16).ok()?),
        None => number.parse().ok()?,
    };
    let bits = double.to_bits();
    match ty {
        "half" => Some(f16::from_f64(double).to_bits().into()),
        "bfloat" => Some(bf16::from_f64(double).to_bits().into()),
        // A cast would make a signalling NaN quiet.
        "float" if double.is_nan() => Some(bits >> 63 << 31 | 0x7f80_0000 | bits >> 29 & 0x7f_ffff),
        "float" => Some((double as f32).to_bits().into()),
        "double" => Some(bits),
        _ => None,
    }
}
