//! Sorts a configuration's checks into functions, and keeps those that are about code.

use mirscope_lit::filecheck::{Kind, MOST_CHECKS, Options, directives};
use mirscope_mir::IrModule;

use super::fill::{Filler, Part, sample};

/// The checks of one function.
pub(super) struct Section {
    pub name: String,
    pub line: u32,
    pub lines: Vec<Line>,
    /// Its first line of code is known to be the function's first.
    starts_at_entry: bool,
    /// Some line need not come right after the one before it.
    has_gaps: bool,
    /// It has directives that only a person would write, such as `-DAG` and `-NOT`.
    is_loose: bool,
}

pub(super) struct Line {
    pub number: u32,
    pub parts: Vec<Part>,
}

impl Section {
    /// Whether the checks name every line from the start on. The scripts of older releases wrote
    /// MIR checks without `-NEXT`, and `gaps_are_empty` allows for that.
    pub fn is_unbroken(&self, is_generated: bool, gaps_are_empty: bool) -> bool {
        !self.is_loose
            && (self.starts_at_entry || is_generated)
            && (!self.has_gaps || gaps_are_empty)
    }

    fn new(name: &str, line: u32) -> Self {
        Self {
            name: name.to_owned(),
            line,
            lines: Vec::new(),
            starts_at_entry: false,
            has_gaps: false,
            is_loose: false,
        }
    }
}

/// Only those that have code.
pub(super) fn of(test: &str, options: &Options, is_mir: bool, ir: &IrModule) -> Vec<Section> {
    let mut sections = vec![Section::new("checks", 1)];
    let mut filler = Filler::default();
    // Whether each check since the function's name, or since its last line of code, was a -NEXT.
    let mut is_adjacent = false;
    for directive in directives(test, options).flatten().take(MOST_CHECKS) {
        let parts = filler.fill(&directive);
        let text = sample(&parts);
        let text = text.trim();
        let name = if is_mir {
            text.strip_prefix("name:").map(str::trim)
        } else {
            assembly_name(text, directive.kind, ir)
        };
        if let Some(name) = name.filter(|_| directive.kind != Kind::Not) {
            sections.push(Section::new(name.trim_matches(['\'', '"']), directive.line));
            filler.start_function();
            is_adjacent = true;
            continue;
        }
        let Some(section) = sections.last_mut() else { continue };
        is_adjacent &= matches!(directive.kind, Kind::Next | Kind::Empty | Kind::Same);
        section.is_loose |=
            matches!(directive.kind, Kind::Not | Kind::Dag | Kind::Count(_) | Kind::Same);
        match (directive.kind, section.lines.last_mut()) {
            (Kind::Not, _) => {}
            (Kind::Same, Some(last)) => {
                last.parts.push(Part::new(" ", true));
                last.parts.extend(parts);
            }
            _ if if is_mir { is_mir_code(text) } else { is_assembly_code(text) } => {
                if section.lines.is_empty() {
                    let is_entry = ["bb.0", "; %bb.0"].iter().any(|label| text.starts_with(label));
                    section.starts_at_entry = is_entry || is_adjacent;
                } else {
                    section.has_gaps |= !is_adjacent;
                }
                section.lines.push(Line { number: directive.line, parts });
                is_adjacent = true;
            }
            _ => {}
        }
    }
    sections.retain(|section| !section.lines.is_empty());
    sections
}

/// Labels are written `name:`, `{{^}}name`, `@name` and more.
fn assembly_name<'a>(text: &'a str, kind: Kind, ir: &IrModule) -> Option<&'a str> {
    let name = text.trim_start_matches(['@', ';', ' ']).split([':', ' ']).next()?;
    let is_block = name.is_empty() || name.starts_with(['.', '%']) || name.starts_with("BB");
    let is_known = ir.function(name.trim_matches('"')).is_some() && text.ends_with(':');
    (!is_block && (kind == Kind::Label || kind == Kind::Plain && is_known)).then_some(name)
}

/// As opposed to the keys above the body.
fn is_mir_code(text: &str) -> bool {
    let key = text
        .split_once(':')
        .filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
    match key {
        Some(("liveins", rest)) => rest.trim_start().starts_with('$'),
        Some((key, _)) => key == "successors",
        None => !text.is_empty() && !text.starts_with(['-', '{', '.', ';']),
    }
}

/// Instructions and the labels of blocks, as opposed to directives, comments and metadata.
pub(crate) fn is_assembly_code(text: &str) -> bool {
    let word = text.split([' ', '\t']).next().unwrap_or("");
    let starts = [
        "s_", "v_", "ds_", "buffer_", "tbuffer_", "flat_", "global_", "scratch_", "image_", "lds_",
        "tensor_", "cluster_",
    ];
    let is_instruction = starts.iter().any(|start| word.starts_with(start))
        && !word.contains(':')
        && !text.contains(" = ");
    let is_label = word.ends_with(':') && (word.starts_with(".L") || word.starts_with("BB"));
    is_instruction || is_label || matches!(word, "exp" | "export") || text.starts_with("; %bb.")
}
