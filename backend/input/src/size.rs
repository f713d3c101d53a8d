//! Measures texts before they are read. A short line can take a hundred times its size as code, so
//! a limit on bytes alone would not bound the memory.

use mirscope_mir::{Limit, Source};

const BYTES: Limit = Limit::new(Source::MAX_INPUT_BYTES, "bytes (512 MiB) in a file");

/// For texts that are to be in memory together. The error names the limit, and says what to do.
pub(crate) fn check(texts: &[&[u8]]) -> Result<(), String> {
    let is_dump = |text: &[u8]| str::from_utf8(text).is_ok_and(crate::dump::is_dump);
    let check = || {
        texts.iter().try_for_each(|text| BYTES.check(text.len()))?;
        let all = Size::of(texts.iter().copied());
        all.check([Limit::LINES, Limit::SEPARATORS])?;
        // Telling the code from the rest takes longer, and most texts are small enough as a whole.
        let limits = [Limit::CODE_LINES, Limit::CODE_SEPARATORS];
        all.check(limits).or_else(|_| {
            // A dump's functions are read one at a time.
            let held = texts.iter().filter(|text| !is_dump(text));
            Size::of(held.flat_map(|text| code_lines(text))).check(limits)
        })
    };
    check().map_err(|limit| refusal(limit, texts.iter().any(|text| is_dump(text))))
}

pub(crate) fn check_excerpt(text: &str) -> Result<(), Limit> {
    Size::of([text.as_bytes()].into_iter()).check([Limit::EXCERPT_LINES, Limit::CODE_SEPARATORS])
}

pub(crate) fn refusal(limit: Limit, is_dump: bool) -> String {
    let advice = match is_dump {
        true => "Narrow the log down with -filter-print-funcs=NAME or -print-changed.",
        false => "Open fewer functions at a time.",
    };
    format!("{} {advice}", limit.refusal())
}

#[derive(Clone, Copy, Default)]
struct Size {
    lines: usize,
    separators: usize,
}

impl Size {
    fn of<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Self {
        texts.fold(Self::default(), |total, text| {
            let count = |byte| memchr::memchr_iter(byte, text).count();
            Self {
                lines: total.lines + count(b'\n').max(count(b'\r')),
                separators: total.separators + count(b',') + count(b'{') + count(b'['),
            }
        })
    }

    fn check(self, [lines, separators]: [Limit; 2]) -> Result<(), Limit> {
        lines.check(self.lines).and(separators.check(self.separators))
    }
}

/// Without blank lines, comments, directives, the tables of MIR's headers, and embedded IR, which
/// are most of what a compiler writes and cost little.
fn code_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_in_ir = false;
    text.split_inclusive(|byte| *byte == b'\n').filter(move |line| {
        if line.starts_with(b"---") || line.starts_with(b"...") || line.starts_with(b"name:") {
            is_in_ir = line.starts_with(b"--- |");
        }
        let line = line.trim_ascii_start();
        let is_cheap = matches!(line, [] | [b'#' | b';' | b'.' | b'!', ..] | [b'-', b' ', ..]);
        !is_in_ir && !is_cheap && !line.starts_with(b"flags:")
    })
}
