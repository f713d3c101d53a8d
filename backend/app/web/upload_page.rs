//! `/u/{id}`: the table of an upload's functions, or the explorer of one.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use axum::response::{Html, IntoResponse, Response};
use mirscope_amdgpu::Gpu;
use mirscope_mir::{Diagnostic, Severity};
use mirscope_report::chart::svg::sparkline;
use mirscope_report::{Document, FunctionSummary, Options};
use rayon::prelude::*;
use serde::Deserialize;

use super::explorer;
use crate::error::{Error, Result};
use crate::service::{Service, Upload};
use crate::store::Id;
use crate::target::Target;

#[derive(Deserialize)]
pub struct PageQuery {
    #[serde(rename = "fn")]
    function: Option<usize>,
}

pub async fn page(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(query): Query<PageQuery>,
    Query(target): Query<Target>,
) -> Result<Response> {
    let upload = service.upload(id).await?;
    if let Some(index) = query.function.or(explorer::opens_directly(&upload).then_some(0)) {
        return Ok(explorer::page(id, &upload, index, target)?.into_response());
    }
    let page = service.derive(id, target, "table".into(), move |upload, options| {
        Ok(super::page(&Table::new(id, upload, target, &options)?)?.0.into_bytes())
    });
    Ok(Html(page.await?).into_response())
}

#[derive(Template)]
#[template(path = "upload.html")]
struct Table<'a> {
    id: Id,
    upload: &'a Upload,
    /// What the link overrides, and the same as the end of a query.
    target: Target,
    overrides: String,
    rows: Vec<Row<'a>>,
    errors: Vec<ReadError<'a>>,
}

struct Row<'a> {
    file: &'a str,
    file_index: usize,
    summary: FunctionSummary,
    /// SVG with nothing of the user's in it but numbers.
    curve: String,
}

/// A line that could not be read, cut at the place where reading stopped.
struct ReadError<'a> {
    file: &'a str,
    /// The index of the function that it is in.
    function: Option<usize>,
    diagnostic: &'a Diagnostic,
    text: [&'a str; 2],
}

impl<'a> Table<'a> {
    fn new(id: Id, upload: &'a Upload, target: Target, options: &Options) -> Result<Self> {
        let functions: Vec<_> = upload.functions().collect();
        let rows = functions.into_par_iter().map(|function| {
            let analysis = function.analyze(options);
            Row {
                file: function.document.name(),
                file_index: function.file,
                summary: analysis.summary(),
                curve: sparkline(&analysis),
            }
        });
        let query = serde_urlencoded::to_string(target).map_err(Error::internal)?;
        let overrides = if query.is_empty() { query } else { format!("&{query}") };
        let mut errors = Vec::new();
        let mut first_function = 0;
        for document in &upload.documents {
            errors.extend(ReadError::all_in(document, first_function));
            first_function += document.functions().len();
        }
        Ok(Table { id, upload, target, overrides, rows: rows.collect(), errors })
    }

    fn title(&self) -> String {
        match &self.upload.documents[..] {
            [only] => only.name().to_owned(),
            many => format!("{} files", many.len()),
        }
    }

    /// The row that needs the most vector registers, with its index.
    fn heaviest(&self) -> Option<(usize, &Row<'a>)> {
        let need = |row: &Row| row.summary.totals.map(|totals| totals.peak_vector);
        self.rows
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|(_, row)| need(row))
            .filter(|(_, row)| need(row) > Some(0))
    }
}

impl<'a> ReadError<'a> {
    fn all_in(document: &'a Document, first_function: usize) -> Vec<Self> {
        let outside = document.diagnostics().iter().map(|diagnostic| (None, diagnostic));
        let inside =
            (first_function..).zip(document.functions().iter()).flat_map(|(index, function)| {
                function.diagnostics().iter().map(move |diagnostic| (Some(index), diagnostic))
            });
        let is_shown = |diagnostic: &Diagnostic| {
            diagnostic.severity == Severity::Error || document.unreadable().is_some()
        };
        let mut found: Vec<_> = outside.chain(inside).filter(|(_, it)| is_shown(it)).collect();
        found.sort_by_key(|(_, diagnostic)| diagnostic.position);

        let mut lines = (1..).zip(document.module().source.text().lines()).peekable();
        let quote = |(function, diagnostic): (_, &'a Diagnostic)| {
            while lines.next_if(|&(number, _)| number < diagnostic.position.line).is_some() {}
            let line =
                lines.peek().filter(|(_, line)| !line.contains('\0')).map_or("", |(_, line)| line);
            let text = around(line, diagnostic.position.column as usize);
            ReadError { file: document.name(), function, diagnostic, text }
        };
        found.into_iter().map(quote).collect()
    }
}

/// As much of `line` as fits a page, before `column` and from it on.
fn around(line: &str, column: usize) -> [&str; 2] {
    const REACH: usize = 70;
    let offset = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
    let (before, after) = line.split_at(offset);
    let before = &before[before.floor_char_boundary(offset.saturating_sub(REACH))..];
    [before.trim_start(), &after[..after.floor_char_boundary(REACH)]]
}
