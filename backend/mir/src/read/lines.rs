//! Steps through a file's lines.

use crate::Span;
use crate::header::{indent_of, is_blank_or_comment};

pub(super) struct Lines<'a> {
    text: &'a str,
    upcoming: Option<Line<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Without the newline.
    pub text: &'a str,
    pub number: u32,
    pub start: usize,
    /// After the newline.
    pub end: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, upcoming: line_at(text, 0, 1) }
    }

    /// The lines are numbered from the start of `span`.
    pub fn within(text: &'a str, span: Span) -> Self {
        let text = &text[..span.range().end];
        Self { text, upcoming: line_at(text, span.range().start, 1) }
    }

    pub fn peek(&self) -> Option<Line<'a>> {
        self.upcoming
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(&Line<'a>) -> bool) -> Option<Line<'a>> {
        self.upcoming.filter(wanted).and_then(|_| self.next())
    }

    /// Where the upcoming line starts.
    pub fn offset(&self) -> usize {
        self.upcoming.map_or(self.text.len(), |line| line.start)
    }

    pub fn whole_text(&self) -> &'a str {
        self.text
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let line = self.upcoming?;
        self.upcoming = line_at(self.text, line.end, line.number + 1);
        Some(line)
    }
}

impl<'a> Line<'a> {
    pub fn indent(&self) -> usize {
        indent_of(self.text)
    }

    pub fn content(&self) -> &'a str {
        self.text.trim_ascii()
    }

    pub fn is_blank_or_comment(&self) -> bool {
        is_blank_or_comment(self.text)
    }

    /// `---` or `...`, or the fence of a Markdown code block, which ends a document as surely.
    pub fn ends_document(&self) -> bool {
        self.is_document_marker() || self.text.starts_with("```")
    }

    pub fn is_document_marker(&self) -> bool {
        matches!(
            self.text.as_bytes(),
            [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..]
                if rest.first().is_none_or(u8::is_ascii_whitespace)
        )
    }

    /// The `key` of `key: value`.
    pub fn key(&self) -> Option<&'a str> {
        let content = self.content();
        let length = content
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            .count();
        let (key, rest) = content.split_at(length);
        (!key.is_empty() && rest.trim_start().starts_with(':')).then_some(key)
    }
}

fn line_at(text: &str, start: usize, number: u32) -> Option<Line<'_>> {
    let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
    let (length, newline) =
        memchr::memchr(b'\n', rest.as_bytes()).map_or((rest.len(), 0), |at| (at, 1));
    Some(Line { text: &rest[..length], number, start, end: start + length + newline })
}
