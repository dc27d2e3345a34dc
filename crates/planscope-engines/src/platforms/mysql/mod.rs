//! MySQL and MariaDB. Either name serves either server: the version tells them apart.

mod aliases;
mod catalog;
mod guard;

use planscope_core::{Plan, ReadError};

use crate::clients::mysql::connect;
use crate::generic::{self, Description, Link, Literals, Plans, Reach, Sql};
use crate::{Error, Platform, Result, Tested, sql};

pub const MYSQL: Platform = generic::platform("mysql", Tested::Live, &DESCRIPTION);
pub const MARIADB: Platform = generic::platform("mariadb", Tested::Live, &DESCRIPTION);

/// What the engines that speak MySQL's protocol have in common.
pub const WIRE: Description = Description {
    reach: Reach::BuiltIn { through: "the MySQL wire", connect },
    literals: Literals::DOUBLED,
    set: |link, key, value| match key {
        "schema" => link.execute(&format!("USE {}", sql::backticked(value))),
        _ => link.execute(&format!("SET SESSION {key} = {}", link.setting(value))),
    },
    schema: "SELECT DATABASE()",
    objection: guard::hidden_code,
    ..Description::STANDARD
};

const DESCRIPTION: Description = Description {
    literals: Literals { text, ..Literals::STANDARD },
    start,
    enter: guard::enter,
    leave: Link::roll_back,
    objection: guard::objection,
    plans: Plans::Measured { explain, analyze },
    settings: "SHOW SESSION VARIABLES WHERE Variable_name IN ('optimizer_switch', 'optimizer_search_depth', \
        'optimizer_prune_level', 'optimizer_use_condition_selectivity', 'use_stat_tables', 'join_cache_level', \
        'join_buffer_size', 'sort_buffer_size', 'tmp_table_size', 'eq_range_index_dive_limit', \
        'range_optimizer_max_mem_size', 'max_seeks_for_key', 'sql_mode')",
    describe: catalog::describe,
    ..WIRE
};

const JSON_2_SINCE: [u32; 3] = [8, 3, 0];

/// What a backslash means depends on `sql_mode`, and hex does not.
fn text(text: &str) -> String {
    if text.contains(['\\', '\0']) { format!("_utf8mb4 X'{}'", sql::hex(text.as_bytes())) } else { sql::string(text) }
}

fn is_mariadb(link: &Link) -> bool {
    link.version.contains("MariaDB")
}

/// Whether the server is MySQL itself, of this version or a later one.
fn is_mysql(link: &Link, least: [u32; 3]) -> bool {
    let numbers = link.version.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    !is_mariadb(link) && numbers.take(3).ge(least)
}

/// Only version 2 of MySQL's JSON names tables, and it takes a setting.
fn has_json_2(link: &Link) -> bool {
    is_mysql(link, JSON_2_SINCE) && !link.connection.is_borrowed()
}

fn start(link: &mut Link) -> Result<()> {
    link.execute("SET NAMES utf8mb4")?;
    link.execute("SET SESSION autocommit = 1")?;
    if has_json_2(link) {
        link.execute("SET SESSION explain_json_format_version = 2")?;
    }
    if is_mysql(link, [8, 0, 0]) {
        // Or tables' sizes would be up to a day old.
        link.execute("SET SESSION information_schema_stats_expiry = 0")?;
    } else {
        link.attempt("SET SESSION query_cache_type = OFF")?;
    }
    if is_mariadb(link) {
        link.set_backstop(|limit| format!("SET SESSION max_statement_time = {}", limit.as_secs()))
    } else {
        link.set_backstop(|limit| format!("SET SESSION max_execution_time = {}", limit.as_millis()))
    }
}

fn explain(link: &mut Link, sql: &Sql) -> Result<Plan> {
    // Before JSON 2, the tree is the format that ANALYZE shares.
    let as_tree = is_mysql(link, [8, 0, 18]) && !has_json_2(link);
    let prefix = if as_tree { "EXPLAIN FORMAT=TREE" } else { "EXPLAIN FORMAT=JSON" };
    guard::planning(link, sql, |link| match link.plan(prefix, sql) {
        // Only JSON 1 has a plan for a write to a single table.
        Err(Error::Plan(ReadError::NoPlan(_))) => {
            let plan = in_json_1(link, sql)?;
            aliases::resolve(link, sql, plan)
        }
        plan => with_tables(link, sql, plan?),
    })
}

fn in_json_1(link: &mut Link, sql: &Sql) -> Result<Plan> {
    if !is_mysql(link, JSON_2_SINCE) || link.text("SELECT @@explain_json_format_version")? == "1" {
        return link.plan("EXPLAIN FORMAT=JSON", sql);
    }
    link.execute("SET SESSION explain_json_format_version = 1")?;
    let plan = link.plan("EXPLAIN FORMAT=JSON", sql);
    link.control("SET SESSION explain_json_format_version = 2").and(plan)
}

fn with_tables(link: &mut Link, sql: &Sql, plan: Plan) -> Result<Plan> {
    if has_json_2(link) { Ok(plan) } else { aliases::resolve(link, sql, plan) }
}

fn analyze(link: &mut Link, sql: &Sql) -> Result<Plan> {
    let prefix = match () {
        () if is_mariadb(link) => "ANALYZE FORMAT=JSON",
        () if has_json_2(link) => "EXPLAIN ANALYZE FORMAT=JSON",
        () if is_mysql(link, [8, 0, 18]) => "EXPLAIN ANALYZE",
        () => "",
    };
    // Planning first opens the tables, which reads the data dictionary through the same counters.
    let estimated = explain(link, sql)?;
    let (earlier, before) = (handler_calls(link)?, handler_calls(link)?);
    let measured = if prefix.is_empty() { link.fetch(sql).map(|_| None)? } else { Some(link.plan(prefix, sql)?) };
    // Asking for the counters moves them too.
    let calls = handler_calls(link)?.saturating_sub(before).saturating_sub(before.saturating_sub(earlier));
    let mut plan = measured.map_or(Ok(estimated), |plan| with_tables(link, sql, plan))?;
    // Handlers see what the optimizer reads while it plans. Operators see joins and sorts, which call no handler.
    plan.counters.rows = Some(calls.max(plan.work().map_or(0, |work| work.rows)));
    Ok(plan)
}

fn handler_calls(link: &mut Link) -> Result<u64> {
    let counters = link.texts(
        "SHOW SESSION STATUS WHERE Variable_name LIKE 'Handler_read%' OR Variable_name IN ('Handler_write', \
         'Handler_update', 'Handler_tmp_write', 'Handler_tmp_update', 'Handler_icp_attempts')",
    )?;
    Ok(counters.iter().filter_map(|[_, count]| count.parse::<u64>().ok()).sum())
}
