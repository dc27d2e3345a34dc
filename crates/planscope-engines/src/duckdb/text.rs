//! A statement as the text that DuckDB is sent.

use planscope_core::Statement;
use planscope_core::run::Value;

use super::inspect::utility_word;
use crate::Result;
use crate::sql::{self, Marker};

pub struct Text {
    pub sql: String,
    /// Placeholders are left in it.
    pub unbound: bool,
}

impl Text {
    /// Writes values in place of placeholders. DuckDB does the same with bound values before it plans, and a write
    /// can be explained only inside PREPARE, which takes none.
    pub fn of(statement: &Statement) -> Result<Self> {
        let single = Statement { sql: sql::single("duckdb", &statement.sql)?.to_owned(), ..statement.clone() };
        // A definition's `$1` is not ours to fill.
        if single.params.is_empty() && utility_word(&single.sql).is_some() {
            return Ok(Self { sql: single.sql, unbound: false });
        }
        Ok(match sql::inline("duckdb", &single, literal)? {
            Some(sql) => Self { sql, unbound: false },
            None => Self { sql: sql::bind("duckdb", &single, Marker::Dollar)?.sql, unbound: true },
        })
    }
}

/// In brackets, so that it binds as tightly as a placeholder: `-1::text` is no number.
fn literal(value: &Value) -> String {
    match value {
        Value::Blob(bytes) => {
            format!("('{}'::BLOB)", bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
        }
        other => format!("({})", other.to_string().replace('\0', "' || chr(0) || '")),
    }
}
