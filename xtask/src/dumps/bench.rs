//! Times opening a `-print-after-all` log, beside the llc that writes it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{llc, timing};

#[derive(clap::Args)]
pub struct Options {
    /// A kernel named NAME.GPU.ll.
    #[arg(default_value = "../shared/kernels/attention-256x128x256-w4.gfx942.ll")]
    kernel: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let mirscope = timing::mirscope()?;
    let stem = options.kernel.file_stem().and_then(|stem| stem.to_str());
    let gpu = stem.and_then(|stem| stem.rsplit('.').next()).context("the name has no GPU")?;
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("passes.log");

    let mut llc = llc::command();
    llc.args(llc::target_options(gpu)).args(["-print-after-all", "-o", "/dev/null"]);
    let (writing, _) = timing::usage(llc.arg(&options.kernel), File::create(&log)?.into())?;
    let size = fs::metadata(&log)?.len() as f64 / f64::from(1 << 20);
    println!("llc writes {size:.0} MiB in {:.1} s of CPU time.\n", writing.as_secs_f64());

    println!("| Way in | CPU seconds | Of llc's time | MiB | Of the log's size |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    let row = |name: &str, time: Duration, memory: f64| {
        let (seconds, share) = (time.as_secs_f64(), time.div_duration_f64(writing));
        println!("| {name} | {seconds:.2} | {share:.3} | {memory:.0} | {:.2} |", memory / size);
    };
    let mut analyze = Command::new(&mirscope);
    analyze.args(["analyze", "--format", "json"]).arg(&log);
    let (time, memory) = timing::usage(&analyze, Stdio::null())?;
    row("analyze", time, memory);

    let mut server = Command::new(&mirscope)
        .args(["serve", "--listen", "127.0.0.1:0", "--log", "off", "--data"])
        .arg(folder.path())
        .stdout(Stdio::piped())
        .spawn()?;
    let outcome = browse(&mut server, &log);
    server.kill()?;
    server.wait()?;
    let (time, memory) = outcome?;
    row("upload, chart and first comparison", time, memory);
    Ok(())
}

/// The service's CPU time after the requests of the pages, and its most resident memory in MiB.
fn browse(server: &mut std::process::Child, log: &Path) -> Result<(Duration, f64)> {
    let mut lines = BufReader::new(server.stdout.take().context("no output")?).lines();
    let origin = lines.next().context("the service printed no link")??;
    let curl = |path: &str, more: &[&str]| -> Result<Value> {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail", "--noproxy", "*"]).args(more);
        let output = curl.arg(format!("{origin}/api/v1/{path}")).output()?;
        serde_json::from_slice(&output.stdout).with_context(|| format!("{path} failed"))
    };
    let id = |reply: Value| reply["id"].as_str().map(str::to_owned).context("no id");

    let upload = id(curl("uploads", &["--form", &format!("file=@{}", log.display())])?)?;
    let history = curl(&format!("uploads/{upload}/functions/0/history"), &[])?;
    let after = history["largest_jump"].as_u64().context("no pass raises the pressure")?;
    let side = |function| serde_json::json!({"upload": upload, "function": function});
    let sides = serde_json::json!({"before": side(after - 1), "after": side(after)});
    let comparison = id(curl("comparisons", &["--json", &sides.to_string()])?)?;
    for part in ["", "/before", "/after"] {
        curl(&format!("comparisons/{comparison}{part}"), &[])?;
    }
    Ok((timing::cpu_time(server.id())?, timing::peak_memory_of(server.id())?))
}
