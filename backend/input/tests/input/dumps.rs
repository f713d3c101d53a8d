use mirscope_input::{Form, Input};
use mirscope_mir::OperandKind;

use crate::{listing, messages, read};

const END: &str = "S_ENDPGM 0";

fn printing(heading: &str, name: &str, properties: &str, code: &str) -> String {
    format!(
        "{heading}\n# Machine code for function {name}: {properties}\n\nbb.0:\n  {code}\n\n\
         # End machine code for function {name}.\n\n"
    )
}

fn after(pass: &str, properties: &str, code: &str) -> String {
    printing(&format!("# *** IR Dump After A Title ({pass}) ***:"), "k", properties, code)
}

fn stages(input: &Input) -> Vec<String> {
    input.functions.iter().map(|it| it.provenance().stage.clone().unwrap()).collect()
}

pub const LOG: &str = "\
*** IR Dump After Module Verifier (verify) ***
; ModuleID = 'k.ll'
target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @k(i32 %n) #0 {
  ret void
}
attributes #0 = { \"amdgpu-lds-size\"=\"256\" \"target-cpu\"=\"gfx90a\" }
# *** IR Dump After Greedy Register Allocator (greedy) ***:
# Machine code for function k: NoPHIs, TracksLiveness
Frame Objects:
  fi#-1: size=4, align=16, fixed, at location [SP]
  fi#0: size=64, align=4, at location [SP]
  fi#1: id=1 size=8, align=4, at location [SP]
save/restore points:
Function Live Ins: $vgpr0 in %3, $sgpr4_sgpr5

0B\tbb.0 (%ir-block.0):
\t  successors: %bb.1(0x80000000); %bb.1(100.00%)
\t  liveins: $vgpr0, $sgpr4_sgpr5:0x000000000000000F
16B\t  %3:vgpr_32(s32) = COPY $vgpr0, debug-location !9; a.py:3:9 @[ b.py:40:2 ]
32B\t  %4:vgpr_32 = V_MOV_B32_e32 %stack.0.a, implicit $exec

48B\tbb.1.next (align 16):
\t; predecessors: %bb.0
64B\t  INLINEASM &\"s_nop 0, 1\" [sideeffect] [attdialect], $0:[reguse:VGPR_32], %3:vgpr_32(s32)
80B\t  dead $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, @f, <regmask $sgpr30 $sgpr31 and 9 more...>
96B\t  S_ENDPGM 0

# End machine code for function k.
";

#[test]
fn a_printing_has_the_logs_line_numbers_and_its_ir() {
    let input = read(LOG);
    let function = &input.functions[0];
    assert_eq!((input.form, messages(function)), (Form::Dump, vec![]));
    assert_eq!(listing(function).iter().map(|it| it.0).collect::<Vec<_>>(), [20, 21, 25, 26, 27]);
    assert_eq!(function.ir().unwrap().attribute("target-cpu"), Some("gfx90a"));
    assert_eq!(function.info("ldsSize"), Some("256"));
    assert!(function.tracks_liveness() && function.provenance().assumptions.is_empty());
    assert_eq!(function.live_ins().len(), 2);
}

#[test]
fn an_object_whose_address_is_taken_is_no_spill_slot() {
    let input = read(LOG);
    let stack = input.functions[0].stack().iter();
    let stack: Vec<_> =
        stack.map(|it| (it.slot.to_string(), it.is_spill, it.holds_sgprs)).collect();
    let expected =
        [("%stack.0", false, false), ("%stack.1", true, true), ("%fixed-stack.0", false, false)];
    assert_eq!(stack, expected.map(|(name, is_spill, sgprs)| (name.to_owned(), is_spill, sgprs)));
}

#[test]
fn masks_and_source_lines_are_read_as_a_dump_spells_them() {
    let input = read(LOG);
    let function = &input.functions[0];
    let OperandKind::Mask(mask) = function.instructions()[3].operands()[3].kind else { panic!() };
    assert_eq!(mask.name(), "csr_amdgpu");
    let place = function.source_location(&function.instructions()[0]).unwrap();
    assert_eq!((place.innermost.file, place.innermost.line), (Some("a.py"), 3));
    assert_eq!(place.inlined_at.unwrap().line, 40);
}

#[test]
fn without_ir_the_attributes_are_marked_as_assumed() {
    let input = read(&after("greedy", "NoPHIs", END));
    assert!(input.functions[0].provenance().assumptions[0].contains("taken to be a kernel"));
}

#[test]
fn repeated_passes_are_told_apart() {
    let log =
        ["machine-cp", "greedy", "greedy", "greedy", "machine-cp"].map(|it| after(it, "", END));
    let expected = [
        "machine-cp (run 1)",
        "greedy (SGPRs)",
        "greedy (WWM)",
        "greedy (VGPRs)",
        "machine-cp (run 2)",
    ];
    assert_eq!(stages(&read(&log.concat())), expected.map(|it| format!("After {it}")));
}

#[test]
fn a_log_that_stops_after_two_allocations_does_not_claim_the_vgprs() {
    let two = after("greedy", "", END).repeat(2);
    assert_eq!(stages(&read(&two))[1], "After greedy (run 2)");
    assert_eq!(stages(&read(&(two + &after("x", "NoVRegs", END))))[1], "After greedy (VGPRs)");
}

#[test]
fn passes_that_changed_nothing_still_count_as_runs() {
    let heading = "*** IR Dump After Greedy Register Allocator (greedy) on k";
    let changed = printing(&format!("{heading} ***"), "k", "", END);
    let log = format!("{changed}{heading} omitted because no change ***\n{changed}");
    assert_eq!(stages(&read(&log)), ["After greedy (SGPRs)", "After greedy (VGPRs)"]);
}

#[test]
fn every_spelling_of_a_heading_names_its_pass() {
    for (heading, stage) in [
        ("# *** IR Dump Before Live Interval Analysis ***:", "Before Live Interval Analysis"),
        ("; *** IR Dump After SIFoldOperandsPass on k ***", "After SIFoldOperandsPass"),
        ("*** IR Dump After Work on Loops (loops) on k ***", "After loops"),
        ("# After Instruction Selection", "After Instruction Selection"),
        ("", "After an unnamed pass"),
    ] {
        assert_eq!(stages(&read(&printing(heading, "k", "", END))), [stage]);
    }
}

#[test]
fn a_printing_that_differs_only_in_slot_indexes_is_a_repeat() {
    let other = printing("", "other", "", END);
    let log =
        [after("a", "", END), other, after("b", "", &format!("16B\t{END}")), after("c", "", END)];
    let input = read(&(log.concat() + &after("d", "", "S_NOP 0")));
    let repeats = input.functions.dump().unwrap().printings().iter().map(|it| it.repeats);
    assert_eq!(repeats.collect::<Vec<_>>(), [None, None, Some(0), Some(0), None]);
}

#[test]
fn a_function_that_is_compiled_twice_has_two_histories() {
    let once = after("isel", "IsSSA", END) + &after("greedy", "NoPHIs", END);
    assert_eq!(read(&once.repeat(2)).functions.dump().unwrap().histories().len(), 2);
}

#[test]
fn the_removed_lines_of_print_changed_diff_are_left_out() {
    let input = read(
        "*** IR Dump After Fold (fold) on k ***\n-# Machine code for function k: IsSSA\n\
         +# Machine code for function k: NoPHIs\n \n bb.0:\n-  S_NOP 0\n+  S_NOP 1\n   S_ENDPGM 0\n \n \
         # End machine code for function k.\n",
    );
    assert_eq!((input.form, input.functions.len()), (Form::Dump, 1));
    assert_eq!(listing(&input.functions[0]), [(7, "S_NOP 1"), (8, END)]);
}

#[test]
fn a_log_that_is_cut_off_ends_in_a_partial_function() {
    let input = read(LOG.split_once("48B").unwrap().0);
    assert!(input.functions[0].provenance().partial.is_some());
    assert_eq!(messages(&input.functions[0]), []);
}

const FAULT: &str = "\
*** Bad machine code: Using an undefined physical register ***
- function:    k
- basic block: %bb.0  (0x558ea8ccb048)
- instruction: 32B\t$vgpr1 = COPY $vgpr7
- operand 1:   $vgpr7
LLVM ERROR: Found 1 machine code errors.
0.\tProgram arguments: llc -mtriple=amdgcn -mcpu=gfx908 k.mir
";
const FAULT_MESSAGE: &str =
    "LLVM's verifier: Using an undefined physical register; operand 1 is $vgpr7.";

#[test]
fn the_verifiers_instruction_is_marked_by_its_slot_index() {
    let code = "16B\t$vgpr1 = COPY $vgpr7\n32B\t$vgpr1 = COPY $vgpr7";
    let input = read(&(printing("", "k", "", code) + FAULT));
    assert_eq!(stages(&input), ["Verifier report"]);
    assert_eq!(messages(&input.functions[0]), [(6, FAULT_MESSAGE)]);
    assert_eq!(input.functions[0].provenance().gpu.as_deref(), Some("gfx908"));
}

#[test]
fn a_report_alone_shows_the_instruction_that_it_quotes() {
    let input = read(FAULT);
    let function = &input.functions[0];
    assert_eq!(listing(function), [(4, "$vgpr1 = COPY $vgpr7")]);
    assert_eq!(messages(function), [(4, FAULT_MESSAGE)]);
    assert!(function.provenance().partial.is_some());
}

#[test]
fn a_test_that_quotes_a_dump_is_not_one() {
    let test =
        "# Machine code for function k: IsSSA\n# bb.0:\n---\nname: k\nbody: |\n  S_ENDPGM 0\n";
    assert_eq!(read(test).form, Form::Mir);
}

#[test]
fn tritons_dump_is_its_mir_without_the_graph() {
    let input = read(
        "---\nname: k\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n---\n\
         ========== SCHEDULING DAG ==========\nSU(0):   S_NOP 0\n  # preds left       : 0\n",
    );
    assert_eq!((input.functions.len(), input.functions.module().diagnostics.len()), (1, 0));
}

#[test]
fn reserved_registers_are_told_by_their_roles() {
    let reserved = |code: &str, key| {
        let log =
            format!("# Machine code for function k: NoVRegs\nbb.0:\n{code}\n# End machine code");
        read(&log).functions[0].info_list(key).collect::<Vec<_>>().join(" ")
    };
    let load = "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr33, 0, 0, 0";
    let reload = format!("{load} :: (load (s32), addrspace 5)");
    assert_eq!(reserved(&reload, "scratchRSrcReg"), "$sgpr4_sgpr5_sgpr6_sgpr7");
    assert_eq!(reserved(load, "scratchRSrcReg"), "");
    assert_eq!(reserved(load, "frameOffsetReg"), "$sgpr33");
    let spill = "$vgpr40 = SI_SPILL_S32_TO_VGPR $sgpr30, 0, $vgpr40";
    assert_eq!(reserved(spill, "wwmReservedRegs"), "$vgpr40");
    assert_eq!(reserved(&format!("renamable {spill}"), "wwmReservedRegs"), "");
}

#[test]
fn a_bundle_opens_after_its_source_location() {
    let code = "BUNDLE debug-location !8; k.py:3:4 {\n    S_NOP 0; k.py:3:4\n  }\n  S_ENDPGM 0";
    let input = read(&after("postmisched", "NoVRegs", code));
    let function = &input.functions[0];
    let bundled: Vec<_> = function.instructions().iter().map(|it| it.is_bundled()).collect();
    assert_eq!((bundled, function.diagnostics()), (vec![false, true, false], &[][..]));
}
