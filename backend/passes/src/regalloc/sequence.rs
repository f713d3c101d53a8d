//! Orders the transfers that happen at once, so that none overwrites what another has to read.

use super::board::Board;
use super::problem::Place;
use super::register_set::RegisterSet;
use super::timeline::{Interval, Step};
use super::transfers::{Spot, Transfer, Transfers};

/// One inserted instruction.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub step: Step,
    pub from: Spot,
    pub to: Spot,
    /// The two registers exchange their contents.
    pub swaps: bool,
}

/// What can break a cycle of moves.
pub struct Spare<'a> {
    pub boards: &'a [Board; 2],
    pub allowed: [RegisterSet; 2],
    pub can_swap: bool,
}

/// May add a stack slot to `transfers`, for a cycle at a point where no register is free.
pub fn sequence(transfers: &mut Transfers, spare: &Spare) -> Vec<Move> {
    let mut moves = Vec::with_capacity(transfers.list.len());
    let last_resort = Spot::Memory(transfers.slot_count);
    for group in transfers.list.chunk_by(|a, b| (a.step, a.is_copy) == (b.step, b.is_copy)) {
        let Transfer { step, is_copy, .. } = group[0];
        let is_register = |spot: Spot| matches!(spot, Spot::Register(..));
        let all =
            group.iter().map(|&Transfer { from, to, .. }| Move { step, from, to, swaps: false });
        moves.extend(all.clone().filter(|store| !is_register(store.to)));
        let between = all.clone().filter(|each| is_register(each.from) && is_register(each.to));
        order(between.collect(), &mut moves, spare.can_swap, || {
            let start = 2 * step + u32::from(is_copy) - 1;
            let free = |file: Place| {
                let around = Interval { start, end: start + 2 };
                let free = spare.boards[file as usize].free(spare.allowed[file as usize], around);
                Some(Spot::Register(file, free.first()?))
            };
            Place::FILES.into_iter().find_map(free).unwrap_or(last_resort)
        });
        let is_computed = |each: &Move| matches!(each.from, Spot::Recomputed(_));
        moves.extend(all.clone().filter(|load| !is_register(load.from) && !is_computed(load)));
        moves.extend(all.filter(is_computed));
    }
    transfers.slot_count += u32::from(moves.iter().any(|each| each.to == last_resort));
    moves
}

fn order(mut pending: Vec<Move>, moves: &mut Vec<Move>, can_swap: bool, spare: impl Fn() -> Spot) {
    while !pending.is_empty() {
        let is_ready = |each: &Move| pending.iter().all(|other| other.from != each.to);
        if let Some(ready) = pending.iter().position(is_ready) {
            moves.push(pending.remove(ready));
            continue;
        }
        // Only cycles are left.
        let is_main = |spot: Spot| matches!(spot, Spot::Register(Place::Main, _));
        let swappable =
            pending.iter().position(|each| can_swap && is_main(each.from) && is_main(each.to));
        let (old, new) = if let Some(index) = swappable {
            let swap = Move { swaps: true, ..pending.remove(index) };
            moves.push(swap);
            (swap.to, swap.from)
        } else {
            let aside = Move { to: spare(), ..pending[0] };
            moves.push(aside);
            (aside.from, aside.to)
        };
        pending.iter_mut().filter(|each| each.from == old).for_each(|each| each.from = new);
        pending.retain(|each| each.from != each.to);
    }
}
