//! Disjoint sets of small numbers.

#[derive(Clone, Default)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The lowest member of the set.
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, first: u32, second: u32) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[first.max(second) as usize] = first.min(second);
    }

    /// Sorts `members` into their sets.
    pub fn lists(&mut self, members: impl Iterator<Item = u32>) -> Lists<u32> {
        let keyed: Vec<_> = members.map(|member| (self.find(member), member)).collect();
        Lists::new(self.parents.len(), &keyed)
    }
}

/// A list for each small number, in two allocations.
#[derive(Clone)]
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// Keeps the order of the items that share a key.
    pub fn new(keys: usize, keyed: &[(u32, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        keyed.iter().for_each(|&(key, _)| starts[key as usize] += 1);
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut items: Vec<T> = keyed.iter().map(|&(_, item)| item).collect();
        for &(key, item) in keyed.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }

    /// Adds a list under the next key, and returns that.
    pub fn push(&mut self, items: &[T]) -> u32 {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
        self.starts.len() as u32 - 2
    }

    /// Empty for a key that came later than the lists.
    pub fn get(&self, key: u32) -> &[T] {
        match self.starts.get(key as usize..key as usize + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Those that are not empty.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        let bounds = self.starts.windows(2).filter(|bounds| bounds[0] < bounds[1]);
        bounds.map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }
}
