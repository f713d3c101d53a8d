//! Generates backend/amdgpu/data from LLVM 22's libraries, with the C++ program in xtask/facts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
pub struct Options {
    /// Fail if the committed data differs, instead of rewriting it.
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    let data = xtask.join("../backend/amdgpu/data");
    let scratch = tempfile::tempdir()?;
    let generator = build_generator(&xtask.join("facts"), scratch.path())?;
    if !options.check {
        return output_of(Command::new(generator).current_dir(data)).map(drop);
    }

    let fresh = tempfile::tempdir()?;
    output_of(Command::new(generator).current_dir(&fresh))?;
    for entry in fs::read_dir(&fresh)? {
        let entry = entry?;
        ensure!(
            fs::read(data.join(entry.file_name())).ok() == Some(fs::read(entry.path())?),
            "backend/amdgpu/data/{} is not what this LLVM gives. Run `cargo xtask facts`.",
            entry.file_name().display()
        );
    }
    println!("The committed facts are those of LLVM {}.", llvm_config(&["--version"])?.concat());
    Ok(())
}

fn build_generator(sources: &Path, scratch: &Path) -> Result<PathBuf> {
    // As one translation unit, LLVM's headers are parsed only once.
    let unit = scratch.join("all.cpp");
    let parts = ["main", "opcodes", "processors", "registers", "syntax"];
    fs::write(&unit, parts.map(|part| format!("#include \"{part}.cpp\"\n")).concat())?;
    let generator = scratch.join("facts");
    output_of(
        Command::new("g++")
            .args(llvm_config(&["--cxxflags", "--ldflags"])?)
            .args(["-fexceptions", "-O1", "-I"])
            .args([sources, &unit])
            .arg("-o")
            .arg(&generator)
            // The shared libLLVM hides the AMDGPU back end's own functions.
            .args(llvm_config(&["--link-static", "--libs", "amdgpucodegen", "amdgpudisassembler"])?)
            .args(["-l:libz.so.1", "-l:libzstd.so.1"]),
    )?;
    Ok(generator)
}

fn llvm_config(arguments: &[&str]) -> Result<Vec<String>> {
    let program = std::env::var_os("LLVM_CONFIG").unwrap_or_else(|| "llvm-config-22".into());
    let output = output_of(Command::new(program).args(arguments))
        .context("install LLVM 22's development files, or set LLVM_CONFIG")?;
    Ok(output.split_whitespace().map(str::to_owned).collect())
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
