//! Why a request failed. `web::problem` turns it into a page or into JSON.

use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is for the user. It is cloned when several requests wait for one computation.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is malformed.
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    TooLarge(String),
    /// The request is well formed, but its text is of no use for what was asked.
    #[error("{0}")]
    Unusable(String),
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
        Error::internal(cause)
    }
}

impl From<Arc<Error>> for Error {
    fn from(shared: Arc<Error>) -> Error {
        Arc::unwrap_or_clone(shared)
    }
}
