//! Charts as shapes in data coordinates. The SVG writer and the browser only paint them.

mod figure;
pub mod graph;
mod lifetimes;
pub(crate) mod numbering;
pub(crate) mod pressure;
pub mod svg;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::figure::{Figure, Focus};

/// Instruction `i` covers `i..i + 1` of the x axis, which all panels share.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Chart {
    pub length: u32,
    /// From top to bottom.
    pub panels: Vec<Panel>,
    /// Outer before inner where they start together.
    pub bands: Vec<Band>,
    pub tracks: Vec<Track>,
}

/// Curves that share a y axis, which starts at 0.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Panel {
    /// The value at the upper edge.
    pub top: u32,
    /// Its share of the chart's height.
    pub weight: u32,
    /// The first is the one that matters most.
    pub curves: Vec<Curve>,
    /// The most important first: a painter leaves out a rule that would crowd an earlier one.
    pub rules: Vec<Rule>,
    pub peak: Option<Peak>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Curve {
    pub label: &'static str,
    pub tone: Tone,
    pub filled: bool,
    /// One for each instruction.
    pub values: Vec<u32>,
}

/// A labelled level.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Rule {
    pub value: u32,
    pub label: String,
    pub tone: Tone,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Peak {
    pub at: u32,
    pub value: u32,
    pub label: String,
    pub tone: Tone,
}

/// A shaded run of instructions. The label's last word can stand for it where room is short.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Band {
    pub start: u32,
    pub end: u32,
    pub label: String,
}

/// A row of marks under the panels.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Track {
    pub label: &'static str,
    pub tone: Tone,
    /// In order.
    pub at: Vec<u32>,
}

/// A colour, by the name of its token in the pages' style sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Vgpr,
    Agpr,
    Sgpr,
    Stack,
    Other,
    Text,
    Muted,
    Error,
    Warning,
    Good,
}

impl Tone {
    /// Also the class that gives text this colour, for the register files.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Panel {
    /// An upper edge that leaves room for a label over `highest`.
    pub(crate) fn top_for(highest: u32) -> u32 {
        highest.saturating_add(highest / 12 + 1)
    }
}
