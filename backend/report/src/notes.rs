//! What a reader has to say about some instructions. Notes go by the lines of the file, which no
//! later version of the analysis can number differently.

use std::ops::Range;

use mirscope_mir::Function;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::chart::numbering::Numbering;

pub const MOST_NOTES: usize = 50;
pub const LONGEST_NOTE: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "LinkNote")]
pub struct Note {
    /// A line of the function's file, counted from 1.
    pub line: u32,
    /// For a range, its last line.
    pub last_line: Option<u32>,
    /// In a comparison, the lines are those of the version before, and not after.
    #[serde(default)]
    pub before: bool,
    /// Plain text.
    #[schemars(length(min = 1, max = LONGEST_NOTE))]
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BadNote {
    #[error("A link has from 1 to {MOST_NOTES} notes.")]
    Count,
    #[error("The note on line {0} needs from 1 to {LONGEST_NOTE} characters.")]
    Length(u32),
    #[error("The note on line {0} ends before it starts.")]
    Backwards(u32),
    #[error("The note on line {0} is outside the function, whose code is on lines {1} to {2}.")]
    Outside(u32, u32, u32),
    #[error("The function has no instruction to put a note on.")]
    NoCode,
}

/// Checks `notes` against the function before and after, which may be one and the same, and puts
/// them in the order of their lines.
pub fn checked(mut notes: Vec<Note>, versions: [&Function; 2]) -> Result<Vec<Note>, BadNote> {
    if !(1..=MOST_NOTES).contains(&notes.len()) {
        return Err(BadNote::Count);
    }
    for note in &mut notes {
        let function = versions[note.side()];
        let last = function.instructions().last().ok_or(BadNote::NoCode)?.line();
        let first = function.blocks().first().map_or(last, |block| block.line());
        note.text = note.text.trim().replace(char::is_control, " ");
        if !(1..=LONGEST_NOTE).contains(&note.text.chars().count()) {
            return Err(BadNote::Length(note.line));
        } else if note.end() < note.line {
            return Err(BadNote::Backwards(note.line));
        } else if note.line < first || note.end() > last {
            return Err(BadNote::Outside(note.line, first, last));
        }
    }
    notes.sort_by_key(|note| note.line);
    Ok(notes)
}

impl Note {
    /// 0 for the version before, and 1 for the one after.
    pub fn side(&self) -> usize {
        usize::from(!self.before)
    }

    /// Such as "Lines 4 to 9".
    pub fn place(&self) -> String {
        let version = if self.before { " before" } else { "" };
        match self.end() > self.line {
            true => format!("Lines {} to {}{version}", self.line, self.end()),
            false => format!("Line {}{version}", self.line),
        }
    }

    /// Its instructions on the axis of a chart: at least one, unless there are none.
    pub(crate) fn span(&self, function: &Function, numbering: &Numbering) -> Range<u32> {
        let instructions = function.instructions();
        let start = numbering.nearest(instructions.partition_point(|it| it.line() < self.line));
        let end = numbering.place(instructions.partition_point(|it| it.line() <= self.end()));
        start.map_or(0..0, |start| start..end.max(start + 1))
    }

    fn end(&self) -> u32 {
        self.last_line.unwrap_or(self.line)
    }
}
