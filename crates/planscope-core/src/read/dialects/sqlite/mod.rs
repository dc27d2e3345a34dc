//! SQLite's `EXPLAIN QUERY PLAN`, as rows or as the shell's tree, in the wording before 3.36 and since.

mod access;
mod select;
mod steps;
mod tree;

use std::collections::HashMap;

use super::Dialect;
use crate::read::{ReadError, Source};
use crate::{Node, Op, Plan};

pub use steps::Row;

pub(super) const DIALECT: Dialect = Dialect { names: &["sqlite"], recognises: steps::recognises, read };

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    let plan = |steps: &Vec<_>| Ok(Plan::new("sqlite", tree::build(steps, &mut |_, _, _| {})?));
    steps::of_source(source)?.iter().map(plan).collect()
}

/// The plan in the rows that a connection returned.
///
/// SQLite prints an alias where there is one. `identify` gets each loop's row id, printed name and node, and may set
/// the node's `op`, `table`, `alias` and `label` to what that name stands for.
pub fn plan_of_rows(rows: &[Row], mut identify: impl FnMut(i64, &str, &mut Node)) -> Result<Plan, ReadError> {
    let steps = steps::of_rows(rows.iter().copied())?;
    Ok(Plan { raw: steps::draw(&steps), ..Plan::new("sqlite", tree::build(&steps, &mut identify)?) })
}

/// Whether `node` is the loop of a min() or max(), which SQLite prints as a search with no condition.
pub fn seeks_extreme(node: &Node) -> bool {
    node.name == "SEARCH" && node.where_terms.is_empty() && node.properties.is_empty()
}

/// The tree in a plan's raw text, with what a connection had found out about its loops. None if one printed name stood
/// for two things, since the text cannot tell them apart.
pub(crate) fn read_again(old: &Plan) -> Option<Node> {
    let identity =
        |node: &Node| (node.op, node.table.clone(), node.label.clone(), node.access.filter(|_| seeks_extreme(node)));
    let mut known = HashMap::new();
    for node in old.nodes().filter(|node| matches!(node.name.as_str(), "SCAN" | "SEARCH")) {
        let Some(printed) = node.alias.as_ref().or(node.table.as_ref()).or(node.label.as_ref()) else { continue };
        let twin = known.insert((printed.to_ascii_lowercase(), seeks_extreme(node)), node);
        twin.is_none_or(|twin| identity(twin) == identity(node)).then_some(())?;
    }
    let mut identify = |_, printed: &str, node: &mut Node| {
        if let Some(old) =
            known.get(&(printed.to_ascii_lowercase(), seeks_extreme(node))).filter(|_| node.alias.is_none())
        {
            let (op, table, label, access) = identity(old);
            // An arm of a MULTI-INDEX OR becomes a probe only later.
            node.op = if op == Op::IndexProbe { Op::Scan } else { op };
            (node.table, node.label, node.alias, node.access) =
                (table, label, old.alias.clone(), access.or(node.access));
        }
    };
    tree::build(steps::of_source(&Source::Text(&old.raw)).ok()?.first()?, &mut identify).ok()
}

#[cfg(test)]
mod tests;
