//! Snowflake. EXPLAIN needs no warehouse and has no ANALYZE, and there is no read-only transaction.

use crate::generic::{self, Description, Link, Literals, Plans, Sql};
use crate::{Platform, Result, Tested, sql};

pub const PLATFORM: Platform = generic::billed("snowflake", Tested::Never, &DESCRIPTION);

const DESCRIPTION: Description = Description {
    reach: generic::vendor!("snowflake", "PLANSCOPE_SNOWFLAKE_LIBRARY", "snowflake-connector-python"),
    literals: Literals::BACKSLASHED,
    version: "SELECT CURRENT_VERSION()",
    set: |link, key, value| link.execute(&format!("ALTER SESSION SET {key} = {}", link.setting(value))),
    start: |link| {
        link.execute("ALTER SESSION SET USE_CACHED_RESULT = FALSE")?;
        link.set_backstop(|limit| format!("ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = {}", limit.as_secs()))
    },
    // As in `WITH p AS PROCEDURE … CALL p()`.
    statement_words: "PROCEDURE",
    objection,
    plans: Plans::Estimated(|link, sql| link.plan("EXPLAIN USING JSON", sql)),
    ..Description::STANDARD
};

fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    let code = sql::code(link.platform, &sql.text);
    let reason = |token: &sql::Token| match token.text.trim_matches('"').to_ascii_uppercase() {
        _ if sql.text[token.start..].starts_with("->>") => Some("its ->> chains a second statement to it".into()),
        word if word == "NEXTVAL" || word == "GETNEXTVAL" => Some("it advances a sequence".into()),
        word if word.starts_with("SYSTEM$") => Some(format!("{word} may change something")),
        _ => None,
    };
    Ok(code.iter().find_map(reason))
}
