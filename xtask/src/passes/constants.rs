//! Inputs and checks for `select-constants`.

use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result};
use mirscope_amdgpu::Subtarget;
use mirscope_passes::{Options, Pass};

use super::Test;
use super::compare::{Tally, run_ours};

const INTEGERS: [i64; 14] = [
    0,
    1,
    -1,
    64,
    65,
    -16,
    -17,
    0x7fff,
    0x8000,
    0x3f80_0000,
    0xffff_ffff,
    1 << 32,
    0x3ff0_0000_0000_0000,
    i64::MIN,
];
const FLOATS: [&str; 8] =
    ["0.0", "-0.0", "0.5", "-4.0", "8.0", "-1.5", "0x7FF0000000000000", "0x7FF8000000000000"];

/// Every kind of constant that LLVM 22 selects, and the ways in which its tests use them.
pub fn generate(subtarget: Subtarget) -> String {
    let mut bodies = vec![
        "%0:vcc(s1) = G_CONSTANT i1 true".to_owned(),
        "%0:vcc(s1) = G_CONSTANT i1 false".to_owned(),
        "%1:sgpr(s32) = G_CONSTANT i32 1\n%2:sgpr(s32) = G_CONSTANT i32 2\n%0:vgpr(s32) = COPY %1".to_owned(),
        "%1:sgpr(s1) = G_CONSTANT i1 true\n%0:sgpr(s32) = G_ZEXT %1\nG_BRCOND %0, %bb.1\nG_BR %bb.1\nbb.1:".to_owned(),
    ];
    for bank in ["sgpr", "vgpr"] {
        let mut add =
            |ty, opcode, value: String| bodies.push(format!("%0:{bank}({ty}) = {opcode} {value}"));
        let narrow = [("s16", 16), ("s32", 32), ("p2", 32), ("p3", 32), ("p5", 32), ("p6", 32)];
        for (ty, bits) in narrow.into_iter().chain(["s64", "p0", "p1", "p4"].map(|ty| (ty, 64))) {
            for value in INTEGERS {
                add(ty, "G_CONSTANT", format!("i{bits} {}", value << (64 - bits) >> (64 - bits)));
            }
        }
        // With true16, LLVM 22 fails on a lone half in a VGPR.
        let takes_half_a_register = bank == "vgpr" && subtarget.real_true16;
        for (ty, float) in [("s16", "half"), ("s16", "bfloat"), ("s32", "float"), ("s64", "double")]
        {
            for value in FLOATS.iter().filter(|_| ty != "s16" || !takes_half_a_register) {
                add(ty, "G_FCONSTANT", format!("{float} {value}"));
            }
        }
        add("s64", "G_FCONSTANT", "double 0x3FC45F306DC9C882".to_owned());
        for extension in ["G_ANYEXT", "G_ZEXT"].iter().filter(|_| !takes_half_a_register) {
            bodies.push(format!(
                "%1:{bank}(s16) = G_CONSTANT i16 -5\n%0:{bank}(s32) = {extension} %1"
            ));
        }
    }
    let functions = bodies.iter().enumerate().map(|(index, body)| {
        let body = body.replace('\n', "\n  ");
        format!(
            "---\nname: f{index}\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n  {body}\n  \
             S_ENDPGM 0, implicit %0\n...\n"
        )
    });
    functions.collect()
}

/// Has FileCheck judge our result for the test's release, once for each of its RUN lines.
pub fn check_test(test: &Test) -> Result<Tally> {
    let check_run = |(target, line): (super::Target, String)| {
        let options =
            Options { release: test.release.try_into()?, ..Options::new(target.subtarget()?) };
        let (ours, mut tally) = run_ours(Pass::SelectConstants, &target, &options, &test.text)?;
        let mut result = tempfile::NamedTempFile::new()?;
        result.write_all(ours.as_bytes())?;
        let output =
            Command::new(std::env::var_os("FILECHECK").unwrap_or_else(|| "FileCheck-22".into()))
                .args(line.split(' ').filter(|word| word.contains("-check-prefix")))
                .args(["--dump-input=never", "--allow-unused-prefixes", "--input-file"])
                .args([result.path(), &test.path])
                .output()
                .context("could not run FileCheck: install LLVM 22's tools, or set FILECHECK")?;
        if !output.status.success() {
            tally.differences.push(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        Ok(tally)
    };
    test.runs().map(check_run).sum()
}
