//! Storing and finding uploads.

use sqlx::types::Json;

use super::{Id, Source, Store};
use crate::error::{Error, Result};
use crate::target::Target;

pub struct StoredUpload {
    pub target: Target,
    pub files: Vec<StoredFile>,
}

#[derive(sqlx::FromRow)]
pub struct StoredFile {
    pub name: String,
    #[sqlx(flatten)]
    pub source: Source,
}

impl Store {
    pub async fn insert_upload(&self, upload: StoredUpload) -> Result<Id> {
        let id = Id::random()?;
        let mut transaction = self.writer.begin().await?;
        sqlx::query("INSERT INTO uploads (id, target) VALUES (?, ?)")
            .bind(id.as_bytes())
            .bind(Json(upload.target))
            .execute(&mut *transaction)
            .await?;
        for (position, file) in (0u32..).zip(upload.files) {
            let source_id = file.source.insert(&mut transaction).await?;
            sqlx::query(
                "INSERT INTO upload_files (upload_id, position, name, source_id)
                 VALUES (?, ?, ?, ?)",
            )
            .bind(id.as_bytes())
            .bind(position)
            .bind(file.name)
            .bind(source_id)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await?;
        Ok(id)
    }

    pub async fn upload(&self, id: Id) -> Result<StoredUpload> {
        let Json(target) = sqlx::query_scalar("SELECT target FROM uploads WHERE id = ?")
            .bind(id.as_bytes())
            .fetch_optional(&self.readers)
            .await?
            .ok_or_else(|| {
                Error::NotFound("This service has no upload with that id. Check the link.".into())
            })?;
        let files = sqlx::query_as(
            "SELECT name, sha256, size, zstd
             FROM upload_files JOIN sources ON sources.id = source_id
             WHERE upload_id = ? ORDER BY position",
        )
        .bind(id.as_bytes())
        .fetch_all(&self.readers)
        .await?;
        Ok(StoredUpload { target, files })
    }
}
