//! The names of projects, commits and branches.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The name of a project, which begins with its first run or token.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(try_from = "String")]
#[schemars(extend("pattern" = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$", "examples" = ["kernels"]))]
#[sqlx(transparent)]
pub struct Project(String);

impl TryFrom<String> for Project {
    type Error = Error;

    fn try_from(name: String) -> Result<Project> {
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
        if is_plain && name.len() <= 100 && name.starts_with(|it: char| it.is_ascii_alphanumeric())
        {
            return Ok(Project(name));
        }
        Err(Error::BadRequest(
            "A project's name has up to 100 letters, digits, dots, dashes and underscores, and \
             starts with a letter or a digit."
                .into(),
        ))
    }
}

impl FromStr for Project {
    type Err = Error;

    fn from_str(name: &str) -> Result<Project> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The name of a commit or a branch.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(try_from = "String")]
#[schemars(extend("minLength" = 1, "maxLength" = 255))]
#[sqlx(transparent)]
pub struct Reference(String);

impl Reference {
    /// The branch of runs that name none.
    pub const NO_BRANCH: Reference = Reference(String::new());

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it may be a commit's hash, or the start of one.
    pub fn is_hash(&self) -> bool {
        self.0.len() >= 7 && self.0.bytes().all(|it| it.is_ascii_hexdigit())
    }

    /// Either hash may be abbreviated.
    pub fn is_same_commit(&self, other: &Reference) -> bool {
        let is_alike = self.0.starts_with(&other.0) || other.0.starts_with(&self.0);
        self == other || is_alike && self.is_hash() && other.is_hash()
    }

    /// A hash as Git abbreviates it, and any other name whole.
    pub fn short(&self) -> &str {
        if self.is_hash() { &self.0[..self.0.len().min(8)] } else { &self.0 }
    }
}

impl TryFrom<String> for Reference {
    type Error = Error;

    fn try_from(name: String) -> Result<Reference> {
        let is_odd = |it: char| it.is_control() || it.is_whitespace();
        if name.is_empty() || name.len() > 255 || name.contains(is_odd) {
            let rule = "The name of a commit or a branch has 1 to 255 bytes, and no spaces.";
            return Err(Error::BadRequest(rule.into()));
        }
        Ok(Reference(name))
    }
}

/// Where a run stands in its project's history.
// The same names serve as options and in queries.
#[derive(Clone, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The commit that was built
    #[arg(long, value_name = "SHA", requires = "project")]
    #[schemars(required, regex(pattern = r"^\S{1,255}$"))]
    pub commit: Option<String>,
    /// Its branch
    #[arg(long, value_name = "NAME", requires = "project")]
    pub branch: Option<String>,
    /// The commit to compare with
    #[arg(long, value_name = "SHA", requires = "project")]
    pub base: Option<String>,
    /// The branch whose latest run to compare with, failing that commit [default: main or master]
    #[arg(long, value_name = "NAME", requires = "project")]
    pub base_branch: Option<String>,
}

/// A [`Place`] that has been checked.
pub struct CheckedPlace {
    pub commit: Reference,
    pub branch: Reference,
    pub base: Option<Reference>,
    pub base_branch: Option<Reference>,
}

impl Place {
    pub fn check(self) -> Result<CheckedPlace> {
        // A CI variable that is not set is empty, and Git's hooks write zeros for no commit.
        let given = |name: Option<String>| {
            let is_none =
                |it: &String| it.is_empty() || it.len() >= 40 && it.bytes().all(|it| it == b'0');
            name.filter(|it| !is_none(it)).map(Reference::try_from).transpose()
        };
        let commit = |name| {
            let lower =
                |it: Reference| if it.is_hash() { Reference(it.0.to_lowercase()) } else { it };
            given(name).map(|it| it.map(lower))
        };
        let missing = || Error::BadRequest("A run needs its commit: --commit or ?commit=.".into());
        Ok(CheckedPlace {
            commit: commit(self.commit)?.ok_or_else(missing)?,
            branch: given(self.branch)?.unwrap_or(Reference::NO_BRANCH),
            base: commit(self.base)?,
            base_branch: given(self.base_branch)?,
        })
    }
}
