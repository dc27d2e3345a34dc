//! `run`.

use std::path::PathBuf;

use planscope::benchmark::Benchmark;
use planscope::run::{Options, Request, Schedule};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::connection::{Connection, Location};
use crate::failed;
use crate::interrupt::interruptibly;
use crate::results::BenchmarkResults;

/// Times a workload or a benchmark and captures its plans, as `planscope run` does. Nothing is saved.
#[pyfunction]
#[pyo3(signature = (
    db = None, workload = None, *, benchmark = None, scale = Benchmark::DEFAULT_SCALE, seed = None, queries = Vec::new(),
    phases = Vec::new(), streams = None, warmup = None, iterations = None,
    capture_plans = true, analyze_plans = None, allow_writes = false, **connection
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
pub fn run(
    py: Python,
    db: Option<Location>,
    workload: Option<PathBuf>,
    benchmark: Option<&str>,
    scale: f64,
    seed: Option<u64>,
    queries: Vec<String>,
    phases: Vec<String>,
    streams: Option<u32>,
    warmup: Option<u32>,
    iterations: Option<u32>,
    capture_plans: bool,
    analyze_plans: Option<bool>,
    allow_writes: bool,
    connection: Option<&Bound<PyDict>>,
) -> PyResult<Py<BenchmarkResults>> {
    let Connection { platform, options: connection } = Connection::from_keywords(connection)?;
    let benchmark = benchmark.map(|name| Benchmark::named(name, scale)).transpose().map_err(failed)?;
    let schedule = Schedule::new(&phases, streams, seed).map_err(failed)?;
    let request = Request { db: db.map(|db| db.0), platform, connection, benchmark, workload, queries, schedule };
    let job = || {
        let prepared = request.prepare(&mut |_| {})?;
        let options =
            Options::usual_on(prepared.target.platform).with(warmup, iterations, capture_plans, analyze_plans);
        prepared.run(&Options { allow_writes, ..options }, &mut |_| {})
    };
    BenchmarkResults::wrap(py, interruptibly(py, &request.connection.interrupt, job)?)
}
