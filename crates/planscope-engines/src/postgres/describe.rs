//! The settings, tables and views behind a run.

use std::collections::{BTreeMap, HashMap};

use planscope_core::run::{Index, Relation, RelationKind};
use postgres::Row;
use postgres::types::Type;

use super::Postgres;
use crate::Result;

/// A table of up to this many pages (32 MB) is counted in some tens of milliseconds.
const COUNTED_PAGES: i64 = 4096;

/// Of a larger one this many pages are sampled, which comes within a tenth and is the same sample each time.
const SAMPLED_PAGES: f64 = 1024.0;

/// Tables counted in one transaction. Each takes a lock, and the server has room for 64 for each connection.
const TABLES_AT_ONCE: usize = 50;

/// Past this many partitions, counting them all would take longer than most workloads; the planner's figures do.
const COUNTED_PARTITIONS: usize = 100;

/// Below this share of a table, which value is the most common one is the luck of ANALYZE's sample.
const LEAST_TOP_SHARE: f64 = 0.05;

/// Categories in `pg_settings` are translated, so the settings go by name.
const SETTINGS: &str = "
    SELECT name, current_setting(name) FROM pg_settings
    WHERE name ~ '^(enable_|geqo|jit$|min_parallel_)|_(cost|collapse_limit)$' AND name !~ 'vacuum' OR lower(name) = ANY ($1)
       OR name IN ('constraint_exclusion', 'cursor_tuple_fraction', 'debug_parallel_query', 'default_statistics_target',
                   'effective_cache_size', 'force_parallel_mode', 'hash_mem_multiplier', 'max_parallel_workers',
                   'max_parallel_workers_per_gather', 'parallel_leader_participation', 'plan_cache_mode',
                   'recursive_worktable_factor', 'work_mem')";

impl Postgres {
    pub(super) fn planner_settings(&mut self) -> Result<BTreeMap<String, String>> {
        let mut asked: Vec<_> = self.options.settings.iter().map(|(key, _)| key.to_ascii_lowercase()).collect();
        // It says where the tables are, and nothing of how they are read.
        asked.retain(|key| key != "search_path");
        let begin = self.begin_reading(None);
        let rows =
            self.rolled_back(&begin, |session| session.connection.query(SETTINGS, &[(&asked, Type::TEXT_ARRAY)]))?;
        Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
    }

    pub(super) fn relations(&mut self, keys: &[String]) -> Result<Vec<Relation>> {
        let found = self.in_catalog(|session| {
            session.connection.query(include_str!("relations.sql"), &[(&keys, Type::TEXT_ARRAY)])
        })?;
        let mut sizes = self.sizes(&found)?;
        for row in found.iter().filter(|row| pages(row).is_some()) {
            let leaf = sizes[&row.get("oid")];
            for parent in row.get::<_, Vec<u32>>("parents") {
                let total = sizes.entry(parent).or_insert(Size { rows: Some(0), pages: 0 });
                *total = Size { rows: total.rows.zip(leaf.rows).map(|(a, b)| a + b), pages: total.pages + leaf.pages };
            }
        }
        let asked = found.iter().filter(|row| row.get("asked"));
        Ok(asked.map(|row| relation(row, sizes.get(&row.get("oid")))).collect())
    }

    /// The size of each relation that has storage. The planner's figures would miss what was inserted since ANALYZE.
    fn sizes(&mut self, found: &[Row]) -> Result<HashMap<u32, Size>> {
        let mut partitions = HashMap::<&str, usize>::new();
        let top = |row| Row::get::<_, Option<&str>>(row, "partition_of");
        found.iter().filter_map(top).for_each(|top| *partitions.entry(top).or_default() += 1);
        let (mut sizes, mut counts) = (HashMap::new(), Vec::new());
        for (row, pages) in found.iter().filter_map(|row| Some((row, pages(row)?))) {
            let (oid, table): (u32, &str) = (row.get("oid"), row.get("quoted"));
            let density = row.get::<_, f64>("planner_rows") / row.get::<_, f64>("planner_pages");
            let estimate = (density.is_normal() && density > 0.0).then(|| (density * pages as f64).ceil() as u64);
            let rows = if pages == 0 { Some(0) } else { estimate };
            sizes.insert(oid, Size { rows, pages: pages as u64 });
            let among_many = top(row).is_some_and(|top| partitions[top] > COUNTED_PARTITIONS);
            if pages > 0 && row.get("readable") && !(among_many && rows.is_some()) {
                // The alias tells `collect` whose query this is.
                counts.push(if pages <= COUNTED_PAGES {
                    format!("SELECT {oid}::oid, count(*) AS planscope_rows FROM ONLY {table}")
                } else {
                    let share = SAMPLED_PAGES / pages as f64;
                    let sample = format!("TABLESAMPLE SYSTEM ({}) REPEATABLE (0)", 100.0 * share);
                    format!(
                        "SELECT {oid}::oid, (nullif(count(*), 0) / {share}::float8)::int8 AS planscope_rows FROM ONLY {table} {sample}"
                    )
                });
            }
        }
        for some in counts.chunks(TABLES_AT_ONCE) {
            for row in self.in_catalog(|session| session.connection.query(&some.join(" UNION ALL "), &[]))? {
                let rows = row.get::<_, Option<i64>>(1).map(i64::cast_unsigned);
                sizes.entry(row.get(0)).and_modify(|size: &mut Size| size.rows = rows.or(size.rows));
            }
        }
        Ok(sizes)
    }
}

#[derive(Clone, Copy)]
struct Size {
    rows: Option<u64>,
    pages: u64,
}

fn pages(row: &Row) -> Option<i64> {
    row.get("pages")
}

fn relation(row: &Row, size: Option<&Size>) -> Relation {
    let list = |column| row.get::<_, Vec<String>>(column);
    let indexes =
        list("index_names").into_iter().zip(list("index_definitions")).zip(row.get::<_, Vec<_>>("index_uniques"));
    let mut indexes: Vec<_> = indexes.map(|((name, definition), unique)| Index { name, definition, unique }).collect();
    indexes.sort_by(|a, b| a.name.cmp(&b.name));
    let rows = size.and_then(|size| size.rows);
    // Autovacuum never analyzes a partitioned table, whose partitions have statistics of their own.
    let wants_statistics = pages(row).is_some() && row.get("readable") && rows != Some(0);
    Relation {
        name: row.get("name"),
        schema: row.get("schema"),
        kind: if row.get::<_, &str>("kind") == "v" { RelationKind::View } else { RelationKind::Table },
        partition_of: row.get("partition_of"),
        definition: row.get::<_, Option<_>>("definition").unwrap_or_default(),
        indexes,
        rows,
        pages: size.map(|size| size.pages),
        never_analyzed: wants_statistics && list("columns").is_empty(),
        statistics: statistics(row),
    }
}

fn statistics(row: &Row) -> BTreeMap<String, f64> {
    let rows: f64 = row.get("planner_rows");
    let figures = |column| row.get::<_, Vec<f64>>(column);
    let mut statistics = BTreeMap::new();
    let columns = row.get::<_, Vec<&str>>("columns").into_iter().zip(figures("distincts")).zip(figures("top_shares"));
    for ((column, distinct), top_share) in columns {
        statistics.insert("rows".into(), rows.round());
        // A negative count is a share of the rows.
        statistics
            .insert(format!("{column}.distinct"), if distinct < 0.0 { -distinct * rows } else { distinct }.round());
        statistics.insert(format!("{column}.top_share"), (top_share.max(LEAST_TOP_SHARE) * 100.0).round() / 100.0);
    }
    statistics.retain(|_, figure| *figure > 0.0);
    statistics
}
