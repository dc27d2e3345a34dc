//! The `planscope._native` module. It converts between Python and the library, and decides nothing.

mod compare;
mod connection;
mod convert;
mod explain;
mod gate;
mod indexes;
mod interrupt;
mod link;
mod plan;
mod record;
mod report;
mod results;
mod run;
mod statement;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(planscope, PlanscopeError, pyo3::exceptions::PyException, "A job could not be done.");

/// Turns any of the library's errors into [`PlanscopeError`].
fn failed(error: impl std::fmt::Display) -> PyErr {
    PlanscopeError::new_err(error.to_string())
}

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| planscope::cli::main(args))
}

/// Names a driver's library that an installed package holds, for use where the user names none.
#[pyfunction]
fn offer_driver(name: String, library: std::path::PathBuf) {
    planscope::engines::offer_driver(name, library);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::compare::{Cause, Change, Comparison, QueryComparison, Similarity, compare_query_plans, compare_runs};
    #[pymodule_export]
    use super::explain::{explain_at, explain_over};
    #[pymodule_export]
    use super::gate::{Accepted, accept, check};
    #[pymodule_export]
    use super::indexes::{Advice, Index, WhatIf, advise, whatif};
    #[pymodule_export]
    use super::link::offer_connector;
    #[pymodule_export]
    use super::plan::{PlanNode, QueryPlan, Work, parse_plan, parse_plans, render_plan};
    #[pymodule_export]
    use super::record::Recording;
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::results::{BenchmarkResults, Phase, PlanMetadata, QueryResult, create_plan_metadata_from_results};
    #[pymodule_export]
    use super::run::run;
    #[pymodule_export]
    use super::{PlanscopeError, main, offer_driver};
    use pyo3::prelude::*;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        planscope::engines::share_process();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("LogicalOperatorType", super::plan::operator_enum(module.py())?)
    }
}
