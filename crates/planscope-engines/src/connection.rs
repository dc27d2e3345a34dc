//! How to talk to an engine. What to say is each platform's description.

use planscope_core::run::Value;

use crate::sql::Marker;
use crate::{Error, Result, Sink};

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
