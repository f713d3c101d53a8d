//! Lays out a control-flow graph in rows, so that every edge but a loop's back edge points down.
//!
//! Edges that skip rows run in lanes beside the blocks: forward ones on the right and backward ones
//! on the left. General layered layouts thread such edges between the blocks, which takes quadratic
//! time on the thousands of blocks of an unrolled kernel. This takes a sort.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use schemars::JsonSchema;
use serde::Serialize;

/// In pixels, from the top left.
pub type Point = [u32; 2];

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Graph {
    pub size: Point,
    /// The size of each block's box.
    pub node: Point,
    /// The top left corner of each block's box.
    pub corners: Vec<Point>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub back: bool,
    /// From the bottom of one box to the top of the other.
    pub points: Vec<Point>,
}

const WIDTH: u32 = 150;
const HEIGHT: u32 = 36;
const COLUMN_GAP: u32 = 20;
const ROW_GAP: u32 = 30;
const LANE_WIDTH: u32 = 10;
const MARGIN: u32 = 24;

impl Graph {
    /// Block 0 is the entry.
    pub fn new(successors: &[Vec<u32>]) -> Self {
        let rows = assign_rows(successors);
        let edges = || {
            (0..)
                .zip(successors)
                .flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)))
        };
        let row_of = |block: u32| rows[block as usize];
        let backward = Lanes::new(&rows, edges().filter(|&(from, to)| row_of(to) <= row_of(from)));
        let forward =
            Lanes::new(&rows, edges().filter(|&(from, to)| row_of(to) > row_of(from) + 1));

        let mut row_sizes = vec![0; rows.iter().max().map_or(0, |&last| last as usize + 1)];
        let columns: Vec<u32> = (rows.iter())
            .map(|&row| {
                row_sizes[row as usize] += 1;
                row_sizes[row as usize] - 1
            })
            .collect();
        let widest = row_sizes.iter().copied().max().unwrap_or(1);
        let left = MARGIN + backward.count * LANE_WIDTH;
        let right = left + widest * (WIDTH + COLUMN_GAP) - COLUMN_GAP;
        let corners: Vec<Point> = (rows.iter().zip(columns))
            .map(|(&row, column)| {
                let half_columns = widest - row_sizes[row as usize] + 2 * column;
                [left + half_columns * (WIDTH + COLUMN_GAP) / 2, MARGIN + row * (HEIGHT + ROW_GAP)]
            })
            .collect();

        let route = |(from, to): (u32, u32)| {
            let ([source, above], [target, top]) = (corners[from as usize], corners[to as usize]);
            let bottom = above + HEIGHT;
            let around = |port: u32, lane: u32| {
                let (start, end) = (source + port, target + port);
                let (leave, enter) = (bottom + 8, top - 12);
                vec![
                    [start, bottom],
                    [start, leave],
                    [lane, leave],
                    [lane, enter],
                    [end, enter],
                    [end, top],
                ]
            };
            let back = row_of(to) <= row_of(from);
            let points = if back {
                around(WIDTH / 8, left - (backward.lane[&to] + 1) * LANE_WIDTH)
            } else if row_of(to) > row_of(from) + 1 {
                around(WIDTH - WIDTH / 8, right + (forward.lane[&to] + 1) * LANE_WIDTH)
            } else {
                let (start, end) = (source + WIDTH / 2, target + WIDTH / 2);
                vec![[start, bottom], [end, top - 10], [end, top]]
            };
            Edge { from, to, back, points }
        };
        let height = row_sizes.len() as u32 * (HEIGHT + ROW_GAP) + 2 * MARGIN - ROW_GAP;
        Self {
            size: [right + forward.count * LANE_WIDTH + MARGIN, height],
            node: [WIDTH, HEIGHT],
            edges: edges().map(route).collect(),
            corners,
        }
    }
}

/// Each block's row: the length of the longest path to it that closes no cycle.
fn assign_rows(successors: &[Vec<u32>]) -> Vec<u32> {
    let mut seen = vec![false; successors.len()];
    let mut postorder = Vec::new();
    for root in 0..successors.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((block, rest)) = path.last_mut() {
            match rest.map(|&next| next as usize).find(|&next| !seen[next]) {
                Some(next) => {
                    seen[next] = true;
                    path.push((next, successors[next].iter()));
                }
                None => {
                    postorder.push(*block);
                    path.pop();
                }
            }
        }
    }
    let mut placed = vec![false; successors.len()];
    let mut rows = vec![0; successors.len()];
    for &block in postorder.iter().rev() {
        placed[block] = true;
        for next in successors[block].iter().map(|&next| next as usize) {
            if !placed[next] {
                rows[next] = rows[next].max(rows[block] + 1);
            }
        }
    }
    rows
}

/// The lanes on one side. Edges into the same block share one.
struct Lanes {
    lane: BTreeMap<u32, u32>,
    count: u32,
}

impl Lanes {
    fn new(rows: &[u32], edges: impl Iterator<Item = (u32, u32)>) -> Self {
        // In half rows, since an edge leaves under its source and enters above its target.
        let mut spans: BTreeMap<u32, (u32, u32)> = BTreeMap::new();
        for (from, to) in edges {
            let (leave, enter) = (2 * rows[from as usize] + 1, 2 * rows[to as usize]);
            let span = spans.entry(to).or_insert((enter, enter));
            *span = (span.0.min(leave), span.1.max(leave));
        }
        let mut spans: Vec<_> = spans.into_iter().collect();
        spans.sort_by_key(|&(_, (start, end))| (start, Reverse(end)));

        let mut lanes = Self { lane: BTreeMap::new(), count: 0 };
        let mut free = BTreeSet::new();
        let mut busy = BinaryHeap::new();
        for (target, (start, end)) in spans {
            while let Some(&Reverse((_, lane))) =
                busy.peek().filter(|Reverse((end, _))| *end < start)
            {
                busy.pop();
                free.insert(lane);
            }
            let lane = free.pop_first().unwrap_or(lanes.count);
            lanes.count = lanes.count.max(lane + 1);
            busy.push(Reverse((end, lane)));
            lanes.lane.insert(target, lane);
        }
        // An enclosing edge starts first and so has the lower number, but belongs further out.
        lanes.lane.values_mut().for_each(|lane| *lane = lanes.count - 1 - *lane);
        lanes
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_arms_of_a_diamond_stand_side_by_side() {
        let graph = Graph::new(&[vec![1, 2], vec![3], vec![3], vec![]]);
        let [entry, left, right, join] = graph.corners[..] else { panic!("four blocks") };
        assert_eq!(left[1], right[1]);
        assert!(left[0] < entry[0] && entry[0] < right[0]);
        assert_eq!(entry[0], join[0]);
    }

    #[test]
    fn an_outer_loop_goes_round_an_inner_one() {
        let graph = Graph::new(&[vec![1], vec![2], vec![2, 3], vec![1, 4], vec![]]);
        let back: Vec<&Edge> = graph.edges.iter().filter(|edge| edge.back).collect();
        let [inner, outer] = back[..] else { panic!("two back edges") };
        assert_eq!((inner.to, outer.to), (2, 1));
        assert!(outer.points[2][0] < inner.points[2][0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_crosses_a_box_or_leaves_the_picture(
            successors in (1..20u32).prop_flat_map(|count| vec(vec(0..count, 0..3), count as usize))
        ) {
            let graph = Graph::new(&successors);
            let segments = graph.edges.iter().flat_map(|edge| edge.points.windows(2));
            let boxes = graph.corners.iter().map(|&[x, y]| ([x, y], [x + WIDTH, y + HEIGHT]));
            let shapes: Vec<_> = boxes.chain(segments.map(|ends| (ends[0], ends[1]))).collect();
            for (index, (start, end)) in shapes.iter().enumerate() {
                prop_assert!((0..2).all(|axis| start[axis].max(end[axis]) <= graph.size[axis]));
                for corner in graph.corners.iter().take(index) {
                    let overlaps = |axis: usize| {
                        start[axis].max(end[axis]) > corner[axis]
                            && start[axis].min(end[axis]) < corner[axis] + graph.node[axis]
                    };
                    prop_assert!(!(overlaps(0) && overlaps(1)));
                }
            }
        }
    }
}
