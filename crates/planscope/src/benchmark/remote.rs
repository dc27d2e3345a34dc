//! A benchmark in a database of its own, on servers whose DDL has no transactions. Trino generates its own rows.

use planscope_engines::{self as engines, Session, Target, sql};
use planscope_tpc::{Definition, Table};

use super::load::{self, MARKER, Steps};
use super::{Benchmark, Kept, csv_files, place};
use crate::error::rejected;
use crate::{Error, Progress, Result, Workload};

pub const PLATFORMS: &[&str] = &["mysql", "mariadb", "clickhouse", "sail", "trino", "starburst"];

pub fn keep(
    benchmark: Benchmark,
    target: &Target,
    connection: &engines::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<Kept> {
    let (schema, is_new) = match target.platform.name {
        "trino" | "starburst" => (format!("{}.sf{}", benchmark.name, benchmark.scale), false),
        _ => (database_of(benchmark), load_if_missing(benchmark, target, connection, progress)?),
    };
    let mut connection = connection.clone();
    connection.settings.retain(|(key, _)| key != "schema");
    if target.platform.name == "clickhouse" {
        // Its outer joins otherwise fill in zeros, which the queries would count. A user's own setting comes later.
        connection.settings.retain(|(key, value)| (&**key, &**value) != ("join_use_nulls", "1"));
        connection.settings.insert(0, ("join_use_nulls".into(), "1".into()));
    }
    if target.platform.name != "sail" {
        connection.settings.push(("schema".into(), schema.clone()));
    }
    Ok(Kept { benchmark, target: target.clone(), connection, schema: Some(schema), is_new })
}

fn database_of(benchmark: Benchmark) -> String {
    format!("planscope_{}", benchmark.slug())
}

/// The marker is made last, so a database without it is never used.
fn load_if_missing(
    benchmark: Benchmark,
    target: &Target,
    connection: &engines::Options,
    progress: &mut dyn FnMut(Progress),
) -> Result<bool> {
    let database = database_of(benchmark);
    let connection = engines::Options { settings: Vec::new(), ..connection.clone() };
    let marker = format!("{database}.{MARKER}");
    if load::is_marked(&mut *load::open_to_look(target, &connection)?, &marker, &benchmark.slug())? {
        return Ok(false);
    }
    let mut session = target.open(&load::own(&connection))?;
    let advice = "planscope loads only a database that it creates itself. If a load is under way, wait for it. If one \
                  was killed, drop the database";
    let created = session.script(&format!("CREATE DATABASE {database}"));
    created.map_err(|error| {
        rejected(error, |cause| format!("cannot create the database {database}: {cause}. {advice}"))
    })?;
    let fill = if target.platform.name == "sail" { attach_files } else { insert_rows };
    fill(&mut *session, benchmark, &database, progress)
        .inspect_err(|_| load::tidy_up(target, &connection, &removal(target, &database)))?;
    Ok(true)
}

/// The statement that removes a benchmark's database.
pub fn removal(target: &Target, database: &str) -> String {
    format!("DROP DATABASE {database}{}", if target.platform.name == "sail" { " CASCADE" } else { "" })
}

fn insert_rows(
    session: &mut dyn Session,
    benchmark: Benchmark,
    database: &str,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let is_clickhouse = session.platform() == "clickhouse";
    let steps = if is_clickhouse { for_clickhouse } else { for_mysql };
    load::fill_by(session, &benchmark.tables(), progress, |table| steps(format!("{database}.{}", table.name), table))?;
    let engine = if is_clickhouse { "ENGINE = MergeTree ORDER BY holds" } else { "" };
    Ok(session
        .script(&format!("CREATE TABLE {database}.{MARKER} {engine} AS SELECT '{}' AS holds", benchmark.slug()))?)
}

/// InnoDB would draw new statistics between two runs.
fn for_mysql(table: String, definition: &Definition) -> Steps {
    let Definition { name, key, indexes, .. } = *definition;
    let key = if key.is_empty() { String::new() } else { format!(", PRIMARY KEY ({key})") };
    let create = format!("CREATE TABLE {table} ({}{key}) STATS_AUTO_RECALC = 0", columns(definition));
    let index = |on: &&str| format!("CREATE INDEX {name}_{}_idx ON {table} ({on})", on.replace(", ", "_"));
    let finish = indexes.iter().map(index).chain([format!("ANALYZE TABLE {table}")]).collect();
    Steps { table, create, finish }
}

/// One part to a table, or merges in the background would change the rows that a query reads.
fn for_clickhouse(table: String, definition: &Definition) -> Steps {
    let (columns, key) = (columns(definition), definition.key);
    let create = format!("CREATE TABLE {table} ({columns}) ENGINE = MergeTree ORDER BY ({key})");
    Steps { finish: vec![format!("OPTIMIZE TABLE {table} FINAL")], table, create }
}

fn columns(definition: &Definition) -> String {
    let in_key = |column: &str| definition.key.split(", ").any(|key| column.split_whitespace().next() == Some(key));
    let column = |column| format!("{column} {}NULL", if definition.nullable && !in_key(column) { "" } else { "NOT " });
    definition.columns.split(", ").map(column).collect::<Vec<_>>().join(", ")
}

/// Sail reads the files where they are, so its server must see this machine's cache folder.
fn attach_files(
    session: &mut dyn Session,
    benchmark: Benchmark,
    database: &str,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let folder = place::in_cache(None, &format!("csv/{}", benchmark.slug()))?;
    csv_files::keep(benchmark, &folder, progress)?;
    let tables = benchmark.tables();
    for Table { definition: Definition { name, columns, .. }, .. } in &tables {
        let path = folder.join(format!("{name}.csv")).display().to_string().replace('\\', r"\\").replace('\'', r"\'");
        session.script(&format!(
            "CREATE TABLE {database}.{name} ({columns}) USING csv OPTIONS (header 'true') LOCATION '{path}'"
        ))?;
    }
    // A file that the server cannot see makes an empty table.
    let first = tables.first().map_or("", |table| table.definition.name);
    let marker = format!("{database}.{MARKER}");
    let slug = benchmark.slug();
    session.script(&format!("CREATE VIEW {marker} AS SELECT '{slug}' AS holds FROM {database}.{first} LIMIT 1"))?;
    if load::is_marked(session, &marker, &slug)? {
        return Ok(());
    }
    let advice = format!("Run planscope beside it, or set {} to a folder that both see", super::CACHE_VARIABLE);
    Err(Error::file(&folder, format!("Sail's server cannot read it. {advice}")))
}

/// Sail's clients share one session, where USE would move them all. So each query names its tables in a WITH.
pub fn name_tables(benchmark: Benchmark, workload: &mut Workload) {
    let (database, tables) = (database_of(benchmark), benchmark.tables());
    for entry in &mut workload.entries {
        let text = &entry.statement.sql;
        let code = sql::code("sail", text);
        let used =
            tables.iter().map(|table| table.definition.name).filter(|name| code.iter().any(|it| it.is_any(name)));
        let named: Vec<_> = used.map(|name| format!("{name} AS (SELECT * FROM {database}.{name})")).collect();
        entry.statement.sql = match &code[..] {
            _ if named.is_empty() => continue,
            [with, ..] if with.is_any("WITH") => format!("WITH {},{}", named.join(", "), &text[with.end()..]),
            _ => format!("WITH {}\n{text}", named.join(", ")),
        };
    }
}
