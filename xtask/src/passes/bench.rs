//! Times `mirscope run --pass mac-fold` beside llc's pass, and on a growing chain of multiply-adds.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::kernels::{self, Stage};
use crate::{llc, timing};

#[derive(clap::Args)]
pub struct Options {
    /// A folder with kernels named NAME.GPU.ll.
    #[arg(default_value = "../shared/kernels")]
    folder: PathBuf,
    /// Each figure is the shortest of this many runs.
    #[arg(long, default_value_t = 5)]
    runs: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let fold = |file: &Path, gpu: &str| {
        let mut command = Command::new(&mirscope);
        command.args(["run", "--pass", "mac-fold", "--mcpu", gpu]).arg(file);
        command
    };
    let kernels = kernels::find(&options.folder)?;
    ensure!(!kernels.is_empty(), "{} has no kernels", options.folder.display());
    timing::use_one_core()?;
    let milliseconds = |commands: [&mut Command; 2]| {
        let times = timing::shortest_times(commands, options.runs)?;
        anyhow::Ok(times.map(|time| time.as_secs_f64() * 1e3))
    };

    println!("| Kernel | mirscope, ms | llc, ms | Ratio |\n| --- | ---: | ---: | ---: |");
    let row = |name: &str, [ours, theirs]: [f64; 2]| {
        println!("| {name} | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours);
    };
    let mut total = [0.0; 2];
    for kernel in &kernels {
        let file = kernel.file(Stage::BeforeTwoAddress)?;
        let mut theirs = llc::command();
        theirs
            .args(kernel.llc_options())
            .args(["-run-pass=twoaddressinstruction", "-o", "-"])
            .arg(&file);
        let times = milliseconds([&mut fold(&file, kernel.gpu.name()), &mut theirs])?;
        row(&kernel.name, times);
        total = [total[0] + times[0], total[1] + times[1]];
    }
    row("Summed", total);

    let folder = tempfile::tempdir()?;
    let [small, large] = ["small", "large"].map(|name| folder.path().join(name));
    std::fs::write(&small, chain(10_000))?;
    std::fs::write(&large, chain(100_000))?;
    let [small, large] = milliseconds([&mut fold(&small, "gfx942"), &mut fold(&large, "gfx942")])?;
    println!(
        "\nOne chain of 10,000 multiply-adds takes {small:.1} ms, and one of 100,000 {large:.1} ms."
    );
    Ok(())
}

/// The hardest shape: every multiply-add must know where the whole chain starts and ends.
pub fn chain(length: usize) -> String {
    let link =
        |from| format!("    %{}:vgpr_32 = V_FMAC_F32_e32 2, $vgpr1, killed %{from}\n", from + 1);
    let links: String = (0..length).map(link).collect();
    format!(
        "---\nname: chain\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n{links}    \
         $vgpr0 = COPY killed %{length}\n"
    )
}
