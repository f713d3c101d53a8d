//! Keeps other web pages from using the service, and links from leaking out of it.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};

use super::Site;
use crate::error::{Error, Result};

pub const OTHER_SITES: &str = "Pages of other sites may not use this service.";

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'";

static HEADERS: [(HeaderName, HeaderValue); 6] = [
    (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY)),
    (header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    (header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache")),
    (
        HeaderName::from_static("cross-origin-resource-policy"),
        HeaderValue::from_static("same-origin"),
    ),
    (HeaderName::from_static("x-robots-tag"), HeaderValue::from_static("noindex, nofollow")),
];

/// Gives a reply the security headers that it has not set itself.
pub fn add_headers(headers: &mut HeaderMap) {
    for (name, value) in &HEADERS {
        headers.entry(name).or_insert_with(|| value.clone());
    }
}

/// A web page can point its own domain name at 127.0.0.1, and so become same-origin with a service
/// on loopback. Its requests still carry that name.
pub fn check_host_and_origin(site: &Site, headers: &HeaderMap) -> Result<()> {
    if !site.address.is_loopback() {
        return Ok(());
    }
    let public = site.access.public_url.as_ref();
    let is_public =
        |name: &str| public.is_some_and(|it| it.authority.host().eq_ignore_ascii_case(name));
    let Some(host) = host(headers).filter(|it| is_loopback(it.host()) || is_public(it.host()))
    else {
        return Err(Error::Forbidden(
            "This service does not answer to that host name. To serve other machines, start it \
             with --listen and their network's address, or behind a proxy with --public-url."
                .into(),
        ));
    };
    // Writes are checked on every address. Here reads are too, as listing needs no token.
    let origin = headers.get(header::ORIGIN).filter(|_| public.is_none());
    let authority = origin.map(|it| it.to_str().unwrap_or_default().rsplit("://").next());
    match authority {
        Some(other) if other != Some(host.as_str()) => Err(Error::Forbidden(OTHER_SITES.into())),
        _ => Ok(()),
    }
}

/// The host and port by which the client reached us.
pub fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(header::HOST)?.as_bytes().try_into().ok()
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
