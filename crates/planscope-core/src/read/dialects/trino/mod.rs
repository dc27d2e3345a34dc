//! Trino and Presto, and Starburst and Athena, which derive from them.

mod handles;
mod head;
mod json;
mod operators;
mod symbols;
mod text;

use super::Dialect;
use crate::read::{ReadError, Source, fragments, whole};
use crate::{Node, Plan};

pub const DIALECT: Dialect = Dialect {
    names: &["trino", "starburst", "presto", "athena"],
    recognises: |source| match source {
        Source::Json(value) => json::recognises(value),
        Source::Text(text) => text::recognises(text),
        _ => false,
    },
    read: |source| match source {
        Source::Json(value) => json::read(value),
        Source::Text(text) => text::read(text),
        _ => Ok(Vec::new()),
    },
};

/// Joins the fragments of a plan that `engine` or one of its descendants printed.
fn assemble(engine: &str, fragments: Vec<(String, Node)>) -> Result<Option<Plan>, ReadError> {
    // EXPLAIN ANALYZE leaves out fragment 0.
    if !fragments.is_empty() && !fragments.iter().any(|(id, _)| id == "0" || id == "1") {
        return Err(ReadError::Truncated("its first fragment is missing".into()));
    }
    let Some(mut root) = fragments::join_as_one(fragments)? else { return Ok(None) };
    whole::require_inputs(&root)?;
    symbols::resolve(&mut root);
    let in_glue = |node: &Node| node.properties.get("catalog").is_some_and(|catalog| catalog == "awsdatacatalog");
    let platform = if root.walk().any(in_glue) { "athena" } else { engine };
    Ok(Some(Plan::new(platform, root)))
}
