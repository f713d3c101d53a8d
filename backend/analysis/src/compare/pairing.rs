//! A one-to-one relation between two sequences, and the general ways to grow one.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::subsequence;

/// Side 0 is before, and side 1 after.
pub struct Pairing {
    partners: [Vec<Option<u32>>; 2],
    count: usize,
}

impl Pairing {
    pub fn new(lengths: [usize; 2]) -> Self {
        Self { partners: lengths.map(|length| vec![None; length]), count: 0 }
    }

    pub fn partner(&self, side: usize, index: usize) -> Option<usize> {
        self.partners[side][index].map(|partner| partner as usize)
    }

    /// Pairs the two, unless either has a partner already.
    pub fn join(&mut self, [before, after]: [usize; 2]) {
        if self.partners[0][before].is_none() && self.partners[1][after].is_none() {
            self.partners[0][before] = Some(after as u32);
            self.partners[1][after] = Some(before as u32);
            self.count += 1;
        }
    }

    pub fn part(&mut self, [before, after]: [usize; 2]) {
        (self.partners[0][before], self.partners[1][after]) = (None, None);
        self.count -= 1;
    }

    /// Whether one side has nothing left to pair.
    pub fn is_exhausted(&self) -> bool {
        self.partners.iter().any(|partners| partners.len() == self.count)
    }

    /// In the order of the side before.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.partners[0].len()).filter_map(|index| Some([index, self.partner(0, index)?]))
    }

    /// Pairs those whose key is had by just one unpaired item on each side, wherever they stand.
    pub fn join_unique(&mut self, key: impl Fn(usize, usize) -> u64) {
        let mut holders = FxHashMap::<u64, ([u32; 2], [u32; 2])>::default();
        holders.reserve(self.partners[0].len() - self.count);
        for index in self.unpaired(0, 0..self.partners[0].len()) {
            let (counts, last) = holders.entry(key(0, index)).or_default();
            (counts[0], last[0]) = (counts[0] + 1, index as u32);
        }
        for index in self.unpaired(1, 0..self.partners[1].len()) {
            if let Some((counts, last)) = holders.get_mut(&key(1, index)) {
                (counts[1], last[1]) = (counts[1] + 1, index as u32);
            }
        }
        for (counts, last) in holders.into_values() {
            if counts == [1, 1] {
                self.join(last.map(|index| index as usize));
            }
        }
    }

    /// Pairs items of equal keys, in order, within each of `gaps`. One with no key is left alone.
    pub fn join_in_order(
        &mut self,
        gaps: &[[Range<usize>; 2]],
        key: impl Fn(usize, usize) -> Option<u64>,
    ) {
        for gap in gaps {
            let items = [0, 1].map(|side| -> Vec<_> {
                let unpaired = self.unpaired(side, gap[side].clone());
                unpaired.filter_map(|index| Some((index, key(side, index)?))).collect()
            });
            if items.iter().any(Vec::is_empty) {
                continue;
            }
            let common =
                subsequence::common(items.each_ref().map(|it| it.iter().map(|&(_, key)| key)));
            // Among twins, a diff is free to call one change an addition here and a removal far
            // away. Where nothing has to shift to pair as many, nothing does.
            let level =
                || items[0].iter().zip(&items[1]).filter(|(before, after)| before.1 == after.1);
            if level().count() >= common.len() {
                level().for_each(|(before, after)| self.join([before.0, after.0]));
                continue;
            }
            for [before, after] in common {
                self.join([items[0][before].0, items[1][after].0]);
            }
        }
    }

    /// The stretches between the pairs that keep their order, where neither side is empty.
    pub fn gaps(&self) -> Vec<[Range<usize>; 2]> {
        let ends = [0, 1].map(|side| self.partners[side].len());
        let mut starts = [0, 0];
        let anchors = heaviest_in_order(self.pairs().collect(), |_| 1).into_iter().chain([ends]);
        let gaps = anchors.map(|anchor| {
            let gap = [0, 1].map(|side| starts[side]..anchor[side]);
            starts = anchor.map(|index| index + 1);
            gap
        });
        gaps.filter(|gap| !gap.iter().any(Range::is_empty)).collect()
    }

    pub fn unpaired(&self, side: usize, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(move |&index| self.partners[side][index].is_none())
    }
}

/// Of `pairs`, which rise in their first index, the heaviest subset that rises in the second too.
/// The rest have moved.
pub fn heaviest_in_order(
    pairs: Vec<[usize; 2]>,
    weight: impl Fn([usize; 2]) -> u32,
) -> Vec<[usize; 2]> {
    if pairs.is_sorted_by_key(|pair| pair[1]) {
        return pairs;
    }
    // A Fenwick tree over second indices, of the best chain that ends there: (weight, last pair).
    let size = pairs.iter().map(|pair| pair[1] + 2).max().unwrap_or(0);
    let mut tree = vec![None::<(u32, u32)>; size];
    let mut previous = Vec::with_capacity(pairs.len());
    for (at, &pair) in (0..).zip(&pairs) {
        let (mut best, mut node) = (None, pair[1]);
        while node > 0 {
            best = best.max(tree[node]);
            node &= node - 1;
        }
        previous.push(best.map(|(_, last)| last));
        let chain = Some((best.map_or(0, |(weight, _)| weight) + weight(pair), at));
        node = pair[1] + 1;
        while node < size {
            tree[node] = tree[node].max(chain);
            node += node & node.wrapping_neg();
        }
    }
    let last = tree.into_iter().flatten().max().map(|(_, last)| last);
    let chain = std::iter::successors(last, |&at| previous[at as usize]);
    let mut chain: Vec<_> = chain.map(|at| pairs[at as usize]).collect();
    chain.reverse();
    chain
}
