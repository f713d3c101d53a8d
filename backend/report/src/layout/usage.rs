//! What it takes to draw the layouts of one instruction in a function, with its own registers.

use std::collections::BTreeMap;

use mirscope_amdgpu::{MatrixInstruction, MatrixKind, MatrixModifiers, OperandName as Name};
use mirscope_mir::{Function, Instruction, Operand, Register};
use schemars::JsonSchema;
use serde::Serialize;

/// The arguments of `LayoutView.show` in frontend/static/js/layout/view.js, but for the GPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MatrixUse {
    pub opcode: &'static str,
    pub modifiers: MatrixModifiers,
    /// By the matrix's letter. `None` stands for a constant. One that the text leaves open is absent.
    pub operands: BTreeMap<char, Option<FirstRegister>>,
}

/// Its `n`th register is called `prefix` followed by `first + n`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FirstRegister {
    pub prefix: String,
    pub first: u16,
}

impl MatrixUse {
    /// `None` unless it is a matrix instruction.
    pub fn new(function: &Function, instruction: &Instruction) -> Option<MatrixUse> {
        let opcode = instruction.opcode()?;
        let kind = MatrixInstruction::from_opcode(opcode)?.kind;
        let after = |name| instruction.operands().get(opcode.operand_index(name)? + 1);
        let named = |name| instruction.named_operand(name);
        let number =
            |operand: Option<&Operand>| operand.and_then(Operand::as_immediate).unwrap_or(0) as u32;
        // WMMA keeps each source's bit of `neg`, `neg_hi` and `op_sel` in that source's modifiers.
        let gather = |bit: u32| {
            let sources = [Name::Src0Modifiers, Name::Src1Modifiers, Name::Src2Modifiers];
            (0..)
                .zip(sources)
                .map(|(source, name)| (number(named(name)) >> bit & 1) << source)
                .sum()
        };
        let (third, opsel) = match kind {
            MatrixKind::Mfma | MatrixKind::Wmma => (('C', named(Name::Src2)), gather(2)),
            MatrixKind::Smfmac => (('K', after(Name::Src1)), 0),
            MatrixKind::Swmmac => {
                let has_key = opcode.operands().get(opcode.operand_index(Name::Src2)? + 1);
                let key =
                    after(Name::Src2).filter(|_| has_key.is_some_and(|key| key.name().is_none()));
                (('K', named(Name::Src2)), number(key))
            }
        };
        let [cbsz, abid, blgp] =
            [Name::Cbsz, Name::Abid, Name::Blgp].map(|name| number(named(name)));
        let operands =
            [('A', named(Name::Src0)), ('B', named(Name::Src1)), third, ('D', named(Name::Vdst))];
        Some(MatrixUse {
            opcode: opcode.name(),
            modifiers: MatrixModifiers {
                cbsz,
                abid,
                blgp,
                opsel,
                neg: gather(0),
                neg_hi: gather(1),
            },
            operands: (operands.into_iter())
                .filter_map(|(matrix, operand)| {
                    let first = first_register(function, operand?);
                    (first.is_some() || operand?.as_register().is_none()).then_some((matrix, first))
                })
                .collect(),
        })
    }
}

fn first_register(function: &Function, operand: &Operand) -> Option<FirstRegister> {
    let operand = operand.as_register()?;
    let part = operand.sub_register.map_or(0, |part| part.index().into());
    match operand.register {
        Register::Physical(register) => Some(FirstRegister {
            prefix: register.file().name()[..1].to_owned(),
            first: register.index() + part,
        }),
        Register::Virtual(id) => {
            Some(FirstRegister { prefix: function.virtual_name(id) + ".sub", first: part })
        }
        Register::None | Register::Foreign => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(line: &str, modifiers: MatrixModifiers, operands: &str) {
        let function = &mirscope_mir::read_body(line).functions[0];
        let found = MatrixUse::new(function, &function.instructions()[0]).unwrap();
        let names = found.operands.iter().map(|(matrix, first)| match first {
            Some(FirstRegister { prefix, first }) => format!("{matrix}={prefix}{first}"),
            None => format!("{matrix}=constant"),
        });
        assert_eq!(
            (found.modifiers, names.collect::<Vec<_>>().join(" ").as_str()),
            (modifiers, operands)
        );
    }

    #[test]
    fn an_mfma_on_virtual_registers() {
        check(
            "%2:areg_128 = V_MFMA_F32_4X4X1F32_e64 undef %0.sub1:vreg_64, $vgpr3, 0, 1, 1, 3",
            MatrixModifiers { cbsz: 1, abid: 1, blgp: 3, ..Default::default() },
            "A=%0.sub1 B=v3 C=constant D=%2.sub0",
        );
    }

    #[test]
    fn an_operand_that_is_left_open_is_no_constant() {
        check(
            "%2:areg_128 = V_MFMA_F32_4X4X1F32_e64 $noreg, $vgpr3",
            Default::default(),
            "B=v3 D=%2.sub0",
        );
    }

    #[test]
    fn an_smfmac_has_its_index_before_its_modifiers() {
        check(
            "$agpr4_agpr5_agpr6_agpr7 = V_SMFMAC_F32_16X16X32_F16_e64 $vgpr0_vgpr1, \
             $vgpr2_vgpr3_vgpr4_vgpr5, $vgpr9, 0, 2, $agpr4_agpr5_agpr6_agpr7",
            MatrixModifiers { abid: 2, ..Default::default() },
            "A=v0 B=v2 D=a4 K=v9",
        );
    }

    #[test]
    fn a_wmma_spreads_its_modifiers_over_its_sources() {
        check(
            "%3:vreg_256 = V_WMMA_F16_16X16X16_F16_threeaddr_w32 9, undef %0:vreg_256, 10, undef %0, 12, undef %0, 0, 0, 0, 0",
            MatrixModifiers { opsel: 4, neg: 1, neg_hi: 2, ..Default::default() },
            "A=%0.sub0 B=%0.sub0 C=%0.sub0 D=%3.sub0",
        );
    }

    #[test]
    fn an_swmmac_has_an_index_key() {
        check(
            "$vgpr0_vgpr1 = V_SWMMAC_F16_16X16X32_F16_w64_twoaddr 8, $vgpr2_vgpr3, 8, \
             $vgpr4_vgpr5_vgpr6_vgpr7, $vgpr0_vgpr1, $vgpr8, 3, 0, 0",
            MatrixModifiers { opsel: 3, ..Default::default() },
            "A=v2 B=v4 D=v0 K=v8",
        );
    }
}
