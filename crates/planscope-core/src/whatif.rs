//! What other indexes would do to a workload, as reports render it.

use serde::Serialize;

/// How indexes were tried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// SQLite's planner was given the schema and statistics alone.
    SchemaCopy,
    /// They were really built, in a temporary copy of the database.
    Clone,
    /// PostgreSQL's planner was told of them by HypoPG.
    Hypopg,
    /// They were really built, in a transaction that was rolled back.
    RolledBack,
}
