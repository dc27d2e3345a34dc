//! A benchmark's table: its DDL on each platform, and its rows.

use std::fmt::{Display, Write};
use std::sync::Arc;

#[derive(Clone)]
pub struct Table {
    pub definition: Definition,
    pub data: Data,
}

#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub name: &'static str,
    /// `name TYPE` for each column, separated by a comma and a space.
    pub columns: &'static str,
    /// The primary key's columns. Empty where there is none.
    pub key: &'static str,
    /// Each secondary index's columns.
    pub indexes: &'static [&'static str],
    pub nullable: bool,
}

/// Rows in chunks, each of which can be made alone and on any thread.
#[derive(Clone)]
pub struct Data {
    pub chunks: usize,
    /// The chunk at this index: a line for each row, with `|` between its fields. An empty field is NULL.
    pub chunk: Arc<dyn Fn(usize) -> String + Send + Sync>,
}

impl Definition {
    pub(crate) const fn new(
        name: &'static str,
        columns: &'static str,
        key: &'static str,
        indexes: &'static [&'static str],
    ) -> Self {
        Self { name, columns, key, indexes, nullable: false }
    }

    pub fn create(&self, platform: &str) -> String {
        let column = |column: &str| {
            let (name, kind) = column.trim().split_once(' ').unwrap_or((column, ""));
            let kind = if platform == "sqlite" { sqlite_type(kind) } else { kind };
            format!("{name} {kind}{}", if self.nullable { "" } else { " NOT NULL" })
        };
        let mut parts: Vec<_> = self.columns.split(", ").map(column).collect();
        // SQLite cannot add a key later.
        if platform == "sqlite" && !self.key.is_empty() {
            parts.push(format!("PRIMARY KEY ({})", self.key));
        }
        // Autovacuum would draw new statistics between two runs.
        let options = if platform == "postgresql" { " WITH (autovacuum_enabled = false)" } else { "" };
        format!("CREATE TABLE {} ({}){options}", self.name, parts.join(", "))
    }

    /// The statements that build the key and the indexes, which is quicker once the rows are in. DuckDB gets none: it
    /// joins and filters without them, and would have to build each in memory.
    pub fn create_indexes(&self, platform: &str) -> Vec<String> {
        if platform == "duckdb" {
            return Vec::new();
        }
        let table = self.name;
        let key = (platform != "sqlite" && !self.key.is_empty())
            .then(|| format!("ALTER TABLE {table} ADD PRIMARY KEY ({})", self.key));
        // PostgreSQL's own naming, so that a copy of the table has indexes of the same names.
        let index = |on: &&str| format!("CREATE INDEX {table}_{}_idx ON {table} ({on})", on.replace(", ", "_"));
        key.into_iter().chain(self.indexes.iter().map(index)).collect()
    }
}

/// SQLite would keep a whole DECIMAL as an integer, and then divide it as one.
fn sqlite_type(standard: &str) -> &'static str {
    match standard {
        "INTEGER" | "BIGINT" => "INTEGER",
        decimal if decimal.starts_with("DECIMAL") => "REAL",
        _ => "TEXT",
    }
}

impl Data {
    pub(crate) fn new(chunks: usize, chunk: impl Fn(usize) -> String + Send + Sync + 'static) -> Self {
        Self { chunks, chunk: Arc::new(chunk) }
    }
}

/// Both generators print a row with a `|` after every field.
pub(crate) fn lines(rows: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for row in rows {
        _ = write!(text, "{row}");
        text.pop();
        text.push('\n');
    }
    text
}
