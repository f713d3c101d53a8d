//! Which registers of one file are taken at each slot.

use super::register_set::{MOST_REGISTERS, RegisterSet};
use super::timeline::{Interval, Slot};

const CHUNK: u32 = u64::BITS;

/// How many chunks [`Board::soonest_taken`] looks ahead. Beyond them all registers tie.
const LOOK_AHEAD: usize = 64;

/// Time is cut into chunks of 64 slots, so that a long interval costs a step for each chunk.
pub struct Board {
    chunks: Vec<Chunk>,
}

#[derive(Clone, Default)]
struct Chunk {
    /// The registers that are taken at some slot of the chunk, and those taken at all of them.
    some: RegisterSet,
    all: RegisterSet,
    /// For each register a bit for each slot. Empty until a register is taken.
    slots: Vec<u64>,
}

impl Board {
    pub fn new(slots: Slot) -> Self {
        Self { chunks: vec![Chunk::default(); slots.div_ceil(CHUNK) as usize] }
    }

    pub fn set(&mut self, register: u16, interval: Interval, taken: bool) {
        for (index, bits) in chunks_of(interval) {
            let chunk = &mut self.chunks[index];
            chunk.slots.resize(MOST_REGISTERS.into(), 0);
            let word = &mut chunk.slots[usize::from(register)];
            *word = if taken { *word | bits } else { *word & !bits };
            chunk.some.set(register, *word != 0);
            chunk.all.set(register, *word == u64::MAX);
        }
    }

    /// Those of `candidates` that are free throughout `interval`.
    pub fn free(&self, mut candidates: RegisterSet, interval: Interval) -> RegisterSet {
        for (index, bits) in chunks_of(interval) {
            let chunk = &self.chunks[index];
            candidates &= !if bits == u64::MAX { chunk.some } else { chunk.all };
        }
        for (index, bits) in chunks_of(interval).filter(|&(_, bits)| bits != u64::MAX) {
            let chunk = &self.chunks[index];
            for register in (candidates & chunk.some).iter() {
                if chunk.slots[usize::from(register)] & bits != 0 {
                    candidates.set(register, false);
                }
            }
        }
        candidates
    }

    /// The slot up to which one of `candidates` stays free from the start of `interval`.
    pub fn longest_run(&self, mut candidates: RegisterSet, interval: Interval) -> Slot {
        for (index, bits) in chunks_of(interval) {
            let chunk = &self.chunks[index];
            let mut longest = bits.trailing_zeros();
            for register in (candidates & chunk.some).iter() {
                let taken = chunk.slots[usize::from(register)] & bits;
                if taken != 0 {
                    candidates.set(register, false);
                    longest = longest.max(taken.trailing_zeros());
                }
            }
            if candidates.is_empty() {
                return index as u32 * CHUNK + longest;
            }
        }
        interval.end
    }

    /// The one of `candidates` that is taken again soonest from `slot` on. Choosing it leaves the
    /// long free runs to values that need them.
    pub fn soonest_taken(&self, candidates: RegisterSet, slot: Slot) -> Option<u16> {
        let rest = Interval { start: slot, end: self.chunks.len() as u32 * CHUNK };
        let soonest = chunks_of(rest).take(LOOK_AHEAD).find_map(|(index, bits)| {
            let chunk = &self.chunks[index];
            let taken = (candidates & chunk.some).iter();
            let waits = taken.map(|r| ((chunk.slots[usize::from(r)] & bits).trailing_zeros(), r));
            waits.min().filter(|&(wait, _)| wait < CHUNK)
        });
        soonest.map(|(_, register)| register).or(candidates.first())
    }
}

/// The chunks that `interval` touches, each with the slots that it covers there.
fn chunks_of(interval: Interval) -> impl Iterator<Item = (usize, u64)> {
    let Interval { start, end } = interval;
    let last = if start < end { end.div_ceil(CHUNK) } else { 0 };
    (start / CHUNK..last).map(move |index| {
        let below = start.saturating_sub(index * CHUNK);
        let above = ((index + 1) * CHUNK).saturating_sub(end);
        (index as usize, (u64::MAX << below) & (u64::MAX >> above))
    })
}
