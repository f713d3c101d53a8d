//! Files and the standard streams.

use std::error::Error;
use std::io::{self, BufWriter, ErrorKind, Read, StdoutLock, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use mirscope_input::bundle::Member;

use crate::service::{Limits, NewFile};

/// What to call `path` in reports and messages.
pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !is_standard_input(path) {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file that is not read yet.
pub struct Entry {
    pub path: PathBuf,
    /// The folder that was named, if the file was found in one.
    container: Option<String>,
    /// Why there is nothing to read.
    refusal: Option<String>,
}

/// The file at `path`, or all in and under the folder there, in the order of their names. Hidden
/// files and links within a folder are passed over.
pub fn list(path: &Path) -> Vec<Entry> {
    let entry = |path: &Path, refusal| Entry { path: path.to_owned(), container: None, refusal };
    if is_standard_input(path) || !path.is_dir() {
        return vec![entry(path, None)];
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let entries = walk.filter_map(|found| match found {
        Err(error) => Some(entry(error.path().unwrap_or(path), Some(cannot_open(&error)))),
        Ok(file) => (file.file_type().is_file())
            .then(|| Entry { container: Some(name(path)), ..entry(file.path(), None) }),
    });
    let entries: Vec<_> = entries.collect();
    match entries.is_empty() {
        true => vec![entry(path, Some("The folder has no file in it.".into()))],
        false => entries,
    }
}

/// All that [`list`] finds under each path, for an upload.
pub fn read_to_send(paths: &[PathBuf]) -> anyhow::Result<Vec<NewFile>> {
    let entries: Vec<_> = paths.iter().flat_map(|path| list(path)).collect();
    let bytes: u64 = entries.iter().filter_map(|it| Some(it.path.metadata().ok()?.len())).sum();
    let most_mib = Limits::MOST_UPLOAD_MIB;
    anyhow::ensure!(
        bytes >> 20 <= most_mib.into(),
        "no service takes more than {most_mib} MiB in one upload; send fewer files"
    );
    let read = |entry: Entry| match entry.read() {
        Member { name, bytes: Ok(bytes), .. } => Ok(NewFile { name, bytes: bytes.into() }),
        Member { name, bytes: Err(cause), .. } => anyhow::bail!("{name}: {cause}"),
    };
    entries.into_iter().map(read).collect()
}

impl Entry {
    pub fn read(self) -> Member {
        let open = || read(&self.path).map_err(|error| cannot_open(&error));
        let bytes = self.refusal.map_or_else(open, Err);
        let container = self.container.filter(|_| bytes.is_ok());
        Member { container, ..Member::new(name(&self.path), bytes) }
    }
}

fn cannot_open(error: &dyn Error) -> String {
    format!("The file cannot be opened: {error}.")
}

/// Writes to standard output through a buffer. A reader that has seen enough, as `head` does, is
/// no error.
pub fn print(
    write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn complain(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}
