use mirscope_report::Document;
use mirscope_report::test_run::{Request, Status};

const FOLD: &str = "llc -mtriple=amdgcn -mcpu=gfx900 -run-pass twoaddressinstruction %s -o -";

#[track_caller]
fn check(llc: &str, checks: &str, status: Status, reason: &str) {
    let checks: String = checks.lines().map(|line| format!("    ; {}\n", line.trim())).collect();
    let test = format!(
        "# RUN: {llc} | FileCheck %s\n---\nname: f\nbody: |\n  bb.4:\n{checks}    %7:vgpr_32 = IMPLICIT_DEF
  bb.2:\n    %5:vgpr_32 = V_CNDMASK_B32_e32 0, %7:vgpr_32, implicit $vcc, implicit $exec\n...\n"
    );
    let run = Document::read("t.mir", test).test(&Request::default()).runs.remove(0);
    assert!(run.status == status && run.reason.contains(reason), "{run:?}");
}

#[test]
fn checks_see_the_code_as_llc_prints_it() {
    let checks = "CHECK: bb.0:
        CHECK-NEXT: successors: %bb.1(0x80000000)
        CHECK: %1:vgpr_32 = V_CNDMASK_B32_e32 0, %0, implicit $vcc_lo, implicit $exec";
    check(&FOLD.replace("gfx900", "gfx1010"), checks, Status::Passed, "3 checks");
    check(FOLD, checks, Status::Failed, "line 8");
}

#[test]
fn a_check_never_matches_itself() {
    check(FOLD, "CHECK: S_NOP 3", Status::Failed, "Nothing matches");
}

#[test]
fn what_is_not_modelled_is_unsupported_even_if_its_checks_would_hold() {
    let unsupported = |llc: &str, reason| check(llc, "CHECK: name: f", Status::Unsupported, reason);
    unsupported(&FOLD.replace("twoaddr", "livevars,twoaddr"), "livevars");
    unsupported(&format!("{FOLD} -simplify-mir"), "-simplify-mir");
    unsupported(&format!("{FOLD} -mattr=+mad-mac-f32-insts"), "mad-mac-f32-insts");
    unsupported(&format!("{FOLD} | grep name"), "not of the form");
    unsupported(&format!("not {FOLD}"), "expects llc to fail");
    unsupported("llc -mtriple=amdgcn %s -o -", "pipeline");
    unsupported("opt -S %s", "It runs opt");
}

#[test]
fn a_key_that_we_do_not_print_is_unsupported_and_not_failed() {
    check(FOLD, "CHECK: occupancy: 10", Status::Unsupported, "`occupancy`");
    check(FOLD, "CHECK-NOT: hasCalls: false", Status::Unsupported, "`hasCalls`");
}

#[test]
fn selection_of_more_than_constants_is_unsupported() {
    let test = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=instruction-select %s -o - | FileCheck %s
# CHECK: S_ENDPGM
name: f
body: |
  bb.0:
    %0:sgpr(s32) = G_CONSTANT i32 1
    %1:sgpr(s32) = G_ADD %0, %0
    S_ENDPGM 0, implicit %1";
    let status =
        |test: String| Document::read("t.mir", test).test(&Request::default()).runs[0].status;
    assert_eq!(status(test.into()), Status::Unsupported);
    assert_eq!(status(test.replace("G_ADD %0, %0", "G_CONSTANT i32 2")), Status::Passed);
}
