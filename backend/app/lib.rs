//! The mirscope command line, web service and store.
//!
//! [`cli`] and [`web`] are the two ways in. [`service`] derives answers from what [`store`] keeps.

pub mod cli;
mod document;
mod error;
mod layout;
pub mod llc;
mod png;
mod project;
mod recipe;
pub mod service;
pub mod store;
mod target;
pub mod web;
