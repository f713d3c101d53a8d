//! A register allocator for SGPRs, VGPRs and AGPRs that keeps the order of the instructions.
//!
//! # What the checker is given
//!
//! The lowered function, the allocated function, and for each output
//! instruction the index of the input instruction that it is or rematerialises. Blocks keep their
//! numbers and edges, and no block is added.
//!
//! - Input `COPY`, `KILL` and `IMPLICIT_DEF` instructions may be dropped, and so may moves of an
//!   immediate and instructions that are rematerialised. A dropped instruction still defines its
//!   virtual lanes, also when it is a `COPY` to or from a physical register: inserted instructions
//!   at its place then do its work.
//! - An instruction is rematerialised only where it is the only def that reaches, and only
//!   where its own operands still hold the values that it read. The first output instruction with
//!   an index need not stand where the input's did.
//! - A matrix instruction may change between its VGPR and AGPR forms.
//! - Inserted instructions have no index. They are `COPY`, `V_SWAP_B32`, `SI_SPILL_{V,A}*_SAVE` and
//!   `_RESTORE`, `SI_SPILL_S32_TO_VGPR`, `SI_RESTORE_S32_FROM_VGPR`, `IMPLICIT_DEF`, and 32-bit moves
//!   of an immediate (`S_MOV_B32`, `V_MOV_B32_e32`, `V_ACCVGPR_WRITE_B32_e64`).
//! - An inserted immediate stands for any 32-bit lane that holds this constant on every path on
//!   which it is defined, through input `COPY`s and from 32-bit or 64-bit moves of an immediate.
//! - A lane is undefined at the entry, after `IMPLICIT_DEF`, after an `undef` def of other lanes of
//!   its register, and after a `COPY` of an undefined lane. Any contents will do for it, on that path.
//! - A callable function saves the callee-saved SGPRs that it writes at its entry, and restores them
//!   before each return. llc does that for vector registers.
//! - `vcc` is handed out like two more SGPRs.
//! - A 16-bit value is a half of a 32-bit one, or takes the low half of a register of its own. It
//!   moves with the whole register.
//!
//! # The exec mask
//!
//! Vector copies, spills, reloads and constants touch active threads only. They are right if each
//! thread finds its values, when it wakes, where they were when it went to sleep. So:
//!
//! 1. No vector instruction is inserted after a block's first terminator, or before the end of its
//!    prologue. The prologue runs to the last `S_OR_B32`, `S_OR_B64` or `S_OR_SAVEEXEC` (or `_term`
//!    form) that writes exec before any instruction with a vector operand. Threads sleep and wake
//!    only there in structured code, so each follows edges of the control-flow graph. Nor is one
//!    inserted in a block of scalar code that lies between such a terminator and a prologue.
//! 2. Any other write of exec is unstructured, and so is every write in a function with `S_WQM`.
//!    (`COPY $exec, implicit-def $exec` writes nothing.) A lane that is live across such a write
//!    has one home for its whole life: one register, or one stack slot that is stored after each
//!    def and reloaded before each use.
//! 3. No vector instruction is inserted between `ENTER_STRICT_*` and `EXIT_STRICT_*`, which restore
//!    the mask and so are not unstructured. Vector registers defined there are whole-wave: they are
//!    never moved or spilled, and their physical registers hold no other kind of value anywhere.
//!    Nor do the VGPRs whose lanes hold spilled SGPRs. Both kinds are listed in `wwmReservedRegs`.

mod aliases;
mod assign;
mod board;
mod bridges;
mod candidates;
pub mod checker;
mod constraints;
mod content;
mod cut;
mod emit;
mod exec;
mod explanation;
mod files;
mod flags;
mod floor;
mod gather;
#[cfg(any(test, feature = "generator"))]
pub mod generator;
mod graph;
mod halves;
mod impossible;
mod journal;
mod lower;
mod machine;
mod marks;
mod problem;
mod profile;
mod ranking;
mod recompute;
mod register_set;
mod remarks;
mod repair;
mod rewrite;
mod round;
mod rounds;
mod sequence;
mod shapes;
mod spill;
#[cfg(test)]
mod tests;
mod timeline;
mod traffic;
mod transfers;
mod webs;

use mirscope_amdgpu::Opcode;
use mirscope_analysis::{ControlFlow, Liveness, Loops};
use mirscope_mir::Function;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::remark::Remarks;
use crate::{Options, Pass, PassError};
use aliases::Aliases;
use exec::ExecFacts;
pub use explanation::{Arrival, Cause, Explanation, Guest, Location, Refuge, Share, Spill, Stay};
use gather::Input;
use journal::Journal;
use machine::Machine;
use timeline::Timeline;
pub use traffic::Traffic;

/// How often allocation starts again, with the sources of one more opcode in copies.
const MOST_ISOLATED: usize = 8;

/// Limits below the function's own budget. None of them can raise it, as llc would not finish
/// such code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    /// The waves to make room for, spilling if need be. Without it, the most that need no spills.
    pub occupancy: Option<u32>,
    pub sgprs: Option<u32>,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
}

/// All that is known about one allocation.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// The function that was allocated: the input, with PHIs and ties lowered and halves paired.
    pub lowered: Function,
    /// For each instruction as the allocator left it, the index of the one in `lowered` that it is.
    pub origins: Vec<Option<u32>>,
    pub explanation: Explanation,
}

/// Replaces the virtual registers of `function` with physical ones.
pub fn allocate(function: &mut Function, options: &Options) -> Result<Allocation, PassError> {
    crate::pass::check_understood(Pass::Regalloc, function)?;
    options
        .interrupt
        .watch(Pass::Regalloc, function.line(), || allocate_and_check(function, options))
}

fn allocate_and_check(function: &mut Function, options: &Options) -> Result<Allocation, PassError> {
    let interrupt = &options.interrupt;
    let was_lowered = lower::lower(function, options)?;
    let flow = ControlFlow::new(function);
    let loops = Loops::new(function, &flow);
    let halves = halves::pair(function, &flow, &loops, options.subtarget.wave_size);
    let mut isolated = Vec::new();
    loop {
        let timeline = Timeline::new(function, &flow, &loops);
        let mut machine = Machine::new(function, options.subtarget, &options.limits);
        let exec = ExecFacts::new(function, &timeline);
        // LLVM's coalescer has already been through code that needs no lowering.
        let aliases = if was_lowered && isolated.is_empty() {
            let liveness = Liveness::new(function, &flow, options.subtarget.wave_size);
            Aliases::find(function, &liveness, &exec.whole_wave, interrupt)
        } else {
            Aliases::none(function)
        };
        let input =
            Input { function, timeline: &timeline, exec: &exec, aliases: &aliases, interrupt };
        let mut journal = Journal::default();
        let aims_higher = options.limits.occupancy.is_none();
        match rounds::allocate_families(input, &mut machine, aims_higher, &mut journal) {
            Ok(edits) => {
                let lowered = function.clone();
                let landmarks = edits.apply(function, &timeline, &machine, interrupt);
                flags::recompute(function, &flow, &machine, interrupt);
                checker::check(&lowered, function, &landmarks.origins, options)?;
                let (timeline, exec, aliases) = (&timeline, &exec, &aliases);
                let input = Input { function: &lowered, timeline, exec, aliases, interrupt };
                let mut explanation = journal.finish(input, &landmarks);
                explanation.guests.extend(halves);
                return Ok(Allocation { lowered, origins: landmarks.origins, explanation });
            }
            Err(impossible) => {
                let is_new =
                    |opcode: &Opcode| !isolated.contains(opcode) && isolated.len() < MOST_ISOLATED;
                let opcode = impossible.opcode(function).filter(is_new);
                let opcode = opcode.ok_or_else(|| remarks::refusal(function, &impossible))?;
                lower::isolate_sources(function, opcode);
                isolated.push(opcode);
            }
        }
    }
}

pub(crate) fn run(
    function: &mut Function,
    options: &Options,
    remarks: &mut Remarks,
) -> Result<Allocation, PassError> {
    let allocation = allocate(function, options)?;
    remarks::describe(&allocation, remarks);
    Ok(allocation)
}
