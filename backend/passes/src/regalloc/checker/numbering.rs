//! Numbers the input's lanes and the output's places.
//!
//! Both are 32 bits wide, or 16 in a function that names halves. Physical registers come first in
//! both numberings, so a register has the same number as a lane and as a place.

use std::ops::Range;

use mirscope_amdgpu::PhysicalRegister;
use mirscope_mir::{Function, Instruction, Register, RegisterOperand, StackSlot, VirtualId};
use rustc_hash::FxHashMap;

use super::Case;
use super::registers::{REGISTER_COUNT, Registers, numbers, register_at};
use super::shapes::{is_vector, is_vector_file};

/// A piece of a value that the input speaks of.
pub type Lane = u32;
/// Where the output has a piece of a value, or how it makes one.
pub type Place = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PlaceKind {
    Register(PhysicalRegister),
    /// Nowhere, which will only do for a lane that is undefined.
    Lost,
    Scratch {
        slot: StackSlot,
        part: u32,
    },
    /// One thread's part of the VGPR with this number, which holds a spilled SGPR.
    Thread {
        vgpr: usize,
        part: u32,
    },
    Constant(u32),
    /// What the input's instruction would give `lane`, from the values that its sources have now.
    Result {
        instruction: u32,
        lane: Lane,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneKind {
    Register(PhysicalRegister),
    /// What the register held when the function was entered.
    Initial(PhysicalRegister),
    Virtual(VirtualId),
    Constant(u32),
}

pub struct Numbering {
    /// How many lanes a 32-bit register has.
    pub parts: u32,
    /// The first lane of each virtual register, and then the first constant.
    starts: Vec<Lane>,
    constants: Vec<u32>,
    constant_lanes: FxHashMap<u32, Lane>,
    /// Those after the registers.
    kinds: Vec<PlaceKind>,
    places: FxHashMap<PlaceKind, Place>,
}

impl Numbering {
    pub fn new(case: &Case) -> Self {
        let is_half = |(_, operand): (usize, &RegisterOperand)| {
            operand.as_physical().is_some_and(|register| register.bits() == 16)
                || operand.sub_register.is_some_and(|part| part.bits() == 16)
        };
        let names_half = |function: &Function| {
            function.instructions().iter().flat_map(Instruction::registers).any(is_half)
        };
        let parts = if names_half(case.input) || names_half(case.output) { 2 } else { 1 };
        let mut starts = vec![2 * REGISTER_COUNT as u32 * parts];
        for register in case.input.virtuals() {
            let bits = register.class().map_or(0, |class| class.bits());
            starts.push(starts[starts.len() - 1] + (bits * parts).div_ceil(32));
        }
        Self {
            parts,
            starts,
            constants: Vec::new(),
            constant_lanes: FxHashMap::default(),
            kinds: vec![PlaceKind::Lost],
            places: FxHashMap::default(),
        }
    }

    pub fn lane_count(&self) -> usize {
        self.first_constant() as usize + self.constants.len()
    }

    pub fn place_count(&self) -> usize {
        self.lost() as usize + self.kinds.len()
    }

    /// The first place that is no register.
    pub fn lost(&self) -> Place {
        REGISTER_COUNT as u32 * self.parts
    }

    pub fn first_constant(&self) -> Lane {
        self.starts[self.starts.len() - 1]
    }

    /// Its lanes, which are also its places.
    pub fn register(&self, register: PhysicalRegister) -> Range<u32> {
        let half = u32::from(register.halves().start % 2);
        let start = numbers(register).start as u32 * self.parts + half * (self.parts - 1);
        start..start + (register.bits() * self.parts).div_ceil(32)
    }

    pub fn initial(&self, register: PhysicalRegister) -> Range<Lane> {
        let lanes = self.register(register);
        self.lost() + lanes.start..self.lost() + lanes.end
    }

    pub fn whole(&self, id: VirtualId) -> Range<Lane> {
        self.starts[id.index()]..self.starts[id.index() + 1]
    }

    pub fn operand(&self, operand: &RegisterOperand, registers: &Registers) -> Range<u32> {
        let Register::Virtual(id) = operand.register else {
            return registers.touched(operand).map_or(0..0, |register| self.register(register));
        };
        let whole = self.whole(id);
        let Some(part) = operand.sub_register else { return whole };
        let start = whole.start + part.lanes().trailing_zeros() * self.parts / 2;
        start.min(whole.end)..whole.end.min(start + (part.bits() * self.parts).div_ceil(32))
    }

    /// The piece of `value` that goes to the lane at `offset`.
    pub fn piece(&self, value: i64, offset: u32) -> u32 {
        let bits = 32 / self.parts;
        (value >> (bits * offset).min(63)) as u32 & (u32::MAX >> (32 - bits))
    }

    pub fn constant_lane(&mut self, value: u32) -> Lane {
        let next = self.lane_count() as Lane;
        *self.constant_lanes.entry(value).or_insert_with(|| {
            self.constants.push(value);
            next
        })
    }

    pub fn place(&mut self, kind: PlaceKind) -> Place {
        let next = self.place_count() as Place;
        *self.places.entry(kind).or_insert_with(|| {
            self.kinds.push(kind);
            next
        })
    }

    pub fn place_kind(&self, place: Place) -> PlaceKind {
        match place.checked_sub(self.lost()) {
            Some(index) => self.kinds[index as usize],
            None => PlaceKind::Register(register_at((place / self.parts) as usize)),
        }
    }

    pub fn lane_kind(&self, lane: Lane) -> LaneKind {
        let register = |lane: Lane| register_at((lane / self.parts) as usize);
        if let Some(index) = lane.checked_sub(self.first_constant()) {
            LaneKind::Constant(self.constants[index as usize])
        } else if lane >= self.starts[0] {
            let id = self.starts.partition_point(|&start| start <= lane) - 1;
            LaneKind::Virtual(VirtualId(id as u32))
        } else if lane >= self.lost() {
            LaneKind::Initial(register(lane - self.lost()))
        } else {
            LaneKind::Register(register(lane))
        }
    }

    pub fn is_vector_lane(&self, input: &Function, lane: Lane) -> bool {
        match self.lane_kind(lane) {
            LaneKind::Register(register) => is_vector_file(register.file()),
            LaneKind::Virtual(id) => is_vector(input, id.into()),
            LaneKind::Initial(_) | LaneKind::Constant(_) => false,
        }
    }

    pub fn describe(&self, input: &Function, lane: Lane) -> String {
        match self.lane_kind(lane) {
            LaneKind::Register(register) => format!("the input's ${register}"),
            LaneKind::Initial(register) => format!("the caller's ${register}"),
            LaneKind::Constant(value) => format!("the constant {value}"),
            LaneKind::Virtual(id) if self.whole(id).len() as u32 <= self.parts => {
                input.virtual_name(id)
            }
            LaneKind::Virtual(id) => {
                let index = (lane - self.whole(id).start) / self.parts;
                format!("{}.sub{index}", input.virtual_name(id))
            }
        }
    }
}
