//! The text that a function was read from, and places in it.

use std::ops::Range;

use crate::Position;

/// A stretch of text. [`crate::Function::text`] gives its characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const EMPTY: Self = Self { start: 0, end: 0 };

    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A file's text with what editors add taken out: a BOM, CRs, and tabs as indentation.
#[derive(Debug)]
pub struct Source {
    text: String,
}

impl Source {
    /// Spans are 32-bit, and the upper half is for text that passes add.
    pub const MAX_BYTES: usize = 1 << 31;

    /// The longest text that is read. Its tabs may become four spaces each.
    pub const MAX_INPUT_BYTES: usize = Self::MAX_BYTES / 4 - 1;

    pub fn new(mut text: String) -> Self {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let needs_cleaning = memchr::memchr2(b'\r', b'\t', text.as_bytes()).is_some();
        Self { text: if needs_cleaning { clean(&text) } else { text } }
    }

    /// For a reader that copes with CRs and tabs itself, and whose text is too large to copy.
    pub fn verbatim(text: String) -> Self {
        Self { text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The whole line that holds `offset`, without its newline.
    pub fn line_around(&self, offset: u32) -> Span {
        let (before, after) = self.text.as_bytes().split_at(offset as usize);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Span::new(start, before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len()))
    }

    /// The position of `offset`, which is known to be on `line`.
    pub fn position(&self, line: u32, offset: u32) -> Position {
        let before = Span { start: self.line_around(offset).start, end: offset };
        Position { line, column: self.slice(before).chars().count() as u32 + 1 }
    }
}

fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let line = line.trim_end_matches(['\r', '\n']);
        for line in line.split('\r') {
            // YAML does not allow a tab at the start of a line, so no valid file changes.
            let rest = line.trim_start_matches('\t');
            cleaned.extend(std::iter::repeat_n("    ", line.len() - rest.len()));
            cleaned.push_str(rest);
            cleaned.push('\n');
        }
    }
    cleaned
}

pub(crate) fn leading_number(text: &str) -> Option<u32> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}
