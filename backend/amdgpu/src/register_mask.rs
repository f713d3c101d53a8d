//! The masks that say which registers a call preserves.

use std::fmt;

use crate::register_run::Run;
use crate::{PhysicalRegister, RegisterFile};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegisterMask(u8);

impl RegisterMask {
    /// Reads MIR's spelling, such as `csr_amdgpu`. Older names give LLVM 22's mask for the same
    /// calling convention.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = match name {
            "csr_amdgpu_highregs" => "csr_amdgpu",
            "csr_amdgpu_highregs_with_agprs" => "csr_amdgpu_gfx90ainsts",
            "csr_amdgpu_si_gfx_with_agprs" => "csr_amdgpu_si_gfx_gfx90ainsts",
            "csr_amdgpu_agprs_32_255" => "csr_amdgpu_agprs",
            "csr_amdgpu_sgprs_32_105" => "csr_amdgpu_sgprs",
            _ if name.starts_with("csr_amdgpu_all") => &name["csr_".len()..],
            _ => name,
        };
        MASKS.iter().position(|(known, _)| *known == name).map(|position| Self(position as u8))
    }

    pub fn name(self) -> &'static str {
        MASKS[usize::from(self.0)].0
    }

    /// Whether all of `register` has the same value after the call.
    pub fn preserves(self, register: PhysicalRegister) -> bool {
        let runs = MASKS[usize::from(self.0)].1;
        let mut parts = register.indices().map(|i| PhysicalRegister::new(register.file(), i, 1));
        parts.all(|part| runs.iter().any(|run| run.contains(part)))
    }
}

impl fmt::Debug for RegisterMask {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

include!(concat!(env!("OUT_DIR"), "/register_masks.rs"));

#[cfg(test)]
mod tests {
    use super::*;

    fn preserves(mask: &str, register: &str) -> bool {
        let register = PhysicalRegister::from_name(register).unwrap();
        RegisterMask::from_name(mask).unwrap().preserves(register)
    }

    #[test]
    fn a_tuple_is_preserved_only_if_all_of_it_is() {
        assert!(preserves("csr_amdgpu", "vgpr46_vgpr47"));
        assert!(!preserves("csr_amdgpu", "vgpr47_vgpr48"));
        assert!(preserves("csr_amdgpu", "vgpr40_hi16"));
    }

    #[test]
    fn older_names_keep_their_meaning() {
        assert!(!preserves("csr_amdgpu_highregs", "agpr32"));
        assert!(preserves("csr_amdgpu_highregs_with_agprs", "agpr32"));
        assert!(preserves("csr_amdgpu_allvgprs", "vgpr0"));
    }
}
