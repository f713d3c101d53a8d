//! Leaves the LLVM IR of the other functions out of one function's file.

use rustc_hash::FxHashSet;

use crate::read::ir::{end_of_parentheses, split_name};
use crate::{Function, Span};

struct Definition<'a> {
    name: &'a str,
    start: usize,
    /// Just after its opening brace.
    body: usize,
    end: usize,
}

/// Spans of the source in order, each with what to write in its place. A function that the rest
/// still names keeps its first line, so that llc reads the file.
pub(super) fn cuts(function: &Function) -> Vec<(Span, &'static str)> {
    let (text, ir) = (function.source.text(), function.ir.span.range());
    let mut others = Vec::new();
    let (mut named, mut from) = (FxHashSet::default(), ir.start);
    let mut note_names =
        |kept| named.extend(str::split(kept, '@').skip(1).map(|it| split_name(it).0));
    for other in definitions(text, ir.start, ir.end).filter(|it| it.name != function.name()) {
        note_names(&text[from..other.start]);
        from = other.end;
        others.push(other);
    }
    note_names(&text[from..ir.end]);
    note_names(&text[function.span.range()]);

    let cut = |it: Definition| {
        // Unnamed ones are numbered without gaps, and one whose name we misread may be its own.
        let is_numbered = it.name.starts_with(|first: char| first.is_ascii_digit());
        match named.contains(it.name) || is_numbered || function.ir().is_none() {
            true => (Span::new(it.body, it.end), " unreachable }\n"),
            false => (Span::new(it.start, it.end), ""),
        }
    };
    others.into_iter().map(cut).collect()
}

fn definitions(text: &str, mut start: usize, end: usize) -> impl Iterator<Item = Definition<'_>> {
    std::iter::from_fn(move || {
        loop {
            let line = text[start..end].split_inclusive('\n').next()?;
            if line.trim_ascii_start().starts_with("define ") {
                let found = definition(&text[..end], start)?;
                start = found.end;
                return Some(found);
            }
            start += line.len();
        }
    })
}

/// It ends with the line that closes its first brace after the parameters.
fn definition(text: &str, start: usize) -> Option<Definition<'_>> {
    let (name, rest) = split_name(text[start..].split_once('@')?.1);
    let rest = rest[end_of_parentheses(rest)?..].split_once('{')?.1;
    let body = text.len() - rest.len();
    let (mut depth, mut end) = (1, body);
    for line in rest.split_inclusive('\n') {
        end += line.len();
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        let code = unquoted.take_while(|byte| *byte != b';');
        depth += code.map(|byte| i64::from(byte == b'{') - i64::from(byte == b'}')).sum::<i64>();
        if depth <= 0 {
            break;
        }
    }
    Some(Definition { name, start, body, end })
}
