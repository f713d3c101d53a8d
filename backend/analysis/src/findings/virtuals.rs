//! Findings about virtual registers.

use mirscope_amdgpu::Lanes;
use mirscope_mir::{BlockId, RegisterOperand, Severity};

use super::{Finder, Site};
use crate::{Access, AccessFlags, Point, VariableId};

impl Finder<'_> {
    pub(super) fn check_virtuals(&mut self) {
        let liveness = self.liveness;
        let mut needed_at_entry = liveness.needed_at_entry().iter().peekable();
        for variable in (0..self.function.virtuals().len() as u32).map(VariableId) {
            for together in liveness.by_step(liveness.accesses(variable)) {
                self.check_flags(variable, together);
            }
            let needed = needed_at_entry
                .next_if(|(needed, _)| *needed == variable)
                .map_or(0, |(_, lanes)| *lanes);
            self.check_reads(variable, needed);
        }
    }

    /// `together` are the accesses of one instruction or bundle.
    fn check_flags(&mut self, variable: VariableId, together: &[Access]) {
        let function = self.function;
        let has = |access: &Access, flag: fn(&RegisterOperand) -> bool| {
            Site::from(access).operand(function).as_register().is_some_and(flag)
        };
        let mut writes = together.iter().filter(|access| access.is_write());
        // `killed` is about the whole register, whichever part is read, and a def revives it.
        let (flag, lanes) = match writes.clone().next() {
            Some(first) if writes.all(|write| has(write, RegisterOperand::is_dead)) => {
                (Some(first), first.lanes)
            }
            Some(_) => return,
            None => {
                let mut reads =
                    together.iter().filter(|access| !access.flags.contains(AccessFlags::PHI));
                (reads.find(|read| has(read, RegisterOperand::is_killed)), Lanes::MAX)
            }
        };
        let Some(flag) = flag else { return };
        let after = Point::after(self.liveness.step_of(flag.instruction as usize));
        let live = self.liveness.lanes_at(variable, after) & lanes;
        if live != 0 {
            self.report_flag_on_live(Severity::Warning, flag.into(), variable, live);
        }
    }

    fn check_reads(&mut self, variable: VariableId, needed_at_entry: Lanes) {
        const ADVICE: &str = "Write it first, or mark the use `undef`.";
        let (function, liveness) = (self.function, self.liveness);
        let accesses = liveness.accesses(variable);
        let undefined =
            accesses.iter().find(|access| access.flags.contains(AccessFlags::UNDEFINED));
        if let Some(read) = accesses.first().filter(|_| !accesses.iter().any(Access::is_write)) {
            self.report(Severity::Warning, read.into(), |name| {
                format!("{name} is read but never written. {ADVICE}")
            });
        } else if let Some(read) = undefined {
            // The verifier only asks that some part of the register has been written.
            self.report(Severity::Note, read.into(), |name| {
                format!("{name} is read, but no write of it comes before. {ADVICE}")
            });
        } else if needed_at_entry != 0
            && self.searches_left > 0
            && let Some(read) =
                liveness.next_use(function, variable, needed_at_entry, BlockId::ENTRY, 0)
        {
            self.searches_left -= 1;
            // Nor does it follow the reads of the entry block.
            let is_tolerated = liveness.variables().shape(variable).is_written_in_parts(accesses)
                || liveness.block_of(read.instruction as usize) == BlockId::ENTRY;
            let severity = if is_tolerated { Severity::Note } else { Severity::Warning };
            self.report(severity, read.into(), |name| {
                format!("Some path reaches this read without writing all of {name}. {ADVICE}")
            });
        }
    }
}
