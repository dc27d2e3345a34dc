//! Loads rows through COPY.

use std::io::Write;

use super::Postgres;
use crate::{Error, Result, Rows};

impl Postgres {
    /// FREEZE spares the first query from marking every page. It needs the table to be new in this transaction.
    pub(super) fn copy(&mut self, table: &str, rows: &Rows) -> Result<()> {
        let copy = format!("COPY {table} FROM STDIN (DELIMITER '|', NULL '', FREEZE)");
        let interrupt = &self.options.interrupt;
        self.connection.call(|client| {
            let mut writer = client.copy_in(&copy)?;
            let sent = rows.in_order(Ok).try_for_each(|chunk| {
                interrupt.check()?;
                writer.write_all(chunk?.as_bytes()).map_err(|error| Error::Disconnected(error.to_string()))
            });
            // Dropping the writer unfinished aborts the COPY.
            if sent.is_ok() {
                writer.finish()?;
            }
            Ok(sent)
        })?
    }
}
