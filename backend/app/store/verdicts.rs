//! Comparisons of whole uploads, and the figures that they rest on.

use super::{Id, Store};
use crate::error::{Error, Result};

impl Store {
    /// The same two uploads always get the same id.
    pub async fn insert_verdict(&self, [before, after]: [Id; 2]) -> Result<Id> {
        let insert = sqlx::query_scalar(
            "INSERT INTO verdicts (id, before_id, after_id) VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET after_id = after_id RETURNING id",
        );
        self.insert_returning_id(insert.bind(Id::random()?).bind(before).bind(after)).await
    }

    /// Its uploads, before and after.
    pub async fn verdict(&self, id: Id) -> Result<[Id; 2]> {
        let query = sqlx::query_as("SELECT before_id, after_id FROM verdicts WHERE id = ?");
        let found: Option<(Id, Id)> = query.bind(id).fetch_optional(&self.readers).await?;
        found.map(Into::into).ok_or_else(|| {
            Error::NotFound("This service has no verdict with that id. Check the link.".into())
        })
    }

    pub async fn cached_build(&self, upload: Id, version: &str) -> Result<Option<Vec<u8>>> {
        let query =
            sqlx::query_scalar("SELECT json_zstd FROM builds WHERE upload_id = ? AND version = ?");
        Ok(query.bind(upload).bind(version).fetch_optional(&self.readers).await?)
    }

    pub async fn cache_build(&self, upload: Id, version: &str, packed: Vec<u8>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let insert = sqlx::query("INSERT OR REPLACE INTO builds VALUES (?, ?, ?)");
        insert.bind(upload).bind(version).bind(packed).execute(&mut *transaction).await?;
        self.commit(transaction).await
    }
}
