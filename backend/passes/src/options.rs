//! What passes need to know besides the function.

use std::fmt;
use std::str::FromStr;

use mirscope_amdgpu::Subtarget;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Interrupt;
use crate::regalloc::Limits;

#[derive(Clone, Debug)]
pub struct Options {
    pub subtarget: Subtarget,
    /// Picks among behaviours that changed between releases.
    pub release: Release,
    /// What `regalloc` may use.
    pub limits: Limits,
    pub interrupt: Interrupt,
}

impl Options {
    /// With the behaviour of LLVM 22.
    pub fn new(subtarget: Subtarget) -> Self {
        Self {
            subtarget,
            release: Release::LATEST,
            limits: Limits::default(),
            interrupt: Interrupt::default(),
        }
    }
}

/// A major release of LLVM, from 12 to 22.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "u32")]
#[schemars(extend("minimum" = Release::OLDEST, "maximum" = Release::LATEST))]
pub struct Release(u32);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("give an LLVM release from {} to {}", Release::OLDEST, Release::LATEST)]
pub struct UnknownRelease;

impl Release {
    pub const OLDEST: Self = Self(12);
    pub const LATEST: Self = Self(22);

    pub fn number(self) -> u32 {
        self.0
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::LATEST
    }
}

impl TryFrom<u32> for Release {
    type Error = UnknownRelease;

    fn try_from(number: u32) -> Result<Self, UnknownRelease> {
        let release = Self(number);
        (Self::OLDEST..=Self::LATEST).contains(&release).then_some(release).ok_or(UnknownRelease)
    }
}

impl FromStr for Release {
    type Err = UnknownRelease;

    fn from_str(text: &str) -> Result<Self, UnknownRelease> {
        text.parse::<u32>().map_err(|_| UnknownRelease)?.try_into()
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
