//! Compares the two allocators on kernels, and holds ours to its goals.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mirscope_passes::regalloc::{Limits, allocate};
use rayon::prelude::*;

use super::judge::{Figures, measure};
use super::{FINISH, run_llc};
use crate::kernels::{Kernel, Stage};

/// The most that our spill traffic may be of greedy's: in the mean, and for any one kernel.
const MEAN_SPILL_RATIO: f64 = 0.6;
const WORST_SPILL_RATIO: f64 = 1.1;

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "../shared/kernels")]
    pub folder: PathBuf,
    /// Also have llc verify allocations within this many VGPRs, 24 SGPRs and 32 AGPRs.
    #[arg(long, value_name = "VGPRS", value_delimiter = ',')]
    tight: Vec<u32>,
    /// Do not hold the mean and the median to their goals, as for a sample.
    #[arg(long)]
    no_averages: bool,
}

struct Row {
    name: String,
    ours: Figures,
    greedy: Figures,
    floor: u64,
}

pub fn run(options: &Options, kernels: &[Kernel]) -> Result<()> {
    let compare = |kernel: &Kernel| compare(kernel, &options.tight).context(kernel.name.clone());
    let rows: Vec<Row> = kernels.par_iter().map(compare).collect::<Result<_>>()?;
    println!("| Kernel | Spills | Greedy's | Floor | Moves | Greedy's | Waves | Greedy's |");
    println!("| --- | --: | --: | --: | --: | --: | --: | --: |");
    let mut failures = Vec::new();
    for Row { name, ours, greedy, floor } in &rows {
        let pair = |figure: fn(&Figures) -> u64| format!("{} | {}", figure(ours), figure(greedy));
        let (spills, moves) = (pair(|f| f.spill_traffic), pair(|f| f.move_traffic));
        println!("| {name} | {spills} | {floor} | {moves} | {} |", pair(|f| f.occupancy));
        if ours.spill_traffic as f64 > WORST_SPILL_RATIO * greedy.spill_traffic as f64 {
            failures.push(format!("{name} spills more than with greedy"));
        }
        if ours.occupancy < greedy.occupancy {
            failures.push(format!("{name} has fewer waves than with greedy"));
        }
    }

    let spilling = rows.iter().filter(|row| row.greedy.spill_traffic > 0);
    let count = spilling.clone().count();
    let ratios =
        spilling.map(|row| row.ours.spill_traffic as f64 / row.greedy.spill_traffic as f64);
    let mean = ratios.sum::<f64>() / count.max(1) as f64;
    let [ours, greedy] = [|row: &Row| row.ours, |row: &Row| row.greedy].map(|figures| {
        let mut moves: Vec<u64> = rows.iter().map(|row| figures(row).move_traffic).collect();
        moves.sort_unstable();
        (moves.iter().sum::<u64>(), (moves[moves.len() / 2] + moves[(moves.len() - 1) / 2]) / 2)
    });
    let with_more =
        rows.iter().filter(|row| row.ours.move_traffic > row.greedy.move_traffic).count();
    println!(
        "\nSpill traffic over greedy's, mean of the {count} kernels that it spills in: {mean:.3}"
    );
    println!(
        "Move traffic: {} against {} in total, {} against {} as the median",
        ours.0, greedy.0, ours.1, greedy.1
    );
    println!("Kernels with more move traffic than with greedy: {with_more} of {}", rows.len());
    if !options.no_averages && mean > MEAN_SPILL_RATIO {
        failures.push(format!("the mean spill traffic is over {MEAN_SPILL_RATIO} of greedy's"));
    }
    if !options.no_averages
        && (ours.0 > greedy.0 || ours.1 > greedy.1 || 2 * with_more >= rows.len())
    {
        failures.push("move traffic is higher than greedy's".to_owned());
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn compare(kernel: &Kernel, tight: &[u32]) -> Result<Row> {
    let input = mirscope_mir::read(kernel.text(Stage::BeforeGreedy)?);
    let ours = |limits: Limits| {
        let mut module = input.clone();
        let options =
            mirscope_passes::Options { limits, ..mirscope_passes::Options::new(kernel.gpu.into()) };
        let mut floor = 0;
        for function in &mut module.functions {
            floor += allocate(function, &options)?.explanation.spill_floor;
        }
        anyhow::Ok((measure(&run_llc(&kernel.llc_options(), &FINISH, &module.print())?), floor))
    };
    for &vgprs in tight {
        let limits =
            Limits { vgprs: Some(vgprs), sgprs: Some(24), agprs: Some(32), occupancy: None };
        ours(limits).with_context(|| format!("within {vgprs} VGPRs"))?;
    }
    let (ours, floor) = ours(Limits::default())?;
    Ok(Row {
        name: kernel.name.clone(),
        ours,
        greedy: measure(&kernel.text(Stage::Assembly)?),
        floor,
    })
}
