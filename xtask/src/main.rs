//! Chores that need LLVM or take too long for `cargo test`. Run them with `cargo xtask`.

mod assembly;
mod bench;
mod compare;
mod conformance;
mod diff;
mod dumps;
mod facts;
mod filecheck;
mod files;
mod gpus;
mod growth;
mod hazards;
mod kernels;
mod layouts;
mod lit;
mod llc;
mod llc_safety;
mod passes;
mod regalloc;
mod service;
mod tally;
mod timing;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare the register allocator with LLVM's, and have llc verify its results.
    Regalloc(regalloc::Options),
    /// Compare reading, printing, pressure, occupancy and findings with llc.
    Conformance(conformance::Options),
    /// Time the analysis beside llc.
    Bench(bench::Options),
    /// Check that ten times the input costs at most fifteen times the CPU time and memory.
    Growth(growth::Options),
    #[command(hide = true)]
    GrowthCase(growth::Case),
    /// Hold the assembly reader to what llc and llvm-objdump write.
    Assembly(assembly::Options),
    /// Compare what is read from pass dumps with the MIR of the same point.
    Dumps(dumps::Options),
    /// Time opening a large pass dump beside the llc that writes it.
    BenchDump(dumps::bench::Options),
    /// Time `mirscope diff` on two trees of kernels, beside analysing both.
    BenchDiff(diff::Options),
    /// Check that IR which is compiled with --llc cannot make llc read or write files.
    LlcSafety,
    /// Measure the service: each feature, load beside nginx, a large store, damaged input.
    Service(service::Options),
    /// Compare the processor list, register budgets and occupancy with llc.
    Gpus(gpus::Options),
    /// Compare wait states with llc's hazard recognizer.
    Hazards(hazards::Options),
    /// Compare matrix layouts with the output of AMD's calculator.
    Layouts(layouts::Options),
    /// Generate the opcode and register facts from LLVM 22.
    Facts(facts::Options),
    /// Compare mac-fold and select-constants with llc.
    Passes(passes::Options),
    /// Time mac-fold beside llc, and on growing functions.
    BenchMacFold(passes::bench::Options),
    /// Compare our FileCheck with LLVM's.
    Filecheck(filecheck::Options),
    /// Compare `mirscope test`, and the MIR that it checks, with llc and FileCheck.
    Lit(lit::Options),
    #[command(hide = true)]
    FilecheckStandIn(filecheck::StandIn),
    /// Check the comparison of two versions on edited kernels, and time it.
    Compare(compare::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Assembly(options) => assembly::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Growth(options) => growth::run(&options),
        Task::GrowthCase(case) => growth::measure(&case),
        Task::Conformance(options) => conformance::run(&options),
        Task::Layouts(options) => layouts::run(&options),
        Task::Regalloc(options) => regalloc::run(&options),
        Task::Hazards(options) => hazards::run(&options),
        Task::Dumps(options) => dumps::run(&options),
        Task::BenchDump(options) => dumps::bench::run(&options),
        Task::BenchDiff(options) => diff::run(&options),
        Task::LlcSafety => llc_safety::run(),
        Task::Service(options) => service::run(&options),
        Task::Gpus(options) => gpus::run(&options),
        Task::Compare(options) => compare::run(&options),
        Task::Facts(options) => facts::run(&options),
        Task::Passes(options) => passes::run(&options),
        Task::BenchMacFold(options) => passes::bench::run(&options),
        Task::Lit(options) => lit::run(&options),
        Task::Filecheck(options) => filecheck::run(&options),
        Task::FilecheckStandIn(call) => filecheck::stand_in(&call),
    }
}
