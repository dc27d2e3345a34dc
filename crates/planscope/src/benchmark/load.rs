//! Fills a database with a benchmark's tables, and marks it as planscope's.

use planscope_engines::{self as engines, Effect, Permission, Rows, Session, Target};
use planscope_tpc::{Definition, Table};

use crate::{Progress, Result, Statement};

/// The table that says which benchmark a database or schema holds.
pub const MARKER: &str = "planscope_benchmark";

/// The options of a session that may load. It takes none of the user's settings, so that what is kept does not depend on them.
pub fn own(connection: &engines::Options) -> engines::Options {
    engines::Options { permission: Permission::Own, settings: Vec::new(), ..connection.clone() }
}

/// Runs `sql` on a connection that has not been interrupted. What it cannot remove is left to the next run.
pub fn tidy_up(target: &Target, connection: &engines::Options, sql: &str) {
    let uninterrupted = engines::Options { interrupt: engines::Interrupt::default(), ..own(connection) };
    _ = target.open(&uninterrupted).and_then(|mut session| session.script(sql));
}

/// How one platform makes one table.
pub struct Steps {
    /// As SQL names it.
    pub table: String,
    pub create: String,
    /// What follows its rows: indexes and statistics.
    pub finish: Vec<String>,
}

/// Creates, fills, indexes and analyses `tables`. On SQLite and PostgreSQL the caller opens a transaction around it.
pub fn fill(session: &mut dyn Session, tables: &[Table], progress: &mut dyn FnMut(Progress)) -> Result<()> {
    let platform = session.platform();
    fill_by(session, tables, progress, |definition| {
        let mut finish = definition.create_indexes(platform);
        // DuckDB gathers its statistics as rows arrive.
        finish.extend((platform != "duckdb").then(|| format!("ANALYZE {}", definition.name)));
        Steps { table: definition.name.into(), create: definition.create(platform), finish }
    })
}

pub fn fill_by(
    session: &mut dyn Session,
    tables: &[Table],
    progress: &mut dyn FnMut(Progress),
    steps: impl Fn(&Definition) -> Steps,
) -> Result<()> {
    let (mut done, total) = (0, tables.iter().map(|table| table.data.chunks).sum());
    for Table { definition, data } in tables {
        let Steps { table, create, finish } = steps(definition);
        progress(Progress::new("loading", definition.name, done, total));
        session.script(&create)?;
        session.load(&table, &Rows { chunks: data.chunks, chunk: data.chunk.clone() })?;
        done += data.chunks;
        progress(Progress::new("indexing", definition.name, done, total));
        finish.iter().try_for_each(|sql| session.script(sql))?;
    }
    Ok(())
}

pub fn mark(session: &mut dyn Session, holds: &str) -> Result<()> {
    Ok(session.script(&format!("CREATE TABLE {MARKER} AS SELECT CAST('{holds}' AS TEXT) AS holds"))?)
}

/// Whether the `marker` table exists and says `holds`.
pub fn is_marked(session: &mut dyn Session, marker: &str, holds: &str) -> Result<bool> {
    let statement = Statement::new(format!("SELECT 1 FROM {marker} WHERE holds = '{holds}'"));
    match session.inspect(&statement).map(|inspection| inspection.effect) {
        Ok(Effect::Read(read)) => Ok(session.fetch(&read)?.result.rows == 1),
        Ok(_) | Err(engines::Error::Statement(_)) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// A session that only looks. The user's timeout is meant for the workload.
pub fn open_to_look(target: &Target, connection: &engines::Options) -> Result<Box<dyn Session>> {
    let options = engines::Options { permission: Permission::ReadOnly, timeout: None, ..connection.clone() };
    Ok(target.open(&options)?)
}
