//! What a reader should know beside a verdict.

use std::collections::BTreeSet;

use super::causes::{relations, results_differ, statement};
use super::facts::{Facts, TINY_TABLE_ROWS};
use super::{Options, Pair, QueryComparison, TimeChange, Verdict, Violation};
use crate::run::{Relation, RelationKind};
use crate::words::{count, counted, list};
use crate::{Op, Plan};

/// Two runs are made at different moments, and a busy machine alone slows one by less than this factor.
const CLEARLY_SLOWER: f64 = 1.5;

/// A difference in time that nobody would notice, in milliseconds.
const NEGLIGIBLE_MS: f64 = 1.0;

/// Says so if the verdict rests on empty tables or missing statistics.
pub(super) fn of_data(plans: Pair<&Plan>, facts: Option<Pair<Facts>>, compared: &mut QueryComparison) {
    let tables_where = |holds: fn(&Relation) -> bool| {
        facts
            .map(|facts| {
                facts.map(|facts| {
                    facts
                        .relations()
                        .filter(|table| table.kind == RelationKind::Table && holds(table))
                        .map(|table| &*table.name)
                        .collect()
                })
            })
            .unwrap_or_default()
    };
    // One empty partition is no empty table.
    let mut empty: Pair<BTreeSet<&str>> = tables_where(|table| table.rows == Some(0) && table.partition_of.is_none());
    if facts.is_none_or(|facts| facts.after.query.relations.is_empty()) {
        empty = plans.map(costless_tables);
    }
    let unanalyzed =
        tables_where(|table| table.never_analyzed && table.rows.is_none_or(|rows| rows >= TINY_TABLE_ROWS));
    for (tables, [one, several], consequence) in [
        (empty, ["is empty", "are empty"], "so this verdict proves nothing. Load realistic data"),
        (unanalyzed, ["has no statistics", "have no statistics"], "so the planner guessed. Run ANALYZE"),
    ] {
        let names = Vec::from_iter(tables.before.union(&tables.after));
        let when = match tables.as_ref().map(BTreeSet::is_empty) {
            Pair { before: true, after: true } => continue,
            Pair { before: true, .. } => " in the later run",
            Pair { after: true, .. } => " in the earlier run",
            _ => "",
        };
        let state = if names.len() == 1 { one } else { several };
        compared.warnings.push(format!("{} {state}{when}, {consequence}", list(&names)));
        compared.doubtful = true;
    }
}

/// Tables that cost nothing to read in full, so that the planner knows them to be empty. A partition may well be.
fn costless_tables(plan: &Plan) -> BTreeSet<&str> {
    let scans = || plan.nodes().filter(|node| node.op == Op::Scan);
    let all_free = scans().all(|scan| scan.estimate.cost == Some(0.0));
    scans().filter(|_| all_free).filter_map(|scan| scan.table.as_deref()).collect()
}

pub(super) fn of_result(facts: Pair<Facts>, compared: &mut QueryComparison) {
    let has_same_data =
        || relations(facts).all(|tables| !tables.map(|table| (table.rows, &table.definition)).differs());
    let is_one_platform = !facts.map(|facts| &facts.catalog.run.platform).differs();
    if let Some(rows) = facts.map(|facts| facts.query.result.as_ref().map(|result| result.rows as f64)).both()
        && (if is_one_platform { results_differ(facts) } else { rows.differs() })
        && statement(facts).is_none()
        && has_same_data()
    {
        let how = if rows.differs() {
            format!("{} instead of {}", counted(rows.after, "row"), count(rows.before))
        } else {
            "as many rows, with other values".to_owned()
        };
        compared.warnings.push(format!("the result changed ({how}) although the SQL and the tables' sizes did not"));
    }
}

/// Fails a query that can no longer run. A misspelt function, a lost parameter or a new write would pass on its plan alone.
pub(super) fn of_execution(facts: Pair<Facts>, earlier: &Plan, compared: &mut QueryComparison) {
    let Pair { before, after } = facts.map(|facts| facts.query);
    let is_one_platform = !facts.map(|facts| &facts.catalog.run.platform).differs();
    let Some(reason) = after.not_executed.as_ref().filter(|_| is_one_platform) else { return };
    let is_edited = statement(facts).is_some();
    let is_plan_file = before.statement.sql.is_empty() || earlier.sql.is_some() && before.relations.is_empty();
    // An allowed write is executed, and never measured.
    let was_allowed = !is_edited && !before.executions.is_empty() && earlier.work().is_none();
    let how = match &before.not_executed {
        None if !is_plan_file && !was_allowed => "is no longer executed",
        Some(old) if old != reason && is_edited => "is not executed, for a new reason",
        _ => return,
    };
    let message = format!("it {how}: {reason}. If that is meant, accept it as the baseline");
    compared.violations.push(Violation { rule: "baseline", message });
    compared.fails_gate = true;
}

/// Points out where the clock disagrees with the counters, and applies the limit on time if there is one.
pub(super) fn of_time(compared: &mut QueryComparison, options: &Options) {
    let (Some(TimeChange { ratio, low, high }), Some(time)) = (compared.time_change, compared.time) else {
        if options.max_time_increase.is_some() && compared.basis.is_some() {
            compared.warnings.push("its time was not checked: that takes two timed runs on each side".to_owned());
        }
        return;
    };
    let slower = format_args!("takes {ratio:.1} times as long (95% interval {low:.1} to {high:.1})");
    let [speed, least, most] = [ratio, high, low].map(f64::recip);
    let faster = format_args!("is {speed:.1} times as fast (95% interval {least:.1} to {most:.1})");
    if let Some(limit) = options.max_time_increase.filter(|limit| low > 1.0 + limit) {
        let message = format!("it {slower}, and the limit is {:.0}% more", limit * 100.0);
        compared.violations.push(Violation { rule: "max_time_increase", message });
        compared.fails_gate = true;
        return;
    }
    let Some(work) = compared.work.filter(|_| (time.after.median_ms - time.before.median_ms).abs() > NEGLIGIBLE_MS)
    else {
        return;
    };
    let (is_slower, is_faster) = (low > CLEARLY_SLOWER, high < 1.0 / CLEARLY_SLOWER);
    let pages = work.map(|work| work.pages.unwrap_or_default() as f64);
    let moved = format!("pages ({} → {})", count(pages.before), count(pages.after));
    compared.warnings.push(match compared.verdict {
        Verdict::Unchanged | Verdict::Changed if is_slower => {
            format!("it {slower} at about the same work: look for a costlier expression, or a busier machine")
        }
        Verdict::Improved if is_slower => format!("it does less work, yet {slower}"),
        Verdict::Regressed if is_faster => format!("it does more work, yet {faster}"),
        _ if is_faster && pages.after > pages.before * CLEARLY_SLOWER => {
            format!("it touches more {moved}, yet {faster}")
        }
        _ if is_slower && pages.before > pages.after * CLEARLY_SLOWER => {
            format!("it touches fewer {moved}, yet {slower}")
        }
        _ => return,
    });
}
