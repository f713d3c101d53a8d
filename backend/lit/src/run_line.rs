//! Finds the RUN lines of a test.

use crate::{Command, Script};

/// One RUN command, with its continuation lines joined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLine {
    /// The line on which it starts.
    pub line: u32,
    pub command: String,
    pub script: Script,
}

/// Of all the commands of a test. A word of them takes some twenty times its size in memory.
const MOST_BYTES: usize = 1 << 20;

/// The RUN commands in the comments of `text`. One that runs nothing stands for any past the limit.
pub fn run_lines(text: &str) -> Vec<RunLine> {
    let mut runs: Vec<(u32, String)> = Vec::new();
    let (mut line, mut counted, mut bytes) = (1, 0, 0);
    let mut is_continued = false;
    for found in memchr::memmem::find_iter(text.as_bytes(), b"RUN:") {
        let before = &text.as_bytes()[counted..found];
        let newlines = memchr::memchr_iter(b'\n', before).count() as u32;
        let leader = &before[memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
        let leader = leader.strip_prefix("\u{feff}".as_bytes()).unwrap_or(leader);
        let starts_line = newlines > 0 || (counted == 0 && runs.is_empty());
        (line, counted) = (line + newlines, found);
        // Test authors switch a line off by writing XUN or NORUN.
        if !starts_line || !leader.iter().all(|byte| b"#;/ \t".contains(byte)) {
            continue;
        }
        let command = text[found + "RUN:".len()..].lines().next().unwrap_or("").trim();
        let piece = command.trim_end_matches('\\').trim_end();
        bytes += "RUN:".len() + piece.len();
        if bytes > MOST_BYTES {
            // Half of a command would mean something else.
            let start = runs.pop_if(|_| is_continued).map_or(line, |(start, _)| start);
            runs.push((start, "RUN lines past the limit of 1 MiB".to_owned()));
            break;
        }
        match runs.last_mut().filter(|_| is_continued) {
            Some((_, command)) => command.extend([" ", piece]),
            None => runs.push((line, piece.to_owned())),
        }
        is_continued = command.ends_with('\\');
    }
    runs.into_iter().map(|(line, command)| RunLine::new(line, command)).collect()
}

impl RunLine {
    pub fn new(line: u32, command: String) -> Self {
        Self { line, script: Script::parse(&command), command }
    }

    /// The command that the test is about: the first llc, or else the first of all.
    pub fn tool(&self) -> &Command {
        self.script.find("llc").unwrap_or(&self.script.commands[0])
    }

    /// The values of one of [`Self::tool`]'s options.
    pub fn values_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.tool().values_of(name)
    }

    /// The passes that `-run-pass` or `-passes` names, in order.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        let lists = self.values_of("run-pass").chain(self.values_of("passes"));
        lists.flat_map(|list| list.split(','))
    }

    /// The architecture, such as `amdgcn`, from `-march` or else `-mtriple`.
    pub fn architecture(&self) -> Option<&str> {
        self.values_of("march")
            .last()
            .or_else(|| self.values_of("mtriple").last()?.split('-').next())
    }

    pub fn cpu(&self) -> Option<&str> {
        self.values_of("mcpu").last()
    }

    /// All `-mattr` features, joined by commas.
    pub fn features(&self) -> String {
        self.values_of("mattr").collect::<Vec<_>>().join(",")
    }

    /// Whether the command is expected to fail.
    pub fn is_negated(&self) -> bool {
        self.tool().is_negated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn continuation_lines_are_joined() {
        let runs = run_lines(
            "# title\n# RUN: llc -mtriple=amdgcn-- \\\n# RUN:   -mcpu gfx90a %s\n; RUN: not llc\n",
        );
        assert_eq!(runs.len(), 2);
        assert_eq!(
            (runs[0].line, runs[0].architecture(), runs[0].cpu()),
            (2, Some("amdgcn"), Some("gfx90a"))
        );
        assert_eq!((runs[1].line, runs[1].is_negated()), (4, true));
    }

    #[test]
    fn lines_that_are_switched_off_do_not_count() {
        assert_eq!(run_lines("# NORUN: llc\n# FIXME-RUN: llc\n# XUN: llc RUN: llc"), []);
    }

    #[test]
    fn options_end_at_the_pipe() {
        let run = &run_lines("# RUN: llc -mattr=+a --mattr='-b' -mcpux=1 %s | llc -mcpu=gfx900")[0];
        assert_eq!((run.features().as_str(), run.cpu()), ("+a,-b", None));
    }
}
