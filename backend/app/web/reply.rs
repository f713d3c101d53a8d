//! The kinds of reply that several routes give.

use std::convert::Infallible;

use askama::Template;
use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::FromRequestParts;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, ETAG, LOCATION};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Site, guard};
use crate::error::{Error, Result};
use crate::service::Derived;
use crate::store::Id;

pub fn page(template: &impl Template) -> Result<Html<String>> {
    template.render().map(Html).map_err(Error::internal)
}

pub fn to_json(data: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(data).map_err(Error::internal)
}

pub fn json(reply: Derived) -> Response {
    typed("application/json", reply)
}

pub fn html(reply: Derived) -> Response {
    typed("text/html; charset=utf-8", reply)
}

pub fn typed(content_type: &'static str, Derived { body, tag }: Derived) -> Response {
    let mut response = Response::new(Body::from(body));
    // With room for the headers that every reply gets.
    response.headers_mut().reserve(12);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(ETAG, tag);
    response
}

/// A file to save, under what is harmless of its name.
pub fn download(name: &str, body: Bytes) -> Response {
    let base_name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe_name =
        base_name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c), "_");
    let disposition = format!("attachment; filename=\"{safe_name}\"");
    let headers =
        [(CONTENT_TYPE, "text/plain; charset=utf-8"), (CONTENT_DISPOSITION, &disposition)];
    (headers, body).into_response()
}

/// Makes whole links: under `--public-url`, or else under the host that the client named.
#[derive(Clone)]
pub struct Links {
    pub origin: String,
}

/// Something new that has a page.
#[derive(Serialize, JsonSchema)]
pub struct Created {
    pub id: Id,
    /// Its page.
    pub url: String,
    #[serde(skip)]
    path: String,
}

impl Links {
    /// For what has its page at `{pages}/{id}`.
    pub fn to(&self, pages: &str, id: Id) -> Created {
        self.at(format!("{pages}/{id}"), id)
    }

    pub fn at(&self, path: String, id: Id) -> Created {
        Created { id, url: format!("{}{path}", self.origin), path }
    }
}

impl FromRequestParts<Site> for Links {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Links, Infallible> {
        let public = site.access.public_url.as_ref().map(|url| url.origin.clone());
        let named = || guard::host(&parts.headers).map(|host| format!("http://{host}"));
        Ok(Links { origin: public.or_else(named).unwrap_or_default() })
    }
}

impl Created {
    /// 201, with a body that may say more than this.
    pub fn reply_with(&self, body: &impl Serialize) -> Response {
        (StatusCode::CREATED, [(LOCATION, self.path.as_str())], Json(body)).into_response()
    }
}

impl IntoResponse for Created {
    fn into_response(self) -> Response {
        self.reply_with(&self)
    }
}
