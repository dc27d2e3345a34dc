//! A workload's executions and plans, with what a comparison needs to name a cause.

mod baseline;
mod benchbox;
mod file;
mod outline;
mod query;
mod relation;
#[cfg(test)]
mod schemas;
mod statement;
mod stored;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use file::{FORMAT_VERSION, RunError};
pub use outline::Fetch;
pub use query::{Execution, Location, Phase, Query, ResultSummary, names_match};
pub use relation::{Index, Relation, RelationKind};
pub use statement::{Param, Statement, Value};
pub use stored::StoredPlan;

use crate::{Plan, is_default};

/// One run of a workload. Plan files and baselines become runs too, so there is one thing to compare.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Run {
    pub platform: String,
    #[serde(skip_serializing_if = "is_default")]
    pub engine_version: Option<String>,
    /// The database, without its password.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// When the run began, in RFC 3339 and UTC.
    #[serde(skip_serializing_if = "is_default")]
    pub started_at: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub planscope_version: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub benchmark: Option<BenchmarkRecord>,
    #[serde(skip_serializing_if = "is_default")]
    pub procedure: Option<Procedure>,
    /// Why the run stopped early. It holds what was measured until then.
    #[serde(skip_serializing_if = "is_default")]
    pub stopped: Option<String>,
    /// Present in a redacted run, and equal in two whose stand-ins agree.
    #[serde(skip_serializing_if = "is_default")]
    pub redaction: Option<String>,
    /// The engine's settings that can change a plan or its work.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: BTreeMap<String, String>,
    /// The tables and views that the queries use.
    #[serde(skip_serializing_if = "is_default")]
    pub relations: Vec<Relation>,
    pub queries: Vec<Query>,
}

/// The generated data that a run used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BenchmarkRecord {
    pub name: String,
    pub scale: f64,
    /// What drew the queries' parameters; absent for the validation parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
}

/// How a run was made, so that it can be repeated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Procedure {
    pub warmup: u32,
    pub iterations: u32,
    pub analyze_plans: bool,
    /// The settings that were asked for, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub set: Vec<(String, String)>,
}

impl Run {
    /// A run that holds nothing but these plans, each under its id.
    pub fn of_plans(plans: impl IntoIterator<Item = (String, Plan)>) -> Self {
        let mut run = Self::default();
        for (id, plan) in plans {
            run.platform.clone_from(&plan.platform);
            let statement = Statement::new(plan.sql.clone().unwrap_or_default());
            run.queries.push(Query { id, statement, plan: Some(plan.into()), ..Query::default() });
        }
        run
    }

    /// Takes in the tables that the queries use, and tells each captured plan how many rows their pages hold.
    pub fn set_relations(&mut self, relations: Vec<Relation>) {
        let sizes: BTreeMap<_, _> = relations.iter().filter_map(|it| Some((it.key(), (it.rows?, it.pages?)))).collect();
        for query in &mut self.queries {
            let used = query.relations.iter().filter_map(|key| sizes.get(key));
            let (rows, pages) = used.fold((0, 0), |(rows, pages), size| (rows + size.0, pages + size.1));
            if let Some(plan) = query.plan.as_mut().and_then(StoredPlan::captured_mut) {
                plan.rows_per_page = (pages > 0).then(|| (rows as f64 / pages as f64 * 10.0).round() / 10.0);
            }
        }
        self.relations = relations;
    }

    /// The queries that `id` names, one for each phase and stream. An exact match hides looser ones.
    pub fn find(&self, id: &str) -> Vec<&Query> {
        let exact: Vec<_> = self.queries.iter().filter(|query| query.id == id).collect();
        if exact.is_empty() { self.queries.iter().filter(|query| query.answers_to(id)).collect() } else { exact }
    }
}
