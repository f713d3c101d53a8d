//! Our own ways to read a request.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::store::Id;

/// A JSON body, whatever type the request claims for it: curl calls every body a form.
pub struct JsonBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let body =
            Bytes::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        let malformed = |error: JsonRejection| Error::BadRequest(error.body_text()).into_response();
        Json::from_bytes(&body).map(|Json(value)| JsonBody(value)).map_err(malformed)
    }
}

/// The `{id}` of the route. Unlike `Path<Id>`, this answers a damaged link with 404.
impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Id> {
        let path = RawPathParams::from_request_parts(parts, state).await;
        path.iter().flatten().find(|(name, _)| *name == "id").map_or("", |(_, id)| id).parse()
    }
}
