//! Steps through the tokens of one line of a body.

use super::lines::Line;
use crate::Span;
use crate::diagnostic::excerpt;

/// Why a line could not be read. Describing it is left until it is known to be listed.
pub(super) struct SyntaxError {
    pub offset: usize,
    pub expected: &'static str,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

impl SyntaxError {
    pub fn describe(&self, text: &str) -> String {
        match text[self.offset..].lines().next().unwrap_or("").trim() {
            "" => format!("Expected {}, but the line ends here.", self.expected),
            found => format!("Expected {}, but found `{}`.", self.expected, excerpt(found)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The whole source up to the end of the line, so that offsets are the source's.
    text: &'a str,
    pub offset: usize,
    pub line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, line: &Line) -> Self {
        Self::within(source, Span::new(line.start, line.start + line.text.len()), line.number)
    }

    pub fn within(source: &'a str, text: Span, line: u32) -> Self {
        Self { text: &source[..text.range().end], offset: text.range().start, line }
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    #[inline]
    pub fn sees(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix.as_bytes())
    }

    pub fn ends_with(&self, suffix: &str) -> bool {
        self.rest().trim_ascii_end().ends_with(suffix.as_bytes())
    }

    #[inline]
    pub fn eat(&mut self, prefix: &str) -> bool {
        let seen = self.sees(prefix);
        self.offset += if seen { prefix.len() } else { 0 };
        seen
    }

    /// Like [`Self::eat`], and skips the blanks around it.
    #[inline]
    pub fn eat_token(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let seen = self.eat(token);
        self.skip_blanks();
        seen
    }

    pub fn expect(&mut self, token: &str, expected: &'static str) -> Parsed<()> {
        self.skip_blanks();
        if self.eat(token) { Ok(()) } else { self.fail(expected) }
    }

    pub fn fail<T>(&self, expected: &'static str) -> Parsed<T> {
        Err(SyntaxError { offset: self.offset, expected })
    }

    /// Skips white space and `/* comments */`.
    #[inline]
    pub fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.offset += 1,
                // Text copied from a web page has no-break spaces.
                Some(0xc2) if self.eat("\u{a0}") => {}
                Some(b'/') if self.sees("/*") => match memchr::memmem::find(self.rest(), b"*/") {
                    Some(end) => self.offset += end + 2,
                    None => return,
                },
                _ => return,
            }
        }
    }

    /// Nothing but a comment is left.
    #[inline]
    pub fn is_at_end(&self) -> bool {
        matches!(self.peek(), None | Some(b';'))
    }

    /// What comes next is not a part of the instruction.
    #[inline]
    pub fn is_after_instruction(&self) -> bool {
        matches!(self.peek(), None | Some(b';' | b'{' | b'}'))
    }

    pub fn skip_to_end(&mut self) {
        self.offset = self.text.len();
    }

    #[inline]
    fn take_while(&mut self, class: u8) -> &'a str {
        let start = self.offset;
        self.offset +=
            self.rest().iter().take_while(|byte| CLASSES[usize::from(**byte)] & class != 0).count();
        &self.text[start..self.offset]
    }

    /// An opcode, keyword, class or the like. Empty if none is next.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.take_while(IN_WORD)
    }

    /// A register's name, which ends at the dot before a sub-register index.
    #[inline]
    pub fn register_name(&mut self) -> &'a str {
        self.take_while(IN_REGISTER_NAME)
    }

    #[inline]
    pub fn sees_digit(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_digit())
    }

    /// A decimal or `0x` number.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self, expected: &'static str) -> Parsed<T> {
        let start = *self;
        let value = if self.eat("0x") {
            u64::from_str_radix(self.word(), 16).ok()
        } else {
            self.take_while(DIGIT).parse().ok()
        };
        value.and_then(|value| T::try_from(value).ok()).map_or_else(|| start.fail(expected), Ok)
    }

    /// The text from `start` to here, without blanks at its end.
    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, start + self.text.as_bytes()[start..self.offset].trim_ascii_end().len())
    }

    /// Skips text whose structure does not matter to us, up to the end of the instruction or to
    /// where `stop` says, but never inside brackets or quotes.
    pub fn skip_balanced(&mut self, stop: impl Fn(&Self) -> bool) -> Parsed<()> {
        let mut depth = 0_usize;
        while let Some(byte) = self.peek() {
            if depth == 0 && (self.is_after_instruction() || stop(self)) {
                break;
            }
            match byte {
                b'(' => depth += 1,
                b')' if depth == 0 => return self.fail("the end of the operand"),
                b')' => depth -= 1,
                b'"' | b'`' => match memchr::memchr(byte, &self.rest()[1..]) {
                    Some(length) => self.offset += length + 1,
                    None => return self.fail("a string with its closing quote"),
                },
                b'/' if self.sees("/*") => {
                    self.offset += memchr::memmem::find(self.rest(), b"*/").unwrap_or(0);
                }
                _ => {}
            }
            self.offset += 1;
        }
        if depth == 0 { Ok(()) } else { self.fail("`)`") }
    }
}

const DIGIT: u8 = 1;
const IN_REGISTER_NAME: u8 = 2;
const IN_WORD: u8 = 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT | IN_REGISTER_NAME | IN_WORD,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b'$' => IN_REGISTER_NAME | IN_WORD,
            b'.' => IN_WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};
