//! Comparisons.

use std::path::PathBuf;
use std::sync::Arc;

use planscope::compare::{self, KeepPlans, Options, Selection};
use planscope::report;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::failed;
use crate::plan::{QueryPlan, Work};
use crate::report::{Report, Subject};
use crate::results::BenchmarkResults;

/// Every query of two runs, worst first.
#[pyclass(extends = Report, frozen, module = "planscope")]
pub struct Comparison {
    comparison: Arc<planscope::Comparison>,
    queries: PyOnceLock<Vec<Py<QueryComparison>>>,
}

/// One query before and after.
#[pyclass(extends = Report, frozen, get_all, module = "planscope")]
pub struct QueryComparison {
    query_id: String,
    verdict: &'static str,
    basis: Option<&'static str>,
    fails_gate: bool,
    work_before: Option<Work>,
    work_after: Option<Work>,
    similarity: Option<Similarity>,
    changes: Vec<Change>,
    causes: Vec<Cause>,
    warnings: Vec<String>,
    violations: Vec<String>,
    error: Option<String>,
}

/// How alike two plans are. Scores run from 0 to 1.
#[pyclass(frozen, get_all, module = "planscope")]
#[derive(Clone)]
pub struct Similarity {
    overall_similarity: f64,
    structural_similarity: f64,
    operator_similarity: f64,
    property_similarity: f64,
    type_mismatches: usize,
    property_mismatches: usize,
    structure_mismatches: usize,
    band: &'static str,
}

/// One difference between two plans.
#[pyclass(frozen, get_all, str = "{message}", module = "planscope")]
#[derive(Clone)]
pub struct Change {
    kind: &'static str,
    message: String,
    table: Option<String>,
}

/// Something that differs between two runs and touches the query.
#[pyclass(frozen, get_all, str = "{message}", module = "planscope")]
#[derive(Clone)]
pub struct Cause {
    kind: &'static str,
    message: String,
}

impl Subject for planscope::Comparison {
    fn report(&self) -> report::Report<'_> {
        report::Report::Comparison(self)
    }
}

impl Subject for planscope::QueryComparison {
    fn report(&self) -> report::Report<'_> {
        report::Report::Query(self)
    }
}

/// The query at a position in a comparison.
impl Subject for (Arc<planscope::Comparison>, usize) {
    fn report(&self) -> report::Report<'_> {
        self.0.queries[self.1].report()
    }
}

impl Comparison {
    pub fn wrap(py: Python, comparison: planscope::Comparison) -> PyResult<Py<Self>> {
        let comparison = Arc::new(comparison);
        Report::wrap(py, comparison.clone(), Self { comparison, queries: PyOnceLock::new() })
    }
}

#[pymethods]
impl Comparison {
    /// Whether no query fails the gate.
    #[getter]
    fn passed(&self) -> bool {
        self.comparison.summary.failing == 0
    }

    #[getter]
    fn warnings(&self) -> &Vec<String> {
        &self.comparison.warnings
    }

    #[getter]
    fn queries(&self, py: Python) -> PyResult<&Vec<Py<QueryComparison>>> {
        let wrap = |(at, query)| Report::wrap(py, Arc::new((self.comparison.clone(), at)), QueryComparison::of(query));
        self.queries.get_or_try_init(py, || self.comparison.queries.iter().enumerate().map(wrap).collect())
    }

    /// So that `assert planscope.check()` can fail.
    fn __bool__(&self) -> bool {
        self.passed()
    }

    fn __repr__(&self) -> String {
        format!("<Comparison: {} of {} queries fail>", self.comparison.summary.failing, self.comparison.summary.total)
    }
}

impl QueryComparison {
    pub fn of(query: &planscope::QueryComparison) -> Self {
        let change = |it: &compare::Change| Change {
            kind: it.kind.into(),
            message: it.message.clone(),
            table: it.table.clone(),
        };
        Self {
            query_id: query.id.clone(),
            verdict: query.verdict.into(),
            basis: query.basis.map(Into::into),
            fails_gate: query.fails_gate,
            work_before: query.work.map(|work| work.before.into()),
            work_after: query.work.map(|work| work.after.into()),
            similarity: query.similarity.map(|it| Similarity {
                overall_similarity: it.overall,
                structural_similarity: it.structural,
                operator_similarity: it.operator,
                property_similarity: it.property,
                type_mismatches: it.type_mismatches,
                property_mismatches: it.property_mismatches,
                structure_mismatches: it.structure_mismatches,
                band: it.band(),
            }),
            changes: query.changes.iter().map(change).collect(),
            causes: query.causes.iter().map(|it| Cause { kind: it.kind.into(), message: it.message.clone() }).collect(),
            warnings: query.warnings.clone(),
            violations: query.violations.iter().map(|violation| violation.message.clone()).collect(),
            error: query.error.clone(),
        }
    }
}

#[pymethods]
impl QueryComparison {
    fn __repr__(&self) -> String {
        format!("<QueryComparison {} {}>", self.query_id, self.verdict)
    }
}

/// Compares two plans.
#[pyfunction]
#[pyo3(signature = (before, after, *, max_work_increase = Options::default().max_work_increase))]
pub fn compare_query_plans(
    py: Python,
    before: &QueryPlan,
    after: &QueryPlan,
    max_work_increase: f64,
) -> PyResult<Py<QueryComparison>> {
    let options = Options { max_work_increase, keep_plans: KeepPlans::All, ..Options::default() };
    let query = Arc::new(py.detach(|| compare::plans(&before.plan, &after.plan, &options)));
    Report::wrap(py, query.clone(), QueryComparison::of(&query))
}

#[derive(FromPyObject)]
pub enum Input {
    Results(Py<BenchmarkResults>),
    Path(PathBuf),
}

/// Compares two runs, or whatever two paths hold. The queries that changed keep their plans unless `include_plans` is off.
#[pyfunction(name = "compare")]
#[pyo3(signature = (before, after, *, max_work_increase = Options::default().max_work_increase, max_time_increase = None, include_plans = true))]
pub fn compare_runs(
    py: Python,
    before: Input,
    after: Input,
    max_work_increase: f64,
    max_time_increase: Option<f64>,
    include_plans: bool,
) -> PyResult<Py<Comparison>> {
    let keep_plans = if include_plans { KeepPlans::Changed } else { KeepPlans::None };
    let options = Options { max_work_increase, max_time_increase, keep_plans };
    let open = |input: &Input| match input {
        Input::Results(results) => Ok(results.get().run.clone()),
        Input::Path(path) => planscope::input::open(path, None).map(Arc::new),
    };
    let comparison = py.detach(|| match (&before, &after) {
        (Input::Path(before), Input::Path(after)) => compare::paths(before, after, Selection::default(), &options),
        _ => Ok(compare::runs(&*open(&before)?, &*open(&after)?, &options)?),
    });
    Comparison::wrap(py, comparison.map_err(failed)?)
}
