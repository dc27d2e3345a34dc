//! `check` and `accept`.

use std::path::PathBuf;

use planscope::compare::KeepPlans;
use planscope::gate::{Config, Gate};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::compare::Comparison;
use crate::connection::{Connection, Location};
use crate::interrupt::interruptibly;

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
