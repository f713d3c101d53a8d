//! The data folder, and `mirscope backup`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Outcome, io};
use crate::store;

#[derive(clap::Args)]
pub struct Data {
    /// The folder of the database [default: mirscope in your data folder]
    #[arg(long, env = "MIRSCOPE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Backup {
    /// A new folder, which can then serve as --data, or a file that ends in .db
    #[arg(value_name = "DESTINATION")]
    destination: PathBuf,
    #[command(flatten)]
    data: Data,
}

impl Data {
    pub fn folder(&self) -> Result<PathBuf> {
        let usual = || directories::ProjectDirs::from("", "", "mirscope");
        let folder = self.data.clone().or_else(|| Some(usual()?.data_local_dir().to_owned()));
        folder.context("you have no home folder; say where to keep data with --data")
    }

    /// The option as the user gave it, to follow a command in a message.
    pub fn as_option(&self) -> String {
        self.data.as_ref().map(|it| format!(" --data {}", it.display())).unwrap_or_default()
    }
}

impl Backup {
    pub fn run(self) -> Result<Outcome> {
        let folder = self.data.folder()?;
        let copy = block_on(store::back_up(&folder, &self.destination));
        io::complain(format_args!(
            "Wrote {}. To restore, serve with a --data folder that has only this, as mirscope.db.",
            copy.context("no backup was made")?.display()
        ));
        Ok(Outcome::Success)
    }
}

/// For a command that uses the store and ends.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(work)
}
