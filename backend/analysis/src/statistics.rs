//! Totals for a function and for each of its loops. All are static counts, not GPU time.

use std::ops::Range;

use mirscope_amdgpu::{Opcode, RegisterCounts};
use mirscope_mir::{Function, Instruction};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{InstructionKind, Loops, Measure, Pressure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Statistics {
    /// Without `DBG_*`.
    pub instructions: u32,
    pub peak: RegisterCounts,
    /// The most VGPRs and AGPRs together.
    pub peak_vector: u32,
    pub spills: u32,
    pub reloads: u32,
    pub sgpr_spills: u32,
    pub sgpr_reloads: u32,
    pub moves: u32,
    pub matrix: u32,
    pub nops: u32,
    /// The 32-bit registers that the spills, the reloads and the moves carry.
    pub spilled_dwords: u32,
    pub reloaded_dwords: u32,
    pub moved_dwords: u32,
    /// The wait states that the nops take.
    pub nop_wait_states: u32,
}

impl Statistics {
    pub fn of(
        function: &Function,
        pressure: &Pressure,
        kinds: &[InstructionKind],
        range: Range<usize>,
    ) -> Self {
        let peak =
            |measure| pressure.peak_in(range.clone(), measure).map_or(0, |peak| peak.registers);
        let mut totals = Self {
            peak: RegisterCounts {
                sgpr: peak(Measure::Sgpr),
                vgpr: peak(Measure::Vgpr),
                agpr: peak(Measure::Agpr),
            },
            peak_vector: peak(Measure::Vector),
            ..Self::default()
        };
        for (instruction, kind) in function.instructions()[range.clone()].iter().zip(&kinds[range])
        {
            totals.count(function, instruction, *kind);
        }
        totals
    }

    /// One for each of `loops`, with the loops inside it.
    pub fn of_loops(
        function: &Function,
        pressure: &Pressure,
        kinds: &[InstructionKind],
        loops: &Loops,
    ) -> Vec<Self> {
        let mut totals = vec![Self::default(); loops.all().len()];
        for (index, found) in loops.all().iter().enumerate().rev() {
            for block in &found.own_blocks {
                totals[index].absorb(Self::of(
                    function,
                    pressure,
                    kinds,
                    function.block(*block).instructions(),
                ));
            }
            if let Some(parent) = found.parent {
                let inner = totals[index];
                totals[parent.index()].absorb(inner);
            }
        }
        totals
    }

    fn count(&mut self, function: &Function, instruction: &Instruction, kind: InstructionKind) {
        let (count, amount) = match kind {
            InstructionKind::Debug => return,
            InstructionKind::Spill => (Some(&mut self.spills), Some(&mut self.spilled_dwords)),
            InstructionKind::Reload => (Some(&mut self.reloads), Some(&mut self.reloaded_dwords)),
            InstructionKind::SgprSpill => (Some(&mut self.sgpr_spills), None),
            InstructionKind::SgprReload => (Some(&mut self.sgpr_reloads), None),
            InstructionKind::Move => (Some(&mut self.moves), Some(&mut self.moved_dwords)),
            InstructionKind::Matrix => (Some(&mut self.matrix), None),
            InstructionKind::Nop => (Some(&mut self.nops), Some(&mut self.nop_wait_states)),
            InstructionKind::Other => (None, None),
        };
        self.instructions += 1;
        count.into_iter().for_each(|count| *count += 1);
        amount
            .into_iter()
            .for_each(|amount| *amount = amount.saturating_add(amount_of(function, instruction)));
    }

    fn absorb(&mut self, other: Self) {
        for (most, more) in [
            (&mut self.peak.sgpr, other.peak.sgpr),
            (&mut self.peak.vgpr, other.peak.vgpr),
            (&mut self.peak.agpr, other.peak.agpr),
            (&mut self.peak_vector, other.peak_vector),
        ] {
            *most = more.max(*most);
        }
        for (total, more) in [
            (&mut self.instructions, other.instructions),
            (&mut self.spills, other.spills),
            (&mut self.reloads, other.reloads),
            (&mut self.sgpr_spills, other.sgpr_spills),
            (&mut self.sgpr_reloads, other.sgpr_reloads),
            (&mut self.moves, other.moves),
            (&mut self.matrix, other.matrix),
            (&mut self.nops, other.nops),
            (&mut self.spilled_dwords, other.spilled_dwords),
            (&mut self.reloaded_dwords, other.reloaded_dwords),
            (&mut self.moved_dwords, other.moved_dwords),
            (&mut self.nop_wait_states, other.nop_wait_states),
        ] {
            *total = total.saturating_add(more);
        }
    }
}

/// The dwords that a spill, reload or move carries, or the wait states of a nop.
fn amount_of(function: &Function, instruction: &Instruction) -> u32 {
    let first = instruction.operands().first();
    match (function.spill_access(instruction), instruction.opcode()) {
        (Some(access), _) => u32::try_from(access.bytes.div_ceil(4)).unwrap_or(u32::MAX),
        (_, Some(Opcode::S_NOP)) => {
            first.and_then(|count| count.as_immediate()).map_or(1, |count| count as u16 as u32 + 1)
        }
        (_, Some(Opcode::V_SWAP_B32)) => 2,
        _ => first
            .and_then(|result| function.operand_bits(result.as_register()?))
            .map_or(1, |bits| bits.div_ceil(32)),
    }
}
