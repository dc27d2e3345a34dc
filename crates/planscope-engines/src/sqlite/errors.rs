//! SQLite's errors in words that name a next step.

use std::path::Path;

use rusqlite::{ErrorCode, ffi};

use crate::{Error, Options};

/// The engine's message, without the SQL that rusqlite adds.
pub fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn explained(error: &rusqlite::Error) -> String {
    let message = message(error);
    let next_step = match error.sqlite_error().map(|error| (error.code, error.extended_code.get())) {
        Some((ErrorCode::DatabaseBusy, _)) => {
            "Another process is writing to it; wait longer with --set busy_timeout=MS"
        }
        Some((ErrorCode::NotADatabase, _)) => "If it is encrypted, decrypt a copy first",
        Some((ErrorCode::DatabaseCorrupt, _)) => "Check it with PRAGMA integrity_check",
        Some((ErrorCode::CannotOpen, _)) => "Check that the file exists and that you may read it",
        Some((ErrorCode::DiskFull, _)) => "Free some space, or point TMPDIR at a larger disk",
        Some((_, ffi::SQLITE_IOERR_WRITE)) => "A file could not be written: check TMPDIR's disk and `ulimit -f`",
        Some((_, ffi::SQLITE_READONLY_ROLLBACK)) => {
            return "a crash left a transaction half written. Open the database once with its application or sqlite3, \
                    which rolls it back"
                .into();
        }
        _ if message.starts_with("no such module") => "Only the application has it, so leave this query out",
        _ => return message,
    };
    format!("{message}. {next_step}")
}

pub fn of_statement(error: &rusqlite::Error, options: &Options) -> Error {
    match (error.sqlite_error_code(), options.timeout) {
        _ if options.interrupt.is_triggered() => Error::Interrupted,
        (Some(ErrorCode::OperationInterrupted), Some(timeout)) => Error::Timeout(timeout),
        _ => Error::Statement(explained(error)),
    }
}

pub fn of_opening(error: &rusqlite::Error, path: &Path) -> Error {
    Error::Open(format!("cannot open {}: {}", path.display(), explained(error)))
}
