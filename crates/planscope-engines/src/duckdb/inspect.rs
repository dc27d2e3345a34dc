//! Asks DuckDB what a statement would do.
//!
//! Read-only mode protects the database and nothing else: COPY TO, ATTACH, INSTALL and SET all get through it. So a
//! statement is a read only if DuckDB parses it as a query, binds it in a read-only transaction, and plans nothing
//! that acts.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::catalog::Catalog;
use super::functions::{acts, calls};
use super::text::Text;
use crate::adbc::Connection;
use crate::sql::{self, is_among};
use crate::{Error, Result};

/// The first words of statements that have no plan. They are not sent at all, because binding EXPORT creates a folder.
const UTILITIES: &str = "ABORT ALTER ANALYZE ANALYSE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT CONNECT CREATE \
                         DEALLOCATE DETACH DISCONNECT DROP END EXECUTE EXPLAIN EXPORT FORCE IMPORT INSTALL LOAD PRAGMA \
                         PREPARE RESET ROLLBACK SET START USE VACUUM";

/// Logical operators that write.
const WRITING_OPERATORS: &str = "insert update delete merge_into copy_to_file";

const PARSER_ERROR: &str = "Parser Error";

pub enum Finding {
    Read,
    Write(String),
    Unbound,
    Utility(String),
}

pub struct Examined {
    pub finding: Finding,
    pub relations: Vec<String>,
    /// The estimated plan, as JSON.
    pub plan: Option<String>,
}

/// DuckDB's plans of one statement, as JSON.
struct Explained {
    /// As bound, before any scan or call is optimised away.
    bound: String,
    /// The physical plan of a query with all its values, else the optimised logical plan.
    chosen: Option<String>,
    is_query: bool,
}

pub fn examine(connection: &mut Connection, catalog: &Catalog, text: &Text) -> Result<Examined> {
    let utility = |reason| Ok(Examined { finding: Finding::Utility(reason), relations: Vec::new(), plan: None });
    if let Some(word) = utility_word(&text.sql) {
        return utility(format!("{} is not a query", word.to_uppercase()));
    }
    let reach = catalog.reach(&text.sql);
    let called = reach.calls.iter().find(|name| acts(catalog, name)).map(|name| calls(name));
    if reach.pivots()
        && let Some(reason) = called.clone().or_else(|| reach.calls.get("query").map(|name| calls(name)))
    {
        return utility(reason);
    }
    ensure_single(connection, &text.sql)?;
    let explained = explain(connection, text)?;
    let planned = values_of(&explained.bound, "name").map(|name| name.to_lowercase()).find_map(|name| {
        let writes = is_among(WRITING_OPERATORS, &name).then(|| "it writes".to_owned());
        writes.or_else(|| acts(catalog, &name).then(|| calls(&name)))
    });
    let finding = match planned.or(called) {
        _ if text.unbound => Finding::Unbound,
        Some(reason) => Finding::Write(reason),
        None if explained.is_query => Finding::Read,
        None => Finding::Write("it writes".into()),
    };
    let scanned: Vec<_> = values_of(&explained.bound, "Table").collect();
    let relations = catalog.relations(&reach, explained.is_query.then_some(&scanned));
    Ok(Examined { finding, relations, plan: explained.chosen })
}

pub fn utility_word(statement: &str) -> Option<&str> {
    let code = sql::code("duckdb", statement);
    let first = code.first()?;
    let copies_database = first.is_any("COPY") && code.get(1).is_some_and(|second| second.is_any("FROM"));
    (first.is_any(UTILITIES) || copies_database).then_some(first.text)
}

/// The driver executes all but the last statement of any text that it is handed, so DuckDB's parser must agree with
/// ours that there is one. Two commas parse only inside a string, a quoted name or a comment, as a lone statement's
/// semicolons must be.
pub fn ensure_single(connection: &mut Connection, sql: &str) -> Result<()> {
    if !sql.contains(';') {
        return Ok(());
    }
    let probe = format!("EXPLAIN {}", sql.replace(';', ",,"));
    match super::read_only(connection, |connection| connection.prepare(&probe)).map_err(without_excerpt) {
        Err(Error::Statement(message)) if message.starts_with(PARSER_ERROR) => {
            Err(Error::Statement(format!("DuckDB does not read this as one statement. {message}")))
        }
        // It parsed, and the altered strings may well not bind.
        Err(Error::Statement(_)) => Ok(()),
        other => other,
    }
}

fn explain(connection: &mut Connection, text: &Text) -> Result<Explained> {
    let sql = &text.sql;
    let mut refusal = None;
    if !text.unbound {
        // Only a query parses in brackets.
        match stages(connection, &format!("({sql}\n)")) {
            Ok([bound, _, physical]) => return Ok(Explained { bound, chosen: Some(physical), is_query: true }),
            Err(Error::Statement(message)) if message.starts_with(PARSER_ERROR) => {}
            Err(Error::Statement(message)) if message.contains("read-only mode") => refusal = Some(message),
            Err(other) => return Err(other),
        }
    }
    // PREPARE writes nothing and needs no values, and its logical plan holds the statement's.
    match (stages(connection, &format!("PREPARE planscope AS {sql}")), refusal) {
        (Ok([bound, optimised, _]), _) => Ok(Explained { bound, chosen: beneath_root(&optimised), is_query: false }),
        (Err(Error::Statement(_)), Some(_)) => Ok(Explained { bound: String::new(), chosen: None, is_query: false }),
        (Err(error), _) => Err(error),
    }
}

/// The bound, optimised and physical plans.
fn stages(connection: &mut Connection, sql: &str) -> Result<[String; 3]> {
    let explain = format!("EXPLAIN (FORMAT json) {sql}");
    let mut rows = super::read_only(connection, |connection| connection.texts(&explain)).map_err(without_excerpt)?;
    // Version 1.5 turns such a PIVOT into several statements, and its driver gives only the last one's rows.
    if rows.is_empty() {
        return Err(Error::Statement("DuckDB gave no plan. If this is a PIVOT, list its values with IN (…)".into()));
    }
    Ok(["logical_plan", "logical_opt", "physical_plan"].map(|stage| {
        rows.iter_mut().find(|[key, _]| key == stage).map(|[_, plan]| std::mem::take(plan)).unwrap_or_default()
    }))
}

/// DuckDB ends a message with the line at fault, which would show our wrapping as the user's.
pub fn without_excerpt(error: Error) -> Error {
    match error {
        Error::Statement(message) => Error::Statement(message.split("\n\nLINE ").next().unwrap_or_default().into()),
        other => other,
    }
}

fn beneath_root(json: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Root<'a> {
        #[serde(borrow)]
        children: Vec<&'a RawValue>,
    }
    let [root]: [Root; 1] = serde_json::from_str(json).ok()?;
    root.children.first().map(|child| format!("[{child}]"))
}

/// The text values of `key` at any depth. Quotes inside a JSON string are escaped, so only a real key matches.
fn values_of<'a>(json: &'a str, key: &str) -> impl Iterator<Item = String> + 'a {
    let key = format!("\"{key}\":");
    let starts: Vec<_> = json.match_indices(&key).map(|(at, _)| at + key.len()).collect();
    starts.into_iter().filter_map(|at| serde_json::Deserializer::from_str(&json[at..]).into_iter().next()?.ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::duckdb::{DuckDb, IN_MEMORY};

    #[test]
    fn the_engine_itself_tells_one_statement_from_two() {
        let Some(library) = planscope_testkit::duckdb() else { return };
        let mut session = DuckDb::open(IN_MEMORY.as_ref(), &Options { driver: Some(library), ..Options::default() });
        let connection = &mut session.as_mut().unwrap().connection;
        for one in
            ["SELECT ';' AS \"a;\" /* ; /* ; */ ; */ -- ;", "SELECT $x$;$x$, E'\\';'", "DELETE FROM t WHERE a = ';'"]
        {
            ensure_single(connection, one).unwrap();
        }
        for two in ["CREATE TABLE t (a INT); SELECT 1", "SELECT 1 --\r; CREATE TABLE t (a INT); SELECT 1"] {
            assert!(ensure_single(connection, two).is_err(), "{two}");
        }
        assert!(connection.execute("FROM t").is_err());
    }
}
