//! Tables and views as a run records them.

use std::collections::BTreeMap;

use planscope_core::run::{Index, Relation, RelationKind};

use super::catalog::{Entry, Kind};
use super::database::Database;
use super::size;
use crate::sql::code;

/// Below this many rows no choice of index matters, and so no statistics do.
const ROWS_WORTH_ANALYZING: u64 = 1_000;

impl Database {
    pub fn describe(&self, keys: &[String]) -> rusqlite::Result<Vec<Relation>> {
        let entries = keys.iter().filter_map(|key| self.catalog.get(key)).filter(|entry| entry.kind != Kind::Index);
        entries.map(|entry| self.relation(entry)).collect()
    }

    fn relation(&self, entry: &Entry) -> rusqlite::Result<Relation> {
        let named = Relation { name: entry.name.clone(), ..Relation::default() };
        let table = match entry.kind {
            Kind::View => {
                return Ok(Relation { kind: RelationKind::View, definition: from_word(&entry.sql, "AS", 1), ..named });
            }
            Kind::VirtualTable => return Ok(Relation { definition: from_word(&entry.sql, "USING", 0), ..named }),
            _ => &entry.name,
        };
        let size = size::of_table(&self.connection, table)?;
        let indexes = self.catalog.indexes_on(table).map(|index| self.index(index)).collect::<Result<Vec<_>, _>>()?;
        let statistics = self.statistics(table)?;
        // Most applications never run ANALYZE, and SQLite's defaults suit that. They suit a half-analysed database less.
        let never_analyzed = statistics.is_empty()
            && !indexes.is_empty()
            && size.rows >= ROWS_WORTH_ANALYZING
            && self.has_rows_in("sqlite_stat1")?;
        let (definition, rows, pages) = (from_word(&entry.sql, "(", 0), Some(size.rows), Some(size.pages));
        Ok(Relation { definition, indexes, rows, pages, never_analyzed, statistics, ..named })
    }

    fn index(&self, index: &Entry) -> rusqlite::Result<Index> {
        let (definition, unique) = match index.sql.as_str() {
            "" => (format!("({})", self.key_names(&index.name)?.join(", ")), true),
            sql => (from_word(sql, "(", 0), sql.starts_with("CREATE UNIQUE")),
        };
        Ok(Index { name: index.name.clone(), definition, unique })
    }

    fn key_names(&self, index: &str) -> rusqlite::Result<Vec<String>> {
        let mut names = self.connection.prepare_cached("SELECT coalesce(name, '<expr>') FROM pragma_index_info(?1)")?;
        names.query_map([index], |row| row.get(0))?.collect()
    }

    pub fn has_rows_in(&self, table: &str) -> rusqlite::Result<bool> {
        Ok(self.catalog.get(table).is_some()
            && self.connection.prepare(&format!("SELECT 1 FROM {table}"))?.exists([])?)
    }

    /// The rows that ANALYZE saw, and the distinct values of each index's leading columns.
    pub fn statistics(&self, table: &str) -> rusqlite::Result<BTreeMap<String, f64>> {
        let mut statistics = BTreeMap::new();
        if self.catalog.get("sqlite_stat1").is_none() {
            return Ok(statistics);
        }
        let sql =
            "SELECT CAST(idx AS TEXT), CAST(stat AS TEXT) FROM sqlite_stat1 WHERE tbl = ?1 COLLATE NOCASE ORDER BY idx";
        let mut listing = self.connection.prepare_cached(sql)?;
        for row in listing.query_map([table], |row| <(Option<String>, Option<String>)>::try_from(row))? {
            let (index, figures) = row?;
            let figures = figures.unwrap_or_default();
            let mut figures = stat_figures(&figures);
            let Some(rows) = figures.next() else { continue };
            statistics.entry("rows".into()).and_modify(|most: &mut f64| *most = most.max(rows)).or_insert(rows);
            let keys = self.key_names(&index.unwrap_or_default())?;
            for (length, rows_per_value) in (1..=keys.len()).zip(figures) {
                statistics
                    .entry(format!("{}.distinct", keys[..length].join(",")))
                    .or_insert((rows / rows_per_value).ceil());
            }
        }
        Ok(statistics)
    }
}

/// The numbers in a row of `sqlite_stat1`: the rows, and then the rows for each value of each prefix of the keys.
pub fn stat_figures(stat: &str) -> impl Iterator<Item = f64> {
    stat.split(' ').map_while(|figure| figure.parse::<u64>().ok()).map(|figure| figure.max(1) as f64)
}

/// The SQL from the first `word` on, less `skipped` tokens, on one line and without comments.
fn from_word(sql: &str, word: &str, skipped: usize) -> String {
    let (mut text, mut end) = (String::new(), None);
    for token in code("sqlite", sql).iter().skip_while(|token| !token.text.eq_ignore_ascii_case(word)).skip(skipped) {
        let is_apart = end.is_some_and(|end| end < token.start) || text.ends_with(',');
        if is_apart && !text.ends_with('(') && !matches!(token.text, ")" | ",") {
            text.push(' ');
        }
        text.push_str(token.text);
        end = Some(token.end());
    }
    text
}
