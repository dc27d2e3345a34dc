//! ClickHouse's query plans: indented, drawn with lines, or as JSON, with whichever details EXPLAIN was asked for.

mod expressions;
mod json;
mod steps;
mod text;

use super::Dialect;
use crate::read::indented::Branch;
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source, numbers};
use crate::{Node, Op, Plan};
use text::Summary;

pub const DIALECT: Dialect = Dialect { names: &["clickhouse"], recognises, read };

/// A step as any format printed it.
#[derive(Debug, Default)]
struct Step {
    name: String,
    description: String,
    /// In the order printed, with keys in lower case. An index's entries follow its `index`.
    details: Vec<(String, String)>,
    children: Vec<Step>,
}

impl Branch for Step {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => json::recognises(value),
        Source::Text(text) => text::recognises(text),
        _ => false,
    }
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Json(value) => json::read(value).map(|root| plan(root, Summary::new())).collect(),
        Source::Text(text) => {
            text::read(&text::unframed(text))?.into_iter().map(|(summary, root)| plan(root, summary)).collect()
        }
        _ => Ok(Vec::new()),
    }
}

fn plan(root: Step, summary: Summary) -> Result<Plan, ReadError> {
    let mut plan = Plan::new("clickhouse", steps::node(root));
    require_inputs(&plan.root)?;
    for (key, value) in summary {
        let time = |phase| numbers::milliseconds(value.split_once(phase)?.1);
        match key {
            "Output" => {
                let children = vec![std::mem::take(&mut plan.root)];
                plan.root = Node { projections: expressions::list(value), children, ..Node::new(Op::Project, key) };
            }
            "Time" => (plan.planning_time_ms, plan.execution_time_ms) = (time("planning "), time("execution ")),
            "Read" => share_rows_read(&mut plan.root, numbers::count(value).unwrap_or(0.0)),
            _ => drop(plan.properties.insert(key.to_owned(), value.to_owned())),
        }
    }
    Ok(plan)
}

/// A scan counts only the rows that pass its PREWHERE, and the rows read are counted only for the whole query. The
/// difference is shared among the scans that filter, by the granules that each reads.
fn share_rows_read(root: &mut Node, read: f64) {
    let weight = |node: &Node| {
        let filters = !node.filters.is_empty() || node.properties.contains_key("runtime filters");
        node.properties.get("granules").filter(|_| filters).and_then(|granules| numbers::count(granules)).unwrap_or(0.0)
    };
    let scans = || root.walk().filter(|node| node.op == Op::Scan);
    let removed = read - scans().filter_map(|scan| scan.actual).map(|actual| actual.rows).sum::<f64>();
    let total: f64 = scans().map(weight).sum();
    root.for_each_mut(|node| {
        let weight = weight(node);
        if let Some(actual) = node.actual.as_mut().filter(|_| weight > 0.0 && removed > 0.0) {
            actual.rows_removed = (removed * (weight / total)).round();
        }
    });
}
