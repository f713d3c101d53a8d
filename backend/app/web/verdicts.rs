//! The REST routes and the page of verdicts. They give away neither uploads' ids nor projects.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, State};
use axum::response::Response;
use mirscope_report::builds::{BuildDiff, FailOn, Outcome};
use mirscope_report::escape_markdown;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::JsonBody;
use super::reply::{Created, Links};
use crate::error::Result;
use crate::project::Reference;
use crate::service::{Service, Verdict};
use crate::store::Id;

/// The ids of two uploads.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewVerdict {
    before: Id,
    after: Id,
}

#[derive(Deserialize, JsonSchema)]
pub struct Rules {
    /// What makes the outcome `failed`, as for `mirscope diff --fail-on`. Empty for nothing.
    #[serde(default = "regression")]
    pub fail_on: FailOn,
}

/// How the kernels of two uploads differ.
#[derive(Serialize, JsonSchema)]
pub struct VerdictReply {
    #[serde(flatten)]
    pub link: Created,
    /// The commits before and after, for a project's runs.
    pub commits: [Option<Reference>; 2],
    /// For a comment on a pull request.
    pub markdown: String,
    #[serde(flatten)]
    pub diff: BuildDiff,
}

impl VerdictReply {
    /// `remark` is a sentence to end the Markdown with.
    pub fn new(verdict: Verdict, links: &Links, remark: Option<&str>) -> VerdictReply {
        let link = links.to("/v", verdict.id);
        let commits = verdict.runs.map(|run| run.map(|run| run.commit));
        let label = escape_markdown(&title(&commits));
        let remark = remark.map(|it| format!(". {}", escape_markdown(it))).unwrap_or_default();
        let markdown = format!("{}\n[{label}]({}){remark}\n", verdict.diff.to_markdown(), link.url);
        VerdictReply { link, commits, markdown, diff: verdict.diff }
    }
}

pub async fn create(
    State(service): State<Arc<Service>>,
    links: Links,
    JsonBody(NewVerdict { before, after }): JsonBody<NewVerdict>,
) -> Result<Created> {
    Ok(links.to("/v", service.create_verdict([before, after]).await?))
}

pub async fn data(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(Rules { fail_on }): Query<Rules>,
    links: Links,
) -> Result<Response> {
    let origin = links.origin.clone();
    let write = move |verdict| super::to_json(&VerdictReply::new(verdict, &links, None));
    Ok(super::json(service.derive_from_verdict(id, fail_on, &origin, "data", write).await?))
}

#[derive(Deserialize)]
pub struct PageQuery {
    /// How many changes to pass over.
    #[serde(default)]
    from: usize,
}

pub async fn page(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(PageQuery { from }): Query<PageQuery>,
    links: Links,
) -> Result<Response> {
    let (origin, key) = (links.origin.clone(), format!("page {from}"));
    let write = move |verdict| {
        let verdict = VerdictReply::new(verdict, &links, None);
        let page = Page { title: title(&verdict.commits), verdict, from };
        Ok(super::page(&page)?.0.into_bytes())
    };
    Ok(super::html(service.derive_from_verdict(id, FailOn::default(), &origin, &key, write).await?))
}

const CHANGES_ON_A_PAGE: usize = 200;

#[derive(Template)]
#[template(path = "verdict.html")]
struct Page {
    title: String,
    verdict: VerdictReply,
    from: usize,
}

fn title(commits: &[Option<Reference>; 2]) -> String {
    match commits {
        [Some(before), Some(after)] => format!("{} against {}", after.short(), before.short()),
        _ => "Two builds compared".into(),
    }
}

fn regression() -> FailOn {
    "regression".parse().expect("it is a rule")
}
