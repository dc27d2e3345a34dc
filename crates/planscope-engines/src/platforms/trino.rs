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
        "schema" => {
            link.execute(&format!("USE {}", value.splitn(2, '.').map(sql::quoted).collect::<Vec<_>>().join(".")))
        }
        _ => link.execute(&format!("SET SESSION {key} = {}", link.setting(value))),
    },
    schema: "SELECT current_schema",
    start: |link| {
        let limit = link.backstop().map(|limit| format!("SET SESSION query_max_run_time = '{}s'", limit.as_secs()));
        limit.map_or(Ok(()), |limit| link.attempt(&limit))
    },
    enter: |link| if link.connection.is_borrowed() { Ok(()) } else { link.execute("START TRANSACTION READ ONLY") },
    leave: |link| if link.connection.is_borrowed() { Ok(()) } else { link.control("ROLLBACK") },
    objection: passes_through,
    plans: Plans::Measured {
        explain: |link, sql| link.plan("EXPLAIN", sql),
        analyze: |link, sql| link.plan("EXPLAIN ANALYZE", sql),
    },
    describe,
    ..Description::STANDARD
};

/// These table functions hand their text to another database, which no transaction here restrains.
pub fn passes_through(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    Ok(link.calls(sql, "query native_query raw_query procedure unload"))
}

fn describe(link: &mut Link, schema: Option<&str>, name: &str) -> Result<Option<Relation>> {
    let path: Vec<_> = schema.into_iter().chain([name]).map(sql::quoted).collect();
    link.relation(schema, name, &format!("SHOW COLUMNS FROM {}", path.join(".")))
}
