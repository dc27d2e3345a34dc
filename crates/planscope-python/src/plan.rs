//! Plans and their nodes.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use planscope::plan::Fingerprints;
use planscope::{Node, Op, Plan, read, report};
use planscope_core::limits::with_deep_stack;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::sync::PyOnceLock;
use pyo3::types::IntoPyDict;
use strum::IntoEnumIterator;

use crate::failed;
use crate::report::{Report, Subject};

/// One statement's plan.
#[pyclass(extends = Report, frozen, module = "planscope")]
pub struct QueryPlan {
    pub plan: Arc<Plan>,
    fingerprint: OnceLock<String>,
    fingerprints: OnceLock<Fingerprints>,
}

/// One operator of a plan.
#[pyclass(frozen, module = "planscope")]
pub struct PlanNode {
    plan: Arc<Plan>,
    /// Which child to take at each level.
    path: Vec<usize>,
}

/// What an execution cost, in units that repeat.
#[pyclass(frozen, get_all, eq, module = "planscope")]
#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pages: Option<u64>,
    rows: u64,
    cells: Option<u64>,
    normalized_pages: Option<u64>,
    total: u64,
}

impl Subject for Plan {
    fn report(&self) -> report::Report<'_> {
        report::Report::Plan(self)
    }
}

impl QueryPlan {
    pub fn wrap(py: Python, plan: Plan) -> PyResult<Py<Self>> {
        let plan = Arc::new(plan);
        Report::wrap(py, plan.clone(), Self { plan, fingerprint: OnceLock::new(), fingerprints: OnceLock::new() })
    }

    fn fingerprints(&self, py: Python) -> &Fingerprints {
        py.detach(|| self.fingerprints.get_or_init(|| self.plan.fingerprints()))
    }
}

#[pymethods]
impl QueryPlan {
    #[getter]
    fn platform(&self) -> &str {
        &self.plan.platform
    }

    #[getter]
    fn raw(&self) -> &str {
        &self.plan.raw
    }

    #[getter]
    fn logical_root(&self) -> PlanNode {
        PlanNode { plan: self.plan.clone(), path: Vec::new() }
    }

    #[getter]
    fn plan_fingerprint(&self, py: Python) -> &str {
        py.detach(|| self.fingerprint.get_or_init(|| self.plan.fingerprint()))
    }

    #[getter]
    fn normalized_fingerprint(&self, py: Python) -> &str {
        &self.fingerprints(py).normalized
    }

    #[getter]
    fn physical_fingerprint(&self, py: Python) -> &str {
        &self.fingerprints(py).physical
    }

    #[pyo3(signature = (normalize_literals = false))]
    pub fn compute_plan_fingerprint(&self, py: Python, normalize_literals: bool) -> &str {
        if normalize_literals { self.normalized_fingerprint(py) } else { self.plan_fingerprint(py) }
    }

    #[getter]
    fn work(&self) -> Option<Work> {
        self.plan.work().map(Work::from)
    }

    #[getter]
    fn estimated_cost(&self) -> Option<f64> {
        self.plan.cost()
    }

    /// What deserves a look, in sentences.
    #[getter]
    fn findings(&self) -> Vec<String> {
        self.plan.findings().into_iter().map(|finding| finding.message).collect()
    }

    fn __repr__(&self) -> String {
        format!("<QueryPlan on {}: {} operators>", self.plan.platform, self.plan.nodes().count())
    }
}

impl PlanNode {
    fn node(&self) -> &Node {
        self.path.iter().fold(&self.plan.root, |node, &child| &node.children[child])
    }
}

/// Gives [`PlanNode`] a property for each field of [`Node`] that Python takes as it is.
macro_rules! node_methods {
    ($($field:ident: $type:ty),*; $($others:tt)*) => {
        #[pymethods]
        impl PlanNode {
            $(#[getter] fn $field(&self) -> $type { self.node().$field.clone() })*
            $($others)*
        }
    };
}

node_methods! {
    name: String, table: Option<String>, schema: Option<String>, alias: Option<String>, index: Option<String>,
    covering: bool, where_terms: Vec<String>, filters: Vec<String>, join_conditions: Vec<String>,
    group_keys: Vec<String>, sort_keys: Vec<String>, aggregates: Vec<String>, projections: Vec<String>,
    properties: BTreeMap<String, String>;

    #[getter]
    fn operator_type<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        operator_enum(py)?.call1((<&str>::from(self.node().op),))
    }

    #[getter]
    fn children(&self) -> Vec<Self> {
        let child = |at| Self { plan: self.plan.clone(), path: [&self.path[..], &[at]].concat() };
        (0..self.node().children.len()).map(child).collect()
    }

    #[getter]
    fn access(&self) -> Option<&'static str> {
        self.node().access.map(Into::into)
    }

    #[getter]
    fn join_type(&self) -> Option<&'static str> {
        self.node().join_type.map(Into::into)
    }

    #[getter]
    fn join_method(&self) -> Option<&'static str> {
        self.node().join_method.map(Into::into)
    }

    #[getter]
    fn estimated_rows(&self) -> Option<f64> {
        self.node().estimate.rows
    }

    #[getter]
    fn actual_rows(&self) -> Option<f64> {
        self.node().actual.map(|actual| actual.rows)
    }

    /// The fingerprint of this node with all beneath it.
    #[pyo3(signature = (normalize_literals = false))]
    fn get_structural_signature(&self, py: Python, normalize_literals: bool) -> String {
        let of_subtree = || Plan::new(&self.plan.platform, self.node().clone()).fingerprints();
        let Fingerprints { logical, normalized, .. } = py.detach(|| with_deep_stack(of_subtree));
        if normalize_literals { normalized } else { logical }
    }

    fn __repr__(&self) -> String {
        let Node { name, table, .. } = self.node();
        table.as_ref().map_or_else(|| format!("<PlanNode {name}>"), |table| format!("<PlanNode {name} on {table}>"))
    }
}

impl From<planscope::Work> for Work {
    fn from(planscope::Work { pages, rows, cells, normalized_pages, total }: planscope::Work) -> Self {
        Self { pages, rows, cells, normalized_pages, total }
    }
}

#[pymethods]
impl Work {
    fn __repr__(&self) -> String {
        format!("<Work {}>", self.total)
    }
}

/// `LogicalOperatorType`, an `enum.Enum` with a member such as `CTE_SCAN = "CteScan"` for each [`Op`].
pub fn operator_enum(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static ENUM: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let create = || -> PyResult<_> {
        let constant = |name: &str| {
            let words =
                name.char_indices().map(|(at, c)| if at > 0 && c.is_uppercase() { format!("_{c}") } else { c.into() });
            words.collect::<String>().to_uppercase()
        };
        let members: Vec<_> = Op::iter().map(<&str>::from).map(|name| (constant(name), name)).collect();
        let keywords = [("module", "planscope")].into_py_dict(py)?;
        Ok(py.import("enum")?.call_method("Enum", ("LogicalOperatorType", members), Some(&keywords))?.unbind())
    };
    Ok(ENUM.get_or_try_init(py, create)?.bind(py))
}

/// Reads one plan from any engine's EXPLAIN output. A `platform` settles a doubtful case.
#[pyfunction]
#[pyo3(signature = (text, platform = None))]
pub fn parse_plan(py: Python, text: PyBackedStr, platform: Option<&str>) -> PyResult<Py<QueryPlan>> {
    QueryPlan::wrap(py, py.detach(|| read::plan(&text, platform)).map_err(failed)?)
}

/// Reads every plan in a log or a file of several.
#[pyfunction]
#[pyo3(signature = (text, platform = None))]
pub fn parse_plans(py: Python, text: PyBackedStr, platform: Option<&str>) -> PyResult<Vec<Py<QueryPlan>>> {
    let plans = py.detach(|| read::plans(&text, platform)).map_err(failed)?;
    plans.into_iter().map(|plan| QueryPlan::wrap(py, plan)).collect()
}

/// The plan as a tree of text.
#[pyfunction]
pub fn render_plan(plan: &Bound<QueryPlan>) -> PyResult<String> {
    plan.as_super().get().__str__(plan.py())
}
