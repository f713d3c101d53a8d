//! Accumulator chains: each from its initial value, through the matrix instructions that update it
//! and the copies, PHIs and spills that carry it, to where it is read out.
//!
//! Arithmetic on an accumulator, such as the rescaling in attention, reads one chain out and gives
//! the next its initial value.

mod findings;
mod link;
mod trace;

use std::collections::BTreeMap;
use std::ops::Range;

use mirscope_amdgpu::{Lanes, MatrixInstruction, count_registers};
use mirscope_mir::{Function, Instruction, Limit, RegisterOperand};
use schemars::JsonSchema;
use serde::Serialize;

use self::link::accumulator_operand;
use self::trace::Event;
use crate::kind::{copied_operand, storage_of};
use crate::{Analysis, InstructionKind, LoopId, Point, Segment, Storage, Variable, VariableId};

#[derive(Clone, Debug, Default)]
pub struct Accumulators {
    /// In the order of their first updates.
    pub chains: Vec<Chain>,
    /// Sorted by variable, then by start.
    pub holdings: Vec<Holding>,
    /// The limit that the function is past. Its accumulators are then unknown.
    pub exceeded: Option<Limit>,
}

/// The lists of instructions are indices, in layout order.
#[derive(Clone, Debug)]
pub struct Chain {
    /// That of its first update.
    pub shape: Option<MatrixInstruction>,
    /// Its size in 32-bit registers.
    pub registers: u32,
    /// The matrix instructions. Their number is the chain's length.
    pub updates: Vec<u32>,
    /// What writes its initial value. Empty if the first update starts from a constant, an
    /// argument or a value that others share.
    pub initializers: Vec<u32>,
    pub readers: Vec<u32>,
    pub transfers: Vec<Transfer>,
    /// The updates that write some, but not all, of the physical registers that they add to.
    pub partial_overlaps: Vec<u32>,
    /// Where it takes more registers than its size, each with the most that it has over.
    pub held_twice: Vec<(Range<Point>, u32)>,
    /// For each loop with any cost, outside the loops within it.
    pub costs: Vec<LoopCost>,
}

/// `segment` of `variable` holds a value of the chain with index `chain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub chain: u32,
    pub variable: VariableId,
    pub segment: Segment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub instruction: u32,
    pub kind: TransferKind,
    pub dwords: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransferKind {
    /// Between virtual registers that may yet become one, so it costs nothing so far.
    Rename,
    /// Within one register file.
    Move,
    /// From AGPRs to VGPRs.
    AccvgprRead,
    /// From VGPRs to AGPRs.
    AccvgprWrite,
    Spill,
    Reload,
}

/// What one iteration spends on one accumulator, in 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopCost {
    pub in_loop: LoopId,
    pub moved: u32,
    pub moved_between_files: u32,
    pub spilled: u32,
    pub reloaded: u32,
    /// The most registers that it takes beyond its size.
    pub held_twice: u32,
    /// The first instruction with a cost.
    pub first: u32,
}

impl Accumulators {
    pub fn new(function: &Function, analysis: &Analysis) -> Self {
        let mut trace = match trace::trace(function, analysis) {
            Ok(trace) => trace,
            Err(limit) => return Self { exceeded: Some(limit), ..Self::default() },
        };
        let mut chains: Vec<Chain> = Vec::new();
        let mut chain_of_set = vec![None; trace.updates.len()];
        let mut chain_of = Vec::with_capacity(trace.updates.len());
        for (owner, &index) in trace.updates.iter().enumerate() {
            let instruction = &function.instructions()[index as usize];
            let chain =
                *chain_of_set[trace.sets.find(owner as u32) as usize].get_or_insert_with(|| {
                    chains.push(Chain::starting_at(function, instruction));
                    chains.len() - 1
                });
            chains[chain].updates.push(index);
            chains[chain].partial_overlaps.extend(overlaps_partly(instruction).then_some(index));
            chain_of.push(chain as u32);
        }

        trace.events.iter_mut().for_each(|(owner, ..)| *owner = chain_of[*owner as usize]);
        trace.events.sort_unstable();
        for &(chain, instruction, event) in &trace.events {
            chains[chain as usize].add(instruction, event, || {
                transfer_kind(function, analysis, instruction as usize)
            });
        }

        let holding = |&(owner, variable, segment): &(u32, _, _)| Holding {
            chain: chain_of[owner as usize],
            variable,
            segment,
        };
        let holdings = joined(trace.holdings.iter().map(holding).collect());
        find_held_twice(&mut chains, &holdings, analysis);
        chains.iter_mut().for_each(|chain| chain.costs = chain.loop_costs(analysis));
        Self { chains, holdings, exceeded: None }
    }

    pub fn holdings_of(&self, variable: VariableId) -> &[Holding] {
        let count_below =
            |bound: u32| self.holdings.partition_point(|holding| holding.variable.0 < bound);
        &self.holdings[count_below(variable.0)..count_below(variable.0 + 1)]
    }

    /// The lanes of `variable` that hold an accumulator at `point`.
    pub fn lanes_at(&self, variable: VariableId, point: Point) -> Lanes {
        let segments = self.holdings_of(variable).iter().map(|holding| holding.segment);
        segments
            .filter(|segment| (segment.start..segment.end).contains(&point))
            .fold(0, |lanes, segment| lanes | segment.lanes)
    }
}

impl Chain {
    fn starting_at(function: &Function, update: &Instruction) -> Self {
        let bits = register_at(update, Some(0)).and_then(|result| function.operand_bits(result));
        Self {
            shape: update.opcode().and_then(MatrixInstruction::from_opcode),
            registers: bits.unwrap_or(0).div_ceil(32),
            updates: Vec::new(),
            initializers: Vec::new(),
            readers: Vec::new(),
            transfers: Vec::new(),
            partial_overlaps: Vec::new(),
            held_twice: Vec::new(),
            costs: Vec::new(),
        }
    }

    /// Events come sorted, and once for each part of a tuple.
    fn add(&mut self, instruction: u32, event: Event, kind: impl FnOnce() -> TransferKind) {
        let list = match (event, self.transfers.last_mut()) {
            (Event::Initializes, _) => &mut self.initializers,
            (Event::ReadsOut, _) => &mut self.readers,
            (Event::Carries(dwords), Some(last)) if last.instruction == instruction => {
                return last.dwords += dwords;
            }
            (Event::Carries(dwords), _) => {
                return self.transfers.push(Transfer { instruction, kind: kind(), dwords });
            }
        };
        if list.last() != Some(&instruction) {
            list.push(instruction);
        }
    }

    fn loop_costs(&self, analysis: &Analysis) -> Vec<LoopCost> {
        let mut costs = BTreeMap::new();
        let mut charge = |instruction: u32, change: &dyn Fn(&mut LoopCost)| {
            if let Some(in_loop) = analysis.loop_of(instruction as usize) {
                let free = LoopCost {
                    in_loop,
                    moved: 0,
                    moved_between_files: 0,
                    spilled: 0,
                    reloaded: 0,
                    held_twice: 0,
                    first: instruction,
                };
                change(costs.entry(in_loop).or_insert(free));
            }
        };
        for &Transfer { instruction, kind, dwords } in &self.transfers {
            match kind {
                TransferKind::Rename => {}
                TransferKind::Move => charge(instruction, &|cost| cost.moved += dwords),
                TransferKind::AccvgprRead | TransferKind::AccvgprWrite => {
                    charge(instruction, &|cost| cost.moved_between_files += dwords)
                }
                TransferKind::Spill => charge(instruction, &|cost| cost.spilled += dwords),
                TransferKind::Reload => charge(instruction, &|cost| cost.reloaded += dwords),
            }
        }
        for (points, extra) in &self.held_twice {
            charge(points.start.instruction() as u32, &|cost| {
                cost.held_twice = cost.held_twice.max(*extra)
            });
        }
        costs.into_values().collect()
    }
}

fn register_at(instruction: &Instruction, index: Option<usize>) -> Option<&RegisterOperand> {
    instruction.operands().get(index?)?.as_register()
}

fn overlaps_partly(update: &Instruction) -> bool {
    let physical = |index| register_at(update, index).and_then(RegisterOperand::as_physical);
    physical(Some(0))
        .zip(physical(accumulator_operand(update)))
        .is_some_and(|(result, source)| result != source && result.overlaps(source))
}

fn transfer_kind(function: &Function, analysis: &Analysis, index: usize) -> TransferKind {
    let instruction = &function.instructions()[index];
    let storage =
        |index| register_at(instruction, index).map(|operand| storage_of(function, operand));
    let is_allocated = instruction.registers().all(|(_, operand)| operand.as_virtual().is_none());
    match (analysis.kinds[index], storage(copied_operand(instruction)), storage(Some(0))) {
        (InstructionKind::Spill, ..) => TransferKind::Spill,
        (InstructionKind::Reload, ..) => TransferKind::Reload,
        (_, Some(Storage::Agpr), Some(Storage::Vgpr)) => TransferKind::AccvgprRead,
        (_, Some(Storage::Vgpr), Some(Storage::Agpr)) => TransferKind::AccvgprWrite,
        (InstructionKind::Move, ..) if is_allocated => TransferKind::Move,
        _ => TransferKind::Rename,
    }
}

/// Sorts the holdings, and joins those that an update in place has cut in two.
fn joined(mut holdings: Vec<Holding>) -> Vec<Holding> {
    holdings.sort_unstable_by_key(|holding| {
        (holding.variable, holding.segment.start, holding.segment.lanes)
    });
    holdings.dedup_by(|next, last| {
        let continues = (last.chain, last.variable, last.segment.lanes, last.segment.end)
            == (next.chain, next.variable, next.segment.lanes, next.segment.start);
        if continues {
            last.segment.end = next.segment.end;
        }
        continues
    });
    holdings
}

fn find_held_twice(chains: &mut [Chain], holdings: &[Holding], analysis: &Analysis) {
    let in_registers = holdings.iter().filter(|holding| {
        !matches!(analysis.liveness.variables().get(holding.variable), Variable::Stack(_))
    });
    let mut changes: Vec<(u32, Point, i64)> = in_registers
        .flat_map(|&Holding { chain, segment, .. }| {
            let count = i64::from(count_registers(segment.lanes));
            [(chain, segment.start, count), (chain, segment.end, -count)]
        })
        .collect();
    changes.sort_unstable();

    let mut held = 0;
    for pair in changes.windows(2) {
        let [(chain, start, change), (_, end, _)] = *pair else { continue };
        held += change;
        let chain = &mut chains[chain as usize];
        let extra = u32::try_from(held - i64::from(chain.registers)).unwrap_or(0);
        let continues = |last: &Range<Point>| {
            last.end == start
                && analysis.loop_of(last.start.instruction())
                    == analysis.loop_of(start.instruction())
        };
        match chain.held_twice.last_mut() {
            _ if extra == 0 || start >= end => {}
            Some((last, most)) if continues(last) => (last.end, *most) = (end, extra.max(*most)),
            _ => chain.held_twice.push((start..end, extra)),
        }
    }
}
