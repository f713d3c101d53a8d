//! Occupancy, what limits it, and the way to the next step.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::{RegisterCounts, Resources};

/// The waves on one SIMD, as in LLVM's `; Occupancy:` comment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Occupancy {
    pub waves: u32,
    /// Everything that on its own allows no more waves. Never empty.
    pub limiters: Vec<Limiter>,
    /// `None` when using less of something cannot help.
    pub next: Option<NextStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Limiter {
    /// VGPRs and AGPRs, by their vector total.
    Vgprs,
    Sgprs,
    Lds,
    WorkgroupSize,
    /// The maximum of `amdgpu-waves-per-eu`.
    Attribute,
    /// Every wave slot is in use.
    Hardware,
}

/// The smallest change that gives more waves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct NextStep {
    pub waves: u32,
    /// All of these are needed.
    pub reductions: Vec<Reduction>,
}

/// A resource that must shrink, in registers or, for LDS, bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Reduction {
    pub limiter: Limiter,
    pub by: u32,
    pub to: u32,
}

/// The most registers with which a number of waves fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct OccupancyStep {
    pub waves: u32,
    /// The limit on the vector total.
    pub vector: u32,
    /// The limit on SGPRs, special ones included; `None` if any number will do.
    pub sgpr: Option<u32>,
}

impl Resources {
    /// The occupancy with these registers. `sgpr` includes
    /// [`Subtarget::extra_sgprs`](crate::Subtarget::extra_sgprs).
    pub fn occupancy(&self, counts: RegisterCounts) -> Occupancy {
        let usage = self.usage(counts);
        let waves = self.waves_with(usage);
        let limiters: Vec<Limiter> = if waves == self.hardware.max_waves {
            vec![Limiter::Hardware]
        } else {
            let at_limit = |(limiter, allowed)| (allowed == waves).then_some(limiter);
            self.allowances(usage).into_iter().filter_map(at_limit).collect()
        };
        let next = self.next_step(usage, waves, &limiters);
        Occupancy { waves, limiters, next }
    }

    /// Just the number of waves of [`Resources::occupancy`].
    pub fn waves(&self, counts: RegisterCounts) -> u32 {
        self.waves_with(self.usage(counts))
    }

    /// The most waves that the function could have with few enough registers.
    pub fn most_waves(&self) -> u32 {
        self.waves(RegisterCounts::default())
    }

    /// The steps of the register files, from the fewest waves to the hardware's most. A number of
    /// waves is left out if the same registers allow more.
    pub fn steps(&self) -> Vec<OccupancyStep> {
        let hardware = &self.hardware;
        let limits = |waves| (hardware.vectors_for(waves), hardware.sgprs_for(waves));
        (1..=hardware.max_waves)
            .filter(|&waves| waves == hardware.max_waves || limits(waves) != limits(waves + 1))
            .map(|waves| OccupancyStep { waves, vector: limits(waves).0, sgpr: limits(waves).1 })
            .collect()
    }

    fn usage(&self, counts: RegisterCounts) -> Usage {
        Usage {
            vectors: self.subtarget.vector_total(counts.vgpr, counts.agpr),
            sgprs: counts.sgpr,
            lds_bytes: self.requests.lds_bytes,
        }
    }

    fn waves_with(&self, usage: Usage) -> u32 {
        let allowed = self.allowances(usage).map(|(_, waves)| waves);
        allowed.into_iter().fold(self.hardware.max_waves, u32::min)
    }

    /// The waves that each resource allows on its own.
    fn allowances(&self, usage: Usage) -> [(Limiter, u32); 5] {
        let (hardware, requests) = (&self.hardware, &self.requests);
        let without_lds = hardware.waves_with_workgroups(&requests.workgroup_sizes, 0);
        let with_lds = hardware.waves_with_workgroups(&requests.workgroup_sizes, usage.lds_bytes);
        // LLVM enforces a maximum by padding the register counts, which cannot reach every number.
        let padded = requests.waves_attribute.as_ref().map_or(u32::MAX, |waves| {
            let by_vectors = hardware.waves_with_vectors(hardware.vectors_to_hold_at(*waves.end()));
            match hardware.fewest_sgprs_at(*waves.end()) {
                sgprs if !hardware.has_fixed_sgprs => {
                    by_vectors.min(hardware.waves_with_sgprs(sgprs))
                }
                _ => by_vectors,
            }
        });
        [
            (Limiter::Vgprs, hardware.waves_with_vectors(usage.vectors)),
            (Limiter::Sgprs, hardware.waves_with_sgprs(usage.sgprs)),
            (Limiter::Lds, if with_lds < without_lds { with_lds } else { u32::MAX }),
            (Limiter::WorkgroupSize, without_lds.max(with_lds)),
            (Limiter::Attribute, padded),
        ]
    }

    fn next_step(&self, usage: Usage, waves: u32, limiters: &[Limiter]) -> Option<NextStep> {
        let hardware = &self.hardware;
        let mut smaller = usage;
        let mut reductions = Vec::new();
        for &limiter in limiters {
            let (amount, to) = match limiter {
                Limiter::Vgprs => (&mut smaller.vectors, hardware.vectors_for(waves + 1)),
                Limiter::Sgprs if !hardware.has_fixed_sgprs => {
                    (&mut smaller.sgprs, hardware.sgprs_for(waves + 1)?)
                }
                Limiter::Lds => (&mut smaller.lds_bytes, self.lds_for(waves + 1)?),
                _ => return None,
            };
            reductions.push(Reduction { limiter, by: *amount - to, to });
            *amount = to;
        }
        Some(NextStep { waves: self.waves_with(smaller), reductions })
    }

    /// The most LDS, below what is used now, with which `waves` waves fit.
    fn lds_for(&self, waves: u32) -> Option<u32> {
        let (hardware, requests) = (&self.hardware, &self.requests);
        (1..=4 * hardware.max_waves).map(|workgroups| hardware.lds_bytes / workgroups).find(
            |&bytes| {
                bytes < requests.lds_bytes
                    && hardware.waves_with_workgroups(&requests.workgroup_sizes, bytes) >= waves
            },
        )
    }
}

impl fmt::Display for Limiter {
    /// Words that follow "limited by".
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Limiter::Vgprs => "VGPRs",
            Limiter::Sgprs => "SGPRs",
            Limiter::Lds => "LDS",
            Limiter::WorkgroupSize => "the workgroup size",
            Limiter::Attribute => "amdgpu-waves-per-eu",
            Limiter::Hardware => "the hardware's wave slots",
        })
    }
}

#[derive(Clone, Copy)]
struct Usage {
    vectors: u32,
    sgprs: u32,
    lds_bytes: u32,
}
