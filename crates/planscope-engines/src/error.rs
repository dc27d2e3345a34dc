//! What can go wrong with a database. No message holds a password.

use std::time::Duration;

use planscope_core::ReadError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The database could not be opened. The message names the cause and the next step.
    #[error("{0}")]
    Open(String),
    /// The engine rejected or failed one statement. The session is still usable.
    #[error("{0}")]
    Statement(String),
    /// planscope would not do it. The message says why, and what would allow it.
    #[error("{0}")]
    Refused(String),
    #[error("it ran past the timeout of {0:?}. Raise it with --timeout")]
    Timeout(Duration),
    #[error("interrupted")]
    Interrupted,
    #[error("the connection to the database was lost: {0}. Check that the server is running")]
    Disconnected(String),
    #[error("the engine's plan could not be read: {0}")]
    Plan(#[from] ReadError),
}

impl Error {
    /// Whether there is no point in sending the session another statement.
    pub fn ends_session(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Disconnected(_))
    }
}
