//! Proves that an allocated function does what its input does. It uses nothing of the allocator.
//!
//! # Rules
//!
//! 1. **Order.** Blocks and edges are the input's. Each input instruction appears once, in order
//!    and with only its registers changed, or its matrix form. Copies, `KILL`, `IMPLICIT_DEF` and
//!    pure instructions may be dropped, and pure ones repeated elsewhere. Whatever else is added is
//!    a copy, a swap, a spill, a reload or a constant, outside bundles and before the terminators.
//! 2. **Operands.** Each register is one that its opcode or class admits, aligned, within the
//!    budget and not reserved. Tied operands agree. Results overlap neither each other nor, if they
//!    are early-clobber, a source.
//! 3. **Values.** On every path, each lane of each use holds what the input reads there, unless
//!    that is undefined. A register loses its value to a write, a call that does not preserve it, a
//!    `killed` or `dead` flag, and a block that does not list it as a live-in.
//! 4. **Callee-saved** SGPRs hold their first values at each return.
//! 5. **Flags.** No register is read that the live-ins and flags say is dead.
//! 6. **Exec.** Rule 3 is about paths of the control-flow graph, so each thread must follow one:
//!    - No vector instruction is added between where threads fall asleep and where they wake,
//!      which may be some blocks on, nor in whole-wave code.
//!    - A lane that crosses an unstructured write of exec is in one place at all writes of exec.
//!    - No vector lane is made from an SGPR that a divergent loop may have changed since.
//!    - Whole-wave values and spilled SGPRs have their VGPRs to themselves.
//!
//! # Assumptions
//!
//! As in LLVM, a thread that a terminator puts to sleep wakes before the next vector instruction on
//! the edge that an empty mask takes, or at an unstructured write, or never. Outside whole-wave
//! code, nothing depends on what an instruction reads from or leaves in a sleeping thread's lanes.

mod demands;
mod exec;
mod flags;
mod numbering;
mod operands;
mod order;
mod registers;
mod shapes;
mod snapshots;
mod steps;
#[cfg(test)]
mod tests;
mod values;

use mirscope_analysis::ControlFlow;
use mirscope_mir::Function;

use crate::{Interrupt, Options, Pass, PassError};

/// The rule that an allocation breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    Order,
    Operands,
    Values,
    CalleeSaved,
    Flags,
    Exec,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct Fault {
    pub rule: Rule,
    /// The line of the input that the faulty instruction stands for.
    pub line: u32,
    /// A clause, without a full stop.
    pub problem: String,
}

/// Checks `output` against `input`, which has no PHIs and whose ties are lowered. `origins` gives,
/// for each instruction of `output`, the index of the one in `input` that it is or repeats.
pub fn check(
    input: &Function,
    output: &Function,
    origins: &[Option<u32>],
    options: &Options,
) -> Result<(), Fault> {
    let (subtarget, interrupt) = (options.subtarget, &options.interrupt);
    let case = Case { input, output, subtarget, flow: ControlFlow::new(input), interrupt };
    let alignment = order::align(&case, origins)?;
    let registers = registers::Registers::new(&case, options);
    operands::check(&case, &alignment, &registers)?;
    let writes = exec::check(&case, &alignment, &registers)?;
    values::check(&case, steps::compile(&case, &alignment, &registers, &writes))?;
    flags::check(&case, &registers)
}

impl From<Fault> for PassError {
    fn from(fault: Fault) -> Self {
        Self {
            pass: Pass::Regalloc,
            line: fault.line,
            problem: format!("the allocation failed its own check: {fault}"),
            advice: "This is a bug in mirscope, not in your code. Please report it with this file."
                .to_owned(),
        }
    }
}

struct Case<'a> {
    input: &'a Function,
    output: &'a Function,
    subtarget: mirscope_amdgpu::Subtarget,
    flow: ControlFlow,
    interrupt: &'a Interrupt,
}

impl Case<'_> {
    /// A fault of the output's instruction at `index`. `problem` follows its text.
    fn fault(&self, rule: Rule, index: usize, problem: impl std::fmt::Display) -> Fault {
        fault_in(self.output, rule, index, problem)
    }
}

fn fault_in(
    function: &Function,
    rule: Rule,
    index: usize,
    problem: impl std::fmt::Display,
) -> Fault {
    let line = function.instructions()[index].line();
    Fault {
        rule,
        line: if line == 0 { function.line() } else { line },
        problem: format!("{} {problem}", describe(function, index)),
    }
}

fn describe(function: &Function, index: usize) -> String {
    let text = function.instruction_text(&function.instructions()[index]);
    let block = function.block(function.block_of(index)).number();
    format!("`{}` in bb.{block}", text.split(" :: ").next().unwrap_or_default().trim())
}
