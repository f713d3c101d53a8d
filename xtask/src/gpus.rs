//! Holds the processor list, the budgets and occupancy to llc's, on generated kernels.
//!
//! Each case is two kernels with the same attributes. One clobbers some registers, for llc to
//! count. The other clobbers the registers on both sides of our budget, and llc warns about those
//! that are beyond its own.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use mirscope_amdgpu::{
    CallingConvention, Family, FunctionLimits, Generation, Gpu, RegisterCounts, Resources,
    Subtarget,
};
use rayon::prelude::*;

use crate::llc;

#[derive(clap::Args)]
pub struct Options {
    /// Kernels for each processor and mode.
    #[arg(long, default_value_t = 30)]
    cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(options: &Options) -> Result<()> {
    check_processor_list()?;
    let targets = targets();
    let compare_one = |(index, target): (usize, &Target)| {
        let mut random = Rng::with_seed(options.seed << 32 | index as u64);
        let cases: Vec<_> = (0..options.cases).map(|_| Case::new(target, &mut random)).collect();
        compare(target, &cases).with_context(|| format!("{target:?}"))
    };
    let mismatches = targets.par_iter().enumerate().map(compare_one).collect::<Result<Vec<_>>>()?;
    let mismatches = mismatches.concat();
    for mismatch in mismatches.iter().take(20) {
        println!("{mismatch}");
    }
    let (processors, modes) = (Gpu::all().len(), targets.len());
    println!("{processors} processors in {modes} modes, {} kernels", modes * options.cases);
    ensure!(mismatches.is_empty(), "{} figures differ from llc's", mismatches.len());
    Ok(())
}

fn check_processor_list() -> Result<()> {
    let help = llc::run(["-mtriple=amdgcn", "-mcpu=help"], "")?.stderr;
    let theirs: BTreeSet<&str> = (help.lines())
        .filter(|line| line.ends_with(" processor.") && line.contains("- Select the "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    let names = |gpu: Gpu| gpu.aliases().iter().copied().chain([gpu.name()]);
    let ours: BTreeSet<&str> = Gpu::all().flat_map(names).collect();
    let differing: Vec<_> = ours.symmetric_difference(&theirs).collect();
    ensure!(differing.is_empty(), "processors in one list only: {differing:?}");
    Ok(())
}

#[derive(Debug)]
struct Target {
    gpu: Gpu,
    features: String,
    is_hsa: bool,
}

impl Target {
    fn subtarget(&self) -> Subtarget {
        Subtarget::new(self.gpu, &self.features)
    }
}

fn targets() -> Vec<Target> {
    let mut targets = Vec::new();
    for gpu in Gpu::all() {
        let mut add = |features: String, is_hsa| targets.push(Target { gpu, features, is_hsa });
        // HSA needs flat addresses, and a processor with a name.
        let supports_hsa =
            gpu.generation() > Generation::Gfx6 && !gpu.name().starts_with("generic");
        for size in gpu.wave_sizes() {
            let wave = format!("+wavefrontsize{}", size.lanes());
            add(wave.clone(), supports_hsa);
            if gpu.generation() >= Generation::Gfx10 {
                add(format!("{wave},+cumode"), false);
            } else if gpu.supports_xnack() {
                add(format!("{wave},-xnack"), false);
            }
        }
    }
    targets
}

#[derive(Debug)]
struct Case {
    keyword: &'static str,
    function: FunctionLimits,
    used: RegisterCounts,
    uses_vcc: bool,
}

impl Case {
    fn new(target: &Target, random: &mut Rng) -> Case {
        let gpu = target.gpu;
        let keyword = match random.u8(..4) {
            0 if !target.is_hsa => "amdgpu_cs",
            1 if !target.is_hsa => "amdgpu_ps",
            _ => "amdgpu_kernel",
        };
        let most_lds = gpu.addressable_lds_bytes() >> random.u32(..7);
        let lds_bytes = if random.bool() { random.u32(..=most_lds) } else { 0 };
        let function = FunctionLimits {
            calling_convention: CallingConvention::from_keyword(keyword),
            is_hsa: target.is_hsa,
            attributes: attributes(gpu, lds_bytes, random),
            lds_bytes,
        };
        let budget = Resources::new(target.subtarget(), &function).budget();
        let mut up_to = |limit: u32| random.u32(..=limit) >> random.u32(..2);
        let used = RegisterCounts {
            sgpr: up_to(budget.sgpr.registers),
            vgpr: up_to(budget.vgpr.registers),
            agpr: up_to(budget.agpr.registers),
        };
        Case { keyword, function, used, uses_vcc: random.bool() }
    }
}

fn attributes(gpu: Gpu, lds_bytes: u32, random: &mut Rng) -> Vec<(String, String)> {
    let size =
        |random: &mut Rng| if random.bool() { 32 << random.u32(..6) } else { random.u32(1..1100) };
    let sizes = [size(random), size(random)];
    let (small, large) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
    let bounds = |random: &mut Rng, scale: u32| match random.u32(..=scale) {
        min if random.bool() => min.to_string(),
        min => format!("{min},{}", min + random.u32(..=scale / 2)),
    };
    let dynamic = if gpu.generation() == Generation::Gfx12 { 20 } else { 0 };
    let candidates = [
        (75, "flat-work-group-size", format!("{},{large}", [1, small, large][random.usize(..3)])),
        (50, "waves-per-eu", bounds(random, if gpu.wave_sizes().len() > 1 { 16 } else { 8 })),
        (25, "num-vgpr", random.u32(8..300).to_string()),
        (25, "num-sgpr", random.u32(..120).to_string()),
        (60, "agpr-alloc", if random.bool() { "0".into() } else { bounds(random, 280) }),
        (50, "lds-size", lds_bytes.to_string()),
        (50, "no-flat-scratch-init", String::new()),
        (dynamic, "dynamic-vgpr-block-size", (16 << random.u32(..2)).to_string()),
    ];
    (candidates.into_iter())
        .filter(|(percent, ..)| random.u32(..100) < *percent)
        .map(|(_, name, value)| (format!("amdgpu-{name}"), value))
        .collect()
}

/// The registers on each side of each limit, and whether we expect them to be reserved.
fn probes(target: &Target, case: &Case) -> Vec<(char, u32, bool)> {
    let budget = Resources::new(target.subtarget(), &case.function).budget();
    let vgprs = if target.gpu.family() == Family::Gfx1250 { 1024 } else { 256 };
    let files = [('s', budget.sgpr, 106), ('v', budget.vgpr, vgprs), ('a', budget.agpr, 256)];
    let mut probes = Vec::new();
    for (file, limit, count) in files {
        probes.extend(limit.registers.checked_sub(1).map(|last| (file, last, false)));
        probes.extend((limit.registers < count).then_some((file, limit.registers, true)));
    }
    probes
}

/// A MIR file with one kernel for each case, which clobbers the given registers.
fn module(cases: &[Case], clobbers: impl Fn(&Case) -> Vec<String>) -> Result<String> {
    let (mut ir, mut mir) = (String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        write!(ir, "  define {} void @f{index}()", case.keyword)?;
        for (name, value) in &case.function.attributes {
            write!(ir, " {name:?}={value:?}")?;
        }
        ir += " { ret void }\n";
        writeln!(mir, "---\nname: f{index}")?;
        writeln!(mir, "machineFunctionInfo:\n  isEntryFunction: true")?;
        writeln!(mir, "  ldsSize: {}", case.function.lds_bytes)?;
        mir += "body: |\n  bb.0:\n    INLINEASM &\"; clobbers\", 1";
        for register in clobbers(case) {
            write!(mir, ", 12, implicit-def ${register}")?;
        }
        mir += "\n    S_ENDPGM 0\n...\n";
    }
    Ok(format!("--- |\n{ir}...\n{mir}"))
}

fn compare(target: &Target, cases: &[Case]) -> Result<Vec<String>> {
    let options = [
        format!("-mtriple=amdgcn{}", if target.is_hsa { "-amd-amdhsa" } else { "" }),
        format!("-mcpu={}", target.gpu),
        format!("-mattr={}", target.features),
        "-x=mir".into(),
        "-start-after=branch-relaxation".into(),
    ];
    let counted = llc::run(
        &options,
        &module(cases, |case| {
            let counts = [('s', case.used.sgpr), ('v', case.used.vgpr), ('a', case.used.agpr)];
            let last =
                |(file, count): (char, u32)| Some(format!("{file}gpr{}", count.checked_sub(1)?));
            counts.into_iter().filter_map(last).chain(case.uses_vcc.then(|| "vcc".into())).collect()
        })?,
    )?;
    // `exec` is always reserved, so every kernel gets exactly one warning.
    let probed = llc::run(
        &options,
        &module(cases, |case| {
            let name = |(file, number, _)| format!("{file}gpr{number}");
            probes(target, case).into_iter().map(name).chain(["exec".into()]).collect()
        })?,
    )?;
    let comments: Vec<_> = counted.stdout.split("; Kernel info:").skip(1).collect();
    let warnings: Vec<_> = (probed.stderr.lines())
        .filter_map(|line| Some(line.split_once("contains reserved registers: ")?.1))
        .collect();
    ensure!(comments.len() == cases.len(), "llc failed: {}", counted.stderr);
    ensure!(warnings.len() == cases.len(), "llc failed: {}", probed.stderr);

    let subtarget = target.subtarget();
    let mut mismatches = Vec::new();
    for ((case, comments), warning) in cases.iter().zip(comments).zip(warnings) {
        let mut check = |what: &str, ours: String, theirs: &str| {
            if ours != theirs {
                mismatches
                    .push(format!("{what}: {ours}, but llc has {theirs}: {target:?} {case:?}"));
            }
        };
        let reserved = probes(target, case).into_iter().filter(|probe| probe.2);
        let reserved: String =
            reserved.map(|(file, number, _)| format!("{file}{number}, ")).collect();
        check("reserved", reserved + "exec", warning);

        let sgpr = case.used.sgpr + subtarget.extra_sgprs(case.uses_vcc, false);
        let resources = Resources::new(subtarget, &case.function);
        let figures = [
            ("TotalNumSgprs", subtarget.reported_sgprs(sgpr)),
            ("TotalNumVgprs", subtarget.vector_total(case.used.vgpr, case.used.agpr)),
            ("Occupancy", resources.occupancy(RegisterCounts { sgpr, ..case.used }).waves),
        ];
        let figure =
            |name| comments.lines().find_map(|line| line.strip_prefix(&format!("; {name}: ")));
        for (name, ours) in figures {
            let theirs =
                figure(name).or_else(|| figure("NumVgprs").filter(|_| name == "TotalNumVgprs"));
            check(name, ours.to_string(), theirs.unwrap_or("nothing"));
        }
    }
    Ok(mismatches)
}
