//! Spark SQL's physical plans, and those of Databricks with Photon.

mod expressions;
mod lines;
mod operators;
mod reuse;
mod scans;

use super::Dialect;
use crate::Plan;
use crate::read::indented::Branch;
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source};

pub const DIALECT: Dialect = Dialect { names: &["spark", "databricks"], recognises, read };

const PHYSICAL: &str = "== Physical Plan ==";

/// An operator as Spark printed it.
#[derive(Debug, Default)]
struct Operator<'a> {
    name: &'a str,
    /// What follows the name in the tree.
    rest: &'a str,
    /// Its number in a formatted plan.
    number: Option<&'a str>,
    /// The lines beneath its number in a formatted plan.
    details: Vec<(&'a str, &'a str)>,
    statistics: Option<&'a str>,
    /// Its line was drawn as one that a sibling follows.
    has_next_sibling: bool,
    children: Vec<Operator<'a>>,
}

impl Branch for Operator<'_> {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

impl<'a> Operator<'a> {
    fn detail(&self, key: &str) -> Option<&'a str> {
        self.details.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
    }

    fn arguments(&self) -> &'a str {
        self.detail("Arguments").unwrap_or(self.rest)
    }
}

fn recognises(source: &Source) -> bool {
    let Source::Text(text) = source else { return false };
    text.contains(PHYSICAL)
        || text.contains("== Parsed Logical Plan ==")
        || text.trim_start().starts_with("AdaptiveSparkPlan")
        || text.trim_start().starts_with("*(") && text.contains("+- ")
        || text.starts_with("Error occurred during query planning")
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    let Source::Text(text) = source else { return Ok(Vec::new()) };
    let sections: Vec<_> = text.split(PHYSICAL).collect();
    if let Some((_, cause)) = text.split_once("Error occurred during query planning:") {
        return Err(engine_error(cause));
    }
    match sections[..] {
        [whole] if whole.contains(" Logical Plan ==") => {
            Err(ReadError::Truncated("it has no physical plan".to_owned()))
        }
        [whole] => Ok(vec![plan(whole, "")?]),
        _ => sections.windows(2).map(|pair| plan(pair[1], pair[0])).collect(),
    }
}

fn engine_error(text: &str) -> ReadError {
    ReadError::EngineError(text.trim().lines().next().unwrap_or_default().trim_end_matches('.').to_owned())
}

/// `before` may hold the logical plan, which alone has the estimates of EXPLAIN COST.
fn plan(text: &str, before: &str) -> Result<Plan, ReadError> {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    if first_word.ends_with("Exception:") || first_word.ends_with("Error:") {
        return Err(engine_error(text));
    }
    let mut root = reuse::tree(lines::read(&expressions::quote_lookalikes(text))?);
    require_inputs(&root)?;
    if let Some((_, logical)) = before.rsplit_once("== Optimized Logical Plan ==") {
        root.estimate.rows = logical.trim_start().lines().next().and_then(operators::row_count);
    }
    let is_databricks = text.contains("Photon") || text.contains("PreparedDeltaFileIndex") || text.contains("dbfs:/");
    Ok(Plan::new(if is_databricks { "databricks" } else { "spark" }, root))
}
