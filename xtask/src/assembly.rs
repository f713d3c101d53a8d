//! Holds the assembly reader to what llc and llvm-objdump write.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mirscope_amdgpu::{Opcode, OpcodeFlags, PhysicalRegister, RegisterFile};
use mirscope_mir::{Instruction, Severity};
use mirscope_report::{Document, FunctionSummary, Options as ReportOptions};
use rayon::prelude::*;

use crate::kernels::{self, Kernel, Stage, assembly_figure};
use crate::tally::{Tally, guarded, report};
use crate::{files, llc};

#[derive(clap::Args)]
pub struct Options {
    /// Any folder with AMDGPU .ll tests or with kernels named NAME.GPU.ll, at any depth.
    folder: PathBuf,
    /// Compile only every Nth of the tests' RUN lines.
    #[arg(long, default_value_t = std::num::NonZeroUsize::MIN)]
    every: std::num::NonZeroUsize,
}

pub fn run(options: &Options) -> Result<()> {
    let kernels = kernels::find(&options.folder)?;
    let of_kernels =
        kernels.par_iter().map(|kernel| guarded(&kernel.name, |tally| check_kernel(kernel, tally)));
    let mut runs = BTreeSet::new();
    for path in files::under(&options.folder, "ll")? {
        let lines = mirscope_lit::run_lines(&files::read(&path)?);
        let compiled =
            lines.iter().filter(|run| !run.is_negated() && run.architecture() == Some("amdgcn"));
        runs.extend(compiled.map(|run| (path.clone(), llc::target_options_of_run(run))));
    }
    let runs: Vec<_> = runs.into_iter().step_by(options.every.get()).collect();
    let of_tests = runs.par_iter().map(|(path, target)| {
        guarded(&format!("{} {}", path.display(), target.join(" ")), |tally| {
            let output = llc::run(target, &files::read(path)?)?;
            if output.succeeded {
                check_known(&output.stdout, tally)
            } else {
                tally.count("runs that llc itself fails", 1)
            }
            Ok(())
        })
    });
    let failures = report("Kernels", of_kernels.collect()) + report("Tests", of_tests.collect());
    ensure!(failures == 0, "some results differ from LLVM's");
    Ok(())
}

/// Every line that llc did not take from inline asm must be read.
fn check_known(assembly: &str, tally: &mut Tally) {
    let mut is_inline = false;
    let own = assembly.lines().map(|line| {
        is_inline = (is_inline || line.contains(";;#ASMSTART")) && !line.contains(";;#ASMEND");
        if is_inline { "" } else { line }
    });
    let lines: Vec<_> = own.collect();
    let summary = Document::read("test.s", lines.join("\n")).summary(&ReportOptions::default());
    let is_instruction = |line: &&&str| {
        line.strip_prefix('\t')
            .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_lowercase()))
    };
    let expected = lines.iter().filter(is_instruction).count();
    let read: u32 = summary.functions.iter().map(|function| function.instructions).sum();
    tally.count("runs", 1);
    tally.count("instructions read", read as usize);
    match summary.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        Some(error) if expected > 0 => {
            tally.fail(format!("{} {}", error.message, lines[error.position.line as usize - 1]))
        }
        _ if read as usize != expected => {
            tally.fail(format!("{read} instructions were read, of {expected}"))
        }
        _ => {}
    }
}

fn check_kernel(kernel: &Kernel, tally: &mut Tally) -> Result<()> {
    let assembly = kernel.text(Stage::Assembly)?;
    let end = assembly.find(".amdgpu_metadata").unwrap_or(assembly.len());
    let code = assembly[..end].lines().filter_map(|line| line.split(';').next());
    let bare: Vec<_> = code
        .filter(|line| !line.starts_with('\t') || !line.trim_start().starts_with('.'))
        .collect();
    let (whole, bare) = (summarize(assembly.clone())?, summarize(bare.join("\n"))?);
    let disassembled = summarize(disassemble(kernel)?)?;
    tally.count("kernels", 1);
    tally.count(
        "kernels whose GPU is told from the bare code",
        usize::from(bare.1.gpu.map(|gpu| gpu.family()) == Some(kernel.gpu.family())),
    );

    let used = bare.1.used.context("no registers")?;
    for (name, ours) in [
        ("NumVgprs", used.vgpr),
        ("NumAgprs", used.agpr),
        ("Occupancy", whole.1.occupancy.unwrap_or(0)),
    ] {
        let theirs = assembly_figure(&assembly, name).unwrap_or(0);
        if ours != theirs {
            tally.fail(format!("{name} is {ours}, but llc has {theirs}"));
        }
    }
    if pressure(&whole) != pressure(&disassembled) || pressure(&whole) != pressure(&bare) {
        tally.fail("the pressure depends on whether the code is whole, bare or disassembled");
    }

    // MIR says outright what each instruction reads and writes.
    let mut unmatched: HashMap<_, usize> = HashMap::new();
    for instruction in whole.0.functions()[0].instructions() {
        *unmatched.entry(effects(instruction)).or_default() += 1;
    }
    let mir = mirscope_mir::read(kernel.text(Stage::BeforeHazards)?);
    let emitted = OpcodeFlags::VALU
        | OpcodeFlags::DS
        | OpcodeFlags::FLAT
        | OpcodeFlags::MUBUF
        | OpcodeFlags::SMEM;
    for instruction in mir.functions[0]
        .instructions()
        .iter()
        .filter(|instruction| instruction.has(emitted) && !instruction.has(OpcodeFlags::SPILL))
    {
        tally.count("instructions with the reads and writes that their MIR has", 1);
        match unmatched.get_mut(&effects(instruction)).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => {
                anyhow::bail!("nothing matches {}", mir.functions[0].instruction_text(instruction))
            }
        }
    }
    Ok(())
}

fn summarize(text: String) -> Result<(Document, FunctionSummary)> {
    let document = Document::read("kernel.s", text);
    let mut summary =
        document.summary(&ReportOptions { timeline: true, ..ReportOptions::default() });
    let problem =
        summary.diagnostics.iter().find(|diagnostic| diagnostic.severity != Severity::Note);
    ensure!(
        problem.is_none() && summary.functions.len() == 1,
        "{} functions; {problem:?}",
        summary.functions.len()
    );
    Ok((document, summary.functions.remove(0)))
}

fn disassemble(kernel: &Kernel) -> Result<String> {
    let object = tempfile::NamedTempFile::new()?;
    let gpu = format!("--mcpu={}", kernel.gpu);
    let mut assemble = Command::new("llvm-mc-22");
    assemble.args(["--triple=amdgcn-amd-amdhsa", &gpu, "--filetype=obj", "-o"]).arg(object.path());
    ensure!(assemble.arg(kernel.file(Stage::Assembly)?).status()?.success(), "llvm-mc fails");
    let output = Command::new("llvm-objdump-22").args(["-d", &gpu]).arg(object.path()).output()?;
    Ok(String::from_utf8(output.stdout)?)
}

/// Without nops, since an assembler also aligns loops with them.
fn pressure((document, summary): &(Document, FunctionSummary)) -> Vec<[u32; 3]> {
    let Some(curves) = summary.timeline.as_ref().and_then(|timeline| timeline.physical.as_ref())
    else {
        return Vec::new();
    };
    let rows = document.functions()[0]
        .instructions()
        .iter()
        .enumerate()
        .filter(|(_, instruction)| !instruction.is(Opcode::S_NOP));
    rows.map(|(row, _)| [curves.sgpr[row], curves.vgpr[row], curves.agpr[row]]).collect()
}

/// The numbered 32-bit registers among the explicit operands, each with whether it is written.
fn effects(instruction: &Instruction) -> BTreeSet<(PhysicalRegister, bool)> {
    let operands =
        instruction.explicit_operands().iter().filter_map(|operand| operand.as_register());
    // A load of a half has a tied source in assembly, and none in MIR.
    let loads_half = instruction.opcode().is_some_and(|opcode| opcode.name().contains("_D16"));
    let untied =
        operands.filter(|operand| !loads_half || operand.is_def() || operand.tied_to.is_none());
    let registers = untied.filter_map(|operand| Some((operand.as_physical()?, operand.is_def())));
    let parts = registers.flat_map(|(register, is_def)| {
        register
            .indices()
            .map(move |index| (PhysicalRegister::new(register.file(), index, 1), is_def))
    });
    parts.filter(|(register, _)| register.file() <= RegisterFile::Agpr).collect()
}
