//! The things that have lifetimes: virtual registers, 32-bit physical registers and spill slots.

use mirscope_amdgpu::{
    Lanes, PhysicalRegister, RegisterFile, WaveSize, count_registers, lowest_lanes,
};
use mirscope_mir::{Bank, Constraint, Function, StackSlot, Target, VirtualId, VirtualRegister};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Access;

/// An index into a function's [`Variables`]. A virtual register's is the same as its `VirtualId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<VirtualId> for VariableId {
    fn from(id: VirtualId) -> Self {
        Self(id.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Virtual(VirtualId),
    /// One 32-bit register. An operand that names a tuple accesses several.
    Physical(PhysicalRegister),
    Stack(StackSlot),
}

/// Where a variable can be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    Sgpr,
    /// In VGPRs only.
    Vgpr,
    /// In AGPRs only.
    Agpr,
    /// In VGPRs or AGPRs: an `av_*` class.
    Either,
    /// A generic register without a bank, or another target's.
    Unassigned,
    /// `vcc`, `scc` or `m0`.
    Special,
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub storage: Storage,
    /// Its size in 32-bit registers. Each register of another target counts as 1.
    pub registers: u32,
    /// All of its lanes.
    pub lanes: Lanes,
}

impl Shape {
    /// How many 32-bit registers `lanes` of it take.
    pub fn count(self, lanes: Lanes) -> u32 {
        // A generic type can be wider than lanes reach, but it has no parts.
        if lanes == self.lanes { self.registers } else { count_registers(lanes) }
    }

    pub(crate) fn is_written_in_parts(self, accesses: &[Access]) -> bool {
        accesses.iter().any(|access| access.is_write() && access.lanes != self.lanes)
    }

    fn new(storage: Storage, bits: u32) -> Self {
        let bits = bits.max(1);
        Self { storage, registers: bits.div_ceil(32), lanes: lowest_lanes(bits.div_ceil(16)) }
    }
}

/// The variables of one function: its virtual registers, every physical register, its stack.
#[derive(Clone, Debug)]
pub struct Variables {
    virtuals: Vec<Shape>,
    stack: Vec<(StackSlot, Shape)>,
}

/// Where each file starts among the physical variables, and then where they end.
const FILE_STARTS: [u32; RegisterFile::ALL.len() + 1] = {
    let mut starts = [0; RegisterFile::ALL.len() + 1];
    let mut file = 0;
    while file < RegisterFile::ALL.len() {
        starts[file + 1] = starts[file] + RegisterFile::ALL[file].size() as u32;
        file += 1;
    }
    starts
};

pub(crate) const PHYSICAL_COUNT: usize = FILE_STARTS[RegisterFile::ALL.len()] as usize;

/// The places of the 32-bit parts of `register` among all physical registers.
pub(crate) fn physical_places(register: PhysicalRegister) -> std::ops::Range<usize> {
    let first = FILE_STARTS[register.file() as usize] as usize + usize::from(register.index());
    first..first + usize::from(register.count())
}

pub(crate) fn physical_at(place: usize) -> PhysicalRegister {
    let file = FILE_STARTS.partition_point(|start| *start as usize <= place) - 1;
    PhysicalRegister::new(RegisterFile::ALL[file], (place as u32 - FILE_STARTS[file]) as u16, 1)
}

impl Variables {
    pub fn new(function: &Function, wave_size: WaveSize) -> Self {
        let shape = |register| match function.target() {
            Target::Other => Shape::new(Storage::Unassigned, 32),
            _ => virtual_shape(register, wave_size),
        };
        let stack = function.stack().iter().map(|object| {
            let bits = u32::try_from(object.bytes.saturating_mul(8)).unwrap_or(u32::MAX);
            (object.slot, Shape::new(Storage::Stack, bits))
        });
        Self { virtuals: function.virtuals().iter().map(shape).collect(), stack: stack.collect() }
    }

    /// All of them, also those that the function never names.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = VariableId> + use<> {
        (0..(self.virtuals.len() + PHYSICAL_COUNT + self.stack.len()) as u32).map(VariableId)
    }

    pub fn get(&self, id: VariableId) -> Variable {
        match id.index().checked_sub(self.virtuals.len()) {
            None => Variable::Virtual(VirtualId(id.0)),
            Some(place) if place < PHYSICAL_COUNT => Variable::Physical(physical_at(place)),
            Some(place) => Variable::Stack(self.stack[place - PHYSICAL_COUNT].0),
        }
    }

    pub fn shape(&self, id: VariableId) -> Shape {
        match self.get(id) {
            Variable::Virtual(id) => self.virtuals[id.index()],
            Variable::Physical(register) => Shape::new(physical_storage(register), 32),
            Variable::Stack(_) => self.stack[id.index() - self.virtuals.len() - PHYSICAL_COUNT].1,
        }
    }

    /// `%12`, `$vgpr3` or `%stack.0`.
    pub fn name(&self, function: &Function, id: VariableId) -> String {
        match self.get(id) {
            Variable::Virtual(id) => function.virtual_name(id),
            Variable::Physical(register) => format!("${register}"),
            Variable::Stack(slot) => slot.to_string(),
        }
    }

    /// The variables of the 32-bit parts of `register`, lowest first.
    pub fn of_physical(
        &self,
        register: PhysicalRegister,
    ) -> impl Iterator<Item = VariableId> + Clone + use<> {
        let first = self.virtuals.len();
        physical_places(register).map(move |place| VariableId((first + place) as u32))
    }

    pub fn of_slot(&self, slot: StackSlot) -> Option<VariableId> {
        let index = self.stack.binary_search_by_key(&slot, |(slot, _)| *slot).ok()?;
        Some(VariableId((self.virtuals.len() + PHYSICAL_COUNT + index) as u32))
    }
}

pub(crate) fn physical_storage(register: PhysicalRegister) -> Storage {
    match register.file() {
        RegisterFile::Sgpr => Storage::Sgpr,
        RegisterFile::Vgpr => Storage::Vgpr,
        RegisterFile::Agpr => Storage::Agpr,
        RegisterFile::Ttmp | RegisterFile::Special => Storage::Special,
    }
}

pub(crate) fn virtual_storage(register: &VirtualRegister) -> Storage {
    match register.constraint {
        Constraint::Class(class) => {
            match (class.allows(RegisterFile::Vgpr), class.allows(RegisterFile::Agpr)) {
                (true, true) => Storage::Either,
                (true, false) => Storage::Vgpr,
                (false, true) => Storage::Agpr,
                (false, false) => Storage::Sgpr,
            }
        }
        Constraint::Bank(Bank::Sgpr | Bank::Vcc) => Storage::Sgpr,
        Constraint::Bank(Bank::Vgpr) => Storage::Vgpr,
        Constraint::Bank(Bank::Agpr) => Storage::Agpr,
        Constraint::Generic | Constraint::Foreign(_) | Constraint::Unknown => Storage::Unassigned,
    }
}

fn virtual_shape(register: &VirtualRegister, wave_size: WaveSize) -> Shape {
    let bits = match register.constraint {
        Constraint::Bank(Bank::Vcc) => wave_size.lanes(),
        _ => register.bits().unwrap_or(32),
    };
    Shape::new(virtual_storage(register), bits)
}
