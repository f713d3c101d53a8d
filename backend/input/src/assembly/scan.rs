//! Sorts the lines of a file into functions, labels, instructions and what the directives say.

use std::ops::Range;

use mirscope_mir::{Span, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor::Descriptors;
use crate::lines::{Line, all_lines};

const MOST_LABELS_ON_A_LINE: usize = 4;

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub statements: Vec<Code<'a>>,
    pub functions: Vec<FunctionCode<'a>>,
    /// The labels within functions, each with the statement that it stands before.
    pub labels: Vec<Label<'a>>,
    pub symbols: Symbols,
    pub descriptors: Descriptors<'a>,
    /// The source files of `.loc`, by number.
    pub files: FxHashMap<u32, &'a str>,
    /// Whether it has the comments that llc writes, and so would say which accesses are spills.
    pub has_compiler_comments: bool,
}

/// One instruction's line.
pub(super) struct Code<'a> {
    pub line: Line<'a>,
    pub comment: &'a str,
    pub address: Option<u64>,
    /// The file, line and column of the last `.loc`.
    pub origin: Option<[u32; 3]>,
    /// The N of a `; %bb.N:` comment just before it.
    pub block_number: Option<u32>,
}

pub(super) struct Label<'a> {
    pub name: &'a str,
    pub line: u32,
    pub span: Span,
    pub statement: usize,
}

pub(super) struct FunctionCode<'a> {
    pub name: Option<&'a str>,
    pub line: u32,
    pub statements: Range<usize>,
    pub labels: Range<usize>,
}

pub(super) fn scan(text: &str) -> Listing<'_> {
    let mut listing = Listing::default();
    let mut declared = FxHashSet::default();
    let (mut origin, mut block_number, mut skipped_until) = (None, None, None);

    for line in all_lines(text).map(Line::trimmed) {
        if let Some(end) = skipped_until {
            listing.descriptors.read_line(line.text);
            skipped_until = (!line.text.contains(end)).then_some(end);
            continue;
        }
        let (mut line, comment) = split_comment(line);
        if let Some(number) = comment.strip_prefix("; %bb.") {
            block_number = number.split(':').next().and_then(|number| number.parse().ok());
            listing.has_compiler_comments = true;
        }
        for _ in 0..MOST_LABELS_ON_A_LINE {
            let Some((name, rest)) = split_label(line.text) else { break };
            let span = Span::new(line.start, line.start + line.text.len() - rest.len());
            listing.labels.push(Label {
                name,
                line: line.number,
                span,
                statement: listing.statements.len(),
            });
            if line.text.contains('<') && !is_local(name) {
                declared.insert(name);
            }
            line = line.keep(rest).trimmed();
        }

        let (word, rest) = line
            .text
            .split_once([' ', '\t'])
            .map_or((line.text, ""), |(word, rest)| (word, rest.trim()));
        match word {
            ".loc" => origin = numbers(rest),
            ".file" => listing.files.extend(
                rest.split([' ', '\t'])
                    .next()
                    .and_then(|number| number.parse().ok())
                    .zip(rest.rsplit('"').nth(1)),
            ),
            ".type" if rest.ends_with("function") => {
                declared.extend(rest.split(',').next().map(unquoted))
            }
            ".set" | ".equ" => rest
                .split_once(',')
                .into_iter()
                .for_each(|(name, value)| listing.symbols.define(name.trim(), value)),
            ".macro" => skipped_until = Some(".endm"),
            ".amdgpu_metadata" | ".amdgpu_pal_metadata" | ".amd_amdgpu_hsa_metadata" => {
                skipped_until = Some("_metadata")
            }
            ".amd_kernel_code_t" => skipped_until = Some(".end_amd_kernel_code_t"),
            _ if word.starts_with("/*") && !line.text.contains("*/") => skipped_until = Some("*/"),
            _ if word.starts_with('.') => listing.descriptors.read_line(line.text),
            _ if rest.starts_with('=') => listing.symbols.define(word, &rest[1..]),
            _ => {
                let code = line.keep(without_address(line.text));
                if looks_like_code(code.text) {
                    let address = address_in(comment).or_else(|| leading_address(line.text));
                    listing.statements.push(Code {
                        line: code,
                        comment,
                        address,
                        origin,
                        block_number: block_number.take(),
                    });
                }
            }
        }
    }
    listing.split_into_functions(&declared);
    listing
}

impl<'a> Listing<'a> {
    /// Without declarations, a label starts a function unless it is local or a branch names it.
    fn split_into_functions(&mut self, declared: &FxHashSet<&str>) {
        let last_word = |code: &Code<'a>| code.line.text.rsplit([' ', '\t']).next();
        let is_branch = |code: &&Code| {
            code.line.text.starts_with("s_branch") || code.line.text.starts_with("s_cbranch")
        };
        let targets: FxHashSet<_> =
            self.statements.iter().filter(is_branch).filter_map(last_word).collect();
        let starts_function = |name: &str| match declared.is_empty() {
            true => !is_local(name) && !targets.contains(name),
            false => declared.contains(name),
        };

        let first_line = self.statements.first().map_or(1, |code| code.line.number);
        let mut current =
            FunctionCode { name: None, line: first_line, statements: 0..0, labels: 0..0 };
        for (index, label) in
            self.labels.iter().enumerate().filter(|(_, label)| starts_function(label.name))
        {
            let next = FunctionCode {
                name: Some(label.name),
                line: label.line,
                statements: label.statement..0,
                labels: index + 1..0,
            };
            let mut done = std::mem::replace(&mut current, next);
            (done.statements.end, done.labels.end) = (label.statement, index);
            self.functions.push(done);
        }
        (current.statements.end, current.labels.end) = (self.statements.len(), self.labels.len());
        self.functions.push(current);
        self.functions.retain(|function| !function.statements.is_empty());
    }
}

/// The instruction, without the `1a00:` that some disassemblers put before it.
pub(super) fn without_address(text: &str) -> &str {
    match leading_address(text) {
        Some(_) => text.split_once(':').map_or(text, |(_, rest)| rest.trim_ascii_start()),
        None => text,
    }
}

fn leading_address(text: &str) -> Option<u64> {
    let (digits, _) =
        text.split_once(':').filter(|_| text.starts_with(|first: char| first.is_ascii_digit()))?;
    u64::from_str_radix(digits.trim_start_matches("0x"), 16).ok()
}

/// llvm-objdump writes `// 000000001A00: BF810000`.
fn address_in(comment: &str) -> Option<u64> {
    leading_address(comment.strip_prefix("//")?.trim_ascii_start())
}

/// Mnemonics and macros have an underscore, and titles and prompts do not start with such a word.
fn looks_like_code(text: &str) -> bool {
    let word = text.split([' ', '\t']).next().unwrap_or("");
    let is_name = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name && (word.contains('_') || matches!(word, "exp" | "export"))
}

fn split_comment(line: Line<'_>) -> (Line<'_>, &str) {
    let bytes = line.text.as_bytes();
    let is_comment = |at: &usize| {
        bytes[*at] == b';'
            || bytes.get(at + 1) == Some(&b'/')
            || line.text[..*at].ends_with("  ") && bytes.get(at + 1) == Some(&b'*')
    };
    let start = if line.text.starts_with(".file") {
        None
    } else {
        memchr::memchr2_iter(b';', b'/', bytes).find(is_comment)
    };
    let (code, comment) = line.text.split_at(start.unwrap_or(bytes.len()));
    (Line { text: code.trim_ascii_end(), ..line }, comment)
}

/// `name:`, `"a name":`, or llvm-objdump's `0000000000001700 <name>:`.
fn split_label(text: &str) -> Option<(&str, &str)> {
    if let Some((address, name)) = text.strip_suffix(">:").and_then(|text| text.split_once('<')) {
        return address
            .trim_ascii_end()
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit())
            .then_some((name, ""));
    }
    let length = match text.strip_prefix('"') {
        Some(rest) => rest.find('"')? + 2,
        None => text
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte))
            .count(),
    };
    let rest = text[length..]
        .strip_prefix(':')
        .filter(|_| length > 0 && leading_address(text).is_none())?;
    Some((unquoted(&text[..length]), rest))
}

fn is_local(label: &str) -> bool {
    let is_numbered = |prefix| {
        label
            .strip_prefix(prefix)
            .is_some_and(|rest: &str| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    label.starts_with(".L") || label.ends_with("$local") || is_numbered("BB") || is_numbered("L")
}

fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"')
}

fn numbers(text: &str) -> Option<[u32; 3]> {
    let mut numbers = text.split_ascii_whitespace().map_while(|word| word.parse().ok());
    Some([numbers.next()?, numbers.next()?, numbers.next().unwrap_or(0)])
}
