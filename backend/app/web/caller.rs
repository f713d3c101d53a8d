//! Who sends a request, and what they may do beyond following links.

use std::net::IpAddr;

use axum::extract::{FromRequestParts, Path};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE};
use axum::http::request::Parts;
use serde::Deserialize;

use super::Site;
use super::rate::Client;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::store::{Secret, Token};

/// A browser that has signed in sends its token in this cookie.
pub const COOKIE_NAME: &str = "mirscope_token";

pub const UNKNOWN_TOKEN: &str = "That token is unknown here, or has been revoked.";

const HOW_TO_GET_ONE: &str = "The service's operator makes one with `mirscope token create`. Sign \
    in with it at /sign-in, or send it as `Authorization: Bearer TOKEN`; mirscope's commands take \
    it from MIRSCOPE_TOKEN.";

/// The other end of the connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

#[derive(Clone)]
pub struct Caller {
    pub token: Option<Token>,
    /// They need no token.
    pub is_welcome: bool,
    has_presented_one: bool,
    address: Option<IpAddr>,
}

impl Caller {
    pub fn require_admitted(&self) -> Result<()> {
        let cause = match (self.is_welcome || self.token.is_some(), self.has_presented_one) {
            (true, _) => return Ok(()),
            (false, true) => UNKNOWN_TOKEN,
            (false, false) => "A link alone only reads. This needs a token.",
        };
        Err(Error::Unauthorized(format!("{cause} {HOW_TO_GET_ONE}")))
    }

    /// The one project that they may see, unless they may see all.
    pub fn only_project(&self) -> Option<&Project> {
        self.project().filter(|_| !self.is_welcome)
    }

    /// That of their token.
    pub fn project(&self) -> Option<&Project> {
        self.token.as_ref()?.project.as_ref()
    }

    pub fn client(&self) -> Client {
        self.token.as_ref().map_or(Client::Address(self.address), |it| Client::Token(it.number))
    }
}

impl FromRequestParts<Site> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Caller> {
        if let Some(known) = parts.extensions.get::<Caller>() {
            return Ok(known.clone());
        }
        let headers = &parts.headers;
        let presented = presented_token(headers);
        let token = match &presented {
            Some(secret) => site.service.store.token(secret).await?,
            None => None,
        };
        // Whoever puts a proxy in front and forgets --public-url must not open the service.
        let marks = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"];
        let is_proxied = marks.iter().any(|name| headers.contains_key(*name));
        let is_local = site.access.is_local(site.address) && !is_proxied;
        let forwarded = site.access.public_url.as_ref().and_then(|_| forwarded_for(headers));
        let caller = Caller {
            token,
            is_welcome: is_local || site.access.anonymous,
            has_presented_one: presented.is_some(),
            address: forwarded.or(parts.extensions.get::<Peer>().map(|peer| peer.0)),
        };
        parts.extensions.insert(caller.clone());
        Ok(caller)
    }
}

/// The `{project}` of the route, if the caller may use it.
impl FromRequestParts<Site> for Project {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Project> {
        #[derive(Deserialize)]
        struct Named {
            project: String,
        }
        let caller = Caller::from_request_parts(parts, site).await?;
        caller.require_admitted()?;
        let named = Path::<Named>::from_request_parts(parts, site).await;
        let project: Project = named.as_ref().map_or("", |it| &it.project).parse()?;
        match caller.only_project() {
            Some(own) if *own != project => Err(Error::Forbidden(format!(
                "This token is for the project {own}. The service's operator makes one for this \
                 project with `mirscope token create --project {project}`."
            ))),
            _ => Ok(project),
        }
    }
}

fn presented_token(headers: &HeaderMap) -> Option<Secret> {
    let texts = |name| headers.get_all(name).into_iter().filter_map(|it| it.to_str().ok());
    let bearer = texts(AUTHORIZATION).filter_map(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let cookies = texts(COOKIE).flat_map(|it| it.split(';')).filter_map(|it| it.split_once('='));
    let cookies = cookies.filter(|(name, _)| name.trim() == COOKIE_NAME);
    bearer.chain(cookies).next().map(|(_, token)| Secret::presented(token))
}

/// The last address is the one that our own proxy added.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").into_iter().next_back()?.to_str().ok()?;
    list.rsplit(',').next()?.trim().parse().ok()
}
