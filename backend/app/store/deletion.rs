//! Ending uploads. The schema's cascades and triggers take along all that was made from them.

use std::time::Duration;

use super::{Id, Secret, Store, Token, uploads};
use crate::error::{Error, Result};
use crate::project::Project;

impl Store {
    pub async fn is_gone(&self, id: Id) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM gone WHERE id = ?)");
        Ok(query.bind(id).fetch_one(&self.readers).await?)
    }

    /// Takes the upload's own secret, or a token that covers its project.
    pub async fn delete_upload(
        &self,
        id: Id,
        secret: Option<&Secret>,
        token: Option<&Token>,
    ) -> Result<()> {
        let owner = sqlx::query_as("SELECT delete_sha256, project FROM uploads WHERE id = ?");
        let (sha256, project): (Option<Vec<u8>>, Option<Project>) =
            owner.bind(id).fetch_optional(&self.readers).await?.ok_or_else(uploads::missing)?;
        let knows_secret = sha256.is_some() && sha256 == secret.map(Secret::sha256);
        if !knows_secret && !token.is_some_and(|token| token.covers(project.as_ref())) {
            return Err(Error::Forbidden(
                "Deleting takes the upload's delete secret in the Delete-Secret header, or a token \
                 of the project that uploaded it."
                    .into(),
            ));
        }
        sqlx::query("DELETE FROM uploads WHERE id = ?").bind(id).execute(&self.writer).await?;
        self.empty_log().await
    }

    /// Deletes the uploads that are older than `age`, and counts them.
    pub async fn expire(&self, age: Duration) -> Result<u64> {
        let mut count = 0;
        loop {
            // A few at a time, so that uploads need not wait for the whole.
            let delete = sqlx::query(
                "DELETE FROM uploads WHERE id IN (
                     SELECT id FROM uploads WHERE input_id IS NULL AND created_at < unixepoch() - ?
                     LIMIT 100)",
            );
            let seconds = i64::try_from(age.as_secs()).unwrap_or(i64::MAX);
            match delete.bind(seconds).execute(&self.writer).await?.rows_affected() {
                0 if count == 0 => return Ok(0),
                0 => return self.empty_log().await.and(Ok(count)),
                deleted => count += deleted,
            }
        }
    }

    /// SQLite zeroes what is deleted, but its write-ahead log still has the old pages.
    async fn empty_log(&self) -> Result<()> {
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.writer).await?;
        Ok(())
    }
}
