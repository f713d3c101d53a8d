//! Sends a value that repeats only once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Numbers values in the order in which they are first seen.
pub struct Distinct<T>(FxHashMap<T, u32>);

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Distinct<T> {
    pub fn index_of(&mut self, value: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(value).or_insert(next)
    }

    pub fn into_values(self) -> Vec<T> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, index)| index);
        entries.into_iter().map(|(value, _)| value).collect()
    }
}
