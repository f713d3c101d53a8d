//! Reads the extended regular expressions of POSIX, in the dialect that FileCheck accepts.

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind, Look, Repetition};

const MAX_DEPTH: u32 = 50;
const MAX_REPEATS: u32 = 255;
/// Each byte becomes a node of the tree.
const MAX_BYTES: usize = 16 << 10;

pub(super) struct Parsed {
    pub tree: Hir,
    /// The number of parenthesised groups.
    pub groups: usize,
    pub can_match_newline: bool,
}

/// The error is a sentence.
pub(super) fn parse(regex: &str, ignores_case: bool) -> Result<Parsed, String> {
    if regex.len() > MAX_BYTES {
        return Err(format!("The regex is past the limit of {MAX_BYTES} bytes."));
    }
    let mut parser =
        Parser { rest: regex.as_bytes(), ignores_case, groups: 0, can_match_newline: false };
    let tree = parser.alternatives(0).and_then(|tree| match parser.rest {
        [] => Ok(tree),
        _ => Err("a `)` has no `(`"),
    });
    let tree = tree.map_err(|problem| format!("The regex `{regex}` is invalid: {problem}."))?;
    Ok(Parsed { tree, groups: parser.groups, can_match_newline: parser.can_match_newline })
}

/// A text of the least length that `regex` matches, and whether it matches no other.
/// `None` if the regex is invalid or the text would be longer than a line.
pub fn shortest_match(regex: &str) -> Option<(String, bool)> {
    let tree = parse(regex, false).ok()?.tree;
    tree.properties().minimum_len().filter(|length| *length < 256)?;
    let mut text = Vec::new();
    let is_only = write_shortest(&tree, &mut text);
    Some((String::from_utf8(text).ok()?, is_only))
}

fn write_shortest(tree: &Hir, out: &mut Vec<u8>) -> bool {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => return true,
        HirKind::Literal(literal) => {
            out.extend(&literal.0);
            return true;
        }
        HirKind::Concat(parts) => {
            return parts.iter().filter(|part| !write_shortest(part, out)).count() == 0;
        }
        HirKind::Capture(capture) => return write_shortest(&capture.sub, out),
        HirKind::Class(class) => {
            let bytes = match class {
                Class::Bytes(bytes) => Some(bytes.clone()),
                Class::Unicode(characters) => characters.to_byte_class(),
            };
            let members = || {
                bytes
                    .iter()
                    .flat_map(ClassBytes::iter)
                    .flat_map(|range| range.start()..=range.end())
            };
            let blank = members().find(|byte| *byte == b' ');
            out.extend(members().find(u8::is_ascii_alphanumeric).or(blank).or(members().next()));
        }
        HirKind::Repetition(repetition) => {
            let is_empty = repetition.sub.properties().minimum_len() == Some(0);
            for _ in 0..if is_empty { 0 } else { repetition.min } {
                write_shortest(&repetition.sub, out);
            }
        }
        HirKind::Alternation(choices) => {
            let length = |choice: &&Hir| choice.properties().minimum_len().unwrap_or(usize::MAX);
            write_shortest(choices.iter().min_by_key(length).unwrap_or(&choices[0]), out);
        }
    }
    false
}

type Parse<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a [u8],
    ignores_case: bool,
    groups: usize,
    can_match_newline: bool,
}

impl Parser<'_> {
    fn alternatives(&mut self, depth: u32) -> Parse<Hir> {
        let mut choices = Vec::new();
        loop {
            let mut parts = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                parts.push(self.repeated(depth)?);
            }
            if parts.is_empty() {
                return Err("it, or one of its alternatives, is empty");
            }
            choices.push(Hir::concat(parts));
            if !self.eat("|") {
                return Ok(Hir::alternation(choices));
            }
        }
    }

    fn repeated(&mut self, depth: u32) -> Parse<Hir> {
        const NOTHING: &str = "a repetition has nothing to repeat";
        let is_anchor = self.rest.starts_with(b"^");
        if self.bounds()?.is_some() {
            return Err(NOTHING);
        }
        let atom = self.atom(depth)?;
        match self.bounds()? {
            None => Ok(atom),
            Some(_) if is_anchor => Err(NOTHING),
            Some((min, max)) => {
                Ok(Hir::repetition(Repetition { min, max, greedy: true, sub: atom.into() }))
            }
        }
    }

    fn bounds(&mut self) -> Parse<Option<(u32, Option<u32>)>> {
        let bounds = match self.rest {
            [b'*', ..] => (0, None),
            [b'+', ..] => (1, None),
            [b'?', ..] => (0, Some(1)),
            [b'{', b'0'..=b'9', ..] => {
                self.eat("{");
                let min = self.number().unwrap_or(0);
                let max = if self.eat(",") { self.number() } else { Some(min) };
                if !self.rest.starts_with(b"}")
                    || !(min..=MAX_REPEATS).contains(&max.unwrap_or(min))
                {
                    return Err("a count in braces must be closed, rising, and at most 255");
                }
                (min, max)
            }
            _ => return Ok(None),
        };
        self.rest = &self.rest[1..];
        Ok(Some(bounds))
    }

    fn number(&mut self) -> Option<u32> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.rest.split_off(..length)?.iter().map(|digit| u32::from(digit - b'0'));
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    fn atom(&mut self, depth: u32) -> Parse<Hir> {
        if self.eat("[[:<:]]") {
            return Ok(Hir::look(Look::WordStartAscii));
        } else if self.eat("[[:>:]]") {
            return Ok(Hir::look(Look::WordEndAscii));
        }
        let byte = match self.next().ok_or("it ends too early")? {
            b'(' if depth == MAX_DEPTH => return Err("its groups are nested too deeply"),
            b'(' => {
                self.groups += 1;
                let is_empty = self.rest.starts_with(b")");
                let group = if is_empty { Hir::empty() } else { self.alternatives(depth + 1)? };
                return self.eat(")").then_some(group).ok_or("a `(` has no `)`");
            }
            b'^' => return Ok(Hir::look(Look::StartLF)),
            b'$' => return Ok(Hir::look(Look::EndLF)),
            b'.' => return Ok(self.class(Vec::new(), true)),
            b'[' => return self.bracket(),
            b'\\' => match self.next().ok_or("it ends with a backslash")? {
                b'1'..=b'9' => {
                    return Err("mirscope has no numbered back-references, so use a variable");
                }
                escaped => escaped,
            },
            byte => byte,
        };
        Ok(self.class(vec![ClassBytesRange::new(byte, byte)], false))
    }

    fn bracket(&mut self) -> Parse<Hir> {
        let is_negated = self.eat("^");
        let mut ranges = Vec::new();
        if let [first @ (b']' | b'-'), rest @ ..] = self.rest {
            ranges.push(ClassBytesRange::new(*first, *first));
            self.rest = rest;
        }
        while !self.eat("]") {
            if self.eat("[:") {
                ranges.extend(self.named_class()?);
                continue;
            }
            if matches!(self.rest, [b'-', after, ..] if *after != b']') {
                return Err("a `-` in brackets must be first, last or in a range");
            }
            let start = self.bracket_member()?;
            let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
            let end = if is_range { self.bracket_member()? } else { start };
            if end < start {
                return Err("a range in brackets runs backwards");
            }
            ranges.push(ClassBytesRange::new(start, end));
        }
        Ok(self.class(ranges, is_negated))
    }

    fn bracket_member(&mut self) -> Parse<u8> {
        match self.rest {
            [b'[', b'.', byte, b'.', b']', rest @ ..]
            | [b'[', b'=', byte, b'=', b']', rest @ ..] => {
                self.rest = rest;
                Ok(*byte)
            }
            [b'[', b'.' | b'=', ..] => Err("a collating element must be one character"),
            _ => self.next().ok_or("a `[` has no `]`"),
        }
    }

    fn named_class(&mut self) -> Parse<impl Iterator<Item = ClassBytesRange> + use<>> {
        type Test = fn(&u8) -> bool;
        let classes: [(&str, Test); 12] = [
            ("alnum:]", u8::is_ascii_alphanumeric),
            ("alpha:]", u8::is_ascii_alphabetic),
            ("blank:]", |byte| b" \t".contains(byte)),
            ("cntrl:]", u8::is_ascii_control),
            ("digit:]", u8::is_ascii_digit),
            ("graph:]", u8::is_ascii_graphic),
            ("lower:]", u8::is_ascii_lowercase),
            ("print:]", |byte| (b' '..=b'~').contains(byte)),
            ("punct:]", u8::is_ascii_punctuation),
            ("space:]", |byte| b" \t\n\x0b\x0c\r".contains(byte)),
            ("upper:]", u8::is_ascii_uppercase),
            ("xdigit:]", u8::is_ascii_hexdigit),
        ];
        let found = classes.into_iter().find(|(name, _)| self.eat(name));
        let (_, contains) = found.ok_or("it names an unknown character class")?;
        Ok((0..128).filter(contains).map(|byte| ClassBytesRange::new(byte, byte)))
    }

    fn class(&mut self, ranges: Vec<ClassBytesRange>, is_negated: bool) -> Hir {
        let mut class = ClassBytes::new(ranges);
        if self.ignores_case {
            class.case_fold_simple();
        }
        if is_negated {
            // Only a class that lists the newline matches it.
            class.push(ClassBytesRange::new(b'\n', b'\n'));
            class.negate();
        }
        self.can_match_newline |=
            class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n'));
        Hir::class(Class::Bytes(class))
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }
}
