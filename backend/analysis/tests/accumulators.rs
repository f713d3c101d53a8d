use mirscope_amdgpu::WaveSize;
use mirscope_analysis::{Accumulators, Analysis, Point, TransferKind};
use mirscope_mir::{Function, read};

/// `MFMA x` stands for a 16×16 update that adds to `x`, and `a4` or `v4` for four registers.
fn function(body: &str) -> Function {
    let mut body = body.to_owned();
    for (short, file) in [("a", "agpr"), ("v", "vgpr")] {
        for first in 0..10 {
            let names: Vec<_> =
                (first..first + 4).map(|number| format!("{file}{number}")).collect();
            body = body.replace(&format!("[{short}{first}]"), &format!("${}", names.join("_")));
        }
    }
    let line = |line: &str| match line.split_once("MFMA ") {
        Some((result, source)) => format!(
            "  {} V_MFMA_F32_16X16X4F32_e64 undef $vgpr20, undef $vgpr21, {source}, 0, 0, 0\n",
            result.trim()
        ),
        None => format!("  {}\n", line.trim()),
    };
    let text = format!(
        "name: f\nstack:\n  - {{ id: 0, type: spill-slot, size: 16 }}\nbody: |\n{}",
        body.lines().map(line).collect::<String>()
    );
    let mut module = read(text);
    assert_eq!(module.all_diagnostics().next(), None);
    module.functions.remove(0)
}

fn analyze(body: &str) -> (Function, Analysis, Accumulators) {
    let function = function(body);
    let analysis = Analysis::new(&function, WaveSize::Wave64);
    let accumulators = Accumulators::new(&function, &analysis);
    (function, analysis, accumulators)
}

/// Each chain as its initializers, its updates and its readers.
fn check_chains(body: &str, expected: &[[&[u32]; 3]]) {
    let (_, _, accumulators) = analyze(body);
    let found: Vec<_> = accumulators
        .chains
        .iter()
        .map(|chain| [&chain.initializers[..], &chain.updates, &chain.readers])
        .collect();
    assert_eq!(found, expected);
}

fn check_findings(body: &str, expected: &[&str]) {
    let (function, analysis, accumulators) = analyze(body);
    let found: Vec<_> = accumulators
        .findings(&function, &analysis)
        .into_iter()
        .map(|finding| finding.message)
        .collect();
    assert_eq!(found, expected);
}

#[test]
fn a_chain_runs_through_phis_copies_and_reg_sequences() {
    check_chains(
        "bb.0:
         %0:areg_64 = IMPLICIT_DEF
         %1:areg_64 = IMPLICIT_DEF
         %2:areg_128 = REG_SEQUENCE %0, %subreg.sub0_sub1, %1, %subreg.sub2_sub3
         bb.1:
         %3:areg_128 = PHI %2, %bb.0, %6, %bb.1
         %4:areg_128 = MFMA %3
         %5:areg_128 = COPY %4
         %6:areg_128 = MFMA %5
         S_CBRANCH_EXECZ %bb.1, implicit $exec
         bb.2:
         %7:vgpr_32 = COPY %6.sub3
         S_ENDPGM 0, implicit %7",
        &[[&[0, 1], &[4, 6], &[9]]],
    );
}

#[test]
fn a_shared_zero_does_not_join_its_chains() {
    check_chains(
        "%0:areg_128 = IMPLICIT_DEF
         %1:areg_128 = COPY %0
         %1 = MFMA %1
         %2:areg_128 = MFMA %0
         %3:areg_128 = MFMA 0
         S_ENDPGM 0, implicit %0, implicit %1",
        &[[&[1], &[2], &[5]], [&[], &[3], &[]], [&[], &[4], &[]]],
    );
}

#[test]
fn a_register_holds_an_accumulator_only_for_the_chains_time() {
    let (_, analysis, accumulators) = analyze(
        "[a0] = MFMA 0
         S_NOP 0, implicit [a0]
         $agpr0 = IMPLICIT_DEF
         S_NOP 0, implicit $agpr0
         [a0] = MFMA 0
         S_ENDPGM 0, implicit [a0]",
    );
    let first = analysis.liveness.accessed().next().unwrap();
    let held: Vec<_> =
        (0..6).map(|index| accumulators.lanes_at(first, Point::after(index)) != 0).collect();
    assert_eq!(
        (held, accumulators.chains.len()),
        (vec![true, false, false, false, true, false], 2)
    );
}

const LOOP_END: &str = "\nS_CBRANCH_EXECZ %bb.0, implicit $exec\nbb.1:\nS_ENDPGM 0";

#[test]
fn an_accumulator_that_stays_in_place_gets_no_finding() {
    check_findings(&format!("bb.0:\n[a0] = MFMA [a0]\n[a0] = MFMA [a0]{LOOP_END}"), &[]);
}

#[test]
fn moves_and_spills_in_a_loop_are_priced() {
    let body = format!(
        "bb.0:
         [v0] = SI_SPILL_V128_RESTORE %stack.0, $sgpr32, 0, implicit $exec
         [a0] = COPY [v0]
         [a2] = MFMA [a0]
         [a6] = COPY [a2]
         SI_SPILL_A128_SAVE [a6], %stack.0, $sgpr32, 0, implicit $exec{LOOP_END}"
    );
    check_findings(
        &body,
        &[
            "In each iteration of the loop at bb.0, accumulator 1 (16×16 f32 in a[2:5]) is spilled (4 dwords stored, 4 reloaded), changes files (4 dwords), changes registers (4 dwords).",
        ],
    );
    let chain = analyze(&body).2.chains.remove(0);
    let kinds: Vec<_> = chain.transfers.iter().map(|transfer| transfer.kind).collect();
    assert_eq!(
        kinds,
        [TransferKind::Reload, TransferKind::AccvgprWrite, TransferKind::Move, TransferKind::Spill]
    );
    assert_eq!(chain.partial_overlaps, [2]);
}

#[test]
fn a_copy_that_leaves_the_original_live_holds_it_twice() {
    check_findings(
        &format!(
            "bb.0:\n[a0] = MFMA [a0]\n$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr3\nS_NOP 0, implicit $vgpr0{LOOP_END}"
        ),
        &[
            "In each iteration of the loop at bb.0, accumulator 1 (16×16 f32 in a[0:3]) changes files (1 dword), is held twice (1 dword extra).",
        ],
    );
}

#[test]
fn the_members_of_a_bundle_read_what_was_there_before_it() {
    check_chains(
        "[a0] = MFMA 0
         BUNDLE implicit [a0] {
           S_NOP 0, implicit $agpr0
           S_NOP 0, implicit $agpr0_agpr1
         }",
        &[[&[], &[0], &[2, 3]]],
    );
}

#[test]
fn a_sparse_instruction_adds_to_its_tied_operand() {
    let update =
        "[a0] = V_SMFMAC_F32_16X16X32_F16_e64 undef $vgpr0_vgpr1, undef [v2], $vgpr9, 0, 0, [a0]";
    check_chains(&format!("{update}\n{update}"), &[[&[], &[0, 1], &[]]]);
}
