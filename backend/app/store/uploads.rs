//! Storing and finding uploads.

use sqlx::SqliteConnection;
use sqlx::types::Json;

use super::{Id, Secret, Source, Store};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::recipe::Recipe;
use crate::target::Target;

pub struct NewUpload {
    pub target: Target,
    pub files: Vec<StoredFile>,
    /// Whose tokens may delete it.
    pub project: Option<Project>,
}

/// What only the uploader learns.
pub struct Receipt {
    pub id: Id,
    pub delete_secret: Secret,
}

#[derive(sqlx::FromRow)]
pub struct StoredFile {
    pub name: String,
    /// llc wrote it for the files that were sent, which come first.
    pub is_from_llc: bool,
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

impl NewUpload {
    pub(super) async fn insert(self, connection: &mut SqliteConnection) -> Result<Receipt> {
        let (id, delete_secret) = (Id::random()?, Secret::random("delete")?);
        sqlx::query("INSERT INTO uploads (id, target, delete_sha256, project) VALUES (?, ?, ?, ?)")
            .bind(id)
            .bind(Json(self.target))
            .bind(delete_secret.sha256())
            .bind(self.project)
            .execute(&mut *connection)
            .await?;
        add_files(id, self.files, connection).await?;
        Ok(Receipt { id, delete_secret })
    }
}

impl Store {
    pub async fn insert_upload(&self, upload: NewUpload) -> Result<Receipt> {
        let mut transaction = self.begin().await?;
        let receipt = upload.insert(&mut transaction).await?;
        self.commit(transaction).await.and(Ok(receipt))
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

    /// How to make the upload, if it is what passes make of another's function.
    pub async fn pass_run(&self, id: Id) -> Result<Option<PassRun>> {
        let (Json(target), input, function, recipe) = sqlx::query_as(
            "SELECT target, input_id, input_function, recipe FROM uploads WHERE id = ?",
        )
        .bind(id)
        .fetch_optional(&self.readers)
        .await?
        .ok_or_else(missing)?;
        let (Some(upload), Some(function), Some(Json(recipe))) = (input, function, recipe) else {
            return Ok(None);
        };
        Ok(Some(PassRun { input: FunctionId { upload, function }, target, recipe }))
    }

    /// Of an upload that is known to have had files.
    pub async fn files(&self, id: Id) -> Result<(Target, Vec<StoredFile>)> {
        let files = sqlx::query_as(
            "SELECT name, is_from_llc, sha256, size, zstd
             FROM upload_files JOIN sources ON sources.id = source_id
             WHERE upload_id = ? ORDER BY position",
        );
        let files = files.bind(id).fetch_all(&self.readers).await?;
        // Asked second, this also shows that the files were read before any deletion.
        let target = sqlx::query_scalar("SELECT target FROM uploads WHERE id = ?").bind(id);
        let Json(target) = target.fetch_optional(&self.readers).await?.ok_or(Error::Gone)?;
        Ok((target, files))
    }

    /// Whether it is from before llc's outputs were stored, and has got none since.
    pub async fn awaits_llc(&self, id: Id) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT awaits_llc FROM uploads WHERE id = ?").bind(id);
        Ok(query.fetch_optional(&self.readers).await? == Some(true))
    }

    pub async fn add_llc_outputs(&self, id: Id, outputs: Vec<StoredFile>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let settle = sqlx::query("UPDATE uploads SET awaits_llc = 0 WHERE id = ? AND awaits_llc");
        if settle.bind(id).execute(&mut *transaction).await?.rows_affected() == 1 {
            add_files(id, outputs, &mut transaction).await?;
        }
        self.commit(transaction).await
    }

    pub async fn file(&self, id: Id, position: usize) -> Result<StoredFile> {
        let file = sqlx::query_as(
            "SELECT name, is_from_llc, sha256, size, zstd
             FROM upload_files JOIN sources ON sources.id = source_id
             WHERE upload_id = ? AND position = ? AND NOT is_from_llc",
        );
        let file = file.bind(id).bind(i64::try_from(position).unwrap_or(-1));
        if let Some(file) = file.fetch_optional(&self.readers).await? {
            return Ok(file);
        }
        let last = sqlx::query_scalar(
            "SELECT max(position) FROM upload_files WHERE upload_id = ? AND NOT is_from_llc",
        );
        let last: Option<u32> = last.bind(id).fetch_one(&self.readers).await?;
        let last = last.ok_or(Error::Gone)?;
        Err(Error::NotFound(format!("This upload's files are numbered 0 to {last}.")))
    }
}

/// After those that the upload has.
async fn add_files(
    id: Id,
    files: Vec<StoredFile>,
    connection: &mut SqliteConnection,
) -> Result<()> {
    for file in files {
        let source_id = file.source.insert(connection).await?;
        sqlx::query(
            "INSERT INTO upload_files (upload_id, position, name, is_from_llc, source_id)
             SELECT ?1, ifnull(max(position) + 1, 0), ?2, ?3, ?4
             FROM upload_files WHERE upload_id = ?1",
        )
        .bind(id)
        .bind(file.name)
        .bind(file.is_from_llc)
        .bind(source_id)
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}

pub(super) fn missing() -> Error {
    Error::NotFound("This service has no upload with that id. Check the link.".into())
}
