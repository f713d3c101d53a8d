//! The body of a reply, ready to be sent many times.

use axum::body::Bytes;
use axum::http::HeaderValue;
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct Derived {
    pub body: Bytes,
    /// Its ETag. It is weak, because compressed forms of the body share it.
    pub tag: HeaderValue,
}

impl Derived {
    pub fn new(body: Bytes) -> Derived {
        Derived::with_sha256(Sha256::digest(&body).into(), body)
    }

    pub fn with_sha256(sha256: [u8; 32], body: Bytes) -> Derived {
        let tag = format!("W/\"{}\"", hex::encode(&sha256[..16]));
        Derived { body, tag: tag.try_into().expect("hexadecimal digits may stand in a header") }
    }
}
