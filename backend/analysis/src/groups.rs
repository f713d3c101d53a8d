//! Many short lists in one allocation, and sets that can be merged.

#[derive(Clone, Debug)]
pub struct Groups<T> {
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

    /// How many groups there are, with the empty ones.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The groups that are not empty, in order.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        let bounds = self.starts.windows(2).filter(|bounds| bounds[0] < bounds[1]);
        bounds.map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, group: usize) -> &[T] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    pub fn get_mut(&mut self, group: usize) -> &mut [T] {
        &mut self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }
}

/// Sets of indices that can be merged. A set is named by one of its members.
#[derive(Clone)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Starts again with `count` sets of one member, in the same memory.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    #[inline]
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

    /// The merged set takes the lower of the two names.
    #[inline]
    pub fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[first.max(second) as usize] = first.min(second);
    }

    /// Sorts `members` into a group for each set, under the set's name.
    pub fn groups(&mut self, members: impl Iterator<Item = u32>) -> Groups<u32> {
        let named: Vec<_> = members.map(|member| (self.find(member), member)).collect();
        Groups::new(self.parents.len(), &named)
    }
}
