//! The name of a project.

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
