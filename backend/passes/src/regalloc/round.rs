//! Allocates one family of registers within given limits, keeping the best of a few tries.

use super::assign::{Order, Stuck, Supply, assign};
use super::board::Board;
use super::graph::Graph;
use super::sequence::{Move, Spare, sequence};
use super::spill;
use super::transfers::{self, Transfers};

/// How many registers the plan leaves free, in each try. A few more spills can save many moves.
const SLACKS: [i32; 4] = [0, 1, 3, 8];

/// No more is tried once assignment adds less than this share to the cost of the first plan.
const GOOD_ENOUGH: f64 = 0.04;

pub struct Solution<'a> {
    pub graph: Graph<'a>,
    pub transfers: Transfers,
    pub moves: Vec<Move>,
}

impl Solution<'_> {
    pub fn spills(&self) -> bool {
        self.transfers.slot_count > 0
    }
}

pub fn solve<'a>(graph: &Graph<'a>, supply: Supply, can_swap: bool) -> Result<Solution<'a>, Stuck> {
    let Try { graph, boards, .. } = best_try(graph, supply)?;
    let mut transfers = transfers::find(&graph);
    let moves =
        sequence(&mut transfers, &Spare { boards: &boards, allowed: supply.allowed, can_swap });
    Ok(Solution { graph, transfers, moves })
}

struct Try<'a> {
    graph: Graph<'a>,
    boards: [Board; 2],
    order: Order,
    cost: f64,
    /// The part of the cost that another try may avoid. The input's copies mostly stay anyway.
    cost_of_cuts: f64,
}

fn best_try<'a>(graph: &Graph<'a>, supply: Supply) -> Result<Try<'a>, Stuck> {
    let plan = |slack| {
        let mut graph = graph.clone();
        spill::plan(&mut graph, supply.allowed, slack);
        graph
    };
    let attempt = |mut graph: Graph<'a>, order| {
        let boards = assign(&mut graph, supply, order)?;
        Ok(Try { cost: graph.cost(true), cost_of_cuts: graph.cost(false), graph, boards, order })
    };
    let keep_better = |best: &mut Result<Try<'a>, Stuck>, other: Result<Try<'a>, Stuck>| {
        if other
            .as_ref()
            .is_ok_and(|other| best.as_ref().ok().is_none_or(|best| other.cost < best.cost))
        {
            *best = other;
        }
    };
    let first = plan(SLACKS[0]);
    let enough = first.cost(false) * (1.0 + GOOD_ENOUGH);
    let is_done =
        |best: &Result<Try, Stuck>| best.as_ref().is_ok_and(|best| best.cost_of_cuts <= enough);
    let mut best = attempt(first, Order::Widest);
    if !is_done(&best) {
        keep_better(&mut best, attempt(plan(SLACKS[0]), Order::Longest));
    }
    for &slack in &SLACKS[1..] {
        if is_done(&best) {
            break;
        }
        let planned = plan(slack);
        match &best {
            // What fits without scratch memory stays that way, whatever its moves cost.
            Ok(best)
                if planned.cost(false) >= best.cost_of_cuts
                    || (planned.spills() && !best.graph.spills()) =>
            {
                break;
            }
            Ok(Try { order, .. }) => {
                let other = attempt(planned, *order);
                keep_better(&mut best, other);
            }
            Err(_) => keep_better(&mut best, attempt(planned, Order::Widest)),
        }
    }
    best
}
