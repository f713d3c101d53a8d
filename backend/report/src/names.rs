//! Names as people want to read them.

use std::borrow::Cow;
use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// `None` unless `symbol` is a mangled C++ name.
pub fn demangle(symbol: &str) -> Option<String> {
    // A type on its own demangles too, and `f` would become `float`.
    let symbol = Symbol::new(Some(symbol).filter(|it| it.starts_with("_Z"))?).ok()?;
    let mut name = Bounded(String::new());
    symbol.structured_demangle(&mut name, &DemangleOptions::new().no_return_type()).ok()?;
    Some(name.0)
}

/// Demangled, if it is mangled.
pub fn readable_name(symbol: &str) -> Cow<'_, str> {
    demangle(symbol).map_or(symbol.into(), Cow::Owned)
}

/// At most `longest` characters. The middle goes, as instances of a template differ at the end.
pub fn shorten(text: &str, longest: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= longest {
        return text.into();
    }
    let tail = longest / 3;
    let start = text.chars().take(longest.saturating_sub(tail + 1));
    start.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Each substitution in a mangled name can double what it stands for.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const LONGEST: usize = 16_384;
        self.0.push_str(text);
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}
