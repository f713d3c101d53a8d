//! Summaries and charts of what mirscope's analyses find.

pub mod allocation;
pub mod builds;
pub mod chart;
pub mod comparison;
mod document;
pub mod expected;
pub mod explorer;
mod folds;
mod gpu_choice;
mod gpu_guess;
mod hazards;
mod history;
pub mod layout;
mod names;
pub mod notes;
mod summary;
pub mod test_run;

pub use document::{Document, FunctionAnalysis, GpuTarget, Options};
pub use gpu_choice::{GpuChoice, GpuOrigin};
pub use history::{Figures, PassHistory, Step};
pub use names::{demangle, readable_name, shorten};
pub use summary::{
    AccumulatorSummary, Cause, Curves, FileSummary, FunctionSummary, Lds, LoopSummary,
    OccupancyDetail, Part, Report, Timeline, VectorSplit, escape_markdown, markdown_link,
};
