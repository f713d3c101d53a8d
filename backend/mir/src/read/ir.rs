//! Picks the triple, the function attributes and the use of LDS out of embedded LLVM IR.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Lines;
use crate::ir::IrModule;
use crate::{IrFunction, Span};

type Attributes = Arc<[(String, String)]>;

impl IrModule {
    /// Reads the whole lines of LLVM IR that `text` has at `span`.
    pub fn read(text: &str, span: Span) -> Self {
        read(&mut Lines::within(text, span))
    }
}

/// Reads the lines after `--- |`.
pub(super) fn read(lines: &mut Lines) -> IrModule {
    let (text, start) = (lines.whole_text(), lines.offset());
    let mut module = IrModule::default();
    let mut groups: FxHashMap<&str, Attributes> = FxHashMap::default();
    let mut unsized_lds = FxHashSet::default();
    let mut definitions = Vec::new();

    while let Some(line) =
        lines.next_if(|line| !line.ends_document() && !line.text.starts_with("name:"))
    {
        let content = line.text.trim_ascii_start();
        if content.starts_with("define ") {
            definitions.push(line.start);
        } else if let Some((group, attributes)) =
            content.strip_prefix("attributes #").and_then(|rest| rest.split_once('='))
        {
            groups.insert(group.trim(), bounded(string_attributes(attributes)));
        } else if content.starts_with("target triple") {
            module.triple = content.split('"').nth(1).map(str::to_owned);
        } else if let Some(global) = content.strip_prefix('@')
            && global.contains("addrspace(3)")
            && global.contains("global [0 x")
        {
            unsized_lds.insert(split_name(global).0);
        }
    }

    module.span = Span::new(start, lines.offset());
    let ends = definitions.iter().skip(1).copied().chain([lines.offset()]);
    module.functions = std::iter::zip(&definitions, ends)
        .filter_map(|(start, end)| read_definition(&text[*start..end], &groups, &unsized_lds))
        .collect();
    module
}

/// `text` runs from `define` to the next definition.
fn read_definition(
    text: &str,
    groups: &FxHashMap<&str, Attributes>,
    unsized_lds: &FxHashSet<&str>,
) -> Option<(String, IrFunction)> {
    let (before_name, rest) = text.split_once('@')?;
    let (name, rest) = split_name(rest);
    let (parameters, rest) = rest.split_at(end_of_parentheses(rest)?);
    let (trailer, rest) = rest.split_once('{')?;

    let is_convention = |word: &&str| {
        word.starts_with("amdgpu_") || word.ends_with("_kernel") || word.ends_with("cc")
    };
    let calling_convention = before_name.split_whitespace().find(is_convention).map(str::to_owned);

    let mut shared =
        trailer.split_whitespace().filter_map(|word| groups.get(word.strip_prefix('#')?));
    let attributes = match (shared.clone().count(), string_attributes(trailer).next().is_some()) {
        (0 | 1, false) => shared.next().cloned().unwrap_or_default(),
        _ => bounded(
            shared.flat_map(|group| group.iter().cloned()).chain(string_attributes(trailer)),
        ),
    };

    // OpenCL passes dynamic LDS to a kernel as an argument.
    let is_kernel =
        calling_convention.as_ref().is_some_and(|convention| convention.ends_with("_kernel"));
    let has_dynamic_lds = (is_kernel && parameters.contains("addrspace(3)"))
        || (!unsized_lds.is_empty()
            && globals_named_in(rest).any(|global| unsized_lds.contains(global)));
    Some((name.to_owned(), IrFunction { calling_convention, attributes, has_dynamic_lds }))
}

/// Any number of functions can share a group, and each of their analyses copies it. Clang's longest
/// take a few KiB.
fn bounded(attributes: impl Iterator<Item = (String, String)>) -> Attributes {
    let mut bytes = 0;
    let fits = |attribute @ (key, value): &(String, String)| {
        bytes += size_of_val(attribute) + key.len() + value.len();
        bytes <= 32 << 10
    };
    attributes.take_while(fits).collect()
}

/// The globals that a function's body mentions, up to its closing brace.
fn globals_named_in(body: &str) -> impl Iterator<Item = &str> {
    let lines = body
        .lines()
        .take_while(|line| line.trim_ascii() != "}" && !line.trim_ascii_start().starts_with('@'));
    lines.flat_map(|line| line.split('@').skip(1)).map(|rest| split_name(rest).0)
}

/// Splits the name of a global, quoted or not, from what follows it.
pub(crate) fn split_name(text: &str) -> (&str, &str) {
    let quoted = text.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    quoted.unwrap_or_else(|| {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte);
        text.split_at(text.bytes().take_while(is_in_name).count())
    })
}

pub(crate) fn end_of_parentheses(text: &str) -> Option<usize> {
    let mut depth = 0_isize;
    let closing = text.bytes().position(|byte| {
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        byte == b')' && depth == 0
    });
    Some(closing? + 1)
}

/// The `"key"="value"` and `"key"` items of `text`, and `optnone`, which passes obey.
fn string_attributes(text: &str) -> impl Iterator<Item = (String, String)> {
    let mut pieces = text.split('"').skip(1);
    let optnone = text.split_whitespace().find(|word| *word == "optnone");
    std::iter::from_fn(move || {
        let key = pieces.next()?.to_owned();
        if pieces.next()?.trim() != "=" {
            return Some((key, String::new()));
        }
        let value = pieces.next()?.to_owned();
        pieces.next();
        Some((key, value))
    })
    .chain(optnone.map(|key| (key.to_owned(), String::new())))
}
