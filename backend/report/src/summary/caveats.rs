//! Says what a function's figures rest on that is guessed or unknown.

use mirscope_amdgpu::OpcodeFlags;

use super::{FunctionSummary, counted};
use crate::FunctionAnalysis;

pub(super) fn list(function: &FunctionAnalysis, summary: &FunctionSummary) -> Vec<String> {
    let mut caveats = function.function.provenance().assumptions.clone();
    if summary.errors > 0 {
        caveats.push(format!(
            "The text has {}, so the figures may be wrong.",
            counted(summary.errors, "error")
        ));
    }
    if let Some(limit) = function.accumulators.exceeded {
        caveats.push(format!("Its accumulators are not shown. {}", limit.refusal()));
    }
    let Some((gpu, origin)) = summary.gpu.zip(summary.gpu_origin) else {
        caveats.push(
            "This is not known to be AMDGPU code, so it has no register files or occupancy.".into(),
        );
        return caveats;
    };
    if origin.is_guess() {
        let advice =
            if summary.partial { "" } else { " Choose the GPU to be sure of the occupancy." };
        caveats.push(format!("The file names no GPU: {gpu} is {origin}.{advice}"));
    }
    if function.options.wave.is_some_and(|wave| Some(wave) != summary.wave_size) {
        caveats.push(format!("{gpu} does not have the wave size that was asked for."));
    }
    if summary.occupancy_detail.as_ref().is_some_and(|detail| detail.is_upper_bound) {
        caveats.push(
            "LDS is dynamic, so the occupancy is an upper bound until its size is given.".into(),
        );
    }
    if summary.peak_unassigned.is_some() {
        caveats.push("Registers that have no bank yet are not in the SGPR, VGPR and AGPR counts, nor in the occupancy.".into());
    }
    if function.function.instructions().iter().any(|instruction| instruction.has(OpcodeFlags::CALL))
    {
        caveats.push("The registers of the functions that it calls are not counted.".into());
    }
    caveats
}
