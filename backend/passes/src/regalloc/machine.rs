//! The registers that a function may use: its budget, less what is reserved.

use mirscope_amdgpu::{
    PhysicalRegister, RegisterCounts, RegisterFile, RegisterMask, Resources, Subtarget,
};
use mirscope_analysis::{ReservedRegisters, function_limits};
use mirscope_mir::{Function, Operand, OperandKind};

use super::Limits;
use super::assign::Supply;
use super::register_set::{MOST_REGISTERS, RegisterSet, VCC, number_of};

const FILES: [RegisterFile; 3] = [RegisterFile::Sgpr, RegisterFile::Vgpr, RegisterFile::Agpr];
const STACK_POINTER: u16 = 32;

/// What a callable function keeps even if its header does not say so: the scratch descriptor, and
/// the stack, frame and base pointers.
const SCRATCH_DESCRIPTOR: [u16; 4] = [0, 1, 2, 3];
const FRAME_POINTERS: [u16; 3] = [STACK_POINTER, 33, 34];

pub struct Machine {
    pub subtarget: Subtarget,
    pub resources: Resources,
    /// The most that may be used of each file, and of both vector files together.
    pub limits: RegisterCounts,
    pub vector_limit: u32,
    pub stack_pointer: PhysicalRegister,
    /// The keys of the header that spills need and that name no register yet, with the usual ones.
    pub unnamed_frame_registers: Vec<(&'static str, &'static str)>,
    /// By [`RegisterFile`].
    reserved: [RegisterSet; 3],
    callee_saved: [RegisterSet; 3],
}

impl Machine {
    pub fn new(function: &Function, subtarget: Subtarget, wishes: &Limits) -> Self {
        let convention =
            function.ir().and_then(|ir| ir.calling_convention.as_deref()).unwrap_or_default();
        let function_limits = function_limits(function);
        let resources = Resources::new(subtarget, &function_limits);
        let budget = resources.budget();
        let step = wishes.occupancy.and_then(|waves| {
            let steps = resources.steps();
            steps.iter().find(|step| step.waves >= waves).or(steps.last()).copied()
        });
        let step_sgprs = step
            .and_then(|step| step.sgpr)
            .map(|all| all.saturating_sub(subtarget.extra_sgprs(true, true)));
        let least = |budget: u32, others: &[Option<u32>]| {
            others
                .iter()
                .flatten()
                .fold(budget.min(MOST_REGISTERS.into()), |least, &other| least.min(other))
        };
        let limits = RegisterCounts {
            sgpr: least(budget.sgpr.registers, &[wishes.sgprs, step_sgprs]),
            vgpr: least(budget.vgpr.registers, &[wishes.vgprs]),
            agpr: least(budget.agpr.registers, &[wishes.agprs]),
        };

        let listed = ReservedRegisters::new(function);
        let mut reserved = FILES.map(|file| members(file, |register| listed.overlaps(register)));
        let is_entry = function_limits.calling_convention.is_entry()
            || function.info("isEntryFunction") == Some("true");
        let named = |key: &str| {
            let register = PhysicalRegister::from_name(function.info(key)?.strip_prefix('$')?)?;
            // A test written by hand has placeholders such as `$sp_reg`.
            (register.file() == RegisterFile::Sgpr).then_some(register)
        };
        let mut unnamed_frame_registers = vec![("stackPtrOffsetReg", "'$sgpr32'")];
        if named("stackPtrOffsetReg").is_none() {
            reserved[0].set(STACK_POINTER, true);
        }
        if !is_entry {
            unnamed_frame_registers.push(("frameOffsetReg", "'$sgpr33'"));
            reserved[0] |= FRAME_POINTERS.into_iter().collect();
            if !subtarget.flat_scratch && named("scratchRSrcReg").is_none() {
                unnamed_frame_registers.push(("scratchRSrcReg", "'$sgpr0_sgpr1_sgpr2_sgpr3'"));
                reserved[0] |= SCRATCH_DESCRIPTOR.into_iter().collect();
            }
        }
        unnamed_frame_registers.retain(|(key, _)| named(key).is_none());
        let stack_pointer = named("stackPtrOffsetReg").unwrap_or(PhysicalRegister::new(
            RegisterFile::Sgpr,
            STACK_POINTER,
            1,
        ));
        let saved = callee_saved(convention, &subtarget).filter(|_| !is_entry);
        Self {
            subtarget,
            resources,
            limits,
            vector_limit: step.map_or(u32::MAX, |step| step.vector).min(budget.vector.registers),
            stack_pointer,
            unnamed_frame_registers,
            reserved,
            callee_saved: FILES.map(|file| {
                members(file, |register| saved.is_some_and(|mask| mask.preserves(register)))
            }),
        }
    }

    /// Whether `register` is one whose lifetimes allocation has to respect.
    pub fn is_ordinary(&self, register: PhysicalRegister) -> bool {
        number_of(register).is_some_and(|(file, first)| {
            let reserved = self.reserved[file as usize];
            (first..first + u16::from(register.count())).all(|number| !reserved.contains(number))
        })
    }

    pub fn reserve(&mut self, file: RegisterFile, registers: RegisterSet) {
        self.reserved[file as usize] |= registers;
    }

    pub fn callee_saved(&self, file: RegisterFile) -> RegisterSet {
        // llc's prologue looks after the stack and frame pointers, but not the base pointer.
        let managed = [STACK_POINTER, STACK_POINTER + 1].into_iter();
        let managed: RegisterSet = managed.filter(|_| file == RegisterFile::Sgpr).collect();
        self.callee_saved[file as usize] & !managed
    }

    /// The registers below `limit` that are not reserved.
    pub fn usable(&self, file: RegisterFile, limit: u32) -> RegisterSet {
        RegisterSet::below(limit) & !self.reserved[file as usize]
    }

    /// The first `counts` registers of `main` and of the AGPRs.
    pub fn supply(&self, main: RegisterFile, counts: [u32; 2]) -> Supply {
        let files = [main, RegisterFile::Agpr];
        let mut supply = Supply {
            allowed: [0, 1].map(|index| self.usable(files[index], counts[index])),
            preferred: files.map(|file| !self.callee_saved(file)),
        };
        if main == RegisterFile::Sgpr {
            // Many instructions need `vcc`, so a value gets it only to save a copy or a spill.
            let vcc = (VCC..VCC + if self.subtarget.is_wave32() { 1 } else { 2 }).collect();
            supply.allowed[0] |= vcc;
            supply.preferred[0] &= !vcc;
        }
        supply
    }

    /// Divides `total` vector registers between the two files, given what each would like.
    pub fn divide(&self, total: u32, [vgprs, agprs]: [u32; 2]) -> [u32; 2] {
        let (gpu, limits) = (self.subtarget.gpu, self.limits);
        if !gpu.has_unified_vector_file() {
            // gfx908 copies AGPRs through one more VGPR.
            let copier = u32::from(gpu.has_agprs());
            return [limits.vgpr.min(total.saturating_sub(copier)), limits.agpr.min(total)];
        }
        let kept = (total * agprs / (vgprs + agprs).max(1))
            .min(agprs.next_multiple_of(4))
            .min(limits.agpr);
        let for_vgprs = limits.vgpr.min(if kept == 0 { total } else { (total - kept) & !3 });
        [for_vgprs, limits.agpr.min(total.saturating_sub(for_vgprs.next_multiple_of(4)))]
    }
}

/// The registers of `file` that a call with this mask leaves as they were.
pub fn preserved(function: &Function, mask: &Operand, file: RegisterFile) -> RegisterSet {
    match mask.kind {
        OperandKind::Mask(mask) => members(file, |register| mask.preserves(register)),
        _ => {
            let listed =
                function.preserved_by_custom_mask(mask).filter(|register| register.file() == file);
            listed.flat_map(PhysicalRegister::indices).collect()
        }
    }
}

fn members(file: RegisterFile, is_member: impl Fn(PhysicalRegister) -> bool) -> RegisterSet {
    (0..file.size().min(MOST_REGISTERS))
        .filter(|&index| is_member(PhysicalRegister::new(file, index, 1)))
        .collect()
}

fn callee_saved(convention: &str, subtarget: &Subtarget) -> Option<RegisterMask> {
    RegisterMask::from_name(match (convention, subtarget.gpu.has_unified_vector_file()) {
        ("amdgpu_cs_chain", _) => return None,
        ("amdgpu_cs_chain_preserve", _) => "csr_amdgpu_cs_chainpreserve",
        ("amdgpu_gfx" | "amdgpu_gfx_whole_wave", false) => "csr_amdgpu_si_gfx",
        ("amdgpu_gfx" | "amdgpu_gfx_whole_wave", true) => "csr_amdgpu_si_gfx_gfx90ainsts",
        (_, false) => "csr_amdgpu",
        (_, true) => "csr_amdgpu_gfx90ainsts",
    })
}
