//! Sets of register numbers within one file.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use mirscope_amdgpu::{PhysicalRegister, RegisterFile};

/// No file has more registers that an instruction can name directly.
pub const MOST_REGISTERS: u16 = 256;

/// As in the hardware's encoding, `vcc` counts as the two SGPRs after the last.
pub const VCC: u16 = RegisterFile::Sgpr.size();

/// The `count` registers of `file` from number `first` up.
pub fn register_at(file: RegisterFile, first: u16, count: u8) -> PhysicalRegister {
    match first.checked_sub(VCC).filter(|_| file == RegisterFile::Sgpr) {
        Some(part) => PhysicalRegister::new(
            RegisterFile::Special,
            PhysicalRegister::VCC.index() + part,
            count,
        ),
        None => PhysicalRegister::new(file, first, count),
    }
}

/// The file and the first number of `register`, if allocation could hand it out.
pub fn number_of(register: PhysicalRegister) -> Option<(RegisterFile, u16)> {
    if PhysicalRegister::VCC.contains(register) {
        return Some((RegisterFile::Sgpr, VCC + register.index() - PhysicalRegister::VCC.index()));
    }
    let is_numbered =
        register.file() <= RegisterFile::Agpr && register.indices().end <= MOST_REGISTERS;
    is_numbered.then_some((register.file(), register.index()))
}

/// The aligned 64-bit register that two 32-bit ones make, if they do.
pub fn pair(low: PhysicalRegister, high: PhysicalRegister) -> Option<PhysicalRegister> {
    let is_pair = low.bits() == 32
        && low.index().is_multiple_of(2)
        && high == PhysicalRegister::new(low.file(), low.index() + 1, 1);
    is_pair.then(|| PhysicalRegister::new(low.file(), low.index(), 2))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet([u128; 2]);

impl RegisterSet {
    pub const EMPTY: Self = Self([0; 2]);
    pub const ALL: Self = Self([u128::MAX; 2]);

    pub fn below(limit: u32) -> Self {
        Self::ALL.shifted(limit.min(MOST_REGISTERS.into()) as i32 - i32::from(MOST_REGISTERS))
    }

    pub fn contains(self, register: u16) -> bool {
        self.0
            .get(usize::from(register / 128))
            .is_some_and(|half| half >> (register % 128) & 1 == 1)
    }

    pub fn set(&mut self, register: u16, present: bool) {
        if let Some(half) = self.0.get_mut(usize::from(register / 128)) {
            *half = *half & !(1 << (register % 128)) | u128::from(present) << (register % 128);
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn len(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones()
    }

    pub fn first(self) -> Option<u16> {
        match self.0 {
            [0, 0] => None,
            [0, high] => Some(128 + high.trailing_zeros() as u16),
            [low, _] => Some(low.trailing_zeros() as u16),
        }
    }

    pub fn iter(mut self) -> impl Iterator<Item = u16> {
        std::iter::from_fn(move || {
            let register = self.first()?;
            let half = &mut self.0[usize::from(register / 128)];
            *half &= *half - 1;
            Some(register)
        })
    }

    /// Adds `distance` to every member, and drops those that leave the file.
    pub fn shifted(self, distance: i32) -> Self {
        let [low, high] = self.0;
        match distance {
            0 => self,
            1..128 => Self([low << distance, high << distance | low >> (128 - distance)]),
            128..256 => Self([0, low << (distance - 128)]),
            -127..0 => Self([low >> -distance | high << (128 + distance), high >> -distance]),
            -255..-127 => Self([high >> (-distance - 128), 0]),
            _ => Self::EMPTY,
        }
    }

    /// Those that are also in `wanted`, unless there are none.
    pub fn preferring(self, wanted: Self) -> Self {
        if (self & wanted).is_empty() { self } else { self & wanted }
    }
}

impl FromIterator<u16> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = u16>>(registers: I) -> Self {
        let mut set = Self::EMPTY;
        registers.into_iter().for_each(|register| set.set(register, true));
        set
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Not for RegisterSet {
    type Output = Self;

    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

impl BitAndAssign for RegisterSet {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifting_adds_to_every_member() {
        let members = [0, 1, 63, 127, 128, 200, 255];
        for distance in -300..300 {
            let moved = members.iter().filter_map(|&m| u16::try_from(i32::from(m) + distance).ok());
            let expected: Vec<u16> = moved.filter(|&member| member < MOST_REGISTERS).collect();
            let shifted = RegisterSet::from_iter(members).shifted(distance);
            assert_eq!(shifted.iter().collect::<Vec<_>>(), expected, "by {distance}");
        }
    }
}
