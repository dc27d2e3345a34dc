//! The transaction around everything that is sent. Settings last for that one only, as connection poolers need.

use std::fmt::Write;
use std::time::Duration;

use postgres::error::SqlState;

use super::Postgres;
use crate::sql::escape_string;
use crate::{Error, Result};

/// A reader waits only for DDL, and whoever comes later queues behind it. Most migrations' locks are shorter than this.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// The least that planscope's own catalog queries get, so that a tight `--timeout` fails only the user's statements.
const CATALOG_TIMEOUT: Duration = Duration::from_secs(60);

/// Without it, a statement and its locks outlive a killed planscope until the timeout. Each look is one system call.
const WATCH_CLIENT: &str = "client_connection_check_interval = '1s'";

/// A scan that joins another one midway reads other pages before its LIMIT is met.
pub const OWN_SCANS: &str = "synchronize_seqscans = off";

/// The settings that the guards rest on.
const GUARDS: &[&str] = &[
    "client_encoding",
    "client_min_messages",
    "debug_print_parse",
    "debug_print_plan",
    "debug_print_rewritten",
    "default_transaction_read_only",
    "lock_timeout",
    "statement_timeout",
    "transaction_read_only",
];

impl Postgres {
    /// Tries each of the user's settings, so that a wrong one is named before any query runs.
    pub(super) fn check_settings(&mut self) -> Result<()> {
        // It came with version 14, and a server on Windows refuses it.
        self.watches_client =
            self.version >= 14 && self.connection.batch(&format!("SET LOCAL {WATCH_CLIENT}; SELECT")).is_ok();
        for (key, value) in self.options.settings.clone() {
            if GUARDS.contains(&key.to_ascii_lowercase().as_str()) {
                return Err(Error::Refused(format!(
                    "{key} cannot be set, because planscope's guards depend on it. See --timeout and --allow-writes"
                )));
            }
            // Outside a transaction block, a local setting ends with its statement.
            match self.connection.batch(&set(&key, &value, true)) {
                Err(Error::Statement(_)) if self.connection.last_code == Some(SqlState::UNDEFINED_OBJECT) => {
                    let advice = "`SELECT name FROM pg_settings` lists those that there are";
                    return Err(Error::Open(format!("PostgreSQL has no setting called `{key}`. {advice}")));
                }
                Err(Error::Statement(why)) => return Err(Error::Open(format!("cannot set {key}: {why}"))),
                other => other?,
            }
        }
        Ok(())
    }

    /// Statements that apply the user's settings and the timeouts, for this transaction if `local`.
    pub(super) fn preamble(&mut self, timeout: Option<Duration>, local: bool) -> String {
        self.connection.timeout = timeout;
        let scope = if local { "LOCAL" } else { "SESSION" };
        let mut sql = format!("SET {scope} {OWN_SCANS};");
        sql.extend(self.watches_client.then(|| format!("SET {scope} {WATCH_CLIENT};")));
        sql.extend(self.options.settings.iter().map(|(key, value)| set(key, value, local)));
        sql + &timeouts(scope, timeout)
    }

    /// Statements that open a read-only transaction.
    pub(super) fn begin_reading(&mut self, timeout: Option<Duration>) -> String {
        let begin = if self.in_sandbox { "SAVEPOINT guard; SET TRANSACTION" } else { "BEGIN" };
        format!("{begin} READ ONLY; {}", self.preamble(timeout, true))
    }

    /// Does `job` in a transaction that `begin` opens and that is rolled back.
    pub(super) fn rolled_back<T>(&mut self, begin: &str, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outcome = self.connection.batch(begin).and_then(|()| job(self));
        let rollback = if self.in_sandbox { "ROLLBACK TO guard; RELEASE guard" } else { "ROLLBACK" };
        // An advisory lock outlives a rollback.
        let end = format!("{rollback}; SELECT pg_catalog.pg_advisory_unlock_all()");
        // Straight to the driver, because this must be sent after an interrupt too. A late cancel may hit it once.
        let client = &mut self.connection.client;
        let ended = client.batch_execute(&end).or_else(|_| client.batch_execute(&end));
        let value = outcome?;
        ended.map_err(|error| self.connection.explain(&error))?;
        Ok(value)
    }

    /// Does `job` where the user's statements may run: read only, under the timeouts, and rolled back.
    pub(super) fn guarded<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let begin = self.begin_reading(self.options.timeout);
        self.rolled_back(&begin, job)
    }

    /// Likewise for queries of planscope's own, which the user's settings must not make slow.
    pub(super) fn in_catalog<T>(&mut self, job: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut begin = self.begin_reading(self.options.timeout.map(|limit| limit.max(CATALOG_TIMEOUT)));
        begin.push_str("SET LOCAL jit = off;");
        for switch in ["seqscan", "indexscan", "hashjoin", "nestloop"] {
            _ = write!(begin, "SET LOCAL enable_{switch} = on;");
        }
        self.rolled_back(&begin, job)
    }
}

/// Statements that limit the wait for a lock, and a statement's time. `scope` is `LOCAL` or `SESSION`.
pub fn timeouts(scope: &str, timeout: Option<Duration>) -> String {
    let milliseconds = |limit: Duration| limit.as_millis().clamp(1, i32::MAX as u128);
    let (lock, statement) = (milliseconds(LOCK_TIMEOUT), timeout.map_or(0, milliseconds));
    format!("SET {scope} lock_timeout = {lock}; SET {scope} statement_timeout = {statement};")
}

fn set(key: &str, value: &str, local: bool) -> String {
    // People write a value as they would after SET, where quotes are not part of it.
    let value = value.strip_circumfix('\'', '\'').unwrap_or(value);
    format!("SELECT pg_catalog.set_config({}, {}, {local});", escape_string(key), escape_string(value))
}
