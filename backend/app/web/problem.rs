//! Gives every failure one form: RFC 9457 JSON under /api, and a page elsewhere.
//!
//! Handlers, extractors and middleware all fail with a status and plain text, which [`render`]
//! then dresses.

use askama::Template;
use axum::Json;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::error::Error;

pub async fn render(request: Request, next: Next) -> Response {
    let wants_json = request.uri().path().starts_with("/api/");
    let response = next.run(request).await;
    let status = response.status();
    if !status.is_client_error() && !status.is_server_error() {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        detail: if text.is_empty() || status.is_server_error() { explain(status) } else { &text },
    };
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers.remove(header::CONTENT_TYPE);
    if wants_json {
        (head, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem)).into_response()
    } else {
        (head, super::page(&problem)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self {
            Error::BadRequest(_) => StatusCode::BAD_REQUEST,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Unusable(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Internal(_) => {
                tracing::error!("{self}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        (status, self.to_string()).into_response()
    }
}

#[derive(Serialize, Template)]
#[template(path = "error.html")]
struct Problem<'a> {
    r#type: &'a str,
    title: &'a str,
    status: u16,
    detail: &'a str,
}

/// For failures that come with no text, or with text that the client must not see.
fn explain(status: StatusCode) -> &'static str {
    match status {
        StatusCode::NOT_FOUND => "There is nothing at this address. Check the link.",
        StatusCode::METHOD_NOT_ALLOWED => "This address takes only the methods in Allow.",
        StatusCode::FORBIDDEN => "Pages of other sites may not use this service.",
        _ => "The service failed, through no fault of yours. Its log has the cause.",
    }
}
