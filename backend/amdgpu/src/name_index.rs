//! A list of names with a hash index, laid out by the build script.

/// Marks a slot that holds no name.
pub const EMPTY: u16 = u16::MAX;

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct NameIndex {
    /// All the names, with nothing between them.
    pub text: &'static str,
    /// Where each name starts in `text`, and where the last one ends.
    pub starts: &'static [[u8; 4]],
    /// Positions of names. There are a power of two, and at least half are empty.
    pub slots: &'static [[u8; 2]],
}

impl NameIndex {
    pub fn len(&self) -> u16 {
        (self.starts.len() - 1) as u16
    }

    pub fn name(&self, position: u16) -> &'static str {
        let start = |position: u16| u32::from_le_bytes(self.starts[usize::from(position)]) as usize;
        &self.text[start(position)..start(position + 1)]
    }

    pub fn position(&self, name: &str) -> Option<u16> {
        probes(name, self.slots.len())
            .map(|slot| u16::from_le_bytes(self.slots[slot]))
            .take_while(|&position| position != EMPTY)
            .find(|&position| self.name(position) == name)
    }
}

/// The slots where `name` may be, in the order to try them.
pub fn probes(name: &str, slot_count: usize) -> impl Iterator<Item = usize> + use<> {
    // Library hashers vary with the word size, and the build may be for another machine.
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(GOLDEN_RATIO);
    let (words, rest) = name.as_bytes().as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let hash = words.iter().map(|word| u64::from_le_bytes(*word)).fold(mix(0, last), mix);
    let first = (hash >> 40) as usize;
    (0..slot_count).map(move |step| (first + step) & (slot_count - 1))
}
