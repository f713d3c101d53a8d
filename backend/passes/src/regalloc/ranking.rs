//! A priority queue whose heap stays small: it holds only what is near the top.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// The bits of a positive float sort as it does, and all but these tell its band: one of 32 from
/// each power of two to the next.
const BITS_WITHIN_BAND: u32 = f64::MANTISSA_DIGITS - 1 - 5;

type Entry = (u64, Reverse<u32>);

/// Gives out numbers by their rate, the highest first, and among equals the lowest number.
#[derive(Default)]
pub struct Ranking {
    /// All that is in `open_band` or above.
    top: BinaryHeap<Entry>,
    open_band: Option<u64>,
    lower_bands: BTreeMap<u64, Vec<Entry>>,
}

impl Ranking {
    /// `rate` is positive.
    pub fn push(&mut self, rate: f64, number: u32) {
        let (band, entry) = (rate.to_bits() >> BITS_WITHIN_BAND, (rate.to_bits(), Reverse(number)));
        if self.open_band.is_some_and(|open| band >= open) {
            self.top.push(entry);
        } else {
            self.lower_bands.entry(band).or_default().push(entry);
        }
    }

    pub fn pop(&mut self) -> Option<(f64, u32)> {
        if self.top.is_empty() {
            let (band, entries) = self.lower_bands.pop_last()?;
            (self.open_band, self.top) = (Some(band), entries.into());
        }
        self.top.pop().map(|(bits, Reverse(number))| (f64::from_bits(bits), number))
    }
}
