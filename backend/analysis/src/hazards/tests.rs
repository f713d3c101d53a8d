use mirscope_mir::{Function, Severity, read_body};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const MFMA: &str = "$vgpr0_vgpr1_vgpr2_vgpr3 = V_MFMA_F32_16X16X16F16_vgprcd_e64 \
    $vgpr4_vgpr5, $vgpr6_vgpr7, $vgpr0_vgpr1_vgpr2_vgpr3, 0, 0, 0";
const READ: &str = "$vgpr8 = V_MOV_B32_e32 $vgpr1";

fn function(lines: &[&str]) -> Function {
    let module = read_body(&lines.join("\n"));
    assert_eq!(module.all_diagnostics().next(), None);
    module.functions[0].clone()
}

/// Checks each arc's rule, and its wait states needed and present.
#[track_caller]
fn check_arcs(gpu: Gpu, lines: &[&str], expected: &[(&str, u32, u32)]) {
    let hazards = Hazards::new(&function(lines), gpu.into(), Stage::Final).unwrap().hazards;
    let arcs: Vec<_> =
        hazards.iter().map(|each| (each.rule.id, each.needed, each.present)).collect();
    assert_eq!(arcs, expected);
}

#[track_caller]
fn check_findings(stage: Option<Stage>, lines: &[&str], expected: &[(Severity, &str)]) {
    let function = function(lines);
    let stage = stage.unwrap_or(Stage::guess(&function));
    let findings = Hazards::new(&function, Gpu::GFX942.into(), stage).unwrap().findings(&function);
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
    for (finding, (severity, words)) in findings.iter().zip(expected) {
        assert!(finding.severity == *severity && finding.message.contains(words), "{finding}");
    }
}

fn asm(text: &str) -> String {
    format!("INLINEASM &\"{}\", 1", text.replace('\n', "\\0A\\09"))
}

#[test]
fn the_wait_for_a_result_depends_on_the_gpu() {
    check_arcs(Gpu::GFX90A, &[MFMA, READ], &[("mfma-valu-read", 11, 0)]);
    check_arcs(Gpu::GFX942, &[MFMA, READ], &[("mfma-valu-read", 7, 0)]);
    check_arcs(Gpu::GFX950, &[MFMA, READ], &[("mfma-valu-read", 8, 0)]);
}

#[test]
fn accumulating_in_place_needs_no_wait() {
    check_arcs(Gpu::GFX942, &[MFMA, MFMA], &[]);
}

#[test]
fn a_hazard_is_found_around_a_loop() {
    let lines = ["bb.0:", READ, MFMA, "S_CBRANCH_SCC1 %bb.0, implicit $scc", "bb.1:", "S_ENDPGM 0"];
    check_arcs(Gpu::GFX942, &lines, &[("mfma-valu-read", 7, 1)]);
}

#[test]
fn instructions_that_emit_nothing_are_no_wait_states() {
    check_arcs(Gpu::GFX942, &[MFMA, "KILL $vgpr9", "S_BARRIER", READ], &[("mfma-valu-read", 7, 1)]);
}

#[test]
fn the_implicit_def_of_a_tuple_is_no_result() {
    let first = "$agpr0 = V_ACCVGPR_WRITE_B32_e64 0, implicit-def $agpr0_agpr1";
    check_arcs(Gpu::GFX908, &[first, "$agpr1 = V_ACCVGPR_WRITE_B32_e64 0"], &[]);
    check_arcs(Gpu::GFX908, &[first, first], &[("accvgpr-write-twice", 3, 0)]);
}

#[test]
fn xnack_breaks_a_clause_that_overwrites_its_address() {
    let function = function(&[
        "$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0",
        "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0",
    ]);
    let waits =
        |features| waits_to_insert(&function, Subtarget::new(Gpu::GFX90A, features)).unwrap().len();
    assert_eq!((waits(""), waits("-xnack")), (1, 0));
}

#[test]
fn a_nop_has_its_reason() {
    let hazards =
        Hazards::new(&function(&[MFMA, "S_NOP 6", READ]), Gpu::GFX942.into(), Stage::Final)
            .unwrap();
    let [hazard] = hazards.hazards[..] else { panic!("{hazards:#?}") };
    assert_eq!(
        hazard.describe(),
        "A VALU reads an MFMA's result (v1). That needs 7 wait states, and has 7."
    );
    assert_eq!(hazard.nop, Some(hazards.nops[0].site));
}

#[test]
fn a_missing_wait_is_a_warning_only_in_final_code() {
    check_findings(None, &[MFMA, "S_NOP 3", READ], &[(Severity::Warning, "Put `s_nop 2` before")]);
    check_findings(Some(Stage::Final), &[MFMA, READ], &[(Severity::Warning, "needs 7")]);
    check_findings(None, &[MFMA, READ], &[]);
    check_findings(None, &[MFMA, "S_NOP 3", READ, "$vgpr9 = COPY $vgpr8"], &[]);
}

#[test]
fn a_long_wait_is_a_note_but_padding_is_not() {
    check_findings(None, &[MFMA, "S_NOP 9", READ], &[(Severity::Note, "`s_nop 6` would do")]);
    check_findings(None, &[MFMA, "S_NOP 6", "S_NOP 6", READ], &[(Severity::Note, "No rule")]);
    check_findings(None, &[MFMA, "S_NOP 6", READ, "S_ENDPGM 0", "S_NOP 0"], &[]);
    check_findings(None, &["bb.0:", MFMA, "S_NOP 6", READ, "S_ENDPGM 0", "bb.1:", "S_NOP 0"], &[]);
}

#[test]
fn a_wait_missing_within_inline_asm_is_a_warning_at_any_stage() {
    let text =
        "v_mfma_f32_16x16x16_f16 $0, v[4:5], v[6:7], $0 ; go\\0As_nop 1\\0Av_add_f32 v8, -v1, 1.0";
    let line = format!("INLINEASM &\"{text}\", 1, 10, def $vgpr0_vgpr1_vgpr2_vgpr3");
    check_findings(None, &[&line], &[(Severity::Warning, "`s_nop 4` before instruction 3 of")]);
}

#[test]
fn inline_asm_is_read_by_its_instructions() {
    let cases = [
        ("v_cmp_eq_u32_e32 vcc, v0, v1\nv_cndmask_b32 v2, v3, v4, vcc", "valu-vcc-valu"),
        ("v_cmp_eq_u32_e32 vcc, v0, v1\nv_cndmask_b32_e64 v2, v3, v4, vcc", "valu-sgpr-valu"),
        (
            "v_readfirstlane_b32 s4, v0\nglobal_load_dword v1, v2, s[4:5] offset:16",
            "valu-sgpr-vmem",
        ),
        ("s_mov_b32 m0, s1\nbuffer_load_dword v1, s[4:7], 0 offen lds", "salu-m0"),
        ("v_mov_b32 v1, 0\nv_add_f32_dpp v2, v1, v1 row_shr:1 bound_ctrl:0", "vgpr-dpp"),
        ("v_exp_f32 v1, |v0|\nv_mul_f32 v2, v1, v1", "trans-valu"),
        ("buffer_store_dwordx4 v[0:3], off, s[4:7], 0\nv_mov_b32 v1, 0", "wide-store-data"),
        ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0\ns_getreg_b32 s1, hwreg(1)", "setreg"),
        ("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0\nds_write_b32 v2, a1", "mfma-memory-read"),
        (
            "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0\ns_waitcnt lgkmcnt(0)\nv_accvgpr_read v2, a1",
            "mfma-valu-read",
        ),
    ];
    for (text, rule) in cases {
        let hazards = Hazards::new(&function(&[&asm(text)]), Gpu::GFX942.into(), Stage::Final);
        let rules: Vec<_> = hazards.unwrap().hazards.iter().map(|each| each.rule.id).collect();
        assert_eq!(rules, [rule], "{text}");
    }
}

#[test]
fn waits_in_inline_asm_count_in_final_code_but_not_for_llvm() {
    let lines = [MFMA, &asm("s_nop 6"), READ];
    check_findings(Some(Stage::Final), &lines, &[]);
    assert_eq!(waits_to_insert(&function(&lines), Gpu::GFX942.into()).unwrap()[0].missing(), 7);
}

#[test]
fn other_gpus_are_not_checked() {
    let outcome = Hazards::new(&function(&["S_ENDPGM 0"]), Gpu::GFX1100.into(), Stage::Final);
    assert_eq!(outcome.unwrap_err(), NotChecked::Gpu(Gpu::GFX1100));
}

#[test]
fn the_manual_lists_every_rule() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/hazards.md"))
            .unwrap();
    for rule in RULES {
        assert!(manual.contains(&format!("| `{}` |", rule.id)), "{}", rule.id);
    }
}

const LINES: [&str; 10] = [
    MFMA,
    READ,
    "$vgpr4 = V_EXP_F32_e32 $vgpr8",
    "$vgpr1 = V_ADD_F32_e32 $sgpr0, $vgpr4",
    "$sgpr0 = V_READFIRSTLANE_B32 $vgpr1",
    "$vgpr6 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr6, 0, 0",
    "GLOBAL_STORE_DWORDX4 $vgpr4_vgpr5, $vgpr0_vgpr1_vgpr2_vgpr3, 0, 0",
    "S_NOP 1",
    "S_BARRIER",
    "KILL $vgpr0",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn inserted_waits_are_enough_and_each_is_missed(
        lines in prop::collection::vec(prop::sample::select(&LINES[..]), 1..25),
    ) {
        let subtarget = Subtarget::from(Gpu::GFX950);
        let waits = waits_to_insert(&function(&lines), subtarget).unwrap();
        let lacking = |shortened: Option<usize>| {
            let mut lines: Vec<String> = lines.iter().map(|&line| line.to_owned()).collect();
            for (index, wait) in waits.iter().enumerate().rev() {
                if let Some(count) = wait.missing().checked_sub(1 + u32::from(shortened == Some(index))) {
                    lines.insert(wait.consumer.instruction as usize, format!("S_NOP {count}"));
                }
            }
            let function = function(&lines.iter().map(String::as_str).collect::<Vec<_>>());
            let hazards = Hazards::new(&function, subtarget, Stage::Final).unwrap();
            hazards.hazards.iter().any(|hazard| hazards.is_fault(hazard))
        };
        prop_assert!(!lacking(None));
        for index in 0..waits.len() {
            prop_assert!(lacking(Some(index)));
        }
    }

    #[test]
    fn any_inline_asm_text_is_safe(
        words in prop::collection::vec(prop::sample::select(&[
            "s_nop ", "v_mov_b32 ", "v_mfma_f32_4x4x1f32 ", "s_setreg_b32 ", "buffer_load_dword ", "\n", ",",
            "v[255:0]", "v[0:65535]", "s105", "$0", "${9:x}", "$", "(", "]", "-1", "99999999999", "hwreg(", "é",
        ][..]), 0..10),
    ) {
        let function = function(&[&asm(&words.concat())]);
        let hazards = Hazards::new(&function, Gpu::GFX942.into(), Stage::Final).unwrap();
        prop_assert!(hazards.findings(&function).iter().all(|finding| finding.position.line == 4));
    }
}
