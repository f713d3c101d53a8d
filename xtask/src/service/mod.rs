//! Measures the service as a process: under load, with a large store, and on damaged input.

mod damage;
mod features;
mod load;
mod server;
mod uploads;

use std::path::PathBuf;

use anyhow::Result;

use self::server::Server;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    task: Task,
    /// A folder with kernels named NAME.GPU.ll.
    #[arg(long, global = true, default_value = "../shared/kernels")]
    kernels: PathBuf,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Each feature through the command line, REST and Chromium, on growing inputs.
    Features {
        /// By default, all.
        #[arg(long, value_delimiter = ',')]
        only: Vec<String>,
        #[arg(long, default_value_t = 3)]
        runs: usize,
    },
    /// Cached links beside nginx, alone and while kernels are allocated. It needs nginx and wrk.
    Load {
        #[arg(long, default_value_t = 5)]
        runs: usize,
        #[arg(long, default_value_t = 3)]
        seconds: u32,
    },
    /// From uploading to having the explorer's data, beside llc's amdgpu-print-rp.
    Upload,
    /// Opening a link on an empty store and on a large one.
    Store {
        #[arg(long, default_value_t = 100_000)]
        uploads: usize,
    },
    /// Damaged inputs, with the service's memory capped at 2 GiB. It needs prlimit.
    Damage {
        /// Folders of files to damage, beside the samples.
        folders: Vec<PathBuf>,
        #[arg(long, default_value_t = 100_000)]
        inputs: u64,
    },
}

pub fn run(options: &Options) -> Result<()> {
    match &options.task {
        Task::Load { runs, seconds } => load::run(&options.kernels, *runs, *seconds),
        Task::Features { only, runs } => features::run(only, *runs),
        Task::Upload => uploads::beside_llc(&options.kernels),
        Task::Store { uploads } => uploads::with_a_large_store(*uploads),
        Task::Damage { folders, inputs } => damage::run(folders, *inputs),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
