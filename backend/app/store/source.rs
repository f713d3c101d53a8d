//! A file's bytes in the form in which they are stored.

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use crate::error::{Error, Result};

/// Packing and unpacking take time in proportion to the size, so do both off the async threads.
#[derive(sqlx::FromRow)]
pub struct Source {
    sha256: Vec<u8>,
    size: i64,
    zstd: Vec<u8>,
}

impl Source {
    pub fn pack(bytes: &[u8]) -> Result<Source> {
        // The user waits for this, and MIR is so repetitive that higher levels gain little.
        let zstd = zstd::bulk::compress(bytes, 1).map_err(Error::internal)?;
        Ok(Source { sha256: Sha256::digest(bytes).to_vec(), size: bytes.len() as i64, zstd })
    }

    /// Of the bytes when they are unpacked.
    pub fn size(&self) -> usize {
        self.size as usize
    }

    pub(super) fn sha256(&self) -> &[u8] {
        &self.sha256
    }

    pub fn unpack(&self) -> Result<Vec<u8>> {
        zstd::bulk::decompress(&self.zstd, self.size()).map_err(Error::internal)
    }

    /// Stores the bytes unless they are there already, and gives their row.
    pub(super) async fn insert(self, connection: &mut SqliteConnection) -> Result<i64> {
        let existing = sqlx::query_scalar("SELECT id FROM sources WHERE sha256 = ?")
            .bind(&self.sha256)
            .fetch_optional(&mut *connection)
            .await?;
        if let Some(row) = existing {
            return Ok(row);
        }
        let inserted = sqlx::query("INSERT INTO sources (sha256, size, zstd) VALUES (?, ?, ?)")
            .bind(self.sha256)
            .bind(self.size)
            .bind(self.zstd)
            .execute(connection)
            .await?;
        Ok(inserted.last_insert_rowid())
    }
}
