//! What other indexes would do to a workload, as reports render it.

use serde::Serialize;

use crate::compare::{Basis, Pair};
use crate::{Comparison, is_default};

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

/// A workload before and after some indexes are created or dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct WhatIf {
    pub method: Method,
    /// The drops first, as they were tried.
    pub indexes: Vec<TriedIndex>,
    pub comparison: Comparison,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TriedIndex {
    pub action: Action,
    #[serde(flatten)]
    pub index: IndexFacts,
    /// The ids of the queries that use it, or that did before it was dropped.
    pub used_by: Vec<String>,
    /// The database's own index that is the same, or that begins with the same keys.
    #[serde(skip_serializing_if = "is_default")]
    pub existing: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Created,
    Dropped,
    /// It was left out, because the database has the same index.
    AlreadyExists,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct IndexFacts {
    pub name: String,
    /// Empty for a dropped index on a table that no query uses.
    #[serde(skip_serializing_if = "is_default")]
    pub table: String,
    /// The statement that creates or drops it.
    pub sql: String,
    /// The statement that then gives it the statistics that it was tried with.
    #[serde(skip_serializing_if = "is_default")]
    pub analyze: Option<String>,
    /// Estimated, unless the method really builds indexes.
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<u64>,
}

/// The indexes that a workload should have.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Advice {
    pub platform: String,
    pub method: Method,
    /// Whether amounts are measured work or estimated cost.
    pub basis: Basis,
    pub candidates_tried: usize,
    /// Over all calls of the queries that have an amount on both sides.
    pub total: Pair<f64>,
    /// In the order in which they were proved, and should be created.
    pub indexes: Vec<AdvisedIndex>,
    /// The database's own indexes that another one can stand in for.
    pub redundant: Vec<SpareIndex>,
    /// Its other indexes that no query would use, on the tables that the workload uses.
    pub unused: Vec<SpareIndex>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AdvisedIndex {
    #[serde(flatten)]
    pub index: IndexFacts,
    /// Its part of the total's fall. A query's saving is shared evenly among the new indexes that it uses.
    pub gain: f64,
    /// The largest saving first.
    pub helps: Vec<Helped>,
}

/// A query that uses an advised index, and is better for the advice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Helped {
    pub id: String,
    /// For one call, without and with all the advised indexes. Absent where only its plan could be judged.
    #[serde(flatten)]
    pub amount: Option<Pair<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpareIndex {
    pub name: String,
    pub table: String,
    pub definition: String,
    /// The index, the database's own or an advised one, whose keys begin with this one's.
    #[serde(skip_serializing_if = "is_default")]
    pub served_by: Option<String>,
}

impl Method {
    /// Whether sizes are real, not estimated.
    pub fn builds(self) -> bool {
        matches!(self, Self::Clone | Self::RolledBack)
    }
}
