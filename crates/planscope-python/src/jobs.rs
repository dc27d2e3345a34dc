//! The jobs that open a database.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use planscope::benchmark::Benchmark;
use planscope::compare::KeepPlans;
use planscope::engines::Interrupt;
use planscope::gate::{Config, Gate};
use planscope::run::{Capture, Options, Request, Schedule};
use planscope_core::limits::with_deep_stack;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::compare::Comparison;
use crate::convert::Connection;
use crate::failed;
use crate::results::BenchmarkResults;

/// How often Python gets to notice a Ctrl-C.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Runs `job` without the GIL. Ctrl-C cancels its statement, lets it tidy up, and raises KeyboardInterrupt.
pub fn interruptibly<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    job: impl FnOnce() -> planscope::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || _ = sender.send(with_deep_stack(job)));
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(result) => return result.map_err(failed),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| interrupt.trigger())?
                    }
                    Err(error) => return Err(failed(error)),
                }
            }
        })
    })
}

/// A database, as a URL or as a path of either kind.
pub struct Location(pub String);

impl FromPyObject<'_, '_> for Location {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(value.extract::<PathBuf>()?.to_string_lossy().into_owned()))
    }
}

/// What `accept` did, by query id.
#[pyclass(frozen, get_all, module = "planscope")]
pub struct Accepted {
    written: Vec<String>,
    unchanged: Vec<String>,
    removed: Vec<String>,
    failed: Vec<(String, String)>,
    warnings: Vec<String>,
}

/// Opens the gate that the keywords describe, and gives it to `job`.
fn with_gate<T: Send>(
    py: Python,
    keywords: Option<&Bound<PyDict>>,
    job: impl FnOnce(&mut Gate) -> planscope::Result<T> + Send,
) -> PyResult<T> {
    let keywords = keywords.map_or_else(|| Ok(PyDict::new(py)), Bound::copy)?;
    let take = |key: &str| keywords.call_method1("pop", (key, py.None()));
    let file: Option<PathBuf> = take("config")?.extract()?;
    let (db, setup) = (take("db")?.extract::<Option<Location>>()?, take("setup")?.extract::<Option<_>>()?);
    let (workload, baseline, analyze) =
        (take("workload")?.extract()?, take("baseline")?.extract()?, take("analyze")?.extract()?);
    let Connection { platform, options } = Connection::from_keywords(Some(&keywords))?;
    let sources = Config {
        db: db.map(|db| db.0),
        platform,
        setup: setup.unwrap_or_default(),
        workload,
        baseline,
        analyze,
        ..Config::default()
    };
    interruptibly(py, &options.interrupt, || {
        job(&mut Gate::open(Config::find(file.as_deref())?.with(sources), &options)?)
    })
}

/// Measures a workload and compares it with its baselines, as `planscope check` does.
#[pyfunction]
#[pyo3(signature = (*ids, **options))]
pub fn check(py: Python, ids: Vec<String>, options: Option<&Bound<PyDict>>) -> PyResult<Py<Comparison>> {
    Comparison::wrap(py, with_gate(py, options, |gate| gate.check(&ids, KeepPlans::Changed, &mut |_| {}))?)
}

/// Records baselines, as `planscope accept` does.
#[pyfunction]
#[pyo3(signature = (*ids, **options))]
pub fn accept(py: Python, ids: Vec<String>, options: Option<&Bound<PyDict>>) -> PyResult<Accepted> {
    let planscope::gate::Accepted { written, unchanged, removed, failed, warnings } =
        with_gate(py, options, |gate| gate.accept(&ids, &mut |_| {}))?;
    Ok(Accepted { written, unchanged, removed, failed, warnings })
}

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
        let usual = Options::usual_on(prepared.target.platform);
        let capture = Capture::new(capture_plans, analyze_plans.unwrap_or(usual.capture == Capture::Measured));
        let (warmup, iterations) = (warmup.unwrap_or(usual.warmup), iterations.unwrap_or(usual.iterations));
        prepared.run(&Options { warmup, iterations, capture, allow_writes, ..usual }, &mut |_| {})
    };
    BenchmarkResults::wrap(py, interruptibly(py, &request.connection.interrupt, job)?)
}
