//! One query compared, from its plans to its causes.

use std::borrow::Cow;

use super::changes::{self, Known};
use super::facts::Facts;
use super::view::View;
use super::{Basis, Detail, KeepPlans, Options, Pair, QueryComparison, Similarity, TimeChange, Timing, Verdict};
use super::{align, causes, structure, verdict, warnings};
use crate::run::{RunError, StoredPlan};
use crate::{Node, Plan};

/// Compares a query that one run may lack, or may have failed in. Its plans are built only for as long as this takes.
pub(super) fn in_runs(facts: Pair<Option<Facts>>, options: &Options) -> Result<QueryComparison, RunError> {
    let queries = facts.map(|facts| facts.map(|facts| facts.query));
    let load = if options.keep_plans == KeepPlans::None { StoredPlan::load_tree } else { StoredPlan::load };
    let plans = queries.map(|query| query.and_then(|query| query.plan.as_ref()).map(load).transpose());
    let plans = Pair { before: plans.before?, after: plans.after? };
    let (mut compared, pairs) = match (verdict::without_plans(queries), plans.as_ref().map(Option::as_deref).both()) {
        (None, Some(plans)) => by_plans(plans, facts.both(), options),
        (outcome, _) => (outcome.unwrap_or_default(), Vec::new()),
    };
    if let Some(facts) = facts.both() {
        if compared.verdict != Verdict::Failed {
            let times = facts.map(|facts| facts.query.times_ms().collect::<Vec<_>>());
            compared.time = times.as_ref().map(|times| Timing::of(times)).both().or(compared.time);
            compared.time_change = TimeChange::between(times.as_ref().map(Vec::as_slice));
            warnings::of_result(facts, &mut compared);
            warnings::of_time(&mut compared, options);
            plans.before.iter().for_each(|earlier| warnings::of_execution(facts, earlier, &mut compared));
        } else if compared.fails_gate {
            compared.causes = causes::of(facts, None, &compared);
        }
    }
    if let Some(query) = queries.after.or(queries.before) {
        (compared.id, compared.source, compared.calls) = (query.key(), query.source.clone(), query.calls);
    }
    if options.keep_plans.covers(&compared) {
        let sql = queries.map(|query| query.map(|query| query.statement.sql.clone()).unwrap_or_default());
        compared.detail = Some(Box::new(Detail { plans: plans.map(|plan| plan.map(Cow::into_owned)), sql, pairs }));
    }
    Ok(compared)
}

pub(super) fn of_plans(plans: Pair<&Plan>, options: &Options) -> QueryComparison {
    let (mut compared, pairs) = by_plans(plans, None, options);
    if options.keep_plans.covers(&compared) {
        let sql = plans.map(|plan| plan.sql.clone().unwrap_or_default());
        let plans = crate::limits::with_deep_stack(|| plans.map(|plan| Some(plan.clone())));
        compared.detail = Some(Box::new(Detail { plans, sql, pairs }));
    }
    compared
}

/// The comparison, and the nodes that it paired.
fn by_plans(
    plans: Pair<&Plan>,
    facts: Option<Pair<Facts>>,
    options: &Options,
) -> (QueryComparison, Vec<(usize, usize)>) {
    let mut compared = verdict::by_numbers(plans, options);
    compared.time = plans.map(|plan| Timing::of(plan.execution_time_ms.as_slice())).both();
    warnings::of_data(plans, facts, &mut compared);

    // Most queries of most comparisons end here.
    let is_alike = align::are_alike(plans);
    let conduct = plans.map(|plan| plan.nodes().map(conduct));
    if is_alike && compared.verdict == Verdict::Unchanged && conduct.before.eq(conduct.after) {
        let similarity = Similarity::of_alike(plans);
        compared.similarity = Some(similarity);
        return (compared, (0..similarity.operators.after).zip(0..).collect());
    }

    let catalogs = facts.map_or_else(Pair::default, |facts| facts.map(|facts| Some(facts.catalog)));
    let mut views = plans.zip(catalogs).map(|(plan, catalog)| View::new(plan, catalog));
    let known = Known {
        verdict: compared.verdict,
        across_platforms: plans.map(|plan| &plan.platform).differs(),
        same_physical_fingerprint: is_alike || !plans.map(|plan| plan.fingerprints().physical).differs(),
    };
    if known.same_physical_fingerprint
        && plans.before.nodes().map(|node| node.op).eq(plans.after.nodes().map(|node| node.op))
    {
        align::by_position(&mut views);
    } else {
        align::by_meaning(&mut views);
    }
    let views = views.as_ref();
    compared.similarity = Some(Similarity::of(views, known.across_platforms));
    compared.changes = changes::between(views, known);
    if compared.basis == Some(Basis::Structure) && !known.across_platforms {
        compared.verdict = structure::verdict(views, &compared.changes, options);
    }
    let is_unlike =
        known.across_platforms && compared.similarity.is_some_and(|similarity| similarity.structure_mismatches > 0);
    if compared.verdict == Verdict::Unchanged && (!compared.changes.is_empty() || is_unlike) {
        compared.verdict = Verdict::Changed;
    }
    compared.fails_gate = compared.verdict == Verdict::Regressed;
    if let Some(facts) = facts.filter(|_| compared.verdict != Verdict::Unchanged && !known.across_platforms) {
        compared.causes = causes::of(facts, Some(views), &compared);
    }
    (compared, views.before.pairs().collect())
}

/// What a node can do differently within one plan: spill, be pruned while the statement runs, or get no workers.
fn conduct(node: &Node) -> [bool; 3] {
    let actual = node.actual.unwrap_or_default();
    [actual.spilled_bytes.is_some(), actual.loops == Some(0.0), node.workers == Some(0)]
}

impl KeepPlans {
    fn covers(self, query: &QueryComparison) -> bool {
        self == Self::All || (self == Self::Changed && query.verdict != Verdict::Unchanged)
    }
}
