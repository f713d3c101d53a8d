//! Puts spills and refusals into words.

use mirscope_mir::Function;

use super::Allocation;
use super::explanation::{Cause, Refuge, Spill};
use super::impossible::Impossible;
use crate::remark::Remarks;
use crate::{Pass, PassError, RemarkKind};

pub fn describe(allocation: &Allocation, remarks: &mut Remarks) {
    for spill in &allocation.explanation.spills {
        remarks.add(RemarkKind::Changed, spill.line, spill.describe(&allocation.lowered));
    }
}

impl Spill {
    /// A sentence about the instruction to blame. `function` is [`Allocation::lowered`].
    fn describe(&self, function: &Function) -> String {
        let name = function.virtual_name(self.register);
        let all =
            function.virtual_register(self.register).bits().map_or(1, |bits| bits.div_ceil(32));
        let what = match self.lanes.count_ones() {
            some if some < all => format!("{some} of the {all} lanes of {name}"),
            _ => name,
        };
        let refuge = match self.refuge {
            Refuge::Scratch => "Spilled {} to scratch",
            Refuge::VgprLane => "Spilled {} to the lanes of a VGPR",
            Refuge::OtherFile => "Kept {} in the other vector file",
        };
        let cause = match self.cause {
            Cause::Peak => "more is live here than the budget holds",
            Cause::FullClass => "its own register class is full here",
            Cause::Fragmentation => {
                "the registers that are free here are not aligned, or not free for long enough"
            }
        };
        format!("{}, because {cause}.", refuge.replace("{}", &what))
    }
}

pub fn refusal(function: &Function, impossible: &Impossible) -> PassError {
    let (line, problem) = match *impossible {
        Impossible::Operands { instruction, file, needed, available } => {
            let opcode = function
                .instructions()
                .get(instruction as usize)
                .map_or("the code", |i| function.opcode_name(i));
            let file = file.name().to_uppercase();
            let problem = if needed > available {
                format!("{opcode} needs {needed} {file}s at once, and the budget has {available}")
            } else {
                format!(
                    "{opcode} needs {needed} {file}s at once, and the budget's {available} have no aligned room for them"
                )
            };
            (line_of(function, instruction), problem)
        }
        Impossible::NoHolder { sgprs, vgprs } => {
            let problem = format!(
                "{sgprs} SGPRs have to be saved in VGPR lanes, and too few of the budget's {vgprs} VGPRs stay untouched by calls and physical operands"
            );
            (function.line(), problem)
        }
    };
    PassError {
        pass: Pass::Regalloc,
        line,
        problem,
        advice: "Raise the register limits, or aim at a lower occupancy.".to_owned(),
    }
}

pub fn line_of(function: &Function, instruction: u32) -> u32 {
    function
        .instructions()
        .get(instruction as usize)
        .map_or(function.line(), |instruction| instruction.line())
}
