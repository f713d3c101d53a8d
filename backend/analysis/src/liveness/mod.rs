//! Which lanes of which variables are live where. It is computed from reads and writes, and never
//! taken from `killed` or `dead` flags.
//!
//! As in LLVM, a bundle is one step: it reads at its first instruction, and what it writes is live
//! from there on.

pub(crate) mod access;
mod solver;

use std::collections::VecDeque;

use mirscope_amdgpu::{Lanes, SubRegister, WaveSize};
use mirscope_mir::{BlockId, Function, Limit, LiveIn, RegisterOperand};
use rustc_hash::FxHashMap;

pub use self::access::{Access, AccessFlags};
use self::solver::{Given, Solver};
use crate::groups::Groups;
use crate::reserved::ReservedRegisters;
use crate::{ControlFlow, Variable, VariableId, Variables};

/// The work of solving, which is quadratic in control flow that has no gates.
const CROSSINGS: Limit =
    Limit::new(200_000_000, "steps between blocks in finding what is live in a function");
const SEGMENTS: Limit = Limit::new(10_000_000, "live ranges in a function");

/// A place between instructions: `2i` is just before instruction `i`, and `2i + 1` just after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(pub u32);

impl Point {
    pub fn before(instruction: usize) -> Self {
        Self(2 * instruction as u32)
    }

    pub fn after(instruction: usize) -> Self {
        Self(2 * instruction as u32 + 1)
    }

    pub fn instruction(self) -> usize {
        self.0 as usize / 2
    }
}

/// `lanes` are live from `start` up to, but not at, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
    pub lanes: Lanes,
}

#[derive(Clone, Debug)]
pub struct Liveness {
    variables: Variables,
    wave_size: WaveSize,
    accesses: Groups<Access>,
    segments: Groups<Segment>,
    /// For each instruction: its block, and the head of its bundle or else itself.
    places: Vec<(BlockId, u32)>,
    /// The virtual registers that some path reads before it writes them.
    needed_at_entry: Vec<(VariableId, Lanes)>,
    exceeded: Option<Limit>,
}

/// For each block, what is live into it, sorted by variable.
pub type BlockLiveIns = Vec<Vec<(VariableId, Lanes)>>;

impl Liveness {
    pub fn new(function: &Function, flow: &ControlFlow, wave_size: WaveSize) -> Self {
        Self::compute(function, flow, wave_size, None)
    }

    /// Also lists the live-ins, which takes memory for each block that each variable crosses. So
    /// it leaves out stack slots, of which any number can be live.
    pub fn with_live_ins(
        function: &Function,
        flow: &ControlFlow,
        wave_size: WaveSize,
    ) -> (Self, BlockLiveIns) {
        let mut live_ins = vec![Vec::new(); function.blocks().len()];
        (Self::compute(function, flow, wave_size, Some(&mut live_ins)), live_ins)
    }

    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// The limit that the function is past. Nothing is then accessed or live, and no figure holds.
    pub fn exceeded(&self) -> Option<Limit> {
        self.exceeded
    }

    pub fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    /// The variables that the function reads or writes.
    pub fn accessed(&self) -> impl Iterator<Item = VariableId> {
        self.variables.ids().filter(|id| self.accesses(*id).iter().any(|access| access.lanes != 0))
    }

    /// In layout order.
    pub fn accesses(&self, variable: VariableId) -> &[Access] {
        self.accesses.get(variable.index())
    }

    /// In layout order, and not overlapping.
    pub fn segments(&self, variable: VariableId) -> &[Segment] {
        self.segments.get(variable.index())
    }

    pub fn lanes_at(&self, variable: VariableId, point: Point) -> Lanes {
        let segments = self.segments(variable);
        let candidate = segments.get(segments.partition_point(|segment| segment.end <= point));
        candidate.filter(|segment| segment.start <= point).map_or(0, |segment| segment.lanes)
    }

    /// Looks at every variable, so it is for a few points and not for all.
    pub fn live_at(&self, point: Point) -> impl Iterator<Item = (VariableId, Lanes)> {
        self.variables
            .ids()
            .map(move |id| (id, self.lanes_at(id, point)))
            .filter(|(_, lanes)| *lanes != 0)
    }

    pub fn block_of(&self, instruction: usize) -> BlockId {
        self.places[instruction].0
    }

    /// The first instruction of the bundle that `instruction` is in, or else itself.
    pub fn step_of(&self, instruction: usize) -> usize {
        self.places[instruction].1 as usize
    }

    /// Splits the accesses of one variable into those of each instruction or bundle.
    pub fn by_step<'a>(&self, accesses: &'a [Access]) -> impl Iterator<Item = &'a [Access]> {
        by_step(&self.places, accesses)
    }

    /// The accesses of `variable` by the instructions in `range`.
    pub fn accesses_in(&self, variable: VariableId, range: std::ops::Range<usize>) -> &[Access] {
        let accesses = self.accesses(variable);
        let count_before =
            |end| accesses.partition_point(|access| (access.instruction as usize) < end);
        &accesses[count_before(range.start)..count_before(range.end)]
    }

    /// The nearest read of what `lanes` hold at the instruction `from` of `block`, on any path.
    pub fn next_use(
        &self,
        function: &Function,
        variable: VariableId,
        lanes: Lanes,
        block: BlockId,
        from: usize,
    ) -> Option<&Access> {
        let mut visited: FxHashMap<BlockId, Lanes> = FxHashMap::default();
        let mut pending = VecDeque::from([(block, from, lanes)]);
        while let Some((block, from, mut lanes)) = pending.pop_front() {
            let accesses =
                self.accesses_in(variable, from..function.block(block).instructions().end);
            for together in self.by_step(accesses) {
                if let Some(read) =
                    together.iter().find(|access| access.is_read() && access.lanes & lanes != 0)
                {
                    return Some(read);
                }
                lanes &= together.iter().fold(lanes, |kept, access| kept & !access.overwritten());
            }
            for successor in function.block(block).successors() {
                let seen = visited.entry(successor.block).or_default();
                if lanes & !*seen != 0 {
                    *seen |= lanes;
                    pending.push_back((
                        successor.block,
                        function.block(successor.block).instructions().start,
                        lanes,
                    ));
                }
            }
        }
        None
    }

    pub(crate) fn needed_at_entry(&self) -> &[(VariableId, Lanes)] {
        &self.needed_at_entry
    }

    fn compute(
        function: &Function,
        flow: &ControlFlow,
        wave_size: WaveSize,
        live_ins: Option<&mut BlockLiveIns>,
    ) -> Self {
        let mut liveness = Self {
            variables: Variables::new(function, wave_size),
            wave_size,
            accesses: Groups::empty(),
            segments: Groups::empty(),
            places: places(function),
            needed_at_entry: Vec::new(),
            exceeded: None,
        };
        if let Err(limit) = liveness.solve(function, flow, live_ins) {
            let count = liveness.variables.ids().len();
            liveness.accesses = Groups::new(count, &[]);
            liveness.segments = Groups::new(count, &[]);
            liveness.exceeded = Some(limit);
        }
        liveness
    }

    fn solve(
        &mut self,
        function: &Function,
        flow: &ControlFlow,
        mut live_ins: Option<&mut BlockLiveIns>,
    ) -> Result<(), Limit> {
        let variables = &self.variables;
        let reserved = ReservedRegisters::new(function);
        let mut accesses = access::collect(function, variables, &reserved, self.wave_size)?;
        let declared = declared_live_ins(function, variables);
        let mut solver = Solver::new(function, flow, &self.places, live_ins.is_some());
        let tracks_liveness = function.tracks_liveness();
        let (mut segments, mut needed_at_entry) = (Groups::empty(), Vec::new());

        for id in variables.ids() {
            let (own, variable) = (accesses.get_mut(id.index()), variables.get(id));
            if own.is_empty() || (live_ins.is_some() && matches!(variable, Variable::Stack(_))) {
                segments.push_group(&[]);
                continue;
            }
            let is_given = match variable {
                Variable::Physical(register) => !tracks_liveness || reserved.overlaps(register),
                // Only a variable that is written in parts has lanes that rightly hold nothing.
                _ => !variables.shape(id).is_written_in_parts(own),
            };
            let mut given = Given {
                at_entries: if is_given { Lanes::MAX } else { 0 },
                declared_live_ins: declared.get(id.index()),
            };
            solver.solve(own, &given);
            // The value has to come from somewhere, so it counts, and a finding says what is wrong.
            if !is_given && own.iter().any(|access| reads_nothing(function, variable, access)) {
                given.at_entries = Lanes::MAX;
                solver.solve(own, &given);
            }
            if solver.needed_at_entry != 0 && matches!(variable, Variable::Virtual(_)) {
                needed_at_entry.push((id, solver.needed_at_entry));
            }
            CROSSINGS.check(solver.work)?;
            segments.push_group(&solver.segments);
            SEGMENTS.check(segments.item_count())?;
            if let Some(live_ins) = live_ins.as_mut() {
                solver
                    .live_ins
                    .iter()
                    .for_each(|(block, lanes)| live_ins[block.index()].push((id, *lanes)));
            }
        }
        (self.accesses, self.segments, self.needed_at_entry) =
            (accesses, segments, needed_at_entry);
        Ok(())
    }
}

fn by_step<'a>(
    places: &[(BlockId, u32)],
    accesses: &'a [Access],
) -> impl Iterator<Item = &'a [Access]> {
    let step = move |access: &Access| places[access.instruction as usize].1;
    accesses.chunk_by(move |first, second| step(first) == step(second))
}

/// Whether a physical register is read without a write behind it, other than as the unused part of
/// a tuple, which is common.
fn reads_nothing(function: &Function, variable: Variable, access: &Access) -> bool {
    let is_whole_operand = || {
        let operands = function.instructions()[access.instruction as usize].operands();
        let operand = operands[usize::from(access.operand)].as_register();
        operand.and_then(RegisterOperand::as_physical).is_some_and(|register| register.count() == 1)
    };
    access.flags.contains(AccessFlags::UNDEFINED)
        && matches!(variable, Variable::Physical(_))
        && is_whole_operand()
}

fn places(function: &Function) -> Vec<(BlockId, u32)> {
    let mut places = Vec::with_capacity(function.instructions().len());
    for block in function.block_ids() {
        let mut head = places.len() as u32;
        for instruction in function.instructions_of(block) {
            if !instruction.is_bundled() {
                head = places.len() as u32;
            }
            places.push((block, head));
        }
    }
    places
}

/// The lanes that a live-in declares of each of its 32-bit parts, lowest first.
pub(crate) fn declared_lanes(live_in: &LiveIn) -> impl Iterator<Item = Lanes> + use<> {
    let LiveIn { register, lanes } = *live_in;
    // A lane mask is relative to the register, which for a half has no parts to tell apart.
    let lanes = lanes.filter(|_| register.bits() >= 32).unwrap_or(Lanes::MAX);
    (0..register.count()).map(move |part| {
        (lanes & SubRegister::new(part, 1).lanes()) >> (2 * part) & register.lanes_of_each()
    })
}

fn declared_live_ins(function: &Function, variables: &Variables) -> Groups<(BlockId, Lanes)> {
    let mut declared = Vec::new();
    for block in function.block_ids() {
        for live_in in function.block(block).live_ins() {
            let parts = variables.of_physical(live_in.register).zip(declared_lanes(live_in));
            declared.extend(parts.map(|(variable, lanes)| (variable.0, (block, lanes))));
        }
    }
    Groups::new(variables.ids().len(), &declared)
}
