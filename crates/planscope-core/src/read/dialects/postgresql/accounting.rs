//! Works out what each operator used itself, from figures that include its children.
//!
//! Subtracting the children is not enough. A CTE or an InitPlan is printed under one operator, but runs inside, and is
//! counted by, whichever operator first needs its rows. And times beneath a Gather are spent side by side.

use std::collections::HashMap;

use super::draft::Draft;
use super::expressions;
use crate::plan::{Actual, Op, Role};

const PAGE_BYTES: f64 = 8192.0;

/// How many operators are searched for the one that ran an InitPlan when none names it, as happens without VERBOSE.
/// It is computed where rows are projected, which is near its parent; the bound keeps the search linear.
const NEARBY: usize = 64;

/// How many of the operators that name a CTE or an InitPlan may be charged with it. The first to run pays nearly all,
/// and the bound keeps a plan with thousands of both linear.
const EARLIEST_USERS: usize = 256;

/// Fills in each node's actuals, and gives the whole statement's page touches.
pub fn settle(drafts: &mut [Draft], counts_buffers: bool) -> Option<u64> {
    drafts.first()?.loops?;
    let ledger = Ledger::new(drafts);
    let times =
        ledger.own(|at, draft| draft.time_ms.unwrap_or(0.0) * draft.loops.unwrap_or(0.0) / ledger.processes[at]);
    let pages = ledger.own(|_, draft| draft.buffers.unwrap_or_default().touched);
    let written = ledger.own(|_, draft| draft.buffers.unwrap_or_default().temp_written);
    let timed = drafts.iter().any(|draft| draft.time_ms.is_some());
    let counts_buffers = counts_buffers || drafts.iter().any(|draft| draft.buffers.is_some());
    for (at, draft) in drafts.iter_mut().enumerate() {
        let written = (written[at] > 0.0).then(|| (written[at] * PAGE_BYTES) as u64);
        draft.node.actual = draft.loops.map(|loops| Actual {
            rows: (draft.rows * loops).round(),
            loops: Some(loops),
            rows_removed: (draft.rows_removed * loops).round(),
            own_time_ms: timed.then(|| (times[at] * 1000.0).round() / 1000.0),
            own_pages: counts_buffers.then_some(pages[at] as u64),
            spilled_bytes: draft.spilled_bytes.filter(|&bytes| bytes > 0).or(written).or(draft.spilled_bytes),
        });
    }
    // This is the root's figure, plus what is counted after the root has stopped: a writing CTE, and on older servers
    // the workers of a Gather.
    counts_buffers.then(|| pages.iter().sum::<f64>() as u64)
}

struct Ledger<'a> {
    drafts: &'a [Draft],
    /// How many processes ran each operator side by side.
    processes: Vec<f64>,
    /// Each CTE and InitPlan, with the operators that may have run it: those that name it, then those nearby.
    init_plans: Vec<(usize, [Vec<usize>; 2])>,
}

impl<'a> Ledger<'a> {
    fn new(drafts: &'a [Draft]) -> Self {
        let mut processes = vec![1.0; drafts.len()];
        let mut gathers = vec![None; drafts.len()];
        for (at, draft) in drafts.iter().enumerate() {
            let Some(parent) = draft.parent else { continue };
            (processes[at], gathers[at]) = (processes[parent], gathers[parent]);
            if drafts[parent].node.op == Op::Exchange && draft.subplan.is_none() {
                let loops = |draft: &Draft| draft.loops.unwrap_or(0.0).max(1.0);
                processes[at] *= (loops(draft) / loops(&drafts[parent])).max(1.0);
                gathers[at] = Some(parent);
            }
        }
        Self { drafts, processes, init_plans: init_plans(drafts, &gathers) }
    }

    /// Each operator's own share of a quantity.
    fn own(&self, inclusive: impl Fn(usize, &Draft) -> f64) -> Vec<f64> {
        let inclusive: Vec<f64> = self.drafts.iter().enumerate().map(|(at, draft)| inclusive(at, draft)).collect();
        let mut own = inclusive.clone();
        for (at, draft) in self.drafts.iter().enumerate().filter(|(_, draft)| draft.node.role != Some(Role::InitPlan)) {
            if let Some(parent) = draft.parent {
                own[parent] = (own[parent] - inclusive[at]).max(0.0);
            }
        }
        for (at, [named, nearby]) in &self.init_plans {
            let mut owed = inclusive[*at];
            let mut payers = named.clone();
            payers.sort_by(|a, b| own[*b].total_cmp(&own[*a]));
            for payer in payers {
                let paid = owed.min(own[payer]);
                own[payer] -= paid;
                owed -= paid;
            }
            // A writing CTE that nothing reads runs after the root has finished, and so inside no operator.
            let nearby = nearby.iter().filter(|_| self.drafts[*at].node.op != Op::Modify);
            if let Some(&payer) = nearby.clone().find(|&&payer| own[payer] >= owed).or(nearby.clone().next()) {
                own[payer] = (own[payer] - owed).max(0.0);
            }
        }
        own
    }
}

fn init_plans(drafts: &[Draft], gathers: &[Option<usize>]) -> Vec<(usize, [Vec<usize>; 2])> {
    let is_init_plan = |draft: &Draft| draft.node.role == Some(Role::InitPlan);
    if !drafts.iter().any(is_init_plan) {
        return Vec::new();
    }
    let mut ends: Vec<usize> = (1..=drafts.len()).collect();
    for (at, draft) in drafts.iter().enumerate().rev() {
        if let Some(parent) = draft.parent {
            ends[parent] = ends[parent].max(ends[at]);
        }
    }
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, Draft { node, .. }) in drafts.iter().enumerate() {
        let cte = node.label.as_deref().filter(|_| node.name == "CTE Scan");
        let texts = expressions::of(node).chain(&node.output);
        for name in texts.flat_map(|text| expressions::references(text)).chain(cte) {
            users.entry(name).or_default().push(at);
        }
    }
    let payers = |at: usize, parent: usize, heading: &str| {
        let cte = heading.strip_prefix("CTE ");
        let names = expressions::references(if cte.is_some() { "" } else { heading }).chain(cte);
        let named = names.filter_map(|name| users.get(name)).flat_map(|users| {
            let in_scope = users[users.partition_point(|&user| user < parent)..].iter().copied();
            in_scope.take_while(|&user| user < ends[parent]).take(EARLIEST_USERS)
        });
        // The leader computes an InitPlan before it starts the workers that use it.
        let named = named.map(|user| gathers[user].filter(|&gather| gather >= parent).unwrap_or(user));
        let nearby = std::iter::once(parent).chain(ends[at]..ends[parent]).take(if cte.is_some() { 1 } else { NEARBY });
        [named.collect(), nearby.collect()]
    };
    let init_plans = drafts.iter().enumerate().filter(|(_, draft)| is_init_plan(draft));
    init_plans.filter_map(|(at, draft)| Some((at, payers(at, draft.parent?, draft.subplan.as_deref()?)))).collect()
}
