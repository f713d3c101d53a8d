//! Times whole processes on one core.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::files;

/// The binary to time: `$MIRSCOPE`, or else a release build.
pub fn mirscope() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("MIRSCOPE") {
        return Ok(path.into());
    }
    let build = ["build", "--quiet", "--release", "--package", "mirscope"];
    ensure!(Command::new(env!("CARGO")).args(build).status()?.success(), "the build failed");
    Ok(files::workspace().join("target/release/mirscope"))
}

/// Keeps this thread, and the processes that it starts, on one core.
pub fn use_one_core() -> Result<()> {
    let core = core_affinity::get_core_ids().and_then(|mut cores| cores.pop());
    ensure!(core.is_some_and(core_affinity::set_for_current), "could not keep to one core");
    Ok(())
}

/// The shortest wall time of `runs` runs of each command. They take turns, so that a busy moment
/// does not fall on one of them alone.
pub fn shortest_times<const N: usize>(
    mut commands: [&mut Command; N],
    runs: usize,
) -> Result<[Duration; N]> {
    let mut shortest = [Duration::MAX; N];
    for _ in 0..runs {
        for (command, shortest) in commands.iter_mut().zip(&mut shortest) {
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            *shortest = start.elapsed().min(*shortest);
            ensure!(status.success(), "{command:?} failed");
        }
    }
    Ok(shortest)
}

/// The most resident memory of one run, in MiB.
pub fn peak_memory(command: &Command) -> Result<f64> {
    // A child's peak starts from its parent's, so the parent has to be a small program.
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["--format", "\n%M"]).arg(command.get_program()).args(command.get_args());
    let output = timed.stdout(Stdio::null()).output().context("could not run GNU time")?;
    let report = String::from_utf8_lossy(&output.stderr);
    Ok(report.lines().last().unwrap_or("").parse::<f64>()? / 1024.0)
}
