//! The expected code is what llc-22 gives. `cargo xtask passes` compares far more cases with it.

use proptest::prelude::*;

use super::*;
use crate::testing::{self, options, try_pass};

#[track_caller]
fn check(target: &str, body: &str, expected: &str, remark: &str) {
    testing::check(Pass::MacFold, &options(target), body, expected, remark);
}

#[track_caller]
fn check_refused(body: &str, problem: &str) {
    let error = try_pass(Pass::MacFold, &options("gfx900"), body).unwrap_err().to_string();
    assert!(error.contains(problem) && error.contains("-stop-before=twoaddress"), "{error}");
}

#[test]
fn a_constant_addend_is_folded_and_its_move_dies() {
    check(
        "gfx900",
        "%0:vgpr_32 = V_MOV_B32_e32 1078523331
         %1:vgpr_32 = nofpexcept V_MAC_F32_e32 $vgpr0, $vgpr1, %0",
        "dead %0:vgpr_32 = IMPLICIT_DEF
         %1:vgpr_32 = nofpexcept V_MADAK_F32 $vgpr0, $vgpr1, 1078523331",
        "1078523331 (3.14) as its addend",
    );
}

#[test]
fn a_constant_in_src0_is_commuted_and_a_shared_move_stays() {
    check(
        "gfx942",
        "%0:vgpr_32 = V_MOV_B32_e32 1120403456
         %1:vgpr_32 = COPY $vgpr1
         %2:vgpr_32 = V_FMAC_F32_e32 %0, $vgpr0, %1
         S_ENDPGM 0, implicit %0",
        "%0:vgpr_32 = V_MOV_B32_e32 1120403456
         %1:vgpr_32 = COPY $vgpr1
         %2:vgpr_32 = V_FMAMK_F32 $vgpr0, 1120403456, %1
         S_ENDPGM 0, implicit %0",
        "after commuting",
    );
}

#[test]
fn an_sgpr_leaves_room_for_a_literal_only_from_gfx10() {
    let body = "%0:vgpr_32 = V_MOV_B32_e32 1078523331
                %1:vgpr_32 = V_MAC_F32_e32 $sgpr0, $vgpr1, %0";
    check(
        "gfx900",
        body,
        "%0:vgpr_32 = V_MOV_B32_e32 1078523331
         %1:vgpr_32 = V_MAD_F32_e64 0, $sgpr0, 0, $vgpr1, 0, %0, 0, 0",
        "src0 is an SGPR, and a literal would be a second constant-bus read on gfx900",
    );
    check(
        "gfx1010",
        body,
        "dead %0:vgpr_32 = IMPLICIT_DEF
         %1:vgpr_32 = V_MADAK_F32 $sgpr0, $vgpr1, 1078523331",
        "This move is dead",
    );
}

#[test]
fn folding_half_of_a_wide_constant_comes_with_a_warning() {
    check(
        "gfx942",
        "%0:vreg_64_align2 = V_MOV_B64_PSEUDO 1078523331
         %1:vgpr_32 = V_FMAC_F32_e32 $vgpr0, $vgpr1, %0.sub1",
        "dead %0:vreg_64_align2 = IMPLICIT_DEF
         %1:vgpr_32 = V_FMAAK_F32 $vgpr0, $vgpr1, 1078523331",
        "the value may be wrong",
    );
}

#[test]
fn a_literal_that_no_form_can_hold_keeps_the_tie() {
    check(
        "gfx906",
        "%0:vgpr_32 = COPY $vgpr1
         %1:vgpr_32 = V_FMAC_F32_e32 1078523331, $vgpr0, %0",
        "%0:vgpr_32 = COPY $vgpr1
         %1:vgpr_32 = COPY %0
         %1:vgpr_32 = V_FMAC_F32_e32 1078523331, $vgpr0, %1",
        "gfx906 has no V_FMAMK_F32, and V_FMA_F32_e64 cannot take the literal",
    );
}

#[test]
fn modifiers_carry_over_and_op_sel_is_added() {
    check(
        "gfx1100 -real-true16",
        "%0:vgpr_32 = COPY $vgpr2
         %1:vgpr_32 = V_FMAC_F16_fake16_e64 1, $vgpr0, 2, $vgpr1, 0, %0, 1, 3",
        "%0:vgpr_32 = COPY $vgpr2
         %1:vgpr_32 = V_FMA_F16_gfx9_fake16_e64 1, $vgpr0, 2, $vgpr1, 0, %0, 1, 3, 0",
        "%0 is not killed here",
    );
}

#[test]
fn a_killed_addend_stays_tied_unless_it_must_change_registers() {
    let body = |to| {
        format!(
            "%0:vgpr_32 = COPY $vgpr2
             %1:vgpr_32 = V_FMAC_F32_e32 $vgpr0, $vgpr1, killed %0
             {to} = COPY killed %1"
        )
    };
    check(
        "gfx942",
        &body("$vgpr2"),
        "%0:vgpr_32 = COPY $vgpr2
         %1:vgpr_32 = COPY %0
         %1:vgpr_32 = V_FMAC_F32_e32 $vgpr0, $vgpr1, %1
         $vgpr2 = COPY killed %1",
        "%0 dies here",
    );
    check(
        "gfx942",
        &body("$vgpr0"),
        "%0:vgpr_32 = COPY $vgpr2
         %1:vgpr_32 = V_FMA_F32_e64 0, $vgpr0, 0, $vgpr1, 0, killed %0, 0, 0
         $vgpr0 = COPY killed %1",
        "%0 arrives in $vgpr2 and the result leaves in $vgpr0",
    );
}

#[test]
fn an_mfma_whose_accumulator_lives_on_gets_its_own_result() {
    check(
        "gfx908",
        "%0:areg_512 = IMPLICIT_DEF
         %1:areg_512 = V_MFMA_F32_32X32X2F32_mac_e64 $vgpr0, $vgpr1, %0, 0, 0, 0",
        "%0:areg_512 = IMPLICIT_DEF
         early-clobber %1:areg_512 = V_MFMA_F32_32X32X2F32_e64 $vgpr0, $vgpr1, %0, 0, 0, 0",
        "registers of its own",
    );
}

#[test]
fn a_bundle_is_untied_only_if_it_has_one_member() {
    let bundle = |more| {
        format!(
            "%0:vgpr_32 = V_MOV_B32_e32 1078523331
             BUNDLE implicit-def %1:vgpr_32, implicit %0(tied-def 0) {{
               %1:vgpr_32 = V_FMAC_F32_e32 $vgpr0, $vgpr1, %0
               {more}
             }}"
        )
    };
    check(
        "gfx1201",
        &bundle(""),
        "dead %0:vgpr_32 = IMPLICIT_DEF
         BUNDLE implicit-def %1:vgpr_32, implicit %0
         %1:vgpr_32 = V_FMAAK_F32 $vgpr0, $vgpr1, 1078523331",
        "as its addend",
    );
    check(
        "gfx1201",
        &bundle("S_NOP 0"),
        "%0:vgpr_32 = V_MOV_B32_e32 1078523331
         %1:vgpr_32 = COPY %0
         BUNDLE implicit-def %1:vgpr_32, implicit %1(tied-def 0)
         %1:vgpr_32 = V_FMAC_F32_e32 $vgpr0, $vgpr1, %1
         S_NOP 0",
        "the one member of a BUNDLE",
    );
}

#[test]
fn tuples_are_built_with_partial_copies() {
    check(
        "gfx900",
        "%0:vgpr_32 = IMPLICIT_DEF
         %1:vreg_96 = REG_SEQUENCE killed %0, %subreg.sub0, undef %0, %subreg.sub1, %0, %subreg.sub2
         %2:vreg_96 = INSERT_SUBREG %1, $vgpr0, %subreg.sub1",
        "%0:vgpr_32 = IMPLICIT_DEF
         undef %1.sub0:vreg_96 = COPY %0
         %1.sub2:vreg_96 = COPY killed %0
         %2:vreg_96 = COPY %1
         %2.sub1:vreg_96 = COPY $vgpr0",
        "",
    );
}

#[test]
fn nothing_folds_in_an_optnone_function() {
    let text = include_str!("../../../../samples/polynomial.mir");
    let count_untied = |text: &str| {
        let mut module = mirscope_mir::read(text);
        crate::run(&[Pass::MacFold], &mut module.functions[0], &options("gfx942")).unwrap();
        module.print().matches("V_FMAAK_F32").count()
    };
    assert_ne!(count_untied(text), 0);
    assert_eq!(count_untied(&text.replace("#0 = {", "#0 = { noinline optnone")), 0);
}

#[test]
fn code_that_a_copy_would_break_is_refused() {
    check_refused("$vgpr0 = V_MAC_F32_e32 $vgpr1, $vgpr2, $vgpr3", "$vgpr3 is tied");
    check_refused(
        "%0:vgpr_32 = V_MAC_F32_e32 %0, %0, killed %1:vgpr_32",
        "%0 is both read and written",
    );
    check_refused("%0:vreg_64 = REG_SEQUENCE $vgpr0", "pairs");
    check_refused("%0:vgpr_32 = V_MAC_F32_e64 %1:vgpr_32, %1, %1", "4 operands here, but 9");
}

/// The values of the registers after running copies, moves and multiply-adds on integers.
fn evaluate(function: &Function) -> Vec<Option<i64>> {
    use mirscope_amdgpu::OperandName as N;
    let mut values = vec![None; function.virtuals().len()];
    for instruction in function.instructions() {
        let value = |operand: &mirscope_mir::Operand| {
            operand.as_immediate().or_else(|| values[operand.as_register()?.as_virtual()?.index()])
        };
        let named = |name| value(instruction.named_operand(name)?);
        let multiply_add =
            |[a, b, c]: [N; 3]| Some(named(a)?.wrapping_mul(named(b)?).wrapping_add(named(c)?));
        let result = match instruction.opcode().unwrap() {
            Opcode::IMPLICIT_DEF => None,
            Opcode::COPY | Opcode::V_MOV_B32_e32 => value(&instruction.operands()[1]),
            Opcode::V_FMAMK_F32 => multiply_add([N::Src0, N::Imm, N::Src1]),
            Opcode::V_FMAAK_F32 => multiply_add([N::Src0, N::Src1, N::Imm]),
            _ => multiply_add([N::Src0, N::Src1, N::Src2]),
        };
        let (_, written) = instruction.registers().next().unwrap();
        values[written.as_virtual().unwrap().index()] = result;
    }
    values
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_tie_holds_afterwards_and_every_result_is_the_same(
        gpu in prop::sample::select(&["gfx906", "gfx942", "gfx1100"]),
        steps in prop::collection::vec((0..4, any::<[prop::sample::Index; 3]>(), any::<bool>()), 1..20),
    ) {
        let mut body = "%0:vgpr_32 = V_MOV_B32_e32 1001\n".to_owned();
        for (number, (kind, sources, killed)) in (1..).zip(&steps) {
            let [a, b, c] = sources.map(|source| source.index(number));
            let killed = if *killed { "killed " } else { "" };
            body += &format!("%{number}:vgpr_32 = ");
            body += &match kind {
                0 => format!("V_MOV_B32_e32 {}\n", 1000 + number),
                1 => format!("V_FMAC_F32_e32 {}, %{b}, {killed}%{c}\n", a * 30),
                _ => format!("V_FMAC_F32_e32 %{a}, %{b}, {killed}%{c}\n"),
            };
        }
        let before = evaluate(&mirscope_mir::read_body(&body).functions[0]);
        let (function, remarks) = try_pass(Pass::MacFold, &options(gpu), &body).unwrap();
        let after = evaluate(&function);
        for (number, (kind, ..)) in (1..).zip(&steps) {
            prop_assert!(after[number] == before[number] || (*kind == 0 && after[number].is_none()));
        }
        for instruction in function.instructions().iter().filter(|i| i.is(Opcode::V_FMAC_F32_e32)) {
            let register = |position: usize| instruction.operands()[position].as_register().unwrap().register;
            prop_assert_eq!(register(0), register(3));
        }
        let explained = remarks.iter().filter(|remark| !remark.message.contains("move is dead"));
        prop_assert_eq!(explained.count(), body.matches("FMAC").count());
    }
}
