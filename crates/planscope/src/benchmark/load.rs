//! Fills a database with a benchmark's tables, and marks it as planscope's.

use planscope_engines::{self as engines, Effect, Permission, Rows, Session, Target};
use planscope_tpc::Table;

use crate::run::Progress;
use crate::{Result, Statement};

/// The table that says which benchmark a database or schema holds.
pub const MARKER: &str = "planscope_benchmark";

/// A session that may load. It takes none of the user's settings, so that what is kept does not depend on them.
pub fn open_own(target: &Target, connection: &engines::Options) -> Result<Box<dyn Session>> {
    let options = engines::Options { permission: Permission::Own, settings: Vec::new(), ..connection.clone() };
    Ok(target.open(&options)?)
}

/// Creates, fills, indexes and analyses `tables`. On SQLite and PostgreSQL the caller opens a transaction around it.
pub fn fill(session: &mut dyn Session, tables: &[Table], progress: &mut dyn FnMut(Progress)) -> Result<()> {
    let platform = session.platform();
    let (mut done, total) = (0, tables.iter().map(|table| table.data.chunks as u64).sum());
    for Table { definition, data } in tables {
        progress(Progress { activity: "loading", subject: definition.name, done, total });
        session.script(&definition.create(platform))?;
        session.load(definition.name, &Rows { chunks: data.chunks, chunk: data.chunk.clone() })?;
        done += data.chunks as u64;
        progress(Progress { activity: "indexing", subject: definition.name, done, total });
        definition.create_indexes(platform).iter().try_for_each(|create| session.script(create))?;
        // DuckDB gathers its statistics as rows arrive.
        if platform != "duckdb" {
            session.script(&format!("ANALYZE {}", definition.name))?;
        }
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
