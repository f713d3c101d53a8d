//! The SQLite database. It holds what users sent, and nothing that can be derived from that.

mod comparisons;
mod id;
mod source;
mod uploads;

use std::fs::DirBuilder;
use std::path::Path;

use anyhow::Context;
use sqlx::query::QueryScalar;
use sqlx::sqlite::{
    SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous,
};
use sqlx::{Sqlite, SqlitePool};

use crate::error::Result;
pub use comparisons::StoredComparison;
pub use id::Id;
pub use source::Source;
pub use uploads::{FunctionId, PassRun, StoredFile, StoredUpload};

/// A write has reached the disk by the time that its method returns.
pub struct Store {
    /// One connection, so that writers queue here rather than poll SQLite's lock.
    writer: SqlitePool,
    readers: SqlitePool,
}

impl Store {
    /// Opens the database in `folder`, creating both if need be.
    pub async fn open(folder: &Path) -> anyhow::Result<Store> {
        Store::connect(folder).await.with_context(|| {
            format!("cannot keep data in {}; choose another folder with --data", folder.display())
        })
    }

    /// Waits for work in progress, and folds the write-ahead log into the database.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    /// SQLite hands out the row of `RETURNING` before it commits, hence the transaction.
    async fn insert_returning_id(
        &self,
        insert: QueryScalar<'_, Sqlite, Id, SqliteArguments>,
    ) -> Result<Id> {
        let mut transaction = self.writer.begin().await?;
        let id = insert.fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(id)
    }

    async fn connect(folder: &Path) -> anyhow::Result<Store> {
        let mut builder = DirBuilder::new();
        // Kernels are often confidential, and compute machines are often shared.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;

        let options = SqliteConnectOptions::new().filename(folder.join("mirscope.db"));
        let writing = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let writer = SqlitePoolOptions::new().max_connections(1).connect_with(writing).await?;
        sqlx::migrate!().run(&writer).await?;
        let readers = SqlitePoolOptions::new().connect_lazy_with(options.read_only(true));
        Ok(Store { writer, readers })
    }
}
