//! The lines of a stretch of text, each with its number and its place.

use mirscope_mir::Span;

/// A line, or what is left of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub number: u32,
    /// Where `text` starts in the whole text.
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    /// The line from `rest` on, which is how its text ends.
    pub fn keep(self, rest: &'a str) -> Self {
        Self { start: self.start + self.text.len() - rest.len(), text: rest, ..self }
    }

    pub fn trimmed(self) -> Self {
        self.keep(self.text.trim_ascii_start())
    }

    /// Without indentation, and without the `144B` that LLVM puts before a line once it has
    /// numbered the instructions.
    pub fn without_slot_index(self) -> Self {
        let line = self.trimmed();
        let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
        match line.text.as_bytes()[digits..] {
            [b'B', b'\t' | b' ', ..] if digits > 0 => line.keep(&line.text[digits + 1..]).trimmed(),
            _ => line,
        }
    }
}

/// The lines of `text` at `span`, numbered from `first_number`, without blanks at their ends.
pub(crate) fn lines_at(
    text: &str,
    span: Span,
    first_number: u32,
) -> impl Iterator<Item = Line<'_>> {
    let (mut start, end) = (span.range().start, span.range().end);
    (first_number..).map_while(move |number| {
        let rest = text.get(start..end).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let line = Line { number, start, text: rest[..length].trim_ascii_end() };
        start += length + 1;
        Some(line)
    })
}

pub(crate) fn all_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines_at(text, Span::new(0, text.len()), 1)
}

/// Where each line starts that has `marker` after nothing but blanks.
pub(crate) fn starts_of<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), marker).filter_map(|found| {
        let before = text[..found].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then_some(before.len())
    })
}

pub(crate) fn has_line_starting(text: &str, marker: &str) -> bool {
    starts_of(text, marker).next().is_some()
}
