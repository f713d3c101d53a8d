//! Vector pressure by constraint. A total that fits can hide a part that does not.

use std::collections::BTreeMap;

use mirscope_amdgpu::{Budget, HardwareMode, Limit, Opcode, RegisterFile};
use mirscope_analysis::{Access, InstructionKind, Measure, Peak, Storage, Variable};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{FunctionAnalysis, GpuTarget};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VectorSplit {
    pub vgpr_only: Part,
    pub agpr_only: Part,
    /// `av_*` registers. Their limit is that of both files together.
    pub either: Part,
    pub total: Part,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Part {
    pub peak: u32,
    /// The first line with that peak.
    pub line: Option<u32>,
    pub limit: u32,
    /// What sets the limit: a clause that follows "because".
    pub limit_reason: String,
    /// The opcodes that hold the most of this part's registers to their file at its peak.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cause {
    pub opcode: &'static str,
    pub registers: u32,
    /// Why the function has this form of the opcode, if an attribute settles it.
    pub reason: Option<&'static str>,
}

const MOST_CAUSES: usize = 3;

impl VectorSplit {
    pub(super) fn new(
        function: &FunctionAnalysis,
        target: &GpuTarget,
        budget: &Budget,
    ) -> Option<Self> {
        let gpu = target.choice.subtarget.gpu;
        if !gpu.has_agprs() {
            return None;
        }
        let both = match gpu.has_unified_vector_file() {
            true => budget.vector.clone(),
            false => Limit {
                registers: budget.vgpr.registers + budget.agpr.registers,
                reason: format!("{}, in each of two files", budget.vector.reason),
            },
        };
        let part = |measure, limit: &Limit, held: Option<(Storage, RegisterFile)>| {
            let peak = function.analysis.pressure.peak(measure).filter(|peak| peak.registers > 0);
            Part {
                peak: peak.map_or(0, |peak| peak.registers),
                line: peak.map(|peak| function.function.instructions()[peak.instruction].line()),
                limit: limit.registers,
                limit_reason: limit.reason.clone(),
                causes: peak.zip(held).map_or(Vec::new(), |(peak, (storage, other))| {
                    causes(function, target, peak, storage, other)
                }),
            }
        };
        Some(Self {
            vgpr_only: part(
                Measure::VgprOnly,
                &budget.vgpr,
                Some((Storage::Vgpr, RegisterFile::Agpr)),
            ),
            agpr_only: part(Measure::Agpr, &budget.agpr, Some((Storage::Agpr, RegisterFile::Vgpr))),
            either: part(Measure::Either, &both, None),
            total: part(Measure::Vector, &both, None),
        })
    }
}

impl Part {
    pub fn excess(&self) -> u32 {
        self.peak.saturating_sub(self.limit)
    }
}

/// Blames each virtual register at `peak` on an opcode whose operand cannot be in `other_file`.
fn causes(
    function: &FunctionAnalysis,
    target: &GpuTarget,
    peak: Peak,
    storage: Storage,
    other_file: RegisterFile,
) -> Vec<Cause> {
    let (analysis, subtarget) = (&function.analysis, target.choice.subtarget);
    let (liveness, variables) = (&analysis.liveness, analysis.liveness.variables());
    let mode = HardwareMode::new(subtarget.gpu.name(), subtarget.wave_size.lanes());
    let demanding = |access: &Access| {
        let opcode = function.function.instructions()[access.instruction as usize].opcode()?;
        let class = opcode.operands().get(usize::from(access.operand))?.class(mode)?;
        (!class.allows(other_file)).then_some((opcode, analysis.kinds[access.instruction as usize]))
    };

    let mut blamed: BTreeMap<Opcode, u32> = BTreeMap::new();
    for (id, lanes) in liveness.live_at(peak.point) {
        if variables.shape(id).storage != storage
            || !matches!(variables.get(id), Variable::Virtual(_))
        {
            continue;
        }
        // A matrix instruction's form is the choice that users can change, so it takes the blame.
        let found = liveness
            .accesses(id)
            .iter()
            .filter_map(demanding)
            .min_by_key(|(_, kind)| *kind != InstructionKind::Matrix);
        if let Some((opcode, _)) = found {
            *blamed.entry(opcode).or_default() += variables.shape(id).count(lanes);
        }
    }

    let attribute = |name| target.limits.attribute(name);
    let vgpr_form_reason = match (attribute("amdgpu-agpr-alloc"), attribute("amdgpu-no-agpr")) {
        (Some("0" | "0,0"), _) => Some("amdgpu-agpr-alloc is 0, so LLVM selects the VGPR form"),
        (_, Some(_)) => Some("amdgpu-no-agpr is set, so LLVM selects the VGPR form"),
        _ => None,
    };
    let mut causes: Vec<_> = blamed
        .into_iter()
        .map(|(opcode, registers)| Cause {
            opcode: opcode.name(),
            registers,
            reason: vgpr_form_reason.filter(|_| opcode.name().contains("_vgprcd")),
        })
        .collect();
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.registers));
    causes.truncate(MOST_CAUSES);
    causes
}
