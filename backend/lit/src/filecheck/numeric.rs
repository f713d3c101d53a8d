//! Numeric blocks, such as `[[#%x,NEXT:BASE+4]]`. Errors are sentences.

use super::piece::split_name;

const MAX_DEPTH: u32 = 50;

#[derive(Clone, Debug)]
pub(super) struct Block<'a> {
    pub format: Format,
    pub defines: Option<&'a str>,
    /// In postfix order. Empty if any number will do.
    pub expression: Vec<Term<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Format {
    /// `u`, `d`, `x` or `X`.
    conversion: char,
    least_digits: u8,
    has_hex_prefix: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Term<'a> {
    Number(i128),
    Variable(&'a str),
    Operation(fn(i128, i128) -> Option<i128>),
}

impl<'a> Block<'a> {
    /// `format_of` gives the format of a variable that the expression uses.
    pub fn parse(
        text: &'a str,
        line: u32,
        mut format_of: impl FnMut(&'a str) -> Result<Format, String>,
    ) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not of the form `%format,NAME:expression`.");
        let (format, rest) = match text.split_once(',').filter(|(format, _)| !format.contains('('))
        {
            Some((format, rest)) => (Format::parse(format.trim()).ok_or_else(invalid)?, rest),
            None => ((Format::UNSIGNED, false), text),
        };
        let (defines, rest) = match rest.split_once(':') {
            Some((name, rest)) => match split_name(name.trim()) {
                Some((name, "")) if !name.starts_with('@') => (Some(name), rest),
                _ => return Err(invalid()),
            },
            None => (None, rest),
        };

        let mut parser = Parser { rest, line, terms: Vec::new() };
        if parser.eat("==") || !parser.rest.is_empty() {
            parser.sum(0).filter(|()| parser.rest.is_empty()).ok_or_else(invalid)?;
        }
        let (mut format, is_explicit) = format;
        let mut inherited = None;
        for term in &parser.terms {
            let Term::Variable(name) = term else { continue };
            let own = format_of(name)?;
            if inherited.replace(own).is_some_and(|other| other != own) && !is_explicit {
                return Err(format!("The variables of `{text}` differ in format, so give it one."));
            }
        }
        if let Some(inherited) = inherited.filter(|_| !is_explicit) {
            format = inherited;
        }
        Ok(Self { format, defines, expression: parser.terms })
    }

    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        self.expression.iter().filter_map(|term| match term {
            Term::Variable(name) => Some(*name),
            _ => None,
        })
    }

    pub fn evaluate(
        &self,
        mut value_of: impl FnMut(&'a str) -> Result<i128, String>,
    ) -> Result<i128, String> {
        let mut stack = Vec::new();
        for term in &self.expression {
            let value = match *term {
                Term::Number(number) => number,
                Term::Variable(name) => value_of(name)?,
                Term::Operation(apply) => {
                    let operands = stack.pop().zip(stack.pop());
                    let result = operands.and_then(|(right, left)| apply(left, right));
                    result.ok_or("The expression overflows or divides by zero.")?
                }
            };
            stack.push(value);
        }
        stack.pop().ok_or_else(|| "The expression is empty.".to_owned())
    }
}

impl Format {
    pub const UNSIGNED: Self = Self { conversion: 'u', least_digits: 0, has_hex_prefix: false };

    /// Matches any number in this format.
    pub fn regex(self) -> String {
        let letters = match self.conversion {
            'x' => "a-f",
            'X' => "A-F",
            _ => "",
        };
        let start = if self.conversion == 'd' { "-?" } else { self.prefix() };
        match self.least_digits {
            0 => format!("{start}[0-9{letters}]+"),
            least => format!("{start}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{least}}}"),
        }
    }

    pub fn write(self, value: i128) -> Result<String, String> {
        let (size, width, prefix) = (value.unsigned_abs(), self.least_digits.into(), self.prefix());
        Ok(match self.conversion {
            'd' if value < 0 => format!("-{size:0width$}"),
            _ if value < 0 => return Err(format!("{value} does not fit an unsigned format.")),
            'x' => format!("{prefix}{size:0width$x}"),
            'X' => format!("{prefix}{size:0width$X}"),
            _ => format!("{size:0width$}"),
        })
    }

    pub fn read(self, text: &str) -> Option<i128> {
        let radix = if matches!(self.conversion, 'x' | 'X') { 16 } else { 10 };
        i128::from_str_radix(text.get(self.prefix().len()..)?, radix).ok()
    }

    fn prefix(self) -> &'static str {
        if self.has_hex_prefix { "0x" } else { "" }
    }

    /// Also tells whether the text has a conversion letter.
    fn parse(text: &str) -> Option<(Self, bool)> {
        let text = text.strip_prefix('%')?;
        let (text, has_hex_prefix) =
            text.strip_prefix('#').map_or((text, false), |rest| (rest, true));
        let precision = text.strip_suffix(['u', 'd', 'x', 'X']).unwrap_or(text);
        let letter = text[precision.len()..].chars().next();
        let least_digits =
            if precision.is_empty() { 0 } else { precision.strip_prefix('.')?.parse().ok()? };
        let format = Self { conversion: letter.unwrap_or('u'), least_digits, has_hex_prefix };
        (!has_hex_prefix || matches!(letter, Some('x' | 'X'))).then_some((format, letter.is_some()))
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: u32,
    terms: Vec<Term<'a>>,
}

impl Parser<'_> {
    fn sum(&mut self, depth: u32) -> Option<()> {
        self.operand(depth)?;
        loop {
            let operation = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Some(());
            };
            self.operand(depth)?;
            self.terms.push(Term::Operation(operation));
        }
    }

    fn operand(&mut self, depth: u32) -> Option<()> {
        if depth == MAX_DEPTH {
            return None;
        }
        if self.eat("(") {
            return self.sum(depth + 1).filter(|()| self.eat(")"));
        }
        let term = match split_name(self.rest) {
            None => Term::Number(self.number()?),
            Some((name, rest)) => {
                self.rest = rest;
                match name {
                    _ if self.eat("(") => self.call(name, depth)?,
                    "@LINE" if self.line > 0 => Term::Number(self.line.into()),
                    _ if name.starts_with('@') => return None,
                    _ => Term::Variable(name),
                }
            }
        };
        self.terms.push(term);
        Some(())
    }

    fn call(&mut self, name: &str, depth: u32) -> Option<Term<'static>> {
        for end in [",", ")"] {
            self.sum(depth + 1).filter(|()| self.eat(end))?;
        }
        Some(Term::Operation(match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |left, right| Some(left.min(right)),
            "max" => |left, right| Some(left.max(right)),
            _ => return None,
        }))
    }

    fn number(&mut self) -> Option<i128> {
        let (text, sign) = self.rest.strip_prefix('-').map_or((self.rest, 1), |rest| (rest, -1));
        let (text, radix) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'b' | b'B', ..] => (&text[2..], 2),
            [b'0', b'o', ..] => (&text[2..], 8),
            [b'0', b'0'..=b'9', ..] => (text, 8),
            _ => (text, 10),
        };
        self.rest = text.trim_start_matches(|digit: char| digit.is_digit(radix));
        Some(sign * i128::from_str_radix(&text[..text.len() - self.rest.len()], radix).ok()?)
    }

    /// Skips blanks, and then `text` if it is there.
    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }
}
