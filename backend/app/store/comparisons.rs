//! Storing and finding comparisons.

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

impl Store {
    pub async fn find_comparison(&self, comparison: StoredComparison) -> Result<Option<Id>> {
        let [before, after] = comparison.versions;
        let find = sqlx::query_scalar(
            "SELECT id FROM comparisons WHERE before_id = ? AND before_function = ?
             AND after_id = ? AND after_function = ? AND target = ?",
        )
        .bind(before.upload)
        .bind(before.function)
        .bind(after.upload)
        .bind(after.function)
        .bind(Json(comparison.target));
        Ok(find.fetch_optional(&self.readers).await?)
    }

    /// The same comparison always gets the same id.
    pub async fn insert_comparison(&self, comparison: StoredComparison) -> Result<Id> {
        let [before, after] = comparison.versions;
        let insert = sqlx::query_scalar(
            "INSERT INTO comparisons (id, before_id, before_function, after_id, after_function, target)
             VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET target = target RETURNING id",
        )
        .bind(Id::random()?)
        .bind(before.upload)
        .bind(before.function)
        .bind(after.upload)
        .bind(after.function)
        .bind(Json(comparison.target));
        self.insert_returning_id(insert).await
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
