use mirscope_amdgpu::{Opcode, PhysicalRegister, RegisterClass};
use mirscope_mir::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILE: &str = "# RUN: llc
---
name:   first # the first
registers:
  - { id: 0, class: vgpr_32,
      preferred-register: '$vgpr1' }
machineFunctionInfo: { isEntryFunction: true }
body: |
    bb.0.entry:   ; comment
      liveins: $vgpr0:0x3,   $sgpr0
      successors: %bb.1(0x80000000)

      ; CHECK: something
      %0   = COPY $vgpr0  ; odd spacing
      %1:vgpr_32(s32) = nofpexcept V_ADD_F32_e32 %0, %0, implicit $mode, implicit $exec, debug-location !4
    bb.1:
      BUNDLE implicit %1 { ; open
        DS_WRITE_B32_gfx9 %1(s32), %1, 0, 0, implicit $exec :: (store (s32), addrspace 3)
        ; inside
      } ; close
...
---
name: second
body: |
  bb.0:
    S_ENDPGM 0
...
";

/// Edits the first function, and checks that exactly these stretches of the file change.
fn check_edit(edit: impl FnOnce(&mut Function), changes: &[(&str, &str)]) {
    let mut module = read(FILE);
    edit(&mut module.functions[0]);
    let expected =
        changes.iter().fold(FILE.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    assert_eq!(module.print(), expected);
}

fn class(name: &str) -> Constraint {
    Constraint::Class(RegisterClass::from_name(name).unwrap())
}

#[test]
fn an_untouched_file_prints_as_it_was() {
    check_edit(|_| {}, &[]);
}

#[test]
fn rewriting_every_instruction_loses_nothing() {
    let touch_all = |function: &mut Function| {
        for index in 0..function.instructions().len() {
            function.instruction_mut(index).operands_mut();
        }
    };
    check_edit(touch_all, &[("%0   = COPY", "%0:vgpr_32 = COPY")]);
}

#[test]
fn a_new_instruction_gets_its_implicit_operands_and_the_bodys_indentation() {
    let insert = |function: &mut Function| {
        let id = function.add_virtual(class("vgpr_32"));
        let mut code = function.take_code();
        let operands = [Operand::register(id, RegisterFlags::DEF), Operand::immediate(-1)];
        code[0].push(Instruction::new(Opcode::V_MOV_B32_e32, operands));
        function.set_code(code);
    };
    check_edit(
        insert,
        &[("    bb.1:", "      %2:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec\n    bb.1:")],
    );
}

#[test]
fn a_changed_class_reaches_the_table_and_the_body() {
    let constrain = |function: &mut Function| {
        function.constrain(VirtualId(0), class("av_32"), None);
        function.constrain(VirtualId(1), class("agpr_32"), None);
    };
    check_edit(
        constrain,
        &[("class: vgpr_32", "class: av_32"), ("%1:vgpr_32(s32)", "%1:agpr_32"), ("%1(s32)", "%1")],
    );
}

#[test]
fn a_class_outlives_the_only_line_that_gave_it() {
    let delete = |function: &mut Function| {
        let mut code = function.take_code();
        code[0].pop();
        function.set_code(code);
    };
    let deleted = FILE.split_inclusive('\n').find(|line| line.contains("V_ADD")).unwrap();
    check_edit(delete, &[(deleted, ""), ("' }\n", "' }\n  - { id: 1, class: vgpr_32 }\n")]);
}

#[test]
fn the_header_takes_new_keys_and_slots() {
    let edit = |function: &mut Function| {
        function.set_info("hasSpilledVGPRs", "true");
        function.add_spill_slot(4, 4, false);
        function.block_mut(BlockId(1)).set_live_ins(vec![PhysicalRegister::VCC.into()]);
        assert_eq!(function.info("hasSpilledVGPRs"), Some("true"));
    };
    let header = "\n  isEntryFunction: true\n  hasSpilledVGPRs: true\nstack:\n  - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: default }";
    check_edit(
        edit,
        &[(" { isEntryFunction: true }", header), ("bb.1:\n", "bb.1:\n      liveins: $vcc\n")],
    );
}

#[test]
fn one_function_prints_without_the_others() {
    let module = read(FILE);
    assert_eq!(
        module.print_only(&module.functions[1]),
        "# RUN: llc\n---\nname: second\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
    );
}

#[test]
fn one_function_comes_without_the_ir_of_the_others() {
    let own = "  define void @own() {\n    call void @callee()\n    ret void\n  }\n";
    let machine = "...\n---\nname: own\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
    let module = read(format!(
        "--- |\n  define {{ i32 }} @secret() {{ ; }}\n    call void asm \"}}\", \"\"()\n    \
         ret {{ i32 }} poison }}\n{own}  define void @callee() #0 {{\n    call void @deeper()\n    \
         ret void\n  }}\n  define void @deeper() {{ ret void }}\n{machine}"
    ));
    assert_eq!(
        module.print_only(&module.functions[0]),
        format!("--- |\n{own}  define void @callee() #0 {{ unreachable }}\n{machine}")
    );
}

#[test]
fn a_sub_register_index_that_is_a_bare_number_prints_as_llc_names_it() {
    let body = "%1:vreg_64 = REG_SEQUENCE undef %0:vgpr_32, 3, undef %0, 11";
    let function = mirscope_mir::read_body(body).functions.remove(0);
    let printed = function.print_as_llc(mirscope_amdgpu::WaveSize::Wave64);
    assert!(
        printed.contains(", %subreg.sub0, ") && printed.contains(", %subreg.sub1\n"),
        "{printed}"
    );
}

#[test]
fn what_llc_writes_but_cannot_read_is_mended() {
    let written = "A title\nname: f\nmachineFunctionInfo:\n  scavengeFI: '%stack.3'\n  ldsSize: 0\nbody: |\n  bb.0:\n    S_CBRANCH_VCCZ %bb.0, implicit killed $vcc_lo\n    S_NOP 0, implicit $vcc_lo\n";
    let readable = "name: f\nmachineFunctionInfo:\n  ldsSize: 0\nbody: |\n  bb.0:\n    S_CBRANCH_VCCZ %bb.0, implicit killed $vcc\n    S_NOP 0, implicit $vcc_lo\n";
    assert_eq!(read(written).print(), readable);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_is_read_and_printed_with_its_errors_in_range(
        damage in prop::collection::vec((0..FILE.len(), 0..6_usize, "[ \n\t%$(){}:,.;\"é0-9a-z=<!#*/-]{0,3}"), 1..5),
    ) {
        let mut characters: Vec<char> = FILE.chars().collect();
        for (at, removed, inserted) in damage {
            let end = characters.len().min(at + removed);
            characters.splice(at.min(end)..end, inserted.chars());
        }
        let text: String = characters.into_iter().collect();
        let module = read(text.as_str());
        for diagnostic in module.all_diagnostics() {
            prop_assert!((1..=text.lines().count()).contains(&(diagnostic.position.line as usize)));
        }
        let count = |module: &Module| module.functions.iter().map(|function| function.instructions().len()).sum::<usize>();
        let printed = module.print();
        if module.all_diagnostics().next().is_none() {
            prop_assert_eq!(count(&read(printed)), count(&module));
        }
    }
}
