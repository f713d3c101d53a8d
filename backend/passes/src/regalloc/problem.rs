//! What one round of allocation has to place, free of MIR's details.

use mirscope_amdgpu::RegisterFile;
use mirscope_analysis::Groups;
use mirscope_mir::VirtualId;

use super::register_set::RegisterSet;
use super::timeline::{Slot, Step, Timeline};
use crate::Interrupt;

/// The registers that one round places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Scalar,
    WholeWave,
    Vector,
}

pub struct Problem<'a> {
    pub family: Family,
    pub timeline: &'a Timeline,
    pub interrupt: &'a Interrupt,
    /// For each step, whether code may be inserted before it.
    pub open: &'a [bool],
    /// The steps, in order, across which a lane must keep one home.
    pub unstructured: &'a [Step],
    pub lanes: Vec<Lane>,
    /// For each lane, in the order of the steps.
    pub accesses: Groups<Access>,
    /// In the order of the steps.
    pub operands: Vec<Operand>,
    /// The sets that [`Operand::starts`] refers to. The first has all registers.
    pub starts: Vec<RegisterSet>,
    /// The destination and source operands of each copied lane.
    pub copies: Vec<(u32, u32)>,
    /// Operands that may be in either file, but only in the same.
    pub same_file: Vec<(u32, u32)>,
    /// What each call overwrites, in each file.
    pub clobbers: Vec<(Slot, [RegisterSet; 2])>,
    /// The instructions whose work the round takes over, in order.
    pub replaced: Vec<u32>,
    /// The result operands of the instructions that could run again anywhere. Their operands are
    /// single lanes of this family.
    pub repeatable: Vec<u32>,
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In an SGPR in the scalar round, and otherwise in a VGPR.
    Main,
    Accumulator,
    /// In no register: spilled, or a constant that is made again when needed.
    Away,
}

/// The register files that something may be in, by [`Place`].
pub type Files = [bool; 2];

/// One 32-bit part of a register.
#[derive(Clone, Copy)]
pub struct Lane {
    pub owner: Owner,
    /// The file that its class suggests.
    pub home: Place,
    pub files: Files,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Virtual(VirtualId, u8),
    Physical(u16),
}

/// Lanes that an instruction names together, so that they need consecutive registers.
#[derive(Clone, Copy)]
pub struct Operand {
    pub step: Step,
    /// The index of its instruction, and its own among that instruction's operands.
    pub instruction: u32,
    pub index: u16,
    /// The place of its first lane in the list of all operands' lanes.
    pub position: u32,
    pub width: u8,
    pub files: Files,
    /// The registers at which it may start.
    pub starts: u16,
}

/// What one operand does to one lane.
#[derive(Clone, Copy)]
pub struct Access {
    pub step: Step,
    /// Its place in the list of all operands' lanes. None if the instruction does not name the
    /// lane, and only leaves it undefined.
    pub position: Option<u32>,
    /// The halves that are read, and those whose old contents are lost.
    pub reads: u8,
    pub ends: u8,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    Write,
    /// A write that may come before the instruction has read its operands.
    EarlyWrite,
    Constant(i32),
}

impl Family {
    pub fn file(self, place: Place) -> Option<RegisterFile> {
        match (self, place) {
            (Self::Scalar, Place::Main) => Some(RegisterFile::Sgpr),
            (Self::Scalar, _) | (_, Place::Away) => None,
            (_, Place::Main) => Some(RegisterFile::Vgpr),
            (_, Place::Accumulator) => Some(RegisterFile::Agpr),
        }
    }
}

impl Place {
    pub const FILES: [Self; 2] = [Self::Main, Self::Accumulator];

    pub fn of(file: RegisterFile) -> Self {
        if file == RegisterFile::Agpr { Self::Accumulator } else { Self::Main }
    }

    pub fn other_file(self) -> Self {
        if self == Self::Main { Self::Accumulator } else { Self::Main }
    }
}

impl Operand {
    pub fn positions(&self) -> std::ops::Range<usize> {
        self.position as usize..self.position as usize + usize::from(self.width)
    }
}
