//! Caches in memory that are bounded by the size of what they hold.

use std::hash::Hash;

use moka::future::Cache;
use moka::policy::EvictionPolicy;

pub fn sized_cache<K, V>(capacity_bytes: u64, size: fn(&V) -> usize) -> Cache<K, V>
where
    K: Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    // Weights are in KiB, rounded up to pay for the key. The newest entry is the likeliest to be
    // asked for, so it is not turned away in favour of popular ones, nor for being too large.
    let capacity = capacity_bytes / 1024;
    let weigh = move |value: &V| (size(value) as u64 / 1024 + 1).min(capacity.max(1));
    Cache::builder()
        .eviction_policy(EvictionPolicy::lru())
        .max_capacity(capacity)
        .weigher(move |_, value| u32::try_from(weigh(value)).unwrap_or(u32::MAX))
        .build()
}
