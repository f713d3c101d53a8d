//! Runs `llc`, the judge of every comparison.

use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result};

/// What one run of llc printed.
pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// LLVM 22's llc: `$LLC`, or else Debian's name for it.
pub fn command() -> Command {
    let mut command = Command::new(std::env::var_os("LLC").unwrap_or_else(|| "llc-22".into()));
    // Some tests crash llc, and symbolising a stack trace takes seconds.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command
}

/// The options that select `gpu`, as the kernels are compiled.
pub fn target_options(gpu: &str) -> [String; 3] {
    ["-mtriple=amdgcn-amd-amdhsa".into(), format!("-mcpu={gpu}"), "-O3".into()]
}

/// Runs llc on `input`, which is LLVM IR unless `options` has `-x=mir`.
pub fn run(options: impl IntoIterator<Item = impl AsRef<str>>, input: &str) -> Result<Output> {
    run_command(command(), options, input)
}

/// [`run`], which fails once llc has had this much CPU time.
pub fn run_within(
    cpu_seconds: u32,
    options: impl IntoIterator<Item = impl AsRef<str>>,
    input: &str,
) -> Result<Output> {
    let (llc, mut limited) = (command(), Command::new("prlimit"));
    limited.arg(format!("--cpu={cpu_seconds}")).arg(llc.get_program());
    limited.envs(llc.get_envs().filter_map(|(name, value)| Some((name, value?))));
    run_command(limited, options, input)
}

fn run_command(
    mut command: Command,
    options: impl IntoIterator<Item = impl AsRef<str>>,
    input: &str,
) -> Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    for option in options {
        command.arg(option.as_ref());
    }
    let output = command
        .args(["-o", "-"])
        .stdin(file)
        .output()
        .context("could not run llc: install LLVM 22, or set LLC to its llc")?;
    Ok(Output {
        succeeded: output.status.success(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

/// What `llc --version` prints, or nothing if there is no llc.
pub fn version() -> &'static [u8] {
    static VERSION: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();
    VERSION.get_or_init(|| {
        command().arg("--version").output().map(|output| output.stdout).unwrap_or_default()
    })
}

/// The options that select the target of a test's first RUN line that is meant to succeed.
pub fn target_options_of_test(text: &str) -> Vec<String> {
    let runs = mirscope_lit::run_lines(text);
    let Some(run) = runs.iter().find(|run| !run.is_negated()).or(runs.first()) else {
        return Vec::new();
    };
    target_options_of_run(run)
}

pub fn target_options_of_run(run: &mirscope_lit::RunLine) -> Vec<String> {
    let option = |name| run.values_of(name).map(move |value| format!("-{name}={value}"));
    ["mtriple", "march", "mcpu", "mattr"].into_iter().flat_map(option).collect()
}
