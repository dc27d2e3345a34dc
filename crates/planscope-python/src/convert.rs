//! JSON on its way between Python and Rust.

use pyo3::prelude::*;

/// JSON text as Python's dicts and lists.
pub fn from_json<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (text,))
}

pub fn to_json(value: &Bound<PyAny>) -> PyResult<String> {
    value.py().import("json")?.call_method1("dumps", (value,))?.extract()
}
