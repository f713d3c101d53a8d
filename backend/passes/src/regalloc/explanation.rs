//! What an allocation did and why, in the input's terms.

use mirscope_amdgpu::{Opcode, RegisterCounts, RegisterFile};
use mirscope_mir::{Function, VirtualId};
use schemars::JsonSchema;
use serde::Serialize;

use super::assign::{Stuck, Supply};
use super::floor::spill_floor;
use super::graph::{Content, Graph, NodeId};
use super::machine::Machine;
use super::problem::{Owner, Place};
use super::register_set::register_at;
use super::round::Solution;
use super::timeline::Interval;

/// Instructions are counted in the function as it was allocated, after lowering.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Explanation {
    /// The limits that it worked within.
    pub limits: RegisterCounts,
    /// An estimate of the spill traffic that these limits make unavoidable.
    pub spill_floor: u64,
    /// Where each lane of each virtual register is over time, by register, lane and time. A copy
    /// that shares the lanes of its source while both are live is listed under one of the two.
    pub stays: Vec<Stay>,
    /// Each value that had to leave its file, in the order of the instructions to blame.
    pub spills: Vec<Spill>,
}

/// One 32-bit lane in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Stay {
    #[serde(skip)]
    pub register: VirtualId,
    pub lane: u8,
    /// The indices of the first and the last instruction at which it is there.
    pub first: u32,
    pub last: u32,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// The two halves of `vcc` are numbers 0 and 1 of the special file.
    Register(RegisterFile, u16),
    /// A slot of scratch memory, numbered from 0.
    Scratch(u32),
    /// A slot for an SGPR in the lanes of a VGPR, numbered from 0.
    VgprLane(u32),
    /// Nowhere, as it is a constant that is made again before its next use.
    Constant(i32),
    /// Nowhere, as it is computed again before its next use from values that are still live.
    Recomputed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Spill {
    #[serde(skip)]
    pub register: VirtualId,
    /// A bit for each of its 32-bit lanes that went.
    pub lanes: u32,
    pub refuge: Refuge,
    pub cause: Cause,
    /// The index of the instruction at which there was no room for it.
    pub instruction: u32,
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

/// Why there is no allocation.
pub enum Impossible {
    Operands { instruction: u32, file: RegisterFile, needed: u32, available: u32 },
    NoHolder { sgprs: u32, vgprs: u32 },
}

impl Explanation {
    pub(super) fn add(&mut self, solution: &Solution) {
        let (graph, problem) = (&solution.graph, solution.graph.problem);
        let mut stays: Vec<(u32, Interval, Location)> = Vec::new();
        let mut spills = Vec::new();
        for (id, node) in (0..).zip(&graph.nodes) {
            let Owner::Virtual(register, lane) = problem.lanes[node.lane as usize].owner else {
                continue;
            };
            let Some(location) = location(solution, id) else { continue };
            stays.extend(node.intervals.iter().map(|&interval| (node.lane, interval, location)));
            let refuge = match location {
                Location::Register(..) => Refuge::OtherFile,
                Location::Scratch(_) => Refuge::Scratch,
                Location::VgprLane(_) => Refuge::VgprLane,
                Location::Constant(_) | Location::Recomputed => continue,
            };
            if let Some((cause, slot)) = node.cause {
                let instruction = problem.timeline.instruction_at(slot);
                spills.push(Spill { register, lanes: 1 << lane, refuge, cause, instruction });
            }
        }
        stays.sort_by_key(|&(lane, interval, _)| (lane, interval.start));
        stays.dedup_by(|next, stay| {
            let continues = (stay.0, stay.1.end, stay.2) == (next.0, next.1.start, next.2);
            if continues {
                stay.1.end = next.1.end;
            }
            continues
        });
        for (lane, interval, location) in stays {
            if let Owner::Virtual(register, lane) = problem.lanes[lane as usize].owner {
                let [first, last] = [interval.start, interval.end - 1]
                    .map(|slot| problem.timeline.instruction_at(slot));
                self.stays.push(Stay { register, lane, first: first.min(last), last, location });
            }
        }
        spills.sort_by_key(|spill| (spill.register, spill.refuge, spill.cause, spill.instruction));
        spills.dedup_by(|next, spill| {
            let is_same = (spill.register, spill.refuge, spill.cause)
                == (next.register, next.refuge, next.cause);
            spill.lanes |= if is_same { next.lanes } else { 0 };
            is_same
        });
        self.spills.extend(spills);
        self.spills.sort_by_key(|spill| spill.instruction);
    }

    /// `graph` has the vector lanes as they were before any of them was spilled.
    pub(super) fn add_budget(&mut self, graph: &Graph, machine: &Machine, [vgpr, agpr]: [u32; 2]) {
        self.limits = RegisterCounts { sgpr: machine.limits.sgpr, vgpr, agpr };
        self.spill_floor =
            spill_floor(graph, machine.supply(RegisterFile::Vgpr, [vgpr, agpr]).allowed);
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

impl Impossible {
    pub(super) fn opcode(&self, function: &Function) -> Option<Opcode> {
        let &Self::Operands { instruction, .. } = self else { return None };
        function.instructions().get(instruction as usize)?.opcode()
    }

    pub(super) fn new(graph: &Graph, supply: Supply, Stuck(slot, place): Stuck) -> Self {
        let problem = graph.problem;
        let mut needs = graph.pressure(|node| node.pinned && node.files[place as usize]);
        for (slot, clobbered) in &problem.clobbers {
            needs[*slot as usize] +=
                (clobbered[place as usize] & supply.allowed[place as usize]).len() as i32;
        }
        let both = needs.iter().skip(slot as usize & !1).take(2);
        Self::Operands {
            instruction: problem.timeline.instruction_at(slot),
            file: problem.family.file(place).unwrap_or(RegisterFile::Vgpr),
            needed: both.copied().max().unwrap_or(0) as u32,
            available: supply.allowed[place as usize].len(),
        }
    }
}
