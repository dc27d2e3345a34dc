//! Trino and Presto, and Starburst and Athena, which derive from them.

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
    let mut roots = fragments::join(fragments)?;
    let Some(mut root) = roots.pop() else { return Ok(None) };
    whole::require_inputs(&root)?;
    if !roots.is_empty() {
        return Err(ReadError::Truncated("no operator reads one of its fragments".into()));
    }
    symbols::resolve(&mut root);
    let in_glue = |node: &Node| node.properties.get("catalog").is_some_and(|catalog| catalog == "awsdatacatalog");
    let platform = if root.walk().any(in_glue) { "athena" } else { engine };
    Ok(Some(Plan::new(platform, root)))
}
