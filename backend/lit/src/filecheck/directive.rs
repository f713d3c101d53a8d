//! Finds the directives of a test, such as `GCN-NEXT: s_endpgm`.

use rustc_hash::FxHashMap;

use super::{Error, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directive<'a> {
    pub line: u32,
    pub prefix: &'a str,
    /// The prefix with its suffix.
    pub name: &'a str,
    pub kind: Kind,
    /// `{LITERAL}`: the pattern has no regexes and no variables.
    pub is_literal: bool,
    /// All that follows the colon on its line.
    pub pattern: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Next,
    Same,
    Not,
    Dag,
    Label,
    Empty,
    Count(u32),
}

/// The directives of `test` that have one of the prefixes of `options`, in order.
pub fn directives<'a>(
    test: &'a str,
    options: &Options,
) -> impl Iterator<Item = Result<Directive<'a>, Error>> {
    let checks = options.check_prefixes().into_iter().map(|prefix| (prefix, false));
    let comments = options.comment_prefixes().into_iter().map(|prefix| (prefix, true));
    let is_comment: FxHashMap<&str, bool> = checks.chain(comments).collect();
    let longest = is_comment.keys().map(|prefix| prefix.len()).max().unwrap_or(0);
    let lines = test.split('\n').zip(1..);
    let lines = lines.flat_map(|(text, line)| text.split('\r').map(move |text| (text, line)));
    lines.filter_map(move |(text, line)| {
        let mut end = 0;
        loop {
            let start = end + text[end..].bytes().position(is_word_byte)?;
            end = start + text[start..].bytes().take_while(|byte| is_word_byte(*byte)).count();
            let (word, rest) = (&text[start..end], &text[end..]);
            if !rest.starts_with([':', '{']) && !word.contains("COUNT-") {
                continue;
            }
            let mut prefixes = (1..=word.len().min(longest)).rev().map(|length| &word[..length]);
            let Some(prefix) = prefixes.find(|prefix| is_comment.contains_key(prefix)) else {
                continue;
            };
            if !is_comment[prefix] {
                if let Some(found) = read(line, prefix, word, rest).transpose() {
                    return Some(found);
                }
            } else if word == prefix && rest.starts_with(':') {
                return None;
            }
        }
    })
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// `None` if `name` only starts like a directive.
fn read<'a>(
    line: u32,
    prefix: &'a str,
    name: &'a str,
    rest: &'a str,
) -> Result<Option<Directive<'a>>, Error> {
    let fail = |problem: &str| Err(Error::new(line, format!("`{name}` {problem}.")));
    let suffix = &name[prefix.len()..];
    let kind = match suffix.strip_prefix(['-', '_']) {
        None if suffix.is_empty() => Kind::Plain,
        None => return Ok(None),
        Some("NEXT") => Kind::Next,
        Some("SAME") => Kind::Same,
        Some("NOT") => Kind::Not,
        Some("DAG") => Kind::Dag,
        Some("LABEL") => Kind::Label,
        Some("EMPTY") => Kind::Empty,
        Some(other) => match other.strip_prefix("COUNT-").map(str::parse::<i32>) {
            Some(Ok(count @ 1..)) if rest.starts_with([':', '{']) => Kind::Count(count as u32),
            Some(_) => return fail("needs a count of at least 1, and then a colon"),
            None => {
                let combined = other.strip_prefix("NOT-").or(other.strip_suffix("-NOT"));
                return match combined.filter(|_| rest.starts_with(':')) {
                    Some("DAG" | "NEXT" | "SAME" | "EMPTY") => {
                        fail("cannot combine NOT with another suffix")
                    }
                    _ => Ok(None),
                };
            }
        },
    };
    let (pattern, is_literal) = match rest.strip_prefix(':') {
        Some(pattern) => (pattern, false),
        None => match after_literal_modifier(rest) {
            Some(pattern) => (pattern, true),
            None => return Ok(None),
        },
    };
    if suffix.starts_with('_') {
        return fail("is misspelled: a hyphen goes before the suffix");
    }
    Ok(Some(Directive { line, prefix, name, kind, is_literal, pattern }))
}

fn after_literal_modifier(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('{')?;
    loop {
        rest = rest.trim_start().strip_prefix("LITERAL")?.trim_start();
        match rest.strip_prefix(',') {
            Some(more) => rest = more,
            None => return rest.strip_prefix("}:"),
        }
    }
}
