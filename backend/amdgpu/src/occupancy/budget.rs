//! The registers that LLVM's allocator may hand out, and what sets each limit.

use schemars::JsonSchema;
use serde::Serialize;

use super::Resources;
use super::hardware::FIXED_SGPRS;

/// How many VGPRs, or AGPRs, an instruction can name where the two share a file.
const NAMEABLE: u32 = 256;

/// Registers from number 0 up to each limit are the allocator's, but for the few that LLVM sets
/// aside in a particular function, such as the stack pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Budget {
    pub sgpr: Limit,
    pub vgpr: Limit,
    pub agpr: Limit,
    /// The limit on [`Subtarget::vector_total`](crate::Subtarget::vector_total).
    pub vector: Limit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Limit {
    pub registers: u32,
    /// A clause that follows "because".
    pub reason: String,
}

impl Resources {
    pub fn budget(&self) -> Budget {
        let gpu = self.subtarget.gpu;
        let vector = self.vector_limit();
        let (vgpr, agpr) = if gpu.has_unified_vector_file() {
            self.split(&vector)
        } else if gpu.has_agprs() {
            let reason = format!("{}, and {gpu} keeps the last for copying AGPRs", vector.reason);
            (limit(vector.registers.saturating_sub(1), reason), vector.clone())
        } else {
            (vector.clone(), limit(0, format!("{gpu} has no AGPRs")))
        };
        Budget { sgpr: self.sgpr_limit(), vgpr, agpr, vector }
    }

    fn vector_limit(&self) -> Limit {
        let (gpu, hardware, requests) = (self.subtarget.gpu, &self.hardware, &self.requests);
        let most = hardware.vectors_for(*requests.waves.start());
        if let Some(request) = requests.vgprs.filter(|&request| request != most) {
            // The attribute counts one of the two halves of a unified file.
            let halves = if gpu.has_unified_vector_file() { 2 } else { 1 };
            let fewest = hardware.vectors_to_hold_at(*requests.waves.end());
            let registers = request.saturating_mul(halves).max(fewest);
            if registers < most {
                return limit(registers, format!("amdgpu-num-vgpr is {request}"));
            }
        }
        let reason = match requests.dynamic_vgpr_block {
            _ if most < hardware.addressable_vectors => self.reason_for_waves(),
            Some(block) if most == 8 * block => {
                format!("amdgpu-dynamic-vgpr-block-size allows 8 blocks of {block}")
            }
            _ => format!("a wave on {gpu} has at most {most}"),
        };
        limit(most, reason)
    }

    /// Divides a unified file: AGPRs get their minimum, VGPRs what they can name, AGPRs the rest.
    fn split(&self, vector: &Limit) -> (Limit, Limit) {
        let total = vector.registers;
        let (min, max, cause) = match &self.requests.agprs {
            Some(request) => {
                let min = request.min.min(NAMEABLE).next_multiple_of(4).min(total);
                let max = request.max.map_or(total, |max| max.max(min));
                (min, max, format!("{} keeps {min} for AGPRs", request.attribute))
            }
            None => (total / 2, total / 2, "without amdgpu-agpr-alloc half are AGPRs".to_owned()),
        };
        let vgprs = (total - min).min(NAMEABLE);
        let agprs = (total - vgprs).min(max);
        let explain = |registers, file| match registers {
            NAMEABLE => limit(registers, format!("instructions can name only {NAMEABLE} {file}")),
            _ => limit(registers, format!("{}, which gives {total}, and {cause}", vector.reason)),
        };
        let agpr = if agprs < total - vgprs {
            limit(agprs, format!("amdgpu-agpr-alloc allows at most {agprs}"))
        } else {
            explain(agprs, "AGPRs")
        };
        (explain(vgprs, "VGPRs"), agpr)
    }

    fn sgpr_limit(&self) -> Limit {
        let (gpu, hardware, requests) = (self.subtarget.gpu, &self.hardware, &self.requests);
        let special = self.subtarget.extra_sgprs(true, requests.initializes_flat_scratch);
        let for_waves = hardware.allocatable_sgprs(*requests.waves.start());
        let acceptable =
            hardware.fewest_sgprs_at(*requests.waves.end()).max(special + 1)..=for_waves;
        let (total, cause) = match requests.sgprs.filter(|request| acceptable.contains(request)) {
            _ if hardware.has_fixed_sgprs => (FIXED_SGPRS, format!("{gpu} has a fixed number")),
            Some(request) => (request, "amdgpu-num-sgpr is set".to_owned()),
            None if for_waves < hardware.allocatable_sgprs(1) => {
                (for_waves, self.reason_for_waves())
            }
            None => (for_waves, format!("that is all that a wave on {gpu} has")),
        };
        let nameable = hardware.addressable_sgprs;
        if total - special >= nameable {
            limit(nameable, format!("instructions can name only {nameable} SGPRs"))
        } else if total - special > for_waves {
            limit(for_waves, self.reason_for_waves())
        } else {
            limit(total - special, format!("{cause}: {total}, less {special} special registers"))
        }
    }

    fn reason_for_waves(&self) -> String {
        let requests = &self.requests;
        let (waves, size) = (requests.waves.start(), requests.workgroup_sizes.end());
        if requests.waves_attribute.is_some() {
            format!("amdgpu-waves-per-eu asks for {waves} waves")
        } else if requests.has_workgroup_attribute {
            format!("amdgpu-flat-work-group-size of {size} needs {waves} waves on a SIMD")
        } else {
            format!("the default workgroup size of {size} needs {waves} waves on a SIMD")
        }
    }
}

fn limit(registers: u32, reason: String) -> Limit {
    Limit { registers, reason }
}
