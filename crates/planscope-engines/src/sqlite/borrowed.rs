//! SQLite over an application's own connection. Only EXPLAIN is sent, which runs nothing and opens no transaction.

use std::sync::atomic::{AtomicU64, Ordering};

use planscope_core::Plan;

use super::catalog::{Catalog, Entry};
use super::explain;
use super::program::Program;
use crate::Result;
use crate::generic::{Description, Link, Plans, Sql};
use crate::sql::quoted;

/// Drivers hand out none of SQLite's counters, so nothing is measured.
pub const DESCRIPTION: Description =
    Description { version: "SELECT sqlite_version()", plans: Plans::Estimated(plan), ..Description::STANDARD };

fn plan(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let catalog = catalog(link)?;
    let row = |row: Vec<String>| Some((row.first()?.parse().ok()?, row.get(1)?.parse().ok()?, row.get(3)?.clone()));
    let listed: Vec<_> = link.rows(&uncached("EXPLAIN QUERY PLAN", sql))?.into_iter().filter_map(row).collect();
    let program = || Some(Program::of_texts(link.rows(&uncached("EXPLAIN", sql)).ok()?, &listed));
    Ok(explain::named(&listed, &catalog, &sql.text, program)?)
}

/// A driver caches statements by their text, and a cached EXPLAIN does not notice that an index was dropped.
fn uncached(explain: &str, sql: &Sql) -> Sql {
    static SENT: AtomicU64 = AtomicU64::new(0);
    sql.after(&format!("{explain} /* {} */", SENT.fetch_add(1, Ordering::Relaxed)))
}

/// All attached databases. Where names clash the later entry wins, and SQLite looks in `temp` first and then in order.
fn catalog(link: &mut Link) -> Result<Catalog> {
    let mut schemas = link.texts::<2>("PRAGMA database_list")?;
    schemas.reverse();
    schemas.sort_by_key(|[_, name]| name == "temp");
    let mut entries = Vec::new();
    for [number, schema] in schemas {
        let listing = format!("SELECT type, name, tbl_name, rootpage, sql FROM {}.sqlite_master", quoted(&schema));
        for [kind, name, table, root_page, sql] in link.texts(&listing)? {
            let entry = Entry::new(&kind, name, table, root_page.parse().unwrap_or(0), sql);
            entries.push(Entry { database: number.parse().unwrap_or(0), ..entry });
        }
    }
    Ok(Catalog::of(entries))
}
