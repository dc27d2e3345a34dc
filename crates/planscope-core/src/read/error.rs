//! Why a text could not be read as a plan.

use crate::limits::{MAX_DEPTH, MAX_NODES, MAX_PLAN_BYTES};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error(
        "this is not a query plan that planscope knows. Save what EXPLAIN prints (on PostgreSQL, \
         `EXPLAIN (ANALYZE, BUFFERS) …`; on SQLite, `EXPLAIN QUERY PLAN …`), or name the engine with --platform"
    )]
    NotAPlan,
    #[error("this is an engine's error, not a plan: {0}. Mend the statement and run EXPLAIN again")]
    EngineError(String),
    #[error("the plan is cut short: {0}. Save the whole output of EXPLAIN to a file")]
    Truncated(String),
    #[error("the plan is damaged: {0}. Save the output of EXPLAIN to a file, unedited")]
    Malformed(String),
    #[error(
        "the plan's lines were wrapped, and nothing marks where. Save it unwrapped: in psql, `\\pset format aligned`"
    )]
    Wrapped,
    #[error("there is no plan here: {0}")]
    NoPlan(&'static str),
    #[error("there are {0} plans here, and one is wanted. Keep each in a file of its own")]
    Several(usize),
    #[error("no platform is called `{name}`. Choose from {known}")]
    UnknownPlatform { name: String, known: String },
    #[error("the text is over the limit of {} MiB. Split it into smaller files", MAX_PLAN_BYTES >> 20)]
    TooLarge,
    #[error("the plan is over the limit of {MAX_DEPTH} levels. Explain a part of the query")]
    TooDeep,
    #[error("the plan is over the limit of {MAX_NODES} operators. Explain a part of the query")]
    TooManyNodes,
}
