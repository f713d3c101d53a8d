use mirscope_input::{Compilation, Form, Input, read_bytes};
use proptest::prelude::*;

use crate::dumps::LOG;
use crate::read;

const SAMPLES: [&str; 7] = [
    "3 ; A: [[X:%[0-9]+]]:vgpr_32 = COPY [[Y]]\n5 ; B: v_mov_b32_e32 [[X]], {{.*}}\n",
    "---\nname: k\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    S_ENDPGM 0, implicit %0\n...\n",
    LOG,
    "bb.0:\n  %0:vgpr_32 = COPY $vgpr0\n  S_ENDPGM 0, implicit %0\n",
    "12:  %0:vgpr_32 = COPY $vgpr0\n15:  …%1:vgpr_32 = V_ADD_U32_e32 %0, %…\n",
    "See:\n```\n%0:vgpr_32 = COPY $vgpr0\n```\n",
    "@@ -1,2 +1,2 @@\n   %0:vgpr_32 = COPY $vgpr0\n-  S_NOP 0\n+  S_NOP 1\n",
];

/// All that is read, with lines counted from `first_line`.
fn result(input: &Input, first_line: u32) -> (Form, Vec<String>) {
    let describe = |function: &mirscope_mir::Function| {
        let code = function.instructions().iter();
        let code: Vec<_> =
            code.map(|it| (it.line() - first_line, function.text(it.span()))).collect();
        let notes: Vec<_> = function.diagnostics().iter().map(|it| &it.message).collect();
        format!(
            "{} {:?} {:?} {code:?} {notes:?}",
            function.name(),
            function.provenance(),
            function.ir()
        )
    };
    (input.form, input.functions.iter().map(describe).collect())
}

#[test]
fn what_editors_and_terminals_add_changes_nothing() {
    for sample in SAMPLES {
        let expected = result(&read(sample), 0);
        assert!(!expected.1.is_empty(), "{sample}");
        for (variant, added_lines) in [
            (sample.replace('\n', "\r\n"), 0),
            (sample.replace('\n', "\r"), 0),
            (format!("\u{feff}{sample}"), 0),
            (sample.replace('\n', "  \n"), 0),
            (sample.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"), 0),
            (sample.replace('\t', "    "), 0),
            (sample.replace(' ', "\u{a0}"), 0),
            (sample.replace('\n', "\x1b[0m\n\x1b[1;31m"), 0),
            (format!("me@host:~/llvm$ llc -mcpu=gfx900 k.ll\n{sample}"), 1),
        ] {
            assert_eq!(result(&read(&variant), added_lines), expected, "{variant}");
        }
        let utf16 = format!("\u{feff}{sample}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(result(&read_bytes(utf16), 0), expected);
    }
}

#[test]
fn other_things_are_named() {
    let cases: [(&[u8], &str); 10] = [
        (
            b"fn main() -> () {\n    let mut _0: ();\n    bb0: {\n        return;\n    }\n}",
            "Rust's MIR",
        ),
        (b"func.func @f() {\n  %0 = arith.constant 1 : i32\n}", "This is MLIR"),
        (b"module {\n  tt.func public @k() {\n  }\n}", "Triton's MLIR"),
        (b".version 8.0\n.target sm_90\n.visible .entry k()\n{\n  ret;\n}", "PTX"),
        (b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0\x03\0\xe0\0", "AMD GPU code object"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x3e\0", "ELF file that is not for an AMD"),
        (b"BC\xc0\xde\x35\x14", "LLVM bitcode"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary file"),
        (b"*** IR Dump After X ***\ndefine void @f() {\n}", "no machine function"),
        (
            b"define void @f() {\n  ret void\n}",
            "llc -mtriple=amdgcn-amd-amdhsa -mcpu=GPU -O3 -print",
        ),
    ];
    for (bytes, name) in cases {
        let message = read_bytes(bytes.to_vec()).unreadable.unwrap().message;
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn only_harmless_options_come_from_a_run_line() {
    let compilation = Compilation::of(
        "; RUN: not llc -mcpu=gfx600 %s\n\
         ; RUN: llc -mtriple=amdgcn--amdpal -mcpu=gfx1100 -O1 -mattr=+wavefrontsize64 -global-isel \\\n\
         ; RUN: -filetype=obj -load=x.so -pass-remarks-output=r -mattr=../a -misched @args -o %t %s\n",
    );
    assert_eq!(
        compilation.options().join(" "),
        "-mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -O1 -mattr=+wavefrontsize64 -global-isel"
    );
    assert_eq!(
        compilation.ignored.join(" "),
        "-filetype=obj -load=x.so -pass-remarks-output=r -mattr=../a -misched"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 2000,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_text_is_read_with_lines_that_exist(
        sample in prop::sample::select(&SAMPLES[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, "[…é\n\r\t :=_,$%#+@`0-9-]{0,3}"), 1..5),
    ) {
        let mut characters: Vec<_> = sample.chars().collect();
        for (place, length, inserted) in edits {
            let start = place.index(characters.len() + 1);
            characters.splice(start..characters.len().min(start + length), inserted.chars());
        }
        let text: String = characters.into_iter().collect();
        let lines = 1..=text.matches(['\n', '\r']).count() as u32 + 1;
        for function in read(&text).functions.iter() {
            prop_assert!(function.instructions().iter().all(|it| lines.contains(&it.line())));
            prop_assert!(function.diagnostics().iter().all(|it| lines.contains(&it.position.line)));
        }
    }
}
