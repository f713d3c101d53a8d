//! LLVM's lit tests, on text alone: their RUN lines, which never reach a shell, and FileCheck.

mod configuration;
pub mod filecheck;
mod run_line;
mod shell;

pub use configuration::{Configuration, configurations};
pub use run_line::{RunLine, run_lines};
pub use shell::{Command, Script};
