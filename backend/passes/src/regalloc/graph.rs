//! Every lane's life, cut into nodes. All later phases decide only where each node is.
//!
//! A node stays in one place. Code can be inserted only on the links between nodes, which lie
//! inside blocks. What is live along an edge of the control-flow graph is one node at both of its
//! ends, so no edge ever needs code.

use mirscope_analysis::Groups;
use smallvec::{SmallVec, smallvec};

use super::explanation::Cause;
use super::problem::{Files, Owner, Place, Problem};
use super::register_set::RegisterSet;
use super::timeline::{Interval, Slot, Step};

pub type NodeId = u32;

/// What each kind of inserted instruction costs outside loops.
pub const MEMORY_COST: f64 = 32.0;
pub const MOVE_COST: f64 = 1.0;
const RECOMPUTE_COST: f64 = 2.0;
const CONSTANT_COST: f64 = 1.0 / 16.0;

#[derive(Clone)]
pub struct Graph<'a> {
    pub problem: &'a Problem<'a>,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The node of each lane of each operand.
    pub operand_nodes: Vec<NodeId>,
    /// The nodes of each lane, as it was first cut.
    pub lane_nodes: Vec<std::ops::Range<NodeId>>,
    /// The nodes that an instruction needs side by side, under the first of them.
    pub units: Groups<NodeId>,
    /// The sets that [`Node::starts`] refers to.
    pub starts: Vec<RegisterSet>,
    /// For each value, what it costs to store it after every def, and wherever it leaves the
    /// registers. Only the lower of the two is paid.
    pub store_costs: Vec<StoreCosts>,
    /// The lists that [`Link::sources`] refers to.
    pub sources: Groups<NodeId>,
}

#[derive(Clone)]
pub struct Node {
    pub lane: u32,
    /// Sorted. Empty for an operand whose contents do not matter.
    pub intervals: SmallVec<[Interval; 1]>,
    pub links: SmallVec<[u32; 2]>,
    /// An instruction needs it in a register.
    pub pinned: bool,
    /// Its lane must keep one home, as it is live across an unstructured write of exec.
    pub rigid: bool,
    pub files: Files,
    pub starts: u16,
    /// The depth of the deepest loop that it touches.
    pub depth: u8,
    pub writes: Writes,
    /// What it holds at its end.
    pub content: Content,
    /// Nodes with one value share a stack slot.
    pub value: u32,
    /// The result operand of an instruction that could compute its contents again.
    pub recipe: Option<u32>,
    /// What the plan saves by computing other nodes again from it.
    pub worth: f32,
    pub unit: NodeId,
    /// Nodes that get their registers together get them at the distance of their columns.
    pub column: i32,
    pub place: Place,
    pub register: Option<u16>,
    /// Why it left its home, and the slot that was to blame.
    pub cause: Option<(Cause, Slot)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    Nothing,
    /// It starts with the only write, which leaves nothing of what was there.
    Anew,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Undefined,
    Constant(i32),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: NodeId,
    pub to: NodeId,
    /// The link's code goes before this step.
    pub step: Step,
    /// The step is a `COPY` of the input, and the link's code replaces it.
    pub is_copy: bool,
    pub weight: f32,
    /// The nodes from which the recipe of `from` could compute it here, if all are live.
    pub sources: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct StoreCosts {
    pub at_defs: f64,
    pub on_leaving: f64,
}

impl Graph<'_> {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// Every sweep over the nodes starts here, so this is also where it can be interrupted.
    pub fn ids(&self) -> std::ops::Range<NodeId> {
        self.problem.interrupt.poll();
        0..self.nodes.len() as NodeId
    }

    pub fn links_of(&self, id: NodeId) -> impl Iterator<Item = &Link> {
        self.node(id).links.iter().map(|&link| &self.links[link as usize])
    }

    pub fn first_node(&self, operand: u32) -> NodeId {
        self.operand_nodes[self.problem.operands[operand as usize].position as usize]
    }

    pub fn is_physical(&self, node: &Node) -> bool {
        matches!(self.problem.lanes[node.lane as usize].owner, Owner::Physical(_))
    }

    /// What the source of `link` holds when the link's code runs.
    pub fn carried(&self, link: &Link) -> Content {
        let from = self.node(link.from);
        if !link.is_copy {
            return from.content;
        }
        let may_accumulate = |node: &Node| self.problem.lanes[node.lane as usize].files[1];
        match from.content {
            _ if from.writes != Writes::Nothing => Content::Unknown,
            // A lane that is kept out of AGPRs may hold a literal, which no AGPR can be given.
            Content::Constant(_) if may_accumulate(self.node(link.to)) && !may_accumulate(from) => {
                Content::Unknown
            }
            content => content,
        }
    }

    /// The sources for computing again on `link`, if all of them are in registers.
    pub fn sources_at_hand(&self, link: &Link) -> Option<&[NodeId]> {
        let sources = self.sources.get(link.sources? as usize);
        sources.iter().all(|&source| self.node(source).place == Place::Main).then_some(sources)
    }

    /// What `link` costs if its ends get different registers.
    pub fn cost_of_cutting(&self, link: &Link) -> f64 {
        self.link_costs(link, Place::Main, Place::Accumulator).0
    }

    /// The cost of moving or reloading on `link`, and that of storing there.
    pub fn link_costs(&self, link: &Link, from: Place, to: Place) -> (f64, f64) {
        let content = self.carried(link);
        let fetch = match (content, from) {
            _ if from == to || to == Place::Away => 0.0,
            (Content::Undefined, _) => 0.0,
            (Content::Constant(_), _) => CONSTANT_COST,
            (Content::Unknown, Place::Away) => match self.node(link.from).recipe {
                None => MEMORY_COST,
                Some(_) if to == Place::Main && self.sources_at_hand(link).is_some() => {
                    RECOMPUTE_COST
                }
                // What has a recipe is stored only for the reloads that cannot use it.
                Some(recipe) => {
                    let def = self.problem.operands[recipe as usize].step;
                    MEMORY_COST
                        * f64::from(
                            1.0 + (self.problem.timeline.weight(def) / link.weight).min(1.0),
                        )
                }
            },
            (Content::Unknown, _) => MOVE_COST,
        };
        let is_stored = |node: &Node| node.content == Content::Unknown && node.recipe.is_none();
        let needs_store = to == Place::Away
            && is_stored(self.node(link.to))
            && content != Content::Undefined
            && !(from == Place::Away && is_stored(self.node(link.from)));
        let weight = f64::from(link.weight);
        (fetch * weight, if needs_store { MEMORY_COST * weight } else { 0.0 })
    }

    /// What it would cost to put the sorted `nodes` in `place`. If they go to memory or come from
    /// there, they must have one value.
    pub fn cost_of_placing(&self, nodes: &[NodeId], place: Place) -> f64 {
        let (mut fetches, stores) = self.changes_of_placing(nodes, place);
        let worth = nodes.iter().map(|&id| f64::from(self.node(id).worth)).sum::<f64>();
        fetches += if place == Place::Main { -worth } else { worth };
        let Some(&first) = nodes.first() else { return 0.0 };
        let costs = self.store_costs[self.node(first).value as usize];
        fetches + costs.at_defs.min(costs.on_leaving + stores) - costs.at_defs.min(costs.on_leaving)
    }

    pub fn set_place(&mut self, nodes: &[NodeId], place: Place, cause: Option<(Cause, Slot)>) {
        for &id in nodes {
            let (_, stores) = self.changes_of_placing(&[id], place);
            let node = self.node_mut(id);
            (node.place, node.cause) = (place, cause);
            let value = node.value;
            self.store_costs[value as usize].on_leaving += stores;
        }
    }

    /// What all inserted code costs, as far as that is decided, with or without the input's copies.
    pub fn cost(&self, with_copies: bool) -> f64 {
        let fetch = |link: &Link| {
            let (from, to) = (self.node(link.from), self.node(link.to));
            if from.place != to.place {
                self.link_costs(link, from.place, to.place).0
            } else if from.register != to.register
                && (with_copies || self.carried(link) == Content::Unknown)
            {
                self.cost_of_cutting(link)
            } else {
                0.0
            }
        };
        let fetches = self.links.iter().filter(|link| with_copies || !link.is_copy).map(fetch);
        fetches
            .chain(self.store_costs.iter().map(|costs| costs.at_defs.min(costs.on_leaving)))
            .sum()
    }

    /// The stretch of an unpinned node that lies inside one block, which [`Self::split`] can cut.
    pub fn local_interval(&self, id: NodeId) -> Option<Interval> {
        let node = self.node(id);
        let &[interval] = node.intervals.as_slice() else { return None };
        let block = self.problem.timeline.block_at(interval.start / 2);
        let is_inside = interval.start / 2 > block.entry && interval.end <= 2 * block.exit;
        (is_inside && !node.pinned && !node.rigid).then_some(interval)
    }

    /// Cuts a local node before `step`, and returns the later part.
    pub fn split(&mut self, id: NodeId, step: Step) -> NodeId {
        let (later, link) = (self.nodes.len() as NodeId, self.links.len() as u32);
        let mut node = self.node(id).clone();
        let Interval { start, end } = node.intervals[0];
        node.intervals[0] = Interval { start: 2 * step, end };
        node.unit = later;
        node.links = smallvec![link];
        let mut earlier_links = smallvec![link];
        for index in std::mem::take(&mut self.node_mut(id).links) {
            let old = &mut self.links[index as usize];
            if old.from == id && old.step >= step {
                old.from = later;
                node.links.push(index);
            } else {
                earlier_links.push(index);
            }
        }
        self.nodes.push(node);
        let earlier = self.node_mut(id);
        earlier.intervals[0] = Interval { start, end: 2 * step };
        earlier.links = earlier_links;
        let weight = self.problem.timeline.weight(step);
        self.links.push(Link { from: id, to: later, step, is_copy: false, weight, sources: None });
        later
    }

    /// How many nodes that pass `counts` there are at each slot.
    pub fn pressure(&self, counts: impl Fn(&Node) -> bool) -> Vec<i32> {
        self.problem.interrupt.poll();
        let mut pressure = vec![0; self.problem.timeline.slots() as usize + 1];
        for interval in self.nodes.iter().filter(|node| counts(node)).flat_map(|n| &n.intervals) {
            pressure[interval.start as usize] += 1;
            pressure[interval.end as usize] -= 1;
        }
        pressure.pop();
        for slot in 1..pressure.len() {
            pressure[slot] += pressure[slot - 1];
        }
        pressure
    }

    /// The most of each file that is needed at once, if constants are made where they are used.
    pub fn peaks(&self) -> [u32; 2] {
        Place::FILES.map(|file| {
            let is_needed = |node: &Node| {
                node.place == file && (node.pinned || node.content == Content::Unknown)
            };
            self.pressure(is_needed).into_iter().max().unwrap_or(0) as u32
        })
    }

    /// The nodes of a rigid lane that follow its home.
    pub fn home_nodes(&self, lane: u32) -> Vec<NodeId> {
        let follows = |node: &Node| !node.pinned && node.content != Content::Undefined;
        self.lane_nodes[lane as usize].clone().filter(|&id| follows(self.node(id))).collect()
    }

    fn changes_of_placing(&self, nodes: &[NodeId], place: Place) -> (f64, f64) {
        self.problem.interrupt.poll();
        let (mut fetches, mut stores) = (0.0, 0.0);
        for &id in nodes {
            for link in self.links_of(id) {
                let other = link.other_end(id);
                let moves_too = nodes.len() > 1 && nodes.binary_search(&other).is_ok();
                if moves_too && other < id {
                    continue;
                }
                let now = (self.node(link.from).place, self.node(link.to).place);
                let then = match (moves_too, link.from == id) {
                    (true, _) => (place, place),
                    (false, true) => (place, now.1),
                    (false, false) => (now.0, place),
                };
                let before = self.link_costs(link, now.0, now.1);
                let after = self.link_costs(link, then.0, then.1);
                fetches += after.0 - before.0;
                stores += after.1 - before.1;
            }
        }
        (fetches, stores)
    }
}

impl Node {
    pub fn is_in(&self, files: Files) -> bool {
        self.place != Place::Away && files[self.place as usize]
    }

    pub fn is_in_memory(&self) -> bool {
        self.place == Place::Away && self.content == Content::Unknown
    }
}

impl Link {
    pub fn other_end(&self, id: NodeId) -> NodeId {
        if self.from == id { self.to } else { self.from }
    }
}

impl Content {
    pub fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined, content) | (content, Self::Undefined) => content,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}
