//! A number for each slot, with additions and maxima over intervals in logarithmic time.

use super::timeline::{Interval, Slot};

/// Lower than any count of registers, however many are added to it.
pub const NEVER: i32 = i32::MIN / 2;

/// A binary tree over the slots. A node holds the maximum below it, less its parent's.
pub struct Profile {
    leaves: usize,
    nodes: Vec<i32>,
}

impl Profile {
    pub fn new(values: impl ExactSizeIterator<Item = i32>) -> Self {
        let leaves = (values.len() + 2).next_power_of_two();
        // One leaf is left over at each end, so that every interval has neighbours.
        let mut nodes = vec![NEVER; leaves + 1];
        nodes.extend(values);
        nodes.resize(2 * leaves, NEVER);
        let mut profile = Self { leaves, nodes };
        for parent in (1..leaves).rev() {
            profile.nodes[parent] = 0;
            profile.lift(parent);
        }
        profile
    }

    pub fn add(&mut self, interval: Interval, amount: i32) {
        let (mut left, mut right) = self.neighbours(interval);
        while left ^ right != 1 {
            if left & 1 == 0 {
                self.nodes[left ^ 1] += amount;
            }
            if right & 1 == 1 {
                self.nodes[right ^ 1] += amount;
            }
            (left, right) = (left / 2, right / 2);
            self.lift(left);
            self.lift(right);
        }
        while left > 1 {
            left /= 2;
            self.lift(left);
        }
    }

    pub fn max(&self, interval: Interval) -> i32 {
        let (mut left, mut right) = self.neighbours(interval);
        let (mut from_left, mut from_right) = (NEVER, NEVER);
        while left ^ right != 1 {
            if left & 1 == 0 {
                from_left = from_left.max(self.nodes[left ^ 1]);
            }
            if right & 1 == 1 {
                from_right = from_right.max(self.nodes[right ^ 1]);
            }
            (left, right) = (left / 2, right / 2);
            from_left = from_left.saturating_add(self.nodes[left]);
            from_right = from_right.saturating_add(self.nodes[right]);
        }
        let mut most = from_left.max(from_right);
        while left > 1 {
            left /= 2;
            most = most.saturating_add(self.nodes[left]);
        }
        most
    }

    /// A slot that has the highest number of all, if that is at least `least`.
    pub fn highest(&self, least: i32) -> Option<Slot> {
        if self.nodes[1] < least {
            return None;
        }
        let mut node = 1;
        while node < self.leaves {
            node = 2 * node + usize::from(self.nodes[2 * node] != 0);
        }
        Some((node - self.leaves - 1) as Slot)
    }

    fn neighbours(&self, interval: Interval) -> (usize, usize) {
        (self.leaves + interval.start as usize, self.leaves + interval.end as usize + 1)
    }

    fn lift(&mut self, parent: usize) {
        let most = self.nodes[2 * parent].max(self.nodes[2 * parent + 1]);
        self.nodes[2 * parent] -= most;
        self.nodes[2 * parent + 1] -= most;
        self.nodes[parent] += most;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_agrees_with_a_plain_array(
            mut values in prop::collection::vec(-9..9, 30),
            changes in prop::collection::vec((0..30u32, 0..30u32, -3..3), 20),
        ) {
            let mut profile = Profile::new(values.iter().copied());
            for (a, b, amount) in changes {
                let interval = Interval { start: a.min(b), end: a.max(b) + 1 };
                let slots = interval.start as usize..interval.end as usize;
                prop_assert_eq!(Some(&profile.max(interval)), values[slots.clone()].iter().max());
                profile.add(interval, amount);
                values[slots.clone()].iter_mut().for_each(|value| *value += amount);
                let highest = profile.highest(-100).map(|slot| &values[slot as usize]);
                prop_assert_eq!(highest, values.iter().max());
            }
        }
    }
}
