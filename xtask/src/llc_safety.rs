//! Checks, with the real llc, that `--llc` compiles IR and that the IR cannot make it read a file.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::{llc, timing};

pub fn run() -> Result<()> {
    let mirscope = timing::mirscope()?;
    let folder = tempfile::tempdir()?;
    let (secret, written) = (folder.path().join("secret.s"), folder.path().join("written"));
    std::fs::write(&secret, ".error \"the-file-was-read\"\n")?;
    let analyze = |ir: &str| -> Result<String> {
        let mut command = Command::new(&mirscope);
        command.args(["analyze", "-", "--llc"]).arg(llc::command().get_program());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().map(|mut input| input.write_all(ir.as_bytes())).transpose()?;
        Ok(String::from_utf8(child.wait_with_output()?.stdout)?)
    };

    let include = format!(".include \\22{}\\22", secret.display());
    let report = analyze(&format!(
        "; RUN: llc -mcpu=gfx942 -filetype=obj -pass-remarks-output={} %s\n\
         module asm \"{include}\"\n\
         define amdgpu_kernel void @k() {{\n call void asm sideeffect \"{include}\", \"\"()\n ret void\n}}\n",
        written.display()
    ))?;
    ensure!(report.contains("k, pass by pass"), "there are no passes: {report}");
    ensure!(report.contains("<stdin>.s:"), "there is no assembly: {report}");
    ensure!(!report.contains("the-file-was-read"), "llc read a file: {report}");
    ensure!(!written.exists(), "llc wrote a file");

    let report = analyze("; RUN: llc -mcpu=gfx942 %s\ndefine void @f() {\n  nonsense\n}\n")?;
    ensure!(report.contains("Line 3:3: error:"), "the error has lost its place: {report}");
    println!("llc compiles IR, reads and writes no file for it, and reports errors in place.");
    Ok(())
}
