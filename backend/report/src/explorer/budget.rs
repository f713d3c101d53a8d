//! What the function needs of each resource, against its limit and with the reasons.

use mirscope_amdgpu::{Budget, Limit, RegisterCounts};
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::Tone;
use crate::summary::{counted, listed};
use crate::{FunctionSummary, GpuTarget, Part, VectorSplit};

#[derive(Serialize, JsonSchema)]
pub struct Resources {
    /// "2 waves, limited by VGPRs".
    pub occupancy: String,
    pub meters: Vec<Meter>,
}

#[derive(Serialize, JsonSchema)]
pub struct Meter {
    pub label: &'static str,
    pub tone: Tone,
    pub amount: u32,
    pub limit: u32,
    /// The line that needs the most.
    pub line: Option<u32>,
    /// Sentences on what sets the limit and what fills it.
    pub reasons: Vec<String>,
}

impl Resources {
    pub fn new(target: &GpuTarget, summary: &FunctionSummary) -> Option<Self> {
        let (budget, detail) = summary.budget.as_ref().zip(summary.occupancy_detail.as_ref())?;
        let counts = summary.used.or(summary.peak)?;
        let mut meters = match (&summary.vector_split, summary.used) {
            (Some(split), None) => by_constraint(split),
            _ => by_file(target, budget, counts, summary.used.is_some()),
        };
        let label = if summary.used.is_some() { "SGPRs used" } else { "SGPRs" };
        meters.push(Meter::new(label, Tone::Sgpr, counts.sgpr, &budget.sgpr));
        let occupancy = format!(
            "{}{}, limited by {}",
            if detail.is_upper_bound && summary.occupancy > Some(1) { "at most " } else { "" },
            counted(summary.occupancy?, "wave"),
            listed(&detail.limiters)
        );
        Some(Self { occupancy, meters })
    }
}

impl Meter {
    fn new(label: &'static str, tone: Tone, amount: u32, limit: &Limit) -> Self {
        let reasons = vec![format!("Limit: {}.", limit.reason)];
        Self { label, tone, amount, limit: limit.registers, line: None, reasons }
    }

    fn of_part(label: &'static str, tone: Tone, part: &Part) -> Self {
        let limit = Limit { registers: part.limit, reason: part.limit_reason.clone() };
        let mut meter = Self { line: part.line, ..Self::new(label, tone, part.peak, &limit) };
        meter.reasons.extend(part.causes.first().map(|cause| {
            let reason = cause.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            format!("{} ties {} to this file{reason}.", cause.opcode, cause.registers)
        }));
        meter
    }
}

fn by_constraint(split: &VectorSplit) -> Vec<Meter> {
    let mut meters = vec![Meter::of_part("VGPR only", Tone::Vgpr, &split.vgpr_only)];
    if split.agpr_only.peak > 0 {
        meters.push(Meter::of_part("AGPR only", Tone::Agpr, &split.agpr_only));
    }
    if split.either.peak > 0 {
        let reasons = vec!["Their av_* classes fit both files. They count as VGPRs.".to_owned()];
        meters.push(Meter { reasons, ..Meter::of_part("Either", Tone::Other, &split.either) });
    }
    if meters.len() > 1 {
        meters.push(Meter::of_part("Together", Tone::Text, &split.total));
    }
    meters
}

fn by_file(target: &GpuTarget, budget: &Budget, counts: RegisterCounts, used: bool) -> Vec<Meter> {
    let [vgprs, agprs] = if used { ["VGPRs used", "AGPRs used"] } else { ["VGPRs", "AGPRs"] };
    let subtarget = target.choice.subtarget;
    let mut meters = vec![Meter::new(vgprs, Tone::Vgpr, counts.vgpr, &budget.vgpr)];
    if counts.agpr > 0 {
        meters.push(Meter::new(agprs, Tone::Agpr, counts.agpr, &budget.agpr));
    }
    if counts.agpr > 0 && subtarget.gpu.has_unified_vector_file() {
        let total = subtarget.vector_total(counts.vgpr, counts.agpr);
        meters.push(Meter::new("Together", Tone::Text, total, &budget.vector));
    }
    meters
}
