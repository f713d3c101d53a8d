//! Fingerprints of instructions, made from their shapes and from the flow of values among them.
//!
//! A value is taken to come from the last write in layout order. That ignores control flow, which
//! is good enough for a fingerprint, and leaves no cycles.

use std::ops::Range;

use mirscope_amdgpu::{PhysicalRegister, RegisterFile};
use mirscope_mir::{Function, Instruction, OperandKind, Register, RegisterOperand};

use super::hash;
use super::listing::Listing;
use super::renaming::without_numbering;

pub struct Flow {
    pub opcodes: Vec<u64>,
    /// The opcode and all operands other than registers, blocks and stack slots.
    pub shapes: Vec<u64>,
    /// Sorted by reader.
    edges: Vec<Edge>,
    /// For each instruction, the physical registers that it reads before anything has written them.
    arguments: Vec<u64>,
}

struct Edge {
    writer: u32,
    reader: u32,
    /// Which part of the result goes to which part of which operand.
    port: u32,
}

/// The last write of 32 bits of a register.
#[derive(Clone, Copy)]
struct Write {
    at: u32,
    /// Which 32 bits of the result they were.
    part: u8,
    awaits_reader: bool,
}

/// How much of each instruction goes into a fingerprint.
#[derive(Clone, Copy)]
pub enum Detail {
    Shapes,
    Opcodes,
}

/// For each instruction: what stands for it if it is paired, which is equal on both sides.
pub type Identity<'a> = &'a dyn Fn(usize) -> Option<u64>;

impl Flow {
    pub fn new(listing: &Listing) -> Self {
        let Listing { function, instructions, .. } = listing;
        let opcodes: Vec<_> =
            instructions.iter().map(|it| hash(function.opcode_name(it))).collect();
        let shapes =
            instructions.iter().zip(&opcodes).map(|(it, &opcode)| shape(function, it, opcode));
        let (shapes, mut edges) = (shapes.collect(), Vec::new());
        let mut arguments = vec![0; instructions.len()];

        let units = Units::new(function);
        let mut last_write = vec![None::<Write>; units.count()];
        for (at, instruction) in (0u32..).zip(instructions) {
            let mut link = |write: Write, role: u32, part: u32, previous: &mut Option<u32>| {
                if previous.replace(write.at) != Some(write.at) {
                    let port = role << 16 | part << 8 | u32::from(write.part);
                    edges.push(Edge { writer: write.at, reader: at, port });
                }
            };
            for (position, operand) in instruction.registers().filter(|(_, it)| it.reads()) {
                let mut previous = None;
                for (part, unit) in (0..).zip(units.of(operand)) {
                    if let Some(write) = &mut last_write[unit] {
                        write.awaits_reader = false;
                        link(*write, position as u32, part, &mut previous);
                    } else if operand.as_physical().is_some() {
                        arguments[at as usize] = hash((arguments[at as usize], unit));
                    }
                }
            }
            let defs = instruction.registers().map(|(_, it)| it).filter(|it| it.is_def());
            for operand in defs.filter(|it| !names_whole_tuple(it)) {
                let awaits_reader = !operand.is_dead() && !operand.is_implicit();
                let mut previous = None;
                for (part, unit) in (0..=u8::MAX).zip(units.of(operand)) {
                    // A value whose readers are on another path is known by the write that takes
                    // its place, or else the zeros of an accumulator would all look the same.
                    let replaced = last_write[unit].replace(Write { at, part, awaits_reader });
                    if let Some(write) = replaced.filter(|it| it.awaits_reader && it.at != at) {
                        link(write, u16::MAX.into(), part.into(), &mut previous);
                    }
                }
            }
        }
        Self { opcodes, shapes, edges, arguments }
    }

    /// Each instruction with all that feeds it, back to paired instructions.
    pub fn ancestries(&self, detail: Detail, identity: Identity) -> Vec<u64> {
        let own = self.own(detail);
        let start = |at| identity(at).unwrap_or(own[at] ^ self.arguments[at]);
        let mut prints: Vec<_> = (0..self.shapes.len()).map(start).collect();
        for (writer, reader, port) in self.edges().filter(|edge| identity(edge.1).is_none()) {
            prints[reader] = prints[reader].wrapping_add(hash((prints[writer], port)));
        }
        prints
    }

    /// Each instruction with all that it feeds, on to paired instructions.
    pub fn descents(&self, detail: Detail, identity: Identity) -> Vec<u64> {
        let own = self.own(detail);
        let start = |at| identity(at).unwrap_or(own[at]);
        let mut prints: Vec<_> = (0..self.shapes.len()).map(start).collect();
        for (writer, reader, port) in self.edges().rev().filter(|edge| identity(edge.0).is_none()) {
            prints[writer] = prints[writer].wrapping_add(hash((prints[reader], port)));
        }
        prints
    }

    /// Each instruction's paired writers, in any operand, and its paired readers. 0 means none.
    pub fn neighbours(&self, identity: Identity) -> Vec<[u64; 2]> {
        let mut prints = vec![[0u64; 2]; self.shapes.len()];
        for (writer, reader, port) in self.edges() {
            let (sum, term) = match (identity(writer), identity(reader)) {
                (Some(writer), None) => (&mut prints[reader][0], hash(writer)),
                (None, Some(reader)) => (&mut prints[writer][1], hash((reader, port))),
                _ => continue,
            };
            *sum = sum.wrapping_add(term);
        }
        prints
    }

    /// Each instruction's shape with the opcodes of its writers and readers, paired or not.
    pub fn surroundings(&self) -> Vec<u64> {
        let mut prints = self.shapes.clone();
        for (writer, reader, port) in self.edges() {
            prints[reader] = prints[reader].wrapping_add(hash((self.opcodes[writer], port)));
            prints[writer] = prints[writer].wrapping_add(hash((self.opcodes[reader], !port)));
        }
        prints
    }

    fn own(&self, detail: Detail) -> &[u64] {
        match detail {
            Detail::Shapes => &self.shapes,
            Detail::Opcodes => &self.opcodes,
        }
    }

    fn edges(&self) -> impl DoubleEndedIterator<Item = (usize, usize, u32)> {
        self.edges.iter().map(|edge| (edge.writer as usize, edge.reader as usize, edge.port))
    }
}

fn shape(function: &Function, instruction: &Instruction, opcode: u64) -> u64 {
    let operands = instruction.explicit_operands().iter().enumerate();
    operands.fold(opcode, |so_far, (position, operand)| {
        let term = match operand.kind {
            OperandKind::Register(_) | OperandKind::Block(_) | OperandKind::Stack(_) => {
                return so_far;
            }
            OperandKind::Immediate(value) => value as u64,
            _ => without_numbering(function.text(operand.span)).fold(0, |a, b| hash((a, b))),
        };
        hash((so_far, position, term))
    })
}

/// An allocator adds such a def to say that a tuple is live. It writes nothing.
fn names_whole_tuple(operand: &RegisterOperand) -> bool {
    operand.is_implicit()
        && operand.as_physical().is_some_and(|it| it.file() != RegisterFile::Special)
}

/// Numbers every 32 bits of every register: the physical ones, and then the virtual.
struct Units {
    starts: Vec<usize>,
}

impl Units {
    fn new(function: &Function) -> Self {
        let physical = RegisterFile::ALL.into_iter().map(|file| usize::from(file.size()));
        let widths = function.virtuals().iter().map(|it| it.bits().unwrap_or(0).div_ceil(32));
        let mut starts = vec![0];
        for width in physical.chain(widths.map(|width| width.clamp(1, 32) as usize)) {
            starts.push(starts[starts.len() - 1] + width);
        }
        Self { starts }
    }

    fn count(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    fn of(&self, operand: &RegisterOperand) -> Range<usize> {
        let (owner, first, count) = match operand.register {
            // Nearly everything reads these, so they tell nothing apart.
            Register::Physical(register)
                if register.overlaps(PhysicalRegister::EXEC)
                    || register == PhysicalRegister::MODE =>
            {
                return 0..0;
            }
            Register::Physical(it) => (it.file() as usize, it.index(), it.count()),
            Register::Virtual(id) => {
                let part = operand.sub_register.map_or((0, 32), |it| (it.index(), it.count()));
                (RegisterFile::ALL.len() + id.index(), part.0.into(), part.1)
            }
            Register::None | Register::Foreign => return 0..0,
        };
        let start = self.starts[owner] + usize::from(first);
        start..(start + usize::from(count)).min(self.starts[owner + 1])
    }
}
