//! What mirscope's allocation of a function costs, beside the spill floor and beside LLVM's.
//! frontend/static/js/allocation/types.js is the browser's side of these types.

mod llvm;
mod placement;
mod words;

use mirscope_amdgpu::RegisterCounts;
use mirscope_mir::Function;
use mirscope_passes::regalloc::{Allocation, Limits, Traffic};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::llvm::LlvmAllocation;
pub use self::placement::Placement;
use crate::{FunctionAnalysis, FunctionSummary, GpuTarget};

/// What is kept of an [`Allocation`].
pub struct Explained {
    pub placement: Placement,
    limits: RegisterCounts,
    spill_floor: u64,
    /// Whether the user set limits, which LLVM's allocation did not have.
    is_limited: bool,
}

/// Traffic is in dwords, and an instruction in a loop of depth d counts 10^d times. It is a static
/// estimate, not GPU time.
#[derive(Serialize, JsonSchema)]
pub struct AllocationReport {
    pub function: String,
    /// The answer, in two or three sentences.
    pub headline: String,
    /// The registers that the allocator had.
    pub limits: RegisterCounts,
    /// An estimate of the spill traffic that no allocator avoids within those.
    pub spill_floor: u64,
    pub mirscope: Cost,
    /// Null unless the user has LLVM's allocation of the same function.
    pub llvm: Option<LlvmAllocation>,
    /// The numbers of waves that give the allocator different budgets.
    pub steps: Vec<u32>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Cost {
    pub traffic: Traffic,
    pub occupancy: Option<u32>,
    /// The highest register number plus one.
    pub used: Option<RegisterCounts>,
}

/// What mirscope's allocator does when it is told to make room for some waves.
#[derive(Serialize, JsonSchema)]
pub struct StepReport {
    pub waves: u32,
    /// These two are null if there is no such allocation, and `refusal` then says why.
    pub mirscope: Option<Cost>,
    pub spill_floor: Option<u64>,
    pub refusal: Option<String>,
}

impl Explained {
    /// `result` is what the passes left, and `limits` what the user asked of them.
    pub fn new(allocation: &Allocation, result: &Function, limits: Limits) -> Self {
        Self {
            placement: Placement::new(allocation, result),
            limits: allocation.explanation.limits,
            spill_floor: allocation.explanation.spill_floor,
            is_limited: limits != Limits::default(),
        }
    }

    pub fn report(
        &self,
        result: &FunctionAnalysis,
        llvm: Option<LlvmAllocation>,
    ) -> AllocationReport {
        let mirscope = Cost::of(result, &result.summary());
        AllocationReport {
            function: result.function.name().to_owned(),
            headline: words::headline(self, mirscope, llvm.as_ref()),
            limits: self.limits,
            spill_floor: self.spill_floor,
            mirscope,
            llvm,
            steps: result.target.as_ref().map_or(Vec::new(), steps),
        }
    }

    /// For an allocation that was told to make room for `waves`.
    pub fn step(&self, waves: u32, result: &FunctionAnalysis) -> StepReport {
        let mirscope = Some(Cost::of(result, &result.summary()));
        StepReport { waves, mirscope, spill_floor: Some(self.spill_floor), refusal: None }
    }
}

impl StepReport {
    pub fn refused(waves: u32, refusal: String) -> Self {
        Self { waves, mirscope: None, spill_floor: None, refusal: Some(refusal) }
    }
}

impl Cost {
    fn of(analyzed: &FunctionAnalysis, summary: &FunctionSummary) -> Self {
        let traffic = Traffic::of(&analyzed.analysis);
        Self { traffic, occupancy: summary.occupancy, used: summary.used }
    }
}

/// From the waves that the function's whole budget gives, to the most that its LDS and its
/// attributes allow.
pub fn steps(target: &GpuTarget) -> Vec<u32> {
    let (all, most) = (target.resources.steps(), target.resources.most_waves());
    let budget = target.resources.budget().vector.registers;
    let first = all.iter().rposition(|step| step.vector >= budget).unwrap_or(0);
    let mut waves: Vec<_> = all[first..].iter().map(|step| step.waves.min(most)).collect();
    waves.dedup();
    waves
}
