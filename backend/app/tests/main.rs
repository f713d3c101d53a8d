//! Tests of the router in process, and of the binary as a user runs it.

mod access;
mod allocation;
mod analyze;
mod comparisons;
mod deletion;
mod diff;
mod explorer;
mod faults;
mod guards;
mod inputs;
mod layouts;
mod links;
mod lit;
mod pages;
mod passes;
mod process;
mod projects;
mod rest;
mod serving;
mod site;
mod stored;
mod uploads;

const GEMM: &str = include_str!("../../../samples/gemm.mir");
const MISTAKES: &str = include_str!("../../../samples/mistakes.mir");
const POLYNOMIAL: &str = include_str!("../../../samples/polynomial.mir");

/// A file of one function, whose only block is `body`.
fn function(name: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n")
}
