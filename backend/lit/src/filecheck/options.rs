//! FileCheck's command line.

use rustc_hash::FxHashSet;

use super::Error;
use super::directive::is_word_byte;
use crate::Command;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Empty for the default, `CHECK`.
    pub prefixes: Vec<String>,
    /// Empty for the defaults, `COM` and `RUN`.
    pub comment_prefixes: Vec<String>,
    /// The patterns of `--implicit-check-not`.
    pub forbidden: Vec<String>,
    /// What follows each `-D`.
    pub definitions: Vec<String>,
    pub allows_dag_overlap: bool,
    pub allows_empty_output: bool,
    pub allows_unused_prefixes: bool,
    pub ignores_case: bool,
    pub is_whitespace_strict: bool,
    pub matches_full_lines: bool,
    /// Each label forgets the variables whose names do not start with `$`.
    pub scopes_variables: bool,
    /// The file with the checks, which is `%s` in nearly every test.
    pub check_file: Option<String>,
    pub input_file: Option<String>,
}

impl Options {
    pub fn from_command(command: &Command) -> Result<Self, Error> {
        let takes_value = |name: &str| {
            let starts = ["check-prefix", "comment-prefixes", "dump-input", "input-file"];
            name == "implicit-check-not" || starts.iter().any(|start| name.starts_with(start))
        };
        let mut options = Self::default();
        for (name, value) in command.options(takes_value) {
            let text = || value.unwrap_or("").to_owned();
            let list = || value.unwrap_or("").split(',').map(str::to_owned);
            let is_on = !matches!(value, Some("0" | "false" | "False" | "FALSE"));
            match name {
                "" => options.check_file = Some(text()),
                "input-file" => options.input_file = Some(text()),
                "check-prefix" => options.prefixes.push(text()),
                "check-prefixes" => options.prefixes.extend(list()),
                "comment-prefixes" => options.comment_prefixes.extend(list()),
                "implicit-check-not" => options.forbidden.push(text()),
                "allow-deprecated-dag-overlap" => options.allows_dag_overlap = is_on,
                "allow-empty" => options.allows_empty_output = is_on,
                "allow-unused-prefixes" => options.allows_unused_prefixes = is_on,
                "enable-var-scope" => options.scopes_variables = is_on,
                "ignore-case" => options.ignores_case = is_on,
                "match-full-lines" => options.matches_full_lines = is_on,
                "strict-whitespace" => options.is_whitespace_strict = is_on,
                // These change only what FileCheck prints.
                "v" | "vv" | "color" | "dump-input" | "dump-input-context"
                | "dump-input-filter" => {}
                _ => match name.strip_prefix('D') {
                    Some(variable) => options.definitions.push(match value {
                        Some(value) => format!("{variable}={value}"),
                        None => variable.to_owned(),
                    }),
                    None => return Err(Error::new(0, format!("FileCheck has no option -{name}."))),
                },
            }
        }
        Ok(options)
    }

    /// The prefixes in force.
    pub fn check_prefixes(&self) -> Vec<&str> {
        or_default(&self.prefixes, &["CHECK"])
    }

    pub(super) fn comment_prefixes(&self) -> Vec<&str> {
        or_default(&self.comment_prefixes, &["COM", "RUN"])
    }

    pub(super) fn validate_prefixes(&self) -> Result<(), Error> {
        let mut seen = FxHashSet::default();
        for prefix in [self.check_prefixes(), self.comment_prefixes()].concat() {
            let problem = if prefix.is_empty() || !prefix.bytes().all(is_word_byte) {
                "must be made of letters, digits, hyphens and underscores"
            } else if !seen.insert(prefix) {
                "is given twice, counting the comment prefixes"
            } else {
                continue;
            };
            return Err(Error::new(0, format!("The prefix `{prefix}` {problem}.")));
        }
        Ok(())
    }
}

fn or_default<'a>(given: &'a [String], default: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}
