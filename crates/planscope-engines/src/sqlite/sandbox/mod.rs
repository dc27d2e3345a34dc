//! Tries indexes out on a copy: of the schema and statistics alone, or of the whole database.

mod copy;
mod sample;
mod statistics;

use std::collections::HashMap;

use planscope_core::Statement;
use planscope_core::run::Relation;
use planscope_core::whatif::Method;
use rusqlite::Connection;

use super::catalog::Kind;
use super::{Sqlite, size};
use crate::sandbox::{CreateIndex, Needs, NewIndex, Sandbox, Table};
use crate::sql::{self, identifier, quoted};
use crate::{Error, Result, Session};
use sample::Sample;

pub struct Replica {
    source: Sqlite,
    copy: Sqlite,
    /// Only an application whose SQLite was compiled with STAT4 has samples, and would get them for a new index.
    keeps_samples: bool,
    row_counts: HashMap<String, u64>,
}

impl Replica {
    pub(super) fn of(mut source: Sqlite, needs: Needs) -> Result<Self> {
        let database = source.current(if needs.measure { copy::whole } else { copy::without_rows })?;
        let keeps_samples = database.checked(database.has_rows_in("sqlite_stat4"))?;
        let copy = Sqlite { database, path: source.path.clone(), unlocked: None };
        Ok(Self { source, copy, keeps_samples, row_counts: HashMap::new() })
    }

    fn change(&mut self, sql: String) -> Result<()> {
        self.copy.write(&Statement::new(sql)).map(drop)
    }

    /// Runs planscope's own SQL, and has SQLite load the statistics as a new connection would.
    fn settle(&mut self, sql: &str) -> Result<()> {
        self.copy.current(|copy| copy.checked(copy.connection.execute_batch(&format!("{sql}; {}", copy::RELOAD))))
    }

    /// Builds the index on the clone's rows, and gives its size.
    fn build(&mut self, index: &CreateIndex, analyze: Option<&str>) -> Result<Option<u64>> {
        let before = self.copy.current(|copy| copy.checked(bytes_in_use(&copy.connection)))?;
        self.change(index.sql())?;
        let after = self.copy.current(|copy| copy.checked(bytes_in_use(&copy.connection)))?;
        if let Some(analyze) = analyze {
            self.settle(&format!("{analyze}; {}", if self.keeps_samples { "" } else { "DELETE FROM sqlite_stat4" }))?;
        }
        Ok(Some(after.saturating_sub(before)))
    }

    /// Declares the index on the empty table, and gives the size that a sample of the real rows suggests.
    fn declare(&mut self, index: &CreateIndex, table: &str, analyzed: bool) -> Result<Option<u64>> {
        self.change(index.sql())?;
        let sampled = self.sample(index, table, analyzed);
        if sampled.is_err() {
            self.drop_index(&index.name)?;
        }
        sampled
    }

    fn sample(&mut self, index: &CreateIndex, table: &str, analyzed: bool) -> Result<Option<u64>> {
        let rows = match self.row_counts.get(table) {
            Some(&rows) => rows,
            None => self.source.current(|source| source.checked(size::of_table(&source.connection, table)))?.rows,
        };
        self.row_counts.insert(table.to_owned(), rows);
        let copy = &self.copy.database;
        let columns = copy.checked(sample::columns(&copy.connection, index))?;
        let sample =
            self.source.current(|source| source.checked(Sample::take(source, table, rows, index, &columns)))?;
        let Some(sample) = sample else { return Ok(None) };
        if analyzed {
            copy.checked(statistics::store(&sample, &copy.connection, table, &index.name, self.keeps_samples))?;
            self.settle("")?;
        }
        self.copy.database.checked(sample.index_bytes()).map(Some)
    }
}

impl Sandbox for Replica {
    fn method(&self) -> Method {
        if self.copy.database.holds_rows { Method::Clone } else { Method::SchemaCopy }
    }

    fn session(&mut self) -> &mut dyn Session {
        &mut self.copy
    }

    fn describe(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        let relations = self.source.describe(keys)?;
        self.row_counts.extend(relations.iter().filter_map(|table| Some((table.name.clone(), table.rows?))));
        Ok(relations)
    }

    fn limit_work(&mut self, rows: Option<u64>) {
        self.copy.database.step_limit = rows;
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        let bare = sql::code("sqlite", name).last().map(|token| token.name()).unwrap_or_default();
        self.copy.current(|copy| {
            let table = copy.catalog.get(&bare).filter(|entry| entry.kind == Kind::Table).ok_or_else(|| {
                Error::Statement(format!("there is no table {name} that can have an index. Name an ordinary table"))
            })?;
            Ok(Table {
                key: table.name.clone(),
                columns: copy.checked(indexable_columns(&copy.connection, &table.name))?,
            })
        })
    }

    fn create_index(&mut self, index: &CreateIndex) -> Result<NewIndex> {
        let table = self.table(&index.table)?.key;
        // SQLite wants no schema before the table.
        let index = &CreateIndex { table: quoted(&table), ..index.clone() };
        // An index without statistics on a table that has them would be judged by guesses among facts.
        let analyzed = !self.source.current(|source| source.checked(source.statistics(&table)))?.is_empty();
        let analyze = analyzed.then(|| format!("ANALYZE {}", identifier(&index.name)));
        let bytes = match self.method() {
            Method::Clone => self.build(index, analyze.as_deref())?,
            _ => self.declare(index, &table, analyzed)?,
        };
        Ok(NewIndex { name: index.name.clone(), parts: Vec::new(), bytes, analyze })
    }

    fn drop_index(&mut self, name: &str) -> Result<()> {
        self.change(format!("DROP INDEX {}", quoted(name)))?;
        self.settle("")
    }
}

fn bytes_in_use(connection: &Connection) -> rusqlite::Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    connection.query_row(sql, [], |row| row.get(0).map(i64::unsigned_abs))
}

/// Every index holds the rowid already, so its alias is left out. It is the primary key that has no index of its own.
fn indexable_columns(connection: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT name FROM pragma_table_xinfo(?1)
               WHERE pk = 0 OR EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')";
    connection.prepare(sql)?.query_map([table], |row| row.get(0))?.collect()
}
