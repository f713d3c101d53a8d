use super::value::Value;
use crate::testing::{self, options, try_pass};
use crate::{Options, Pass};

/// `constant` defines `%0`, which the function then uses.
#[track_caller]
fn check(target: &str, release: u32, constant: &str, expected: &str) {
    let options = Options { release: release.try_into().unwrap(), ..options(target) };
    let [body, expected] =
        [constant, expected].map(|code| format!("{code}\nS_ENDPGM 0, implicit %0"));
    testing::check(Pass::SelectConstants, &options, &body, &expected, "became");
}

#[test]
fn integers_are_sign_extended_and_floats_are_not() {
    let immediate = |text| Value::read(text).map(|value| value.immediate);
    assert_eq!(immediate("i16 65535"), Some(-1));
    assert_eq!(immediate("i1 true"), Some(-1));
    assert_eq!(immediate("i64 18446744004990098135"), Some(-68719453481));
    assert_eq!(immediate("float -1.0"), Some(0xbf80_0000));
    assert_eq!(immediate("float 0x3FB99999A0000000"), Some(0x3dcc_cccd));
    assert_eq!(immediate("float 0x7FF4000000000000"), Some(0x7fa0_0000));
    assert_eq!(immediate("half 8.000000e+00"), Some(0x4800));
    assert_eq!(immediate("bfloat 0xR3F80"), Some(0x3f80));
    assert_eq!([immediate("i128 1"), immediate("i0 0"), immediate("fp128 1.0")], [None; 3]);
}

#[test]
fn a_lane_mask_follows_the_wave_size() {
    let mask = "%0:vcc(s1) = G_CONSTANT i1 true";
    check("gfx900", 22, mask, "%0:sreg_64_xexec = S_MOV_B64 -1");
    check("gfx1010", 22, mask, "%0:sreg_32_xm0_xexec = S_MOV_B32 -1");
    check("gfx1010", 12, mask, "%0:sreg_32 = S_MOV_B32 -1");
}

#[test]
fn a_wide_constant_follows_the_release() {
    let wide = "%0:sgpr(s64) = G_CONSTANT i64 -54";
    check("gfx900", 22, wide, "%0:sreg_64 = S_MOV_B64_IMM_PSEUDO -54");
    check("gfx900", 19, wide, "%0:sreg_64 = S_MOV_B64_IMM_PSEUDO -54");
    check(
        "gfx900",
        12,
        wide,
        "%1:sreg_32 = S_MOV_B32 4294967242
         %2:sreg_32 = S_MOV_B32 -1
         %0:sreg_64 = REG_SEQUENCE %1, %subreg.sub0, %2, %subreg.sub1",
    );
}

#[test]
fn only_a_number_takes_the_inline_form() {
    check(
        "gfx900",
        22,
        "%0:sgpr(s64) = G_FCONSTANT double -2.0",
        "%0:sreg_64 = S_MOV_B64 -4611686018427387904",
    );
    check("gfx900", 22, "%0:sgpr(p1) = G_CONSTANT i64 0", "%0:sreg_64 = S_MOV_B64_IMM_PSEUDO 0");
}

#[test]
fn an_agpr_constant_goes_through_an_aligned_vgpr_pair() {
    check(
        "gfx942",
        22,
        "%0:agpr(s64) = G_CONSTANT i64 1",
        "%1:vreg_64_align2 = V_MOV_B64_PSEUDO 1
         %0:areg_64_align2 = COPY %1",
    );
}

#[test]
fn other_generic_code_stays_and_keeps_its_types() {
    testing::check(
        Pass::SelectConstants,
        &options("gfx900"),
        "%0:vgpr(s32) = G_CONSTANT i32 7
         %1:vgpr(s32) = G_CONSTANT i32 8
         %2:vgpr(s32) = G_ADD %0, %0",
        "%0:vgpr_32(s32) = V_MOV_B32_e32 7
         %2:vgpr(s32) = G_ADD %0, %0",
        "G_ADD stays generic",
    );
}

#[test]
fn a_constant_without_a_bank_is_refused() {
    let body = "%0:_(s32) = G_CONSTANT i32 7\n$vgpr0 = COPY %0";
    let error = try_pass(Pass::SelectConstants, &options("gfx900"), body).unwrap_err();
    assert_eq!(error.problem, "%0 has no register bank");
    assert!(error.advice.contains("-stop-before=instruction-select"));
}
