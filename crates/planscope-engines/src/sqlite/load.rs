//! Loads rows through one prepared INSERT.

use super::database::Database;
use crate::bulk::fields;
use crate::{Result, Rows};

impl Database {
    /// Every field is bound as text, which the column's affinity converts.
    pub fn load(&self, table: &str, rows: &Rows) -> Result<()> {
        let columns = self.checked(self.connection.prepare(&format!("SELECT * FROM {table}")))?.column_count();
        let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(", "));
        let mut insert = self.checked(self.connection.prepare(&insert))?;
        for chunk in rows.in_order(Ok) {
            self.options.interrupt.check()?;
            for line in chunk?.lines() {
                self.checked(insert.execute(rusqlite::params_from_iter(fields(line))))?;
            }
        }
        Ok(())
    }
}
