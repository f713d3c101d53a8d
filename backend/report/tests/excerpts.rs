//! What a part of a function shows without its figures.

use mirscope_report::{Document, FileSummary, GpuOrigin, Options};

fn summarize(text: &str) -> FileSummary {
    Document::read("excerpt", text.to_owned()).summary(&Options::default())
}

#[track_caller]
fn check_headline(text: &str, start: &str) {
    let function = summarize(text).functions.pop().unwrap();
    assert!(function.partial && function.headline.starts_with(start), "{}", function.headline);
}

#[test]
fn a_check_above_a_multiply_add_shows_its_fold() {
    check_headline(
        "4 # A: V_MADMK_F32 killed %5, 1073741824, killed %7\n\
         20 %8 = V_MAC_F32_e32 killed %5, %6, killed %7, implicit $exec",
        "The A check above expects this V_MAC_F32_e32 to become V_MADMK_F32, with the \
         constant 1073741824 (2.0) folded in as its factor, in place of %6.",
    );
}

#[test]
fn lines_without_a_gap_show_what_mac_fold_makes_of_them() {
    let constant = "%1:vgpr_32 = V_MOV_B32_e32 1078523331, implicit $exec";
    let sum = "%2:vgpr_32 = V_MAC_F32_e32 killed %0:vgpr_32, %3:vgpr_32, %1, implicit $exec";
    check_headline(&format!("{constant}\n{sum}"), "By these lines alone, mac-fold says:");
    check_headline(&format!("{constant}\n…\n{sum}"), "The code writes %1 and %2; kills %0.");
}

#[test]
fn partial_writes_are_told_from_whole_ones() {
    check_headline(
        "undef %1.sub1:vreg_64 = COPY killed %0\n%2:vreg_64 = COPY %1",
        "The code writes %2; builds %1 from parts; kills %0.",
    );
}

#[test]
fn a_sparse_check_has_its_accumulator() {
    check_headline(
        "; A: v_mfma_f32_4x4x1f32 a[[[LO:[0-9]+]]:{{[0-9]+}}], v0, v1, a[{{.*}}]",
        "%LO accumulates 16 blocks of 4×4×1 f32 → f32 in 4 AGPRs.",
    );
}

#[test]
fn a_prefix_suggests_the_gpu_and_the_wave_size() {
    for (prefix, gpu, lanes) in
        [("WAVE32", "gfx1100", 32), ("GFX90A", "gfx90a", 64), ("GFX10-W64", "gfx1010", 64)]
    {
        let function = summarize(&format!("; {prefix}: S_NOP 0")).functions.remove(0);
        let target = (function.gpu.unwrap().name(), function.wave_size.unwrap().lanes());
        assert_eq!((target, function.gpu_origin), ((gpu, lanes), Some(GpuOrigin::Checks)));
    }
}
