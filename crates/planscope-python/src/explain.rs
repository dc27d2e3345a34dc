//! One statement's plan, on a database that is named or on the application's own connection.

use planscope::engines::{self, Platform};
use pyo3::exceptions::{PyKeyboardInterrupt, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::connection::{Connection, Location};
use crate::failed;
use crate::interrupt::interruptibly;
use crate::link::Link;
use crate::plan::QueryPlan;
use crate::statement::{Params, statement};

#[pyfunction]
#[pyo3(signature = (db, sql, params, analyze, **connection))]
pub fn explain_at(
    py: Python,
    db: Location,
    sql: &str,
    params: Option<Params>,
    analyze: bool,
    connection: Option<&Bound<PyDict>>,
) -> PyResult<Py<QueryPlan>> {
    let connection = Connection::from_keywords(connection)?;
    let target = connection.target(&db)?;
    let statement = statement(target.platform.name, sql, params.as_ref(), "qmark")?;
    let job = || planscope::explain::explain(&mut *target.open(&connection.options)?, &statement, analyze);
    QueryPlan::wrap(py, interruptibly(py, &connection.options.interrupt, job)?)
}

#[pyfunction]
#[pyo3(signature = (link, sql, params, analyze, **connection))]
pub fn explain_over(
    link: &Bound<PyAny>,
    sql: &str,
    params: Option<Params>,
    analyze: bool,
    connection: Option<&Bound<PyDict>>,
) -> PyResult<Py<QueryPlan>> {
    let Connection { platform, options } = Connection::from_keywords(connection)?;
    if !options.settings.is_empty() || options.driver.is_some() {
        return Err(PyTypeError::new_err(
            "settings and driver go with a path or a URL. Set up your connection yourself",
        ));
    }
    let platform = platform.or(link.getattr("platform")?.extract()?);
    let platform = platform.ok_or_else(|| failed("this driver does not tell its engine. Name it with platform="))?;
    let platform = Platform::named(&platform).map_err(failed)?;
    let statement = statement(platform.name, sql, params.as_ref(), &link.getattr("paramstyle")?.extract::<String>()?)?;
    let connection = Box::new(Link::borrowed(link, params.unwrap_or_default())?);
    // On the caller's thread, since a connection may refuse any other.
    let job = || planscope::explain::explain(&mut *platform.open_over(connection, &options)?, &statement, analyze);
    match link.py().detach(job) {
        Err(planscope::Error::Engine(engines::Error::Interrupted)) => Err(PyKeyboardInterrupt::new_err(())),
        plan => QueryPlan::wrap(link.py(), plan.map_err(failed)?),
    }
}
