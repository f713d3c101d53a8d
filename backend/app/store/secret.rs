//! Tokens and delete secrets.

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// Text that only its holder knows. The store keeps its hash, and with 256 random bits behind it
/// a fast hash is enough. Like an id, it has no `Debug`.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// `kind` starts it, so that people and secret scanners can tell what it is.
    pub(super) fn random(kind: &str) -> Result<Secret> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        Ok(Secret(format!("mirscope_{kind}_{}", hex::encode(bytes))))
    }

    pub fn presented(text: &str) -> Secret {
        Secret(text.trim().to_owned())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub(super) fn sha256(&self) -> Vec<u8> {
        Sha256::digest(&self.0).to_vec()
    }
}
