//! The sizes of a compute unit's resources, and the waves that each allows.

use std::ops::RangeInclusive;

use super::FunctionLimits;
use crate::gpu::Traits;
use crate::{Family, Generation, Subtarget};

/// What a processor with the SGPR initialisation bug gives every wave.
pub(super) const FIXED_SGPRS: u32 = 96;

#[derive(Clone, Debug)]
pub(super) struct Hardware {
    /// Wave slots on one SIMD.
    pub max_waves: u32,
    /// The most vector registers that one wave can hold.
    pub addressable_vectors: u32,
    /// The most SGPRs that instructions can name.
    pub addressable_sgprs: u32,
    pub has_fixed_sgprs: bool,
    /// The LDS that workgroups share.
    pub lds_bytes: u32,
    generation: Generation,
    lanes: u32,
    /// SIMDs that a workgroup spreads over.
    simds: u32,
    barriers: u32,
    vector_file: u32,
    vector_granule: u32,
    trap_handler_sgprs: u32,
}

impl Hardware {
    pub fn new(subtarget: Subtarget, function: &FunctionLimits) -> Hardware {
        let gpu = subtarget.gpu;
        let lanes = subtarget.wave_size.lanes();
        // Sizes in wave64 registers. The same storage holds twice as many of a wave32.
        let (max_waves, vector_file, vector_granule) = match gpu.family() {
            Family::Cdna2 | Family::Cdna3 | Family::Cdna4 => (8, 512, 8),
            Family::Rdna1 => (20, 512, 4),
            _ if gpu.has(Traits::LARGE_VECTOR_FILE) => (16, 768, 12),
            Family::Rdna2 | Family::Rdna3 | Family::Rdna4 | Family::Gfx1250 => (16, 512, 8),
            _ => (10, 256, 4),
        };
        let dynamic_block =
            function.dynamic_vgpr_block().filter(|_| !gpu.has_unified_vector_file());
        let has_fixed_sgprs = gpu.has(Traits::SGPR_INIT_BUG);
        let is_half_of_a_pair =
            gpu.generation() >= Generation::Gfx10 && gpu.family() != Family::Gfx1250;
        let compute_units = if subtarget.cu_mode { 1 } else { 2 };
        Hardware {
            max_waves,
            addressable_vectors: match (dynamic_block, gpu.family()) {
                (Some(block), _) => 8 * block,
                (_, Family::Gfx1250) => 1024,
                _ if gpu.has_unified_vector_file() => 512,
                _ => 256,
            },
            addressable_sgprs: match gpu.generation() {
                _ if has_fixed_sgprs => FIXED_SGPRS,
                Generation::Gfx6 | Generation::Gfx7 => 104,
                Generation::Gfx8 | Generation::Gfx9 => 102,
                _ => 106,
            },
            has_fixed_sgprs,
            lds_bytes: gpu.addressable_lds_bytes() * compute_units,
            generation: gpu.generation(),
            lanes,
            simds: if is_half_of_a_pair { 2 * compute_units } else { 4 },
            barriers: 16 * compute_units,
            vector_file: vector_file * 64 / lanes,
            vector_granule: dynamic_block.unwrap_or(vector_granule * 64 / lanes),
            trap_handler_sgprs: if function.is_hsa { 16 } else { 0 },
        }
    }

    pub fn waves_with_vectors(&self, registers: u32) -> u32 {
        let granules = registers.div_ceil(self.vector_granule).max(1);
        (self.vector_file / self.vector_granule / granules).clamp(1, self.max_waves)
    }

    /// The most vector registers with which `waves` waves fit.
    pub fn vectors_for(&self, waves: u32) -> u32 {
        self.vector_share(waves).min(self.addressable_vectors)
    }

    /// The vector registers that LLVM pads a kernel to, so that at most about `waves` waves fit.
    pub fn vectors_to_hold_at(&self, waves: u32) -> u32 {
        let waves = waves.max(self.waves_with_vectors(self.addressable_vectors));
        let share = self.vector_share(waves);
        if share <= self.vector_share(self.max_waves) {
            return 0;
        }
        let smaller_share = self.vector_share(waves + 1).min(share - self.vector_granule);
        (smaller_share + 1).min(self.addressable_vectors)
    }

    pub fn waves_with_sgprs(&self, sgprs: u32) -> u32 {
        let sgprs = if self.has_fixed_sgprs { FIXED_SGPRS } else { sgprs };
        let fits = |&waves: &u32| self.sgprs_for(waves).is_none_or(|limit| sgprs <= limit);
        (1..=self.max_waves).rev().find(fits).unwrap_or(1)
    }

    /// The most SGPRs with which LLVM reckons that `waves` waves fit; `None` if any number does.
    pub fn sgprs_for(&self, waves: u32) -> Option<u32> {
        let from_ten_waves_down: &[u32] = match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => &[48, 56, 64, 72, 80],
            Generation::Gfx8 | Generation::Gfx9 => &[80, 88, 100],
            _ => return None,
        };
        from_ten_waves_down.get(10u32.saturating_sub(waves) as usize).copied()
    }

    /// The SGPRs, special ones included, that the allocator keeps to for `waves` waves. This is
    /// stricter than `sgprs_for`, because it leaves room for a trap handler.
    pub fn allocatable_sgprs(&self, waves: u32) -> u32 {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => self.sgpr_share(waves).min(104),
            Generation::Gfx8 | Generation::Gfx9 => self.sgpr_share(waves).min(112),
            _ => 108,
        }
    }

    /// The fewest SGPRs that LLVM accepts in a request, given at most `waves` waves.
    pub fn fewest_sgprs_at(&self, waves: u32) -> u32 {
        if self.generation >= Generation::Gfx10 || waves >= self.max_waves {
            return 0;
        }
        (self.sgpr_share(waves + 1) + 1).min(self.addressable_sgprs)
    }

    /// The waves that each SIMD must hold for one workgroup of this size to run.
    pub fn waves_of_one_workgroup(&self, work_items: u32) -> u32 {
        work_items.div_ceil(self.lanes).div_ceil(self.simds)
    }

    /// The waves on the fullest SIMD when whole workgroups fill the compute unit.
    ///
    /// For a range of sizes LLVM tries the largest, and the smallest grown into the spare slots.
    pub fn waves_with_workgroups(&self, work_items: &RangeInclusive<u32>, lds_bytes: u32) -> u32 {
        let slots = self.max_waves * self.simds;
        let groups_of = |waves: u32| {
            // A workgroup of one wave needs no barrier.
            let barriers = if waves == 1 { slots } else { self.barriers };
            (slots / waves).min(barriers).min(self.lds_bytes / lds_bytes.max(1))
        };
        let [small, large] = [work_items.start(), work_items.end()].map(|n| n.div_ceil(self.lanes));
        let resident = if groups_of(small) * small > groups_of(large) * large {
            groups_of(small) * large.min(slots / groups_of(small))
        } else {
            groups_of(large) * large
        };
        resident.div_ceil(self.simds).clamp(1, self.max_waves)
    }

    fn vector_share(&self, waves: u32) -> u32 {
        self.vector_file / waves / self.vector_granule * self.vector_granule
    }

    fn sgpr_share(&self, waves: u32) -> u32 {
        let (file, granule) =
            if self.generation >= Generation::Gfx8 { (800, 16) } else { (512, 8) };
        (file / waves - self.trap_handler_sgprs) / granule * granule
    }
}
