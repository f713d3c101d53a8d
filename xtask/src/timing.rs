//! Times whole processes on one core.

use std::fs;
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

/// The least CPU time of `runs` runs, in seconds. Other processes disturb it less than wall time.
pub fn least_cpu_time(command: &Command, runs: usize) -> Result<f64> {
    // GNU time counts only hundredths of a second.
    let mut timed = Command::new("bash");
    timed.args(["-c", r#"TIMEFORMAT='%3U %3S'; time "$@" &>/dev/null"#, "bash"]);
    timed.arg(command.get_program()).args(command.get_args()).env("LC_ALL", "C");
    (0..runs).try_fold(f64::INFINITY, |least, _| {
        let output = timed.output()?;
        ensure!(output.status.success(), "{command:?} failed");
        let report = String::from_utf8_lossy(&output.stderr);
        let parts = report.split_whitespace().map(str::parse::<f64>);
        Ok(least.min(parts.sum::<Result<f64, _>>()?))
    })
}

/// The most resident memory of one run, in MiB.
pub fn peak_memory(command: &Command) -> Result<f64> {
    Ok(usage(command, Stdio::null())?.1)
}

/// The CPU time of one run, and its most resident memory in MiB. Its standard error goes to `log`.
pub fn usage(command: &Command, log: Stdio) -> Result<(Duration, f64)> {
    // A child's peak starts from its parent's, so the parent has to be a small program.
    let (mut timed, report) = (Command::new("/usr/bin/time"), tempfile::NamedTempFile::new()?);
    timed.args(["--format", "%U %S %M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args()).stdout(Stdio::null()).stderr(log);
    ensure!(timed.status().context("could not run GNU time")?.success(), "{command:?} failed");
    let report = fs::read_to_string(report.path())?;
    let figures = report.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok((Duration::from_secs_f64(figures[0] + figures[1]), figures[2] / 1024.0))
}

/// What the threads that a running process has now have taken so far.
pub fn cpu_time(process: u32) -> Result<Duration> {
    // The kernel adds up a running thread's time when it gives way.
    std::thread::yield_now();
    let of_thread = |thread: std::io::Result<fs::DirEntry>| {
        let figures = fs::read_to_string(thread?.path().join("schedstat"))?;
        Ok(Duration::from_nanos(figures.split(' ').next().unwrap_or_default().parse()?))
    };
    fs::read_dir(format!("/proc/{process}/task"))?.map(of_thread).sum()
}

/// The most resident memory of a running process so far, in MiB.
pub fn peak_memory_of(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("no VmHWM")?.trim().parse::<f64>()? / 1024.0)
}

/// Lowers this process's peak to what it has now, and gives that.
pub fn reset_peak_memory() -> Result<f64> {
    fs::write("/proc/self/clear_refs", "5")?;
    peak_memory_of(std::process::id())
}
