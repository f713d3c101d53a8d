//! The REST routes of uploads.

use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use http_body_util::BodyExt;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::service::{Limits, NewFile, Service};
use crate::store::Id;
use crate::target::Target;

#[derive(Deserialize)]
pub struct CreateQuery {
    name: Option<String>,
}

/// Takes one file as the body, or any number as `multipart/form-data`.
pub async fn create(
    State(service): State<Arc<Service>>,
    Query(query): Query<CreateQuery>,
    Query(target): Query<Target>,
    headers: HeaderMap,
    request: Request,
) -> Result<Response> {
    let name = query.name.as_deref().unwrap_or("upload.mir");
    let files = receive(request, name, service.limits).await?;
    let id = service.create_upload(files, target).await?;
    Ok(super::created(&headers, "/u", id))
}

#[derive(Deserialize)]
pub struct ReportQuery {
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
        serde_json::to_vec(&upload.report(&options)).map_err(Error::internal)
    });
    Ok(super::json(body.await?))
}

#[derive(Deserialize)]
pub struct SourceQuery {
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

async fn receive(request: Request, default_name: &str, limits: Limits) -> Result<Vec<NewFile>> {
    // Refused on its Content-Length, a large body need not be sent at all.
    limits.check_upload_size(request.body().size_hint().lower())?;
    let refuse = |status, text| match status {
        StatusCode::PAYLOAD_TOO_LARGE => limits.upload_too_large(),
        _ => Error::BadRequest(text),
    };

    // Any other type is the file itself, whatever it claims: curl calls every body a form.
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| value.to_lowercase().starts_with("multipart/form-data")) {
        // Collecting the pieces and then joining them would hold a large log twice.
        let (mut body, mut bytes) = (request.into_body(), Vec::new());
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| Error::BadRequest(error.to_string()))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            limits.check_upload_size(bytes.len() as u64)?;
        }
        return Ok(vec![NewFile { name: default_name.to_owned(), bytes: bytes.into() }]);
    }

    let form = Multipart::from_request(request, &()).await;
    let mut form = form.map_err(|error| refuse(error.status(), error.body_text()))?;
    let refuse_part = |error: MultipartError| refuse(error.status(), error.body_text());
    let mut files = Vec::new();
    while let Some(part) = form.next_field().await.map_err(refuse_part)? {
        limits.check_file_count(files.len() + 1)?;
        if let Some(option @ ("mcpu" | "wave" | "lds" | "name")) = part.name() {
            return Err(Error::BadRequest(format!(
                "Each part of the form is a file. Put {option} in the query: ?{option}=..."
            )));
        }
        let name = part.file_name().unwrap_or(default_name).to_owned();
        files.push(NewFile { name, bytes: part.bytes().await.map_err(refuse_part)? });
    }
    Ok(files)
}
