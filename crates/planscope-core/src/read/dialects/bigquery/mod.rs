//! BigQuery has no EXPLAIN: a finished job's statistics list its stages, each a few steps over numbered variables.

mod flow;
mod stage;
mod variables;

use serde_json::json;

use super::Dialect;
use crate::read::json::{self, Value};
use crate::read::{ReadError, Source, fragments};
use crate::{Op, Plan};
use stage::Query;

pub const DIALECT: Dialect = Dialect {
    names: &["bigquery"],
    recognises: |source| matches!(source, Source::Json(job) if is_job(job) || !stages(job).is_empty()),
    read: |source| match source {
        Source::Json(job) => read(job),
        _ => Ok(Vec::new()),
    },
};

/// A stage has four levels. The raw text indents them, which for thousands would take quadratic space.
const STAGE_LEVELS: usize = 16;

fn is_job(job: &Value) -> bool {
    job.get("kind").as_str() == Some("bigquery#job") || job.get("statistics").get("query").is_object()
}

/// The stages in a job, or in whichever part of it was kept.
fn stages<'a>(job: &'a Value<'a>) -> &'a [Value<'a>] {
    let holders = [job.get("statistics").get("query"), job.get("query"), job];
    let found = holders.into_iter().find_map(|holder| holder.get("queryPlan").as_array());
    found.or(job.as_array().filter(|_| job.get(0).get("steps").is_array())).unwrap_or_default()
}

/// Whether lists and objects nest in `value` at most `levels` deep.
fn is_within(levels: usize, value: &Value) -> bool {
    let fields = value.iter_object().into_iter().flatten().map(|(_, field)| field);
    let mut parts = value.as_array().into_iter().flatten().chain(fields);
    parts.all(|part| levels > 0 && is_within(levels - 1, part))
}

fn read(job: &Value) -> Result<Vec<Plan>, ReadError> {
    if let Some(message) = job.get("status").get("errorResult").get("message").as_str() {
        return Err(ReadError::EngineError(message.to_owned()));
    }
    let stages = stages(job);
    if stages.is_empty() && is_job(job) {
        return Err(ReadError::NoPlan(
            "BigQuery keeps none for a dry run, a script or a cached result. Run the query with the cache off, and save that job",
        ));
    }
    if matches!(job.get("status").get("state").as_str(), Some("PENDING" | "RUNNING")) {
        return Err(ReadError::Truncated("the job was still running".into()));
    }
    if !stages.iter().all(|stage| is_within(STAGE_LEVELS, stage)) {
        return Err(ReadError::Malformed("one of its stages nests deeper than BigQuery's do".into()));
    }

    let mut query = Query::default();
    let mut trees = Vec::new();
    for stage in stages {
        trees.extend(query.stage(stage)?);
    }
    let Some(mut root) = fragments::sequence(fragments::join(trees)?) else { return Ok(Vec::new()) };
    if root.op == Op::Exchange {
        if root.properties.contains_key("by")
            || root.properties.get("stage").is_some_and(|name| name.ends_with("Input"))
        {
            return Err(ReadError::Truncated("it has no output stage".into()));
        }
        root.op = Op::Output;
    }

    let sql = job.get("configuration").get("query").get("query").as_str();
    let [start, end] = ["startTime", "endTime"].map(|key| json::number(job.get("statistics").get(key)));
    // A job also says who ran it, so only what a reader needs is kept.
    let raw = json!({
        "configuration": {"query": {"query": sql}},
        "statistics": {"startTime": start, "endTime": end, "query": {"queryPlan": stages}},
    });
    let execution_time_ms = start.zip(end).map(|(start, end)| end - start);
    Ok(vec![Plan {
        sql: sql.map(str::to_owned),
        execution_time_ms,
        raw: format!("{raw:#}"),
        ..Plan::new("bigquery", root)
    }])
}
