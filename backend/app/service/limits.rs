//! What the service refuses, and how much memory it keeps.

use crate::error::{Error, Result};

const MIB: u64 = 1 << 20;
const MOST_FILES: usize = 10_000;
const LONGEST_NAME: usize = 1024;

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// The largest upload, in MiB
    #[arg(long = "max-upload-mib", env = "MIRSCOPE_MAX_UPLOAD_MIB", value_name = "MIB")]
    // SQLite stores a value of up to 10^9 bytes.
    #[arg(default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..=900))]
    pub upload_mib: u32,
    /// Memory for keeping results, in MiB
    #[arg(long, env = "MIRSCOPE_CACHE_MIB", value_name = "MIB", default_value_t = 1024)]
    pub cache_mib: u32,
}

impl Limits {
    pub fn upload_bytes(self) -> usize {
        (u64::from(self.upload_mib) * MIB) as usize
    }

    pub fn cache_bytes(self) -> u64 {
        u64::from(self.cache_mib) * MIB
    }

    pub fn check_upload_size(self, bytes: u64) -> Result<()> {
        if bytes > self.upload_bytes() as u64 { Err(self.upload_too_large()) } else { Ok(()) }
    }

    pub fn upload_too_large(self) -> Error {
        Error::TooLarge(format!(
            "An upload may be up to {} MiB. Send less, or start the service with a larger \
             --max-upload-mib.",
            self.upload_mib
        ))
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
