//! The REST routes of uploads.

use std::sync::Arc;

use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use http_body_util::BodyExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::reply::{Created, Links};
use crate::error::{Error, Result};
use crate::service::{Limits, NewFile, Service};
use crate::store::{Id, Secret};
use crate::target::Target;

#[derive(Deserialize, JsonSchema)]
pub struct CreateQuery {
    /// What to call a file that is sent as the body.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Uploaded<'a> {
    #[serde(flatten)]
    created: &'a Created,
    /// Deletes the upload. The service keeps only its hash.
    delete_secret: &'a str,
}

pub async fn create(
    State(service): State<Arc<Service>>,
    Query(query): Query<CreateQuery>,
    Query(target): Query<Target>,
    caller: Caller,
    links: Links,
    request: Request,
) -> Result<Response> {
    let files = receive(request, query, service.limits).await?;
    let receipt = service.create_upload(files, target, caller.project().cloned()).await?;
    let created = &links.to("/u", receipt.id);
    Ok(created.reply_with(&Uploaded { created, delete_secret: receipt.delete_secret.reveal() }))
}

pub async fn delete(
    State(service): State<Arc<Service>>,
    id: Id,
    caller: Caller,
    headers: HeaderMap,
) -> Result<StatusCode> {
    let secret = headers.get("delete-secret").and_then(|it| it.to_str().ok());
    service
        .delete_upload(id, secret.map(Secret::presented).as_ref(), caller.token.as_ref())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, JsonSchema)]
pub struct ReportQuery {
    /// List the pressure after each instruction.
    #[serde(default)]
    timeline: bool,
}

/// What `mirscope analyze --format json` prints.
pub async fn report(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(query): Query<ReportQuery>,
    Query(target): Query<Target>,
) -> Result<Response> {
    let key = format!("report {}", query.timeline);
    let body = service.derive(id, target, key, move |upload, mut options| {
        options.timeline = query.timeline;
        super::to_json(&upload.report(&options))
    });
    Ok(super::json(body.await?))
}

#[derive(Deserialize, JsonSchema)]
pub struct SourceQuery {
    /// Its position in the upload.
    #[serde(default)]
    file: usize,
    /// In place of `file`, for what came out of an archive or of llc.
    document: Option<usize>,
}

/// One file's bytes, exactly as they were uploaded.
pub async fn source(
    State(service): State<Arc<Service>>,
    id: Id,
    Query(query): Query<SourceQuery>,
) -> Result<Response> {
    let NewFile { name, bytes } = match query.document {
        Some(position) => service.text(id, position).await?,
        None => service.source(id, query.file).await?,
    };
    Ok(super::download(&name, bytes))
}

/// Takes one file as the body, or any number as `multipart/form-data`.
pub async fn receive(request: Request, query: CreateQuery, limits: Limits) -> Result<Vec<NewFile>> {
    let default_name = query.name.as_deref().unwrap_or("upload.mir");
    // Any other type is the file itself, whatever it claims: curl calls every body a form.
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| value.to_lowercase().starts_with("multipart/form-data")) {
        // Collecting the pieces and then joining them would hold a large log twice.
        let (mut body, mut bytes) = (request.into_body(), Vec::new());
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| Error::BadRequest(error.to_string()))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        }
        return Ok(vec![NewFile { name: default_name.to_owned(), bytes: bytes.into() }]);
    }

    let form = Multipart::from_request(request, &()).await;
    let mut form = form.map_err(|error| Error::BadRequest(error.body_text()))?;
    let refuse_part = |error: MultipartError| Error::BadRequest(error.body_text());
    let mut files = Vec::new();
    while let Some(part) = form.next_field().await.map_err(refuse_part)? {
        limits.check_file_count(files.len() + 1)?;
        let options = ["mcpu", "wave", "lds", "name", "commit", "branch", "base", "base_branch"];
        if let Some(option) = part.name().filter(|name| options.contains(name)) {
            return Err(Error::BadRequest(format!(
                "Each part of the form is a file. Put {option} in the query: ?{option}=..."
            )));
        }
        let name = part.file_name().unwrap_or(default_name).to_owned();
        files.push(NewFile { name, bytes: part.bytes().await.map_err(refuse_part)? });
    }
    Ok(files)
}
