//! Compares plans by meaning and judges them by the work done.

mod result;
mod time;
mod verdict;

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use rayon::prelude::*;

pub use result::*;

use crate::limits::with_deep_stack;
use crate::run::{RunError, StoredPlan};
use crate::words::count;
use crate::{Plan, Query, Run};

/// Queries that one thread takes at a time. Setting up a deep stack costs as much as comparing a small plan.
const BATCH: usize = 32;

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
    let compare_batch = |batch: &[Pair<Option<Side>>]| -> Result<Vec<_>, RunError> {
        with_deep_stack(|| batch.iter().map(|sides| queries(sides.before, sides.after, options)).collect())
    };
    let twins = twins(before, after);
    let compared = if twins.len() <= BATCH {
        compare_batch(&twins)?
    } else {
        twins.par_chunks(BATCH).map(compare_batch).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
    };
    let runs = Pair { before, after };
    let mut comparison = Comparison::new(runs.map(|run| run.platform.clone()), compared);
    for (which, run) in runs.named() {
        if let Some(reason) = &run.stopped {
            comparison.warnings.push(format!("the {which} run stopped early and may lack queries: {reason}"));
        }
    }
    Ok(comparison)
}

/// Compares one query across two runs. A side that is absent makes it added or removed.
pub fn queries(before: Option<Side>, after: Option<Side>, options: &Options) -> Result<QueryComparison, RunError> {
    with_deep_stack(|| {
        let sides = Pair { before, after };
        let plans = sides.map(|side| side.and_then(|side| side.query.plan.as_ref()).map(StoredPlan::load).transpose());
        let plans = Pair { before: plans.before?, after: plans.after? };
        let (mut compared, pairs) = match (verdict::without_plans(sides), plans.as_ref().map(Option::as_deref).both()) {
            (None, Some(plans)) => compare_plans(plans, sides.both(), options),
            (outcome, _) => (outcome.unwrap_or_default(), Vec::new()),
        };
        if let Some(sides) = sides.both() {
            let times = sides.map(|side| side.query.times_ms().collect::<Vec<_>>());
            compared.time = times.as_ref().map(|times| Timing::of(times)).both().or(compared.time);
            compared.time_change = TimeChange::between(times.as_ref().map(Vec::as_slice));
        }
        if let Some(Side { query, .. }) = after.or(before) {
            (compared.id, compared.source, compared.calls) = (query.key(), query.source.clone(), query.calls);
        }
        if options.keep_plans.covers(&compared) {
            let sql = sides.map(|side| side.map(|side| side.query.statement.sql.clone()).unwrap_or_default());
            compared.detail = Some(Box::new(Detail { plans: plans.map(|plan| plan.map(Cow::into_owned)), sql, pairs }));
        }
        Ok(compared)
    })
}

/// Compares two plans about which nothing else is known.
pub fn plans(before: &Plan, after: &Plan, options: &Options) -> QueryComparison {
    let plans = Pair { before, after };
    let (mut compared, pairs) = compare_plans(plans, None, options);
    if options.keep_plans.covers(&compared) {
        let sql = plans.map(|plan| plan.sql.clone().unwrap_or_default());
        let plans = with_deep_stack(|| plans.map(|plan| Some(plan.clone())));
        compared.detail = Some(Box::new(Detail { plans, sql, pairs }));
    }
    compared
}

/// The comparison, and the nodes that it paired.
fn compare_plans(
    plans: Pair<&Plan>,
    _sides: Option<Pair<Side>>,
    options: &Options,
) -> (QueryComparison, Vec<(usize, usize)>) {
    let mut compared = verdict::by_numbers(plans, options);
    if compared.verdict == Verdict::Unchanged && plans.map(|plan| plan.fingerprints().physical).differs() {
        compared.verdict = Verdict::Changed;
    }
    compared.fails_gate = compared.verdict == Verdict::Regressed;
    compared.time = plans.map(|plan| Timing::of(plan.execution_time_ms.as_slice())).both();
    (compared, Vec::new())
}

/// Each query with its twin in the other run: those of the later run in their order, then those that it lacks.
fn twins<'a>(before: &'a Run, after: &'a Run) -> Vec<Pair<Option<Side<'a>>>> {
    let mut earlier: Vec<_> = before.queries.iter().map(|query| Some(Side { run: before, query })).collect();
    let mut by_key: HashMap<_, VecDeque<_>> = HashMap::with_capacity(earlier.len());
    for (at, query) in before.queries.iter().enumerate() {
        by_key.entry(query.key()).or_default().push_back(at);
    }
    let with_twin = |query: &'a Query| Pair {
        before: by_key.get_mut(&query.key()).and_then(VecDeque::pop_front).and_then(|at| earlier[at].take()),
        after: Some(Side { run: after, query }),
    };
    let mut twins: Vec<_> = after.queries.iter().map(with_twin).collect();
    twins.extend(earlier.into_iter().flatten().map(|side| Pair { before: Some(side), after: None }));
    twins
}

impl KeepPlans {
    fn covers(self, query: &QueryComparison) -> bool {
        self == Self::All || (self == Self::Changed && query.verdict != Verdict::Unchanged)
    }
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
