//! A statement as an application hands it to its driver.

use planscope::engines::sql::{self, Style};
use planscope::{Param, Statement, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyFloat, PyInt, PyMapping, PyMemoryView, PyString};

use crate::failed;

/// A sequence or a mapping of values, each beside the object that it was made from.
#[derive(Default)]
pub struct Params(pub Vec<(Param, Py<PyAny>)>);

impl FromPyObject<'_, '_> for Params {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        let param = |name, object: Bound<PyAny>| Ok((Param { name, value: value(&object)? }, object.unbind()));
        let params: PyResult<_> = if let Ok(mapping) = given.cast::<PyMapping>() {
            let items = mapping.items()?.extract::<Vec<(String, _)>>()?;
            items.into_iter().map(|(name, object)| param(Some(name), object)).collect()
        } else if given.is_instance_of::<PyString>() || given.is_instance_of::<PyBytes>() {
            Err(PyTypeError::new_err("params must be a sequence or a mapping. Put a single value in a list"))
        } else {
            given.try_iter()?.map(|object| param(None, object?)).collect()
        };
        params.map(Self)
    }
}

/// `paramstyle` is the driver's, by its name in PEP 249.
pub fn statement(platform: &str, text: &str, params: Option<&Params>, paramstyle: &str) -> PyResult<Statement> {
    let Some(Params(params)) = params else { return Ok(Statement::new(text)) };
    let style = if matches!(paramstyle, "format" | "pyformat") { Style::Percent } else { Style::Sql };
    let params = params.iter().map(|(param, _)| param.clone()).collect();
    sql::from_driver(platform, text, params, style).map_err(failed)
}

/// A date, a UUID and the like become their text, which engines cast.
fn value(object: &Bound<PyAny>) -> PyResult<Value> {
    let py = object.py();
    Ok(if object.is_none() {
        Value::Null
    } else if let Ok(truth) = object.cast::<PyBool>() {
        Value::Boolean(truth.is_true())
    } else if let Ok(text) = object.cast::<PyString>() {
        Value::Text(text.to_cow()?.into_owned())
    } else if let Ok(integer) = object.extract() {
        Value::Integer(integer)
    } else if let Ok(float) = object.cast::<PyFloat>() {
        Value::Number(format!("{:?}", float.value()))
    } else if object.is_instance_of::<PyInt>() || object.is_instance(&py.import("decimal")?.getattr("Decimal")?)? {
        Value::Number(object.to_string())
    } else if is_binary(object) {
        Value::Blob(py.get_type::<PyBytes>().call1((object,))?.extract()?)
    } else {
        Value::Text(object.to_string())
    })
}

pub fn is_binary(object: &Bound<PyAny>) -> bool {
    object.is_instance_of::<PyBytes>()
        || object.is_instance_of::<PyByteArray>()
        || object.is_instance_of::<PyMemoryView>()
}
