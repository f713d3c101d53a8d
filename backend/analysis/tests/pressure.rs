use mirscope_amdgpu::WaveSize;
use mirscope_analysis::{Analysis, InstructionKind, Measure, Point, Variable};
use mirscope_mir::{Function, read, read_body};

fn analyze(body: &str) -> Analysis {
    let module = read_body(body);
    assert_eq!(module.all_diagnostics().next(), None);
    Analysis::new(&module.functions[0], WaveSize::Wave64)
}

/// The VGPRs, virtual and physical, that are live after each instruction.
fn check_pressure(body: &str, expected: &[u32]) {
    let pressure = analyze(body).pressure;
    let counts = pressure.virtual_after().iter().zip(pressure.physical_after());
    let total: Vec<_> =
        counts.map(|(first, second)| Measure::Vgpr.of(first) + Measure::Vgpr.of(second)).collect();
    assert_eq!(total, expected);
}

fn check_peak(body: &str, expected: u32) {
    assert_eq!(analyze(body).totals.peak.vgpr, expected);
}

#[test]
fn a_partial_write_keeps_the_other_lane_live() {
    check_pressure(
        "undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
         %0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec
         S_ENDPGM 0, implicit %0",
        &[1, 2, 0],
    );
}

#[test]
fn lanes_that_are_never_written_take_no_register() {
    check_pressure("undef %0.sub1:vreg_128 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0", &[1, 0]);
}

#[test]
fn two_halves_share_a_register() {
    check_pressure(
        "$vgpr0_lo16 = IMPLICIT_DEF\n$vgpr0_hi16 = IMPLICIT_DEF\nS_NOP 0, implicit $vgpr0_lo16\nS_ENDPGM 0, implicit $vgpr0_hi16",
        &[1, 1, 1, 0],
    );
}

#[test]
fn flags_are_not_believed() {
    check_pressure(
        "dead %0:vgpr_32 = IMPLICIT_DEF\nS_NOP 0, implicit killed %0\nS_NOP 0, implicit %0",
        &[1, 1, 0],
    );
}

#[test]
fn a_value_that_the_next_iteration_reads_stays_live() {
    check_pressure(
        "bb.0:
         %0:av_64 = IMPLICIT_DEF
         bb.1:
         S_NOP 0, implicit %0.sub1
         S_CBRANCH_EXECZ %bb.1, implicit $exec
         bb.2:
         S_ENDPGM 0",
        &[1, 1, 1, 0],
    );
}

#[test]
fn a_phi_reads_at_the_end_of_each_predecessor() {
    check_pressure(
        "bb.0:
         %0:vgpr_32 = IMPLICIT_DEF
         S_CBRANCH_EXECZ %bb.2, implicit $exec
         bb.1:
         S_NOP 0
         %1:vgpr_32 = IMPLICIT_DEF
         bb.2:
         %2:vgpr_32 = PHI %0, %bb.0, %1, %bb.1
         S_ENDPGM 0, implicit %2",
        &[1, 1, 0, 1, 1, 0],
    );
}

#[test]
fn debug_uses_keep_nothing_alive() {
    check_pressure("%0:vgpr_32 = IMPLICIT_DEF\nDBG_VALUE %0, $noreg", &[0, 0]);
}

#[test]
fn a_call_ends_what_it_does_not_preserve() {
    check_pressure(
        "$vgpr0 = IMPLICIT_DEF
         $vgpr40 = IMPLICIT_DEF
         $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu
         S_ENDPGM 0, implicit $vgpr39_vgpr40",
        &[0, 1, 1, 0],
    );
}

#[test]
fn a_bundle_is_one_step() {
    check_pressure(
        "%0:vreg_64 = IMPLICIT_DEF
         BUNDLE implicit-def %2:vgpr_32, implicit %0 {
           %1:vgpr_32 = COPY %0.sub0
           %2 = COPY internal %1
         }
         S_ENDPGM 0, implicit %2",
        &[2, 1, 1, 1, 0],
    );
}

#[test]
fn a_dead_def_needs_its_registers_for_a_moment() {
    check_peak("%0:vgpr_32 = IMPLICIT_DEF\n%1:vreg_128 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0", 5);
}

#[test]
fn an_early_clobber_cannot_reuse_what_it_reads_unless_it_is_tied() {
    check_peak("%0:vreg_64 = IMPLICIT_DEF\nearly-clobber %1:vreg_64 = COPY %0", 4);
    check_peak(
        "%0:vreg_64 = IMPLICIT_DEF\nINLINEASM &\"\", 0, 11, def early-clobber %1:vreg_64, 9, %0(tied-def 3)",
        2,
    );
}

fn untracked(header: &str, body: &str) -> Function {
    read(format!("name: f\n{header}\nbody: |\n  {}", body.replace('\n', "\n  ")))
        .functions
        .remove(0)
}

#[test]
fn live_ins_are_inferred_where_liveness_is_not_tracked() {
    let function = untracked("", "S_NOP 0\nS_ENDPGM 0, implicit $agpr0_agpr1");
    assert_eq!(
        Analysis::new(&function, WaveSize::Wave64).pressure.physical_after()[0].agpr_only,
        2
    );
}

#[test]
fn a_lane_mask_is_as_wide_as_the_wave() {
    let function = untracked(
        "",
        "%0:vcc(s1) = G_IMPLICIT_DEF\n%1:_(s64) = G_IMPLICIT_DEF\nS_ENDPGM 0, implicit %0, implicit %1",
    );
    let after = |wave_size| Analysis::new(&function, wave_size).pressure.virtual_after()[1];
    assert_eq!((after(WaveSize::Wave32).sgpr, after(WaveSize::Wave64).sgpr), (1, 2));
    assert_eq!(after(WaveSize::Wave64).unassigned, 2);
}

#[test]
fn a_spill_slot_lives_from_its_store_to_its_reload() {
    let function = untracked(
        "stack:\n  - { id: 0, type: spill-slot, size: 8 }",
        "SI_SPILL_V64_SAVE $vgpr0_vgpr1, %stack.0, $sgpr32, 0, implicit $exec
         $vgpr2 = COPY $vgpr0
         $vgpr0 = SCRATCH_LOAD_DWORD_ST 4, 0, implicit $exec, implicit $flat_scr :: (load (s32) from %stack.0 + 4, addrspace 5)",
    );
    let analysis = Analysis::new(&function, WaveSize::Wave64);
    let is_slot = |id: &_| matches!(analysis.liveness.variables().get(*id), Variable::Stack(_));
    let slot = analysis.liveness.accessed().find(is_slot).unwrap();
    let lanes: Vec<_> =
        (0..3).map(|index| analysis.liveness.lanes_at(slot, Point::after(index))).collect();
    assert_eq!(lanes, [0b1100, 0b1100, 0]);
    assert_eq!(
        analysis.kinds,
        [InstructionKind::Spill, InstructionKind::Move, InstructionKind::Reload]
    );
    assert_eq!((analysis.totals.spilled_dwords, analysis.totals.reloaded_dwords), (2, 1));
}

#[test]
fn a_loops_totals_include_its_inner_loops() {
    let analysis = analyze(
        "bb.0:
         S_NOP 3
         bb.1:
         S_NOP 0
         S_CBRANCH_EXECZ %bb.1, implicit $exec
         bb.2:
         S_CBRANCH_EXECZ %bb.0, implicit $exec",
    );
    let rows: Vec<_> = analysis
        .loop_totals
        .iter()
        .map(|totals| (totals.instructions, totals.nop_wait_states))
        .collect();
    assert_eq!(rows, [(4, 5), (2, 1)]);
}
