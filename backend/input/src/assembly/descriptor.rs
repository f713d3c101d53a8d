//! What kernel descriptors and the metadata say of each kernel.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Descriptors<'a> {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub target: Option<&'a str>,
    pub kernels: FxHashMap<&'a str, Kernel>,
    /// The kernel whose `.amdhsa_kernel` block is open.
    described: Option<&'a str>,
    /// The metadata's keys are sorted, so these come before the name of their kernel.
    pending: Kernel,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Kernel {
    pub lds_bytes: Option<u32>,
    pub workgroup_size: Option<u32>,
    pub wave_size: Option<u32>,
    /// The VGPRs and AGPRs that a wave is given, which can be more than the code names.
    pub vector_registers: Option<u32>,
    pub sgprs: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub has_lds_argument: bool,
}

impl<'a> Descriptors<'a> {
    /// Takes any directive, and any line of the metadata.
    pub fn read_line(&mut self, line: &'a str) {
        let line = line.trim_start_matches(['-', ' ']);
        let (key, value) = line
            .split_once([' ', '\t'])
            .map_or((line, ""), |(key, value)| (key, value.trim().trim_matches(['"', '\''])));
        let number = value.parse::<u32>().ok();
        match key {
            ".amdgcn_target" | "amdhsa.target:" | ".amd_amdgpu_isa" => self.target = Some(value),
            ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => self.described = Some(value),
            ".group_segment_fixed_size:" => self.pending.lds_bytes = number,
            ".max_flat_workgroup_size:" => self.pending.workgroup_size = number,
            ".value_kind:" => self.pending.has_lds_argument |= value == "dynamic_shared_pointer",
            ".symbol:" => {
                let (name, pending) =
                    (value.strip_suffix(".kd").unwrap_or(value), std::mem::take(&mut self.pending));
                let kernel = self.kernels.entry(name).or_default();
                kernel.lds_bytes = kernel.lds_bytes.or(pending.lds_bytes);
                (kernel.workgroup_size, kernel.has_lds_argument) =
                    (pending.workgroup_size, pending.has_lds_argument);
            }
            _ => {}
        }
        let Some(kernel) = self.described.map(|name| self.kernels.entry(name).or_default()) else {
            return;
        };
        match key {
            ".amdhsa_group_segment_fixed_size" => kernel.lds_bytes = number,
            ".amdhsa_wavefront_size32" => {
                kernel.wave_size = number.map(|is_set| if is_set == 0 { 64 } else { 32 })
            }
            ".amdhsa_next_free_vgpr" => kernel.vector_registers = number,
            ".amdhsa_private_segment_fixed_size" => kernel.scratch_bytes = number,
            ".amdhsa_next_free_sgpr" => kernel.sgprs = number,
            _ => {}
        }
    }
}
