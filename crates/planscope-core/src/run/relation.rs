//! The tables and views behind a run's queries.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// A table or view as it was during a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Relation {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<String>,
    pub kind: RelationKind,
    /// The name of the partitioned table at the top of this one's hierarchy.
    #[serde(skip_serializing_if = "is_default")]
    pub partition_of: Option<String>,
    /// A table's columns and constraints, or a view's query.
    pub definition: String,
    #[serde(skip_serializing_if = "is_default")]
    pub indexes: Vec<Index>,
    /// Counted, or estimated where counting would be slow. Zero only if the table really is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub pages: Option<u64>,
    /// The planner wants statistics for this table and has none.
    #[serde(skip_serializing_if = "is_default")]
    pub never_analyzed: bool,
    /// Positive figures that the planner goes by, such as `email.distinct`. Sampling moves them, so compare coarsely.
    #[serde(skip_serializing_if = "is_default")]
    pub statistics: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    #[default]
    Table,
    View,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Index {
    pub name: String,
    /// What is indexed and how, without the index's name, so that a renamed index is recognised.
    pub definition: String,
    #[serde(skip_serializing_if = "is_default")]
    pub unique: bool,
}

impl Relation {
    /// The name by which queries refer to it: `schema.name`, or the bare name.
    pub fn key(&self) -> String {
        self.schema.as_ref().map_or_else(|| self.name.clone(), |schema| format!("{schema}.{}", self.name))
    }
}
