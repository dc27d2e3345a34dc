//! Trino, and Starburst and Presto, which take the same statements.

use planscope_core::run::Relation;

use crate::clients::trino::connect;
use crate::generic::{self, Description, Link, Plans, Reach, Sql};
use crate::{Platform, Result, Tested, sql};

pub const TRINO: Platform = generic::platform("trino", Tested::Live, &DESCRIPTION);
pub const STARBURST: Platform = generic::platform("starburst", Tested::ConnectionOnly, &DESCRIPTION);
pub const PRESTO: Platform = generic::platform(
    "presto",
    Tested::ConnectionOnly,
    &Description {
        version: "SELECT node_version FROM system.runtime.nodes WHERE coordinator",
        schema: "",
        ..DESCRIPTION
    },
);

const DESCRIPTION: Description = Description {
    reach: Reach::BuiltIn { through: "HTTP", connect },
    set: |link, key, value| match key {
        "schema" => link.execute(&format!("USE {}", sql::dotted(value.splitn(2, '.'), sql::quoted))),
        _ => link.execute(&format!("SET SESSION {key} = {}", link.setting(value))),
    },
    schema: "SELECT current_schema",
    start: |link| link.set_backstop(|limit| format!("SET SESSION query_max_run_time = '{}s'", limit.as_secs())),
    enter: |link| link.begin("START TRANSACTION READ ONLY"),
    leave: Link::roll_back,
    objection: passes_through,
    plans: Plans::EXPLAIN_ANALYZE,
    describe,
    ..Description::STANDARD
};

/// These table functions hand their text to another database, which no transaction here restrains.
pub fn passes_through(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    Ok(link.calls(sql, "query native_query raw_query procedure unload"))
}

fn describe(link: &mut Link, schema: Option<&str>, name: &str) -> Result<Option<Relation>> {
    let table = sql::dotted(schema.into_iter().chain([name]), sql::quoted);
    link.relation(schema, name, &format!("SHOW COLUMNS FROM {table}"))
}
