//! Gives every failure one form: RFC 9457 JSON under /api, and a page elsewhere.
//!
//! Handlers, extractors and middleware all fail with a status and plain text, which [`dress`]
//! then dresses.

use askama::Template;
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::{guard, session};
use crate::error::Error;

pub async fn dress(response: Response, wants_json: bool) -> Response {
    let status = response.status();
    let (mut head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        detail: if text.is_empty() || status == StatusCode::INTERNAL_SERVER_ERROR {
            explain(status)
        } else {
            &text
        },
    };
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers.remove(header::CONTENT_TYPE);
    if wants_json {
        (head, [(header::CONTENT_TYPE, "application/problem+json")], Json(problem)).into_response()
    } else if status == StatusCode::UNAUTHORIZED {
        (head, super::page(&session::Page::default())).into_response()
    } else {
        (head, super::page(&problem)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self {
            Error::BadRequest(_) => StatusCode::BAD_REQUEST,
            Error::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Stalled { .. } => StatusCode::REQUEST_TIMEOUT,
            Error::Gone => StatusCode::GONE,
            Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::Unusable(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::TooOften { .. } => StatusCode::TOO_MANY_REQUESTS,
            Error::Busy(_) => StatusCode::SERVICE_UNAVAILABLE,
            Error::Full(_) => StatusCode::INSUFFICIENT_STORAGE,
            Error::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::error!("{self}");
        }
        let advice = match self {
            Error::Unauthorized(_) => Some([(header::WWW_AUTHENTICATE, "Bearer".to_owned())]),
            Error::TooOften { wait_seconds, .. } => {
                Some([(header::RETRY_AFTER, wait_seconds.to_string())])
            }
            Error::Busy(_) => Some([(header::RETRY_AFTER, "5".to_owned())]),
            _ => None,
        };
        (status, advice, self.to_string()).into_response()
    }
}

/// A failure, as in RFC 9457.
#[derive(Serialize, JsonSchema, Template)]
#[template(path = "error.html")]
pub struct Problem<'a> {
    r#type: &'a str,
    title: &'a str,
    status: u16,
    /// The cause, and what to do next.
    detail: &'a str,
}

/// For failures that come with no text, or with text that the client must not see.
fn explain(status: StatusCode) -> &'static str {
    match status {
        StatusCode::NOT_FOUND => "There is nothing at this address. Check the link.",
        StatusCode::METHOD_NOT_ALLOWED => "This address takes only the methods in Allow.",
        StatusCode::FORBIDDEN => guard::OTHER_SITES,
        _ => "The service failed, through no fault of yours. Its log has the cause.",
    }
}
