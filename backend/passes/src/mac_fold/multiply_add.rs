//! The families of scalar multiply-adds, and the untied forms that each has.

use half::f16;
use mirscope_amdgpu::{Opcode, Subtarget};

#[derive(Clone, Copy)]
pub struct Family {
    /// The width of its operands.
    pub bits: u32,
    /// `a * b + c`, in the 64-bit encoding.
    pub general: Opcode,
    /// `a * b + K` and `a * K + c`. The legacy family has neither.
    pub with_constant: Option<[Opcode; 2]>,
}

impl Family {
    /// `None` unless `opcode` is a MAC or FMAC that LLVM can untie.
    pub fn of(opcode: Opcode, subtarget: &Subtarget) -> Option<Self> {
        use Opcode as O;
        let (bits, general, with_constant) = match opcode {
            O::V_MAC_F16_e32 | O::V_MAC_F16_e64 => {
                (16, O::V_MAD_F16_e64, Some([O::V_MADAK_F16, O::V_MADMK_F16]))
            }
            O::V_MAC_F32_e32 | O::V_MAC_F32_e64 => {
                (32, O::V_MAD_F32_e64, Some([O::V_MADAK_F32, O::V_MADMK_F32]))
            }
            O::V_FMAC_F32_e32 | O::V_FMAC_F32_e64 => {
                (32, O::V_FMA_F32_e64, Some([O::V_FMAAK_F32, O::V_FMAMK_F32]))
            }
            O::V_FMAC_F64_e32 | O::V_FMAC_F64_e64 => {
                (64, O::V_FMA_F64_e64, Some([O::V_FMAAK_F64, O::V_FMAMK_F64]))
            }
            O::V_MAC_LEGACY_F32_e32 | O::V_MAC_LEGACY_F32_e64 => {
                (32, O::V_MAD_LEGACY_F32_e64, None)
            }
            O::V_FMAC_LEGACY_F32_e32 | O::V_FMAC_LEGACY_F32_e64 => {
                (32, O::V_FMA_LEGACY_F32_e64, None)
            }
            O::V_FMAC_F16_e32
            | O::V_FMAC_F16_e64
            | O::V_FMAC_F16_t16_e64
            | O::V_FMAC_F16_fake16_e64 => {
                let (general, with_constant) = if subtarget.real_true16 {
                    (O::V_FMA_F16_gfx9_t16_e64, [O::V_FMAAK_F16_t16, O::V_FMAMK_F16_t16])
                } else if subtarget.gpu.has_true16() {
                    (O::V_FMA_F16_gfx9_fake16_e64, [O::V_FMAAK_F16_fake16, O::V_FMAMK_F16_fake16])
                } else {
                    (O::V_FMA_F16_gfx9_e64, [O::V_FMAAK_F16, O::V_FMAMK_F16])
                };
                (16, general, Some(with_constant))
            }
            _ => return None,
        };
        Some(Self { bits, general, with_constant })
    }

    /// The number in the text, and the float that this family reads it as: `1078523331 (3.14)`.
    pub fn show(self, constant: i64) -> String {
        match self.bits {
            16 => format!("{constant} ({:?})", f16::from_bits(constant as u16).to_f32()),
            32 => format!("{constant} ({:?})", f32::from_bits(constant as u32)),
            _ => format!("{constant} ({:?})", f64::from_bits(constant as u64)),
        }
    }
}
