//! One planted fault of each kind, beside the right code that it was made from.
//!
//! A line is `INPUT => OUTPUT`, either of which may be empty, or is the same on both sides. `@N`
//! repeats the input's instruction N. `[right|wrong]` marks the fault.

use mirscope_mir::Function;

use crate::regalloc::checker::{Fault, Rule, check};

const ENTRY: &str = "isEntryFunction: true";
const WHOLE_WAVE: &str =
    "isEntryFunction: true => isEntryFunction: true, wwmReservedRegs: ['$vgpr9']";
const CALLABLE: &str = "isEntryFunction: false => wwmReservedRegs: ['$vgpr9']";

#[track_caller]
fn catches(rule: Rule, words: &str, listing: &str) {
    catches_in(ENTRY, rule, words, listing);
}

#[track_caller]
fn catches_in(info: &str, rule: Rule, words: &str, listing: &str) {
    assert_eq!(verdict(info, &choose(listing, 0)), Ok(()));
    let fault = verdict(info, &choose(listing, 1)).unwrap_err();
    assert!(fault.rule == rule && fault.problem.contains(words), "{fault:?}");
}

fn choose(listing: &str, side: usize) -> String {
    let pieces = listing.split(['[', ']']).enumerate();
    pieces
        .map(
            |(index, piece)| {
                if index % 2 == 0 { piece } else { piece.split('|').nth(side).unwrap() }
            },
        )
        .collect()
}

fn verdict(info: &str, listing: &str) -> Result<(), Fault> {
    let sides = |line: &str| {
        let (before, after) = line.split_once("=>").unwrap_or((line, line));
        [before, after].map(|side| side.trim().to_owned())
    };
    let (mut bodies, mut origins, mut count) = ([String::new(), String::new()], Vec::new(), 0);
    let is_code =
        |text: &str| !text.is_empty() && !text.starts_with("bb.") && !text.starts_with("liveins");
    for [before, mut after] in listing.lines().map(sides) {
        let mut origin = is_code(&before).then_some(count);
        if let Some((number, text)) = after.strip_prefix('@').and_then(|rest| rest.split_once(' '))
        {
            (origin, after) = (number.parse().ok(), text.to_owned());
        }
        count += u32::from(is_code(&before));
        origins.extend(is_code(&after).then_some(origin));
        bodies
            .iter_mut()
            .zip([before, after])
            .for_each(|(body, line)| *body += &format!("    {line}\n"));
    }
    let [input_info, output_info] = sides(info);
    let input = function(&input_info, "", &bodies[0]);
    let output =
        function(&output_info, "{ id: 0, type: spill-slot, size: 4, alignment: 4 }", &bodies[1]);
    let mut options = crate::testing::options("gfx90a");
    options.limits.vgprs = Some(48);
    check(&input, &output, &origins, &options)
}

fn function(info: &str, stack: &str, body: &str) -> Function {
    let text = format!(
        "---\nname: f\nstack: [{stack}]\nmachineFunctionInfo: {{ stackPtrOffsetReg: '$sgpr32', {info} }}\nbody: |\n  bb.0:\n{}...\n",
        body.replace("    bb.", "  bb.")
    );
    let function = mirscope_mir::read(text.as_str()).functions.remove(0);
    assert!(
        !function.instructions().iter().any(|found| found.is_unread()),
        "{:?}",
        function.diagnostics()
    );
    function
}

/// An instruction that gives each of the input's registers, and each of the output's, a new value.
fn def(input: &str, output: &str) -> String {
    format!("S_NOP 0, implicit-def {input} => S_NOP 0, implicit-def {output}")
}

fn read(input: &str, output: &str) -> String {
    format!("S_NOP 1, implicit {input} => S_NOP 1, implicit {output}")
}

/// `%0` starts in `$vgpr0`, and is read from `place` after `lines`.
fn around(lines: &str, place: &str) -> String {
    [&def("%0:vgpr_32", "$vgpr0"), lines, &read("%0", place)].join("\n")
}

#[test]
fn instructions_that_are_lost_moved_changed_or_made_up() {
    catches(Rule::Order, "is lost", "S_BARRIER => [S_BARRIER|]");
    catches(
        Rule::Order,
        "out of order",
        "S_NOP 0 => [S_NOP 0|@1 S_NOP 1]\nS_NOP 1 => [S_NOP 1|@0 S_NOP 0]",
    );
    catches(Rule::Order, "is repeated", "S_BARRIER\n=> [|@0 S_BARRIER]");
    catches(Rule::Order, "differs", "S_NOP 0 => S_NOP [0|1]");
    catches(Rule::Order, "is neither", "=> [|S_BARRIER]\nS_NOP 0");
    catches(Rule::Order, "after a terminator", "S_ENDPGM 0\n=> [|$vgpr0 = V_MOV_B32_e32 0]");
    catches(Rule::Order, "edges", "S_BRANCH %bb.1 => S_BRANCH %bb.[1|0]\nbb.1:");
}

#[test]
fn registers_that_an_operand_cannot_take() {
    catches(Rule::Operands, "cannot take", &def("%0:vgpr_32", "[$vgpr0|$agpr0]"));
    catches(
        Rule::Operands,
        "cannot take",
        &def("%0:vreg_64_align2", "[$vgpr2_vgpr3|$vgpr1_vgpr2]"),
    );
    catches(Rule::Operands, "cannot take", &def("%0:sgpr_64", "[$sgpr2_sgpr3|$sgpr2]"));
    catches(Rule::Operands, "budget of 48", &def("%0:vgpr_32", "$vgpr[47|48]"));
    catches(Rule::Operands, "reserved", &def("%0:sgpr_32", "$sgpr[31|32]"));
    catches(Rule::Operands, "reserved", "=> $sgpr[31|32] = S_MOV_B32 0");
    catches(Rule::Operands, "still has", &def("%0:vgpr_32", "[$vgpr0|%0:vgpr_32]"));
    catches(Rule::Operands, "cannot copy", &around("=> [$vgpr1|$sgpr1] = COPY $vgpr0", "$vgpr0"));
}

#[test]
fn broken_ties_early_clobbers_and_overlapping_results() {
    let tied = "%1:vgpr_32 = V_FMAC_F32_e32 1, %0, undef %1 => $vgpr1 = V_FMAC_F32_e32 1, $vgpr0, undef $vgpr[1|2]";
    catches(Rule::Operands, "tied", &around(tied, "$vgpr0"));
    let early = def("early-clobber %1:vgpr_32, implicit %0", "$vgpr[1|0], implicit $vgpr0");
    catches(Rule::Operands, "early", &around(&early, "$vgpr0"));
    let both = def("%0:vgpr_32, implicit-def %1:vgpr_32", "$vgpr0, implicit-def $vgpr[1|0]");
    catches(Rule::Operands, "two results", &both);
}

#[test]
fn values_that_are_overwritten_or_looked_for_in_the_wrong_place() {
    catches(Rule::Values, "needs %0", &around(&def("%1:vgpr_32", "$vgpr[1|0]"), "$vgpr0"));
    catches(
        Rule::Values,
        "needs %0",
        &around("=> $vgpr1 = COPY $vgpr0\n=> $vgpr2 = COPY undef $vgpr3", "$vgpr[1|2]"),
    );
    catches(
        Rule::Values,
        "needs %0",
        &around("=> $vgpr0, $vgpr1 = V_SWAP_B32 undef $vgpr1, $vgpr0", "$vgpr[1|0]"),
    );
    catches(Rule::Values, "needs %0", &around("", "[|undef ]$vgpr0"));
    let lanes = [def("%0:vreg_64_align2", "$vgpr0_vgpr1"), read("%0.sub1", "$vgpr[1|0]")];
    catches(Rule::Values, "needs %0.sub1", &lanes.join("\n"));
    let halves = [def("%0:vgpr_32", "$vgpr0"), read("%0.hi16", "$vgpr0_[hi|lo]16")];
    catches(Rule::Values, "needs %0", &halves.join("\n"));
}

#[test]
fn a_value_that_is_wrong_only_in_the_second_round_of_a_loop() {
    let body = [&def("%0:vgpr_32", "$vgpr0"), "bb.1:\n=> liveins: $vgpr0", &read("%0", "$vgpr0")];
    let latch = [&def("%0", "$vgpr1"), "=> [$vgpr0 = COPY $vgpr1|]\nS_BRANCH %bb.1"];
    catches(Rule::Values, "needs %0", &[body.join("\n"), latch.join("\n")].join("\n"));
}

#[test]
fn spills_to_slots_that_are_overwritten_or_too_small() {
    let save = |register| format!("=> SI_SPILL_V32_SAVE {register}, %stack.0, $sgpr32, 0");
    let restore = "=> $vgpr2 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0";
    let lines = [&save("$vgpr0"), &def("%1:vgpr_32", "$vgpr1"), &save("$vgpr[0|1]"), restore];
    catches(Rule::Values, "needs %0", &around(&lines.join("\n"), "$vgpr2"));
    let wide = "=> SI_SPILL_V[32|64]_SAVE $vgpr0[|_vgpr1], %stack.0, $sgpr32, 0";
    catches(Rule::Operands, "holds 8 bytes", &around(wide, "$vgpr0"));
}

#[test]
fn wrong_constants_and_results_made_again_from_changed_sources() {
    let constant = [
        "%0:vgpr_32 = V_MOV_B32_e32 7 =>\nS_NOP 0\n=> $vgpr0 = V_MOV_B32_e32 [7|8]",
        &read("%0", "$vgpr0"),
    ];
    catches(Rule::Values, "the constant 7", &constant.join("\n"));
    let again = [
        &def("%0:vgpr_32", "$vgpr0"),
        "%1:vgpr_32 = V_NOT_B32_e32 %0 =>",
        &def("[%2:vgpr_32|%0]", "$vgpr[2|0]"),
        "=> @1 $vgpr1 = V_NOT_B32_e32 $vgpr0",
        &read("%1", "$vgpr1"),
    ];
    catches(Rule::Values, "needs %1", &again.join("\n"));
}

#[test]
fn values_that_calls_and_callees_must_keep() {
    let call =
        "=> $vgpr[40|39] = COPY $vgpr0\n$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu";
    catches(Rule::Values, "SI_CALL", &around(call, "$vgpr[40|39]"));
    let saved = [
        "=> liveins: $sgpr34\n=> $vgpr9 = SI_SPILL_S32_TO_VGPR $sgpr34, 3, $vgpr9",
        &def("%0:sgpr_32", "$sgpr34"),
        "=> $sgpr34 = SI_RESTORE_S32_FROM_VGPR $vgpr9, [3|4]\nSI_RETURN",
    ];
    catches_in(CALLABLE, Rule::CalleeSaved, "caller's $sgpr34", &saved.join("\n"));
}

#[test]
fn a_reserved_register_that_the_input_writes_is_still_the_callers() {
    let info = "sgprForEXECCopy: '$sgpr100_sgpr101' => wwmReservedRegs: ['$vgpr9']";
    let listing = "=> $vgpr9 = SI_SPILL_S32_TO_VGPR $sgpr100, 0, $vgpr9
        S_NOP 0, implicit-def $sgpr100
        => [$sgpr100 = SI_RESTORE_S32_FROM_VGPR $vgpr9, 0|]
        SI_RETURN";
    catches_in(info, Rule::CalleeSaved, "caller's $sgpr100", listing);
}

#[test]
fn wrong_flags_and_live_ins() {
    catches(Rule::Values, "killed", &around(&read("%0", "[|killed ]$vgpr0"), "$vgpr0"));
    catches(
        Rule::Values,
        "dead",
        &[def("%0:vgpr_32", "[|dead ]$vgpr0"), read("%0", "$vgpr0")].join("\n"),
    );
    catches(Rule::Values, "no live-in of bb.1", &around("bb.1:\n=> [liveins: $vgpr0|]", "$vgpr0"));
    let undefined =
        ["%0:vgpr_32 = IMPLICIT_DEF => [$vgpr0 = IMPLICIT_DEF|]", &read("%0", "$vgpr0")];
    catches(Rule::Flags, "not live", &undefined.join("\n"));
}

const SLEEP: &str = "$exec = S_MOV_B64_term 1\nS_CBRANCH_EXECZ %bb.2\nbb.1:\n=> liveins: $vgpr0\nbb.2:\n=> liveins: $vgpr0";
const WAKE: &str = "$exec = S_OR_B64 $exec, -1";
const MOVE: &str = "=> $vgpr1 = COPY $vgpr0";

#[test]
fn a_copy_before_sleeping_threads_wake() {
    catches(
        Rule::Exec,
        "yet to wake",
        &around(&format!("{SLEEP}\n[|{MOVE}]\n{WAKE}\n[{MOVE}|]"), "$vgpr1"),
    );
}

#[test]
fn a_copy_in_a_block_that_sleeping_threads_pass_over() {
    let lines = format!("{SLEEP}\n[|{MOVE}]\nbb.3:\n=> liveins: $vgpr0, $vgpr1\n{WAKE}\n[{MOVE}|]");
    catches(Rule::Exec, "yet to wake", &around(&lines, "$vgpr1"));
}

#[test]
fn a_move_or_a_constant_between_unstructured_writes_of_exec() {
    let lines = format!("$exec = S_MOV_B64 1\n{MOVE}\n$exec = S_MOV_B64 -1");
    catches(Rule::Exec, "sleeping threads", &around(&lines, "$vgpr[0|1]"));
    let set = "=> $vgpr0 = V_MOV_B32_e32 7";
    let constant =
        format!("[|{set}]\n$exec = S_MOV_B64 -1\n%0:vgpr_32 = V_MOV_B32_e32 7 =>\n[{set}|]");
    catches(Rule::Exec, "sleeping threads", &[constant, read("%0", "$vgpr0")].join("\n"));
}

#[test]
fn a_vector_made_again_from_an_sgpr_after_a_divergent_loop() {
    for opcode in ["V_NOT_B32_e32", "COPY"] {
        let lines = [
            "bb.1:",
            &def("%0:sgpr_32", "$sgpr0"),
            &format!("%1:vgpr_32 = {opcode} %0 => $vgpr0 = {opcode} $sgpr0"),
            "$exec = S_ANDN2_B64_term $exec, 1\nS_CBRANCH_EXECNZ %bb.1\nbb.2:\n=> liveins: $vgpr0, $sgpr0",
            WAKE,
            &format!("=> [|@1 $vgpr0 = {opcode} $sgpr0]"),
            &read("%1", "$vgpr0"),
        ];
        catches(Rule::Exec, "divergent loop", &lines.join("\n"));
    }
}

#[test]
fn whole_wave_values_and_spilled_sgprs_that_share_their_vgprs() {
    let strict = |inside: &str| {
        format!(
            "$sgpr0_sgpr1 = ENTER_STRICT_WWM -1\n{inside}\n$exec = EXIT_STRICT_WWM $sgpr0_sgpr1"
        )
    };
    catches(Rule::Exec, "added to whole-wave", &around(&strict(&format!("[|{MOVE}]")), "$vgpr0"));
    catches_in(
        WHOLE_WAVE,
        Rule::Exec,
        "not in wwmReservedRegs",
        &strict(&def("%0:vgpr_32", "$vgpr[9|8]")),
    );
    catches_in(WHOLE_WAVE, Rule::Exec, "kept for whole-wave", &def("%0:vgpr_32", "$vgpr[8|9]"));
    let spill = "=> $vgpr[9|8] = SI_SPILL_S32_TO_VGPR undef $sgpr0, 0, undef $vgpr[9|8]";
    catches_in(WHOLE_WAVE, Rule::Exec, "wwmReservedRegs", spill);
}
