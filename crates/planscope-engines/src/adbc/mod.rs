//! A connection through any ADBC driver. It adds timeouts and cancelling, and guards nothing: platforms do that.

mod digest;
mod driver;
mod ingest;

use std::time::{Duration, Instant};

use adbc_core::{Connection as _, Database as _, Statement as _};
use adbc_driver_manager::{ManagedConnection, ManagedDatabase, ManagedStatement};
use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::ArrowError;

pub use digest::add_rows;
pub use driver::{Driver, DriverSpec, offer_driver};

use crate::digest::Digest;
use crate::{Error, Fetched, Interrupt, Options, Result};

pub struct Connection {
    inner: ManagedConnection,
    timeout: Option<Duration>,
    interrupt: Interrupt,
}

impl Connection {
    pub fn new(database: &ManagedDatabase, options: &Options) -> Result<Self> {
        let inner = database.new_connection().map_err(|error| Error::Open(error.message))?;
        Ok(Self { inner, timeout: options.timeout, interrupt: options.interrupt.clone() })
    }

    /// Runs a short statement that must get through even after an interrupt, such as ROLLBACK.
    pub fn control(&mut self, sql: &str) -> Result<()> {
        let mut statement = self.inner.new_statement()?;
        statement.set_sql_query(sql)?;
        statement.execute_update()?;
        Ok(())
    }

    /// Runs `sql` for as long as it takes.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.watched(None, |statement| each_batch(statement, sql, |_| ()))
    }

    /// Hands `sql` to the driver without executing it.
    pub fn prepare(&mut self, sql: &str) -> Result<()> {
        self.watched(self.timeout, |statement| Ok(statement.set_sql_query(sql)?))
    }

    /// Runs `sql`, and shows each batch of its rows to `visit`.
    pub fn query(&mut self, sql: &str, visit: impl FnMut(&RecordBatch)) -> Result<()> {
        self.watched(self.timeout, |statement| each_batch(statement, sql, visit))
    }

    /// The rows of a query whose columns are text. NULL, and whatever is not text, is empty.
    pub fn texts<const N: usize>(&mut self, sql: &str) -> Result<Vec<[String; N]>> {
        let mut rows = Vec::new();
        self.query(sql, |batch| {
            let cell = |column: usize, row| text(batch.columns().get(column)?, row);
            let texts = |row| std::array::from_fn(|column| cell(column, row).unwrap_or_default().to_owned());
            rows.extend((0..batch.num_rows()).map(texts));
        })?;
        Ok(rows)
    }

    /// Runs a query and digests every row. The digesting is not timed.
    pub fn fetch(&mut self, sql: &str) -> Result<Fetched> {
        self.watched(self.timeout, |statement| {
            let (mut digest, mut digesting) = (Digest::default(), Duration::ZERO);
            let started = Instant::now();
            each_batch(statement, sql, |batch| {
                let arrived = Instant::now();
                digest::add_rows(&mut digest, batch);
                digesting += arrived.elapsed();
            })?;
            Ok(Fetched { elapsed: started.elapsed().saturating_sub(digesting), result: digest.finish() })
        })
    }

    /// Runs `work` while another thread stands by to cancel it.
    fn watched<T>(
        &mut self,
        timeout: Option<Duration>,
        work: impl FnOnce(&mut ManagedStatement) -> Result<T>,
    ) -> Result<T> {
        let (mut statement, cancel) = (self.inner.new_statement()?, self.inner.get_cancel_handle());
        self.interrupt.within(timeout, &|| _ = cancel.try_cancel(), || work(&mut statement))
    }
}

pub fn each_batch(statement: &mut ManagedStatement, sql: &str, mut visit: impl FnMut(&RecordBatch)) -> Result<()> {
    statement.set_sql_query(sql)?;
    for batch in statement.execute()? {
        visit(&batch.map_err(stream_error)?);
    }
    Ok(())
}

pub fn text(column: &dyn Array, row: usize) -> Option<&str> {
    let small = column.as_string_opt::<i32>().map(|column| column.value(row));
    let large = || column.as_string_opt::<i64>().map(|column| column.value(row));
    let view = || column.as_string_view_opt().map(|column| column.value(row));
    small.or_else(large).or_else(view).filter(|_| column.is_valid(row))
}

/// The engine's own words, without Arrow's wrapping.
fn stream_error(error: ArrowError) -> Error {
    let message = error.to_string();
    Error::Statement(message.strip_prefix("C Data interface error: ").unwrap_or(&message).to_owned())
}

impl From<adbc_core::error::Error> for Error {
    fn from(error: adbc_core::error::Error) -> Self {
        Self::Statement(error.message)
    }
}
