//! A workload's queries, and what each costs as the indexes change.

use std::collections::HashMap;
use std::rc::Rc;

use planscope_core::compare::{self, Basis};
use planscope_core::plan::Access;
use planscope_core::{Plan, Statement, Verdict};
use planscope_engines::sandbox::Sandbox;
use planscope_engines::{Effect, Error, Read, Result};

use crate::error::survivable;
use crate::workload::Entry;

/// The growth past which advice has made a query worse: far stricter than a gate, and above one more level of a b-tree.
const TOLERATED_GROWTH: f64 = 0.05;

/// More work than the floor under which a verdict sees no difference.
const ABOVE_FLOOR: f64 = 1_000.0;

/// A query is helped enough to earn an index when its work falls to half.
pub const EARNING_GROWTH: f64 = 1.0;

/// About the work that scanning and rejecting one row takes. It ranks the queries that cannot be run.
const WORK_PER_ROW: f64 = 4.0;

/// Below this many rows a scan takes microseconds, so a plan that is not measured cannot earn an index by avoiding it.
const FEWEST_ROWS: f64 = 1_000.0;

/// About the work done in a second. It ranks a query that ran past the timeout.
const WORK_PER_SECOND: f64 = 1e8;

/// One plan of a query.
#[derive(Clone)]
pub struct State {
    pub plan: Rc<Plan>,
    /// Of one call: measured work or the planner's cost if `is_known`, and otherwise a guess at the work.
    pub amount: f64,
    pub is_known: bool,
}

pub struct Query {
    pub id: String,
    pub statement: Statement,
    pub calls: f64,
    pub relations: Vec<String>,
    pub writes: bool,
    pub original: State,
    pub current: State,
    /// Present if it is to be measured.
    read: Option<Read>,
    /// By the plan's text, its state or the limit that it ran past. One plan always does the same work.
    measured: HashMap<String, Result<State, f64>>,
}

/// Puts amounts on plans.
pub struct Meter {
    pub sandbox: Box<dyn Sandbox>,
    pub measures: bool,
    /// By bare table name.
    pub table_rows: HashMap<String, u64>,
}

impl Query {
    pub fn uses(&self, table: &str) -> bool {
        self.relations.iter().any(|key| key == table)
    }
}

impl State {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.amount == other.amount && self.plan.raw == other.plan.raw
    }

    /// Work past which another state is surely worse than this one, so that measuring it to its end is no use.
    pub fn surely_worse(&self) -> f64 {
        if self.is_known { self.amount * (1.0 + TOLERATED_GROWTH) + ABOVE_FLOOR } else { f64::INFINITY }
    }

    /// Spares comparing the plans where the figures settle it.
    fn is_no_more_than(&self, other: &Self) -> bool {
        self.is_known && other.is_known && self.amount <= other.amount
    }

    /// Whether the query is worse in this state than in `other`.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        !self.is_no_more_than(other) && judge(other, self, TOLERATED_GROWTH).0 == Verdict::Regressed
    }

    pub fn is_far_better_than(&self, other: &Self) -> bool {
        if other.is_no_more_than(self) {
            return false;
        }
        match judge(other, self, EARNING_GROWTH) {
            (Verdict::Improved, Some(Basis::Structure)) => other.amount - self.amount >= FEWEST_ROWS * WORK_PER_ROW,
            (verdict, _) => verdict == Verdict::Improved,
        }
    }
}

fn judge(before: &State, after: &State, max_work_increase: f64) -> (Verdict, Option<Basis>) {
    let options = compare::Options { max_work_increase, ..compare::Options::default() };
    let compared = compare::plans(&before.plan, &after.plan, &options);
    (compared.verdict, compared.basis)
}

impl Meter {
    /// The query as the database would run it now.
    pub fn first_look(&mut self, entry: &Entry, effect: Effect, relations: Vec<String>) -> Result<Query> {
        let writes = matches!(effect, Effect::Write { .. });
        let read = if let Effect::Read(read) = effect { self.measures.then_some(read) } else { None };
        let session = self.sandbox.session();
        let original = match read.as_ref().map(|read| session.measure(read)) {
            Some(Err(Error::Timeout(limit))) => {
                let plan = Rc::new(session.plan(&entry.statement)?);
                State { plan, amount: limit.as_secs_f64() * WORK_PER_SECOND, is_known: false }
            }
            measured => {
                let plan = measured.unwrap_or_else(|| session.plan(&entry.statement))?;
                self.state(plan)
            }
        };
        let (id, statement, calls) = (entry.id.clone(), entry.statement.clone(), entry.calls.unwrap_or(1) as f64);
        let measured = HashMap::from([(original.plan.raw.clone(), Ok(original.clone()))]);
        Ok(Query { id, statement, calls, relations, writes, current: original.clone(), original, read, measured })
    }

    /// The query's state with the indexes as they are. None if it fails, or does more work than `limit`.
    pub fn look(&mut self, query: &mut Query, limit: f64) -> Result<Option<State>> {
        let Ok(plan) = survivable(self.sandbox.session().plan(&query.statement))? else { return Ok(None) };
        let Some(read) = &query.read else { return Ok(Some(self.state(plan))) };
        match query.measured.get(&plan.raw) {
            Some(Ok(state)) => return Ok(Some(state.clone())),
            Some(Err(exceeded)) if *exceeded >= limit => return Ok(None),
            _ => {}
        }
        self.sandbox.limit_work(Some(limit as u64));
        let measured = self.sandbox.session().measure(read);
        self.sandbox.limit_work(None);
        let state = survivable(measured)?.ok().map(|plan| self.state(plan));
        query.measured.insert(plan.raw, state.clone().ok_or(limit));
        Ok(state)
    }

    fn state(&self, plan: Plan) -> State {
        let known = if self.measures { plan.work().map(|work| work.total as f64) } else { plan.cost() };
        let scans = plan.nodes().filter(|node| node.access == Some(Access::Scan) || node.automatic_index);
        let scanned: u64 = scans.filter_map(|node| self.table_rows.get(node.table.as_ref()?)).sum();
        State { amount: known.unwrap_or(scanned as f64 * WORK_PER_ROW), is_known: known.is_some(), plan: Rc::new(plan) }
    }
}
