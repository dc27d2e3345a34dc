//! What a run records about one query.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{Statement, StoredPlan};
use crate::is_default;

/// One query in one phase and stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Query {
    pub id: String,
    pub phase: Phase,
    /// Zero outside the throughput phase, whose streams count from one.
    #[serde(skip_serializing_if = "is_default")]
    pub stream: u32,
    pub statement: Statement,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Location>,
    /// How often the application runs it, where the workload says.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<u64>,
    /// The [`key`](super::Relation::key) of each table and view that it uses, through views too.
    #[serde(skip_serializing_if = "is_default")]
    pub relations: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub executions: Vec<Execution>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<ResultSummary>,
    /// Why it was left unexecuted on purpose: it writes, or its placeholders have no values.
    #[serde(skip_serializing_if = "is_default")]
    pub not_executed: Option<String>,
    /// Why it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// Why it has no plan although it did not fail.
    #[serde(skip_serializing_if = "is_default")]
    pub capture_error: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub plan_capture_time_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<super::stored::Written<'static>>"))]
    pub plan: Option<StoredPlan>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    /// One query at a time, which is how every ordinary workload runs.
    #[default]
    Power,
    Throughput,
    Maintenance,
}

/// One timed execution, with every row fetched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Execution {
    pub phase: Phase,
    pub stream: u32,
    /// Counted from one, and from one again after the warm-up.
    pub iteration: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub warmup: bool,
    pub time_ms: f64,
    /// Rows fetched, or changed by a write.
    pub rows: u64,
}

/// What a query returned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ResultSummary {
    pub rows: u64,
    /// A hash of the rows that ignores their order. Absent when they are not expected to repeat.
    #[serde(skip_serializing_if = "is_default")]
    pub digest: Option<String>,
}

/// Where a query is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Location {
    pub file: String,
    pub line: usize,
}

impl Query {
    /// What pairs this query with its twin in another run: its id, and its stream if it has one.
    pub fn key(&self) -> String {
        if self.stream == 0 { self.id.clone() } else { format!("{}#{}", self.id, self.stream) }
    }

    /// Whether a person who typed `id` means this query.
    pub fn answers_to(&self, id: &str) -> bool {
        names_match(&self.id, id)
    }

    /// The times that count, which leaves out the warm-up.
    pub fn times_ms(&self) -> impl Iterator<Item = f64> {
        self.executions.iter().filter(|execution| !execution.warmup).map(|execution| execution.time_ms)
    }

    /// Why the query or its capture failed.
    pub fn failure(&self) -> Option<&str> {
        self.error.as_deref().or(self.capture_error.as_deref())
    }
}

/// Whether two ids are spellings of one, as `5`, `Q5` and `q05` are.
pub fn names_match(one: &str, other: &str) -> bool {
    fn bare(id: &str) -> &str {
        let rest = id.strip_prefix(['q', 'Q']).unwrap_or(id);
        if rest.starts_with(|c: char| c.is_ascii_digit()) { rest.trim_start_matches('0') } else { id }
    }
    bare(one).eq_ignore_ascii_case(bare(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_query_answers_to_its_spellings() {
        let query = Query { id: "q05".into(), ..Query::default() };
        assert!(["5", "Q5", "q05", "05"].iter().all(|id| query.answers_to(id)));
        assert!(!["50", "q", "15", "q5a"].iter().any(|id| query.answers_to(id)));
    }
}
