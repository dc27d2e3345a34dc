//! Compares plans by meaning and judges them by the work done.

mod align;
mod causes;
mod changes;
mod cost;
mod facts;
mod partitions;
mod query;
mod result;
mod similarity;
mod structure;
mod time;
mod verdict;
mod view;
mod warnings;

use std::collections::{HashMap, VecDeque};

use rayon::prelude::*;

pub use causes::differences;
pub use result::*;

use self::facts::{Catalog, Facts};
use crate::limits::with_deep_stack;
use crate::run::RunError;
use crate::words::count;
use crate::{Plan, Query, Run};

/// Queries that are compared sooner than threads start.
const FEW_QUERIES: usize = 8;

/// How strict a comparison is, and how much of it is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The growth in work, as a fraction, past which a query has regressed.
    pub max_work_increase: f64,
    /// The growth in time, as a fraction, past which a query fails the gate. Time never fails it otherwise.
    pub max_time_increase: Option<f64>,
    pub keep_plans: KeepPlans,
}

/// Which queries get their [`Detail`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeepPlans {
    #[default]
    None,
    Changed,
    All,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_work_increase: 0.3, max_time_increase: None, keep_plans: KeepPlans::None }
    }
}

/// A query with the run that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    pub run: &'a Run,
    pub query: &'a Query,
}

/// Compares every query of two runs.
pub fn runs(before: &Run, after: &Run, options: &Options) -> Result<Comparison, RunError> {
    let runs = Pair { before, after };
    let catalogs = runs.map(Catalog::new);
    let compare = |queries: &Pair<Option<&Query>>| {
        let facts = queries.zip(catalogs.as_ref()).map(|(query, catalog)| Some(Facts { catalog, query: query? }));
        with_deep_stack(|| query::in_runs(facts, options))
    };
    let twins = twins(runs);
    let compared = if twins.len() <= FEW_QUERIES {
        twins.iter().map(compare).collect::<Result<_, _>>()?
    } else {
        twins.par_iter().map(compare).collect::<Result<_, _>>()?
    };
    let mut comparison = Comparison::new(runs.map(|run| run.platform.clone()), compared);
    for (which, run) in [("earlier", before), ("later", after)] {
        if let Some(reason) = &run.stopped {
            comparison.warnings.push(format!("the {which} run stopped early and may lack queries: {reason}"));
        }
    }
    if before.redaction != after.redaction && !before.queries.is_empty() && !after.queries.is_empty() {
        let advice = "Redact both with the same key and options";
        comparison.warnings.push(format!("the runs were not redacted alike, so equal values differ. {advice}"));
    }
    Ok(comparison)
}

/// Compares one query across two runs. A side that is absent makes it added or removed.
pub fn queries(before: Option<Side>, after: Option<Side>, options: &Options) -> Result<QueryComparison, RunError> {
    let sides = Pair { before, after }.map(|side| side.map(|side| (Catalog::new(side.run), side.query)));
    let facts = sides.as_ref().map(|side| side.as_ref().map(|(catalog, query)| Facts { catalog, query }));
    with_deep_stack(|| query::in_runs(facts, options))
}

/// Compares two plans about which nothing else is known.
pub fn plans(before: &Plan, after: &Plan, options: &Options) -> QueryComparison {
    query::of_plans(Pair { before, after }, options)
}

/// Each query with its twin in the other run: those of the later run in their order, then those that it lacks.
fn twins<'a>(runs: Pair<&'a Run>) -> Vec<Pair<Option<&'a Query>>> {
    let mut earlier: Vec<_> = runs.before.queries.iter().map(Some).collect();
    let mut by_key: HashMap<_, VecDeque<_>> = HashMap::with_capacity(earlier.len());
    for (at, query) in runs.before.queries.iter().enumerate() {
        by_key.entry(query.key()).or_default().push_back(at);
    }
    let with_twin = |query: &'a Query| Pair {
        before: by_key.get_mut(&query.key()).and_then(VecDeque::pop_front).and_then(|at| earlier[at].take()),
        after: Some(query),
    };
    let mut twins: Vec<_> = runs.after.queries.iter().map(with_twin).collect();
    twins.extend(earlier.into_iter().flatten().map(|query| Pair { before: Some(query), after: None }));
    twins
}

impl Comparison {
    /// Ranks the queries, worst first, and counts their verdicts.
    pub fn new(platform: Pair<String>, mut queries: Vec<QueryComparison>) -> Self {
        let by_calls = queries.iter().any(|query| query.calls.is_some());
        let harm = |query: &QueryComparison| match query.verdict {
            Verdict::Regressed | Verdict::Changed | Verdict::Improved => verdict::harm(query, by_calls),
            _ => 0.0,
        };
        let class = |query: &QueryComparison| (!query.fails_gate, query.verdict);
        queries.sort_by(|a, b| class(a).cmp(&class(b)).then_with(|| harm(b).total_cmp(&harm(a))));

        let judged = |verdict| queries.iter().filter(|query| query.verdict == verdict).count();
        let mut warnings = Vec::new();
        if platform.differs() && !platform.before.is_empty() && !platform.after.is_empty() {
            warnings.push(format!(
                "{} and {} count work differently, so plans are compared by structure and none is called better or worse",
                platform.before, platform.after
            ));
        }
        let doubtful = queries.iter().filter(|query| query.doubtful).count();
        if doubtful > 0 {
            warnings.push(format!(
                "{} of {} verdicts rest on empty tables or missing statistics, and prove little. Load realistic data \
                 and run ANALYZE",
                count(doubtful as f64),
                count(queries.len() as f64)
            ));
        }
        let summary = Summary {
            platform,
            total: queries.len(),
            regressed: judged(Verdict::Regressed),
            improved: judged(Verdict::Improved),
            changed: judged(Verdict::Changed),
            unchanged: judged(Verdict::Unchanged),
            added: judged(Verdict::Added),
            removed: judged(Verdict::Removed),
            failed: judged(Verdict::Failed),
            failing: queries.iter().filter(|query| query.fails_gate).count(),
        };
        Self { summary, warnings, queries }
    }
}
