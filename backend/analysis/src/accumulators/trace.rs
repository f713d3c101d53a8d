//! Follows values to and from matrix instructions.
//!
//! Results are followed forwards, and join the matrix instructions that they reach into one chain.
//! Initial values are then followed backwards, and join nothing: one zero often starts many chains.

use std::cell::Cell;

use mirscope_amdgpu::{Lanes, Opcode, count_registers};
use mirscope_mir::{BlockId, Function, Limit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::link::{End, Link, accumulator_operand, links};
use crate::groups::DisjointSets;
use crate::{Access, AccessFlags, Analysis, InstructionKind, Point, Segment, VariableId};

/// Each accumulator is followed through each block that it is live in.
const STEPS: Limit = Limit::new(4_000_000, "steps in following the accumulators of a function");

/// What is found, each with the index of a matrix instruction of its chain.
pub(super) struct Trace {
    pub updates: Vec<u32>,
    pub sets: DisjointSets,
    pub holdings: Vec<(u32, VariableId, Segment)>,
    pub events: Vec<(u32, u32, Event)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    Initializes,
    /// Carries this many 32-bit registers.
    Carries(u32),
    ReadsOut,
}

/// Where a stretch of a value within one block begins.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    Block(BlockId),
    Write(u32),
}

#[derive(Clone, Copy)]
struct Piece {
    owner: u32,
    variable: VariableId,
    lanes: Lanes,
}

/// The lanes of a stretch that chains have, each with its owner.
type Claims = SmallVec<[(Lanes, u32); 1]>;

struct Tracer<'a> {
    function: &'a Function,
    analysis: &'a Analysis,
    trace: Trace,
    claims: FxHashMap<(VariableId, Start), Claims>,
    /// The lanes that have been followed backwards from the end of a block.
    searched: FxHashMap<(VariableId, BlockId), Lanes>,
    ahead: Vec<(Piece, Start)>,
    /// Each with its block, and the instruction before which its value is wanted.
    behind: Vec<(Piece, BlockId, usize)>,
    steps: Cell<usize>,
}

pub(super) fn trace(function: &Function, analysis: &Analysis) -> Result<Trace, Limit> {
    let is_update = |index: &u32| analysis.kinds[*index as usize] == InstructionKind::Matrix;
    let updates: Vec<u32> = (0..analysis.kinds.len() as u32).filter(is_update).collect();
    let trace = Trace {
        sets: DisjointSets::new(updates.len()),
        updates,
        holdings: Vec::new(),
        events: Vec::new(),
    };
    let mut tracer = Tracer {
        function,
        analysis,
        trace,
        claims: FxHashMap::default(),
        searched: FxHashMap::default(),
        ahead: Vec::new(),
        behind: Vec::new(),
        steps: Cell::new(0),
    };
    let mut owners = 0..tracer.trace.updates.len() as u32;
    owners.clone().try_for_each(|owner| tracer.follow_result(owner))?;
    owners.try_for_each(|owner| tracer.follow_initial_value(owner))?;
    Ok(tracer.trace)
}

impl Tracer<'_> {
    fn operand_pieces(
        &self,
        owner: u32,
        operand: Option<usize>,
    ) -> impl Iterator<Item = Piece> + use<> {
        let instruction =
            &self.function.instructions()[self.trace.updates[owner as usize] as usize];
        let end = operand.and_then(|index| {
            End::of(instruction.operands().get(index)?, self.analysis.liveness.variables())
        });
        end.into_iter()
            .flat_map(|end| end.absolute(Lanes::MAX))
            .map(move |(variable, lanes)| Piece { owner, variable, lanes })
    }

    fn step(&self) -> Result<(), Limit> {
        STEPS.check(self.steps.replace(self.steps.get() + 1))
    }

    fn links(&self, instruction: u32) -> SmallVec<[Link; 2]> {
        let links = links(
            self.function,
            &self.function.instructions()[instruction as usize],
            self.analysis.liveness.variables(),
        );
        // A PHI can have thousands, and each of its edges asks for all.
        self.steps.update(|steps| steps + links.len() / 8);
        links
    }

    fn follow_result(&mut self, owner: u32) -> Result<(), Limit> {
        let start = Start::Write(self.trace.updates[owner as usize]);
        // Nothing else can claim what a matrix instruction writes.
        for piece in self.operand_pieces(owner, Some(0)) {
            self.hold(piece, start, true);
        }
        while let Some((piece, start)) = self.ahead.pop() {
            self.step()?;
            let lanes = self.claim(piece, start, true);
            if let Start::Write(instruction) = start
                && lanes != 0
            {
                self.trace.events.push((
                    piece.owner,
                    instruction,
                    Event::Carries(count_registers(lanes)),
                ));
            }
            self.hold(Piece { lanes, ..piece }, start, true);
        }
        Ok(())
    }

    /// Takes the lanes of a stretch that no chain has yet, and returns them.
    fn claim(&mut self, piece: Piece, start: Start, joins: bool) -> Lanes {
        let claims = self.claims.entry((piece.variable, start)).or_default();
        let mut free = piece.lanes;
        for (lanes, owner) in claims.iter().filter(|(lanes, _)| lanes & piece.lanes != 0) {
            free &= !lanes;
            if joins {
                self.trace.sets.merge(*owner, piece.owner);
            }
        }
        claims.extend((free != 0).then_some((free, piece.owner)));
        free
    }

    /// Records for how long a stretch stays live, and if `follows`, where its value goes.
    fn hold(&mut self, mut piece: Piece, start: Start, follows: bool) {
        let liveness = &self.analysis.liveness;
        let (block, first, mut from) = match start {
            Start::Block(block) => {
                let first = self.function.block(block).instructions().start;
                (block, first, Point::before(first))
            }
            Start::Write(index) => (
                liveness.block_of(index as usize),
                index as usize + 1,
                Point::after(liveness.step_of(index as usize)),
            ),
        };
        let end = self.function.block(block).instructions().end;
        if from < Point::before(end) {
            piece.lanes &= liveness.lanes_at(piece.variable, from);
        }
        let accesses = liveness.accesses_in(piece.variable, first..end);
        for together in accesses.chunk_by(|first, second| first.instruction == second.instruction) {
            let step = liveness.step_of(together[0].instruction as usize);
            if piece.lanes == 0 {
                return;
            } else if Point::after(step) == from && matches!(start, Start::Write(_))
                || self.only_restates(together)
            {
                continue;
            }
            let reads = together
                .iter()
                .filter(|access| access.is_read() && !access.flags.contains(AccessFlags::PHI));
            for read in reads.filter(|read| follows && read.lanes & piece.lanes != 0) {
                self.follow_read(Piece { lanes: read.lanes & piece.lanes, ..piece }, read);
            }
            let overwritten = together.iter().fold(0, |lanes, access| lanes | access.overwritten());
            let kept =
                piece.lanes & !overwritten & liveness.lanes_at(piece.variable, Point::after(step));
            let is_read_by_member = self
                .function
                .instructions()
                .get(together[0].instruction as usize + 1)
                .is_some_and(|next| next.is_bundled());
            if kept != piece.lanes && !(is_read_by_member && overwritten == 0) {
                self.record(piece, from, Point::after(step));
                (from, piece.lanes) = (Point::after(step), kept);
            }
        }
        if from < Point::before(end) {
            piece.lanes &= liveness.lanes_at(piece.variable, Point::after(end - 1));
        }
        self.record(piece, from, Point::before(end));
        if follows && piece.lanes != 0 {
            self.follow_edges(piece, block);
        }
    }

    /// A bundle's header and `KILL` name registers without touching their values.
    fn only_restates(&self, together: &[Access]) -> bool {
        let instruction = &self.function.instructions()[together[0].instruction as usize];
        instruction.is(Opcode::BUNDLE)
            || (instruction.is(Opcode::KILL)
                && together.iter().any(Access::is_read)
                && together.iter().any(Access::is_write))
    }

    fn record(&mut self, piece: Piece, start: Point, end: Point) {
        if piece.lanes != 0 && start < end {
            self.trace.holdings.push((
                piece.owner,
                piece.variable,
                Segment { start, end, lanes: piece.lanes },
            ));
        }
    }

    fn follow_read(&mut self, piece: Piece, read: &Access) {
        let instruction = &self.function.instructions()[read.instruction as usize];
        if self.analysis.kinds[read.instruction as usize] == InstructionKind::Matrix
            && accumulator_operand(instruction) == Some(read.operand.into())
            && let Ok(next) = self.trace.updates.binary_search(&read.instruction)
        {
            return self.trace.sets.merge(piece.owner, next as u32);
        }
        let links = self.links(read.instruction);
        if links.is_empty() && !instruction.is(Opcode::KILL) {
            self.trace.events.push((piece.owner, read.instruction, Event::ReadsOut));
        }
        links.iter().for_each(|link| self.cross(piece, link, read.instruction));
    }

    fn cross(&mut self, piece: Piece, link: &Link, instruction: u32) {
        let carried = link.to.absolute(link.from.relative(piece.variable, piece.lanes));
        self.ahead.extend(carried.map(|(variable, lanes)| {
            (Piece { variable, lanes, ..piece }, Start::Write(instruction))
        }));
    }

    fn follow_edges(&mut self, piece: Piece, block: BlockId) {
        let liveness = &self.analysis.liveness;
        for successor in self.function.block(block).successors() {
            let instructions = self.function.block(successor.block).instructions();
            let accesses = liveness.accesses_in(piece.variable, instructions.clone());
            let phis = accesses.iter().take_while(|access| {
                self.function.instructions()[access.instruction as usize].is_phi()
            });
            for phi in phis.filter(|access| access.is_read()) {
                for link in self
                    .links(phi.instruction)
                    .iter()
                    .filter(|link| link.predecessor == Some(block))
                {
                    self.cross(piece, link, phi.instruction);
                }
            }
            let live = if instructions.is_empty() {
                Lanes::MAX
            } else {
                liveness.lanes_at(piece.variable, Point::before(instructions.start))
            };
            if piece.lanes & live != 0 {
                self.ahead.push((
                    Piece { lanes: piece.lanes & live, ..piece },
                    Start::Block(successor.block),
                ));
            }
        }
    }

    fn follow_initial_value(&mut self, owner: u32) -> Result<(), Limit> {
        let index = self.trace.updates[owner as usize];
        for piece in self.operand_pieces(
            owner,
            accumulator_operand(&self.function.instructions()[index as usize]),
        ) {
            self.search_before(piece, index);
        }
        while let Some((piece, block, before)) = self.behind.pop() {
            self.step()?;
            self.search_block(piece, block, before);
        }
        Ok(())
    }

    /// Follows what `instruction` reads, unless the value lives on and so is not the chain's own.
    fn search_before(&mut self, piece: Piece, instruction: u32) -> bool {
        let (liveness, index) = (&self.analysis.liveness, instruction as usize);
        let accesses = liveness.accesses_in(piece.variable, index..index + 1);
        let overwritten = accesses.iter().fold(0, |lanes, access| lanes | access.overwritten());
        let lives_on =
            liveness.lanes_at(piece.variable, Point::after(liveness.step_of(index))) & !overwritten;
        let lanes = piece.lanes & !lives_on;
        if lanes != 0 {
            self.behind.push((
                Piece { lanes, ..piece },
                liveness.block_of(index),
                liveness.step_of(index),
            ));
        }
        lanes != 0
    }

    fn search_block(&mut self, mut piece: Piece, block: BlockId, before: usize) {
        let accesses = self
            .analysis
            .liveness
            .accesses_in(piece.variable, self.function.block(block).instructions().start..before);
        for together in
            accesses.chunk_by(|first, second| first.instruction == second.instruction).rev()
        {
            if self.only_restates(together) {
                continue;
            }
            let written = together
                .iter()
                .filter(|access| access.is_write())
                .fold(0, |lanes, access| lanes | access.lanes);
            let instruction = together[0].instruction;
            if written & piece.lanes != 0
                && self.analysis.kinds[instruction as usize] != InstructionKind::Matrix
            {
                self.search_write(Piece { lanes: written & piece.lanes, ..piece }, instruction);
            }
            piece.lanes &= !together.iter().fold(0, |lanes, access| lanes | access.overwritten());
            if piece.lanes == 0 {
                return;
            }
        }
        let instructions = self.function.block(block).instructions();
        if !instructions.is_empty() {
            piece.lanes &=
                self.analysis.liveness.lanes_at(piece.variable, Point::before(instructions.start));
        }
        if piece.lanes != 0 {
            let lanes = self.claim(piece, Start::Block(block), false);
            self.hold(Piece { lanes, ..piece }, Start::Block(block), false);
            for from in self.analysis.flow.predecessors(block) {
                self.search_from_end(piece, *from);
            }
        }
    }

    fn search_write(&mut self, piece: Piece, instruction: u32) {
        let links = self.links(instruction);
        let is_phi = self.function.instructions()[instruction as usize].is_phi();
        let lanes = self.claim(piece, Start::Write(instruction), false);
        self.hold(Piece { lanes, ..piece }, Start::Write(instruction), false);

        // A PHI that a result has claimed still has an initial value on its other edge.
        let mut is_carried = is_phi;
        for link in links.iter().filter(|_| lanes != 0 || is_phi) {
            for (variable, lanes) in
                link.from.absolute(link.to.relative(piece.variable, piece.lanes))
            {
                let source = Piece { variable, lanes, ..piece };
                match link.predecessor {
                    Some(from) => self.search_from_end(source, from),
                    None => is_carried |= self.search_before(source, instruction),
                }
            }
        }
        if lanes != 0 {
            let event = if is_carried {
                Event::Carries(count_registers(lanes))
            } else {
                Event::Initializes
            };
            self.trace.events.push((piece.owner, instruction, event));
        }
    }

    fn search_from_end(&mut self, piece: Piece, block: BlockId) {
        let searched = self.searched.entry((piece.variable, block)).or_default();
        let lanes = piece.lanes & !std::mem::replace(searched, *searched | piece.lanes);
        if lanes != 0 {
            self.behind.push((
                Piece { lanes, ..piece },
                block,
                self.function.block(block).instructions().end,
            ));
        }
    }
}
