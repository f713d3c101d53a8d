use mirscope_report::builds::{Build, BuildDiff, FailOn, Measured, Outcome, Trend, pair};
use mirscope_report::{Document, Options, demangle};
use proptest::prelude::*;

/// A kernel for gfx942 that uses `vgprs` registers, and has `in_loop` in the second of two loops.
fn kernel(name: &str, vgprs: u32, in_loop: &str) -> String {
    format!(
        "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n\t.type {name},@function\n{name}:\n\
         \tv_mov_b32_e32 v{}, 0\n.LBB0_1:\n\ts_cmp_eq_u32 s0, 0\n\ts_cbranch_scc1 .LBB0_1\n\
         .LBB0_2:\n\ts_cmp_eq_u32 s1, 0\n{in_loop}\ts_cbranch_scc1 .LBB0_2\n\ts_endpgm\n\
         .Lfunc_end0:\n",
        vgprs - 1
    )
}

const SPILL: &str = "\tscratch_store_dword off, v0, off offset:4 ; 4-byte Folded Spill\n";
const NOP: &str = "\ts_nop 0\n";

fn build(files: &[(&str, String)]) -> Build {
    let documents: Vec<_> =
        files.iter().map(|(name, text)| Document::read(name, text.clone())).collect();
    Build::of(&documents, &Options::default())
}

fn diff(old: &[(&str, String)], new: &[(&str, String)], rules: &str) -> BuildDiff {
    BuildDiff::between(&build(old), &build(new), &rules.parse().unwrap())
}

fn diff_one(old: String, new: String, rules: &str) -> BuildDiff {
    diff(&[("old.s", old)], &[("new.s", new)], rules)
}

/// The files of each pair, given files that all hold a kernel `k` with so many nops.
fn check_pairs(old: &[(&str, usize)], new: &[(&str, usize)], expected: &[[&str; 2]]) {
    let [old, new] = [old, new].map(|files| {
        let files = files.iter().map(|&(name, nops)| (name, kernel("k", 8, &NOP.repeat(nops))));
        build(&files.collect::<Vec<_>>()).kernels
    });
    let pairs = pair(&old, &new).into_iter();
    let files: Vec<_> =
        pairs.map(|it| it.versions.map(|it| it.map_or("", |it| &it.file))).collect();
    assert_eq!(files, expected);
}

#[test]
fn the_worst_kernel_leads() {
    let files = |root: &str, [a, b, c]: [u32; 3]| {
        let names = ["a", "attention", "c"].map(|name| (format!("{root}/{name}.s"), name));
        let all = names.into_iter().zip([a, b, c]);
        all.map(|((file, name), vgprs)| (&*file.leak(), kernel(name, vgprs, "")))
            .collect::<Vec<_>>()
    };
    let diff = diff(&files("old", [10, 128, 9]), &files("x/new", [20, 130, 8]), "regression");
    assert_eq!(
        diff.headline,
        "2 of 3 kernels got worse: attention went from 128 to 130 VGPRs and from 4 waves to 3."
    );
    let order: Vec<_> = diff.changes.iter().map(|it| (&*it.file, it.trend)).collect();
    assert_eq!(
        order,
        [("attention.s", Trend::Worse), ("a.s", Trend::Worse), ("c.s", Trend::Better)]
    );
    assert_eq!(diff.outcome, Outcome::Failed);
    assert_eq!(diff.ruling().unwrap(), "Failed on regression: 1 kernel.");
    let vgprs = diff.totals.iter().find(|it| it.label == "VGPRs used").unwrap();
    assert_eq!((vgprs.before, vgprs.after, vgprs.helped, vgprs.hurt), (147, 158, 1, 2));
}

#[test]
fn more_spilling_is_a_regression_even_with_more_waves_and_names_its_loop() {
    let diff = diff_one(kernel("k", 200, ""), kernel("k", 100, SPILL), "regression");
    let change = &diff.changes[0];
    assert_eq!((diff.outcome, change.trend), (Outcome::Failed, Trend::Worse));
    assert_eq!((change.fragment(), change.line), ("#loop=bb.2".into(), Some(8)));
    assert!(change.figures().contains("Scratch bytes 0 → 4"), "{}", change.figures());
}

#[test]
fn rules_allow_what_they_say() {
    let fails = |rules| {
        diff_one(kernel("k", 20, ""), kernel("k", 22, ""), rules).outcome == Outcome::Failed
    };
    for rules in ["worse", "vgprs", "vgprs:1", "vgprs:9.9%", "regression, vgprs"] {
        assert!(fails(rules), "{rules}");
    }
    for rules in ["", "regression", "vgprs:2", "vgprs:10%", "added,removed", "nops-in-loops"] {
        assert!(!fails(rules), "{rules}");
    }
    for rules in ["vgpr", "vgprs:", "vgprs:-1", "vgprs:nan%", "regression:1"] {
        assert!(rules.parse::<FailOn>().unwrap_err().to_string().contains("spills-in-loops"));
    }
}

#[test]
fn paths_match_by_how_they_end() {
    check_pairs(
        &[("1.zip/v1/a/k.s", 0), ("1.zip/v1/b/k.s", 1), ("1.zip/v1/gone.s", 0)],
        &[("out/b/k.s", 0), ("out/a/k.s", 1), ("out/fresh.s", 0)],
        &[
            ["1.zip/v1/b/k.s", "out/b/k.s"],
            ["1.zip/v1/a/k.s", "out/a/k.s"],
            ["", "out/fresh.s"],
            ["1.zip/v1/gone.s", ""],
        ],
    );
}

#[test]
fn tunings_in_hashed_folders_pair_by_likeness() {
    check_pairs(
        &[("A/k.amdgcn", 50), ("B/k.amdgcn", 10), ("C/k.amdgcn", 90), ("D/k.amdgcn", 12)],
        &[("E/k.amdgcn", 12), ("F/k.amdgcn", 85), ("G/k.amdgcn", 13)],
        &[
            ["D/k.amdgcn", "E/k.amdgcn"],
            ["C/k.amdgcn", "F/k.amdgcn"],
            ["B/k.amdgcn", "G/k.amdgcn"],
            ["A/k.amdgcn", ""],
        ],
    );
}

#[test]
fn another_gpus_folder_is_another_kernel() {
    let on = |gpu| kernel("k", 8, "").replace("gfx942", gpu);
    let old = [("gfx942/k.s", on("gfx942")), ("gfx90a/k.s", on("gfx90a"))];
    let new = [("gfx942/k.s", on("gfx942")), ("gfx950/k.s", on("gfx950"))];
    assert_eq!(diff(&old, &new, "").tally(), "1 unchanged, 1 added and 1 removed.");
    assert!(diff_one(on("gfx90a"), on("gfx950"), "").caveats[0].contains("GPU differs"));
}

#[test]
fn a_broken_build_never_passes() {
    let good = || kernel("k", 8, "");
    let outcome = |name, text: String| {
        let old = build(&[("a.s", good()), ("b.txt", good())]);
        let measure = |(name, text)| {
            let document = Document::read(name, text);
            let measured = Measured::of(&document, &Options::default());
            if document.unreadable().is_some() { measured.passed_over() } else { measured }
        };
        let new = [("a.s", good()), (name, text)].into_iter().map(measure).collect();
        BuildDiff::between(&old, &new, &FailOn::default()).outcome
    };
    assert_eq!(outcome("notes.txt", "Nothing.".into()), Outcome::Passed);
    assert_eq!(outcome("b.txt", "clang: error: no such file".into()), Outcome::Unusable);
    assert_eq!(outcome("b.txt", kernel("k", 8, "\tv_add_f32_e32 v0, [\n")), Outcome::Unusable);
    assert_eq!(outcome("fresh.s", String::new()), Outcome::Unusable);
    assert_eq!(diff(&[("a.s", good())], &[], "").outcome, Outcome::Unusable);
    assert_eq!(diff_one(good(), kernel("other", 8, ""), "").outcome, Outcome::Unusable);
}

#[test]
fn a_compiler_that_stopped_early_has_not_made_the_code_better() {
    let after = |pass: &str, register: &str| {
        format!(
            "# *** IR Dump After Title ({pass}) ***:\n# Machine code for function k: NoPHIs\n\n\
             bb.0:\n  {register} = V_MOV_B32_e32 0, implicit $exec\n  S_ENDPGM 0\n\n\
             # End machine code for function k.\n"
        )
    };
    let early = after("isel", "%0:vgpr_32");
    let whole = early.clone() + &after("virtregrewriter", "$vgpr9");
    let crash = "Stack dump:\n0.\tProgram arguments: llc -mcpu=gfx942 k.ll\n";
    for (new, words) in [(early, "stops before k is finished"), (whole.clone() + crash, "crashed")]
    {
        let diff = diff_one(whole.clone(), new, "");
        assert!(diff.outcome == Outcome::Unusable && diff.headline.contains(words), "{diff}");
    }
    let cut = kernel("k", 8, "").replace("\ts_endpgm\n", "");
    assert_eq!(diff_one(kernel("k", 8, ""), cut, "").outcome, Outcome::Unusable);
}

#[test]
fn expected_functions_are_numbered_after_all_others() {
    let test = include_str!("../../../samples/fold-test.mir");
    let build = build(&[("t.mir", test.into()), ("k.s", kernel("k", 8, ""))]);
    let places: Vec<_> = build.kernels.iter().map(|it| (it.document, it.index)).collect();
    assert_eq!(places, [(0, 3), (0, 4), (0, 5), (0, 6), (0, 7), (1, 2)]);
    let stored = serde_json::to_string(&build).unwrap();
    assert_eq!(serde_json::from_str::<Build>(&stored).unwrap(), build);
}

#[test]
fn markdown_is_bounded_and_keeps_names_as_text() {
    let file = |index| format!("{index}/@team|<b>[x](http://a.b)#1{}.s", "_".repeat(900));
    let files = |vgprs| {
        let all = (0..300).map(|it| (&*file(it).leak(), kernel("_Z4gemmIfEvPT_", vgprs, "")));
        all.collect::<Vec<_>>()
    };
    let mut diff = diff(&files(8), &files(200), "regression");
    diff.changes[0].link = Some("http://host/c/1#loop=bb.1 (".into());
    let markdown = diff.to_markdown();
    assert!(markdown.len() < 40_000 && markdown.contains("Not listed: 250 more changes."));
    assert!(markdown.contains(r"[gemm&lt;float&gt;(float\*)](http://host/c/1#loop=bb.1%20%28)"));
    for markup in ["@team", "<b>", "[x]", "://a.b", "#1", "m|"] {
        assert!(!markdown.contains(markup), "{markup}");
    }
}

#[test]
fn only_mangled_names_are_demangled() {
    assert_eq!(["f", "_Z", "_Z1fi"].map(demangle), [None, None, Some("f(int)".into())]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_kernel_is_in_one_pair_and_a_moved_build_is_unchanged(
        sides in prop::array::uniform2(prop::collection::vec(("([ab]/){0,2}[xy]\\.s", 0..4_usize), 1..8))
    ) {
        let under = |root: &str, files: &[(String, usize)]| {
            let read = |(name, nops): &(String, usize)| {
                Document::read(&format!("{root}/{name}"), kernel("k", 8, &NOP.repeat(*nops)))
            };
            Build::of(&files.iter().map(read).collect::<Vec<_>>(), &Options::default())
        };
        let [old, new] = sides.each_ref().map(|files| under("old", files));
        let pairs = pair(&old.kernels, &new.kernels);
        for (side, files) in sides.iter().enumerate() {
            let mut seen: Vec<_> = pairs.iter().filter_map(|it| Some(it.versions[side]?.index)).collect();
            seen.sort_unstable();
            prop_assert_eq!(seen, (0..files.len()).collect::<Vec<_>>());
        }
        let moved = BuildDiff::between(&old, &under("else/where", &sides[0]), &FailOn::default());
        prop_assert_eq!(moved.counts.unchanged, sides[0].len());
    }
}
