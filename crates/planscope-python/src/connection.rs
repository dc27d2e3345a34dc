//! The arguments that name a database and say how to open it.

use std::path::PathBuf;
use std::time::Duration;

use planscope::{Target, engines};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use crate::failed;

/// A database, as a URL or as a path of either kind.
pub struct Location(pub String);

impl FromPyObject<'_, '_> for Location {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(value.extract::<PathBuf>()?.to_string_lossy().into_owned()))
    }
}

/// The keyword arguments of every function that opens a database.
#[derive(Default)]
pub struct Connection {
    pub platform: Option<String>,
    pub options: engines::Options,
}

impl Connection {
    pub fn from_keywords(keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut connection = Self::default();
        for (key, value) in keywords.into_iter().flatten() {
            match key.extract::<String>()?.as_str() {
                "platform" => connection.platform = value.extract()?,
                "driver" => connection.options.driver = value.extract()?,
                "timeout" => connection.options.timeout = timeout(value.extract()?)?,
                "settings" => connection.options.settings = settings(value.cast()?)?,
                other => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'"))),
            }
        }
        Ok(connection)
    }

    pub fn target(&self, db: &Location) -> PyResult<Target> {
        Target::parse(&db.0, self.platform.as_deref()).map_err(failed)
    }
}

fn timeout(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    let limit = seconds.filter(|seconds| *seconds != 0.0).map(Duration::try_from_secs_f64);
    limit.transpose().map_err(|error| PyValueError::new_err(format!("timeout: {error}")))
}

fn settings(settings: &Bound<PyDict>) -> PyResult<Vec<(String, String)>> {
    let text = |value: Bound<PyAny>| match value.cast::<PyBool>() {
        Ok(truth) => truth.is_true().to_string(),
        Err(_) => value.to_string(),
    };
    settings.iter().map(|(key, value)| Ok((key.extract()?, text(value)))).collect()
}
