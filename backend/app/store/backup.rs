//! Copies a database that may be in use.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::DATABASE;

/// Writes all that had been stored in `folder` when this began to `destination`: a file if it is
/// named like a database, and else a new data folder. The copy appears whole or not at all.
pub async fn back_up(folder: &Path, destination: &Path) -> anyhow::Result<PathBuf> {
    let ending = destination.extension().unwrap_or_default();
    let is_file =
        ["db", "sqlite", "sqlite3"].iter().any(|it| ending == *it) && !destination.is_dir();
    let copy = if is_file { destination.to_owned() } else { destination.join(DATABASE) };
    let (original, copy) = (folder.join(DATABASE), std::path::absolute(copy)?);
    ensure!(original.exists(), "{} has no database; name its folder with --data", folder.display());
    ensure!(!copy.exists(), "{} exists already; choose another name", copy.display());
    let destination = copy.parent().context("the copy has no folder")?;
    super::create_private_folder(destination)?;

    let draft = tempfile::NamedTempFile::with_prefix_in(".unfinished-", destination)?;
    let options = SqliteConnectOptions::new().filename(original).read_only(true);
    let mut connection = options.disable_statement_logging().connect().await?;
    let path = draft.path().to_str().context("the folder's name is not UTF-8")?;
    sqlx::query("VACUUM INTO ?").bind(path).execute(&mut connection).await?;
    connection.close().await?;

    draft.as_file().sync_all()?;
    draft.persist_noclobber(&copy)?;
    if cfg!(unix) {
        File::open(destination)?.sync_all()?;
    }
    Ok(copy)
}
