//! Compares plans by meaning and judges them by the work done.

mod result;

pub use result::*;

use crate::run::RunError;
use crate::{Plan, Query, Run};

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
pub fn runs(_before: &Run, _after: &Run, _options: &Options) -> Result<Comparison, RunError> {
    todo!()
}

/// Compares one query across two runs. A side that is absent makes it added or removed.
pub fn queries(_before: Option<Side>, _after: Option<Side>, _options: &Options) -> Result<QueryComparison, RunError> {
    todo!()
}

/// Compares two plans about which nothing else is known.
pub fn plans(_before: &Plan, _after: &Plan, _options: &Options) -> QueryComparison {
    todo!()
}

impl Comparison {
    /// Ranks the queries, worst first, and counts their verdicts.
    pub fn new(_platform: Pair<String>, _queries: Vec<QueryComparison>) -> Self {
        todo!()
    }
}
