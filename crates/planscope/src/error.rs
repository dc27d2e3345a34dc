//! Why a job could not be done. Each message names the cause and the next step.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use planscope_engines::{self as engines, without_secrets};

/// What every operation gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. A query that fails, or a gate that does, is a result and no error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written, or holds the wrong thing.
    #[error("{}: {message}", shown(path))]
    File { path: PathBuf, message: String },
    /// What was asked for cannot be done as it was asked.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Engine(#[from] engines::Error),
    #[error(transparent)]
    Read(#[from] planscope_core::ReadError),
    #[error(transparent)]
    Run(#[from] planscope_core::run::RunError),
    #[error(transparent)]
    Report(#[from] planscope_report::Error),
}

/// What is not a file may be a database's URL in the wrong place.
fn shown(path: &Path) -> String {
    let text = path.display().to_string();
    if path.exists() { text } else { without_secrets(&text) }
}

impl Error {
    pub(crate) fn file(path: &Path, message: impl Display) -> Self {
        Self::File { path: path.to_owned(), message: message.to_string() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// For a name that is none of the `known` ones.
    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const SHOWN: usize = 8;
        let known: Vec<_> = known.into_iter().collect();
        let likeness = |known: &&str| strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase());
        // clap's own threshold for "did you mean".
        let nearest =
            known.iter().filter(|known| likeness(known) > 0.7).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let advice = match nearest {
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None if known.len() > SHOWN => format!("Choose from {}, …", known[..SHOWN].join(", ")),
            None if known.is_empty() => "There are none".to_owned(),
            None => format!("Choose from {}", known.join(", ")),
        };
        Self::Usage(format!("there is no {what} `{}`. {advice}", without_secrets(name)))
    }
}

/// Passes on an error that ends the session. Any other is the statement's own, and is left to the caller.
pub(crate) fn survivable<T>(result: engines::Result<T>) -> engines::Result<engines::Result<T>> {
    match result {
        Err(error) if error.ends_session() => Err(error),
        result => Ok(result),
    }
}

/// Puts the engine's rejection of a statement into a message of ours. Any other error speaks for itself.
pub(crate) fn rejected(error: engines::Error, message: impl FnOnce(String) -> String) -> Error {
    match error {
        engines::Error::Statement(cause) => Error::Usage(message(cause)),
        other => other.into(),
    }
}

/// Names the file that an error is about.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::file(path, error))
    }
}
