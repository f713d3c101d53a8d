//! Splits one line of assembly into its mnemonic, its operands and the words after them.

use std::borrow::Cow;

use mirscope_amdgpu::Syntax;
use smallvec::SmallVec;

/// Far more than any instruction has, so that one which is cut here still has too many.
const MOST_WORDS: usize = 256;

pub struct Statement<'a> {
    /// The mnemonic without its suffix, as [`Syntax::of`] takes it.
    pub stem: Cow<'a, str>,
    pub suffix: &'a str,
    /// The first word of each stretch between commas.
    pub places: SmallVec<[&'a str; 8]>,
    /// The other words, such as `offset:16` or `glc`.
    pub modifiers: SmallVec<[&'a str; 4]>,
}

impl<'a> Statement<'a> {
    /// `text` is an instruction without a label or a comment.
    pub fn new(text: &'a str) -> Self {
        let (mnemonic, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let (stem, suffix) = match Syntax::split_mnemonic(mnemonic) {
            // The assembler takes these short forms, and hand-written code uses them.
            ("v_accvgpr_read", suffix) => ("v_accvgpr_read_b32", suffix),
            ("v_accvgpr_write", suffix) => ("v_accvgpr_write_b32", suffix),
            split => split,
        };
        let mut statement =
            Self { stem: stem.into(), suffix, places: SmallVec::new(), modifiers: SmallVec::new() };
        let mut starts_place = true;
        for (word, ends_place) in words(rest).filter(|word| *word != ("", false)).take(MOST_WORDS) {
            if word.starts_with("v_dual_") {
                statement.stem = format!("{stem}::{word}").into();
                starts_place = true;
            } else if Syntax::MARKERS.contains(&word) || !starts_place && !word.is_empty() {
                statement.modifiers.push(word);
            } else if !word.is_empty() {
                statement.places.push(word);
                // An export's target has no comma after it.
                starts_place = stem.starts_with("exp") && statement.places.len() == 1;
            }
            starts_place |= ends_place;
        }
        statement
    }

    /// What follows the colon of the modifier `name:value`.
    pub fn value_of(&self, name: &str) -> Option<&'a str> {
        self.words().find_map(|word| word.strip_prefix(name)?.strip_prefix(':'))
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.words().any(|word| word == wanted)
    }

    /// An instruction without operands has its modifiers in the first place.
    fn words(&self) -> impl Iterator<Item = &'a str> {
        self.modifiers.iter().chain(self.places.first()).copied()
    }
}

/// Each word, and whether a comma ends it. The brackets of a list such as `[v1, v2]` are dropped.
fn words(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..)?;
        let mut depth = 0_u32;
        let is_end = |(index, byte): (usize, u8)| {
            match byte {
                b'[' if index == 0 => return true,
                b']' | b',' if depth == 0 => return true,
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                // gfx1250 names a high register in a comment: `v0 /*v256*/`.
                b' ' | b'\t' => return depth == 0 && !rest[index + 1..].starts_with("/*"),
                _ => {}
            }
            false
        };
        let length = rest.bytes().enumerate().position(is_end).unwrap_or(rest.len());
        start += length + 1;
        Some((&rest[..length], rest[length..].starts_with(',')))
    })
}
