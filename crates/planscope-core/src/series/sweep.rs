//! An experiment: a workload measured many times, perhaps at several values of one setting.

use serde::Serialize;

use super::track::{Track, appearances};
use crate::compare::{self, Options, Side};
use crate::run::RunError;
use crate::{Query, QueryComparison, Run, Verdict, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Sweep {
    pub platform: String,
    #[serde(skip_serializing_if = "is_default")]
    pub engine_version: Option<String>,
    /// The setting that was varied.
    #[serde(skip_serializing_if = "is_default")]
    pub setting: Option<String>,
    /// Why the sweep stopped early. It holds the iterations that were finished.
    #[serde(skip_serializing_if = "is_default")]
    pub stopped: Option<String>,
    pub queries: Vec<SweptQuery>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SweptQuery {
    pub id: String,
    /// One for each value of the setting, or just one if none was varied.
    pub levels: Vec<Level>,
}

/// A query's iterations at one value of the setting.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Level {
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    /// A point for each iteration.
    pub track: Track,
    /// This value against the one before it, with the times of all iterations and the plans of the last.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<QueryComparison>,
}

impl Sweep {
    /// Puts together each value's runs, one run for each iteration.
    pub fn new(
        setting: Option<String>,
        runs: &[(Option<String>, Vec<Run>)],
        options: &Options,
    ) -> Result<Self, RunError> {
        let first = runs.iter().flat_map(|(_, runs)| runs).next();
        let mut queries: Vec<SweptQuery> = Vec::new();
        let mut previous: Vec<(&Run, Query)> = Vec::new();
        for (value, runs) in runs {
            // Every run is of one workload, so a query has the same position at each value.
            for (at, (id, sides)) in appearances(runs, |side| side.query.key()).into_iter().enumerate() {
                let Some(&(_, Side { run, query })) = sides.last() else { continue };
                let executions = sides.iter().flat_map(|(_, side)| side.query.executions.iter().copied()).collect();
                let whole = Query { executions, ..query.clone() };
                let mut level =
                    Level { value: value.clone(), track: Track::new(id.clone(), &sides, options)?, step: None };
                if let Some(earlier) = previous.get_mut(at) {
                    let before = Side { run: earlier.0, query: &earlier.1 };
                    level.step = Some(compare::queries(Some(before), Some(Side { run, query: &whole }), options)?);
                    *earlier = (run, whole);
                } else {
                    previous.push((run, whole));
                    queries.push(SweptQuery { id, levels: Vec::new() });
                }
                queries[at].levels.push(level);
            }
        }
        let platform = first.map(|run| run.platform.clone()).unwrap_or_default();
        Ok(Self {
            platform,
            engine_version: first.and_then(|run| run.engine_version.clone()),
            setting,
            stopped: None,
            queries,
        })
    }
}

impl Level {
    /// The step from the value before, if there is anything to say about it.
    pub fn notable_step(&self) -> Option<&QueryComparison> {
        self.step.as_ref().filter(|step| step.verdict != Verdict::Unchanged || !step.warnings.is_empty())
    }

    /// Whether the plan is not the one at the value before.
    pub fn has_new_plan(&self) -> bool {
        self.step.as_ref().is_some_and(|step| !step.changes.is_empty())
    }
}
