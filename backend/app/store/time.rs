//! When something was stored.

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// A moment in UTC, written as in RFC 3339.
#[derive(Clone, Copy, JsonSchema, sqlx::Type)]
#[schemars(with = "String", extend("format" = "date-time"))]
#[sqlx(transparent)]
pub struct Time(i64);

impl Time {
    /// Such as "2027-01-02 13:05 UTC".
    pub fn to_minute(self) -> String {
        format!("{:.16} UTC", self.to_string().replace('T', " "))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let moment = UNIX_EPOCH + Duration::from_secs(self.0.unsigned_abs());
        humantime::format_rfc3339_seconds(moment).fmt(formatter)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
