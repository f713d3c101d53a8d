//! Summaries and charts of what mirscope's analyses find.

pub mod layout;
