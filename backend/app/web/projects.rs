//! The REST routes that list projects, their runs and their kernels.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, State};
use mirscope_report::builds::KernelHistory;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::caller::Caller;
use crate::error::{Error, Result};
use crate::project::{Project, Reference};
use crate::service::{Job, Service};
use crate::store::{ProjectRun, ProjectSummary, RunFilter};

const MOST_KERNELS: usize = 25;

/// How many to list.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
#[schemars(extend("minimum" = 1, "maximum" = 100, "default" = 30))]
pub struct Limit(u32);

#[derive(Deserialize, JsonSchema)]
pub struct ProjectsQuery {
    /// The `next` of the page before.
    after: Option<Project>,
    limit: Option<Limit>,
}

#[derive(Serialize, JsonSchema)]
pub struct Projects {
    pub projects: Vec<ProjectSummary>,
    /// The `after` of the next page, if there is one.
    pub next: Option<Project>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RunsQuery {
    /// Only this branch's. Empty for the runs that have none.
    pub branch: Option<String>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    limit: Option<Limit>,
}

#[derive(Serialize, JsonSchema)]
pub struct Runs {
    /// The latest first.
    pub runs: Vec<ProjectRun>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
pub struct KernelsQuery {
    /// Only kernels with this in their name, file, configuration or GPU.
    #[serde(default)]
    pub filter: String,
    /// How many kernels to pass over.
    #[serde(default)]
    pub from: usize,
}

/// Kernels over one branch's runs.
#[derive(Serialize, JsonSchema)]
pub struct Kernels {
    /// The branch that was asked for, or else `main`, `master` or that of the latest run.
    pub branch: String,
    /// A page of its runs, the oldest first, after the base of the oldest.
    pub runs: Vec<ProjectRun>,
    /// The `before` of the page of older runs, if there is one.
    pub next: Option<i64>,
    /// Those that changed last come first.
    pub kernels: Vec<KernelHistory>,
    /// How many kernels match the filter.
    pub count: usize,
    /// The `from` of the next page of kernels, if there is one.
    pub next_from: Option<usize>,
}

pub async fn list(
    State(service): State<Arc<Service>>,
    caller: Caller,
    Query(ProjectsQuery { after, limit }): Query<ProjectsQuery>,
) -> Result<Json<Projects>> {
    let limit = limit.unwrap_or_default();
    let mut projects =
        service.store.projects(caller.only_project(), after.as_ref(), limit.and_one_more()).await?;
    let next = limit.cut(&mut projects).map(|last| last.name.clone());
    Ok(Json(Projects { projects, next }))
}

pub async fn runs(
    State(service): State<Arc<Service>>,
    project: Project,
    Query(query): Query<RunsQuery>,
) -> Result<Json<Runs>> {
    let limit = query.limit.unwrap_or_default();
    let filter =
        RunFilter { branch: query.branch.as_deref(), before: query.before, ..Default::default() };
    let mut runs = service.store.runs(&project, filter, limit.and_one_more()).await?;
    if runs.is_empty() {
        branches(&service, &project).await?;
    }
    Ok(Json(Runs { next: limit.cut(&mut runs).map(|last| last.number), runs }))
}

pub async fn kernels(
    State(service): State<Arc<Service>>,
    project: Project,
    Query(query): Query<RunsQuery>,
    Query(KernelsQuery { filter, from }): Query<KernelsQuery>,
) -> Result<Json<Kernels>> {
    let branch = match query.branch.clone() {
        Some(branch) => branch,
        None => branches(&service, &project).await?[0].as_str().to_owned(),
    };
    let query = Query(RunsQuery { branch: Some(branch.clone()), ..query });
    let Json(Runs { mut runs, next }) = runs(State(service.clone()), project, query).await?;
    if let Some(base) = runs.last().and_then(|oldest| oldest.base)
        && runs.iter().all(|run| run.upload != base)
    {
        runs.extend(service.store.run_of_upload(base).await?);
    }
    runs.reverse();

    let mut builds = Vec::new();
    for run in &runs {
        builds.push(service.build(run.upload).await?);
    }
    let follow = service.workers.run(Job::analysis(0), move |_| {
        let mut all = KernelHistory::all(&builds.iter().map(|it| &**it).collect::<Vec<_>>());
        all.retain(|kernel| kernel.matches(&filter));
        Ok((all.len(), all.into_iter().skip(from).take(MOST_KERNELS).collect()))
    });
    let (count, kernels) = follow.await?;
    let next_from = Some(from.saturating_add(MOST_KERNELS)).filter(|next| *next < count);
    Ok(Json(Kernels { branch, runs, next, kernels, count, next_from }))
}

/// At least one, and the usual base first.
pub async fn branches(service: &Service, project: &Project) -> Result<Vec<Reference>> {
    let branches = Some(service.store.branches(project, 100).await?).filter(|it| !it.is_empty());
    branches.ok_or_else(|| {
        Error::NotFound(format!(
            "The project {project} has no run. Record one with `mirscope upload --project {project}`."
        ))
    })
}

impl Limit {
    /// The extra one shows whether there is a next page.
    fn and_one_more(self) -> u32 {
        self.0 + 1
    }

    /// Gives the last that is kept, if there were more.
    fn cut<T>(self, found: &mut Vec<T>) -> Option<&T> {
        let has_more = found.len() > self.0 as usize;
        found.truncate(self.0 as usize);
        found.last().filter(|_| has_more)
    }
}

impl Default for Limit {
    fn default() -> Limit {
        Limit(30)
    }
}

impl TryFrom<u32> for Limit {
    type Error = &'static str;

    fn try_from(count: u32) -> Result<Limit, &'static str> {
        (1..=100).contains(&count).then_some(Limit(count)).ok_or("a page lists 1 to 100")
    }
}
