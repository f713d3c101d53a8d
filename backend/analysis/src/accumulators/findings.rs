//! Notes on accumulators that cost something in each iteration of a loop.

use mirscope_amdgpu::Opcode;
use mirscope_mir::{Diagnostic, Diagnostics, Function, Register, Severity};

use super::{Accumulators, Chain, LoopCost, register_at};
use crate::Analysis;

impl Accumulators {
    pub fn findings(&self, function: &Function, analysis: &Analysis) -> Vec<Diagnostic> {
        // Before coalescing nearly every value is copied, and that says nothing of the final code.
        let is_uncoalesced = |instruction: &mirscope_mir::Instruction| {
            instruction.is_phi() || instruction.is(Opcode::REG_SEQUENCE)
        };
        if self.chains.iter().all(|chain| chain.costs.is_empty())
            || function.instructions().iter().any(is_uncoalesced)
        {
            return Vec::new();
        }
        let mut found = Diagnostics::default();
        for (index, chain) in self.chains.iter().enumerate() {
            for cost in &chain.costs {
                found.add(Severity::Note, |note| {
                    let position = |index: u32| {
                        function.position(&function.instructions()[index as usize], None)
                    };
                    let header = function.block(analysis.loops.get(cost.in_loop).header).number();
                    let message = format!(
                        "In each iteration of the loop at bb.{header}, accumulator {} ({}) {}.",
                        index + 1,
                        chain.describe(function),
                        cost.describe()
                    );
                    Diagnostic::new(note, position(cost.first), message)
                        .with_related(position(chain.updates[0]), "This is its first update.")
                });
            }
        }
        found.finish()
    }
}

impl Chain {
    /// The register that its first update writes, such as `a[0:15]` or `%12`.
    pub fn home(&self, function: &Function) -> String {
        match register_at(&function.instructions()[self.updates[0] as usize], Some(0))
            .map(|result| result.register)
        {
            Some(Register::Virtual(id)) => function.virtual_name(id),
            Some(Register::Physical(register)) => register.short_name(),
            _ => "no register".into(),
        }
    }

    fn describe(&self, function: &Function) -> String {
        let home = self.home(function);
        self.shape.map_or(home.clone(), |shape| {
            format!("{}×{} {} in {home}", shape.m, shape.n, shape.accumulator)
        })
    }
}

impl LoopCost {
    pub fn spill_traffic(&self) -> u32 {
        self.spilled + self.reloaded
    }

    pub fn move_traffic(&self) -> u32 {
        self.moved + self.moved_between_files
    }

    /// Words that follow the accumulator's name.
    pub fn describe(&self) -> String {
        let dwords = |count: u32| format!("{count} dword{}", if count == 1 { "" } else { "s" });
        let parts = [
            (
                self.spill_traffic(),
                format!("is spilled ({} stored, {} reloaded)", dwords(self.spilled), self.reloaded),
            ),
            (
                self.moved_between_files,
                format!("changes files ({})", dwords(self.moved_between_files)),
            ),
            (self.moved, format!("changes registers ({})", dwords(self.moved))),
            (self.held_twice, format!("is held twice ({} extra)", dwords(self.held_twice))),
        ];
        parts
            .into_iter()
            .filter(|(amount, _)| *amount > 0)
            .map(|(_, words)| words)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
