//! What an allocation did and why.

use mirscope_amdgpu::{RegisterCounts, RegisterFile};
use mirscope_analysis::Point;
use mirscope_mir::VirtualId;
use schemars::JsonSchema;
use serde::Serialize;

/// Registers are those of [`super::Allocation::lowered`]. Points and instructions are the result's.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The limits that it worked within.
    pub limits: RegisterCounts,
    /// An estimate of the spill traffic that these limits make unavoidable.
    pub spill_floor: u64,
    /// Where each lane of each virtual register is over time, by register, lane and time.
    pub stays: Vec<Stay>,
    /// The registers that have no stays of their own.
    pub guests: Vec<Guest>,
    /// Each value that had to leave its file, in the order of the instructions to blame.
    pub spills: Vec<Spill>,
}

/// One 32-bit lane in one place, from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    pub register: VirtualId,
    pub lane: u8,
    pub start: Point,
    pub end: Point,
    pub location: Location,
    pub arrival: Arrival,
    /// Why it is not in its own file, and the instruction at which there was no room for it.
    pub reason: Option<(Cause, u32)>,
}

/// A register that is a part of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guest {
    pub register: VirtualId,
    pub host: VirtualId,
    /// The lane of the host at which it starts.
    pub lane: u8,
    pub share: Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Share {
    /// The two are the sides of a copy, and have the same lanes while both are live.
    Copy,
    /// It has 16 bits, and another such value has the other half of the host.
    LowHalf,
    HighHalf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// The two halves of `vcc` are numbers 0 and 1 of the special file.
    Register(RegisterFile, u16),
    /// In scratch memory, in the stack object of this number.
    Scratch(u32),
    /// A slot for an SGPR in the lanes of a VGPR, numbered from 0.
    VgprLane(u32),
    /// Nowhere, as it is a constant that is made again before its next use.
    Constant(i32),
    /// Nowhere, as it is computed again before its next use from values that are still live.
    Recomputed,
}

/// How a lane came to be where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    /// It is defined here, or live into the block.
    Start,
    /// It moves from one register to another.
    Split,
    /// It is stored.
    Spill,
    /// It gives up its register without a store: it was stored before, or will be made again.
    Release,
    Reload,
    /// It is made again, as a constant or from its sources.
    Remake,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spill {
    pub register: VirtualId,
    /// A bit for each of its 32-bit lanes that went.
    pub lanes: u32,
    pub refuge: Refuge,
    pub cause: Cause,
    /// The first instruction at which there was no room for it, and its line in the input.
    pub instruction: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Refuge {
    Scratch,
    VgprLane,
    /// An AGPR for a VGPR value, or the other way round.
    OtherFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// More was live than all the files that could hold it have registers.
    Peak,
    /// Its own file was full, though the other had room.
    FullClass,
    /// Registers were free, but not aligned, adjacent or for long enough.
    Fragmentation,
}

impl Explanation {
    /// Follows a later pass that put one new instruction before each of the sorted `indices`.
    pub(crate) fn make_room(&mut self, indices: &[usize]) {
        let added = |index: usize| indices.partition_point(|&before| before <= index) as u32;
        for stay in &mut self.stays {
            for point in [&mut stay.start, &mut stay.end] {
                // What lies before an instruction also lies before its new neighbours.
                let last_passed = (point.0 as usize).checked_sub(1).map(|point| point / 2);
                point.0 += 2 * last_passed.map_or(0, added);
            }
            stay.reason.iter_mut().for_each(|(_, index)| *index += added(*index as usize));
        }
        for spill in &mut self.spills {
            spill.instruction += added(spill.instruction as usize);
        }
    }
}
