//! Finds where one variable is live.
//!
//! A lane is live where a read lies ahead and a write lies behind. The first is spread backwards
//! from the reads and the second forwards from the writes, through only the blocks concerned, and
//! in one step across a stretch between [`Gates`] that does not name the variable.

use std::ops::Range;

use mirscope_amdgpu::Lanes;
use mirscope_mir::{BlockId, Function, OperandKind};

use super::{Access, AccessFlags, Point, Segment, by_step};
use crate::ControlFlow;
use crate::gates::Gates;

pub(super) struct Solver<'a> {
    function: &'a Function,
    flow: &'a ControlFlow,
    /// For each instruction: its block, and the head of its bundle or else itself.
    places: &'a [(BlockId, u32)],
    /// `None` if the live-ins of every block are wanted.
    gates: Option<Gates>,
    blocks: Vec<BlockState>,
    touched: Vec<BlockId>,
    pending: Vec<BlockId>,
    steps: Vec<Step>,
    pub segments: Vec<Segment>,
    /// The lanes that are live into each block that has any, unless a bridge passes it.
    pub live_ins: Vec<(BlockId, Lanes)>,
    /// The lanes that some path from the entry reads before it writes them.
    pub needed_at_entry: Lanes,
    /// The edges that all the solving so far has followed.
    pub work: usize,
}

/// What the variable has before the function's own code writes it.
pub(super) struct Given<'a> {
    /// In each block that has no predecessors, and in the entry.
    pub at_entries: Lanes,
    pub declared_live_ins: &'a [(BlockId, Lanes)],
}

#[derive(Clone, Default)]
struct BlockState {
    is_touched: bool,
    steps: Range<usize>,
    overwritten: Lanes,
    /// Written in the block, and still there at its end.
    written: Lanes,
    needed_in: Lanes,
    needed_out: Lanes,
    defined_in: Lanes,
    /// It stands for all blocks up to this gate, which is then its one successor.
    bridge: Option<BlockId>,
}

/// The accesses of one instruction or bundle, which reads before it writes.
struct Step {
    instruction: u32,
    accesses: Range<usize>,
    read: Lanes,
    written: Lanes,
    overwritten: Lanes,
    needed_after: Lanes,
}

impl<'a> Solver<'a> {
    pub fn new(
        function: &'a Function,
        flow: &'a ControlFlow,
        places: &'a [(BlockId, u32)],
        lists_live_ins: bool,
    ) -> Self {
        Self {
            function,
            flow,
            places,
            gates: (!lists_live_ins).then(|| Gates::new(function, flow)),
            blocks: vec![BlockState::default(); function.blocks().len()],
            touched: Vec::new(),
            pending: Vec::new(),
            steps: Vec::new(),
            segments: Vec::new(),
            live_ins: Vec::new(),
            needed_at_entry: 0,
            work: 0,
        }
    }

    /// Fills the public fields, and sets the computed flags of `accesses`.
    pub fn solve(&mut self, accesses: &mut [Access], given: &Given) {
        self.segments.clear();
        self.live_ins.clear();
        self.needed_at_entry = 0;
        if accesses.is_empty() {
            return;
        }
        self.summarize_blocks(accesses);
        // A declared live-in is a write in the middle of what a bridge would pass.
        self.spread_needs(given.declared_live_ins.is_empty());
        self.spread_definitions(given);
        self.needed_at_entry = self.blocks[0].needed_in;

        self.touched.sort_unstable();
        for index in 0..self.touched.len() {
            self.trace_block(self.touched[index], accesses);
        }
        for access in accesses.iter_mut().filter(|access| access.flags.contains(AccessFlags::PHI)) {
            self.flag_phi_read(access);
        }
        for block in self.touched.drain(..) {
            self.blocks[block.index()] = BlockState::default();
        }
    }

    fn touch(&mut self, block: BlockId) -> &mut BlockState {
        let state = &mut self.blocks[block.index()];
        if !std::mem::replace(&mut state.is_touched, true) {
            self.touched.push(block);
        }
        state
    }

    fn summarize_blocks(&mut self, accesses: &[Access]) {
        self.steps.clear();
        let places = self.places;
        let mut start = 0;
        for together in by_step(places, accesses) {
            let (block, instruction) = places[together[0].instruction as usize];
            let accesses = start..start + together.len();
            start = accesses.end;
            let mut step = Step {
                instruction,
                accesses,
                read: 0,
                written: 0,
                overwritten: 0,
                needed_after: 0,
            };
            for access in together {
                step.overwritten |= access.overwritten();
                if access.is_write() {
                    step.written |= access.lanes;
                } else if let Some(source) = phi_source(self.function, access) {
                    self.touch(source).needed_out |= access.lanes;
                } else {
                    step.read |= access.lanes;
                }
            }
            let index = self.steps.len();
            let state = self.touch(block);
            state.steps = if state.steps.is_empty() { index } else { state.steps.start }..index + 1;
            state.needed_in |= step.read & !state.overwritten;
            state.overwritten |= step.overwritten;
            state.written = state.written & !step.overwritten | step.written;
            self.steps.push(step);
        }
    }

    fn spread_needs(&mut self, may_bridge: bool) {
        self.touched.sort_unstable();
        let named = self.touched.len();
        self.pending.extend(&self.touched);
        while let Some(block) = self.pending.pop() {
            let state = &mut self.blocks[block.index()];
            state.needed_in |= state.needed_out & !state.overwritten;
            let needed = state.needed_in;
            if needed == 0 {
                continue;
            }
            let stands_for_stretch = state.bridge.is_some();
            let gate = self.gates.as_ref().filter(|_| may_bridge).and_then(|gates| {
                let earlier = self.touched[..named].partition_point(|it| *it < block);
                gates
                    .bridge(BlockId(self.touched[..earlier].last().map_or(0, |it| it.0 + 1)), block)
            });
            if let Some(gate) = gate {
                self.touch(gate).bridge = Some(block);
            }
            let predecessors = self.flow.predecessors(block);
            self.work += predecessors.len();
            // The others are within a stretch that a bridge passes.
            let outside = predecessors.iter().copied().filter(|predecessor| {
                if *predecessor < block { gate.is_none() } else { !stands_for_stretch }
            });
            for predecessor in outside.chain(gate) {
                if needed & !self.blocks[predecessor.index()].needed_out != 0 {
                    self.touch(predecessor).needed_out |= needed;
                    self.pending.push(predecessor);
                }
            }
        }
    }

    fn spread_definitions(&mut self, given: &Given) {
        for &(block, lanes) in given.declared_live_ins {
            let state = &mut self.blocks[block.index()];
            state.defined_in |= lanes & state.needed_in;
        }
        for &block in &self.touched {
            if block == BlockId::ENTRY || self.flow.predecessors(block).is_empty() {
                let state = &mut self.blocks[block.index()];
                state.defined_in |= given.at_entries & state.needed_in;
            }
        }
        self.pending.extend(&self.touched);
        while let Some(block) = self.pending.pop() {
            let defined = self.blocks[block.index()].live_out();
            if defined == 0 {
                continue;
            }
            let bridge = self.blocks[block.index()].bridge;
            let successors =
                if bridge.is_some() { &[] } else { self.function.block(block).successors() };
            for successor in successors.iter().map(|successor| successor.block).chain(bridge) {
                self.work += 1;
                let state = &mut self.blocks[successor.index()];
                if defined & state.needed_in & !state.defined_in != 0 {
                    state.defined_in |= defined & state.needed_in;
                    self.pending.push(successor);
                }
            }
        }
    }

    fn trace_block(&mut self, block: BlockId, accesses: &mut [Access]) {
        let state = &self.blocks[block.index()];
        let steps = &mut self.steps[state.steps.clone()];
        let mut needed = state.needed_out;
        for step in steps.iter_mut().rev() {
            step.needed_after = needed;
            needed = needed & !step.overwritten | step.read;
        }

        let instructions = self.function.block(block).instructions();
        let (mut from, mut live) = (Point::before(instructions.start), state.defined_in);
        if live != 0 {
            self.live_ins.push((block, live));
        }
        for step in steps {
            let kept = live & step.needed_after & !step.overwritten;
            for access in &mut accesses[step.accesses.clone()] {
                if access.is_write() {
                    access.flags.set(AccessFlags::DEAD, access.lanes & step.needed_after == 0);
                } else if access.is_read() {
                    access.flags.set(AccessFlags::LAST_USE, access.lanes & kept == 0);
                    access.flags.set(AccessFlags::UNDEFINED, access.lanes & live == 0);
                }
            }
            let after = Point::after(step.instruction as usize);
            extend(&mut self.segments, from..after, live);
            (from, live) = (after, kept | step.written & step.needed_after);
        }
        let end = state
            .bridge
            .map_or(instructions.end, |gate| self.function.block(gate).instructions().start);
        extend(&mut self.segments, from..Point::before(end), live);
    }

    fn flag_phi_read(&self, access: &mut Access) {
        if let Some(source) = phi_source(self.function, access) {
            let own = self.places[access.instruction as usize].0;
            access.flags.set(
                AccessFlags::UNDEFINED,
                access.lanes & self.blocks[source.index()].live_out() == 0,
            );
            access
                .flags
                .set(AccessFlags::LAST_USE, access.lanes & self.blocks[own.index()].needed_in == 0);
        }
    }
}

impl BlockState {
    fn live_out(&self) -> Lanes {
        (self.defined_in & !self.overwritten | self.written) & self.needed_out
    }
}

/// The predecessor from which a PHI takes the value that `access` reads.
fn phi_source(function: &Function, access: &Access) -> Option<BlockId> {
    if !access.flags.contains(AccessFlags::PHI) {
        return None;
    }
    let operands = function.instructions()[access.instruction as usize].operands();
    match operands.get(usize::from(access.operand) + 1)?.kind {
        OperandKind::Block(number) => function.block_numbered(number),
        _ => None,
    }
}

fn extend(segments: &mut Vec<Segment>, points: Range<Point>, lanes: Lanes) {
    match segments.last_mut() {
        _ if lanes == 0 || points.is_empty() => {}
        Some(last) if last.end == points.start && last.lanes == lanes => last.end = points.end,
        _ => segments.push(Segment { start: points.start, end: points.end, lanes }),
    }
}
