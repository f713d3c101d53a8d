use mirscope_amdgpu::{Gpu, WaveSize};
use mirscope_report::{Document, FunctionSummary, GpuOrigin, Options, Report};
use serde_json::json;

/// A kernel for workgroups of 256, with the given attributes and body.
fn kernel(attributes: &str, body: &str) -> String {
    format!(
        "--- |\n  define amdgpu_kernel void @k() #0 {{ ret void }}\n  attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,256\" {attributes} }}\n...\n---\n{}",
        function("k", body)
    )
}

fn function(name: &str, body: &str) -> String {
    format!(
        "name: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    {}\n",
        body.replace('\n', "\n    ")
    )
}

/// Code that has `count` registers of `class` live at once.
fn pressure(class: &str, count: u32) -> String {
    let defs = (0..count).map(|number| format!("%{number}:{class} = IMPLICIT_DEF\n"));
    defs.chain((0..count).map(|number| format!("S_NOP 0, implicit %{number}\n"))).collect()
}

fn summarize(text: &str, options: Options) -> FunctionSummary {
    Document::read("k.mir", text.into()).summary(&options).functions.remove(0)
}

fn check_gpu(text: &str, options: Options, expected: (Gpu, GpuOrigin, u32)) {
    let summary = summarize(text, options);
    assert_eq!(
        (summary.gpu.unwrap(), summary.gpu_origin.unwrap(), summary.wave_size.unwrap().lanes()),
        expected
    );
    assert_eq!(
        summary.caveats.iter().any(|caveat| caveat.contains("names no GPU")),
        expected.1.is_guess()
    );
}

fn check_headline(text: &str, expected: &str) {
    assert_eq!(summarize(text, Options::default()).headline, expected);
}

const GFX942: &str = r#""target-cpu"="gfx942""#;

#[test]
fn the_gpu_is_the_users_then_the_attributes_then_a_run_lines() {
    let runs = "# RUN: not llc -mcpu=gfx600\n# RUN: llc -mtriple=amdgcn -mcpu=gfx1010 -mattr=+wavefrontsize64\n";
    let named = runs.to_owned() + &kernel(GFX942, "S_ENDPGM 0");
    check_gpu(
        &named,
        Options { gpu: Some(Gpu::GFX1100), ..Options::default() },
        (Gpu::GFX1100, GpuOrigin::User, 32),
    );
    check_gpu(&named, Options::default(), (Gpu::GFX942, GpuOrigin::Attribute, 64));
    let unnamed = runs.to_owned() + &function("f", "S_ENDPGM 0");
    check_gpu(&unnamed, Options::default(), (Gpu::GFX1010, GpuOrigin::RunLine, 64));
    check_gpu(
        &unnamed,
        Options { wave: Some(WaveSize::Wave32), ..Options::default() },
        (Gpu::GFX1010, GpuOrigin::RunLine, 32),
    );
}

#[test]
fn failing_those_the_code_tells_the_gpu() {
    let check = |body, expected| check_gpu(&function("f", body), Options::default(), expected);
    check("S_ENDPGM 0", (Gpu::GFX900, GpuOrigin::Default, 64));
    check(
        "%0:vreg_64 = IMPLICIT_DEF\n%1:agpr_32 = IMPLICIT_DEF",
        (Gpu::GFX908, GpuOrigin::Opcodes, 64),
    );
    check("S_WAIT_LOADCNT 0\n$exec = S_MOV_B64 -1", (Gpu::GFX1201, GpuOrigin::Opcodes, 64));
    check("$exec_lo = S_MOV_B32 -1", (Gpu::GFX1100, GpuOrigin::Opcodes, 32));
}

#[test]
fn the_headline_gives_the_distance_to_the_next_step() {
    check_headline(
        &kernel(GFX942, &pressure("av_64_align2", 137)),
        "Peak 274 VGPRs in bb.0. 18 fewer would give 2 waves, not 1.",
    );
}

#[test]
fn the_headline_names_a_part_that_is_over_its_own_limit() {
    check_headline(
        &kernel(GFX942, &pressure("vgpr_32", 260)),
        "Peak 260 VGPRs in bb.0. 260 can only be in VGPRs, 4 over their limit of 256. 4 fewer VGPRs would give 2 waves, not 1.",
    );
}

#[test]
fn code_over_its_budget_keeps_the_occupancy_that_was_asked_for() {
    check_headline(
        &kernel(&format!(r#"{GFX942} "amdgpu-waves-per-eu"="4""#), &pressure("vgpr_32", 130)),
        "Peak 130 VGPRs in bb.0. That is 2 over the budget of 128, so expect spills, at 4 waves.",
    );
}

#[test]
fn allocated_code_is_judged_by_its_highest_registers() {
    check_headline(
        &kernel(GFX942, "$vgpr124 = IMPLICIT_DEF\n$agpr0 = COPY $vgpr124"),
        "Uses 125 VGPRs and 1 AGPR, with 1 live at the peak in bb.0. 1 fewer vector register would give 4 waves, not 3.",
    );
}

#[test]
fn dynamic_lds_makes_occupancy_an_upper_bound_until_its_size_is_given() {
    let text = kernel(GFX942, "S_ENDPGM 0")
        .replace("body:", "machineFunctionInfo:\n  ldsSize: 768\n  dynLDSAlign: 16\nbody:");
    let occupancy = |lds_bytes| {
        let summary = summarize(&text, Options { lds_bytes, ..Options::default() });
        (summary.occupancy.unwrap(), summary.occupancy_detail.unwrap().is_upper_bound)
    };
    assert_eq!(
        [None, Some(32000), Some(32001)].map(occupancy),
        [(8, true), (2, false), (1, false)]
    );
}

#[test]
fn the_split_names_the_opcode_and_the_attribute_behind_a_class() {
    let body = "%0:vreg_128_align2 = IMPLICIT_DEF\n%1:av_64_align2 = IMPLICIT_DEF
        %0 = V_MFMA_F32_16X16X16F16_vgprcd_e64 %1, %1, %0, 0, 0, 0, implicit $mode, implicit $exec";
    let split = summarize(
        &kernel(&format!(r#"{GFX942} "amdgpu-agpr-alloc"="0""#), body),
        Options::default(),
    )
    .vector_split
    .unwrap();
    assert_eq!(
        (split.vgpr_only.peak, split.either.peak, split.total.peak, split.total.limit),
        (4, 2, 6, 512)
    );
    let cause = &split.vgpr_only.causes[0];
    assert_eq!((cause.opcode, cause.registers), ("V_MFMA_F32_16X16X16F16_vgprcd_e64", 4));
    assert!(cause.reason.unwrap().starts_with("amdgpu-agpr-alloc is 0"));
}

#[test]
fn the_timeline_leaves_out_debug_instructions() {
    let text = function(
        "f",
        "liveins: $sgpr0\n%0:av_32 = IMPLICIT_DEF\nDBG_VALUE %0, $noreg\nS_ENDPGM 0, implicit %0, implicit $sgpr0",
    );
    let summary =
        serde_json::to_value(summarize(&text, Options { timeline: true, ..Options::default() }))
            .unwrap();
    let expected = json!({
        "line": [6, 8],
        "virtual": {"sgpr": [0, 0], "vgpr": [1, 0], "agpr": [0, 0]},
        "physical": {"sgpr": [1, 0], "vgpr": [0, 0], "agpr": [0, 0]},
    });
    assert_eq!(
        (&summary["timeline"], &summary["instructions"], &summary["used"]),
        (&expected, &json!(2), &json!(null))
    );
}

#[test]
fn another_target_gets_no_gpu_figures_even_if_a_gpu_is_chosen() {
    let text = function("f", "%0:gr32 = MOV32ri 1\n$eax = COPY %0\nRET64 $eax");
    let summary = summarize(&text, Options { gpu: Some(Gpu::GFX942), ..Options::default() });
    assert_eq!(
        (summary.gpu, summary.peak, summary.used, summary.occupancy),
        (None, None, None, None)
    );
    assert_eq!(summary.headline, "Peak 1 virtual register in bb.0.");
}

#[test]
fn a_file_without_a_function_says_what_it_is() {
    for (text, cause) in [
        (" \n", "The file is empty."),
        ("\x7fELF\0", "This is a binary file"),
        ("define void @f() {\n  ret void\n}", "This is LLVM IR"),
        ("Dear all,", "No machine function was found."),
        ("name: f\nbody: |\n  ???", "Nothing here could be read as MIR. Expected an opcode"),
    ] {
        let document = Document::read("k.mir", text.into());
        assert!(document.unreadable().unwrap().message.starts_with(cause), "{text}");
    }
}

#[test]
fn names_stay_text_in_markdown_and_on_a_terminal() {
    let document =
        Document::read("\x1b[2J.mir", function("'<b>|[x](http://y) @all'", "S_ENDPGM 0"));
    let report = Report { files: vec![document.summary(&Options::default())] };
    assert!(
        report.to_markdown().contains("| &lt;b&gt;\\|\\[x\\](http:\u{200b}//y) \\@\u{200b}all |")
    );
    assert!(!report.to_text().contains('\x1b'));
}

#[test]
fn a_function_with_too_many_reads_and_writes_has_no_figures() {
    let defs: String =
        (0..256).map(|it| format!(" $vgpr{it}, $agpr{it} = IMPLICIT_DEF\n")).collect();
    let calls = " SI_CALL CustomRegMask()\n".repeat(20_000);
    let document = Document::read("k.mir", format!("name: k\nbody: |\n{defs}{calls}"));
    let function = document.summary(&Options::default()).functions.remove(0);
    assert_eq!((function.peak, function.errors), (None, 1));
    assert!(function.headline.contains("limit of 10,000,000 reads and writes"));
}
