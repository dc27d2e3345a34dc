//! The two kinds of copy. Neither has a name on disk, so neither can be left behind.

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, params_from_iter};

use crate::sqlite::catalog::{Entry, Kind};
use crate::sqlite::database::Database;
use crate::sqlite::file;
use crate::{Error, Options, Permission, Result};

/// Makes SQLite forget the schema and the statistics, and read them again.
pub const RELOAD: &str = "PRAGMA writable_schema = RESET";

/// Pages copied between looks at the interrupt: a few megabytes, which take a few milliseconds.
const PAGES_PER_STEP: i32 = 1_024;

/// Every page, as one transaction sees them, in a temporary file that SQLite unlinks as it opens it.
pub fn whole(source: &Database) -> Result<Database> {
    let mut clone = source.checked(file::open_temporary())?;
    // Without a transaction that has read, each write by another process would start the copy again.
    let _snapshot = source.checked(source.connection.unchecked_transaction())?;
    source.checked(source.connection.query_row("PRAGMA schema_version", [], |_| Ok(())))?;
    let backup = source.checked(Backup::new(&source.connection, &mut clone))?;
    loop {
        source.options.interrupt.check()?;
        match source.checked(backup.step(PAGES_PER_STEP))? {
            StepResult::Done => break,
            StepResult::More => {}
            _ => return Err(Error::Statement("the database is locked, so it cannot be copied. Try again".into())),
        }
    }
    drop(backup);
    source.checked(Database::over(clone, &writable(source)))
}

/// The schema and the statistics in memory, which is all that the planner goes by.
pub fn without_rows(source: &Database) -> Result<Database> {
    source.checked(blank_like(&source.connection).and_then(|blank| {
        let mut copy = Database::over(blank, &writable(source))?;
        copy.holds_rows = false;
        replay_schema(source, &copy)?;
        copy_statistics(source, &copy.connection)?;
        copy.connection.execute_batch(RELOAD)?;
        copy.catalog.refresh(&copy.connection)?;
        Ok(copy)
    }))
}

/// An empty database in memory that would store values as `model` does.
pub fn blank_like(model: &Connection) -> rusqlite::Result<Connection> {
    let blank = file::open_in_memory()?;
    for setting in ["page_size", "encoding"] {
        let value: rusqlite::types::Value = model.pragma_query_value(None, setting, |row| row.get(0))?;
        blank.pragma_update(None, setting, value)?;
    }
    Ok(blank)
}

fn writable(source: &Database) -> Options {
    Options { permission: Permission::Write, ..source.options.clone() }
}

fn replay_schema(source: &Database, copy: &Database) -> rusqlite::Result<()> {
    let entries = &source.catalog.entries;
    let virtual_tables: Vec<_> = entries.iter().filter(|entry| entry.kind == Kind::VirtualTable).collect();
    let may_be_shadow = |entry: &Entry| {
        virtual_tables
            .iter()
            .any(|owner| entry.table.strip_prefix(&owner.name).is_some_and(|rest| rest.starts_with('_')))
    };
    // A module may look at the table that holds its content, and creates its own shadow tables.
    let mut ordered: Vec<_> = entries.iter().filter(|entry| !entry.name.starts_with("sqlite_")).collect();
    ordered.sort_by_key(|entry| match entry.kind {
        Kind::Table if !may_be_shadow(entry) => 0,
        Kind::View => 1,
        Kind::VirtualTable => 2,
        Kind::Table => 3,
        Kind::Index | Kind::Trigger => 4,
    });
    for entry in ordered {
        let created = copy.stubs.prepare(&copy.connection, &entry.sql).and_then(|mut create| create.raw_execute());
        // What needs a missing module is left out, and so fails only the queries that need it.
        if matches!(entry.kind, Kind::Table | Kind::Index) && !may_be_shadow(entry) {
            created?;
        }
    }
    Ok(())
}

fn copy_statistics(source: &Database, copy: &Connection) -> rusqlite::Result<()> {
    for (table, places) in [("sqlite_stat1", "?, ?, ?"), ("sqlite_stat4", "?, ?, ?, ?, ?, ?")] {
        if !source.has_rows_in(table)? {
            continue;
        }
        // This creates the tables, and analyses nothing.
        copy.execute_batch("ANALYZE sqlite_schema")?;
        let mut insert = copy.prepare(&format!("INSERT INTO {table} VALUES ({places})"))?;
        let mut select = source.connection.prepare(&format!("SELECT * FROM {table}"))?;
        let mut rows = select.raw_query();
        while let Some(row) = rows.next()? {
            copy_row(row, &mut insert)?;
        }
    }
    Ok(())
}

/// Runs `insert` with the row's values.
pub fn copy_row(row: &rusqlite::Row, insert: &mut rusqlite::Statement) -> rusqlite::Result<()> {
    let values = (0..row.as_ref().column_count()).map(|at| row.get_ref_unwrap(at));
    insert.execute(params_from_iter(values)).map(drop)
}
