//! `/u/{id}`: the table of an upload's functions, or the explorer of one.

use askama::Template;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use mirscope_amdgpu::Gpu;
use mirscope_mir::{Diagnostic, Severity};
use mirscope_report::chart::svg::sparkline;
use mirscope_report::comparison::Matching;
use mirscope_report::{Document, FunctionSummary, Options, readable_name};
use rayon::prelude::*;
use serde::Deserialize;

use super::caller::Caller;
use super::preview::Address;
use super::reply::Links;
use super::{Site, explorer, history, lit};
use crate::error::{Error, Result};
use crate::service::Upload;
use crate::store::Id;
use crate::target::Target;

#[derive(Deserialize)]
pub struct PageQuery {
    #[serde(rename = "fn")]
    function: Option<usize>,
    /// These two take the index of a function that is a printing of a dump.
    passes: Option<usize>,
    step: Option<usize>,
    /// For a step.
    #[serde(default)]
    by: Matching,
    notes: Option<Id>,
}

pub async fn page(
    State(site): State<Site>,
    id: Id,
    Query(query): Query<PageQuery>,
    Query(target): Query<Target>,
    links: Links,
    mut request: Parts,
) -> Result<Response> {
    let service = &site.service;
    let upload = service.upload(id).await?;
    if let Some(index) = query.step {
        let caller = Caller::from_request_parts(&mut request, &site).await?;
        let choices = (query.by, query.notes);
        return Box::pin(history::step(&site, &caller, links, (id, index), target, choices)).await;
    }
    let is_history = query.function.is_none() && history::opens_directly(&upload);
    if let Some(index) = query.passes.or(is_history.then_some(0)) {
        return Box::pin(history::page(service, links, (id, index), target)).await;
    }
    if let Some(index) = query.function.or(explorer::opens_directly(&upload).then_some(0)) {
        return Box::pin(explorer::page(service, links, (id, index), target, query.notes)).await;
    }
    if lit::opens_directly(&upload) {
        return Ok(Redirect::to(&format!("/u/{id}/test")).into_response());
    }
    let page =
        service.derive(id, target, format!("table {}", links.origin), move |upload, options| {
            Ok(super::page(&Table::new(id, upload, target, &options, links.origin)?)?
                .0
                .into_bytes())
        });
    Ok(super::html(page.await?))
}

#[derive(Template)]
#[template(path = "upload.html")]
struct Table<'a> {
    id: Id,
    origin: String,
    upload: &'a Upload,
    /// What the link overrides, and the same as the end of a query.
    target: Target,
    overrides: String,
    rows: Vec<Row<'a>>,
    errors: Vec<ReadError<'a>>,
}

struct Row<'a> {
    /// For a dump, that of the function's last printing.
    index: usize,
    /// For a dump that prints it more than once, the index of the first printing and their number.
    passes: Option<(usize, usize)>,
    file: &'a str,
    /// The query that downloads its file.
    download: String,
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
    fn new(
        id: Id,
        upload: &'a Upload,
        target: Target,
        options: &Options,
        origin: String,
    ) -> Result<Self> {
        let mut places = Vec::new();
        for (position, (first, document)) in upload.numbered_documents().enumerate() {
            let listed = listed_functions(document, first).into_iter();
            places.extend(listed.map(|(index, passes)| (position, first, index, passes)));
        }
        let rows = places.into_par_iter().map(|(position, first, index, passes)| {
            let document = &upload.documents[position];
            let function = document.functions().peek(index - first);
            let analysis = document.analyze_function(&function, options);
            let summary = analysis.summary();
            let curve = if summary.partial { String::new() } else { sparkline(&analysis) };
            let download = explorer::download_query(upload, position);
            Row { index, passes, file: document.name(), download, summary, curve }
        });
        let query = serde_urlencoded::to_string(target).map_err(Error::internal)?;
        let overrides = if query.is_empty() { query } else { format!("&{query}") };
        let documents = upload.numbered_documents();
        let errors = documents.flat_map(|(first, it)| ReadError::all_in(it, first)).collect();
        Ok(Table { id, origin, upload, target, overrides, rows: rows.collect(), errors })
    }

    fn title(&self) -> String {
        match &self.upload.documents[..] {
            [only] => only.name().to_owned(),
            many => format!("{} files", many.len()),
        }
    }

    /// What a link to it unfurls into: a sentence, and the address of a picture.
    fn unfurled(&self) -> Option<(String, String)> {
        let (index, row) = self.heaviest().or(self.rows.first().map(|row| (row.index, row)))?;
        let picture = Address::of_function(self.id, index, self.target).picture("png");
        let name = readable_name(&row.summary.name);
        Some((format!("{name}: {}", row.summary.headline), format!("{}{picture}", self.origin)))
    }

    fn is_all_partial(&self) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(|row| row.summary.partial)
    }

    fn faulty_count(&self) -> usize {
        self.rows.iter().filter(|row| row.summary.errors + row.summary.warnings > 0).count()
    }

    /// The row that needs the most vector registers, with its index.
    fn heaviest(&self) -> Option<(usize, &Row<'a>)> {
        let need = |row: &Row| row.summary.totals.map(|totals| totals.peak_vector);
        self.rows
            .iter()
            .map(|row| (row.index, row))
            .rev()
            .max_by_key(|(_, row)| need(row))
            .filter(|(_, row)| need(row) > Some(0))
    }
}

impl<'a> ReadError<'a> {
    fn all_in(document: &'a Document, first_function: usize) -> Vec<Self> {
        let outside = document.diagnostics().iter().map(|diagnostic| (None, diagnostic));
        let inside =
            (first_function..).zip(&document.module().functions).flat_map(|(index, function)| {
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

/// The `index` and the `passes` of each of a document's rows.
fn listed_functions(document: &Document, first: usize) -> Vec<(usize, Option<(usize, usize)>)> {
    let Some(dump) = document.functions().dump() else {
        return (first..first + document.functions().len()).map(|index| (index, None)).collect();
    };
    let rows = dump.histories().iter().filter_map(|history| {
        let (count, start) = (history.printings.len(), history.printings.first()?);
        Some((first + history.printings.last()?, (count > 1).then_some((first + start, count))))
    });
    rows.collect()
}

/// As much of `line` as fits a page, before `column` and from it on.
fn around(line: &str, column: usize) -> [&str; 2] {
    const REACH: usize = 70;
    let offset = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
    let (before, after) = line.split_at(offset);
    let before = &before[before.floor_char_boundary(offset.saturating_sub(REACH))..];
    [before.trim_start(), &after[..after.floor_char_boundary(REACH)]]
}
