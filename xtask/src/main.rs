//! Chores that need LLVM or take too long for `cargo test`. Run them with `cargo xtask`.

mod llc;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {}

fn main() -> Result<()> {
    match Task::parse() {}
}
