//! The registers that a function takes from the GPU, and the occupancy that they leave.

use mirscope_amdgpu::{Occupancy, PhysicalRegister, RegisterCounts, RegisterFile};
use mirscope_mir::{Function, Instruction};

use crate::{FunctionAnalysis, GpuTarget};

pub(super) struct Usage {
    pub used: Option<RegisterCounts>,
    /// What the occupancy is computed from.
    pub registers: RegisterCounts,
    pub occupancy: Occupancy,
}

impl Usage {
    pub fn new(analysis: &FunctionAnalysis, target: &GpuTarget) -> Self {
        let (function, subtarget) = (analysis.function, target.choice.subtarget);
        let named = NamedRegisters::of(function);
        let budget = &target.budget;
        let used = function.is_allocated().then_some(named.highest);

        let mut registers = used.unwrap_or(analysis.analysis.totals.peak);
        // The allocator spills what is over the budget. Without IR the budget is only a default.
        if used.is_none() && function.ir().is_some() {
            registers.sgpr = registers.sgpr.min(budget.sgpr.registers);
            if subtarget.vector_total(registers.vgpr, registers.agpr) > budget.vector.registers {
                registers.vgpr = registers.vgpr.min(budget.vector.registers);
                registers.agpr = registers.agpr.min(budget.agpr.registers);
                if subtarget.vector_total(registers.vgpr, registers.agpr) > budget.vector.registers
                {
                    registers.vgpr = budget.vector.registers
                        - registers.agpr.next_multiple_of(4).min(budget.vector.registers);
                }
            }
        }
        // The hardware fills these when it starts a wave, whether or not they are read.
        let dispatched =
            |key| -> u32 { function.info(key).and_then(|count| count.parse().ok()).unwrap_or(0) };
        registers.vgpr = registers.vgpr.max(dispatched("numWaveDispatchVGPRs"));
        // A kernel descriptor can ask for more than the code names.
        let total = subtarget.vector_total(registers.vgpr, registers.agpr);
        if let Some(more) =
            dispatched("descriptorVectorRegisters").checked_sub(total).filter(|more| *more > 0)
        {
            let is_shared = subtarget.gpu.has_unified_vector_file() && registers.agpr > 0;
            if is_shared { registers.agpr += more } else { registers.vgpr = total + more }
        }
        let uses_flat_scratch =
            named.has_flat_scratch && target.limits.initializes_flat_scratch(subtarget);
        let extra = subtarget.extra_sgprs(named.has_vcc, uses_flat_scratch);
        registers.sgpr = subtarget.reported_sgprs(
            registers.sgpr.max(dispatched("numWaveDispatchSGPRs")).saturating_add(extra),
        );
        Self { used, registers, occupancy: target.resources.occupancy(registers) }
    }
}

/// What the kernel descriptor says, or else the sum of the objects on the stack.
pub(super) fn scratch_bytes(function: &Function) -> Option<u32> {
    let objects = function.stack().iter().filter(|it| !it.holds_sgprs && !it.slot.fixed);
    let sum = objects.fold(0, |sum: u64, object| sum.saturating_add(object.bytes));
    let declared = function.info("descriptorScratchBytes").and_then(|bytes| bytes.parse().ok());
    declared.or(sum.try_into().ok()).filter(|_| function.is_allocated())
}

#[derive(Default)]
struct NamedRegisters {
    highest: RegisterCounts,
    has_vcc: bool,
    has_flat_scratch: bool,
}

impl NamedRegisters {
    fn of(function: &Function) -> Self {
        let code = function.instructions().iter().filter(|instruction| !instruction.is_debug());
        let operands =
            code.flat_map(Instruction::registers).filter_map(|(_, operand)| operand.as_physical());
        let live_ins = function
            .blocks()
            .iter()
            .flat_map(|block| block.live_ins())
            .map(|live_in| live_in.register);
        let mut named = Self::default();
        for register in operands.chain(live_ins) {
            let highest = match register.file() {
                RegisterFile::Sgpr => &mut named.highest.sgpr,
                RegisterFile::Vgpr => &mut named.highest.vgpr,
                RegisterFile::Agpr => &mut named.highest.agpr,
                RegisterFile::Ttmp | RegisterFile::Special => {
                    named.has_vcc |= register.overlaps(PhysicalRegister::VCC);
                    named.has_flat_scratch |= register.overlaps(PhysicalRegister::FLAT_SCR);
                    continue;
                }
            };
            *highest = u32::from(register.indices().end).max(*highest);
        }
        named
    }
}
