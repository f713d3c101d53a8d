use mirscope_amdgpu::WaveSize;
use mirscope_analysis::{Analysis, findings};
use mirscope_mir::{Diagnostic, Module, Severity, read, read_body};

fn findings_of(module: Module) -> Vec<Diagnostic> {
    assert_eq!(module.all_diagnostics().next(), None);
    let function = &module.functions[0];
    findings(function, &Analysis::new(function, WaveSize::Wave64).liveness, None)
}

/// The body starts on line 4. Each expected finding is the start of a message.
fn check(body: &str, expected: &[&str]) {
    let found: Vec<_> = findings_of(read_body(body)).iter().map(ToString::to_string).collect();
    let matches = found.len() == expected.len()
        && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(matches, "found {found:#?}");
}

#[test]
fn a_wrong_kill_points_at_the_flag_and_the_later_use() {
    let found = findings_of(read_body(
        "%0:vreg_64 = IMPLICIT_DEF\nS_NOP 0, implicit killed %0.sub0\nS_NOP 0, implicit %0.sub1",
    ));
    assert_eq!(
        found[0].to_string(),
        "5:12: warning: %0.sub0 is marked `killed` here, but line 6 still reads %0.sub1. Remove the flag."
    );
    assert_eq!((found.len(), found[0].related[0].position.line), (1, 6));
}

#[test]
fn a_kill_is_wrong_if_the_next_iteration_reads_the_register() {
    let body = |register, live_ins| {
        format!(
            "bb.0:\n{register} = IMPLICIT_DEF\nbb.1:\n{live_ins}\nS_NOP 0, implicit killed {register}\nS_BRANCH %bb.1"
        )
    };
    check(
        &body("%0:vgpr_32", ""),
        &["8:12: warning: %0 is marked `killed` here, but line 8 still"],
    );
    check(
        &body("$vgpr0", "liveins: $vgpr0"),
        &["8:12: note: $vgpr0 is marked `killed` here, but line 8 still"],
    );
}

#[test]
fn a_read_before_the_only_write_counts_from_the_entry() {
    check("S_NOP 0\n%0:vgpr_32 = COPY %0", &["5:21: note: Some path reaches this read"]);
}

#[test]
fn a_kill_is_right_if_the_instruction_writes_the_register_again() {
    check(
        "%0:vgpr_32 = IMPLICIT_DEF\n%0 = COPY killed %0\n$vgpr0 = COPY %0\n$vgpr0 = COPY killed $vgpr0\nS_ENDPGM 0, implicit $vgpr0",
        &[],
    );
}

#[test]
fn a_dead_def_that_is_read_is_wrong() {
    check(
        "dead %0:vgpr_32 = IMPLICIT_DEF\ndead $vgpr1 = COPY %0\nS_ENDPGM 0, implicit $vgpr1",
        &["4:3: warning: %0 is marked `dead`", "5:3: warning: $vgpr1 is marked `dead`"],
    );
}

#[test]
fn a_tuple_may_be_read_while_a_part_of_it_holds_nothing() {
    check(
        "$vgpr0_vgpr1 = IMPLICIT_DEF\nS_NOP 0, implicit killed $vgpr0\nS_ENDPGM 0, implicit $vgpr0_vgpr1_vgpr2",
        &[],
    );
}

#[test]
fn reads_of_nothing_are_found_unless_they_are_undef() {
    check("S_NOP 0, implicit undef %1:vgpr_32, implicit undef $vgpr1, implicit $m0", &[]);
    check(
        "S_NOP 0, implicit %0:vgpr_32\nS_NOP 0, implicit $sgpr7",
        &[
            "4:12: warning: %0 is read but never written",
            "5:12: warning: $sgpr7 is read, but is never written",
        ],
    );
}

#[test]
fn a_write_on_one_path_is_not_enough() {
    check(
        "bb.0:\nS_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\n%0:vgpr_32 = IMPLICIT_DEF\nbb.2:\nS_ENDPGM 0, implicit %0",
        &["9:15: warning: Some path reaches this read without writing all of %0."],
    );
}

#[test]
fn a_missing_live_in_names_its_block() {
    check(
        "bb.0:\n$vgpr0 = IMPLICIT_DEF\nbb.3:\nS_ENDPGM 0, implicit $vgpr0",
        &["7:15: warning: $vgpr0 is read, but is missing from the live-ins of bb.3."],
    );
}

#[test]
fn a_read_after_a_call_that_clobbers_it_names_the_call() {
    check(
        "$vgpr0 = IMPLICIT_DEF\n$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu\nS_ENDPGM 0, implicit $vgpr0",
        &["6:15: warning: $vgpr0 is read, but the call on line 5 does not preserve it."],
    );
}

#[test]
fn without_tracking_a_wrong_flag_is_a_note_and_live_ins_are_not_asked_for() {
    let found = findings_of(read(
        "name: f\nbody: |\n  S_NOP 0, implicit killed $vgpr0\n  S_NOP 0, implicit $vgpr0, implicit $vgpr1",
    ));
    assert_eq!(found.iter().map(|finding| finding.severity).collect::<Vec<_>>(), [Severity::Note]);
}
