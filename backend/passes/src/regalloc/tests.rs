use mirscope_amdgpu::{Opcode, RegisterFile, WaveSize};
use mirscope_analysis::{Analysis, Point};
use mirscope_mir::{Function, read_body};

use super::*;
use crate::testing::options;

struct Outcome {
    function: Function,
    explanation: Explanation,
    traffic: Traffic,
}

impl Outcome {
    /// The instructions of block `number`.
    fn block(&self, number: u32) -> Vec<String> {
        let code = self.function.instructions_of(self.function.block_numbered(number).unwrap());
        code.iter()
            .map(|instruction| self.function.instruction_text(instruction).to_string())
            .collect()
    }

    fn count(&self, opcode: Opcode) -> usize {
        self.function.instructions().iter().filter(|instruction| instruction.is(opcode)).count()
    }

    fn causes(&self) -> Vec<(Refuge, Cause)> {
        self.explanation.spills.iter().map(|spill| (spill.refuge, spill.cause)).collect()
    }
}

fn try_allocate(gpu: &str, limits: Limits, body: &str) -> Result<Outcome, PassError> {
    let mut function = read_body(body).functions.remove(0);
    let explanation = allocate(&mut function, &Options { limits, ..options(gpu) })?.explanation;
    let traffic = Traffic::of(&Analysis::new(&function, WaveSize::Wave64));
    Ok(Outcome { function, explanation, traffic })
}

#[track_caller]
fn within(gpu: &str, [vgprs, agprs]: [u32; 2], body: &str) -> Outcome {
    let limits = Limits { vgprs: Some(vgprs), agprs: Some(agprs), ..Limits::default() };
    try_allocate(gpu, limits, body).unwrap()
}

/// Code that needs `registers` VGPRs for a moment.
fn squeeze(registers: u32) -> String {
    let class = format!("vreg_{}", 32 * registers);
    format!("S_NOP 0, implicit-def %90:{class}\nS_NOP 0, implicit %90")
}

#[test]
fn only_the_lanes_that_do_not_fit_are_spilled() {
    let body =
        format!("S_NOP 0, implicit-def %0:vreg_128\n{}\nS_ENDPGM 0, implicit %0", squeeze(3));
    let outcome = within("gfx900", [6, 0], &body);
    assert_eq!(outcome.traffic.spills, 2);
    assert_eq!(outcome.explanation.spill_floor, 2);
    assert_eq!(outcome.causes(), [(Refuge::Scratch, Cause::Peak)]);
    assert_eq!(outcome.explanation.spills[0].lanes.count_ones(), 1);
}

#[test]
fn what_only_passes_through_a_loop_is_spilled_outside_it() {
    let body = format!(
        "bb.0:
           S_NOP 0, implicit-def %0:vgpr_32, implicit-def %1:vgpr_32
         bb.1:
           S_NOP 0, implicit %0
           {}
           S_CBRANCH_SCC1 %bb.1, implicit undef $scc
         bb.2:
           S_ENDPGM 0, implicit %1",
        squeeze(2)
    );
    assert_eq!(within("gfx900", [3, 0], &body).traffic.spills, 2);
    // With one register fewer the loop reloads %0, but never stores it.
    assert_eq!(within("gfx900", [2, 0], &body).traffic.spills, 2 + 11);
}

#[test]
fn a_free_agpr_comes_before_scratch() {
    let body = format!("S_NOP 0, implicit-def %0:vgpr_32\n{}\nS_ENDPGM 0, implicit %0", squeeze(4));
    let outcome = within("gfx908", [4, 4], &body);
    assert_eq!(outcome.traffic, Traffic { spills: 0, moves: 2 });
    assert_eq!(outcome.causes(), [(Refuge::OtherFile, Cause::FullClass)]);
}

#[test]
fn a_matrix_chain_takes_its_agpr_form_when_vgprs_run_out() {
    let body = "S_NOP 0, implicit-def %0:vgpr_32
        %1:vreg_128_align2 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec
        S_NOP 0, implicit-def %2:vreg_64_align2
        %1:vreg_128_align2 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %0, %0, %1, 0, 0, 0, implicit $mode, implicit $exec
        DS_WRITE_B32_gfx9 %2.sub0, %1.sub0, 0, 0, implicit $exec
        S_ENDPGM 0, implicit %2";
    assert_eq!(within("gfx90a", [8, 4], body).count(Opcode::V_MFMA_F32_4X4X1F32_vgprcd_e64), 2);
    let tight = within("gfx90a", [4, 4], body);
    assert_eq!(tight.count(Opcode::V_MFMA_F32_4X4X1F32_e64), 2);
    assert_eq!(tight.traffic.spills, 0);
}

#[test]
fn a_constant_is_made_again_and_not_spilled() {
    let body = format!(
        "%0:vgpr_32 = V_MOV_B32_e32 1234, implicit $exec\n{}\nS_ENDPGM 0, implicit %0",
        squeeze(2)
    );
    let outcome = within("gfx900", [2, 0], &body);
    assert_eq!(outcome.traffic, Traffic::default());
    assert!(outcome.block(0)[2].contains("V_MOV_B32_e32 1234"), "{:#?}", outcome.block(0));
    assert_eq!(outcome.count(Opcode::V_MOV_B32_e32), 1);
}

#[test]
fn a_value_is_computed_again_only_while_its_source_lives() {
    let body = |ending: &str| {
        format!(
            "S_NOP 0, implicit-def %0:vgpr_32
             %1:vgpr_32 = V_XOR_B32_e32 8, %0, implicit $exec
             S_NOP 0, implicit-def %2:vreg_64, implicit %0
             S_NOP 0, implicit %2, implicit %0
             {ending}"
        )
    };
    let live = within("gfx900", [3, 0], &body("S_ENDPGM 0, implicit %1, implicit %0"));
    assert_eq!((live.traffic.spills, live.count(Opcode::V_XOR_B32_e32)), (0, 1));
    let dead = within("gfx900", [3, 0], &body("S_ENDPGM 0, implicit %1"));
    assert_eq!(dead.traffic.spills, 2);
    let changed =
        "%0:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\nS_ENDPGM 0, implicit %1, implicit %0";
    assert_eq!(within("gfx900", [3, 0], &body(changed)).traffic.spills, 2);
}

#[test]
fn a_reload_waits_until_the_mask_is_restored() {
    let body = format!(
        "bb.0:
           S_NOP 0, implicit-def %0:vgpr_32, implicit-def %1:sreg_64
           %2:sreg_64 = COPY $exec
           $exec = S_MOV_B64_term %1
           S_CBRANCH_EXECZ %bb.2, implicit $exec
         bb.1:
           {}
         bb.2:
           $exec = S_OR_B64 $exec, %2, implicit-def $scc
           S_ENDPGM 0, implicit %0",
        squeeze(2)
    );
    let outcome = within("gfx900", [2, 0], &body);
    assert_eq!(outcome.traffic.spills, 2);
    assert!(outcome.block(2)[0].starts_with("$exec = S_OR_B64"), "{:#?}", outcome.block(2));
}

#[test]
fn sgprs_spill_to_the_lanes_of_a_reserved_vgpr() {
    let body = "S_NOP 0, implicit-def %0:sgpr_128
        S_NOP 0, implicit-def %1:sgpr_128
        S_NOP 0, implicit %1
        S_ENDPGM 0, implicit %0";
    let outcome =
        try_allocate("gfx942", Limits { sgprs: Some(4), ..Limits::default() }, body).unwrap();
    assert_eq!(outcome.traffic.spills, 0);
    assert_eq!(outcome.causes(), [(Refuge::VgprLane, Cause::Peak)]);
    assert_eq!(outcome.function.info_list("wwmReservedRegs").collect::<Vec<_>>(), ["$vgpr0"]);
}

#[test]
fn a_call_keeps_values_in_callee_saved_registers_and_saves_the_return_address() {
    let body = "S_NOP 0, implicit-def %0:vgpr_32, implicit-def %1:ccr_sgpr_64
        $sgpr30_sgpr31 = SI_CALL %1, 0, csr_amdgpu
        $sgpr30_sgpr31 = SI_CALL %1, 0, csr_amdgpu
        SI_RETURN implicit %0";
    let outcome = try_allocate("gfx900", Limits::default(), body).unwrap();
    let code = outcome.block(0);
    assert!(code[1].starts_with("$vgpr40 = SI_SPILL_S32_TO_VGPR killed $sgpr30"), "{code:#?}");
    assert!(code[code.len() - 1].ends_with("$vgpr41"), "{code:#?}");
}

#[test]
fn a_whole_wave_value_has_its_register_to_itself() {
    let body =
        "%0:sreg_64 = ENTER_STRICT_WWM -1, implicit-def $exec, implicit-def $scc, implicit $exec
        %1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
        $exec = EXIT_STRICT_WWM %0
        S_NOP 0, implicit %1
        S_NOP 0, implicit-def %2:vgpr_32
        S_ENDPGM 0, implicit %2";
    let outcome = try_allocate("gfx900", Limits::default(), body).unwrap();
    assert_eq!(outcome.function.info_list("wwmReservedRegs").collect::<Vec<_>>(), ["$vgpr0"]);
    assert!(outcome.block(0)[5].ends_with("$vgpr1"));
}

#[test]
fn phis_sequences_and_ties_are_coalesced() {
    let body = "bb.0:
          S_NOP 0, implicit-def %0:vgpr_32, implicit-def %1:vgpr_32
        bb.1:
          %2:vgpr_32 = PHI %0, %bb.0, %3, %bb.1
          %3:vgpr_32 = V_FMAC_F32_e32 %1, %1, %2, implicit $mode, implicit $exec
          S_CBRANCH_SCC1 %bb.1, implicit undef $scc
        bb.2:
          %4:vreg_64_align2 = REG_SEQUENCE %1, %subreg.sub0, %3, %subreg.sub1
          S_ENDPGM 0, implicit %4";
    assert_eq!(within("gfx90a", [2, 0], body).traffic, Traffic::default());
}

#[test]
fn a_target_occupancy_is_met_by_spilling() {
    let body = "S_NOP 0, implicit-def %0:vreg_512
        S_NOP 0, implicit-def %1:vreg_512
        S_NOP 0, implicit %1
        S_ENDPGM 0, implicit %0";
    let at = |occupancy| {
        try_allocate("gfx900", Limits { occupancy, ..Limits::default() }, body).unwrap()
    };
    assert_eq!((at(None).explanation.limits.vgpr, at(None).traffic.spills), (32, 0));
    assert_eq!((at(Some(10)).explanation.limits.vgpr, at(Some(10)).traffic.spills), (24, 16));
}

#[test]
fn the_explanation_follows_a_lane_into_scratch_and_back() {
    let body = format!("S_NOP 0, implicit-def %0:vgpr_32\n{}\nS_ENDPGM 0, implicit %0", squeeze(2));
    let stays = within("gfx900", [2, 0], &body).explanation.stays;
    let locations: Vec<_> =
        stays.iter().take(3).map(|it| (it.start.0, it.end.0, it.location, it.arrival)).collect();
    let register = Location::Register(RegisterFile::Vgpr, 0);
    assert_eq!(
        locations,
        [
            (1, 3, register, Arrival::Start),
            (3, 9, Location::Scratch(0), Arrival::Spill),
            (9, 11, register, Arrival::Reload)
        ]
    );
}

/// The judge is the result itself: what it reads has to be where the explanation says.
#[test]
fn the_explanation_has_each_source_in_the_register_that_the_result_reads() {
    let mut sources = 0;
    for seed in 0..40 {
        let sample = generator::generate(seed, 30);
        let mut function = mirscope_mir::read(sample.text.as_str()).functions.remove(0);
        let Ok(allocation) = allocate(&mut function, &sample.options) else { continue };
        let Allocation { lowered, origins, explanation } = &allocation;
        for stay in explanation.stays.iter().filter(|it| it.arrival == Arrival::Spill) {
            let Location::Scratch(object) = stay.location else { continue };
            let store = function.spill_access(&function.instructions()[stay.start.instruction()]);
            assert_eq!(
                store.map(|it| (it.is_store, it.slot.id)),
                Some((true, object)),
                "seed {seed}"
            );
        }
        for (index, (after, origin)) in function.instructions().iter().zip(origins).enumerate() {
            let Some(origin) = origin else { continue };
            for (position, old) in lowered.instructions()[*origin as usize].registers() {
                let Some(id) = old
                    .as_virtual()
                    .filter(|_| old.reads() && !old.is_def() && !after.is_bundled())
                else {
                    continue;
                };
                let new = after.operands()[position].as_register().unwrap().as_physical().unwrap();
                let (lane, point) =
                    (old.sub_register.map_or(0, |it| it.index()), Point::before(index));
                let is_it = |it: &&Stay| {
                    (it.register, it.lane) == (id, lane) && (it.start..it.end).contains(&point)
                };
                let found: Vec<_> =
                    explanation.stays.iter().filter(is_it).map(|it| it.location).collect();
                assert_eq!(
                    found,
                    [Location::Register(new.file(), new.index())],
                    "seed {seed}, {index}"
                );
                sources += 1;
            }
        }
    }
    assert!(sources > 2000);
}

#[test]
fn the_explanation_makes_room_for_the_waits_of_a_later_pass() {
    let body = "%0:areg_128 = V_MFMA_F32_16X16X4F32_e64 undef %2:vgpr_32, undef %2, 0, 0, 0, 0
                %1:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0.sub0
                S_ENDPGM 0, implicit %1";
    let mut function = read_body(body).functions.remove(0);
    let outcome = crate::run(&[Pass::Regalloc, Pass::Hazards], &mut function, &options("gfx908"));
    let Allocation { lowered, explanation, .. } = outcome.unwrap().allocation.unwrap();
    let stay =
        explanation.stays.iter().find(|it| lowered.virtual_name(it.register) == "%1").unwrap();
    assert!(function.instructions()[1].is(Opcode::S_NOP));
    assert!(function.instructions()[stay.start.instruction()].is(Opcode::V_ACCVGPR_READ_B32_e64));
    assert!(function.instructions()[stay.end.instruction()].is(Opcode::S_ENDPGM));
}

#[test]
fn two_16_bit_values_share_a_register() {
    let defs = (0..8).map(|number| format!("S_NOP 0, implicit-def %{number}:vgpr_16\n"));
    let uses = (0..8).map(|number| format!("S_NOP 0, implicit %{number}\n"));
    let outcome = within("gfx1100", [4, 0], &defs.chain(uses).collect::<String>());
    assert_eq!((outcome.traffic, outcome.explanation.guests.len()), (Traffic::default(), 8));
}

#[test]
fn a_value_that_passes_many_loops_is_spilled_once() {
    let each_loop = |index: u32| {
        let (header, squeeze) = (2 * index + 1, squeeze(2));
        let branch = format!("S_CBRANCH_SCC1 %bb.{header}, implicit undef $scc");
        format!("bb.{header}:\n{squeeze}\n{branch}\nbb.{}:\n", header + 1)
    };
    let loops: String = (0..100).map(each_loop).collect();
    let body = format!("bb.0:\nS_NOP 0, implicit-def %0:vgpr_32\n{loops}S_ENDPGM 0, implicit %0");
    assert_eq!(within("gfx900", [2, 0], &body).traffic.spills, 2);
}

#[test]
fn a_function_written_by_hand_gets_the_header_that_its_spills_need() {
    let body = format!("S_NOP 0, implicit-def %0:vgpr_32\n{}\nS_ENDPGM 0, implicit %0", squeeze(2));
    let printed = {
        let mut module = read_body(&body);
        module.functions[0].set_info("stackPtrOffsetReg", "'$sp_reg'");
        let limits = Limits { vgprs: Some(2), ..Limits::default() };
        allocate(&mut module.functions[0], &Options { limits, ..options("gfx900") }).unwrap();
        module.print()
    };
    assert!(
        printed.contains("stackPtrOffsetReg: '$sgpr32'") && !printed.contains("$sp_reg"),
        "{printed}"
    );
    assert!(printed.contains("'$sgpr0_sgpr1_sgpr2_sgpr3'"), "{printed}");
}

#[test]
fn without_tracked_liveness_a_tuple_that_nothing_writes_is_an_argument() {
    let mut function = read_body("S_ENDPGM 0, implicit $vgpr0_vgpr1").functions.remove(0);
    function.set_property("tracksRegLiveness", "false");
    allocate(&mut function, &options("gfx900")).unwrap();
    assert_eq!(function.blocks()[0].live_ins().len(), 2);
}

#[test]
fn a_refusal_names_the_instruction_its_need_and_the_budget() {
    let refusal = |limits, body: &str| try_allocate("gfx900", limits, body).err().unwrap().problem;
    let three = Limits { vgprs: Some(3), ..Limits::default() };
    assert_eq!(refusal(three, &squeeze(4)), "S_NOP needs 4 VGPRs at once, and the budget has 3");
    assert_eq!(refusal(three, "S_ENDPGM 0, implicit undef %0:_(s32)"), "%0 has no register class");
    let too_far = "%0:vreg_64 = REG_SEQUENCE $vgpr0, %subreg.sub0, $vgpr1, %subreg.sub2";
    assert_eq!(refusal(three, too_far), "%0 is of class vreg_64, which has no such sub-register");
}

#[test]
fn nothing_is_spilled_in_a_block_that_threads_sleep_through() {
    let body = format!(
        "bb.0:
          S_NOP 0, implicit-def %0:vgpr_32
        bb.1:
          S_NOP 0, implicit-def %0, implicit %0
          $exec = S_ANDN2_B64_term $exec, 1, implicit-def $scc
          S_CBRANCH_EXECNZ %bb.1, implicit $exec
        bb.2:
          S_NOP 1
        bb.3:
          $exec = S_OR_B64 $exec, -1, implicit-def $scc
          {}
          S_ENDPGM 0, implicit %0",
        squeeze(2)
    );
    assert_eq!(within("gfx900", [2, 0], &body).block(2), ["S_NOP 1"]);
}

#[test]
fn a_restored_callee_saved_register_is_not_marked_dead() {
    let outcome = within("gfx900", [2, 0], "S_NOP 0, implicit-def $sgpr34\nSI_RETURN");
    let restore = "$sgpr34 = SI_RESTORE_S32_FROM_VGPR";
    assert!(outcome.block(0).iter().any(|line| line.starts_with(restore)));
}
