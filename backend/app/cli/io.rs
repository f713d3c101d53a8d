//! Files and the standard streams.

use std::io::{self, BufWriter, ErrorKind, Read, StdoutLock, Write};
use std::path::Path;

use anyhow::Context;
use mirscope_input::bundle::{self, Member};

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

/// The file at `path`, or all in and under the folder there, in the order of their names. Hidden
/// files and links within a folder are passed over.
pub fn read_all(path: &Path) -> Vec<Member> {
    let member = |path: &Path, bytes: io::Result<_>| {
        Member::new(
            name(path),
            bytes.map_err(|error| format!("The file cannot be opened: {error}.")),
        )
    };
    if is_standard_input(path) || !path.is_dir() {
        return vec![member(path, read(path))];
    }
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries =
        walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown);
    let limits = bundle::Limits::default();
    let (mut members, mut bytes) = (Vec::new(), 0);
    for entry in entries {
        match entry {
            Err(error) => {
                let unread = error.path().unwrap_or(path).to_owned();
                members.push(member(&unread, Err(error.into())));
            }
            Ok(entry) if entry.file_type().is_file() => {
                bytes += entry.metadata().map_or(0, |metadata| metadata.len());
                if members.len() == limits.entries || bytes > limits.bytes {
                    let (files, mib) = (limits.entries, limits.bytes >> 20);
                    let cause = format!(
                        "A folder may have up to {files} files and {mib} MiB. Name the files."
                    );
                    return vec![Member::new(name(path), Err(cause))];
                }
                let file = member(entry.path(), read(entry.path()));
                let container = file.bytes.is_ok().then(|| name(path));
                members.push(Member { container, ..file });
            }
            Ok(_) => {}
        }
    }
    if members.is_empty() {
        members.push(Member::new(name(path), Err("The folder has no file in it.".into())));
    }
    members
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
