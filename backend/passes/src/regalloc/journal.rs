//! Notes what each round decides, and makes the [`Explanation`] of it once the code is written.

use mirscope_amdgpu::{PhysicalRegister, RegisterCounts, RegisterFile};
use mirscope_analysis::{Groups, Point};
use mirscope_mir::VirtualId;

use super::explanation::{
    Arrival, Cause, Explanation, Guest, Location, Refuge, Share, Spill, Stay,
};
use super::floor::spill_floor;
use super::gather::Input;
use super::graph::{Content, Graph, NodeId, Writes};
use super::machine::Machine;
use super::problem::{Owner, Place};
use super::register_set::{number_of, register_at};
use super::remarks::line_of;
use super::rewrite::Landmarks;
use super::round::Solution;
use super::timeline::{Interval, Slot};
use super::transfers::Spot;

#[derive(Default)]
pub struct Journal {
    limits: RegisterCounts,
    spill_floor: u64,
    entries: Vec<Entry>,
    /// Of all rounds so far.
    move_count: u32,
}

/// A [`Stay`] in terms of the input.
#[derive(Clone, Copy)]
struct Entry {
    register: VirtualId,
    lane: u8,
    interval: Interval,
    location: Location,
    /// Whether it starts with a value of its own, and not with that of the entry before.
    is_new: bool,
    /// The move that brings it here.
    moved_by: Option<u32>,
    cause: Option<(Cause, Slot)>,
}

impl Journal {
    pub fn add(&mut self, solution: &Solution) {
        let (graph, problem) = (&solution.graph, solution.graph.problem);
        let mut entries: Vec<Entry> = Vec::new();
        for (id, node) in graph.ids().zip(&graph.nodes) {
            let Owner::Virtual(register, lane) = problem.lanes[node.lane as usize].owner else {
                continue;
            };
            let Some(location) = location(solution, id) else { continue };
            for &interval in &node.intervals {
                let step = interval.start / 2;
                let is_new =
                    node.writes == Writes::Anew || problem.timeline.block_at(step).entry == step;
                let cause = node.cause;
                let entry =
                    Entry { register, lane, interval, location, is_new, moved_by: None, cause };
                if !entries.last_mut().is_some_and(|last| last.absorb(&entry)) {
                    entries.push(entry);
                }
            }
        }
        entries.sort_by_key(|entry| (entry.register, entry.lane, entry.interval.start));
        entries.dedup_by(|next, entry| entry.absorb(next));

        let by_step: Vec<_> =
            (0..).zip(&solution.moves).map(|(index, it)| (it.step, index)).collect();
        let moves_at = Groups::new(problem.timeline.steps() as usize, &by_step);
        for entry in &mut entries {
            problem.interrupt.poll();
            let step = entry.interval.start / 2;
            // Where an instruction of the input writes it, a move brings an operand of that.
            let is_moved = !entry.is_new
                || problem
                    .replaced
                    .binary_search(&problem.timeline.instruction_at(2 * step))
                    .is_ok();
            let Some(spot) = entry.spot().filter(|_| is_moved) else { continue };
            let writes = |&&index: &&u32| {
                let each = solution.moves[index as usize];
                each.to == spot || (each.swaps && each.from == spot)
            };
            let writer = moves_at.get(step as usize).iter().rfind(writes);
            entry.moved_by = writer.map(|index| self.move_count + index);
        }
        self.move_count += solution.moves.len() as u32;
        self.entries.append(&mut entries);
    }

    /// `graph` has the vector lanes as they were before any of them was spilled.
    pub fn add_budget(&mut self, graph: &Graph, machine: &Machine, [vgpr, agpr]: [u32; 2]) {
        self.limits = RegisterCounts { sgpr: machine.limits.sgpr, vgpr, agpr };
        self.spill_floor =
            spill_floor(graph, machine.supply(RegisterFile::Vgpr, [vgpr, agpr]).allowed);
    }

    pub fn finish(mut self, input: Input, landmarks: &Landmarks) -> Explanation {
        self.entries.sort_by_key(|entry| entry.register);
        let ids = (0..input.function.virtuals().len() as u32).map(VirtualId);
        let guests = ids.filter_map(|register| {
            let (host, lane) = input.aliases.host(register);
            (host != register).then_some(Guest { register, host, lane, share: Share::Copy })
        });
        Explanation {
            limits: self.limits,
            spill_floor: self.spill_floor,
            stays: self.stays(landmarks),
            guests: guests.collect(),
            spills: self.spills(input, landmarks),
        }
    }

    fn stays(&self, landmarks: &Landmarks) -> Vec<Stay> {
        let start_of = |entry: &Entry| match entry.moved_by {
            Some(index) => Point::after(landmarks.moves[index as usize] as usize),
            None => landmarks.points[entry.interval.start as usize],
        };
        let mut stays = Vec::with_capacity(self.entries.len());
        for life in self.entries.chunk_by(|entry, next| entry.leads_to(next) && !next.is_new) {
            let last_end = landmarks.points[life[life.len() - 1].interval.end as usize];
            let ends = life[1..].iter().map(start_of).chain([last_end]);
            let (mut start, mut before) = (start_of(&life[0]), None);
            for (entry, end) in life.iter().zip(ends) {
                if start < end {
                    let Entry { register, lane, mut location, .. } = *entry;
                    if let Location::Scratch(slot) = &mut location {
                        *slot = landmarks.stack_objects[slot];
                    }
                    let arrival = entry.arrival(before.replace(location));
                    let reason =
                        entry.cause.map(|(cause, slot)| (cause, landmarks.instruction(slot)));
                    stays.push(Stay { register, lane, start, end, location, arrival, reason });
                    start = end;
                }
            }
        }
        stays
    }

    fn spills(&self, input: Input, landmarks: &Landmarks) -> Vec<Spill> {
        let spill = |entry: &Entry| {
            let (cause, slot) = entry.cause?;
            let refuge = match entry.location {
                Location::Register(..) => Refuge::OtherFile,
                Location::Scratch(_) => Refuge::Scratch,
                Location::VgprLane(_) => Refuge::VgprLane,
                Location::Constant(_) | Location::Recomputed => return None,
            };
            Some(Spill {
                register: entry.register,
                lanes: 1 << entry.lane,
                refuge,
                cause,
                instruction: landmarks.instruction(slot),
                line: line_of(input.function, input.timeline.instruction_at(slot)),
            })
        };
        let mut spills: Vec<_> = self.entries.iter().filter_map(spill).collect();
        let kind = |spill: &Spill| (spill.register, spill.refuge, spill.cause);
        spills.sort_by_key(|spill| (kind(spill), spill.instruction));
        spills.dedup_by(|next, spill| {
            let is_same = kind(spill) == kind(next);
            spill.lanes |= if is_same { next.lanes } else { 0 };
            is_same
        });
        spills.sort_by_key(|spill| spill.instruction);
        spills
    }
}

impl Entry {
    fn leads_to(&self, next: &Self) -> bool {
        (self.register, self.lane, self.interval.end)
            == (next.register, next.lane, next.interval.start)
    }

    /// Takes `next` in, if the lane just stays where it is.
    fn absorb(&mut self, next: &Self) -> bool {
        let stays = self.leads_to(next) && self.location == next.location;
        if stays {
            (self.interval.end, self.cause) = (next.interval.end, self.cause.or(next.cause));
        }
        stays
    }

    fn spot(&self) -> Option<Spot> {
        match self.location {
            Location::Register(file, index) => {
                let (file, number) = number_of(PhysicalRegister::new(file, index, 1))?;
                Some(Spot::Register(Place::of(file), number))
            }
            Location::Scratch(slot) | Location::VgprLane(slot) => Some(Spot::Memory(slot)),
            Location::Constant(_) | Location::Recomputed => None,
        }
    }

    fn arrival(&self, before: Option<Location>) -> Arrival {
        use Location::{Constant, Recomputed, Register};
        match (before, self.location) {
            (None, _) => Arrival::Start,
            (Some(Register(..)), Register(..)) => Arrival::Split,
            (Some(Constant(_) | Recomputed), Register(..)) => Arrival::Remake,
            (Some(_), Register(..)) => Arrival::Reload,
            (Some(_), _) if self.moved_by.is_some() => Arrival::Spill,
            (Some(_), _) => Arrival::Release,
        }
    }
}

fn location(solution: &Solution, id: NodeId) -> Option<Location> {
    let node = solution.graph.node(id);
    let family = solution.graph.problem.family;
    match (family.file(node.place), node.content) {
        (Some(file), _) => {
            let register = register_at(file, node.register?, 1);
            Some(Location::Register(register.file(), register.index()))
        }
        (None, Content::Undefined) => None,
        (None, Content::Constant(value)) => Some(Location::Constant(value)),
        (None, Content::Unknown) if !solution.transfers.needs_slot[id as usize] => {
            Some(Location::Recomputed)
        }
        (None, Content::Unknown) => {
            let slot = *solution.transfers.slots.get(&node.value)?;
            let is_scalar = family.file(Place::Main) == Some(RegisterFile::Sgpr);
            Some(if is_scalar { Location::VgprLane(slot) } else { Location::Scratch(slot) })
        }
    }
}
