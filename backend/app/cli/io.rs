//! Files and the standard streams.

use std::io::{self, BufWriter, ErrorKind, Read, StdoutLock, Write};
use std::path::Path;

use anyhow::Context;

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
