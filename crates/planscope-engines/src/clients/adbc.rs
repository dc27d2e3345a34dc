//! Any ADBC driver.

use adbc_core::{Connection as _, Database as _, Statement as _};
use adbc_driver_manager::{ManagedConnection, ManagedDatabase, ManagedStatement};
use planscope_core::run::Value;

use crate::adbc::{Driver, each_batch};
use crate::{Cancel, Connection, Error, Result, Sink};

struct Client {
    /// The statement whose cancel handle was given out.
    next: Option<ManagedStatement>,
    connection: ManagedConnection,
    _database: ManagedDatabase,
}

/// Opens a database with the driver's own options.
pub fn connect(mut driver: Driver, options: &[(&str, &str)]) -> Result<Box<dyn Connection>> {
    let database = driver.open(options).map_err(Error::Open)?;
    Ok(Box::new(Client { next: None, connection: database.new_connection()?, _database: database }))
}

impl Connection for Client {
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let mut statement = self.next.take().map_or_else(|| self.connection.new_statement(), Ok)?;
        each_batch(&mut statement, sql, |batch| sink.batch(batch)).map_err(|error| match error {
            // gRPC's word for a server that is gone.
            Error::Statement(message) if message.contains("(Unavailable;") => {
                Error::Disconnected(message.split(" (Unavailable;").next().unwrap_or_default().to_owned())
            }
            other => other,
        })
    }

    /// Some drivers cancel through the statement, and others through the connection.
    fn canceller(&mut self) -> Cancel {
        self.next = self.connection.new_statement().ok();
        let statement = self.next.as_ref().map(ManagedStatement::get_cancel_handle);
        let handles: Vec<_> = statement.into_iter().chain([self.connection.get_cancel_handle()]).collect();
        Box::new(move || handles.iter().for_each(|handle| _ = handle.try_cancel()))
    }
}
