//! Whether a plan in text is all there. JSON and XML show a cut by themselves.

use super::ReadError;
use crate::plan::{Node, Op, Plan};

/// Refuses a plan that was cut, and marks one that was shortened on purpose. `closed` says that its end is there.
pub fn check(plan: &mut Plan, closed: bool) -> Result<(), ReadError> {
    // Only the last operator and its ancestors can have lost an input to a cut.
    let mut last = std::iter::successors(Some(&plan.root), |node| node.children.last());
    let short = last.find(|node| node.inputs().count() < node.op.fewest_inputs()).map(lacks_input);
    match plan.incomplete.take().or(short) {
        Some(missing) if !closed && !is_excerpt(plan) => return Err(ReadError::Truncated(missing)),
        missing => plan.incomplete = missing,
    }
    Ok(())
}

/// Refuses a tree in which any operator lacks an input, for layouts whose last line need not be their last leaf.
pub fn require_inputs(root: &Node) -> Result<(), ReadError> {
    let passes_rows_on = |op| matches!(op, Op::Project | Op::Cte | Op::Subquery | Op::Output);
    let is_short = |node: &&Node| node.children.len() < node.op.fewest_inputs().max(passes_rows_on(node.op).into());
    root.walk().find(is_short).map_or(Ok(()), |node| Err(ReadError::Truncated(lacks_input(node))))
}

/// Refuses a tree that ends before the line that names a scan's table.
pub fn require_tables(root: &Node) -> Result<(), ReadError> {
    let is_nameless = |node: &&Node| node.op == Op::Scan && node.table.is_none() && node.properties.is_empty();
    let missing = |scan: &Node| ReadError::Truncated(format!("its {} names no table", scan.name.escape_debug()));
    root.walk().find(is_nameless).map(missing).map_or(Ok(()), Err)
}

pub fn lacks_input(node: &Node) -> String {
    format!("its {} lacks an input", node.name.escape_debug())
}

/// Whether a person, and not an accident, shortened the plan.
fn is_excerpt(plan: &Plan) -> bool {
    let raw = plan.raw.trim_ascii();
    let one_line = !raw.contains('\n') && raw.ends_with(')');
    let branch = raw.starts_with("->  ");
    let keeps_timing = raw.ends_with(" ms") && plan.execution_time_ms.is_some();
    let rearranged = plan.nodes().any(|node| node.op == Op::Join && node.inputs().count() > 2);
    // Firebolt says this of every operator beneath a cached result, so the rest tells nothing.
    let never_ran = raw.ends_with("Nothing was executed");
    never_ran || one_line || branch || keeps_timing || rearranged
}
