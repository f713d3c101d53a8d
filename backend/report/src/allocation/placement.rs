//! Where each virtual register went, as columns.

use mirscope_amdgpu::RegisterFile;
use mirscope_mir::{Function, VirtualId};
use mirscope_passes::regalloc::{Allocation, Arrival, Cause, Location, Refuge, Share, Stay};
use schemars::JsonSchema;
use serde::Serialize;

use crate::chart::numbering::Numbering;

/// Register `r` owns the stays `first_stay[r]..first_stay[r + 1]`, which are in the order of their
/// starts. Instructions are the result's, counted from 0 without `DBG_*`. Point `2i` is just before
/// instruction `i`, and `2i + 1` just after it.
#[derive(Default, Serialize, JsonSchema)]
pub struct Placement {
    /// The input's virtual registers, and then those that were added for PHIs, ties and halves.
    pub name: Vec<String>,
    /// In lanes of 32 bits.
    pub width: Vec<u8>,
    pub first_stay: Vec<u32>,
    pub stays: Stays,
    pub guests: Vec<Guest>,
    /// In the order of their instructions.
    pub spills: Vec<Spill>,
}

/// `count` lanes from `lane` up are in one place from the point `start` up to `end`.
#[derive(Default, Serialize, JsonSchema)]
pub struct Stays {
    pub lane: Vec<u8>,
    pub count: Vec<u8>,
    pub start: Vec<u32>,
    pub end: Vec<u32>,
    pub place: Vec<Place>,
    /// The first register, the stack object, the slot among VGPR lanes, or the constant.
    pub number: Vec<i32>,
    pub arrival: Vec<Arrival>,
    /// Why it is out of its own file, and the instruction at which there was no room for it.
    pub reason: Vec<Option<(Cause, u32)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Vgpr,
    Agpr,
    Sgpr,
    Vcc,
    Scratch,
    /// An SGPR in a lane of a VGPR.
    VgprLane,
    /// Nowhere: it is made again before its next use.
    Constant,
    /// Nowhere: it is computed again before its next use.
    Recomputed,
}

/// A register that has no stays, as it is a part of `host` from `lane` up.
#[derive(Serialize, JsonSchema)]
pub struct Guest {
    pub register: u32,
    pub host: u32,
    pub lane: u8,
    pub share: Share,
}

/// Lanes of a register that left their file for one reason.
#[derive(Serialize, JsonSchema)]
pub struct Spill {
    pub register: u32,
    pub lanes: u32,
    pub refuge: Refuge,
    pub cause: Cause,
    /// The first instruction at which there was no room for them.
    pub instruction: u32,
}

impl Placement {
    pub(super) fn new(allocation: &Allocation, result: &Function) -> Self {
        let (Allocation { lowered, explanation, .. }, numbering) =
            (allocation, Numbering::new(result));
        let mut table = Self { first_stay: vec![0], ..Self::default() };
        let mut groups = explanation.stays.chunk_by(|a, b| a.register == b.register).peekable();
        for id in (0..lowered.virtuals().len() as u32).map(VirtualId) {
            table.name.push(lowered.virtual_name(id));
            table.width.push(lowered.virtual_register(id).bits().map_or(1, |bits| bits.div_ceil(32)) as u8);
            let mut own =
                groups.next_if(|group| group[0].register == id).unwrap_or_default().to_vec();
            own.sort_by_key(|stay| (stay.start, stay.lane));
            own.chunk_by(are_side_by_side).for_each(|lanes| table.stays.push(lanes, &numbering));
            table.first_stay.push(table.stays.lane.len() as u32);
        }
        let guests = explanation.guests.iter();
        table.guests = guests
            .map(|it| Guest {
                register: it.register.0,
                host: it.host.0,
                lane: it.lane,
                share: it.share,
            })
            .collect();
        let spills = explanation.spills.iter().map(|spill| Spill {
            register: spill.register.0,
            lanes: spill.lanes.count_ones(),
            refuge: spill.refuge,
            cause: spill.cause,
            instruction: numbering.nearest(spill.instruction as usize).unwrap_or(0),
        });
        table.spills = spills.collect();
        table
    }

    pub fn memory_estimate(&self) -> usize {
        48 * self.name.len() + 28 * self.stays.lane.len() + size_of_val(&self.spills[..])
    }
}

impl Stays {
    fn push(&mut self, lanes: &[Stay], numbering: &Numbering) {
        let stay = lanes[0];
        let (place, number) = match stay.location {
            Location::Register(RegisterFile::Vgpr, number) => (Place::Vgpr, number.into()),
            Location::Register(RegisterFile::Agpr, number) => (Place::Agpr, number.into()),
            Location::Register(RegisterFile::Sgpr, number) => (Place::Sgpr, number.into()),
            Location::Register(_, number) => (Place::Vcc, number.into()),
            Location::Scratch(slot) => (Place::Scratch, slot as i32),
            Location::VgprLane(slot) => (Place::VgprLane, slot as i32),
            Location::Constant(value) => (Place::Constant, value),
            Location::Recomputed => (Place::Recomputed, 0),
        };
        self.lane.push(stay.lane);
        self.count.push(lanes.len() as u8);
        self.start.push(numbering.point(stay.start));
        self.end.push(numbering.point(stay.end));
        self.place.push(place);
        self.number.push(number);
        self.arrival.push(stay.arrival);
        self.reason.push(
            stay.reason
                .and_then(|(cause, index)| Some((cause, numbering.nearest(index as usize)?))),
        );
    }
}

fn are_side_by_side(low: &Stay, high: &Stay) -> bool {
    let Location::Register(file, number) = low.location else { return false };
    *high == Stay { lane: low.lane + 1, location: Location::Register(file, number + 1), ..*low }
}
