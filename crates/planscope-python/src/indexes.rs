//! Indexes that are tried out, and indexes that are advised.

use std::path::PathBuf;
use std::sync::Arc;

use planscope::compare::{KeepPlans, Options};
use planscope::whatif::{IndexFacts, Proposal};
use planscope::{Workload, advise as advising, explain, report, whatif as trying};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::compare::Comparison;
use crate::connection::{Connection, Location};
use crate::interrupt::interruptibly;
use crate::report::{Report, Subject};
use crate::statement::{Params, statement};

/// An index that was tried or is advised.
#[pyclass(frozen, get_all, str = "{sql}", module = "planscope")]
#[derive(Clone)]
pub struct Index {
    name: String,
    table: String,
    sql: String,
    bytes: Option<u64>,
    used_by: Vec<String>,
}

/// Some queries without and with other indexes.
#[pyclass(extends = Report, frozen, get_all, module = "planscope")]
pub struct WhatIf {
    indexes: Vec<Index>,
    comparison: Py<Comparison>,
}

/// The indexes that a workload should have, and the names of those that it can spare.
#[pyclass(extends = Report, frozen, get_all, module = "planscope")]
pub struct Advice {
    indexes: Vec<Index>,
    total_before: f64,
    total_after: f64,
    redundant: Vec<String>,
    unused: Vec<String>,
    warnings: Vec<String>,
}

impl Index {
    fn of(facts: &IndexFacts, used_by: Vec<String>) -> Self {
        let IndexFacts { name, table, sql, bytes, .. } = facts.clone();
        Self { name, table, sql, bytes, used_by }
    }
}

/// With whether it is about one statement.
impl Subject for (trying::WhatIf, bool) {
    fn report(&self) -> report::Report<'_> {
        report::Report::WhatIf(&self.0, self.0.comparison.queries.first().filter(|_| self.1))
    }
}

impl Subject for advising::Advice {
    fn report(&self) -> report::Report<'_> {
        report::Report::Advice(self)
    }
}

#[derive(FromPyObject)]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

fn listed(texts: Option<Texts>) -> Vec<String> {
    match texts {
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Many(texts)) => texts,
        None => Vec::new(),
    }
}

/// What creating or dropping indexes would do to a query or a workload, as `planscope whatif` shows.
#[pyfunction]
#[pyo3(signature = (
    db, query = None, params = None, *, workload = None, index = None, drop_index = None, analyze = false, build = false,
    max_work_increase = Options::default().max_work_increase, **connection
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
pub fn whatif(
    py: Python,
    db: Location,
    query: Option<&str>,
    params: Option<Params>,
    workload: Option<PathBuf>,
    index: Option<Texts>,
    drop_index: Option<Texts>,
    analyze: bool,
    build: bool,
    max_work_increase: f64,
    connection: Option<&Bound<PyDict>>,
) -> PyResult<Py<WhatIf>> {
    if query.is_some() == workload.is_some() || workload.is_some() && params.is_some() {
        return Err(PyTypeError::new_err("give either a query with its params, or a workload"));
    }
    let connection = Connection::from_keywords(connection)?;
    let target = connection.target(&db)?;
    let statement = statement(target.platform.name, query.unwrap_or_default(), params.as_ref(), "qmark")?;
    let proposal = Proposal { create: listed(index), drop: listed(drop_index) };
    let keep_plans = if query.is_some() { KeepPlans::All } else { KeepPlans::Changed };
    let options =
        trying::Options { analyze, build, compare: Options { max_work_increase, keep_plans, ..Options::default() } };
    let outcome = interruptibly(py, &connection.options.interrupt, || {
        let session = target.open(&connection.options)?;
        let workload = match &workload {
            Some(path) => Workload::load(path, session.platform())?,
            None => explain::alone(&*session, &statement)?,
        };
        trying::whatif(session, &workload, &proposal, &options, &mut |_| {})
    })?;
    let indexes = outcome.indexes.iter().map(|tried| Index::of(&tried.index, tried.used_by.clone())).collect();
    let fields = WhatIf { indexes, comparison: Comparison::wrap(py, outcome.comparison.clone())? };
    Report::wrap(py, Arc::new((outcome, query.is_some())), fields)
}

/// The fewest indexes that cut a workload's work the most, as `planscope advise` proposes. None is created.
#[pyfunction]
#[pyo3(signature = (db, workload, *, max_indexes = None, analyze = false, build = false, **connection))]
pub fn advise(
    py: Python,
    db: Location,
    workload: PathBuf,
    max_indexes: Option<usize>,
    analyze: bool,
    build: bool,
    connection: Option<&Bound<PyDict>>,
) -> PyResult<Py<Advice>> {
    let connection = Connection::from_keywords(connection)?;
    let (target, options) = (connection.target(&db)?, advising::Options { max_indexes, analyze, build });
    let advice = interruptibly(py, &connection.options.interrupt, || {
        let workload = Workload::load(&workload, target.platform.name)?;
        advising::advise(target.open(&connection.options)?, &workload, &options, &mut |_| {})
    })?;
    let index =
        |it: &advising::AdvisedIndex| Index::of(&it.index, it.helps.iter().map(|query| query.id.clone()).collect());
    let names = |spare: &[advising::SpareIndex]| spare.iter().map(|index| index.name.clone()).collect();
    let fields = Advice {
        indexes: advice.indexes.iter().map(index).collect(),
        total_before: advice.total.before,
        total_after: advice.total.after,
        redundant: names(&advice.redundant),
        unused: names(&advice.unused),
        warnings: advice.warnings.clone(),
    };
    Report::wrap(py, Arc::new(advice), fields)
}
