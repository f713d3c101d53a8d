//! Many short lists in one allocation.

#[derive(Clone, Debug)]
pub(crate) struct Groups<T> {
    /// Where each group starts in `items`, and then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Sorts `pairs` into `count` groups by their first part, and keeps their order within each.
    pub fn new(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        for (group, _) in pairs {
            starts[*group as usize] += 1;
        }
        for group in 1..=count {
            starts[group] += starts[group - 1];
        }
        let mut items = pairs.first().map_or(Vec::new(), |(_, item)| vec![*item; pairs.len()]);
        for (group, item) in pairs.iter().rev() {
            let start = &mut starts[*group as usize];
            *start -= 1;
            items[*start as usize] = *item;
        }
        Self { starts, items }
    }

    /// No groups yet. [`Self::push_group`] adds them in order.
    pub fn empty() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }

    pub fn push_group(&mut self, items: &[T]) {
        self.items.extend_from_slice(items);
        self.starts.push(self.items.len() as u32);
    }

    pub fn get(&self, group: usize) -> &[T] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    pub fn get_mut(&mut self, group: usize) -> &mut [T] {
        &mut self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}

/// Sets of indices that can be merged. A set is named by one of its members.
pub(crate) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// The merged set keeps the name of the set of `kept`.
    pub fn merge(&mut self, kept: u32, absorbed: u32) {
        let (kept, absorbed) = (self.find(kept), self.find(absorbed));
        self.parents[absorbed as usize] = kept;
    }
}
