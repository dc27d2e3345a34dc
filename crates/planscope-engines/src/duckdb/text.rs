//! A statement as the text that DuckDB is sent.

use planscope_core::Statement;
use planscope_core::run::Value;

use crate::sql::{self, Marker};
use crate::{Error, Result};

pub struct Text {
    pub sql: String,
    /// Placeholders are left in it.
    pub unbound: bool,
}

impl Text {
    /// Writes values in place of placeholders. DuckDB does the same with bound values before it plans, and a write
    /// can be explained only inside PREPARE, which takes none.
    pub fn of(statement: &Statement) -> Result<Self> {
        if statement.sql.contains('\0') {
            return Err(Error::Statement("the statement holds a NUL character. Remove it".into()));
        }
        let sql = sql::single("duckdb", &statement.sql)?.to_owned();
        let bound = sql::bind("duckdb", &Statement { sql, params: statement.params.clone() }, Marker::Dollar)?;
        let Some(values) = bound.values.filter(|values| !values.is_empty()) else {
            return Ok(Self { sql: bound.sql, unbound: bound.placeholders > 0 });
        };
        let (mut sql, mut copied) = (String::new(), 0);
        for token in sql::tokens("duckdb", &bound.sql)? {
            let number = token.text.strip_prefix('$').and_then(|number| number.parse::<usize>().ok());
            if let Some(value) = number.and_then(|number| values.get(number.checked_sub(1)?)) {
                sql.push_str(&bound.sql[copied..token.start]);
                sql.push_str(&literal(value));
                copied = token.end();
            }
        }
        sql.push_str(&bound.sql[copied..]);
        Ok(Self { sql, unbound: false })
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

pub fn quoted_text(text: &str) -> String {
    Value::Text(text.to_owned()).to_string()
}
