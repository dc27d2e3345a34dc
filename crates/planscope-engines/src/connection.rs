//! How to talk to an engine. What to say is each platform's description.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use planscope_core::run::Value;

use crate::digest::Digest;
use crate::sql::Marker;
use crate::{Error, Options, Readiness, Result, adbc};

/// Stops the statement that a connection is running, from another thread. It may be called again and again.
pub type Cancel = Box<dyn Fn() + Send + Sync>;

/// A way to send statements. It guards nothing and keeps no time: the session above it does.
pub trait Connection: Send {
    /// Runs one statement to its end, and hands each row to `sink`. What the engine rejects is an
    /// [`Error::Statement`](crate::Error::Statement). `values` is empty unless there is a [`marker`](Self::marker).
    fn run(&mut self, sql: &str, values: &[Value], sink: &mut Sink) -> Result<()>;

    /// What cancels the next statement, at the timeout or on Ctrl-C.
    fn canceller(&mut self) -> Cancel;

    /// The placeholder that `run` binds values to. Without one, values are written as the platform's literals.
    fn marker(&self) -> Option<Marker> {
        None
    }

    /// What the engine reported about the last statement beside its rows, as JSON: BigQuery's job, Trino's statistics.
    fn report(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Sets or clears something that goes with every statement, where the engine keeps no session.
    fn option(&mut self, key: &str, _value: Option<&str>) -> Result<()> {
        Err(Error::Refused(format!("this connection cannot send {key} with a statement. Name the server's URL")))
    }

    /// Whether it is an application's own, whose settings and open transaction must stay as they are.
    fn is_borrowed(&self) -> bool {
        false
    }
}

/// Takes a result, cell by cell. It keeps either the rows as text, or only their number and digest.
#[derive(Default)]
pub struct Sink {
    pub(crate) digest: Digest,
    /// The finished rows, if they are kept.
    pub(crate) texts: Option<Vec<Vec<String>>>,
    row: Vec<String>,
    pub(crate) changed: Option<u64>,
}

impl Sink {
    pub(crate) fn keeping_text() -> Self {
        Self { texts: Some(Vec::new()), ..Self::default() }
    }

    pub fn null(&mut self) {
        if self.texts.is_some() { self.row.push(String::new()) } else { self.digest.null() }
    }

    /// Text, or any value in a form that is the same whenever the value is.
    pub fn cell(&mut self, value: impl AsRef<[u8]>) {
        match self.texts {
            Some(_) => self.row.push(String::from_utf8_lossy(value.as_ref()).into_owned()),
            None => self.digest.bytes(value.as_ref()),
        }
    }

    pub fn float(&mut self, value: f64) {
        if self.texts.is_some() { self.row.push(value.to_string()) } else { self.digest.float(value) }
    }

    pub fn end_row(&mut self) {
        match &mut self.texts {
            Some(rows) => rows.push(std::mem::take(&mut self.row)),
            None => self.digest.end_row(),
        }
    }

    /// Whole rows at once. Kept as text, a value that is no text is empty.
    pub fn batch(&mut self, batch: &RecordBatch) {
        if self.texts.is_none() {
            return adbc::add_rows(&mut self.digest, batch);
        }
        for row in 0..batch.num_rows() {
            batch.columns().iter().for_each(|column| self.cell(adbc::text(column, row).unwrap_or_default()));
            self.end_row();
        }
    }

    /// How many rows a write changed.
    pub fn changed(&mut self, rows: u64) {
        self.changed = Some(rows);
    }
}

/// Makes connections with a client that planscope does not hold itself, such as a vendor's Python package.
pub trait Connector: Send + Sync {
    /// `location` is as the user gave it, with its password.
    fn connect(&self, location: &str, options: &Options) -> Result<Box<dyn Connection>>;

    /// Looks at this machine only.
    fn readiness(&self) -> Readiness;
}

static OFFERED: Mutex<BTreeMap<String, Arc<dyn Connector>>> = Mutex::new(BTreeMap::new());

/// Has this process reach `platform` through `connector`, where that is ready and the user names no driver.
pub fn offer_connector(platform: &str, connector: Arc<dyn Connector>) {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).insert(platform.to_owned(), connector);
}

pub(crate) fn offered(platform: &str) -> Option<Arc<dyn Connector>> {
    OFFERED.lock().unwrap_or_else(PoisonError::into_inner).get(platform).cloned()
}
