//! The names that a statement reaches, through views and macros.

use std::collections::{BTreeSet, HashMap, HashSet};

use planscope_core::expr::{self, Kind};
use planscope_core::run::Relation;

use crate::sql::{self, Token};

const DEFAULT_SCHEMA: &str = "main";

/// Kind, schema, name and body of all that a statement's effect depends on.
pub const ENTRIES: &str = "
    SELECT 'table', schema_name, table_name, '' FROM duckdb_tables() WHERE database_name = current_database()
    UNION ALL
    SELECT 'view', schema_name, view_name, sql FROM duckdb_views() WHERE NOT internal
    UNION ALL
    SELECT DISTINCT CASE WHEN function_type = 'table' THEN 'source' WHEN stability = 'VOLATILE' THEN 'volatile' ELSE 'macro' END,
        schema_name, function_name, macro_definition
    FROM duckdb_functions() WHERE function_type = 'table' OR stability = 'VOLATILE' OR NOT internal";

/// Everything is filed under its name in lower case, since DuckDB ignores case even in quotes.
#[derive(Default)]
pub struct Catalog {
    tables: HashMap<String, Vec<String>>,
    views: HashMap<String, Vec<String>>,
    /// The bodies of views and macros.
    bodies: HashMap<String, Vec<String>>,
    pub table_functions: HashSet<String>,
    pub volatile_functions: HashSet<String>,
}

/// The names in a statement and in the views and macros behind it. It errs towards too many.
#[derive(Default)]
pub struct Reach {
    pub names: HashSet<String>,
    /// The names that a bracket follows.
    pub calls: BTreeSet<String>,
}

impl Reach {
    /// To find its columns, a PIVOT runs its source even under EXPLAIN.
    pub fn pivots(&self) -> bool {
        self.names.contains("pivot") || self.names.contains("pivot_wider")
    }
}

impl Catalog {
    /// From the rows of [`ENTRIES`].
    pub fn of(entries: Vec<[String; 4]>) -> Self {
        let mut catalog = Self::default();
        for [kind, schema, name, body] in entries {
            let filed = name.to_lowercase();
            if !body.is_empty() {
                catalog.bodies.entry(filed.clone()).or_default().push(body);
            }
            match kind.as_str() {
                "table" => catalog.tables.entry(filed).or_default().push(relation(&schema, &name).key()),
                "view" => catalog.views.entry(filed).or_default().push(relation(&schema, &name).key()),
                "source" => _ = catalog.table_functions.insert(filed),
                "volatile" => _ = catalog.volatile_functions.insert(filed),
                _ => {}
            }
        }
        catalog
    }

    pub fn reach(&self, sql: &str) -> Reach {
        let mut reach = Reach::default();
        let mut pending = vec![sql];
        while let Some(text) = pending.pop() {
            let code = sql::code("duckdb", text);
            let name = |token: &Token| {
                matches!(token.kind, sql::Kind::Word | sql::Kind::QuotedName).then(|| token.name().to_lowercase())
            };
            reach.calls.extend(sql::called(&code).filter_map(name));
            for name in code.iter().filter_map(name) {
                let bodies = self.bodies.get(&name);
                if reach.names.insert(name) {
                    pending.extend(bodies.into_iter().flatten().map(String::as_str));
                }
            }
        }
        reach
    }

    /// The keys of the views in `reach`, and of the tables that a plan `scanned`. Plans name neither views nor the
    /// table that a write goes to, so for a write every table in reach counts.
    pub fn relations(&self, reach: &Reach, scanned: Option<&[String]>) -> Vec<String> {
        let named = |entries: &HashMap<String, Vec<String>>| -> Vec<String> {
            reach.names.iter().filter_map(|name| entries.get(name)).flatten().cloned().collect()
        };
        let tables = match scanned {
            Some(scanned) => scanned.iter().filter_map(|table| key_of(table)).collect(),
            None => named(&self.tables),
        };
        tables.into_iter().chain(named(&self.views)).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// The key of a table that a plan prints as `database.schema.name`.
fn key_of(table: &str) -> Option<String> {
    let parts = expr::lex(table).filter(|token| matches!(token.kind, Kind::Word | Kind::QuotedName));
    let mut parts: Vec<_> = parts.map(|token| expr::unquote(token.text)).collect();
    let name = parts.pop()?;
    Some(relation(parts.last().map_or(DEFAULT_SCHEMA, AsRef::as_ref), &name).key())
}

pub fn relation(schema: &str, name: &str) -> Relation {
    let schema = (schema != DEFAULT_SCHEMA).then(|| schema.to_owned());
    Relation { name: name.to_owned(), schema, ..Relation::default() }
}
