//! The statements that pg_stat_statements has counted. It is only read, and never reset.

use postgres::error::SqlState;

use super::Postgres;
use crate::{Error, Recorded, Result};

const SCHEMA: &str = "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_stat_statements'";

impl Postgres {
    pub(super) fn counted_statements(&mut self) -> Result<Vec<Recorded>> {
        let missing = |step: &str| Error::Refused(format!("{step}, or collect from a statement log with --log"));
        self.in_catalog(|session| {
            let schema = session.connection.text(SCHEMA)?.ok_or_else(|| {
                missing("this database lacks pg_stat_statements. Run `CREATE EXTENSION pg_stat_statements` in it")
            })?;
            // `toplevel` came with version 1.9. A statement inside a function has variables that mean nothing outside.
            let sql = format!(
                "SELECT CASE WHEN queryid IS NOT NULL THEN query END, calls FROM {schema}.pg_stat_statements s
                 WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND calls > 0
                   AND coalesce(to_jsonb(s) -> 'toplevel', 'true') = 'true'
                 ORDER BY calls DESC, query"
            );
            let rows = session.connection.query(&sql, &[]).map_err(|error| match session.connection.last_code {
                Some(SqlState::OBJECT_NOT_IN_PREREQUISITE_STATE) => missing(
                    "pg_stat_statements is not loaded. Add it to shared_preload_libraries and restart the server",
                ),
                _ => error,
            })?;
            Ok(rows
                .iter()
                .map(|row| Recorded { sql: row.get(0), calls: row.get::<_, i64>(1).cast_unsigned() })
                .collect())
        })
    }
}
