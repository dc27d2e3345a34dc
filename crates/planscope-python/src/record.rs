//! What the pytest fixture keeps its statements in.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use planscope::collect;
use planscope::engines::Platform;
use pyo3::prelude::*;

use crate::failed;
use crate::statement::{Params, statement};

#[pyclass(frozen, module = "planscope._native")]
#[derive(Default)]
pub struct Recording(Mutex<collect::Recording>);

impl Recording {
    fn lock(&self) -> MutexGuard<'_, collect::Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Recording {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&self, test: &str, platform: &str, sql: &str, params: Option<Params>, paramstyle: &str) -> PyResult<()> {
        let platform = Platform::named(platform).map_err(failed)?.name;
        let statement = statement(platform, sql, params.as_ref(), paramstyle)?;
        self.lock().add(platform, test, &statement);
        Ok(())
    }

    /// Gives the files that are new, and those that were there already.
    fn save(&self, py: Python, folder: PathBuf) -> PyResult<(Vec<PathBuf>, Vec<PathBuf>)> {
        let saved = py.detach(|| self.lock().save(&folder)).map_err(failed)?;
        Ok((saved.added, [saved.updated, saved.kept].concat()))
    }
}
