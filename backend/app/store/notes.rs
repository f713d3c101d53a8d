//! Storing and finding the notes of a link.

use mirscope_report::notes::Note;
use sqlx::types::Json;

use super::{Id, Store};
use crate::error::{Error, Result};

/// What notes are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// An upload, and the index of one of its functions.
    Function(Id, usize),
    Comparison(Id),
}

impl Store {
    pub async fn insert_notes(&self, subject: Subject, notes: &[Note]) -> Result<Id> {
        let (upload, function, comparison) = match subject {
            Subject::Function(upload, index) => (Some(upload), Some(index as i64), None),
            Subject::Comparison(id) => (None, None, Some(id)),
        };
        let insert = sqlx::query_scalar(
            "INSERT INTO notes (id, upload_id, function, comparison_id, notes)
             VALUES (?, ?, ?, ?, ?) RETURNING id",
        )
        .bind(Id::random()?)
        .bind(upload)
        .bind(function)
        .bind(comparison)
        .bind(Json(notes));
        self.insert_returning_id(insert).await
    }

    pub async fn notes(&self, id: Id) -> Result<(Subject, Vec<Note>)> {
        let query = sqlx::query_as(
            "SELECT coalesce(upload_id, comparison_id), function, notes FROM notes WHERE id = ?",
        );
        let (owner, function, Json(notes)): (Id, Option<u32>, _) =
            query.bind(id).fetch_optional(&self.readers).await?.ok_or_else(|| {
                Error::NotFound("This service has no notes with that id. Check the link.".into())
            })?;
        let about_function = |index: u32| Subject::Function(owner, index as usize);
        Ok((function.map_or(Subject::Comparison(owner), about_function), notes))
    }
}
