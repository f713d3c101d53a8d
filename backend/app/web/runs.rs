//! The REST route that records a project's run.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Response};
use mirscope_report::builds::{FailOn, Outcome};
use mirscope_report::escape_markdown;
use schemars::JsonSchema;
use serde::Serialize;

use super::reply::{Created, Links};
use super::uploads::{self, CreateQuery};
use super::verdicts::{Rules, VerdictReply};
use crate::error::Result;
use crate::project::{CheckedPlace, Place, Project};
use crate::service::Service;
use crate::store::{Id, Secret};
use crate::target::Target;

/// A run, with the id and the page of its upload.
#[derive(Serialize, JsonSchema)]
pub struct Recorded<'a> {
    #[serde(flatten)]
    upload: &'a Created,
    /// Null if this repeats an earlier run. The project's tokens can delete it all the same.
    delete_secret: Option<&'a str>,
    #[serde(flatten)]
    judgement: Judgement,
}

#[derive(Serialize, JsonSchema)]
struct Judgement {
    outcome: Outcome,
    /// For a log.
    text: String,
    /// For a comment on a pull request.
    markdown: String,
    /// The verdict's page, or else the upload's.
    link: String,
    /// Null if there is no run to compare with.
    verdict: Option<VerdictReply>,
}

pub async fn create(
    State(service): State<Arc<Service>>,
    project: Project,
    (Query(place), Query(rules)): (Query<Place>, Query<Rules>),
    (Query(query), Query(target)): (Query<CreateQuery>, Query<Target>),
    links: Links,
    request: Request,
) -> Result<Response> {
    let place = place.check()?;
    let files = uploads::receive(request, query, service.limits).await?;
    let (run, secret) = service.record_run(&project, &place, files, target).await?;
    let upload = &links.to("/u", run.upload);
    let judgement = match run.verdict {
        Some(id) => judge(&service, id, &place, rules.fail_on, &links).await?,
        None => judge_alone(&service, upload, &place, rules.fail_on).await?,
    };
    let reply = Recorded { upload, delete_secret: secret.as_ref().map(Secret::reveal), judgement };
    Ok(if secret.is_some() { upload.reply_with(&reply) } else { Json(reply).into_response() })
}

async fn judge(
    service: &Service,
    id: Id,
    place: &CheckedPlace,
    fail_on: FailOn,
    links: &Links,
) -> Result<Judgement> {
    let verdict = service.verdict(id, fail_on, &links.origin).await?;
    let wanted_and_found = place.base.as_ref().zip(verdict.runs[0].as_ref());
    let remark = wanted_and_found.filter(|(wanted, found)| !wanted.is_same_commit(&found.commit));
    let remark = remark.map(|(wanted, found)| {
        let (wanted, found) = (wanted.short(), found.commit.short());
        format!("The base {wanted} has no run, so {found}, the latest of its branch, stands in.")
    });
    let verdict = VerdictReply::new(verdict, links, remark.as_deref());
    let link = verdict.link.url.clone();
    Ok(Judgement {
        outcome: verdict.diff.outcome,
        text: format!(
            "{}\n{}{link}\n",
            verdict.diff,
            remark.map(|it| it + "\n").unwrap_or_default()
        ),
        markdown: verdict.markdown.clone(),
        link,
        verdict: Some(verdict),
    })
}

/// A project's first run passes, unless it is broken. So does a run whose base has expired.
async fn judge_alone(
    service: &Service,
    upload: &Created,
    place: &CheckedPlace,
    fail_on: FailOn,
) -> Result<Judgement> {
    let diff = service.diff([upload.id; 2], fail_on).await?;
    let named = place.base.as_ref().or(place.base_branch.as_ref());
    let headline = match (diff.outcome, named) {
        (Outcome::Unusable, _) => diff.headline,
        (_, Some(base)) => format!("Recorded, but not compared: {} has no run.", base.short()),
        (_, None) => "Recorded. There is no earlier run to compare with.".into(),
    };
    let link = upload.url.clone();
    Ok(Judgement {
        outcome: diff.outcome,
        text: format!("{}\n{link}\n", headline.replace(char::is_control, " ")),
        markdown: format!("**{}**\n\n[The kernels]({link})\n", escape_markdown(&headline)),
        link,
        verdict: None,
    })
}
