//! A random sample of the entries that an index would hold, itself indexed, in memory.

use rusqlite::{Connection, OptionalExtension, Statement};

use super::copy::{blank_like, copy_row};
use crate::sandbox::CreateIndex;
use crate::sql::{self, quoted};
use crate::sqlite::database::Database;
use crate::sqlite::program::Program;
use crate::sqlite::size;

/// Rows in a sample. A value that fills 0.1% of a table is then seen ten times, and probing takes about 30 ms.
const ROWS: u64 = 10_000;

/// A table of up to this many rows is read whole, which costs no more than probing and makes its statistics exact.
const ROWS_READ_WHOLE: u64 = 3 * ROWS;

/// The same sample each time, so that the answer repeats.
const SEED: u64 = 1;

/// One column of an index entry: a key, or a part of the primary key of a table WITHOUT ROWID.
pub struct Column {
    expression: String,
    collation: String,
    descending: bool,
    is_key: bool,
}

/// The table `entries`, with the columns `c0`, `c1`…, and its index `ordered`.
pub struct Sample {
    pub connection: Connection,
    pub keys: usize,
    /// Entries in the sample.
    pub taken: f64,
    /// Entries that the real index would have.
    pub total: f64,
    /// Whether the sample is in the real index's order, which it is not under an application's own collation.
    pub is_in_order: bool,
}

/// The columns of `index`, which exists in `copy`.
pub fn columns(copy: &Connection, index: &CreateIndex) -> rusqlite::Result<Vec<Column>> {
    let mut listing =
        copy.prepare("SELECT seqno, name, coll, desc, key FROM pragma_index_xinfo(?1) WHERE cid <> -1")?;
    let columns = listing.query_map([&index.name], |row| {
        let written = index.shape.keys.get(row.get::<_, u16>(0)? as usize).map_or("", String::as_str);
        let direction = sql::code("sqlite", written).pop().filter(|last| last.is_any("ASC DESC"));
        let undirected = || written[..direction.map_or(written.len(), |direction| direction.start)].to_owned();
        let expression = row.get::<_, Option<String>>(1)?.map_or_else(undirected, |name| quoted(&name));
        Ok(Column { expression, collation: row.get(2)?, descending: row.get(3)?, is_key: row.get(4)? })
    })?;
    columns.collect()
}

impl Column {
    fn has_builtin_collation(&self) -> bool {
        sql::is_among("BINARY NOCASE RTRIM", &self.collation)
    }
}

impl Sample {
    /// None if only the application can compute the entries.
    pub fn take(
        source: &Database,
        table: &str,
        rows: u64,
        index: &CreateIndex,
        columns: &[Column],
    ) -> rusqlite::Result<Option<Self>> {
        let rowids = size::rowid_range(&source.connection, table)?;
        let list = |item: &dyn Fn(usize, &Column) -> String| {
            columns.iter().enumerate().map(|(at, column)| item(at, column)).collect::<Vec<_>>().join(", ")
        };
        let select = format!(
            "SELECT {}, {} FROM {} WHERE ({}\n)",
            if rowids.is_some() { "_rowid_" } else { "NULL" },
            list(&|_, column| format!("{}\n", column.expression)),
            quoted(table),
            index.shape.predicate.as_deref().unwrap_or("1")
        );
        let program = Program::listed_by(&mut source.stubs.prepare(&source.connection, &format!("EXPLAIN {select}"))?)?;
        if source.stubs.needed_by(&program).is_some() {
            return Ok(None);
        }

        let connection = blank_like(&source.connection)?;
        let collation =
            |column: &Column| if column.has_builtin_collation() { column.collation.clone() } else { "BINARY".into() };
        let declared = list(&|at, column| format!("c{at} COLLATE {}", collation(column)));
        connection.execute_batch(&format!("CREATE TABLE entries (id INTEGER PRIMARY KEY, {declared}); BEGIN"))?;
        let mut insert =
            connection.prepare(&format!("INSERT INTO entries VALUES (?, {})", list(&|_, _| "?".into())))?;
        let snapshot = source.connection.unchecked_transaction()?;
        let probed = match rowids.filter(|_| rows > ROWS_READ_WHOLE) {
            Some(range) => probe(&snapshot, table, range, &select, &mut insert)?,
            None => None,
        };
        let total = match probed {
            Some(share) => (share * rows as f64).max(1.0),
            None => {
                connection.execute_batch("DELETE FROM entries")?;
                let share = if rows > ROWS_READ_WHOLE { ROWS as f64 / rows as f64 } else { 1.0 };
                scan(&mut snapshot.prepare(&select)?, share, &mut insert)?
            }
        };
        drop(insert);

        let ordered = list(&|at, column| format!("c{at}{}", if column.descending { " DESC" } else { "" }));
        connection.execute_batch(&format!("CREATE INDEX ordered ON entries ({ordered}); COMMIT"))?;
        let taken = connection.query_row("SELECT count(*) FROM entries", [], |row| row.get(0))?;
        let keys = columns.iter().filter(|column| column.is_key).count();
        let is_in_order = columns.iter().all(Column::has_builtin_collation);
        Ok(Some(Self { connection, keys, taken, total: total.round(), is_in_order }))
    }

    /// How many entries of the real index each one here stands for.
    pub fn scale(&self) -> f64 {
        (self.total / self.taken.max(1.0)).max(1.0)
    }

    pub fn index_bytes(&self) -> rusqlite::Result<u64> {
        let sql = "SELECT sum(pgsize - unused), max(pgsize) FROM dbstat WHERE name = 'ordered'";
        let (used, page): (f64, f64) = self.connection.query_row(sql, [], |row| row.try_into())?;
        Ok(((used * self.scale() / page).ceil() * page) as u64)
    }
}

/// Takes the rows at random rowids, and gives the share of them that the index would hold.
///
/// None if the rowids are so clustered that most probes land on the same few rows.
fn probe(
    source: &Connection,
    table: &str,
    (lowest, highest): (i64, i64),
    select: &str,
    insert: &mut Statement,
) -> rusqlite::Result<Option<f64>> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut probes: Vec<_> = (0..ROWS).map(|_| random.i64(lowest..=highest)).collect();
    probes.sort_unstable();
    let mut seek = source.prepare(&format!("SELECT _rowid_ FROM {} WHERE _rowid_ >= ?1 ORDER BY 1", quoted(table)))?;
    let mut fetch = source.prepare(&format!("{select} AND _rowid_ = ?1"))?;
    let (mut last, mut found, mut held) = (None, 0, 0_u32);
    for probe in probes {
        if last >= Some(probe) {
            continue;
        }
        let Some(rowid) = seek.query_row([probe], |row| row.get::<_, i64>(0)).optional()? else { break };
        (last, found) = (Some(rowid), found + 1);
        held += u32::from(fetch.query_row([rowid], |row| copy_row(row, insert)).optional()?.is_some());
    }
    Ok((found >= ROWS / 4).then(|| f64::from(held) / found as f64))
}

/// Takes a `share` of all entries, and gives their number.
fn scan(select: &mut Statement, share: f64, insert: &mut Statement) -> rusqlite::Result<f64> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let (mut rows, mut total) = (select.raw_query(), 0.0);
    while let Some(row) = rows.next()? {
        total += 1.0;
        if random.f64() < share {
            copy_row(row, insert)?;
        }
    }
    Ok(total)
}
