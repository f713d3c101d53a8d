//! Why a request failed. `web::problem` turns it into a page or into JSON.

use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is for the user. It is cloned when several requests wait for one computation.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is malformed.
    #[error("{0}")]
    BadRequest(String),
    /// It needs a token, and has no valid one.
    #[error("{0}")]
    Unauthorized(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("The client sent nothing for {seconds} seconds. Send the request again.")]
    Stalled { seconds: u32 },
    #[error("This link has ended: its upload was deleted, or has expired.")]
    Gone,
    #[error("{0}")]
    TooLarge(String),
    /// The request is well formed, but its text is of no use for what was asked.
    #[error("{0}")]
    Unusable(String),
    #[error(
        "A client may write or compute {per_minute} times a minute (--rate-limit). Try again in \
         {wait_seconds} s."
    )]
    TooOften { per_minute: u32, wait_seconds: u64 },
    /// The same request may well succeed a little later.
    #[error("{0} Try again in a moment.")]
    Busy(String),
    /// There is no room to store more.
    #[error("{0} Nothing was stored, and what was stored before is safe.")]
    Full(String),
    /// Our fault. The cause goes to the log, never to the client.
    #[error("{0:#}")]
    Internal(Arc<anyhow::Error>),
}

impl Error {
    pub fn internal(cause: impl Into<anyhow::Error>) -> Error {
        Error::Internal(Arc::new(cause.into()))
    }
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Error {
        // SQLite's result codes, whose low byte is the kind.
        const BUSY: u32 = 5;
        const FULL: u32 = 13;
        const WRITE_FAILED: u32 = 778;
        const CANNOT_GROW_LOG_INDEX: u32 = 4874;
        const PARENT_ROW_MISSING: u32 = 787;
        let code = cause.as_database_error().and_then(|it| it.code()?.parse::<u32>().ok());
        match (code, &cause) {
            (Some(code), _) if code & 0xff == BUSY => {
                Error::Busy("Another program has locked the service's database.".into())
            }
            (_, sqlx::Error::PoolTimedOut) => Error::Busy("The service's database is busy.".into()),
            (Some(FULL | WRITE_FAILED | CANNOT_GROW_LOG_INDEX), _) => {
                Error::Full("The service's disk is full, or cannot be written to.".into())
            }
            // The input was deleted while we worked on it.
            (Some(PARENT_ROW_MISSING), _) => Error::Gone,
            _ => Error::internal(cause),
        }
    }
}

impl From<Arc<Error>> for Error {
    fn from(shared: Arc<Error>) -> Error {
        Arc::unwrap_or_clone(shared)
    }
}
