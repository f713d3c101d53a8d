//! Measures a text before it is read. A short line can take a hundred times its size as code, so
//! a limit on bytes alone would not bound the memory.

use mirscope_mir::{Limit, Source};

#[derive(Clone, Copy)]
pub(crate) struct Size {
    bytes: usize,
    lines: usize,
    separators: usize,
}

impl Size {
    pub fn of(text: &[u8]) -> Self {
        let count = |byte| memchr::memchr_iter(byte, text).count();
        Self {
            bytes: text.len(),
            lines: count(b'\n').max(count(b'\r')),
            separators: count(b',') + count(b'{') + count(b'['),
        }
    }

    /// The error names the limit, and says what to do.
    pub fn check(self, is_dump: bool) -> Result<(), String> {
        let [lines, separators] = match is_dump {
            true => [Limit::DUMP_LINES, Limit::DUMP_SEPARATORS],
            false => [Limit::LINES, Limit::SEPARATORS],
        };
        (Limit::new(Source::MAX_INPUT_BYTES, "bytes (512 MiB) in a file").check(self.bytes))
            .and(lines.check(self.lines))
            .and(separators.check(self.separators))
            .map_err(|limit| refusal(limit, is_dump))
    }
}

/// For texts that are to be in memory together. Each takes its share of what one text may have.
pub(crate) fn check_together<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Result<(), String> {
    let mut total = Size { bytes: 0, lines: 0, separators: 0 };
    for text in texts {
        let is_dump = str::from_utf8(text).is_ok_and(crate::dump::is_dump);
        let (size, weight) = (Size::of(text), Limit::DUMP_LINES.most / Limit::LINES.most);
        let share = |count: usize| if is_dump { count / weight } else { count };
        total.lines += share(size.lines);
        total.separators += share(size.separators);
    }
    total.check(false)
}

pub(crate) fn refusal(limit: Limit, is_dump: bool) -> String {
    let advice = match is_dump {
        true => "Narrow the log down with -filter-print-funcs=NAME or -print-changed.",
        false => "Open fewer functions at a time.",
    };
    format!("{} {advice}", limit.refusal())
}
