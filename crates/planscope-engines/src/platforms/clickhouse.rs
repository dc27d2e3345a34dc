//! ClickHouse. A plain EXPLAIN runs subqueries, so it too is sent with `readonly`.

use planscope_core::Plan;
use planscope_core::run::{Index, Relation};

use crate::clients::clickhouse::{connect, counter};
use crate::generic::{self, Description, Link, Literals, Plans, Reach, Sql};
use crate::{Error, Platform, Result, Tested};

pub const PLATFORM: Platform = generic::platform(
    "clickhouse",
    Tested::Live,
    &Description {
        reach: Reach::BuiltIn { through: "HTTP", connect },
        literals: Literals { blob: ("unhex('", "')"), ..Literals::BACKSLASHED },
        set: |link, key, value| {
            // Settings travel in the URL, where this one is put before the statement.
            if key == "query" {
                return Err(Error::Refused("it is no setting".into()));
            }
            link.connection.option(if key == "schema" { "database" } else { key }, Some(value))?;
            link.execute("SELECT 1")
        },
        schema: "SELECT currentDatabase()",
        start,
        // 2 refuses writes as 1 does, and lets a query have SETTINGS of its own.
        enter: |link| if access(link)? == "0" { link.connection.option("readonly", Some("2")) } else { Ok(()) },
        leave: |link| link.connection.option("readonly", None),
        objection: |link, sql| Ok(link.calls(sql, "executable generateSerialID")),
        plans: Plans::Measured { explain, analyze },
        settings: "SELECT name, value FROM system.settings WHERE name IN ('compatibility', 'enable_analyzer', \
            'join_algorithm', 'join_use_nulls', 'use_skip_indexes', 'optimize_move_to_prewhere', \
            'optimize_use_projections', 'optimize_read_in_order', 'query_plan_enable_optimizations')",
        describe,
        ..Description::STANDARD
    },
);

/// What a server learns from one execution and uses in the next, which would change that one's plan and work.
const MEMORIES: &str = "'use_query_cache', 'use_query_condition_cache', 'collect_hash_table_stats_during_joins', \
                        'collect_hash_table_stats_during_aggregation'";

fn access(link: &mut Link) -> Result<String> {
    link.text("SELECT toUInt8(getSetting('readonly'))")
}

fn start(link: &mut Link) -> Result<()> {
    // The server lists the settings that it has and that this user may change.
    let names = link.texts(&format!(
        "SELECT name FROM system.settings WHERE name IN ({MEMORIES}, 'max_execution_time') AND NOT readonly \
         AND max IS NULL AND min IS NULL"
    ))?;
    for [name] in names {
        let limit = link.backstop().map(|limit| limit.as_secs().to_string());
        let value = if name == "max_execution_time" { limit } else { Some("0".into()) };
        if !link.options.settings.iter().any(|(key, _)| *key == name) {
            link.connection.option(&name, value.as_deref())?;
        }
    }
    Ok(())
}

fn explain(link: &mut Link, sql: &Sql) -> Result<Plan> {
    link.plan("EXPLAIN indexes = 1, actions = 1", sql)
}

/// Only the newest servers have EXPLAIN ANALYZE. The rows read are the one measure that compares across an upgrade.
fn analyze(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let mut plan = explain(link, sql)?;
    // The summary is a header, so it is complete only if the server holds the result back.
    link.connection.option("wait_end_of_query", Some("1"))?;
    let fetched = link.fetch(sql);
    link.connection.option("wait_end_of_query", None)?;
    plan.execution_time_ms = Some(fetched?.elapsed.as_secs_f64() * 1e3);
    plan.counters.rows = link.connection.report()?.and_then(|summary| counter(&summary, "read_rows"));
    Ok(plan)
}

fn describe(link: &mut Link, schema: Option<&str>, name: &str) -> Result<Option<Relation>> {
    let database = schema.map_or("currentDatabase()".into(), |schema| link.literal(schema));
    let of_table = format!("WHERE database = {database} AND table = {}", link.literal(name));
    let columns = format!("SELECT name, type FROM system.columns {of_table} ORDER BY position");
    let Some(mut relation) = link.relation(schema, name, &columns)? else { return Ok(None) };
    for [rows, layout] in link.texts(&format!(
        "SELECT total_rows, concat(' ', engine, ' PARTITION BY (', partition_key, ') ORDER BY (', sorting_key, ')') \
         FROM system.tables {of_table}"
    ))? {
        relation.rows = rows.parse().ok();
        relation.definition += &layout.replace(" PARTITION BY ()", "").replace(" ORDER BY ()", "");
    }
    let indexes = link.texts(&format!(
        "SELECT name, concat(type, ' (', expr, ')') FROM system.data_skipping_indices {of_table} ORDER BY name"
    ))?;
    relation.indexes =
        indexes.into_iter().map(|[name, definition]| Index { name, definition, unique: false }).collect();
    Ok(Some(relation))
}
