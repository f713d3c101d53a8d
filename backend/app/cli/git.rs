//! The files of machine code and the tests that differ between two commits.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mirscope_input::bundle::Member;

/// Other files, such as a compiler's own source, can hold text that looks like machine code.
const ENDINGS: [&str; 4] = [".mir", ".ll", ".s", ".amdgcn"];

/// One version of a file.
pub struct Blob {
    path: String,
    id: String,
}

/// The old versions and the new ones. A file that was renamed has its new name in both.
pub fn changed_files(range: &str, paths: &[OsString]) -> Result<[Vec<Blob>; 2]> {
    ensure!(range.contains(".."), "--git takes BASE..HEAD or BASE...HEAD, not {range:?}");
    let mut diff = Command::new("git");
    diff.args(["diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--end-of-options", range]);
    let listing = output(diff.arg("--").args(paths))?;
    let listing = String::from_utf8_lossy(&listing);

    let mut sides = [Vec::new(), Vec::new()];
    let mut fields = listing.split('\0');
    while let Some(record) = fields.next().and_then(|field| field.strip_prefix(':')) {
        let words: Vec<_> = record.split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = words[..] else { continue };
        let has_two_paths = status.starts_with(['R', 'C']);
        let path = fields.nth(usize::from(has_two_paths)).unwrap_or_default();
        for (side, (mode, id)) in sides.iter_mut().zip([(old_mode, old_id), (new_mode, new_id)]) {
            let is_file = mode.starts_with("100");
            if is_file && ENDINGS.iter().any(|ending| path.ends_with(ending)) {
                side.push(Blob { path: path.to_owned(), id: id.to_owned() });
            }
        }
    }
    ensure!(
        sides.iter().any(|side| !side.is_empty()),
        "{range} changes no file that ends in {}, so there is nothing to compare",
        ENDINGS.join(", ")
    );
    Ok(sides)
}

impl Blob {
    pub fn read(self) -> Member {
        let bytes = output(Command::new("git").args(["cat-file", "blob", &self.id]));
        let bytes = bytes.map_err(|error| format!("The file cannot be fetched: {error:#}"));
        Member { container: bytes.is_ok().then(String::new), ..Member::new(self.path, bytes) }
    }
}

fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git says: {}", complaint.lines().next().unwrap_or("no"));
    Ok(output.stdout)
}
