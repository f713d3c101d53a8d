//! Whether the COPY that a tie needs would survive coalescing.

use mirscope_amdgpu::PhysicalRegister;
use mirscope_mir::{Function, Register};

use super::flow::{Flow, copied};
use super::lower::Tie;
use super::usage::{Usage, uses_of};

/// Ends the search in code where copies form a cycle.
const LONGEST_COPY_CHAIN: usize = 1024;

/// Why the tied source and the result cannot share a register.
pub enum CopyCost {
    /// The source, or the register that it is a copy of, is not marked `killed`.
    LivesOn(Register),
    Moves {
        from: PhysicalRegister,
        to: PhysicalRegister,
    },
}

/// `None` if the tie of the instruction at `index` is free.
pub fn of(
    function: &Function,
    usage: &Usage,
    flow: &Flow,
    index: usize,
    tie: Tie,
) -> Option<CopyCost> {
    survivor(function, usage, index, tie.source.register).map(CopyCost::LivesOn).or_else(|| {
        let (from, to) =
            (flow.origin(tie.source.register)?, flow.destination(tie.result.register)?);
        (!from.overlaps(to)).then_some(CopyCost::Moves { from, to })
    })
}

impl CopyCost {
    /// A clause about the tied source, whose name is `addend`.
    pub fn describe(&self, function: &Function, addend: &str) -> String {
        match *self {
            Self::LivesOn(register) => match super::register_name(function, register) {
                name if name == addend => format!("{addend} is not killed here"),
                name => format!("{addend} is a copy of {name}, which lives on"),
            },
            Self::Moves { from, to } => {
                format!("{addend} arrives in ${from} and the result leaves in ${to}")
            }
        }
    }
}

/// Looks back through copies, which will be coalesced, for a register that outlives its use.
fn survivor(
    function: &Function,
    usage: &Usage,
    index: usize,
    source: Register,
) -> Option<Register> {
    let instructions = function.instructions();
    let chain = std::iter::successors(Some((index, source)), |&(_, register)| {
        let def = usage.only_def(register)?;
        Some((def, copied(&instructions[def])?.0))
    });
    let mut virtuals =
        chain.take(LONGEST_COPY_CHAIN).filter(|(_, r)| !matches!(r, Register::Physical(_)));
    let is_killed = |reader: usize, register| {
        uses_of(&instructions[reader], register).any(|(_, used)| used.is_killed())
    };
    virtuals.find(|&(reader, register)| !is_killed(reader, register)).map(|(_, register)| register)
}
