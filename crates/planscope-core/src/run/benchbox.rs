//! BenchBox's result files, so that its users keep their history.
//!
//! `NAME.json` lists executions. `NAME.plans.json` holds plans under keys such as `Q1#0`, `Q1#0:power` or `1`.

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;

use memchr::memmem;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::outline::{Fetch, Outline};
use super::{BenchmarkRecord, Execution, Phase, Query, Run, RunError};
use crate::read::benchbox;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Results {
    benchmark: Benchmark,
    config: Config,
    platform: Platform,
    queries: Vec<Timing>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Benchmark {
    id: String,
    scale_factor: f64,
}

#[derive(Default, Deserialize)]
struct Config {
    seed: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    name: String,
    version: Option<String>,
}

#[derive(Deserialize)]
struct Timing {
    id: String,
    iter: Option<u32>,
    stream: Option<u32>,
    ms: Option<f64>,
    rows: Option<u64>,
    status: Option<String>,
    run_type: Option<String>,
    test_type: Option<String>,
}

#[derive(Deserialize)]
struct Plans<'a> {
    #[serde(borrow)]
    queries: HashMap<String, Captured<'a>>,
}

#[derive(Deserialize)]
struct Captured<'a> {
    #[serde(borrow)]
    plan: &'a RawValue,
    capture_time_ms: Option<f64>,
}

impl Run {
    /// Whether `text` is one of BenchBox's two files.
    pub fn is_benchbox(text: &str) -> bool {
        Self::is_benchbox_plans(text) || has_keys(text, &["\"scale_factor\":", "\"benchmark\":", "\"queries\":"])
    }

    /// Whether `text` is BenchBox's `NAME.plans.json`.
    pub fn is_benchbox_plans(text: &str) -> bool {
        has_keys(text, &["\"plans_captured\":", "\"logical_root\":"])
    }

    /// Reads BenchBox's results with their `plans`. A plans file alone may stand for the results.
    pub fn from_benchbox(results: &str, plans: Option<&str>) -> Result<Self, RunError> {
        match Self::is_benchbox_plans(results) {
            true => Self::of_benchbox(None, Some(results), None),
            false => Self::of_benchbox(Some(results), plans, None),
        }
    }

    /// Like [`Run::from_benchbox`], but leaves the plans in their file. When one is loaded, `fetch` reads it.
    pub fn from_large_benchbox(results: Option<&str>, plans: impl BufRead, fetch: &Fetch) -> Result<Self, RunError> {
        let outline = Outline::of_benchbox_plans(plans, fetch).map_err(serde_json::Error::io)?;
        Self::of_benchbox(results, Some(&crate::read::decode(&outline.json)), Some(&outline))
    }

    fn of_benchbox(results: Option<&str>, plans: Option<&str>, outline: Option<&Outline>) -> Result<Self, RunError> {
        let results: Results = results.map(parse).transpose()?.unwrap_or_default();
        let plans: Option<Plans> = plans.map(parse).transpose()?;
        let mut queries = queries(&results.queries);
        if let Some(plans) = &plans {
            if queries.is_empty() {
                queries = planned_queries(plans);
            }
            queries.par_iter_mut().for_each(|(query, keys)| attach(query, keys, plans, outline));
        }
        let queries: Vec<_> = queries.into_iter().map(|(query, _)| query).collect();
        let planned_on = queries.iter().find_map(|query| Some(query.plan.as_ref()?.load().ok()?.platform.clone()));
        let Benchmark { id: name, scale_factor: scale } = results.benchmark;
        Ok(Self {
            platform: planned_on.unwrap_or_else(|| results.platform.name.to_lowercase()),
            engine_version: results.platform.version,
            benchmark: (!name.is_empty()).then_some(BenchmarkRecord { name, scale, seed: results.config.seed }),
            queries,
            ..Self::default()
        })
    }
}

/// Inside a JSON string the quotes would be escaped, so this finds only keys.
fn has_keys(text: &str, keys: &[&str]) -> bool {
    text.trim_start().starts_with('{') && keys.iter().all(|key| memmem::find(text.as_bytes(), key.as_bytes()).is_some())
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, RunError> {
    serde_json::from_str(text).map_err(RunError::Benchbox)
}

/// Each query with the keys that its plan may have, best first.
///
/// BenchBox counts the power phase's iterations as streams, and the throughput phase's streams from zero.
fn queries(timings: &[Timing]) -> Vec<(Query, Vec<String>)> {
    let mut queries: BTreeMap<_, (Query, Vec<String>)> = BTreeMap::new();
    let is_warmup = |timing: &Timing| timing.run_type.as_deref() == Some("warmup");
    let mut timings: Vec<_> = timings.iter().collect();
    timings.sort_by_key(|timing| (is_warmup(timing), timing.stream));
    for timing in timings {
        let phase = timing.test_type.as_deref().and_then(|phase| phase.parse().ok()).unwrap_or_default();
        let numbered = timing.stream.unwrap_or(0);
        let stream = if phase == Phase::Throughput { numbered.saturating_add(1) } else { 0 };
        let id = query_id(&timing.id);
        let (query, keys) = queries
            .entry((phase, stream, id.clone()))
            .or_insert_with(|| (Query { id, phase, stream, ..Query::default() }, Vec::new()));
        for id in [&timing.id, &format!("Q{}", timing.id)] {
            keys.extend([format!("{id}#{numbered}:{phase}"), format!("{id}#{numbered}"), id.clone()]);
        }
        match (timing.status.as_deref(), timing.ms) {
            (None | Some("SUCCESS"), Some(time_ms)) => {
                let (iteration, warmup) = (timing.iter.unwrap_or(1).max(1), is_warmup(timing));
                query.executions.push(Execution {
                    phase,
                    stream,
                    iteration,
                    warmup,
                    time_ms,
                    rows: timing.rows.unwrap_or(0),
                });
            }
            (Some("SKIPPED"), _) => query.not_executed = Some("BenchBox skipped it".to_owned()),
            (None | Some("SUCCESS"), None) => {}
            (Some(status), _) => query.error = Some(format!("BenchBox recorded it as {status}")),
        }
    }
    queries.into_values().collect()
}

/// Without the results, streams cannot be told from iterations, so each query keeps its first plan.
fn planned_queries(plans: &Plans) -> Vec<(Query, Vec<String>)> {
    let mut keys: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for key in plans.queries.keys() {
        keys.entry(query_id(key.split('#').next().unwrap_or(key))).or_default().push(key.clone());
    }
    keys.values_mut().for_each(|keys| keys.sort());
    keys.into_iter().map(|(id, keys)| (Query { id, ..Query::default() }, keys)).collect()
}

fn attach(query: &mut Query, keys: &[String], plans: &Plans, outline: Option<&Outline>) {
    let Some(captured) = keys.iter().find_map(|key| plans.queries.get(key)) else { return };
    query.plan_capture_time_ms = captured.capture_time_ms;
    let left_in_file = outline.and_then(|outline| outline.plan(captured.plan.get()));
    match left_in_file.map_or_else(|| benchbox::plan(captured.plan.get()).map(Into::into), |plan| Ok(plan.into())) {
        Ok(plan) => query.plan = Some(plan),
        Err(error) => query.capture_error = Some(error.to_string()),
    }
}

/// `5` and `Q5` become `q05`, as in planscope's own benchmark runs.
fn query_id(id: &str) -> String {
    let bare = id.strip_prefix(['Q', 'q']).unwrap_or(id);
    let suffix = bare.trim_start_matches(|c: char| c.is_ascii_digit());
    match &bare[..bare.len() - suffix.len()] {
        "" => id.to_owned(),
        number => format!("q{number:0>2}{suffix}"),
    }
}
