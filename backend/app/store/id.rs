//! The ids in links.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sqlx::types::Uuid;

use crate::error::{Error, Result};

/// 128 random bits, written as 32 hexadecimal digits. Knowing one is the permission to read what
/// it names.
// It has no `Debug` by which it could slip into a log. `Uuid` only holds the bits: none of them is
// spent on a version.
#[derive(Clone, Copy, PartialEq, Eq, Hash, JsonSchema, sqlx::Type)]
#[schemars(with = "String", extend("pattern" = "^[0-9a-f]{32}$"))]
#[sqlx(transparent)]
pub struct Id(Uuid);

impl Id {
    pub(super) fn random() -> Result<Id> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        Ok(Id(Uuid::from_bytes(bytes)))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.simple().fmt(formatter)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Id> {
        Uuid::try_parse(text).map(Id).map_err(|_| {
            Error::NotFound("An id has 32 hexadecimal digits. Was the link cut short?".into())
        })
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
