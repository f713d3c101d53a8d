//! Databases as earlier versions left them. Every later version must open their links.
//!
//! `stored/format-N.db` has N migrations. The `.tsv` beside it has each link, and words that its
//! reply must have. A release that adds a migration adds such a pair, and changes none.

use std::path::Path;

use tempfile::TempDir;

use crate::process::{Server, get};

const FOLDER: &str = "backend/app/tests/stored";
const OLDEST: &str = "format-2";

#[test]
fn every_link_of_every_stored_database_opens() {
    let files = std::fs::read_dir(FOLDER).unwrap().map(|it| it.unwrap().file_name());
    let names: Vec<_> =
        files.filter_map(|it| Some(it.to_str()?.strip_suffix(".db")?.to_owned())).collect();
    assert!(names.contains(&OLDEST.to_owned()));
    names.iter().for_each(|name| check(name, copy(name).path()));
}

pub fn oldest() -> TempDir {
    copy(OLDEST)
}

pub fn check_oldest(data: &Path) {
    check(OLDEST, data);
}

fn copy(name: &str) -> TempDir {
    let data = TempDir::new().unwrap();
    std::fs::copy(format!("{FOLDER}/{name}.db"), data.path().join("mirscope.db")).unwrap();
    data
}

fn check(name: &str, data: &Path) {
    let server = Server::start("serve", data);
    for line in std::fs::read_to_string(format!("{FOLDER}/{name}.tsv")).unwrap().lines() {
        let (path, words) = line.split_once('\t').unwrap();
        assert!(get(&format!("{}{path}", server.link)).contains(words), "{name}: {line}");
    }
}
