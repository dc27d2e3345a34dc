//! A table's columns, indexes and size.

use planscope_core::run::{Index, Relation};

use crate::Result;
use crate::generic::Link;
use crate::sql::{backticked, dotted};

pub fn describe(link: &mut Link, schema: Option<&str>, name: &str) -> Result<Option<Relation>> {
    let in_schema = schema.map_or("DATABASE()".into(), |schema| link.literal(schema));
    let of_table = format!("WHERE table_schema = {in_schema} AND table_name = {}", link.literal(name));
    let columns = format!(
        "SELECT column_name, CONCAT_WS(' ', column_type, collation_name, IF(is_nullable = 'NO', 'NOT NULL', NULL)) \
         FROM information_schema.columns {of_table} ORDER BY ordinal_position"
    );
    let Some(mut relation) = link.relation(schema, name, &columns)? else { return Ok(None) };
    let indexes = link.texts(&format!(
        "SELECT index_name, MIN(non_unique), CONCAT(MIN(index_type), ' (', GROUP_CONCAT(CONCAT(COALESCE(column_name, \
         'expression'), COALESCE(CONCAT('(', sub_part, ')'), ''), IF(collation = 'D', ' DESC', '')) \
         ORDER BY seq_in_index SEPARATOR ', '), ')') \
         FROM information_schema.statistics {of_table} GROUP BY index_name ORDER BY index_name"
    ))?;
    let index = |[name, repeats, definition]: [String; 3]| Index { name, definition, unique: repeats == "0" };
    relation.indexes = indexes.into_iter().map(index).collect();
    relation.rows = link.text(&format!("SELECT table_rows FROM information_schema.tables {of_table}"))?.parse().ok();
    // InnoDB's estimate lags behind a table that was just filled.
    if relation.rows == Some(0) {
        let table = dotted(schema.into_iter().chain([name]), backticked);
        relation.rows.take_if(|_| link.text(&format!("SELECT 1 FROM {table} LIMIT 1")).ok() != Some("".into()));
    }
    Ok(Some(relation))
}
