//! Assembly, as llc, clang or Triton write it, or as `llvm-objdump -d` prints it.

mod descriptor;
mod flow;
mod function;
mod scan;
mod spills;
mod target;

use std::sync::Arc;

use mirscope_amdgpu::Syntax;
use mirscope_mir::{Limit, Module, Source};

use crate::lines::all_lines;

/// Whether `text` has a line that is an instruction with a mnemonic that we know.
pub(crate) fn is_assembly(text: &str) -> bool {
    // MIR and IR can hold assembly in their strings and comments, but not at the start of a line.
    let is_instruction = |line: &str| {
        let mnemonic = scan::without_address(line).split_ascii_whitespace().next().unwrap_or("");
        mnemonic.contains('_') && Syntax::of(Syntax::split_mnemonic(mnemonic).0).next().is_some()
    };
    let lines = all_lines(text).map(|line| line.trimmed().text);
    let mut code = lines.take_while(|line| {
        !(line.starts_with("body:") || line.starts_with("define ") || line.starts_with("--- |"))
    });
    code.any(is_instruction)
}

pub(crate) fn read(text: String) -> Result<Module, Limit> {
    let source = Arc::new(Source::new(text));
    let listing = scan::scan(source.text());
    Limit::FUNCTIONS.check(listing.functions.len())?;
    let target = target::choose(&listing);
    let functions = listing
        .functions
        .iter()
        .map(|code| function::build(&source, &listing, code, &target))
        .collect();
    Ok(Module::new(Arc::clone(&source), functions, Vec::new()))
}
