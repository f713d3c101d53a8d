//! Summaries and charts of what mirscope's analyses find.
