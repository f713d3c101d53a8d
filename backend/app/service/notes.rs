//! The notes that a link carries.

use mirscope_report::notes::{self, Note};

use super::Service;
use crate::error::{Error, Result};
use crate::store::{Id, Subject};

impl Service {
    pub async fn create_notes(&self, subject: Subject, notes: Vec<Note>) -> Result<Id> {
        let checked = match subject {
            Subject::Function(upload, index) => {
                let notes = notes.into_iter().map(|note| Note { before: false, ..note }).collect();
                notes::checked(notes, [self.upload(upload).await?.function(index)?.function; 2])
            }
            Subject::Comparison(id) => {
                let versions = self.versions(id).await?;
                notes::checked(
                    notes,
                    [versions.function(0)?, versions.function(1)?].map(|it| it.function),
                )
            }
        };
        let notes = checked.map_err(|error| Error::Unusable(error.to_string()))?;
        self.store.insert_notes(subject, &notes).await
    }

    pub async fn notes(&self, id: Id) -> Result<(Subject, Vec<Note>)> {
        self.require_not_gone(id).await?;
        self.store.notes(id).await
    }

    /// Those that a link to `subject` names, if it names any.
    pub async fn notes_on(&self, subject: Subject, id: Option<Id>) -> Result<Vec<Note>> {
        let Some(id) = id else { return Ok(Vec::new()) };
        match self.notes(id).await? {
            (about, notes) if about == subject => Ok(notes),
            _ => Err(Error::NotFound("These notes are about other code. Check the link.".into())),
        }
    }
}
