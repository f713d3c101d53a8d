//! ETags and compression. A body is compressed once, however often it is sent.

use std::io::Read;

use axum::body::{Body, Bytes};
use axum::http::header::{
    ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::Response;
use moka::future::Cache;

use crate::error::{Error, Result};
use crate::service::{Derived, sized_cache};

/// Less than this fits a packet anyway.
const SMALLEST_COMPRESSED: usize = 1024;
/// More than this would hold up other requests while it is hashed.
const LARGEST_HASHED_IN_PLACE: usize = 64 << 10;

/// Compressed bodies, by the ETag of the original.
pub struct Compressed(Cache<(HeaderValue, Coding), Bytes>);

/// What a GET says of the reply that it would like.
pub struct Wishes {
    held_tags: Option<HeaderValue>,
    coding: Option<Coding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Coding {
    Zstd,
    Gzip,
}

impl Wishes {
    pub fn of(request: &HeaderMap) -> Wishes {
        let offered = |coding: &Coding| {
            items(request.get(ACCEPT_ENCODING)).any(|item| {
                let (name, weight) = item.split_once(';').unwrap_or((item, ""));
                let is_declined = weight.rsplit('=').next().is_some_and(|it| it.parse() == Ok(0.0));
                name.trim().eq_ignore_ascii_case(coding.name()) && !is_declined
            })
        };
        let coding = [Coding::Zstd, Coding::Gzip].into_iter().find(offered);
        Wishes { held_tags: request.get(IF_NONE_MATCH).cloned(), coding }
    }

    fn holds(&self, tag: &HeaderValue) -> bool {
        let bare = tag.to_str().unwrap_or_default().trim_start_matches("W/");
        items(self.held_tags.as_ref()).any(|it| it == "*" || it.trim_start_matches("W/") == bare)
    }
}

impl Compressed {
    pub fn new(capacity_bytes: u64) -> Compressed {
        Compressed(sized_cache(capacity_bytes, Bytes::len))
    }

    /// Tags a successful reply unless its handler has, and sends as little of it as `wishes` allow.
    pub async fn fulfil(&self, wishes: Wishes, response: Response) -> Result<Response> {
        let (mut head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
        let Derived { mut body, tag } = match head.headers.remove(ETAG) {
            Some(tag) => Derived { body, tag },
            None if body.len() <= LARGEST_HASHED_IN_PLACE => Derived::new(body),
            None => off_thread(|| Ok(Derived::new(body))).await?,
        };
        head.headers.remove(CONTENT_LENGTH);
        head.headers.insert(VARY, HeaderValue::from_static("accept-encoding"));
        let is_picture = head.headers.get(CONTENT_TYPE).is_some_and(|it| it == "image/png");

        if wishes.holds(&tag) {
            (head.status, body) = (StatusCode::NOT_MODIFIED, Bytes::new());
        } else if let Some(coding) = wishes.coding
            && body.len() >= SMALLEST_COMPRESSED
            && !is_picture
        {
            let compress = off_thread(move || coding.compress(&body));
            body = Box::pin(self.0.try_get_with((tag.clone(), coding), compress)).await?;
            head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static(coding.name()));
        }
        head.headers.insert(ETAG, tag);
        Ok(Response::from_parts(head, Body::from(body)))
    }
}

impl Coding {
    fn name(self) -> &'static str {
        match self {
            Coding::Zstd => "zstd",
            Coding::Gzip => "gzip",
        }
    }

    /// At the fastest level, because the first reader waits for it.
    fn compress(self, body: &[u8]) -> std::io::Result<Bytes> {
        let mut packed = Vec::new();
        match self {
            Coding::Zstd => packed = zstd::bulk::compress(body, 1)?,
            Coding::Gzip => {
                flate2::bufread::GzEncoder::new(body, flate2::Compression::fast())
                    .read_to_end(&mut packed)?;
            }
        }
        Ok(packed.into_boxed_slice().into())
    }
}

fn items(list: Option<&HeaderValue>) -> impl Iterator<Item = &str> {
    list.and_then(|it| it.to_str().ok()).into_iter().flat_map(|it| it.split(',')).map(str::trim)
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?.map_err(Error::internal)
}
