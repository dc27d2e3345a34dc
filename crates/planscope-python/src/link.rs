//! Python's database clients as the library's connections. `planscope._links` has the other side.

use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use planscope::Value;
use planscope::engines::sql::Marker;
use planscope::engines::{self, Cancel, Connection, Connector, Error, Options, Readiness, Sink};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule, PyFloat};

use crate::statement::{Params, is_binary};

pub struct Link {
    link: Arc<Py<PyAny>>,
    /// Present if the link is an application's, whose driver may bind these objects itself.
    borrowed: Option<Params>,
    marker: Option<Marker>,
}

impl Link {
    pub fn borrowed(link: &Bound<PyAny>, params: Params) -> PyResult<Self> {
        let marker = link.getattr("binds")?.is_truthy()?.then_some(Marker::Question);
        Ok(Self { link: Arc::new(link.clone().unbind()), borrowed: Some(params), marker })
    }

    fn stream(&self, py: Python, sql: &str, values: &[Value], sink: &mut Sink) -> PyResult<engines::Result<()>> {
        let given = self.borrowed.iter().flat_map(|params| &params.0);
        let object = |value: &Value| given.clone().find(|(param, _)| param.value == *value).map(|(_, object)| object);
        let objects: Vec<_> = values.iter().map(object).collect();
        for part in self.link.bind(py).call_method1("run", (sql, objects))?.try_iter()? {
            let part = part?;
            if let Ok(changed) = part.extract() {
                sink.changed(changed);
            } else if part.hasattr("__arrow_c_stream__")? {
                if let Err(error) = add_batches(&part, sink)? {
                    return Ok(Err(Error::Statement(error.to_string())));
                }
            } else {
                part.try_iter()?.try_for_each(|row| add_row(&row?, sink))?;
            }
        }
        Ok(Ok(()))
    }
}

impl Connection for Link {
    fn run(&mut self, sql: &str, values: &[Value], sink: &mut Sink) -> engines::Result<()> {
        attached(Error::Statement, |py| self.stream(py, sql, values, sink))?
    }

    fn canceller(&mut self) -> Cancel {
        let link = self.link.clone();
        // A statement that cannot be cancelled is waited for, and then counts as stopped.
        Box::new(move || _ = Python::attach(|py| link.call_method0(py, "cancel")))
    }

    fn marker(&self) -> Option<Marker> {
        self.marker
    }

    fn report(&mut self) -> engines::Result<Option<String>> {
        attached(Error::Statement, |py| self.link.bind(py).call_method0("report")?.extract())
    }

    fn is_borrowed(&self) -> bool {
        self.borrowed.is_some()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if !self.is_borrowed() {
            _ = Python::attach(|py| self.link.call_method0(py, "close"));
        }
    }
}

/// Calls Python. An exception's text becomes an `error`.
fn attached<T>(error: fn(String) -> Error, call: impl FnOnce(Python) -> PyResult<T>) -> engines::Result<T> {
    Python::attach(|py| {
        call(py).map_err(|raised| match raised.value(py).to_string().trim() {
            _ if raised.is_instance_of::<PyKeyboardInterrupt>(py) => Error::Interrupted,
            "" => error(raised.to_string()),
            message => error(message.to_owned()),
        })
    })
}

fn add_row(row: &Bound<PyAny>, sink: &mut Sink) -> PyResult<()> {
    for cell in row.try_iter()? {
        let cell = cell?;
        if cell.is_none() {
            sink.null();
        } else if let Ok(float) = cell.cast::<PyFloat>() {
            sink.float(float.value());
        } else if is_binary(&cell) {
            sink.cell(cell.py().get_type::<PyBytes>().call1((cell,))?.cast::<PyBytes>()?.as_bytes());
        } else {
            sink.cell(&*cell.str()?.to_string_lossy());
        }
    }
    sink.end_row();
    Ok(())
}

fn add_batches(table: &Bound<PyAny>, sink: &mut Sink) -> PyResult<Result<(), arrow_schema::ArrowError>> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: Arrow's PyCapsule interface puts a stream in a capsule of this name, for the consumer to move out.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
    Ok(table
        .py()
        .detach(|| RecordBatchStreamReader::try_new(stream)?.try_for_each(|batch| batch.map(|it| sink.batch(&it)))))
}

/// Reaches one platform through `planscope._connectors`, which is imported only once it is needed.
struct Offered(String);

impl Offered {
    fn connector<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("planscope._connectors")?.getattr("CONNECTORS")?.get_item(&self.0)
    }
}

impl Connector for Offered {
    fn connect(&self, location: &str, options: &Options) -> engines::Result<Box<dyn Connection>> {
        if let Readiness::Needs(step) = self.readiness() {
            return Err(Error::Open(step));
        }
        let timeout = options.timeout.map(|limit| limit.as_secs_f64());
        let link =
            attached(Error::Open, |py| Ok(self.connector(py)?.call_method1("open", (location, timeout))?.unbind()))?;
        Ok(Box::new(Link { link: Arc::new(link), borrowed: None, marker: None }))
    }

    fn readiness(&self) -> Readiness {
        match attached(Error::Open, |py| self.connector(py)?.call_method0("installed")?.extract()) {
            Ok(package) => Readiness::Ready(package),
            Err(step) => Readiness::Needs(step.to_string()),
        }
    }
}

/// Has the library reach `platform` through its Python client.
#[pyfunction]
pub fn offer_connector(platform: &str) {
    engines::offer_connector(platform, Arc::new(Offered(platform.to_owned())));
}
