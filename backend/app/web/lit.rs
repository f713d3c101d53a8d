//! The REST routes and the pages of a lit test: its runs, and the output that it expects.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use mirscope_lit::filecheck::State as CheckState;
use mirscope_passes::Release;
use mirscope_report::builds::{BuildDiff, Trend};
use mirscope_report::test_run::{Check, Detail, Overview, Request, Run, Status};
use mirscope_report::{Document, FunctionSummary, Options};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::service::{Derived, Service, Upload};
use crate::store::Id;
use crate::target::Target;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct TestQuery {
    /// The test's position in the upload. By default, that of its first test.
    file: Option<usize>,
    /// The LLVM release to follow, where releases differ.
    #[serde(default)]
    llvm: Release,
}

#[derive(Deserialize)]
pub struct RunPath {
    line: u32,
}

#[derive(Deserialize, JsonSchema)]
pub struct Since {
    /// The upload that has the older version.
    since: Id,
}

/// A view is served as JSON under /api, and as a page otherwise.
pub const JSON: bool = true;
pub const PAGE: bool = false;

/// Whether the upload's page is that of its test, for want of any machine code of its own.
pub fn opens_directly(upload: &Upload) -> bool {
    upload.function_count() == 0 && upload.documents.iter().any(Document::is_test)
}

pub async fn overview<const IS_JSON: bool>(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(query): Query<TestQuery>,
) -> Result<Response> {
    let key = format!("test {query:?} {IS_JSON}");
    let body = service.derive(id, Target::default(), key, move |upload, options| {
        let test = Test::new(id, upload, query)?;
        let overview =
            test.document.overview(query.llvm, &options, [test.first_input, test.first_expected]);
        render::<IS_JSON>(&overview, &OverviewPage { test, overview: &overview })
    });
    Ok(reply::<IS_JSON>(body.await?))
}

/// One RUN line with all its checks. A POST holds its body to them, in place of running passes.
pub async fn run<const IS_JSON: bool>(
    State(service): State<Arc<Service>>,
    id: Id,
    Path(RunPath { line }): Path<RunPath>,
    Query(query): Query<TestQuery>,
    method: axum::http::Method,
    body: Bytes,
) -> Result<Response> {
    let given = (method == axum::http::Method::POST).then_some(body);
    let key =
        format!("test run {line} {query:?} {IS_JSON} {:?}", given.as_ref().map(Sha256::digest));
    let body = service.derive(id, Target::default(), key, move |upload, _| {
        let test = Test::new(id, upload, query)?;
        let output = given.as_deref().map(String::from_utf8_lossy);
        let request = Request {
            release: query.llvm,
            line: Some(line),
            output: output.as_deref(),
            detail: Detail::Everything,
        };
        let result = test.document.test(&request);
        let run = result
            .runs
            .first()
            .ok_or_else(|| Error::NotFound(result.error.clone().unwrap_or_default()))?;
        render::<IS_JSON>(run, &RunPage { test, run, is_given: given.is_some() })
    });
    Ok(reply::<IS_JSON>(body.await?))
}

/// How the expected output differs from that of an older version of the test.
pub async fn changes<const IS_JSON: bool>(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(query): Query<TestQuery>,
    Query(Since { since }): Query<Since>,
) -> Result<Response> {
    let older = service.upload(since).await?;
    let key = format!("test changes {since} {query:?} {IS_JSON}");
    let body = service.derive(id, Target::default(), key, move |upload, options: Options| {
        let test = Test::new(id, upload, query)?;
        let file = older.documents.iter().position(|it| it.name() == test.document.name());
        let old = Test::new(since, &older, TestQuery { file, ..query })?;
        let mut changes = BuildDiff::of_tests(old.document, test.document, &options);
        for change in &mut changes.changes {
            let firsts = [old.first_expected, test.first_expected];
            change.places = [0, 1].map(|side| Some(firsts[side] + change.places[side]?));
        }
        render::<IS_JSON>(&changes, &ChangesPage { test, old, changes: &changes })
    });
    Ok(reply::<IS_JSON>(body.await?))
}

/// One test of an upload.
struct Test<'a> {
    id: Id,
    file: usize,
    release: Release,
    document: &'a Document,
    /// The indices that links give to its first input function, and to its first expected one.
    first_input: usize,
    first_expected: usize,
}

impl<'a> Test<'a> {
    fn new(id: Id, upload: &'a Upload, query: TestQuery) -> Result<Self> {
        let file = query.file.or_else(|| upload.documents.iter().position(Document::is_test));
        let found = file
            .and_then(|file| Some((file, upload.documents.get(file).filter(|it| it.is_test())?)));
        let (file, document) = found
            .ok_or_else(|| Error::NotFound("This is no lit test: it has no RUN line.".into()))?;
        let earlier = || upload.documents[..file].iter();
        let first_input = earlier().map(|it| it.functions().len()).sum();
        let first_expected =
            upload.function_count() + earlier().map(Document::expected_count).sum::<usize>();
        Ok(Self { id, file, release: query.llvm, document, first_input, first_expected })
    }

    /// The address of one of the test's pages, below /u or /api/v1/uploads.
    fn path(&self, page: impl std::fmt::Display) -> String {
        format!("{}/test{page}?file={}&llvm={}", self.id, self.file, self.release)
    }

    fn run_path(&self, run: &Run) -> String {
        self.path(format_args!("/runs/{}", run.line))
    }
}

#[derive(Template)]
#[template(path = "test.html")]
struct OverviewPage<'a> {
    test: Test<'a>,
    overview: &'a Overview,
}

#[derive(Template)]
#[template(path = "test-run.html")]
struct RunPage<'a> {
    test: Test<'a>,
    run: &'a Run,
    /// The output is the user's.
    is_given: bool,
}

#[derive(Template)]
#[template(path = "test-changes.html")]
struct ChangesPage<'a> {
    test: Test<'a>,
    old: Test<'a>,
    changes: &'a BuildDiff,
}

fn render<const IS_JSON: bool>(data: &impl Serialize, page: &impl Template) -> Result<Vec<u8>> {
    if IS_JSON { super::to_json(data) } else { Ok(super::page(page)?.0.into_bytes()) }
}

fn reply<const IS_JSON: bool>(body: Derived) -> Response {
    if IS_JSON { super::json(body) } else { super::html(body) }
}

fn status_class(status: &Status) -> &'static str {
    match status {
        Status::Passed => "good",
        Status::Failed => "error",
        Status::Unsupported => "",
    }
}

pub fn trend_class(trend: &Trend) -> &'static str {
    match trend {
        Trend::Better => "good",
        Trend::Worse => "error",
        _ => "",
    }
}

/// The class and the word of a check's badge.
fn badge(check: &Check) -> (&'static str, &'static str) {
    match check.result.state {
        CheckState::Matched { .. } => ("good", "matched"),
        CheckState::Absent { .. } => ("good", "absent"),
        CheckState::Failed(_) => ("error", "failed"),
        CheckState::NotReached => ("", "not tried"),
    }
}

/// What a cell says of a function.
fn figures(summary: &FunctionSummary) -> String {
    match summary.peak.filter(|_| !summary.partial) {
        Some(peak) if peak.agpr > 0 => format!(
            "{} instr · {} v · {} a · {} s",
            summary.instructions, peak.vgpr, peak.agpr, peak.sgpr
        ),
        Some(peak) => format!("{} instr · {} v · {} s", summary.instructions, peak.vgpr, peak.sgpr),
        None => format!("{} instr · partial", summary.instructions),
    }
}
