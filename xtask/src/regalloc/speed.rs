//! Times `mirscope run --pass regalloc` beside llc's allocator, and on growing functions.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::GREEDY;
use crate::kernels::{Kernel, Stage};
use crate::{llc, timing};

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "../shared/kernels")]
    pub folder: PathBuf,
    /// Each figure is the shortest of this many runs.
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

pub fn run(options: &Options, kernels: &[Kernel]) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let allocate = |file: &Path, gpu: &str| {
        let mut command = Command::new(&mirscope);
        command.args(["run", "--pass", "regalloc", "--mcpu", gpu]).arg(file);
        command
    };
    let milliseconds = |commands: [&mut Command; 2]| {
        anyhow::Ok(
            timing::shortest_times(commands, options.runs)?.map(|time| time.as_secs_f64() * 1e3),
        )
    };
    timing::use_one_core()?;

    println!("| Kernel | mirscope, ms | llc, ms | Ratio |\n| --- | --: | --: | --: |");
    let mut logarithms = 0.0;
    for kernel in kernels {
        let file = kernel.file(Stage::BeforeGreedy)?;
        let mut greedy = llc::command();
        greedy.args(kernel.llc_options()).args(GREEDY).args(["-o", "-"]).arg(&file);
        let [ours, theirs] = milliseconds([&mut allocate(&file, kernel.gpu.name()), &mut greedy])?;
        println!("| {} | {ours:.1} | {theirs:.1} | {:.1} |", kernel.name, theirs / ours);
        logarithms += (theirs / ours).ln();
    }
    println!("\nGeometric mean: {:.1}", (logarithms / kernels.len() as f64).exp());

    println!("\n| Shape | 10,000 instructions, ms | 100,000, ms | Time, times | Memory, times |");
    println!("| --- | --: | --: | --: | --: |");
    let folder = tempfile::tempdir()?;
    let shapes = [
        ("One block, 200 live", usize::MAX, Some(200)),
        ("One block, 400 live", usize::MAX, Some(400)),
        ("One block, a tenth of the function live", usize::MAX, None),
        ("Blocks of 4 in loops, 400 live", 4, Some(400)),
    ];
    for (shape, per_block, live) in shapes {
        let command = |size: usize| {
            let file = folder.path().join(format!("{size}.mir"));
            std::fs::write(&file, generate(size, per_block, live.unwrap_or(size / 10)))?;
            anyhow::Ok(allocate(&file, "gfx1030"))
        };
        let (mut small, mut large) = (command(10_000)?, command(100_000)?);
        let [first, second] = milliseconds([&mut small, &mut large])?;
        let growth = timing::peak_memory(&large)? / timing::peak_memory(&small)?;
        println!("| {shape} | {first:.0} | {second:.0} | {:.1} | {growth:.1} |", second / first);
    }
    Ok(())
}

/// Additions and loads of tuples, each of which is read at once and again `live` registers later.
fn generate(instructions: usize, per_block: usize, live: usize) -> String {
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
