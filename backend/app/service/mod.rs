//! What the service does, apart from HTTP.

mod limits;
mod workers;

use axum::body::Bytes;

use crate::error::{Error, Result};
use crate::store::{Id, Source, Store, StoredFile, StoredUpload};
use crate::target::Target;
pub use limits::Limits;
use workers::Workers;

pub struct Service {
    pub limits: Limits,
    pub store: Store,
    workers: Workers,
}

pub struct NewFile {
    pub name: String,
    pub bytes: Bytes,
}

impl Service {
    pub fn new(store: Store, limits: Limits) -> Service {
        Service { limits, store, workers: Workers::new() }
    }

    /// Stores `files`. They are on disk when this returns.
    pub async fn create_upload(&self, files: Vec<NewFile>, target: Target) -> Result<Id> {
        self.limits.check_file_count(files.len())?;
        files.iter().try_for_each(|file| self.limits.check_file_name(&file.name))?;
        let pack =
            |file: NewFile| Ok(StoredFile { name: file.name, source: Source::pack(&file.bytes)? });
        let files = self.workers.run(move || files.into_iter().map(pack).collect()).await?;
        self.store.insert_upload(StoredUpload { target, files }).await
    }

    /// The file at `position` in an upload, as it was sent.
    pub async fn source(&self, id: Id, position: usize) -> Result<NewFile> {
        let files = self.store.upload(id).await?.files;
        let count = files.len();
        let file = files.into_iter().nth(position).ok_or_else(|| {
            Error::NotFound(format!("This upload's files are numbered 0 to {}.", count - 1))
        })?;
        self.workers.run(|| unpack(file)).await
    }
}

fn unpack(file: StoredFile) -> Result<NewFile> {
    Ok(NewFile { bytes: file.source.unpack()?.into(), name: file.name })
}
