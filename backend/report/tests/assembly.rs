use mirscope_amdgpu::Gpu;
use mirscope_report::{Document, FunctionSummary, GpuOrigin, Options};

fn summarize(text: &str) -> Vec<FunctionSummary> {
    let summary = Document::read("k.s", text.into())
        .summary(&Options { timeline: true, ..Options::default() });
    assert_eq!(summary.diagnostics, []);
    summary.functions
}

/// The VGPRs that are live after each instruction.
fn check_pressure(text: &str, expected: &[u32]) {
    assert_eq!(summarize(text).remove(0).timeline.unwrap().physical.unwrap().vgpr, expected);
}

/// Whether `instruction` needs what `v1` held before it.
fn check_keeps_old_value(instruction: &str, expected: bool) {
    let text = format!("v_mov_b32 v1, 0\n{instruction}\nglobal_store_dword v1, v1, s[0:1]");
    let document = Document::read("k.s", text);
    let analysis = document.analyze(0, &Options::default()).analysis;
    let v1 = mirscope_amdgpu::PhysicalRegister::from_name("vgpr1").unwrap();
    let variable = analysis.liveness.variables().of_physical(v1).next().unwrap();
    assert_eq!(
        analysis.liveness.lanes_at(variable, mirscope_analysis::Point::after(0)) != 0,
        expected,
        "{instruction}"
    );
}

#[test]
fn tied_and_partial_writes_keep_the_old_value() {
    check_keeps_old_value("v_mul_f32_e32 v1, v2, v3", false);
    check_keeps_old_value("v_fmac_f32_e32 v1, v2, v3", true);
    check_keeps_old_value("v_writelane_b32 v1, s4, 3", true);
    check_keeps_old_value("v_swap_b32 v2, v1", true);
    check_keeps_old_value("ds_read_u16_d16_hi v1, v2", true);
    check_keeps_old_value("v_add_f16_e32 v1.h, v2.l, v3.l", true);
    check_keeps_old_value("v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf", true);
    check_keeps_old_value(
        "v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1",
        false,
    );
    check_keeps_old_value(
        "v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD",
        true,
    );
    check_keeps_old_value(
        "v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:DWORD",
        false,
    );
    check_keeps_old_value("v_dual_mov_b32 v2, 0 :: v_dual_fmac_f32 v1, v3, v4", true);
    check_keeps_old_value("v_dual_fmac_f32 v2, v3, v4 :: v_dual_mov_b32 v1, 0", false);
}

#[test]
fn an_atomic_writes_its_register_only_if_it_returns() {
    let count_defs = |text: &str| {
        Document::read("k.s", text.into()).functions()[0].instructions()[0]
            .opcode()
            .unwrap()
            .explicit_defs()
    };
    assert_eq!(count_defs("buffer_atomic_add v0, off, s[4:7], 0"), 0);
    assert_eq!(count_defs("buffer_atomic_add v0, off, s[4:7], 0 glc"), 1);
}

#[test]
fn threads_that_are_masked_off_keep_their_values() {
    check_pressure(
        "v_mov_b32 v0, 1
         s_and_saveexec_b64 s[0:1], vcc
         v_mov_b32 v0, 2
         s_or_b64 exec, exec, s[0:1]
         exp mrt0 v0, off, off, off done",
        &[1, 1, 1, 1, 0],
    );
}

#[test]
fn labels_and_addresses_give_the_same_loop() {
    let labelled = "k:\n v_mov_b32_e32 v0, 0\n.LBB0_1: ; a loop\n v_mov_b32_e32 v1, v0\n s_cbranch_scc1 .LBB0_1\n s_endpgm";
    let disassembled =
        "k.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000100 <k>:
        v_mov_b32_e32 v0, 0   // 000000000100: 7E000280
        v_mov_b32_e32 v1, v0  // 000000000104: 7E020300
        s_cbranch_scc1 65534  // 000000000108: BF85FFFE <k+0x4>
        s_endpgm              // 00000000010C: BF810000
        s_nop 0               // 000000000110: BF800000";
    for text in [labelled, disassembled] {
        check_pressure(text, &[1, 1, 1, 0]);
        let function = summarize(text).remove(0);
        assert_eq!((function.name.as_str(), function.loops[0].header.as_str()), ("k", "bb.1"));
    }
}

#[test]
fn registers_can_be_numbered_by_symbols() {
    let function =
        summarize(".set base, 4\nstep = 2\nv_mov_b64 v[base+2*step:base + 2*step + 1], 0")
            .remove(0);
    assert_eq!(function.used.unwrap().vgpr, 10);
}

const KERNEL: &str = r#"	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"
	.type	k,@function
k:
; %bb.0:
	.file	1 "dir" "k.py"
	.loc	1 33 7
	buffer_store_dword v0, off, s[0:3], 0 offset:4 ; 4-byte Folded Spill
not_a_function:
	buffer_load_dword v0, off, s[0:3], 0 offset:4 ; 4-byte Folded Reload
	buffer_load_dword v1, off, s[0:3], 0 offset:8
	s_endpgm
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_next_free_vgpr 129
	.end_amdhsa_kernel
	.amdgpu_metadata
---
amdhsa.kernels:
  - .max_flat_workgroup_size: 64
    .symbol:         k.kd
...
	.end_amdgpu_metadata
"#;

#[test]
fn directives_give_the_gpu_the_resources_and_the_source_lines() {
    for text in [KERNEL.to_owned(), format!("\u{feff}$ cat k.s\n{}", KERNEL.replace('\n', " \r\n"))]
    {
        let [function] = &summarize(&text)[..] else { panic!("expected one function") };
        assert_eq!((function.gpu, function.gpu_origin), (Some(Gpu::GFX90A), Some(GpuOrigin::File)));
        assert_eq!(
            (function.lds.unwrap().static_bytes, function.occupancy, &function.caveats[..]),
            (1024, Some(3), &[][..])
        );
        assert_eq!(function.totals.map(|totals| (totals.spills, totals.reloads)), Some((1, 1)));
    }
    let document = Document::read("k.s", KERNEL.into());
    let function = &document.functions()[0];
    let origin = function.source_location(&function.instructions()[0]).unwrap().innermost;
    assert_eq!((origin.file, origin.line, origin.column), (Some("k.py"), 33, 7));
}

#[test]
fn mnemonics_tell_the_gpu() {
    for (text, gpu) in [
        ("ds_load_b32 v0, v1", Gpu::GFX1100),
        ("v_mfma_f32_4x4x1f32 a[1:4], v0, v1, 0", Gpu::GFX908),
    ] {
        let function = summarize(text).remove(0);
        assert_eq!((function.gpu, function.gpu_origin), (Some(gpu), Some(GpuOrigin::Opcodes)));
    }
}

#[test]
fn a_bad_line_is_an_error_in_its_place() {
    let summary = Document::read(
        "k.s",
        "s_nop 0\nv_nonsense v0\nv_mov_b32 v[9:1], 0\nv_mov_b32 v0\ns_branch .Lgone".into(),
    )
    .summary(&Options::default());
    let expected = [
        "2:1: error: No AMD GPU that LLVM 22 knows has an instruction `v_nonsense`.",
        "3:1: error: `v[9:1]` is not a register that AMD GPUs have.",
        "4:1: error: `v_mov_b32` does not take these operands.",
        "5:1: error: This branch leads to no label or address of the function.",
    ];
    assert_eq!(summary.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn a_conditional_branch_and_the_jump_after_it_end_one_block() {
    assert_eq!(summarize(".L1:\ns_cbranch_scc1 .L1\ns_branch .L2\n.L2:\ns_endpgm")[0].blocks, 2);
}

#[test]
fn one_function_prints_as_its_own_lines() {
    let document = Document::read("k.s", "f:\n s_nop 0 ; wait\n s_endpgm\ng:\n s_endpgm\n".into());
    assert_eq!(
        document.module().print_only(&document.functions()[0]),
        "f:\n s_nop 0 ; wait\n s_endpgm\n"
    );
}

#[test]
fn an_export_to_null_reads_only_its_sources() {
    check_pressure("v_mov_b32 v0, 0\nexp null v0, off, off, off done vm", &[1, 0]);
}
