//! Storing and finding uploads.

use sqlx::types::Json;

use super::{Id, Source, Store};
use crate::error::{Error, Result};
use crate::recipe::Recipe;
use crate::target::Target;

pub enum StoredUpload {
    Files(Target, Vec<StoredFile>),
    /// What passes make of another upload's function.
    Result(PassRun),
}

#[derive(sqlx::FromRow)]
pub struct StoredFile {
    pub name: String,
    #[sqlx(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId {
    pub upload: Id,
    pub function: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PassRun {
    pub input: FunctionId,
    /// Overrides the input's.
    pub target: Target,
    pub recipe: Recipe,
}

impl Store {
    pub async fn insert_files(&self, target: Target, files: Vec<StoredFile>) -> Result<Id> {
        let id = Id::random()?;
        let mut transaction = self.writer.begin().await?;
        sqlx::query("INSERT INTO uploads (id, target) VALUES (?, ?)")
            .bind(id)
            .bind(Json(target))
            .execute(&mut *transaction)
            .await?;
        for (position, file) in (0u32..).zip(files) {
            let source_id = file.source.insert(&mut transaction).await?;
            sqlx::query(
                "INSERT INTO upload_files (upload_id, position, name, source_id)
                 VALUES (?, ?, ?, ?)",
            )
            .bind(id)
            .bind(position)
            .bind(file.name)
            .bind(source_id)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await?;
        Ok(id)
    }

    /// The same run always gets the same id.
    pub async fn insert_result(&self, run: &PassRun) -> Result<Id> {
        let insert = sqlx::query_scalar(
            "INSERT INTO uploads (id, target, input_id, input_function, recipe)
             VALUES (?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET target = target RETURNING id",
        )
        .bind(Id::random()?)
        .bind(Json(run.target))
        .bind(run.input.upload)
        .bind(run.input.function)
        .bind(Json(&run.recipe));
        self.insert_returning_id(insert).await
    }

    pub async fn upload(&self, id: Id) -> Result<StoredUpload> {
        let (Json(target), input, function, recipe) = sqlx::query_as(
            "SELECT target, input_id, input_function, recipe FROM uploads WHERE id = ?",
        )
        .bind(id)
        .fetch_optional(&self.readers)
        .await?
        .ok_or_else(|| {
            Error::NotFound("This service has no upload with that id. Check the link.".into())
        })?;
        if let (Some(upload), Some(function), Some(Json(recipe))) = (input, function, recipe) {
            let input = FunctionId { upload, function };
            return Ok(StoredUpload::Result(PassRun { input, target, recipe }));
        }
        let files = sqlx::query_as(
            "SELECT name, sha256, size, zstd
             FROM upload_files JOIN sources ON sources.id = source_id
             WHERE upload_id = ? ORDER BY position",
        )
        .bind(id)
        .fetch_all(&self.readers)
        .await?;
        Ok(StoredUpload::Files(target, files))
    }
}
