//! What a team demands of its queries, beyond not getting worse.

use planscope_core::compare::Violation;
use planscope_core::plan::Access;
use planscope_core::{Node, Op, Plan, Query, QueryComparison, Run, Verdict};
use planscope_engines::sql;
use serde::Deserialize;

use super::config::one_or_many;
use crate::compare::Increase;

/// A rule that is absent is inherited, or else off.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The growth in work past which a query has regressed.
    pub max_work_increase: Option<Increase>,
    pub max_pages: Option<u64>,
    pub max_work: Option<u64>,
    /// The most rows that a table may have and still be scanned in full.
    pub max_scan_rows: Option<u64>,
    /// Indexes that the plan must use, all of them.
    #[serde(deserialize_with = "one_or_many")]
    pub require_index: Option<Vec<String>>,
    pub fail_on_plan_change: Option<bool>,
}

impl Rules {
    /// These rules, with `general` for those that are absent.
    pub fn or(self, general: &Self) -> Self {
        Self {
            max_work_increase: self.max_work_increase.or(general.max_work_increase),
            max_pages: self.max_pages.or(general.max_pages),
            max_work: self.max_work.or(general.max_work),
            max_scan_rows: self.max_scan_rows.or(general.max_scan_rows),
            require_index: self.require_index.or_else(|| general.require_index.clone()),
            fail_on_plan_change: self.fail_on_plan_change.or(general.fail_on_plan_change),
        }
    }

    /// Adds to `judged` each rule that the query breaks.
    pub(super) fn apply(&self, run: &Run, query: &Query, plan: &Plan, judged: &mut QueryComparison) {
        let mut broken = |rule, message| judged.violations.push(Violation { rule, message });
        let work = plan.work();
        for (rule, what, ceiling, counted) in [
            ("max_pages", "pages", self.max_pages, work.and_then(|work| work.pages)),
            ("max_work", "units of work", self.max_work, work.map(|work| work.total)),
        ] {
            match (ceiling, counted) {
                (Some(ceiling), Some(counted)) if counted > ceiling => {
                    broken(rule, format!("it takes {counted} {what}, over the ceiling of {ceiling}"));
                }
                (Some(_), None) => judged.warnings.push(format!("{rule} cannot be checked: no {what} were counted")),
                _ => {}
            }
        }
        if let Some(ceiling) = self.max_scan_rows {
            let scans = plan.nodes().filter(|node| node.op == Op::Scan && node.access != Some(Access::Search));
            let mut large: Vec<_> = scans
                .filter(|scan| !stops_early(scan, plan, query, ceiling))
                .filter_map(|scan| Some((scan.table.as_ref()?, table_rows(scan, run, query)?)))
                .filter(|(_, rows)| *rows > ceiling)
                .collect();
            large.sort();
            large.dedup();
            for (table, rows) in large {
                broken("max_scan_rows", format!("it scans all {rows} rows of {table}, over the ceiling of {ceiling}"));
            }
        }
        for index in self.require_index.iter().flatten() {
            if !plan.nodes().filter_map(|node| node.index.as_ref()).any(|used| used.eq_ignore_ascii_case(index)) {
                broken("require_index", format!("it does not use index {index}"));
            }
        }
        if self.fail_on_plan_change == Some(true) && (judged.verdict == Verdict::Changed || !judged.changes.is_empty())
        {
            broken("fail_on_plan_change", "its plan changed".into());
        }
    }
}

fn table_rows(scan: &Node, run: &Run, query: &Query) -> Option<u64> {
    let named = run
        .relations
        .iter()
        .filter(|relation| scan.table.as_ref().is_some_and(|table| table.eq_ignore_ascii_case(&relation.name)));
    named.filter(|relation| query.relations.contains(&relation.key())).filter_map(|relation| relation.rows).max()
}

/// A scan under a LIMIT, as for the newest twenty rows along an index, reads little however large its table is.
fn stops_early(scan: &Node, plan: &Plan, query: &Query, ceiling: u64) -> bool {
    let limited = || {
        let tokens = sql::tokens(&plan.platform, &query.statement.sql).unwrap_or_default();
        tokens.iter().any(|token| token.is_any("LIMIT FETCH EXISTS"))
    };
    match scan.actual {
        Some(actual) => actual.rows + actual.rows_removed <= ceiling as f64,
        None => plan.work().is_some_and(|work| work.rows <= ceiling) && limited(),
    }
}
