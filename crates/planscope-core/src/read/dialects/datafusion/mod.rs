//! DataFusion, and Sail, which prints DataFusion's operators under Spark's headings.

mod expressions;
mod operators;
mod pgjson;
mod tables;
mod text;

pub(in crate::read) use expressions::{Names, equality};
pub(in crate::read) use operators::op;

use super::Dialect;
use crate::Plan;
use crate::read::indented::Branch;
use crate::read::{ReadError, Source};

pub const DIALECT: Dialect = Dialect { names: &["datafusion", "sail", "lakesail"], recognises, read };

/// An operator as any format printed it, with its arguments under the keys of the indented format.
#[derive(Debug, Default)]
struct Operator {
    name: String,
    /// The key is empty for an argument that has none.
    arguments: Vec<(String, String)>,
    metrics: Vec<(String, String)>,
    children: Vec<Operator>,
}

impl Branch for Operator {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

/// One stage of planning: its heading, and its lines.
type Section<'a> = (&'a str, Vec<&'a str>);

fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => pgjson::recognises(value),
        Source::Table(table) => table.column("plan_type").is_some() && table.column("plan").is_some(),
        Source::Text(text) => {
            let is_ours = |line: &str| is_physical(line) || error(line).is_some() || line.starts_with("TableScan: ");
            (text.contains("Exec") || text.contains("TableScan: ") || text.contains("Physical plan error"))
                && text.lines().map(|line| line.trim_start_matches([' ', '│'])).any(is_ours)
                && !text.contains("\n+- ")
        }
        Source::Xml(_) => false,
    }
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Json(value) => pgjson::read(value).map(|root| operators::plan("datafusion", root, None)).collect(),
        Source::Table(table) => {
            let (Some(heading), Some(plan)) = (table.column("plan_type"), table.column("plan")) else {
                return Ok(Vec::new());
            };
            let rows = table.rows.iter().map(|row| row[heading].trim().lines().chain(row[plan].lines()));
            read_sections(rows.flatten())
        }
        Source::Text(text) => read_sections(text.lines()),
        Source::Xml(_) => Ok(Vec::new()),
    }
}

fn is_physical(line: &str) -> bool {
    line.split([':', ',', ' ', '(']).next().is_some_and(|name| name.len() > "Exec".len() && name.ends_with("Exec"))
}

fn error(line: &str) -> Option<&str> {
    line.strip_prefix("Physical plan error:").or(line.strip_prefix("physical_plan_error"))
}

fn is_heading(line: &str) -> bool {
    ["logical_plan", "physical_plan", "initial_", "analyzed_", "Plan with ", "Output Rows", "Duration", "== "]
        .iter()
        .any(|start| line.starts_with(start))
}

/// Each physical plan, or failing any, the last logical one.
fn read_sections<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Vec<Plan>, ReadError> {
    let mut sections: Vec<Section> = vec![("", Vec::new())];
    for line in lines.filter(|line| !line.trim().is_empty()) {
        match sections.last_mut() {
            Some((_, lines)) if !is_heading(line.trim_start()) => lines.push(line),
            _ => sections.push((line.trim(), Vec::new())),
        }
    }
    if sections.len() > 1 {
        sections.remove(0);
    }
    let (mut plans, mut logical) = (Vec::new(), None);
    for (heading, lines) in &sections {
        if error(heading).is_some() || lines.first().and_then(|line| error(line.trim_start())).is_some() {
            let cause = lines.last().map_or("", |line| error(line).unwrap_or(line));
            return Err(ReadError::EngineError(cause.trim().to_owned()));
        }
        let platform = if heading.starts_with("==") { "sail" } else { "datafusion" };
        match *heading {
            "logical_plan" | "== Optimized Logical Plan ==" => logical = Some(text::read(lines)?),
            "" | "physical_plan" | "Plan with Metrics" | "== Physical Plan ==" => {
                plans.push(operators::plan(platform, text::read(lines)?, logical.take())?);
            }
            _ => {}
        }
    }
    // EXPLAIN prints a physical plan after the logical one unless it was told not to.
    if let Some(root) = logical {
        let incomplete = Some("its physical plan is missing".to_owned());
        plans.push(Plan { incomplete, ..operators::plan("datafusion", root, None)? });
    }
    Ok(plans)
}
