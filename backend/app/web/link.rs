//! Reads the id out of a request's path.

use std::collections::HashMap;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use crate::error::{Error, Result};
use crate::store::Id;

/// The `{id}` of the route. Unlike `Path<Id>`, this answers a damaged link with 404.
impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Id> {
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, state).await;
        path.as_ref().ok().and_then(|path| path.get("id")).map_or("", String::as_str).parse()
    }
}
