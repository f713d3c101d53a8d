//! The pages that list projects, and that chart a project's kernels over its commits.

use std::sync::Arc;

use askama::Template;
use axum::Json;
use axum::extract::{Query, State};
use axum::response::{Html, Redirect};
use mirscope_report::builds::{FailOn, KernelHistory, Metric, Plot};
use serde::Deserialize;

use super::caller::Caller;
use super::projects::{self, Kernels, KernelsQuery, Projects, ProjectsQuery, RunsQuery};
use super::reply::Links;
use crate::error::Result;
use crate::project::{Project, Reference};
use crate::service::Service;
use crate::store::{Id, ProjectRun};
use crate::target::Target;

#[derive(Template)]
#[template(path = "projects.html")]
struct ListPage {
    list: Projects,
    origin: String,
}

pub async fn list(
    service: State<Arc<Service>>,
    caller: Caller,
    query: Query<ProjectsQuery>,
    Links { origin }: Links,
) -> Result<Html<String>> {
    super::page(&ListPage { list: projects::list(service, caller, query).await?.0, origin })
}

#[derive(Deserialize)]
pub struct ChartQuery {
    /// The label of the one figure to chart.
    #[serde(default)]
    figure: String,
}

#[derive(Template)]
#[template(path = "project.html")]
struct Page {
    project: Project,
    branches: Vec<Reference>,
    data: Kernels,
    /// Of the latest run that is shown.
    headline: Option<String>,
    before: Option<i64>,
    filter: String,
    from: usize,
    figure: Option<Metric>,
}

pub async fn page(
    State(service): State<Arc<Service>>,
    project: Project,
    runs: Query<RunsQuery>,
    kernels: Query<KernelsQuery>,
    Query(ChartQuery { figure }): Query<ChartQuery>,
) -> Result<Html<String>> {
    let (before, filter, from) = (runs.before, kernels.filter.clone(), kernels.from);
    let branches = projects::branches(&service, &project).await?;
    let Json(data) =
        projects::kernels(State(service.clone()), project.clone(), runs, kernels).await?;
    let headline = match data.runs.last().and_then(|run| Some([run.base?, run.upload])) {
        Some(uploads) => Some(service.diff(uploads, FailOn::default()).await?.headline),
        None => None,
    };
    let figure = Metric::ALL.into_iter().find(|it| it.label() == figure);
    super::page(&Page { project, branches, data, headline, before, filter, from, figure })
}

#[derive(Deserialize)]
pub struct PointQuery {
    before: Id,
    before_function: u32,
    after: Id,
    after_function: u32,
}

/// A chart has hundreds of points, so a point's comparison is stored only when it is opened.
pub async fn open_point(
    State(service): State<Arc<Service>>,
    _: Project,
    Query(it): Query<PointQuery>,
) -> Result<Redirect> {
    let sides = [(it.before, Some(it.before_function)), (it.after, Some(it.after_function))];
    let comparison = service.pair(sides, Target::default()).await?;
    Ok(Redirect::to(&format!("/c/{}", service.store.insert_comparison(comparison).await?)))
}

impl Page {
    /// This page's address, for other runs or other kernels.
    fn address(&self, before: Option<i64>, from: usize) -> String {
        let query = [
            ("branch", Some(self.data.branch.clone())),
            ("before", before.map(|it| it.to_string())),
            ("filter", Some(self.filter.clone()).filter(|it| !it.is_empty())),
            ("figure", self.figure.map(|it| it.label().to_owned())),
            ("from", (from > 0).then(|| from.to_string())),
        ];
        let given: Vec<_> = query.into_iter().filter(|(_, value)| value.is_some()).collect();
        format!("?{}", serde_urlencoded::to_string(given).unwrap_or_default())
    }

    /// Each run that has the kernel, with its column and its link: to the comparison with the point
    /// before, or to the explorer for the first.
    fn points(&self, kernel: &KernelHistory) -> Vec<(usize, &ProjectRun, String)> {
        let (mut points, mut previous) = (Vec::new(), None);
        for (column, (run, point)) in self.data.runs.iter().zip(&kernel.points).enumerate() {
            let Some(point) = point else { continue };
            let (after, index) = (run.upload, point.index);
            let link = match previous.replace((after, index)) {
                Some((before, earlier)) => format!(
                    "/projects/{}/point?before={before}&before_function={earlier}&after={after}\
                     &after_function={index}{}",
                    self.project, point.fragment
                ),
                None => format!("/u/{after}?fn={index}"),
            };
            points.push((column, run, link));
        }
        points
    }

    fn plot(&self, kernel: &KernelHistory) -> Plot {
        Plot::new(kernel, self.figure)
    }

    /// The columns that have room for their commit's name, counted back from the latest.
    fn labelled_columns(&self) -> Vec<(f32, &ProjectRun)> {
        let runs = &self.data.runs;
        let columns = runs.iter().enumerate().rev().step_by(runs.len().div_ceil(8).max(1));
        columns.map(|(column, run)| (Plot::middle(column, runs.len()), run)).collect()
    }
}
