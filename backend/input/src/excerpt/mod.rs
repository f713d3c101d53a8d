//! Code that was copied out of something: a bare body, lines from a review, the output of grep, a
//! Markdown fence, or a diff.
//!
//! First [`plain`] or [`diff`] takes away what is not code and notes the gaps. What is left may be
//! a whole file of some form. If not, [`pieces`] reads what there is, as partial functions.

mod checks;
mod code;
mod cut;
mod diff;
mod guess;
mod piece;
mod pieces;
mod plain;

use std::sync::Arc;

use mirscope_mir::{Function, Limit, Module, Source};

pub(crate) use self::diff::is_diff;
pub(crate) use self::piece::implied_stack;
use self::plain::Plain;
use crate::{Form, Input, size};

/// `None` if `text` has no code in it.
pub(crate) fn read(text: &str) -> Option<Input> {
    if let Err(limit) = size::check_excerpt(text) {
        return Some(refused(limit));
    }
    let plain = plain::undecorate(text);
    if plain.is_changed && plain.gaps.is_empty() && !is_abridged(&plain.text) {
        let whole = crate::read_whole(plain.text.clone());
        if whole.unreadable.is_none() {
            return Some(whole);
        }
    }
    with_functions(Form::Excerpt, text, pieces::read(&plain))
}

/// Each piece that the diff shows, before the change and then after it.
pub(crate) fn read_diff(text: &str) -> Option<Input> {
    if let Err(limit) = size::check_excerpt(text) {
        return Some(refused(limit));
    }
    let read = |side: Plain, stage: &str| {
        let mut functions = pieces::read(&side);
        functions.iter_mut().for_each(|it| it.provenance_mut().stage = Some(stage.to_owned()));
        functions
    };
    let [before, after] = diff::sides(text);
    let functions = diff::interleave(read(before, diff::BEFORE), read(after, diff::AFTER));
    with_functions(Form::Diff, text, functions)
}

/// Whether someone has left out lines, or the ends of lines.
pub(crate) fn is_abridged(text: &str) -> bool {
    text.contains('…') || text.lines().any(|line| line.starts_with(' ') && cut::is_ellipsis(line))
}

fn refused(limit: Limit) -> Input {
    Input::refused(size::refusal(limit, false))
}

fn with_functions(form: Form, text: &str, functions: Vec<Function>) -> Option<Input> {
    if let Err(limit) = pieces::check_size(&functions) {
        return Some(refused(limit));
    }
    let module = Module::new(Arc::new(Source::new(text.to_owned())), functions, Vec::new());
    Some(Input::new(form, module)).filter(|input| input.unreadable.is_none())
}
