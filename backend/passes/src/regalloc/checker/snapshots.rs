//! Sets of demands that share what they have in common.
//!
//! A set is a tree over the lanes, and equal subtrees are stored once. So a block costs time and
//! memory for what it changes, and nothing for what only passes through it.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::numbering::{Lane, Place};

pub const LANES_IN_LEAF: u32 = 16;
const CHILDREN: usize = 8;

/// Equal sets have equal numbers.
pub type Snapshot = u32;
pub const EMPTY: Snapshot = 0;

/// Sorted.
pub type Leaf = [(Lane, Place)];

pub struct Snapshots {
    height: u32,
    leaves: Interner<Rc<Leaf>>,
    branches: Interner<[Snapshot; CHILDREN]>,
}

impl Snapshots {
    pub fn new(lane_count: usize) -> Self {
        let height = (lane_count / LANES_IN_LEAF as usize).max(1).ilog(CHILDREN) + 1;
        let (leaves, branches) = (Interner::new(Rc::from([])), Interner::new([EMPTY; CHILDREN]));
        Self { height, leaves, branches }
    }

    pub fn leaf(&mut self, demands: &Leaf) -> Snapshot {
        let known = self.leaves.numbers.get(demands).copied();
        known.unwrap_or_else(|| self.leaves.intern(demands.into()))
    }

    /// `set` with other leaves at some positions, which are in order.
    pub fn replace(&mut self, set: Snapshot, leaves: &[(usize, Snapshot)]) -> Snapshot {
        self.replace_below(self.height, set, leaves)
    }

    pub fn union(&mut self, first: Snapshot, second: Snapshot) -> Snapshot {
        self.union_below(self.height, first, second)
    }

    /// Calls `visit` with each pair of leaves that differ.
    pub fn compare(&self, old: Snapshot, new: Snapshot, visit: &mut impl FnMut(&Leaf, &Leaf)) {
        self.compare_below(self.height, old, new, visit);
    }

    fn replace_below(
        &mut self,
        height: u32,
        set: Snapshot,
        leaves: &[(usize, Snapshot)],
    ) -> Snapshot {
        if height == 0 || leaves.is_empty() {
            return leaves.first().map_or(set, |&(_, leaf)| leaf);
        }
        let child = |position: usize| position / CHILDREN.pow(height - 1) % CHILDREN;
        let mut children = self.branches.items[set as usize];
        for group in leaves.chunk_by(|first, second| child(first.0) == child(second.0)) {
            let index = child(group[0].0);
            children[index] = self.replace_below(height - 1, children[index], group);
        }
        self.branches.intern(children)
    }

    fn union_below(&mut self, height: u32, first: Snapshot, second: Snapshot) -> Snapshot {
        if first == second || first == EMPTY || second == EMPTY {
            return first.max(second);
        }
        if height == 0 {
            let leaves = &self.leaves.items;
            let mut all = [&*leaves[first as usize], &*leaves[second as usize]].concat();
            all.sort_unstable();
            all.dedup();
            return self.leaf(&all);
        }
        let [first, second] = [first, second].map(|set| self.branches.items[set as usize]);
        let children =
            std::array::from_fn(|at| self.union_below(height - 1, first[at], second[at]));
        self.branches.intern(children)
    }

    fn compare_below(
        &self,
        height: u32,
        old: Snapshot,
        new: Snapshot,
        visit: &mut impl FnMut(&Leaf, &Leaf),
    ) {
        if old == new {
            return;
        }
        if height == 0 {
            return visit(&self.leaves.items[old as usize], &self.leaves.items[new as usize]);
        }
        let [old, new] = [old, new].map(|set| self.branches.items[set as usize]);
        for (old, new) in old.into_iter().zip(new) {
            self.compare_below(height - 1, old, new, visit);
        }
    }
}

struct Interner<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, Snapshot>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn new(empty: T) -> Self {
        Self { items: vec![empty.clone()], numbers: FxHashMap::from_iter([(empty, EMPTY)]) }
    }

    fn intern(&mut self, item: T) -> Snapshot {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as Snapshot - 1
        })
    }
}
