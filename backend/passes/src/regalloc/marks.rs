//! A set of slots that counts its members in an interval in logarithmic time.

use super::timeline::{Interval, Slot};

const WORD: u32 = u64::BITS;

pub struct Marks {
    words: Vec<u64>,
    /// A Fenwick tree over the members in each word. Its entries are numbered from 1.
    sums: Vec<u32>,
    total: u32,
}

impl Marks {
    pub fn new(members: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut words = vec![0u64; members.len() / WORD as usize + 1];
        for (slot, is_member) in (0..).zip(members) {
            words[(slot / WORD) as usize] |= u64::from(is_member) << (slot % WORD);
        }
        let mut sums: Vec<u32> = [0].iter().chain(&words).map(|word| word.count_ones()).collect();
        let total = sums.iter().sum();
        for index in 1..sums.len() {
            let (parent, sum) = (index + lowest_bit(index), sums[index]);
            sums.get_mut(parent).into_iter().for_each(|parent| *parent += sum);
        }
        Self { words, sums, total }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// `slot` has to be a member.
    pub fn remove(&mut self, slot: Slot) {
        self.words[(slot / WORD) as usize] &= !(1 << (slot % WORD));
        self.total -= 1;
        let mut index = (slot / WORD) as usize + 1;
        while let Some(sum) = self.sums.get_mut(index) {
            *sum -= 1;
            index += lowest_bit(index);
        }
    }

    pub fn count(&self, Interval { start, end }: Interval) -> u32 {
        let in_word =
            |slot: Slot| (self.words[(slot / WORD) as usize] & !(!0 << (slot % WORD))).count_ones();
        let (mut low, mut high) = ((start / WORD) as usize, (end / WORD) as usize);
        let (mut before_start, mut before_end) = (in_word(start), in_word(end));
        // From where the two paths meet, they would add the same.
        while low != high {
            if low < high {
                before_end += self.sums[high];
                high -= lowest_bit(high);
            } else {
                before_start += self.sums[low];
                low -= lowest_bit(low);
            }
        }
        before_end - before_start
    }

    pub fn first(&self, Interval { mut start, mut end }: Interval) -> Option<Slot> {
        if self.count(Interval { start, end }) == 0 {
            return None;
        }
        while end - start > 1 {
            let middle = start.midpoint(end);
            match self.count(Interval { start, end: middle }) {
                0 => start = middle,
                _ => end = middle,
            }
        }
        Some(start)
    }
}

fn lowest_bit(index: usize) -> usize {
    index & index.wrapping_neg()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 32, ..Default::default() })]

        #[test]
        fn it_agrees_with_a_plain_array(
            mut members in prop::collection::vec(prop::bool::weighted(0.05), 640),
            queries in prop::collection::vec((0..=640u32, 0..=640u32), 20),
        ) {
            let mut marks = Marks::new(members.iter().copied());
            for (a, b) in queries {
                let interval = Interval { start: a.min(b), end: a.max(b) };
                let inside: Vec<_> =
                    (interval.start..interval.end).filter(|&slot| members[slot as usize]).collect();
                prop_assert_eq!(marks.count(interval) as usize, inside.len());
                prop_assert_eq!(marks.first(interval), inside.first().copied());
                if let Some(&slot) = inside.last() {
                    marks.remove(slot);
                    members[slot as usize] = false;
                }
            }
        }
    }
}
