//! What every result can do: print itself, draw itself in a notebook, and become a dict.

use std::sync::Arc;

use planscope::report::{self, Format, Style};
use pyo3::PyClass;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::from_json;
use crate::failed;

pub trait Subject: Send + Sync + 'static {
    fn report(&self) -> report::Report<'_>;
}

/// A result that can be written in any of the command's formats.
#[pyclass(subclass, frozen, module = "planscope")]
pub struct Report(Arc<dyn Subject>);

impl Report {
    /// An instance of a subclass, which shows `subject`.
    pub fn wrap<T: PyClass<BaseType = Self>>(py: Python, subject: Arc<dyn Subject>, fields: T) -> PyResult<Py<T>> {
        Py::new(py, PyClassInitializer::from(Self(subject)).add_subclass(fields))
    }
}

#[pymethods]
impl Report {
    /// The result in one of the command's formats, without colour.
    #[pyo3(signature = (format = "text", *, width = Style::default().width, compact = false, properties = true, max_depth = None))]
    pub fn render(
        &self,
        py: Python,
        format: &str,
        width: usize,
        compact: bool,
        properties: bool,
        max_depth: Option<usize>,
    ) -> PyResult<String> {
        let format: Format =
            format.parse().map_err(|_| PyValueError::new_err(format!("there is no format '{format}'")))?;
        let style = Style { width, compact, properties, max_depth, ..Style::default() };
        py.detach(|| self.0.report().to_text(format, &style)).map_err(failed)
    }

    /// What `--format json` prints.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.render(py, "json", 0, false, true, None)?)
    }

    pub fn __str__(&self, py: Python) -> PyResult<String> {
        self.render(py, "text", Style::default().width, false, true, None)
    }

    fn _repr_html_(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.report().embed()).map_err(failed)
    }
}
