//! Signing a browser in with a token, and out again.

use askama::Template;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::SET_COOKIE;
use axum::response::{Html, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Site;
use super::caller::{COOKIE_NAME, Caller, UNKNOWN_TOKEN};
use super::extract::JsonBody;
use crate::error::{Error, Result};
use crate::store::{Secret, Token};

const LIFETIME_SECONDS: u32 = 30 * 24 * 3600;

#[derive(Default, Template)]
#[template(path = "sign-in.html")]
pub struct Page {
    token: Option<Token>,
    is_welcome: bool,
}

pub async fn page(caller: Caller) -> Result<Html<String>> {
    super::page(&Page { token: caller.token, is_welcome: caller.is_welcome })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    token: String,
}

pub async fn create(
    State(site): State<Site>,
    JsonBody(body): JsonBody<SignIn>,
) -> Result<Response> {
    let secret = Secret::presented(&body.token);
    site.service
        .store
        .token(&secret)
        .await?
        .ok_or_else(|| Error::Unauthorized(UNKNOWN_TOKEN.into()))?;
    Ok(set_cookie(&site, secret.reveal(), LIFETIME_SECONDS))
}

pub async fn delete(State(site): State<Site>) -> Response {
    set_cookie(&site, "", 0)
}

/// `Lax`, so that a link from a review opens signed in. Other sites' writes are refused anyway.
fn set_cookie(site: &Site, value: &str, seconds: u32) -> Response {
    let is_secure =
        site.access.public_url.as_ref().is_some_and(|it| it.origin.starts_with("https"));
    let cookie = format!(
        "{COOKIE_NAME}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{}",
        if is_secure { "; Secure" } else { "" }
    );
    (StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response()
}
