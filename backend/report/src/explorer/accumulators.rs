//! What the Accumulators and Layout tabs draw. frontend/static/js/explorer/views/chains.js has the
//! browser's side of these types.

use std::collections::BTreeMap;

use mirscope_amdgpu::count_registers;
use mirscope_analysis::{Chain, Holding, LoopCost, Storage, TransferKind, Variable};
use schemars::JsonSchema;
use serde::Serialize;

use crate::FunctionAnalysis;
use crate::chart::Tone;
use crate::chart::numbering::Numbering;
use crate::layout::MatrixUse;
use crate::summary::{counted, listed};

#[derive(Serialize, JsonSchema)]
pub struct Chains {
    pub headline: String,
    pub chains: Vec<ChainView>,
    /// Each matrix instruction's place, with what its layout needs.
    pub matrix: Vec<(u32, MatrixUse)>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChainView {
    pub home: String,
    pub shape: Option<String>,
    pub registers: u32,
    pub updates: Vec<u32>,
    pub initializers: Vec<u32>,
    pub readers: Vec<u32>,
    pub partial_overlaps: Vec<u32>,
    /// Each with its place and its dwords. Copies that may yet be coalesced are left out.
    pub transfers: Vec<(u32, TransferKind, u32)>,
    /// From each point on: its dwords in VGPRs, in AGPRs and on the stack.
    pub shares: Vec<(u32, [u32; 3])>,
    /// For allocated code, the registers and stack slots that hold it.
    pub stays: Vec<Stay>,
    /// What it costs in each loop, as sentences.
    pub costs: Vec<String>,
    /// The dwords of those costs.
    pub spilled: u32,
    pub moved: u32,
    pub held_twice: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Stay {
    pub file: Tone,
    /// The register's number, or the dword's place among all stack slots.
    pub row: u32,
    pub rows: u32,
    pub start: u32,
    pub end: u32,
}

impl Chains {
    pub fn new(analyzed: &FunctionAnalysis) -> Self {
        let (function, accumulators) = (analyzed.function, &analyzed.accumulators);
        let numbering = Numbering::new(function);
        let mut chains: Vec<_> = accumulators
            .chains
            .iter()
            .map(|chain| ChainView::new(analyzed, chain, &numbering))
            .collect();
        add_holdings(&mut chains, analyzed, &numbering);
        let uses = numbering.indices().filter_map(|index| {
            Some((
                numbering.place(index),
                MatrixUse::new(function, &function.instructions()[index])?,
            ))
        });
        Self { headline: headline(analyzed), chains, matrix: uses.collect() }
    }
}

impl ChainView {
    fn new(analyzed: &FunctionAnalysis, chain: &Chain, numbering: &Numbering) -> Self {
        let places = |indices: &[u32]| {
            indices.iter().map(|index| numbering.place(*index as usize)).collect()
        };
        let transfers =
            chain.transfers.iter().filter(|transfer| transfer.kind != TransferKind::Rename);
        let total = |dwords: fn(&LoopCost) -> u32| chain.costs.iter().map(dwords).sum();
        let sentence = |cost: &LoopCost| {
            format!("In each iteration of {} it {}.", loop_name(analyzed, cost), cost.describe())
        };
        Self {
            home: chain.home(analyzed.function),
            shape: chain.shape.map(|shape| shape.to_string()),
            registers: chain.registers,
            updates: places(&chain.updates),
            initializers: places(&chain.initializers),
            readers: places(&chain.readers),
            partial_overlaps: places(&chain.partial_overlaps),
            transfers: transfers
                .map(|transfer| {
                    (numbering.place(transfer.instruction as usize), transfer.kind, transfer.dwords)
                })
                .collect(),
            shares: Vec::new(),
            stays: Vec::new(),
            costs: chain.costs.iter().map(sentence).collect(),
            spilled: total(LoopCost::spill_traffic),
            moved: total(LoopCost::move_traffic),
            held_twice: total(|cost| cost.held_twice),
        }
    }
}

fn add_holdings(chains: &mut [ChainView], analyzed: &FunctionAnalysis, numbering: &Numbering) {
    let variables = analyzed.analysis.liveness.variables();
    let mut changes: BTreeMap<(u32, u32), [i64; 3]> = BTreeMap::new();
    let mut stack_rows = 0;
    for holdings in
        analyzed.accumulators.holdings.chunk_by(|first, second| first.variable == second.variable)
    {
        let (id, first_stack_row) = (holdings[0].variable, stack_rows);
        let (share, file) = match variables.shape(id).storage {
            Storage::Agpr => (1, Tone::Agpr),
            Storage::Stack => (2, Tone::Stack),
            _ => (0, Tone::Vgpr),
        };
        for &Holding { chain, segment, .. } in holdings {
            let (start, end, rows) = (
                numbering.point(segment.start),
                numbering.point(segment.end),
                count_registers(segment.lanes),
            );
            changes.entry((chain, start)).or_default()[share] += i64::from(rows);
            changes.entry((chain, end)).or_default()[share] -= i64::from(rows);
            let row = match variables.get(id) {
                Variable::Virtual(_) => continue,
                Variable::Physical(register) => register.index().into(),
                Variable::Stack(_) => {
                    stack_rows = first_stack_row + count_registers(variables.shape(id).lanes);
                    first_stack_row + segment.lanes.trailing_zeros() / 2
                }
            };
            chains[chain as usize].stays.push(Stay { file, row, rows, start, end });
        }
    }
    for ((chain, point), change) in changes {
        let shares = &mut chains[chain as usize].shares;
        let before = shares.last().map_or([0; 3], |(_, counts)| *counts);
        shares.push((
            point,
            [0, 1, 2].map(|share| (i64::from(before[share]) + change[share]) as u32),
        ));
    }
}

fn loop_name(analyzed: &FunctionAnalysis, cost: &LoopCost) -> String {
    let header = analyzed.analysis.loops.get(cost.in_loop).header;
    format!("the loop at bb.{}", analyzed.function.block(header).number())
}

/// About the deepest loop in which accumulators cost anything.
fn headline(analyzed: &FunctionAnalysis) -> String {
    let chains = &analyzed.accumulators.chains;
    let all = counted(chains.len(), "accumulator");
    let costs = || chains.iter().flat_map(|chain| &chain.costs);
    let depth = |cost: &&LoopCost| {
        (analyzed.analysis.loops.get(cost.in_loop).depth, cost.spill_traffic(), cost.move_traffic())
    };
    let Some(worst) = costs().max_by_key(depth) else {
        return match analyzed.partial {
            Some(_) => format!("{all} in the lines that are given."),
            None => format!("{all}. None is moved, spilled or held twice in a loop."),
        };
    };
    let part = |dwords: fn(&LoopCost) -> u32, one: &str, many: &str| {
        let amounts = costs()
            .filter(|cost| cost.in_loop == worst.in_loop)
            .map(dwords)
            .filter(|dwords| *dwords > 0);
        let (count, total) = (amounts.clone().count(), amounts.sum::<u32>());
        (count > 0).then(|| {
            format!("{count} {} ({})", if count == 1 { one } else { many }, counted(total, "dword"))
        })
    };
    let parts = [
        part(LoopCost::spill_traffic, "spills", "spill"),
        part(LoopCost::move_traffic, "moves", "move"),
        part(|cost| cost.held_twice, "is held twice", "are held twice"),
    ];
    format!(
        "Of {all}, {} in each iteration of {}.",
        listed(parts.into_iter().flatten()),
        loop_name(analyzed, worst)
    )
}
