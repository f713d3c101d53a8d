//! Allocates one family of registers within given limits, keeping the best of a few tries.

use super::assign::{Order, Stuck, Supply, assign};
use super::board::Board;
use super::explanation::Cause;
use super::floor::spill_floor;
use super::graph::{Graph, Link, MEMORY_COST, Node};
use super::sequence::{Move, Spare, sequence};
use super::spill;
use super::transfers::{self, Transfers};

/// How many registers a second plan leaves free, where spills are cheap and where they are not.
/// That gives assignment the room to avoid spills of its own, which can be in hot code.
const CHEAP_SLACK: i32 = 3;
const DEAR_SLACK: i32 = 1;

/// A larger graph is not assigned a second time only to save moves.
const SMALL_GRAPH: usize = 25_000;

/// A larger graph, which takes tens of thousands of instructions, gets only one plan.
const LARGE_GRAPH: usize = 500_000;

/// No more is tried once assignment adds less than this share to the cost of the first plan.
const GOOD_ENOUGH: f64 = 0.04;

/// A plan that costs no more than this many times the spill floor needs no rival.
const NEAR_THE_FLOOR: f64 = 1.125;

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
    let (first, may_recompute) = first_plan(graph, supply);
    let attempt = |mut graph: Graph<'a>, order| {
        let boards = assign(&mut graph, supply, order)?;
        Ok(Try { cost: graph.cost(true), cost_of_cuts: graph.cost(false), graph, boards, order })
    };
    let enough = first.cost(false) * (1.0 + GOOD_ENOUGH);
    let is_small = first.nodes.len() < SMALL_GRAPH;
    let mut best = match attempt(first.clone(), Order::Widest) {
        Err(stuck) => attempt(first.clone(), Order::Longest).map_err(|_| stuck)?,
        Ok(mut found) => {
            if found.cost_of_cuts > enough && is_small {
                found.keep_better(attempt(first.clone(), Order::Longest));
            }
            found
        }
    };
    if best.cost_of_cuts > enough
        && graph.nodes.len() < LARGE_GRAPH
        && let Some(slack) = best.slack_to_avoid_its_spills()
    {
        let planned = plan(graph, supply, slack, may_recompute);
        if planned.cost(false) < best.cost_of_cuts {
            best.keep_better(attempt(planned, best.order));
        }
    }
    Ok(best)
}

fn plan<'a>(graph: &Graph<'a>, supply: Supply, slack: i32, may_recompute: bool) -> Graph<'a> {
    let mut graph = graph.clone();
    spill::plan(&mut graph, supply.allowed, slack, may_recompute);
    graph
}

/// Also says whether it computes values again. That keeps their sources in registers, though those
/// may be the better spills. So a plan that is far from the floor is made once more without.
fn first_plan<'a>(graph: &Graph<'a>, supply: Supply) -> (Graph<'a>, bool) {
    let with = plan(graph, supply, 0, true);
    let cost = with.cost(false);
    let floor = || MEMORY_COST * spill_floor(graph, supply.allowed) as f64;
    if graph.nodes.len() < LARGE_GRAPH
        && with.nodes.iter().any(|node| node.worth > 0.0)
        && cost > NEAR_THE_FLOOR * floor()
    {
        let without = plan(graph, supply, 0, false);
        if without.cost(false) < cost {
            return (without, false);
        }
    }
    (with, true)
}

impl Try<'_> {
    fn keep_better(&mut self, other: Result<Self, Stuck>) {
        if let Some(other) = other.ok().filter(|other| other.cost < self.cost) {
            *self = other;
        }
    }

    /// `None` if assignment spilled nothing beyond the plan.
    fn slack_to_avoid_its_spills(&self) -> Option<i32> {
        let graph = &self.graph;
        let is_unplanned = |node: &Node| {
            node.is_in_memory() && matches!(node.cause, Some((Cause::Fragmentation, _)))
        };
        let is_hot_reload = |link: &Link| {
            let from = graph.node(link.from);
            link.weight > 1.0
                && from.is_in_memory()
                && !is_unplanned(from)
                && graph.node(link.to).pinned
        };
        let slack = || if graph.links.iter().any(is_hot_reload) { DEAR_SLACK } else { CHEAP_SLACK };
        graph.nodes.iter().any(is_unplanned).then(slack)
    }
}
