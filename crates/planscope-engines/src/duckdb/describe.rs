//! Tables and views as a run records them.

use std::collections::HashSet;

use planscope_core::run::{Index, Relation, RelationKind};

use super::catalog::relation;
use crate::Result;
use crate::adbc::Connection;
use crate::sql::quoted;

pub fn describe(connection: &mut Connection, keys: &[String]) -> Result<Vec<Relation>> {
    let entries = connection.texts(
        "SELECT 'table', schema_name, table_name, sql FROM duckdb_tables() WHERE database_name = current_database()
         UNION ALL
         SELECT 'view', schema_name, view_name, sql FROM duckdb_views() WHERE database_name = current_database()
         ORDER BY ALL",
    )?;
    let indexes = connection.texts::<5>(
        "SELECT schema_name, table_name, index_name, expressions::VARCHAR, is_unique::VARCHAR
         FROM duckdb_indexes() WHERE database_name = current_database() ORDER BY ALL",
    )?;
    let keys: HashSet<_> = keys.iter().collect();
    let mut relations = Vec::new();
    for [kind, schema, name, sql] in entries {
        let mut found =
            Relation { definition: sql.trim_end().trim_end_matches(';').into(), ..relation(&schema, &name) };
        if !keys.contains(&found.key()) {
            continue;
        }
        if kind == "view" {
            found.kind = RelationKind::View;
        } else {
            // The catalog's own figure goes on counting deleted rows, and DuckDB counts from its metadata.
            let count = format!("SELECT count(*)::VARCHAR FROM {}.{}", quoted(&schema), quoted(&name));
            found.rows = connection.texts(&count)?.first().and_then(|[rows]| rows.parse().ok());
            let own = indexes.iter().filter(|index| index[0] == schema && index[1] == name);
            found.indexes = own.map(index).collect();
        }
        relations.push(found);
    }
    Ok(relations)
}

fn index([_, _, name, expressions, unique]: &[String; 5]) -> Index {
    let inner = expressions.strip_circumfix('[', ']').unwrap_or(expressions);
    Index { name: name.clone(), definition: format!("({inner})"), unique: unique == "true" }
}
