//! Allocates one family of registers within given limits, keeping the best of a few tries.

use super::assign::{Order, Stuck, Supply, assign};
use super::graph::{Graph, MEMORY_COST, MOVE_COST};
use super::sequence::{Move, Spare, sequence};
use super::spill;
use super::transfers::{self, Spot, Transfers};

/// Each try has an order of assignment, and a number of registers that the plan leaves free to
/// make assignment easier.
const TRIES: [(Order, i32); 2] = [(Order::Earliest, 0), (Order::Longest, 0)];

pub struct Solution<'a> {
    pub graph: Graph<'a>,
    pub transfers: Transfers,
    pub moves: Vec<Move>,
}

impl Solution<'_> {
    pub fn spills(&self) -> bool {
        self.transfers.slot_count > 0
    }

    fn cost(&self) -> f64 {
        let cost = |each: &Move| {
            let price = match (each.from, each.to) {
                (Spot::Memory(_), _) | (_, Spot::Memory(_)) => MEMORY_COST,
                (Spot::Register(..), _) => MOVE_COST * if each.swaps { 2.0 } else { 1.0 },
                _ => 0.0,
            };
            price * f64::from(self.graph.problem.timeline.weight(each.step))
        };
        self.moves.iter().map(cost).sum()
    }
}

pub fn solve<'a>(graph: &Graph<'a>, supply: Supply, can_swap: bool) -> Result<Solution<'a>, Stuck> {
    let attempt = |(order, slack)| {
        let mut graph = graph.clone();
        spill::plan(&mut graph, supply.allowed, slack);
        let boards = assign(&mut graph, supply, order)?;
        let mut transfers = transfers::find(&graph);
        let moves =
            sequence(&mut transfers, &Spare { boards: &boards, allowed: supply.allowed, can_swap });
        Ok(Solution { graph, transfers, moves })
    };
    let mut best = attempt(TRIES[0]);
    for settings in &TRIES[1..] {
        let cost = best.as_ref().map_or(f64::INFINITY, Solution::cost);
        if cost > 0.0
            && let Ok(other) = attempt(*settings)
            && other.cost() < cost
        {
            best = Ok(other);
        }
    }
    best
}
