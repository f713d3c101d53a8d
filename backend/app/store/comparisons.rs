//! Storing and finding comparisons.

use sqlx::Sqlite;
use sqlx::query::QueryScalar;
use sqlx::sqlite::SqliteArguments;
use sqlx::types::Json;

use super::{FunctionId, Id, Store};
use crate::error::{Error, Result};
use crate::target::Target;

#[derive(Clone, Copy)]
pub struct StoredComparison {
    /// Before and after.
    pub versions: [FunctionId; 2],
    /// Overrides the target of both uploads.
    pub target: Target,
}

const FIND: &str = "SELECT id FROM comparisons WHERE before_id = ? AND before_function = ?
    AND after_id = ? AND after_function = ? AND target = ?";
const INSERT: &str =
    "INSERT INTO comparisons (before_id, before_function, after_id, after_function, target, id)
     VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET target = target RETURNING id";

impl StoredComparison {
    fn bind_to(self, sql: &'static str) -> QueryScalar<'static, Sqlite, Id, SqliteArguments> {
        let [before, after] = self.versions;
        sqlx::query_scalar(sql)
            .bind(before.upload)
            .bind(before.function)
            .bind(after.upload)
            .bind(after.function)
            .bind(Json(self.target))
    }
}

impl Store {
    pub async fn find_comparison(&self, comparison: StoredComparison) -> Result<Option<Id>> {
        Ok(comparison.bind_to(FIND).fetch_optional(&self.readers).await?)
    }

    /// The same comparison always gets the same id.
    pub async fn insert_comparison(&self, comparison: StoredComparison) -> Result<Id> {
        Ok(self.insert_comparisons(vec![comparison]).await?[0])
    }

    /// Nothing is written if all are there, so their links open with a full disk too.
    pub async fn insert_comparisons(&self, all: Vec<StoredComparison>) -> Result<Vec<Id>> {
        let (mut ids, mut reader) = (Vec::new(), self.readers.acquire().await?);
        for comparison in &all {
            let Some(id) = comparison.bind_to(FIND).fetch_optional(&mut *reader).await? else {
                break;
            };
            ids.push(id);
        }
        drop(reader);
        if ids.len() == all.len() {
            return Ok(ids);
        }
        let mut transaction = self.begin().await?;
        for comparison in &all[ids.len()..] {
            let insert = comparison.bind_to(INSERT).bind(Id::random()?);
            ids.push(insert.fetch_one(&mut *transaction).await?);
        }
        self.commit(transaction).await.and(Ok(ids))
    }

    pub async fn comparison(&self, id: Id) -> Result<StoredComparison> {
        let (before, before_function, after, after_function, Json(target)) = sqlx::query_as(
            "SELECT before_id, before_function, after_id, after_function, target
             FROM comparisons WHERE id = ?",
        )
        .bind(id)
        .fetch_optional(&self.readers)
        .await?
        .ok_or_else(|| {
            Error::NotFound("This service has no comparison with that id. Check the link.".into())
        })?;
        let before = FunctionId { upload: before, function: before_function };
        let after = FunctionId { upload: after, function: after_function };
        Ok(StoredComparison { versions: [before, after], target })
    }
}
