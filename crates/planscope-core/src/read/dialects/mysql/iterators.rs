//! The tree format and JSON version 2, which describe each operator in the same words.

use super::operators::operator;
use super::settle_source;
use crate::plan::{Access, Actual};
use crate::read::fill::subtract_child_times;
use crate::read::indented::{Indented, margin};
use crate::read::json::{self, Value};
use crate::read::whole::require_inputs;
use crate::read::{ReadError, numbers};
use crate::{Node, Op, Plan};

/// What MySQL prints for an UPDATE or DELETE of one table.
const NO_TREE: &str = "<not executable by iterator executor>";

pub fn recognises(text: &str) -> bool {
    // PostgreSQL puts two spaces after its arrow.
    let is_operator =
        |line: &str| arrow(line).is_some_and(|(_, text)| text.starts_with(char::is_uppercase) || text == NO_TREE);
    text.lines().filter(|line| !line.trim().is_empty()).take(2).any(|line| is_operator(line) && !line.starts_with("  "))
}

fn arrow(line: &str) -> Option<(usize, &str)> {
    let (indent, text) = margin(line.strip_prefix("EXPLAIN: ").unwrap_or(line), "");
    Some((indent, text.strip_prefix("-> ")?))
}

pub fn read_text(text: &str) -> Result<Vec<Plan>, ReadError> {
    let mut tree = Indented::default();
    let mut last = "";
    for (indent, line) in text.lines().filter_map(arrow) {
        tree.push(indent, line_node(line))?;
        last = line;
    }
    if last.matches('(').count() > last.matches(')').count() && !last.contains('\'') {
        return Err(ReadError::Truncated("it ends inside an operator".into()));
    }
    let mut roots: Vec<Node> = Vec::new();
    for top in tree.finish() {
        // The subqueries of the select list follow the main tree.
        match roots.last_mut().filter(|_| top.role.is_some()) {
            Some(root) => root.children.push(top),
            None => roots.push(top),
        }
    }
    roots.into_iter().map(finish).collect()
}

/// Reads `Table scan on t  (cost=1..2.5 rows=9) (actual time=0.1..0.2 rows=9 loops=1)`.
fn line_node(line: &str) -> Node {
    let (line, actual) = without_figures(line, &["(actual ", "(never executed"]);
    let (line, estimate) = without_figures(line, &["(cost=", "(rows="]);
    let mut node = operator(line);
    let figure = |text: &str, key| numbers::count(text.split_once(key)?.1);
    node.estimate.rows = figure(estimate, "rows=");
    node.estimate.cost = figure(estimate, "..").or(figure(estimate, "cost="));
    node.estimate.startup_cost = figure(estimate, "cost=").filter(|_| estimate.contains(".."));
    if !actual.is_empty() {
        node.actual =
            Some(totals(figure(actual, "rows="), figure(actual, ".."), figure(actual, "loops=").unwrap_or(0.0)));
    }
    node
}

/// Takes the last bracket off `line`, if it opens in one of the given ways.
fn without_figures<'a>(line: &'a str, openings: &[&str]) -> (&'a str, &'a str) {
    let parts = line.rfind('(').map(|start| line.split_at(start));
    let found =
        parts.filter(|(_, last)| openings.iter().any(|opening| last.starts_with(opening)) && !last.contains('\''));
    found.map_or((line, ""), |(rest, figures)| (rest.trim_end(), figures))
}

fn totals(rows: Option<f64>, milliseconds: Option<f64>, loops: f64) -> Actual {
    let own_time_ms = milliseconds.map(|time| time * loops);
    Actual { rows: (rows.unwrap_or(0.0) * loops).round(), loops: Some(loops), own_time_ms, ..Actual::default() }
}

/// The first operator.  In older versions it is the document itself.
pub fn top<'a>(document: &'a Value<'a>) -> Option<&'a Value<'a>> {
    let is_whole = ["query", "query_type", "access_type"].into_iter().any(|key| document.get(key).is_string());
    [document.get("query_plan"), document].into_iter().find(|top| is_whole && top.get("operation").is_string())
}

pub fn read_json(document: &Value) -> Result<Option<Plan>, ReadError> {
    let sql = document.get("query").as_str().map(str::to_owned);
    top(document).map(|top| Ok(Plan { sql, ..finish(json_node(top))? })).transpose()
}

fn json_node(value: &Value) -> Node {
    let text = |key| value.get(key).as_str();
    let figure = |key| json::number(value.get(key));
    let mut node = operator(text("operation").unwrap_or_default());
    let inputs = ["inputs", "inputs_from_select_list"].into_iter().flat_map(|key| json::items(value.get(key)));
    node.children = inputs.map(json_node).collect();
    if let Some(table) = text("table_name").filter(|_| node.op == Op::Scan && node.inputs().next().is_none()) {
        node.table = Some(table.to_owned());
        node.alias = text("alias").filter(|&alias| alias != table).map(str::to_owned);
        node.schema = text("schema_name").map(str::to_owned);
    }
    node.output = json::items(value.get("used_columns")).iter().map(json::text).collect();
    node.estimate.rows = figure("estimated_rows");
    node.estimate.cost = figure("estimated_total_cost");
    node.estimate.startup_cost = figure("estimated_first_row_cost");
    if value.as_object().is_some_and(|fields| fields.contains_key("actual_loops")) {
        node.actual =
            Some(totals(figure("actual_rows"), figure("actual_last_row_ms"), figure("actual_loops").unwrap_or(0.0)));
    }
    match text("heading") {
        Some(heading) => Node { children: vec![node], ..operator(heading) },
        None => node,
    }
}

fn finish(mut root: Node) -> Result<Plan, ReadError> {
    if root.name == NO_TREE {
        return Err(ReadError::NoPlan("MySQL prints no tree for this statement. Use EXPLAIN FORMAT=TRADITIONAL"));
    }
    require_inputs(&root)?;
    root.for_each_mut(|node| {
        if node.op == Op::Scan && node.table.is_none() {
            merge_indexes(node);
        }
        settle_source(node);
    });
    subtract_child_times(&mut root);
    Ok(Plan::new("mysql", root))
}

/// An index merge reads one table, through the row ids that its inputs find.
fn merge_indexes(merge: &mut Node) {
    let scan = merge.walk().find(|node| node.table.is_some());
    (merge.table, merge.alias) = scan.map(|scan| (scan.table.clone(), scan.alias.clone())).unwrap_or_default();
    merge.index = Some(merge.walk().filter_map(|probe| probe.index.as_deref()).collect::<Vec<_>>().join(","));
    merge.access = Some(Access::Search);
    for input in &mut merge.children {
        input.for_each_mut(|probe| probe.op = if probe.op == Op::Scan { Op::IndexProbe } else { probe.op });
    }
}
