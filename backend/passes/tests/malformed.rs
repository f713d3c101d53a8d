//! Readable text can still be nonsense. A pass must refuse it or get through it, never panic or hang.

use mirscope_amdgpu::Gpu;
use mirscope_passes::{Options, Pass, run};
use proptest::prelude::*;
use proptest::sample::select;

const RESULTS: &[&str] =
    &["", "%0 =", "%1 =", "%2 =", "%3 =", "%4 =", "undef %1.sub0 =", "%0, %2 =", "$vgpr0 ="];
const OPCODES: &[&str] = &[
    "COPY",
    "REG_SEQUENCE",
    "INSERT_SUBREG",
    "SUBREG_TO_REG",
    "V_MOV_B32_e32",
    "V_FMAC_F32_e32",
    "V_PERMLANE16_SWAP_B32_e32",
    "G_CONSTANT",
    "G_FCONSTANT",
    "G_ZEXT",
    "G_ANYEXT",
    "G_BRCOND",
];
const OPERANDS: &[&str] = &[
    "%0",
    "killed %0",
    "killed %1",
    "undef %1",
    "%1.sub1",
    "killed %2",
    "%3",
    "%4",
    "$vgpr0",
    "$noreg",
    "3",
    "99999",
    "%subreg.sub0",
    "i32 1",
    "half 1.0",
    "%bb.0",
    "implicit-def %2",
];
const DECLARATIONS: &str = "S_NOP 0, implicit %0:vgpr_32, implicit %1:vreg_64, \
    implicit %2:vgpr_32, implicit %3:sgpr(s1), implicit %4:agpr(s64)";

fn line() -> impl Strategy<Value = String> {
    (select(RESULTS), select(OPCODES), prop::collection::vec(select(OPERANDS), 0..4)).prop_map(
        |(results, opcode, operands)| format!("{results} {opcode} {}", operands.join(", ")),
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn nonsense_is_refused_at_a_line_or_stays_readable(lines in prop::collection::vec(line(), 1..4)) {
        let body = format!("{}\n{DECLARATIONS}", lines.join("\n"));
        for pass in [Pass::MacFold, Pass::SelectConstants] {
            let mut module = mirscope_mir::read_body(&body);
            match run(&[pass], &mut module.functions[0], &Options::new(Gpu::GFX950.into())) {
                Err(error) => prop_assert!(error.line > 0),
                Ok(_) => {
                    let again = mirscope_mir::read(module.print());
                    let instructions = again.functions[0].instructions();
                    prop_assert!(instructions.iter().all(|instruction| !instruction.is_unread()));
                }
            }
        }
    }
}
