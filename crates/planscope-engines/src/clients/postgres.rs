//! PostgreSQL's wire protocol, for other engines that speak it.

use planscope_core::run::Value;

use crate::postgres::wire::{self, Parsed};
use crate::{Cancel, Connection, Interrupt, Options, Result, Sink, Target};

struct Client(wire::Connection);

/// `target` is read as a PostgreSQL URL, whatever its scheme.
pub fn connect(target: &Target, options: &Options, default_port: u16) -> Result<Box<dyn Connection>> {
    let target = Target::parse(&target.with_scheme("postgresql"), Some("postgresql"))?;
    // The session does the interrupting, and must still be able to roll back afterwards.
    let options = Options { interrupt: Interrupt::default(), ..options.clone() };
    Ok(Box::new(Client(wire::Connection::open(&target, &options, default_port)?)))
}

impl Connection for Client {
    /// By the extended protocol, in which the server refuses a second statement.
    fn run(&mut self, sql: &str, _: &[Value], sink: &mut Sink) -> Result<()> {
        let mut has_rows = false;
        let count = self.0.stream(&Parsed { sql, types: &[], values: &[] }, |row| {
            has_rows = true;
            if sink.texts.is_none() {
                return wire::add_row(&mut sink.digest, row);
            }
            for at in 0..row.len() {
                sink.cell(row.try_get::<_, Option<&str>>(at)?.unwrap_or_default());
            }
            sink.end_row();
            Ok(())
        })?;
        if !has_rows && count > 0 {
            sink.changed(count);
        }
        Ok(())
    }

    fn canceller(&mut self) -> Cancel {
        let cancel = self.0.cancel.clone();
        Box::new(move || cancel())
    }
}
