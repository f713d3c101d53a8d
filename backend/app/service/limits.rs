//! What the service refuses, and how much it keeps.

use std::time::Duration;

use crate::error::{Error, Result};

const MIB: u64 = 1 << 20;
const MOST_FILES: usize = 10_000;
const LONGEST_NAME: usize = 1024;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The largest upload, in MiB, before and after unpacking
    #[arg(long = "max-upload-mib", env = "MIRSCOPE_MAX_UPLOAD_MIB", value_name = "MIB")]
    #[arg(default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..=i64::from(Limits::MOST_UPLOAD_MIB)))]
    pub upload_mib: u32,
    /// The size at which the database takes no more, in MiB
    #[arg(long = "max-storage-mib", env = "MIRSCOPE_MAX_STORAGE_MIB", value_name = "MIB")]
    #[arg(default_value_t = 102_400)]
    pub storage_mib: u32,
    /// Memory for keeping results, in MiB
    #[arg(long, env = "MIRSCOPE_CACHE_MIB", value_name = "MIB", default_value_t = 1024)]
    pub cache_mib: u32,
    /// Memory for work in flight, in MiB. A job that needs more runs alone
    #[arg(long, env = "MIRSCOPE_WORK_MIB", value_name = "MIB", default_value_t = 768)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    pub work_mib: u32,
    /// How many jobs may wait for a core
    #[arg(long = "max-queue", env = "MIRSCOPE_MAX_QUEUE", value_name = "N", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub queue: u32,
    /// The time that one run of passes gets
    #[arg(long = "max-pass-seconds", env = "MIRSCOPE_MAX_PASS_SECONDS", value_name = "N")]
    #[arg(default_value_t = 120)]
    pub pass_seconds: u32,
    /// How long a client may send nothing, or take nothing
    #[arg(long = "max-silent-seconds", env = "MIRSCOPE_MAX_SILENT_SECONDS", value_name = "N")]
    #[arg(default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    pub silent_seconds: u32,
}

impl Limits {
    /// SQLite stores a value of up to 10^9 bytes.
    pub const MOST_UPLOAD_MIB: u32 = 900;

    pub fn upload_bytes(self) -> usize {
        (u64::from(self.upload_mib) * MIB) as usize
    }

    pub fn cache_bytes(self) -> u64 {
        u64::from(self.cache_mib) * MIB
    }

    pub fn silence(self) -> Duration {
        Duration::from_secs(self.silent_seconds.into())
    }

    pub fn check_upload_size(self, bytes: u64) -> Result<()> {
        if bytes <= self.upload_bytes() as u64 {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "An upload may be up to {} MiB. Send less, or start the service with a larger \
             --max-upload-mib.",
            self.upload_mib
        )))
    }

    pub fn check_file_count(self, count: usize) -> Result<()> {
        match count {
            0 => Err(Error::BadRequest("The upload has no file in it.".into())),
            1..=MOST_FILES => Ok(()),
            _ => Err(Error::TooLarge(format!("An upload may have up to {MOST_FILES} files."))),
        }
    }

    pub fn check_file_name(self, name: &str) -> Result<()> {
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(Error::BadRequest(format!(
                "A file's name must be 1 to {LONGEST_NAME} bytes long, with no control characters."
            )));
        }
        Ok(())
    }
}
