//! A run, under the names that BenchBox's users know.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use planscope::{Query, Run, input, report};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::convert::to_json;
use crate::failed;
use crate::plan::QueryPlan;
use crate::report::{Report, Subject};

/// One run of a workload.
#[pyclass(extends = Report, frozen, module = "planscope")]
pub struct BenchmarkResults {
    pub run: Arc<Run>,
    queries: PyOnceLock<Vec<Py<QueryResult>>>,
    phases: PyOnceLock<BTreeMap<String, Py<Phase>>>,
}

/// The queries of one phase: power, throughput or maintenance.
#[pyclass(frozen, get_all, module = "planscope")]
pub struct Phase {
    name: String,
    queries: Py<pyo3::types::PyList>,
}

/// One query in one phase and stream.
#[pyclass(frozen, module = "planscope")]
pub struct QueryResult {
    run: Arc<Run>,
    position: usize,
    plan: PyOnceLock<Option<Py<QueryPlan>>>,
}

/// Each query's fingerprint, for storing beside other results.
#[pyclass(frozen, get_all, module = "planscope")]
pub struct PlanMetadata {
    plan_fingerprints: BTreeMap<String, String>,
    platform: String,
    platform_version: Option<String>,
    normalization_scheme: &'static str,
}

impl Subject for Run {
    fn report(&self) -> report::Report<'_> {
        report::Report::Run(self)
    }
}

impl BenchmarkResults {
    pub fn wrap(py: Python, run: Run) -> PyResult<Py<Self>> {
        let run = Arc::new(run);
        Report::wrap(py, run.clone(), Self { run, queries: PyOnceLock::new(), phases: PyOnceLock::new() })
    }
}

#[pymethods]
impl BenchmarkResults {
    /// Opens a run file, a BenchBox result file, a plan file or a folder of plan files.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Py<Self>> {
        Self::wrap(py, py.detach(|| input::open(&path, None)).map_err(failed)?)
    }

    /// Takes a run file that `json.load` has read.
    #[staticmethod]
    fn from_dict(py: Python, data: &Bound<PyAny>) -> PyResult<Py<Self>> {
        let text = to_json(data)?;
        let read = || if Run::is_benchbox(&text) { Run::from_benchbox(&text, None) } else { Run::from_json(&text) };
        Self::wrap(py, py.detach(read).map_err(failed)?)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| planscope::run::save(&self.run, &path)).map_err(failed)
    }

    #[getter]
    fn platform(&self) -> &str {
        &self.run.platform
    }

    #[getter]
    fn engine_version(&self) -> Option<&str> {
        self.run.engine_version.as_deref()
    }

    /// Why the run stopped early, if it did.
    #[getter]
    fn stopped(&self) -> Option<&str> {
        self.run.stopped.as_deref()
    }

    #[getter]
    fn queries(&self, py: Python) -> PyResult<&Vec<Py<QueryResult>>> {
        let query = |position| Py::new(py, QueryResult { run: self.run.clone(), position, plan: PyOnceLock::new() });
        self.queries.get_or_try_init(py, || (0..self.run.queries.len()).map(query).collect())
    }

    #[getter]
    fn phases(&self, py: Python) -> PyResult<&BTreeMap<String, Py<Phase>>> {
        self.phases.get_or_try_init(py, || {
            let mut by_phase: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for query in self.queries(py)? {
                by_phase.entry(query.get().phase()).or_default().push(query);
            }
            let phase = |(name, queries): (String, Vec<_>)| {
                let queries = pyo3::types::PyList::new(py, queries)?.unbind();
                Ok((name.clone(), Py::new(py, Phase { name, queries })?))
            };
            by_phase.into_iter().map(phase).collect()
        })
    }

    fn __repr__(&self) -> String {
        format!("<BenchmarkResults on {}: {} queries>", self.run.platform, self.run.queries.len())
    }
}

impl QueryResult {
    fn query(&self) -> &Query {
        &self.run.queries[self.position]
    }

    fn fingerprint(&self, py: Python, normalize_literals: bool) -> PyResult<Option<&str>> {
        Ok(self.query_plan(py)?.map(|plan| plan.get().compute_plan_fingerprint(py, normalize_literals)))
    }
}

#[pymethods]
impl QueryResult {
    #[getter]
    fn query_id(&self) -> &str {
        &self.query().id
    }

    #[getter]
    fn phase(&self) -> String {
        self.query().phase.to_string()
    }

    #[getter]
    fn stream(&self) -> u32 {
        self.query().stream
    }

    #[getter]
    fn sql(&self) -> &str {
        &self.query().statement.sql
    }

    /// Each timed execution, without the warm-up.
    #[getter]
    fn times_ms(&self) -> Vec<f64> {
        self.query().times_ms().collect()
    }

    #[getter]
    fn rows(&self) -> Option<u64> {
        self.query().result.as_ref().map(|result| result.rows)
    }

    /// Why the query or its capture failed.
    #[getter]
    fn error(&self) -> Option<&str> {
        self.query().failure()
    }

    #[getter]
    fn not_executed(&self) -> Option<&str> {
        self.query().not_executed.as_deref()
    }

    #[getter]
    fn plan_capture_time_ms(&self) -> Option<f64> {
        self.query().plan_capture_time_ms
    }

    #[getter]
    fn query_plan(&self, py: Python) -> PyResult<Option<&Py<QueryPlan>>> {
        let build = || {
            let plan = py
                .detach(|| self.query().plan.as_ref().map(|plan| plan.load().map(Cow::into_owned)).transpose())
                .map_err(failed)?;
            plan.map(|plan| QueryPlan::wrap(py, plan)).transpose()
        };
        self.plan.get_or_try_init(py, build).map(Option::as_ref)
    }

    #[getter]
    fn plan_fingerprint(&self, py: Python) -> PyResult<Option<&str>> {
        self.fingerprint(py, false)
    }

    fn __repr__(&self) -> String {
        format!("<QueryResult {}>", self.query().key())
    }
}

/// The fingerprint of each query that has a plan. A throughput stream's query is keyed as `q05#2`.
#[pyfunction]
#[pyo3(signature = (results, *, normalize_literals = false))]
pub fn create_plan_metadata_from_results(
    py: Python,
    results: &BenchmarkResults,
    normalize_literals: bool,
) -> PyResult<PlanMetadata> {
    let mut plan_fingerprints = BTreeMap::new();
    for query in results.queries(py)?.iter().map(Py::get) {
        plan_fingerprints
            .extend(query.fingerprint(py, normalize_literals)?.map(|found| (query.query().key(), found.to_owned())));
    }
    Ok(PlanMetadata {
        plan_fingerprints,
        platform: results.run.platform.clone(),
        platform_version: results.run.engine_version.clone(),
        normalization_scheme: if normalize_literals { "normalized" } else { "literal" },
    })
}
