//! The SQLite database. It holds what users sent, and little that can be derived from that.

mod backup;
mod comparisons;
mod deletion;
mod id;
mod notes;
mod runs;
mod secret;
mod source;
mod time;
mod tokens;
mod uploads;
mod verdicts;

use std::fs::DirBuilder;
use std::path::Path;

use anyhow::Context;
use sqlx::migrate::MigrateError;
use sqlx::query::QueryScalar;
use sqlx::sqlite::{
    SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous,
};
use sqlx::{ConnectOptions, Sqlite, SqliteExecutor, SqlitePool, Transaction};

use crate::error::{Error, Result};
pub use backup::back_up;
pub use comparisons::StoredComparison;
pub use id::Id;
pub use notes::Subject;
pub use runs::{ProjectRun, ProjectSummary, RunFilter};
pub use secret::Secret;
pub use source::Source;
pub use time::Time;
pub use tokens::Token;
pub use uploads::{FunctionId, NewUpload, PassRun, Receipt, StoredFile};

const DATABASE: &str = "mirscope.db";

/// A write has reached the disk by the time that its method returns.
pub struct Store {
    /// One connection, so that writers queue here rather than poll SQLite's lock.
    writer: SqlitePool,
    readers: SqlitePool,
    /// What users store may take the database up to this size.
    pub capacity_mib: u32,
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

    pub async fn used_bytes(&self) -> Result<u64> {
        used_bytes(&self.readers).await
    }

    /// Takes the lock at once: a transaction that has read cannot wait for another program's.
    async fn begin(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Commits, unless that takes the database past its capacity.
    async fn commit(&self, mut transaction: Transaction<'_, Sqlite>) -> Result<()> {
        if used_bytes(&mut *transaction).await? > u64::from(self.capacity_mib) << 20 {
            return Err(Error::Full(format!(
                "The service stores up to {} MiB (--max-storage-mib), and has no room for this.",
                self.capacity_mib
            )));
        }
        Ok(transaction.commit().await?)
    }

    /// SQLite hands out the row of `RETURNING` before it commits, hence the transaction.
    async fn insert_returning_id(
        &self,
        insert: QueryScalar<'_, Sqlite, Id, SqliteArguments>,
    ) -> Result<Id> {
        let mut transaction = self.begin().await?;
        let id = insert.fetch_one(&mut *transaction).await?;
        self.commit(transaction).await.and(Ok(id))
    }

    async fn connect(folder: &Path) -> anyhow::Result<Store> {
        create_private_folder(folder)?;
        let options =
            SqliteConnectOptions::new().filename(folder.join(DATABASE)).disable_statement_logging();
        let writing = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("secure_delete", "ON")
            // Otherwise the log stays as large as the largest upload.
            .pragma("journal_size_limit", "16777216");
        let writer = SqlitePoolOptions::new().max_connections(1).connect_with(writing).await?;
        sqlx::migrate!().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => {
                anyhow::anyhow!("a later mirscope has written there")
            }
            other => other.into(),
        })?;
        let readers = SqlitePoolOptions::new().test_before_acquire(false);
        let readers = readers.connect_lazy_with(options.read_only(true));
        Ok(Store { writer, readers, capacity_mib: u32::MAX })
    }
}

async fn used_bytes(database: impl SqliteExecutor<'_>) -> Result<u64> {
    let query = sqlx::query_scalar(
        "SELECT (page_count - freelist_count) * page_size
         FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    );
    Ok(query.fetch_one(database).await?)
}

/// Kernels are often confidential, and compute machines are often shared.
fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
