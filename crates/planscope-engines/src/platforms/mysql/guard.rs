//! Keeps a query from writing. Even a plain EXPLAIN runs subqueries, and the stored functions in them.

use std::collections::BTreeSet;

use crate::generic::{Link, Sql};
use crate::sql::{self, Token};
use crate::{Error, Result};

/// An application's transaction cannot be made read-only, so there [`objection`] is stricter.
pub fn enter(link: &mut Link) -> Result<()> {
    link.begin("START TRANSACTION READ ONLY")
}

/// What the server would run and planscope would take for a comment or a string. The protocol allows a second statement.
pub fn hidden_code(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    if sql.text.contains("/*!") || sql.text.contains("/*M!") {
        return Ok(Some("the server runs what its /*! … */ comment holds".into()));
    }
    if sql.text.contains(r"\'") || sql.text.contains(r#"\""#) {
        let mode = link.text("SELECT @@sql_mode")?;
        if mode.contains("NO_BACKSLASH_ESCAPES") || mode.contains("ANSI_QUOTES") && sql.text.contains(r#"\""#) {
            return Ok(Some("under this sql_mode, a backslash before a quote hides where the quote ends".into()));
        }
    }
    Ok(None)
}

/// What a read-only transaction lets through.
pub fn objection(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    if let Some(reason) = hidden_code(link, sql)? {
        return Ok(Some(reason));
    }
    let code = sql::code(link.platform, &sql.text);
    let has = |first, second| code.windows(2).any(|pair| pair[0].is_any(first) && pair[1].is_any(second));
    if has("FOR IN", "SHARE") {
        return Ok(Some("it locks rows".into()));
    } else if has("NEXT", "VALUE") || code.iter().any(|token| token.is_any("NEXTVAL")) {
        return Ok(Some("it advances a sequence".into()));
    }
    if let Some(reason) = link.calls(sql, "GET_LOCK RELEASE_LOCK RELEASE_ALL_LOCKS SETVAL") {
        return Ok(Some(reason));
    }
    if link.connection.is_borrowed() {
        return stored_code(link, sql);
    }
    // SET GLOBAL and KILL work in a read-only transaction, so a function must at least claim to be harmless.
    let function = link.text(&format!(
        "SELECT routine_name FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND \
         LOWER(routine_name) IN ({}) AND (sql_data_access = 'MODIFIES SQL DATA' OR \
         sql_data_access = 'CONTAINS SQL' AND is_deterministic = 'NO')",
        names(link, sql::called(&code))
    ))?;
    Ok((!function.is_empty()).then(|| format!("the function {function} may change something")))
}

/// Runs an EXPLAIN. The server will not even plan a write in a read-only transaction, so one that can reach no stored
/// function is planned in an ordinary transaction, which is rolled back.
pub fn planning<T>(link: &mut Link, sql: &Sql, explain: impl Fn(&mut Link) -> Result<T>) -> Result<T> {
    match explain(link) {
        Err(Error::Statement(message)) if message.contains("READ ONLY") && !link.connection.is_borrowed() => {
            if let Some(reason) = stored_code(link, sql)? {
                return Err(Error::Refused(format!("it writes, and {reason}")));
            }
            link.execute("START TRANSACTION READ WRITE")?;
            let plan = explain(link);
            link.control("ROLLBACK")?;
            enter(link).and(plan)
        }
        other => other,
    }
}

/// How `sql` might reach a stored function or a sequence: by name, or through a view that calls or hides one.
fn stored_code(link: &mut Link, sql: &Sql) -> Result<Option<String>> {
    const OURS: &str = "NOT IN ('sys', 'mysql', 'information_schema')";
    let code = sql::code(link.platform, &sql.text);
    let reached = link.text(&format!(
        "SELECT routine_name FROM information_schema.routines \
         WHERE routine_type = 'FUNCTION' AND LOWER(routine_name) IN ({}) \
         UNION ALL SELECT table_name FROM information_schema.views \
         WHERE table_schema {OURS} AND LOWER(table_name) IN ({}) AND (COALESCE(view_definition, '') = '' \
           OR EXISTS (SELECT 1 FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND routine_schema {OURS}) \
           OR EXISTS (SELECT 1 FROM information_schema.tables WHERE table_type = 'SEQUENCE'))",
        names(link, sql::called(&code)),
        names(link, &code)
    ))?;
    Ok((!reached.is_empty()).then(|| format!("even planning it might run stored code, through {reached}")))
}

/// The names among `tokens`, in lower case, as a list for IN.
fn names<'t>(link: &Link, tokens: impl IntoIterator<Item = &'t Token<'t>>) -> String {
    let names = tokens.into_iter().filter(|token| token.is_name() && !token.text.starts_with('\''));
    let names: BTreeSet<_> = names.map(|token| link.literal(&token.name().to_lowercase())).collect();
    names.into_iter().fold("''".to_owned(), |list, name| list + ", " + &name)
}
