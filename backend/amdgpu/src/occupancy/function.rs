//! What a function asks for through its calling convention and attributes.

use std::ops::RangeInclusive;

use super::Hardware;
use crate::{Generation, Subtarget};

const MAX_WORKGROUP_SIZE: u32 = 1024;

/// All that budgets and occupancy need to know about a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionLimits {
    pub calling_convention: CallingConvention,
    /// Whether the triple's OS is `amdhsa`, which brings a trap handler and flat scratch.
    pub is_hsa: bool,
    /// The IR function's string attributes. One without a value has the empty string.
    pub attributes: Vec<(String, String)>,
    /// The LDS of one workgroup.
    pub lds_bytes: u32,
}

/// The calling conventions, grouped by how they are launched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CallingConvention {
    /// A function that other code calls. MIR without IR gets this.
    #[default]
    Callable,
    Kernel,
    ComputeShader,
    /// Any other shader stage. Its workgroup is one wave unless it says otherwise.
    GraphicsShader,
}

impl CallingConvention {
    /// The convention for an IR keyword such as `amdgpu_kernel`.
    pub fn from_keyword(keyword: &str) -> CallingConvention {
        match keyword {
            "amdgpu_kernel" | "spir_kernel" => CallingConvention::Kernel,
            "amdgpu_cs" => CallingConvention::ComputeShader,
            "amdgpu_vs" | "amdgpu_ls" | "amdgpu_hs" | "amdgpu_es" | "amdgpu_gs" | "amdgpu_ps" => {
                CallingConvention::GraphicsShader
            }
            _ => CallingConvention::Callable,
        }
    }

    /// Whether the hardware launches the function.
    pub fn is_entry(self) -> bool {
        self != CallingConvention::Callable
    }
}

impl FunctionLimits {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether LLVM gives the function a `flat_scratch` register to set up.
    pub fn initializes_flat_scratch(&self, subtarget: Subtarget) -> bool {
        let by_default = self.is_hsa
            && self.calling_convention == CallingConvention::Kernel
            && self.attribute("amdgpu-no-flat-scratch-init").is_none();
        subtarget.gpu.generation() >= Generation::Gfx7
            && !subtarget.gpu.has_architected_flat_scratch()
            && self.calling_convention.is_entry()
            && (subtarget.flat_scratch || by_default)
    }

    pub(super) fn dynamic_vgpr_block(&self) -> Option<u32> {
        self.number("amdgpu-dynamic-vgpr-block-size").filter(|size| matches!(size, 16 | 32))
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.attribute(name)?.trim().parse().ok()
    }

    /// An attribute of the form `min` or `min,max`.
    pub fn bounds(&self, name: &str) -> Option<(u32, Option<u32>)> {
        let value = self.attribute(name)?;
        let (min, max) = value.split_once(',').unwrap_or((value, ""));
        Some((min.trim().parse().ok()?, max.trim().parse().ok()))
    }
}

/// The function's requests, without those that LLVM ignores as impossible.
#[derive(Clone, Debug)]
pub(super) struct Requests {
    pub workgroup_sizes: RangeInclusive<u32>,
    pub has_workgroup_attribute: bool,
    /// The waves for each SIMD that LLVM aims at.
    pub waves: RangeInclusive<u32>,
    /// `amdgpu-waves-per-eu`, if it is honoured.
    pub waves_attribute: Option<RangeInclusive<u32>>,
    pub lds_bytes: u32,
    pub sgprs: Option<u32>,
    pub vgprs: Option<u32>,
    pub agprs: Option<AgprRequest>,
    pub initializes_flat_scratch: bool,
    pub dynamic_vgpr_block: Option<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct AgprRequest {
    pub attribute: &'static str,
    pub min: u32,
    pub max: Option<u32>,
}

impl Requests {
    pub fn new(subtarget: Subtarget, hardware: &Hardware, function: &FunctionLimits) -> Requests {
        let requested_sizes = function
            .bounds("amdgpu-flat-work-group-size")
            .and_then(|(min, max)| Some(min..=max?))
            .filter(|sizes| !sizes.is_empty() && *sizes.start() > 0)
            .filter(|sizes| *sizes.end() <= MAX_WORKGROUP_SIZE);
        let workgroup_sizes =
            requested_sizes.clone().unwrap_or(match function.calling_convention {
                CallingConvention::GraphicsShader => 1..=subtarget.wave_size.lanes(),
                _ => 1..=MAX_WORKGROUP_SIZE,
            });

        let declared_lds = function.bounds("amdgpu-lds-size").map_or(0, |(min, _)| min);
        let most = hardware.waves_with_workgroups(&workgroup_sizes, declared_lds);
        let fewest = hardware.waves_of_one_workgroup(*workgroup_sizes.end()).min(most);
        let waves_attribute = function
            .bounds("amdgpu-waves-per-eu")
            .map(|(min, max)| min..=max.unwrap_or(hardware.max_waves))
            .filter(|waves| !waves.is_empty() && *waves.end() <= hardware.max_waves)
            .filter(|waves| (fewest..=most).contains(waves.start()));
        let waves = match &waves_attribute {
            Some(waves) => *waves.start()..=most.min(*waves.end()),
            None => fewest..=most,
        };

        let agprs = match function.bounds("amdgpu-agpr-alloc") {
            Some((min, max)) => Some(AgprRequest { attribute: "amdgpu-agpr-alloc", min, max }),
            // The spelling of LLVM 19 and 20.
            None => function.attribute("amdgpu-no-agpr").map(|_| AgprRequest {
                attribute: "amdgpu-no-agpr",
                min: 0,
                max: None,
            }),
        };
        Requests {
            has_workgroup_attribute: requested_sizes.is_some(),
            workgroup_sizes,
            waves,
            waves_attribute,
            lds_bytes: function.lds_bytes.max(declared_lds),
            sgprs: function.number("amdgpu-num-sgpr"),
            vgprs: function.number("amdgpu-num-vgpr"),
            agprs,
            initializes_flat_scratch: function.initializes_flat_scratch(subtarget),
            dynamic_vgpr_block: function.dynamic_vgpr_block(),
        }
    }
}
