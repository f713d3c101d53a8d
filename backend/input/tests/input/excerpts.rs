use mirscope_input::{Form, Input};

use crate::{listing, messages, read};

const MOVE: &str = "%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec";
const END: &str = "S_ENDPGM 0, implicit %0";

/// The name of each function, and whether it is partial.
fn outline(input: &Input) -> Vec<(&str, bool)> {
    input.functions.iter().map(|it| (it.name(), it.provenance().partial.is_some())).collect()
}

#[test]
fn a_bare_body_is_whole() {
    for text in [format!("bb.0:\n  liveins: $vgpr0\n  {MOVE}\n  {END}"), format!("{MOVE}\n{END}")] {
        let input = read(&text);
        assert_eq!((input.form, outline(&input)), (Form::Excerpt, vec![("excerpt", false)]));
    }
}

#[test]
fn code_that_lacks_a_start_an_end_or_a_def_is_partial() {
    for text in [MOVE, END, "S_ENDPGM 0, implicit $vgpr3", "bb.0:\n S_BRANCH %bb.7"] {
        let input = read(text);
        assert_eq!(outline(&input), [("excerpt", true)], "{text}");
        assert_eq!(messages(&input.functions[0]), []);
    }
}

#[test]
fn prose_around_a_fence_or_a_quote_is_not_code() {
    for text in [
        format!("COPY %1 is wrong here:\n```llvm\n{MOVE}\n{END}\n```\nS_NOP 0 would do."),
        format!("You wrote:\n>\n> {MOVE}\n> {END}\n\nCOPY is better."),
    ] {
        assert_eq!(listing(&read(&text).functions[0]), [(3, MOVE), (4, END)]);
    }
}

#[test]
fn line_numbers_show_the_gaps() {
    for (first, second) in [
        ("12:", "15:"),
        ("12-", "15:"),
        ("    12\t", "    15\t"),
        ("12 ", "15 "),
        ("12 | ", "15 | "),
        ("a-1/k.mir:12:", "a-1/k.mir-15-"),
    ] {
        let input = read(&format!("{first}{MOVE}\n{second}{END}\n"));
        assert_eq!(outline(&input), [("excerpt of lines 12 to 15", true)], "{first}");
        assert_eq!(listing(&input.functions[0]), [(1, MOVE), (2, END)]);
        assert_eq!(messages(&input.functions[0]), [(2, "2 lines are missing before this one.")]);
    }
}

#[test]
fn a_whole_file_with_line_numbers_is_that_file() {
    let input = read(&format!("1\tname: k\n2\tbody: |\n3\t  {MOVE}\n4\t  {END}\n"));
    assert_eq!((input.form, outline(&input)), (Form::Mir, vec![("k", false)]));
}

#[test]
fn matches_from_different_functions_stay_apart() {
    let input = read(&format!("10:{MOVE}\n12:{MOVE}\n13:{END}\n90:S_NOP 0\n"));
    let names: Vec<_> = outline(&input).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["excerpt of line 10", "excerpt of lines 12 to 13", "excerpt of line 90"]);
}

#[test]
fn an_ellipsis_in_a_body_makes_it_partial() {
    let input = read(&format!("name: k\nbody: |\n  bb.0:\n    {MOVE}\n    ...\n    {END}\n"));
    assert_eq!(outline(&input), [("k", true)]);
    assert_eq!(messages(&input.functions[0]), [(6, "Lines are missing before this one.")]);
}

#[test]
fn a_cut_line_keeps_its_whole_operands() {
    for (cut, mended) in [
        ("%1:vgpr_32 = V_ADD_U32_e32 %0, %12…", "%1:vgpr_32 = V_ADD_U32_e32 %0"),
        ("… S_NOP 0, implicit $vgpr1 :: (lo…", "S_NOP 0, implicit $vgpr1"),
        (
            "…pr2_agpr3 = V_MFMA_F32_4X4X1F32 $vgpr1, $vgpr0, killed $agpr4_a…",
            "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_4X4X1F32 $vgpr1, $vgpr0, killed \
             $agpr4_agpr5_agpr6_agpr7",
        ),
    ] {
        let input = read(cut);
        assert_eq!(listing(&input.functions[0]), [(1, mended)]);
        assert_eq!((outline(&input)[0].1, messages(&input.functions[0]).len()), (true, 1));
    }
}

#[test]
fn a_diff_gives_each_hunk_before_and_after() {
    let input = read(&format!(
        "--- a/k.mir\n+++ b/k.mir\n@@ -5,3 +5,3 @@\n   {MOVE}\n-  S_NOP 0\n+  S_NOP 1\n\
         @@ -20,1 +20,2 @@\n+  S_NOP 2\n   {END}\n"
    ));
    let sides: Vec<_> = (input.functions.iter())
        .map(|it| (it.name(), it.provenance().stage.as_deref().unwrap(), listing(it)))
        .collect();
    assert_eq!(
        sides,
        [
            ("hunk 1", "Before the change", vec![(4, MOVE), (5, "S_NOP 0")]),
            ("hunk 1", "After the change", vec![(4, MOVE), (6, "S_NOP 1")]),
            ("hunk 2", "Before the change", vec![(9, END)]),
            ("hunk 2", "After the change", vec![(8, "S_NOP 2"), (9, END)]),
        ]
    );
    assert!(outline(&input).iter().all(|(_, is_partial)| *is_partial));
}

#[test]
fn a_diff_that_shows_a_whole_function_has_it_whole() {
    let input = read(&format!(
        "@@ -1,6 +1,5 @@\n name: k\n body: |\n   bb.0:\n   {MOVE}\n-  S_NOP 0\n   {END}\n"
    ));
    assert_eq!((input.form, outline(&input)), (Form::Diff, vec![("k", false); 2]));
}

#[test]
fn check_lines_give_each_prefix_its_code_with_variables_as_registers() {
    let input = read(
        "7 …; A: [[X:%[0-9]+]]:vreg_64 = REG_SEQUENCE [[Y]], %subreg.sub0, [[Z_…\n\
         8 ; A-NEXT: S_ENDPGM 0, implicit [[X]]\n9 ; B: S_NOP 0\n10 ; B-NOT: S_NOP 1\n",
    );
    let found: Vec<_> = (input.functions.iter())
        .map(|it| (it.provenance().configuration.as_deref().unwrap(), listing(it)))
        .collect();
    let first =
        vec![(1, "%X:vreg_64 = REG_SEQUENCE %Y, %subreg.sub0"), (2, "S_ENDPGM 0, implicit %X")];
    assert_eq!(found, [("A", first), ("B", vec![(3, "S_NOP 0")])]);
}

#[test]
fn a_prefix_that_uses_the_variables_of_others_is_read_with_each() {
    let input = read(
        "; V-DAG: v_mov_b64_e32 [[ACC:v]][[[LO:[0-9]+]]:{{[0-9]+}}], 0{{$}}\n\
         ; A-DAG: v_accvgpr_write_b32 [[ACC:a]][[LO:[0-9]+]], 0\n\
         ; ALL: v_smfmac_f32_16x16x32_f16 [[ACC]][[[LO]]:{{.*}}], {{.*}}, {{.*}}, v{{.*}} cbsz:1 abid:2\n",
    );
    let names = input.functions.iter().map(|it| it.provenance().configuration.as_deref().unwrap());
    assert_eq!(names.collect::<Vec<_>>(), ["ALL,V", "ALL,A"]);
    for (function, class) in input.functions.iter().zip(["vreg_128", "areg_128"]) {
        let result =
            |index: usize| function.instructions()[index].registers().next()?.1.as_virtual();
        assert_eq!(result(0), result(1));
        assert_eq!(function.constraint_name(result(1).unwrap()), Some(class));
        assert!(listing(function)[1].1.ends_with("[%LO:…], …, …, v… cbsz:1 abid:2"));
        assert_eq!(messages(function), []);
    }
}

#[test]
fn a_variable_that_is_defined_again_after_a_gap_starts_another_function() {
    let line = "; A: v_mov_b32_e32 [[X:v[0-9]+]], 0";
    let input = read(&format!("1 {line}\n2 {line}\n4 {line}\n"));
    let texts: Vec<_> = input.functions.iter().map(listing).collect();
    let [first, second] = ["v_mov_b32_e32 %X, 0", "v_mov_b32_e32 %X_2, 0"];
    assert_eq!(texts, [vec![(1, first), (2, second)], vec![(3, first)]]);
}
