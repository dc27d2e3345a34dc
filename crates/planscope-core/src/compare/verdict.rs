//! Whether a query got worse.

use super::{Basis, Options, Pair, QueryComparison, Verdict, cost};
use crate::{Plan, Query, Work};

/// Added to the work on both sides. It is some microseconds' worth, so that a look-up that finds one more row or
/// crosses one more page is no regression.
const WORK_FLOOR: f64 = 200.0;

/// The outcome for a query that is missing, failed or has no plan on some side. None if there are plans to compare.
pub(super) fn without_plans(queries: Pair<Option<&Query>>) -> Option<QueryComparison> {
    let outcome = |verdict, fails_gate| QueryComparison { verdict, fails_gate, ..QueryComparison::default() };
    let noted = |verdict, note: &str| QueryComparison { warnings: vec![note.to_owned()], ..outcome(verdict, false) };
    let failed =
        |why: &str, is_new| QueryComparison { error: Some(why.to_owned()), ..outcome(Verdict::Failed, is_new) };
    let Pair { before, after } = queries;
    let Some(after) = after else { return Some(outcome(Verdict::Removed, true)) };
    if let Some(why) = after.failure() {
        let failed_already =
            |before: &Query| before.error.is_some() || (before.failure().is_some() && after.error.is_none());
        return Some(failed(why, !before.is_some_and(failed_already)));
    }
    let Some(before) = before else { return Some(outcome(Verdict::Added, false)) };
    Some(match (&before.plan, &after.plan) {
        _ if before.error.is_some() => noted(Verdict::Added, "it failed in the earlier run"),
        (Some(_), Some(_)) => return None,
        (Some(_), None) => failed(after.not_executed.as_deref().unwrap_or("its plan was not captured this time"), true),
        (None, Some(_)) => noted(Verdict::Added, "the earlier run has no plan for it"),
        (None, None) => noted(Verdict::Unchanged, "neither run has a plan for it, so nothing was compared"),
    })
}

/// The verdict by measured work, or else by cost. Without either, it is left to the plans' structure.
pub(super) fn by_numbers(plans: Pair<&Plan>, options: &Options) -> QueryComparison {
    let mut compared = QueryComparison { basis: Some(Basis::Structure), ..QueryComparison::default() };
    if plans.map(|plan| &plan.platform).differs() {
        return compared;
    }
    compared.work = plans.map(Plan::work).both().map(on_equal_terms);
    compared.cost = plans.map(cost::total).both();
    let (basis, floor) = if compared.work.is_some() {
        (Basis::Measured, WORK_FLOOR)
    } else {
        (Basis::Estimated, cost::floor(plans.after))
    };
    if let Some(amounts) = amounts(&compared) {
        compared.basis = Some(basis);
        compared.verdict = by_growth(amounts.map(|amount| amount + floor), options);
    }
    compared
}

pub(super) fn by_growth(amounts: Pair<f64>, options: &Options) -> Verdict {
    let tolerated = 1.0 + options.max_work_increase;
    if amounts.after > amounts.before * tolerated {
        Verdict::Regressed
    } else if amounts.before > amounts.after * tolerated {
        Verdict::Improved
    } else {
        Verdict::Unchanged
    }
}

/// What ranks queries of one verdict: the work added over all calls where calls are known, and else its growth.
pub(super) fn harm(query: &QueryComparison, by_calls: bool) -> f64 {
    let Pair { before, after } = amounts(query).unwrap_or_default();
    if by_calls { (after - before) * query.calls.unwrap_or(1) as f64 } else { (after + 1.0) / (before + 1.0) }
}

fn amounts(query: &QueryComparison) -> Option<Pair<f64>> {
    query.work.map(|work| work.map(|work| work.total as f64)).or(query.cost)
}

/// Leaves pages out if only one side counted them, as when one EXPLAIN was run without BUFFERS.
fn on_equal_terms(work: Pair<Work>) -> Pair<Work> {
    let is_lopsided = work.map(|work| work.pages.is_some()).differs();
    if is_lopsided { work.map(|work| Work::new(None, work.rows, work.cells)) } else { work }
}
