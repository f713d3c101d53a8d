//! Which physical registers a function may use, and which it must preserve.

use std::ops::Range;

use mirscope_amdgpu::{PhysicalRegister, RegisterCounts, RegisterFile, RegisterMask, Resources};
use mirscope_analysis::{ReservedRegisters, function_limits};
use mirscope_mir::{Function, LiveIn, Operand, OperandKind, RegisterOperand};

use super::Case;
use crate::Options;

/// How many 32-bit registers there are in all files.
pub const REGISTER_COUNT: usize = file_start(RegisterFile::ALL.len());

const STACK_AND_FRAME_POINTERS: PhysicalRegister = PhysicalRegister::new(RegisterFile::Sgpr, 32, 2);

/// A set of 32-bit registers, by their [`numbers`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Set([u64; REGISTER_COUNT.div_ceil(64)]);

pub struct Registers {
    /// What may be handed out in each file.
    pub budget: RegisterCounts,
    /// The limit on VGPRs and AGPRs together.
    pub vector_budget: u32,
    /// They always hold a value, and are never handed out.
    pub reserved: Set,
    /// What the output adds to `wwmReservedRegs`.
    pub whole_wave: Set,
    /// The SGPRs that a caller expects back.
    pub callee_saved: Set,
    is_wave32: bool,
}

impl Registers {
    pub fn new(case: &Case, options: &Options) -> Self {
        let (input, limits) = (case.input, &options.limits);
        let keyword = input.ir().and_then(|ir| ir.calling_convention.as_deref()).unwrap_or("");
        let function_limits = function_limits(input);
        let is_entry = function_limits.calling_convention.is_entry()
            || input.info("isEntryFunction") == Some("true");
        let resources = Resources::new(case.subtarget, &function_limits);
        let own = resources.budget();
        let least = |own: u32, asked: Option<u32>| asked.map_or(own, |asked| asked.min(own));
        let step = limits.occupancy.and_then(|waves| {
            let waves = waves.min(resources.most_waves());
            resources.steps().into_iter().find(|step| step.waves >= waves)
        });
        let step_sgprs = step.and_then(|step| step.sgpr);

        let mut whole_wave = listed_whole_wave(case.output);
        whole_wave.remove_all(&listed_whole_wave(input));
        let (before, after) = (ReservedRegisters::new(input), ReservedRegisters::new(case.output));
        let mut reserved =
            Set::of(|register| before.overlaps(register) || after.overlaps(register));
        whole_wave
            .iter()
            .filter(|&number| !before.overlaps(register_at(number)))
            .for_each(|number| reserved.remove(number));

        if !is_entry {
            reserved.add(STACK_AND_FRAME_POINTERS);
        }

        let mask = match keyword {
            _ if is_entry || keyword.starts_with("amdgpu_cs_chain") => None,
            "amdgpu_gfx" | "amdgpu_gfx_whole_wave" => RegisterMask::from_name("csr_amdgpu_si_gfx"),
            _ => RegisterMask::from_name("csr_amdgpu"),
        };
        let mut callee_saved = mask.map_or(Set::default(), |mask| {
            Set::of(|register| register.file() == RegisterFile::Sgpr && mask.preserves(register))
        });
        numbers(STACK_AND_FRAME_POINTERS).for_each(|number| callee_saved.remove(number));

        Self {
            budget: RegisterCounts {
                sgpr: least(least(own.sgpr.registers, limits.sgprs), step_sgprs),
                vgpr: least(own.vgpr.registers, limits.vgprs),
                agpr: least(own.agpr.registers, limits.agprs),
            },
            vector_budget: least(own.vector.registers, step.map(|step| step.vector)),
            reserved,
            whole_wave,
            callee_saved,
            is_wave32: case.subtarget.is_wave32(),
        }
    }

    /// The physical register that `operand` touches. In wave32, `implicit $vcc` is `$vcc_lo`.
    pub fn touched(&self, operand: &RegisterOperand) -> Option<PhysicalRegister> {
        let register = operand.as_physical()?;
        if self.is_wave32 && operand.is_implicit() && register == PhysicalRegister::VCC {
            return Some(PhysicalRegister::VCC_LO);
        }
        operand.sub_register.map_or(Some(register), |index| register.sub_register(index))
    }

    /// Whether flags and live-ins say nothing about it.
    pub fn is_always_live(&self, register: PhysicalRegister) -> bool {
        self.reserved.overlaps(register) || self.whole_wave.overlaps(register)
    }

    /// What a block with these live-ins starts with.
    pub fn live_into(&self, live_ins: &[LiveIn]) -> Set {
        let mut live = self.reserved;
        live.insert_all(&self.whole_wave);
        for live_in in live_ins {
            for (offset, number) in numbers(live_in.register).enumerate() {
                if live_in.lanes.is_none_or(|lanes| lanes >> (2 * offset) & 0b11 != 0) {
                    live.insert(number);
                }
            }
        }
        live
    }

    /// What a call with this mask leaves as it was.
    pub fn preserved_by(&self, function: &Function, mask: &Operand) -> Set {
        let mut preserved = self.reserved;
        if let OperandKind::Mask(mask) = mask.kind {
            preserved.insert_all(&Set::of(|register| mask.preserves(register)));
        } else {
            function.preserved_by_custom_mask(mask).for_each(|register| preserved.add(register));
        }
        preserved
    }
}

impl Set {
    fn of(is_member: impl Fn(PhysicalRegister) -> bool) -> Self {
        let mut set = Self::default();
        for file in RegisterFile::ALL {
            let registers = (0..file.size()).map(|index| PhysicalRegister::new(file, index, 1));
            registers.filter(|&register| is_member(register)).for_each(|member| set.add(member));
        }
        set
    }

    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64] >> (number % 64) & 1 == 1
    }

    pub fn overlaps(&self, register: PhysicalRegister) -> bool {
        numbers(register).any(|number| self.contains(number))
    }

    pub fn covers(&self, register: PhysicalRegister) -> bool {
        numbers(register).all(|number| self.contains(number))
    }

    pub fn insert(&mut self, number: usize) {
        self.0[number / 64] |= 1 << (number % 64);
    }

    pub fn remove(&mut self, number: usize) {
        self.0[number / 64] &= !(1 << (number % 64));
    }

    pub fn add(&mut self, register: PhysicalRegister) {
        numbers(register).for_each(|number| self.insert(number));
    }

    pub fn insert_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn remove_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word &= !other);
    }

    pub fn keep_only(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word &= other);
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            let rests = rests.take_while(|&rest| rest != 0);
            rests.map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}

/// The 32-bit registers that `register` touches, numbered through all files.
pub fn numbers(register: PhysicalRegister) -> Range<usize> {
    const STARTS: [usize; 5] = [0, file_start(1), file_start(2), file_start(3), file_start(4)];
    let first = STARTS[register.file() as usize] + usize::from(register.index());
    first..first + usize::from(register.count())
}

pub fn register_at(number: usize) -> PhysicalRegister {
    let file = (0..RegisterFile::ALL.len()).rfind(|&file| file_start(file) <= number).unwrap_or(0);
    PhysicalRegister::new(RegisterFile::ALL[file], (number - file_start(file)) as u16, 1)
}

const fn file_start(file: usize) -> usize {
    if file == 0 { 0 } else { file_start(file - 1) + RegisterFile::ALL[file - 1].size() as usize }
}

fn listed_whole_wave(function: &Function) -> Set {
    let mut set = Set::default();
    let names = function.info_list("wwmReservedRegs").filter_map(|name| name.strip_prefix('$'));
    names.filter_map(PhysicalRegister::from_name).for_each(|register| set.add(register));
    set
}
