//! How large a table is, at a cost that does not grow with it.

use rusqlite::{Connection, OptionalExtension};

use crate::sql::quoted;

/// Pages of a b-tree to look at for its shape: enough leaves to average, in about a millisecond.
const PAGES_INSPECTED: u32 = 200;

/// Leaves that `count(*)` reads in about 20 ms. A larger table is estimated.
const LEAVES_COUNTED: f64 = 10_000.0;

/// Stretches of the rowid range whose density is probed, and the rows read in each.
const STRETCHES: i64 = 128;
const ROWS_PER_PROBE: i64 = 32;

/// The last child of a root may be almost empty, so a b-tree's shape overstates its rows by up to two times. An
/// estimate from rowids that is further off than this was misled by clustered ids.
const SHAPE_TOLERANCE: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub rows: u64,
    pub pages: u64,
}

/// What the first pages of a b-tree show.
#[derive(Default)]
struct Shape {
    pages: f64,
    leaves: f64,
    cells: f64,
    /// The leaves in all, if every page branches like the first of its level.
    all_leaves: f64,
}

impl Shape {
    fn of(connection: &Connection, btree: &str) -> rusqlite::Result<Self> {
        let mut shape = Self { all_leaves: 1.0, ..Self::default() };
        let mut listing = connection.prepare_cached("SELECT pagetype, ncell FROM dbstat WHERE name = ?1 LIMIT ?2")?;
        let mut pages = listing.query((btree, PAGES_INSPECTED))?;
        while let Some(page) = pages.next()? {
            let cells: f64 = page.get(1)?;
            shape.pages += 1.0;
            match page.get_ref(0)?.as_bytes().unwrap_or_default() {
                b"internal" if shape.leaves == 0.0 => shape.all_leaves *= cells + 1.0,
                b"leaf" => (shape.leaves, shape.cells) = (shape.leaves + 1.0, shape.cells + cells),
                _ => {}
            }
        }
        Ok(shape)
    }
}

pub fn of_table(connection: &Connection, table: &str) -> rusqlite::Result<Size> {
    let shape = Shape::of(connection, table)?;
    let by_shape = shape.all_leaves * shape.cells / shape.leaves.max(1.0);
    let rows = if shape.all_leaves <= LEAVES_COUNTED {
        connection.query_row(&format!("SELECT count(*) FROM {}", quoted(table)), [], |row| row.get(0))?
    } else {
        let is_plausible = |rows: &f64| (by_shape / SHAPE_TOLERANCE..by_shape * SHAPE_TOLERANCE).contains(rows);
        rows_by_density(connection, table)?.filter(is_plausible).unwrap_or(by_shape)
    };
    let is_whole = shape.pages < PAGES_INSPECTED.into();
    let pages = if is_whole { shape.pages } else { shape.pages * rows / shape.cells.max(1.0) };
    Ok(Size { rows: rows.round() as u64, pages: pages.round() as u64 })
}

/// The lowest and highest rowid. None for an empty table, and for one WITHOUT ROWID.
pub fn rowid_range(connection: &Connection, table: &str) -> rusqlite::Result<Option<(i64, i64)>> {
    let sql = format!("SELECT (SELECT min(_rowid_) FROM {0}), (SELECT max(_rowid_) FROM {0})", quoted(table));
    let Ok(mut range) = connection.prepare(&sql) else { return Ok(None) };
    range.query_row([], |row| Ok(row.get(0).ok().zip(row.get(1).ok())))
}

/// Exact where the rowids have no gaps.
fn rows_by_density(connection: &Connection, table: &str) -> rusqlite::Result<Option<f64>> {
    let Some((lowest, highest)) = rowid_range(connection, table)? else { return Ok(None) };
    let sql = format!("SELECT _rowid_ FROM {} WHERE _rowid_ >= ?1 ORDER BY 1 LIMIT 1 OFFSET ?2", quoted(table));
    let mut probe = connection.prepare(&sql)?;
    let stretch = (highest as f64 - lowest as f64 + 1.0) / STRETCHES as f64;
    let mut rows = 0.0;
    for start in (0..STRETCHES).map(|at| (lowest as f64 + stretch * (at as f64 + 0.5)) as i64) {
        let end: Option<i64> = probe.query_row((start, ROWS_PER_PROBE), |row| row.get(0)).optional()?;
        rows += end.map_or(0.0, |end| stretch * ROWS_PER_PROBE as f64 / end.abs_diff(start).max(1) as f64);
    }
    Ok(Some(rows))
}
