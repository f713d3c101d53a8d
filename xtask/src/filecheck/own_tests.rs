//! Runs FileCheck's own tests with a stand-in that gives each call to both implementations.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use mirscope_lit::{filecheck, run_lines};

use super::{Comparison, judge, parse_options, run_filecheck};
use crate::files;

/// Shell functions for the programs that the tests call.
const PRELUDE: &str = r#"
FileCheck() { "$XTASK" filecheck-stand-in "$LOG" -- "$@"; }
not() { ! "$@"; }
env() { (while [[ $1 == *=* ]]; do export "$1"; shift; done; "$@"); }
"#;

#[derive(clap::Args)]
pub struct StandIn {
    log: PathBuf,
    arguments: Vec<String>,
}

pub(super) fn compare(folder: &Path) -> Result<Vec<Comparison>> {
    let scratch = tempfile::tempdir()?;
    let log = scratch.path().join("log");
    for path in files::under(&folder.canonicalize()?, "txt")? {
        let test = files::read(&path)?;
        let commands: Vec<_> = run_lines(&test).into_iter().map(|run| run.command).collect();
        let script = (commands.join("\n"))
            .replace("%%", "\0")
            .replace("%ProtectFileCheckOutput", "env")
            .replace("%s", &path.display().to_string())
            .replace("%S", &path.parent().unwrap_or(folder).display().to_string())
            .replace("%t", &scratch.path().join("t").display().to_string())
            .replace('\0', "%");
        Command::new("bash")
            .args(["-c", &format!("{PRELUDE}{script}")])
            .envs([("XTASK", &std::env::current_exe()?), ("LOG", &log)])
            .current_dir(scratch.path())
            .stdin(Stdio::null())
            .output()?;
    }
    let log = std::fs::read_to_string(log)?;
    let comparisons = log.lines().map(|line| {
        let (is_passed, difference) = serde_json::from_str(line)?;
        Ok(Comparison { is_passed, difference })
    });
    comparisons.collect()
}

/// Behaves as LLVM's FileCheck, and logs whether ours agrees.
pub fn stand_in(StandIn { log, arguments }: &StandIn) -> Result<()> {
    let mut piped = Vec::new();
    std::io::stdin().read_to_end(&mut piped)?;
    let theirs = run_filecheck(arguments, &piped)?;

    let read = |path: Option<&str>| match path? {
        "-" => Some(String::from_utf8_lossy(&piped).into_owned()),
        path => files::read(Path::new(path)).ok(),
    };
    // A call without both texts is about the command line, and has no verdict to compare.
    if let Ok(options) = parse_options(arguments)
        && let Some(test) = read(options.check_file.as_deref())
        && let Some(output) = read(options.input_file.as_deref().or(Some("-")))
        && !arguments.iter().any(|argument| {
            argument.starts_with("-dump-input=")
                && !["always", "fail", "never"].iter().any(|mode| argument.ends_with(mode))
        })
        && std::env::var_os("FILECHECK_OPTS").is_none()
    {
        let comparison =
            judge(&arguments.join(" "), &theirs, &filecheck::check(&test, &output, &options));
        let line = serde_json::to_string(&(comparison.is_passed, comparison.difference))? + "\n";
        std::fs::File::options().create(true).append(true).open(log)?.write_all(line.as_bytes())?;
    }
    std::io::stdout().write_all(&theirs.stdout)?;
    std::io::stdout().flush()?;
    std::io::stderr().write_all(&theirs.stderr)?;
    std::process::exit(theirs.status.code().unwrap_or(2))
}
