use mirscope_amdgpu::{Opcode, PhysicalRegister, SubRegister};
use mirscope_mir::*;

fn function(body: &str) -> Function {
    let module = read_body(body);
    assert_eq!(module.all_diagnostics().collect::<Vec<_>>(), Vec::<&Diagnostic>::new());
    module.functions.into_iter().next().unwrap()
}

fn check_diagnostics(module: Module, expected: &[&str]) {
    assert_eq!(module.all_diagnostics().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

fn check_successors(body: &str, expected: &[&[u32]]) {
    let function = function(body);
    let numbers = |block: &Block| {
        block
            .successors()
            .iter()
            .map(|next| function.block(next.block).number())
            .collect::<Vec<_>>()
    };
    assert_eq!(function.blocks().iter().map(numbers).collect::<Vec<_>>(), expected);
}

#[test]
fn an_operand_keeps_its_flags_part_and_class() {
    let function = function("undef %7.sub1_hi16:vreg_64 = COPY killed renamable $vgpr3_lo16");
    let registers: Vec<_> =
        function.instructions()[0].registers().map(|(_, operand)| *operand).collect();
    assert_eq!(registers[0].flags, RegisterFlags::DEF | RegisterFlags::UNDEF);
    assert_eq!(registers[0].sub_register, SubRegister::from_name("sub1_hi16"));
    assert_eq!(function.constraint_name(registers[0].as_virtual().unwrap()), Some("vreg_64"));
    assert_eq!(registers[1].flags, RegisterFlags::KILLED | RegisterFlags::RENAMABLE);
    assert_eq!(registers[1].as_physical(), PhysicalRegister::from_name("vgpr3_lo16"));
}

#[test]
fn generic_registers_take_their_size_from_their_type() {
    let function = function(
        "%a:vgpr(<3 x s16>) = G_IMPLICIT_DEF\n%b:_(p7) = G_IMPLICIT_DEF\n%0:vcc(s1) = G_CONSTANT i1 true",
    );
    let bits: Vec<_> = function.virtuals().iter().map(VirtualRegister::bits).collect();
    assert_eq!(bits, [Some(48), Some(160), Some(1)]);
    assert_eq!(function.virtual_name(VirtualId(1)), "%b");
}

#[test]
fn ties_and_implicit_operands_follow_from_the_opcode() {
    let function = function("$vgpr0 = V_MAC_F32_e32 $vgpr1, $vgpr2, $vgpr0");
    let mac = &function.instructions()[0];
    assert_eq!(mac.operands()[3].as_register().unwrap().tied_to, Some(0));
    assert_eq!(
        function.instruction_text(mac),
        "$vgpr0 = V_MAC_F32_e32 $vgpr1, $vgpr2, $vgpr0, implicit $mode, implicit $exec"
    );
}

#[test]
fn inline_asm_can_hold_anything_in_its_string() {
    let function = function(
        r#"INLINEASM &"; a, b :: (c {", 1 /* x, y */, 10, def %0:vgpr_32, 2147483657, %0(tied-def 3) ; done"#,
    );
    let operands = function.instructions()[0].operands();
    assert_eq!(operands.len(), 6);
    assert_eq!(operands[3].as_register().unwrap().tied_to, Some(5));
}

#[test]
fn braces_make_a_bundle() {
    let function = function("BUNDLE {\nS_NOP 0\nS_NOP 1 }\nS_NOP 2 { S_NOP 3 }");
    let bundled: Vec<_> = function.instructions().iter().map(Instruction::is_bundled).collect();
    assert_eq!(bundled, [false, true, true, false, true]);
}

#[test]
fn successors_follow_from_branches_and_falling_through() {
    check_successors(
        "bb.0:\nS_CBRANCH_SCC1 %bb.9, implicit $scc\nbb.4:\nS_BRANCH %bb.0\nbb.9:\nS_ENDPGM 0\nbb.1:\nsuccessors:\nbb.2:",
        &[&[9, 4], &[0], &[], &[], &[]],
    );
}

#[test]
fn another_targets_branches_are_told_by_their_operands() {
    let body = "bb.0:\nJCC_1 %bb.2, 4, implicit $eflags\nbb.1:\nJMP_1 %bb.0\nbb.2:\nRET64\nbb.3:";
    check_successors(body, &[&[2, 1], &[0], &[], &[]]);
    assert_eq!(function(body).target(), Target::Other);
}

#[test]
fn generic_code_belongs_to_no_target() {
    assert_eq!(function("%0:_(s32) = G_CONSTANT i32 1").target(), Target::Unstated);
}

#[test]
fn a_bad_line_is_marked_and_the_rest_is_read() {
    let module = read_body(
        "S_NOP 0\n%1:vgpr_32 = V_MOV_B32_e32 1 implicit $exec\nS_BRANCH %bb.7\n$vgpr1024 = COPY %2\nS_ENDPGM 0",
    );
    assert!(module.functions[0].instructions()[4].is(Opcode::S_ENDPGM));
    check_diagnostics(
        module,
        &[
            "5:32: error: Expected `,` or the end of the line, but found `implicit $exec`.",
            "6:12: error: The function has no block bb.7.",
            "7:4: error: AMDGPU has no register named `vgpr1024`.",
        ],
    );
}

#[test]
fn a_removed_opcode_is_only_a_note() {
    check_diagnostics(
        read_body("$vgpr0 = V_LONG_GONE $vgpr1\n$vgpr0 = V_LONG_GONE $vgpr1"),
        &["4:12: note: LLVM 22 has no opcode V_LONG_GONE. Its operands are taken as written."],
    );
}

#[test]
fn large_numbers_are_only_names() {
    let function =
        function("bb.999999999:\n%4000000000:vgpr_32 = IMPLICIT_DEF\nS_BRANCH %bb.999999999");
    assert_eq!((function.virtuals().len(), function.blocks().len()), (1, 1));
}

const KERNEL: &str = r#"--- |
  target triple = "amdgcn-amd-amdhsa"
  @smem = external addrspace(3) global [0 x i8]
  define amdgpu_kernel void @"a kernel"(ptr %p,
                                        { i32 } %s) #0 !dbg !1 {
    store i8 0, ptr addrspace(3) @smem
    ret void
  }
  define void @helper() "amdgpu-num-vgpr"="8" { ret void }
  attributes #0 = { nounwind "bare" "target-cpu"="gfx90a" }
  !0 = !DIFile(filename: "k.py", directory: "d")
  !1 = distinct !DISubprogram(name: "k", file: !0, line: 1)
  !2 = !DILocation(line: 30, column: 4, scope: !1, inlinedAt: !3)
  !3 = !DILocation(line: 7, scope: !1)
...
---
name: 'a kernel'
registers:
  - { id: 0, class: vgpr_32 }
  - class: sreg_64
    id: 1
stack:
  - { id: 2, type: spill-slot, size: 8,
      stack-id: sgpr-spill }
machineFunctionInfo:
  ldsSize: 512
  wwmReservedRegs: ['$vgpr1', '$vgpr2']
body: |
  bb.0:
    %0 = V_MOV_B32_e32 %stack.2, implicit $exec, debug-location !2
...
---
name: helper
...
"#;

fn check_kernel(module: &Module) {
    let [kernel, helper] = &module.functions[..] else { panic!("expected two functions") };
    let ir = kernel.ir().unwrap();
    assert_eq!(ir.calling_convention.as_deref(), Some("amdgpu_kernel"));
    assert_eq!((ir.attribute("target-cpu"), ir.attribute("bare")), (Some("gfx90a"), Some("")));
    assert!(ir.has_dynamic_lds && !helper.ir().unwrap().has_dynamic_lds);
    assert_eq!(helper.ir().unwrap().attribute("amdgpu-num-vgpr"), Some("8"));
    assert_eq!(kernel.constraint_name(VirtualId(1)), Some("sreg_64"));
    assert!(kernel.stack()[0].holds_sgprs);
    assert_eq!(
        (kernel.info("ldsSize"), kernel.info_list("wwmReservedRegs").count()),
        (Some("512"), 2)
    );
    let location = kernel.source_location(&kernel.instructions()[0]).unwrap();
    assert_eq!(location.innermost, SourceLine { file: Some("k.py"), line: 30, column: 4 });
    assert_eq!(location.inlined_at.unwrap().line, 7);
    assert!(module.all_diagnostics().all(|diagnostic| diagnostic.severity == Severity::Note));
}

#[test]
fn the_ir_and_the_header_are_read() {
    check_kernel(&read(KERNEL));
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    check_kernel(&read(format!("\u{feff}{}", KERNEL.replace('\n', "\r\n"))));
    check_kernel(&read(KERNEL.replace("\n    ", "\n\t")));
    check_kernel(&read(KERNEL.replace('\n', "  \n\n")));
    check_kernel(&read(format!("Subject: my kernel\n$ cat k.mir\n```yaml\n{KERNEL}```\nThanks")));
}

#[test]
fn a_body_that_lost_its_indentation_is_read() {
    let module = read("name: f\nbody: |\nbb.0:\nliveins: $vgpr0\nS_ENDPGM 0\nname: g\n");
    assert_eq!(module.functions.len(), 2);
    assert_eq!(module.functions[0].blocks()[0].live_ins().len(), 1);
    check_diagnostics(module, &[]);
}

#[test]
fn yaml_aliases_are_refused() {
    check_diagnostics(
        read("name: f\nstack: [&a [1], *a]\n"),
        &["2:1: error: `stack` cannot be read. It uses a YAML alias, which MIR does not have."],
    );
}

#[test]
fn a_register_entry_may_be_wrapped() {
    let module = mirscope_mir::read(
        "---\nname: f\nregisters:\n  - { id: 0, class: sreg_32, preferred-register: '', \n      \
         flags: [  ] }\n  - { id: 1, class: vgpr_32 }\nbody: |\n  bb.0:\n    %1 = COPY %0\n",
    );
    let classes = module.functions[0].virtuals().iter().map(|it| it.class().unwrap().name());
    assert_eq!(classes.collect::<Vec<_>>(), ["sreg_32", "vgpr_32"]);
    assert_eq!(module.all_diagnostics().count(), 0);
}

#[test]
fn a_second_body_is_another_function() {
    let module = read("name: f\nbody: |\n  S_NOP 0\nbody: |\n  S_NOP 1\n");
    check_diagnostics(module, &["4:1: error: This function has no name. Add a `name:` key."]);
}
