//! Databricks SQL. It has no ANALYZE and no read-only transaction.

use crate::generic::{self, Description, Literals, Plans};
use crate::sql::backticked;
use crate::{Platform, Tested};

pub const PLATFORM: Platform = generic::billed("databricks", Tested::Never, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: generic::vendor!("databricks", "PLANSCOPE_DATABRICKS_LIBRARY", "databricks-sql-connector"),
    literals: Literals::BACKSLASHED,
    // SET takes the rest of the line as it is, or a value in backticks.
    set: |link, key, value| link.execute(&format!("SET {key} = {}", backticked(value))),
    start: |link| {
        link.attempt("SET use_cached_result = false")?;
        link.set_backstop(|limit| format!("SET STATEMENT_TIMEOUT = {}", limit.as_secs()))
    },
    objection: |link, sql| Ok(link.calls(sql, "http_request remote_query reflect try_reflect java_method")),
    // The plain format cuts long lists short.
    plans: Plans::Estimated(|link, sql| link.plan("EXPLAIN FORMATTED", sql)),
    ..Description::STANDARD
};
