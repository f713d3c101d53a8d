//! Follows each lane from its reads back to its writes, and cuts that life into nodes.

use mirscope_analysis::{DisjointSets, Groups};
use smallvec::SmallVec;

use super::bridges::{Bridge, Bridges};
use super::graph::{Content, Graph, Link, Node, NodeId, Writes};
use super::problem::{Access, Effect, Owner, Problem};
use super::timeline::{Interval, Step, Timeline};

pub fn cut<'a>(problem: &'a Problem<'a>) -> Graph<'a> {
    let positions = problem.operands.last().map_or(0, |operand| operand.positions().end);
    let mut graph = Graph {
        problem,
        nodes: Vec::with_capacity(2 * positions),
        links: Vec::with_capacity(2 * positions),
        operand_nodes: vec![0; positions],
        lane_nodes: Vec::with_capacity(problem.lanes.len()),
        units: Groups::empty(),
        starts: problem.starts.clone(),
        store_costs: Vec::new(),
        sources: Groups::empty(),
    };
    let mut cutter = Cutter::new(problem);
    for lane in 0..problem.lanes.len() as u32 {
        problem.interrupt.poll();
        let first = graph.nodes.len() as NodeId;
        cutter.cut_lane(lane, &mut graph);
        graph.lane_nodes.push(first..graph.nodes.len() as NodeId);
    }
    graph
}

/// All that one step does to the lane.
#[derive(Clone, Copy)]
struct Event {
    step: Step,
    /// Its accesses among the lane's.
    accesses: (u32, u32),
    named: bool,
    reads: u8,
    ends: u8,
    effect: Effect,
    live_after: u8,
}

/// What the lane at hand does in one block.
#[derive(Clone, Copy, Default)]
struct BlockState {
    touched: bool,
    events: (u32, u32),
    ends: u8,
    live_in: u8,
    live_out: u8,
    first_piece: u32,
    last_piece: u32,
    /// The lane comes over this, and not from the block's predecessors.
    arrival: Option<Bridge>,
    /// The block to which a bridge from this one leads.
    departure: Option<u32>,
    /// A bridge that has to be a node of its own starts or ends here.
    must_cut: bool,
}

/// A part of a node that lies within one block.
#[derive(Clone, Copy)]
struct Piece {
    interval: Interval,
    depth: u8,
    pinned: bool,
    writes: Writes,
    content: Content,
}

struct Cutter<'a> {
    problem: &'a Problem<'a>,
    /// The nearest open step of the same block at or before each step, and after it.
    open_before: Vec<Option<Step>>,
    open_after: Vec<Option<Step>>,
    bridges: Bridges,
    blocks: Vec<BlockState>,
    touched: Vec<u32>,
    events: Vec<Event>,
    pieces: Vec<Piece>,
    /// The pieces that were cut from the piece before them, with the step of the cut.
    cuts: Vec<(u32, Step)>,
    named: Vec<(u32, u32)>,
    joined: DisjointSets,
    piece_nodes: Vec<NodeId>,
}

impl<'a> Cutter<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let mut open_before = vec![None; problem.open.len()];
        let mut open_after = open_before.clone();
        for block in &problem.timeline.blocks {
            let steps = block.entry as usize..block.exit as usize;
            let if_open = |step: usize| problem.open[step].then_some(step as Step);
            for step in steps.clone() {
                open_before[step + 1] = if_open(step + 1).or(open_before[step]);
            }
            for step in steps.rev() {
                open_after[step] = if_open(step + 1).or(open_after[step + 1]);
            }
        }
        Self {
            problem,
            bridges: Bridges::new(problem.timeline, |block| {
                open_after[block.entry as usize].is_some()
            }),
            open_before,
            open_after,
            blocks: vec![BlockState::default(); problem.timeline.blocks.len()],
            touched: Vec::new(),
            events: Vec::new(),
            pieces: Vec::new(),
            cuts: Vec::new(),
            named: Vec::new(),
            joined: DisjointSets::new(0),
            piece_nodes: Vec::new(),
        }
    }

    fn cut_lane(&mut self, lane: u32, graph: &mut Graph) {
        let accesses = self.problem.accesses.get(lane as usize);
        self.gather_events(accesses);
        self.find_live_blocks();
        let is_virtual = matches!(self.problem.lanes[lane as usize].owner, Owner::Virtual(..));
        // A pinned node that crosses an edge must not run on through other blocks.
        let is_pinned_on_edge = self.events.iter().filter(|event| event.named).any(|event| {
            let step = event.step as usize;
            self.open_before[step].is_none() || self.open_after[step].is_none()
        });
        self.touched.sort_unstable();
        for index in 0..self.touched.len() {
            self.cut_block(self.touched[index], accesses, is_virtual, is_pinned_on_edge);
        }
        self.make_nodes(lane, graph);
        for block in self.touched.drain(..) {
            self.blocks[block as usize] = BlockState::default();
        }
    }

    fn gather_events(&mut self, accesses: &[Access]) {
        self.events.clear();
        let mut first = 0;
        for group in accesses.chunk_by(|a, b| a.step == b.step) {
            let mut effects = group.iter().map(|a| a.effect).filter(|&e| e != Effect::None);
            let effect = effects.next().map_or(Effect::None, |first| {
                effects.fold(first, |a, b| if a == Effect::EarlyWrite { a } else { b })
            });
            self.events.push(Event {
                step: group[0].step,
                accesses: (first, first + group.len() as u32),
                named: group.iter().any(|access| access.position.is_some()),
                reads: group.iter().fold(0, |halves, access| halves | access.reads),
                ends: group.iter().fold(0, |halves, access| halves | access.ends),
                effect,
                live_after: 0,
            });
            first += group.len() as u32;
        }
    }

    fn find_live_blocks(&mut self) {
        let timeline = self.problem.timeline;
        for (index, event) in (0..).zip(&self.events) {
            let block = timeline.block_of[event.step as usize];
            let state = &mut self.blocks[block as usize];
            if !std::mem::replace(&mut state.touched, true) {
                self.touched.push(block);
                state.events.0 = index;
            }
            state.events.1 = index + 1;
            state.live_in |= event.reads & !state.ends;
            state.ends |= event.ends;
        }
        let is_live_in = |block: &u32| self.blocks[*block as usize].live_in != 0;
        let mut pending: Vec<u32> = self.touched.iter().copied().filter(is_live_in).collect();
        let with_events = self.touched.len();
        while let Some(block) = pending.pop() {
            let halves = self.blocks[block as usize].live_in;
            let named = &self.touched[..with_events];
            let earlier = &named[..named.partition_point(|&other| other <= block)];
            let arrival = self.bridges.longest(earlier.last().map_or(0, |last| last + 1), block);
            if let Some(Bridge { from, skips_chances }) = arrival {
                self.blocks[block as usize].arrival = arrival;
                self.blocks[from as usize].departure = Some(block);
                for end in [from, block] {
                    self.blocks[end as usize].must_cut |= skips_chances;
                }
            }
            for &predecessor in sources(timeline, block, &arrival) {
                let state = &mut self.blocks[predecessor as usize];
                if !std::mem::replace(&mut state.touched, true) {
                    self.touched.push(predecessor);
                }
                state.live_out |= halves;
                if halves & !state.ends & !state.live_in != 0 {
                    state.live_in |= halves & !state.ends;
                    pending.push(predecessor);
                }
            }
        }
    }

    fn cut_block(&mut self, index: u32, accesses: &[Access], may_cut: bool, cut_ends: bool) {
        let block = &self.problem.timeline.blocks[index as usize];
        let state = self.blocks[index as usize];
        let events = state.events.0 as usize..state.events.1 as usize;
        let mut live = state.live_out;
        for event in self.events[events.clone()].iter_mut().rev() {
            event.live_after = live;
            live = live & !event.ends | event.reads;
        }
        let cut_ends = cut_ends || block.is_worth_cutting || state.must_cut;
        let cut = |cutter: &mut Self, step: Option<Step>| {
            step.filter(|_| may_cut).into_iter().for_each(|step| cutter.cut_last_piece(step));
        };
        self.blocks[index as usize].first_piece = self.pieces.len() as u32;
        let mut is_live = state.live_in != 0;
        // An undefined lane is cut off, so that it takes no register until it has to.
        let mut is_undefined = index == 0;
        let mut next_cut = None;
        if is_live {
            self.start_piece(2 * block.entry, block.depth);
            next_cut = self.open_after[block.entry as usize].filter(|_| cut_ends);
        }
        for event in events {
            let event = self.events[event];
            let Event { step, effect, .. } = event;
            let last = self.pieces.len();
            if is_live && event.named {
                cut(self, next_cut.filter(|&cut| cut <= step));
                cut(self, self.open_before[step as usize]);
            } else if is_live {
                continue;
            } else if event.named || event.live_after != 0 {
                let start = 2 * step + u32::from(effect != Effect::EarlyWrite);
                self.start_piece(start, block.depth);
            } else {
                continue;
            }
            let is_new = self.pieces.len() > last;
            let piece_index = self.pieces.len() as u32 - 1;
            let piece = &mut self.pieces[piece_index as usize];
            piece.pinned |= event.named;
            if effect != Effect::None {
                let is_alone = self.open_after[step as usize] == Some(step + 1);
                let is_first = is_new && piece.interval.start >= 2 * step;
                piece.writes = if is_first && is_alone { Writes::Anew } else { Writes::Other };
                piece.content = match (effect, piece.writes) {
                    (Effect::Constant(value), Writes::Anew) => Content::Constant(value),
                    _ => Content::Unknown,
                };
            }
            let own = &accesses[event.accesses.0 as usize..event.accesses.1 as usize];
            self.named.extend(own.iter().filter_map(|a| Some((a.position?, piece_index))));
            is_live = event.live_after != 0;
            is_undefined = !event.named;
            piece.interval.end = 2 * step + 1 + u32::from(is_live || effect != Effect::None);
            next_cut = self.open_after[step as usize].filter(|_| event.named);
        }
        if is_live {
            cut(self, next_cut);
            cut(self, self.open_before[block.exit as usize].filter(|_| cut_ends || is_undefined));
            let last = self.pieces.len() - 1;
            self.pieces[last].interval.end = match state.departure {
                Some(to) => 2 * self.problem.timeline.blocks[to as usize].entry,
                None => 2 * block.exit + 2,
            };
            self.blocks[index as usize].last_piece = last as u32;
        }
    }

    fn start_piece(&mut self, start: u32, depth: u8) {
        let (writes, content) = (Writes::Nothing, Content::Undefined);
        let interval = Interval { start, end: start };
        self.pieces.push(Piece { interval, depth, pinned: false, writes, content });
    }

    fn cut_last_piece(&mut self, step: Step) {
        let Some(piece) = self.pieces.last_mut() else { return };
        if piece.interval.start < 2 * step && piece.interval.end <= 2 * step {
            piece.interval.end = 2 * step;
            let depth = piece.depth;
            self.cuts.push((self.pieces.len() as u32, step));
            self.start_piece(2 * step, depth);
        }
    }

    fn make_nodes(&mut self, lane: u32, graph: &mut Graph) {
        let Problem { timeline, unstructured, lanes, .. } = self.problem;
        self.joined.reset(self.pieces.len());
        for &block in &self.touched {
            let state = self.blocks[block as usize];
            for &from in sources(timeline, block, &state.arrival) {
                if state.live_in != 0 {
                    self.joined.join(self.blocks[from as usize].last_piece, state.first_piece);
                }
            }
        }
        let facts = lanes[lane as usize];
        let (column, register) = match facts.owner {
            Owner::Virtual(_, index) => (index.into(), None),
            Owner::Physical(register) => (0, Some(register)),
        };
        let rigid = register.is_none()
            && self.pieces.iter().any(|Piece { interval, .. }| {
                let next = unstructured.partition_point(|&step| 2 * step < interval.start);
                unstructured.get(next).is_some_and(|&step| 2 * step + 1 < interval.end)
            });
        self.piece_nodes.clear();
        for (index, piece) in (0..).zip(self.pieces.drain(..)) {
            let first = self.joined.find(index);
            if first == index {
                let id = graph.nodes.len() as NodeId;
                self.piece_nodes.push(id);
                graph.nodes.push(Node {
                    lane,
                    intervals: SmallVec::new(),
                    links: SmallVec::new(),
                    pinned: register.is_some(),
                    rigid,
                    files: facts.files,
                    starts: 0,
                    depth: 0,
                    writes: Writes::Nothing,
                    content: if register.is_some() { Content::Unknown } else { Content::Undefined },
                    value: id,
                    recipe: None,
                    worth: 0.0,
                    unit: id,
                    column,
                    place: facts.home,
                    register,
                    cause: None,
                });
            } else {
                self.piece_nodes.push(self.piece_nodes[first as usize]);
            }
            add_piece(graph.node_mut(self.piece_nodes[index as usize]), piece);
        }
        for (piece, step) in self.cuts.drain(..) {
            let (from, to) =
                (self.piece_nodes[piece as usize - 1], self.piece_nodes[piece as usize]);
            if from != to {
                let weight = timeline.weight(step);
                add_link(graph, Link { from, to, step, is_copy: false, weight, sources: None });
            }
        }
        for (position, piece) in self.named.drain(..) {
            graph.operand_nodes[position as usize] = self.piece_nodes[piece as usize];
        }
    }
}

/// The blocks from whose ends a lane comes to the start of `block`.
fn sources<'a>(timeline: &'a Timeline, block: u32, arrival: &'a Option<Bridge>) -> &'a [u32] {
    match arrival {
        Some(bridge) => std::slice::from_ref(&bridge.from),
        None => &timeline.blocks[block as usize].predecessors,
    }
}

pub fn add_link(graph: &mut Graph, link: Link) {
    let index = graph.links.len() as u32;
    graph.links.push(link);
    graph.node_mut(link.from).links.push(index);
    graph.node_mut(link.to).links.push(index);
}

fn add_piece(node: &mut Node, piece: Piece) {
    node.pinned |= piece.pinned;
    node.depth = node.depth.max(piece.depth);
    node.content = node.content.meet(piece.content);
    if piece.writes != Writes::Nothing {
        node.writes = piece.writes;
    }
    match node.intervals.last_mut() {
        Some(last) if last.end == piece.interval.start => last.end = piece.interval.end,
        _ if piece.interval.start == piece.interval.end => {}
        _ => node.intervals.push(piece.interval),
    }
}
