//! Allocates one family of registers within given limits, keeping the best of a few tries.

use super::assign::{Order, Stuck, Supply, assign};
use super::board::Board;
use super::explanation::Cause;
use super::graph::{Graph, Link, Node};
use super::sequence::{Move, Spare, sequence};
use super::spill;
use super::transfers::{self, Transfers};

/// How many registers a second plan leaves free, where spills are cheap and where they are not.
/// That gives assignment the room to avoid spills of its own, which can be in hot code.
const CHEAP_SLACK: i32 = 3;
const DEAR_SLACK: i32 = 1;

/// A larger graph is not assigned a second time only to save moves.
const SMALL_GRAPH: usize = 25_000;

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
    let first = plan(0);
    let enough = first.cost(false) * (1.0 + GOOD_ENOUGH);
    let is_done =
        |best: &Result<Try, Stuck>| best.as_ref().is_ok_and(|best| best.cost_of_cuts <= enough);
    let mut best = attempt(first.clone(), Order::Widest);
    if !is_done(&best) && (best.is_err() || first.nodes.len() < SMALL_GRAPH) {
        keep_better(&mut best, attempt(first, Order::Longest));
    }
    let Ok(found) = &best else { return best };
    let is_unplanned =
        |node: &Node| node.is_in_memory() && matches!(node.cause, Some((Cause::Fragmentation, _)));
    if !is_done(&best) && found.graph.nodes.iter().any(is_unplanned) {
        let is_hot_reload = |link: &Link| {
            let from = found.graph.node(link.from);
            link.weight > 1.0
                && from.is_in_memory()
                && !is_unplanned(from)
                && found.graph.node(link.to).pinned
        };
        let planned = plan(if found.graph.links.iter().any(is_hot_reload) {
            DEAR_SLACK
        } else {
            CHEAP_SLACK
        });
        if planned.cost(false) < found.cost_of_cuts {
            let other = attempt(planned, found.order);
            keep_better(&mut best, other);
        }
    }
    best
}
