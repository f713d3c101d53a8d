//! Holds the passes to their goal for growth: what ten times the instructions cost.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use mirscope_amdgpu::Gpu;
use mirscope_passes::regalloc::generator;

use crate::growth::MOST_GROWTH;
use crate::passes::bench::chain;
use crate::timing;

const SIZES: [usize; 2] = [10_000, 100_000];

/// A name, the pass, and a function of about so many instructions with its GPU.
type Shape = (&'static str, &'static str, fn(usize) -> (Gpu, String));

const SHAPES: &[Shape] = &[
    ("One block, 200 live", "regalloc", |size| (Gpu::GFX1030, loads(size, usize::MAX, 200))),
    ("One block, 400 live", "regalloc", |size| (Gpu::GFX1030, loads(size, usize::MAX, 400))),
    ("One block, a tenth live", "regalloc", |size| {
        (Gpu::GFX1030, loads(size, usize::MAX, size / 10))
    }),
    ("Blocks of 4 in loops, 400 live", "regalloc", |size| (Gpu::GFX1030, loads(size, 4, 400))),
    ("Random, seed 3", "regalloc", |size| random(3, size)),
    ("Random, seed 4", "regalloc", |size| random(4, size)),
    ("One chain of multiply-adds", "mac-fold", |size| (Gpu::GFX942, chain(size))),
    ("MFMAs and their readers", "hazards", |size| (Gpu::GFX942, matrix_reads(size))),
];

#[derive(clap::Args)]
pub struct Options {
    /// Each figure is the least of this many runs.
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Write the functions to this folder, and leave them there.
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

pub fn run(options: &Options, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    let (mirscope, temporary) = (timing::mirscope()?, tempfile::tempdir()?);
    let folder = options.keep.as_deref().unwrap_or(temporary.path());
    timing::use_one_core()?;
    println!("| Code | Pass | 10,000 instructions, ms | 100,000, ms | Time grows | Memory grows |");
    println!("| --- | --- | --: | --: | --: | --: |");
    let mut missed = Vec::new();
    for (index, &(name, pass, write)) in SHAPES.iter().enumerate() {
        if !is_wanted(name) {
            continue;
        }
        let measure = |size: usize| {
            let (gpu, text) = write(size);
            let file = folder.join(format!("{index}-{size}.{gpu}.mir"));
            std::fs::write(&file, text)?;
            let mut command = Command::new(&mirscope);
            command.args(["run", "--pass", pass, "--mcpu", gpu.name()]).arg(file);
            anyhow::Ok((
                timing::least_cpu_time(&command, options.runs)?,
                timing::peak_memory(&command)?,
            ))
        };
        let (small, large) = (measure(SIZES[0])?, measure(SIZES[1])?);
        let [first, second] = [small, large].map(|(seconds, _)| seconds * 1e3);
        let (time, memory) = (second / first, large.1 / small.1);
        println!("| {name} | {pass} | {first:.0} | {second:.0} | {time:.1}x | {memory:.1}x |");
        missed.extend((time.max(memory) > MOST_GROWTH).then_some(name));
    }
    ensure!(missed.is_empty(), "more than {MOST_GROWTH} times the cost: {}", missed.join("; "));
    Ok(())
}

/// The property tests' functions. Half of their values stay live to the end, so both the blocks
/// and what is live across each grow with the function.
fn random(seed: u64, instructions: usize) -> (Gpu, String) {
    let sample = generator::generate(seed, instructions as u32 * 3 / 7);
    (sample.options.subtarget.gpu, sample.text)
}

fn matrix_reads(instructions: usize) -> String {
    let pair = "    $agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0, \
                implicit $mode, implicit $exec\n    \
                $vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec\n";
    format!("---\nname: f\nbody: |\n  bb.0:\n{}", pair.repeat(instructions / 2))
}

/// Additions and loads of tuples, each of which is read at once and again `live` registers later.
fn loads(instructions: usize, per_block: usize, live: usize) -> String {
    const WIDTHS: [usize; 4] = [1, 1, 2, 4];
    let mut text = "---\nname: f\ntracksRegLiveness: true\nbody: |\n".to_owned();
    let distance = live * WIDTHS.len() / WIDTHS.iter().sum::<usize>();
    for number in 0..instructions {
        let block = number / per_block;
        if number.is_multiple_of(per_block) {
            let _ = writeln!(text, "  bb.{block}:");
        }
        let old =
            number.checked_sub(distance).map_or(String::new(), |old| format!(", implicit %{old}"));
        let address = number / WIDTHS.len() * WIDTHS.len();
        let _ = match WIDTHS[number % WIDTHS.len()] {
            1 => writeln!(
                text,
                "    %{number}:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec{old}"
            ),
            width => {
                let bits = 32 * width;
                writeln!(
                    text,
                    "    %{number}:vreg_{bits} = DS_READ_B{bits}_gfx9 %{address}, 0, 0, implicit $exec{old}"
                )
            }
        };
        if (number + 1).is_multiple_of(per_block) && block % 8 == 7 {
            let _ = writeln!(text, "    S_CBRANCH_EXECNZ %bb.{}, implicit $exec", block - 7);
        }
    }
    text + "    S_ENDPGM 0\n"
}
