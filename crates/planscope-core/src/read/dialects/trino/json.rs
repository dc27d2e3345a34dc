//! The JSON format: one operator tree, or a map of fragments. Trino gives an operator's arguments as a `descriptor`;
//! Presto and early Trino give the text format's `identifier`.

use super::assemble;
use super::head::{Arguments, split_head};
use super::operators::Operator;
use crate::plan::Actual;
use crate::read::json::{self, Value};
use crate::read::{ReadError, numbers};
use crate::{Node, Plan};

pub fn recognises(value: &Value) -> bool {
    fragments(value).first().is_some_and(|(_, root)| is_operator(root))
}

pub fn read(value: &Value) -> Result<Vec<Plan>, ReadError> {
    let mut fragments = fragments(value);
    fragments.retain(|(_, root)| is_operator(root));
    let is_presto = fragments.first().is_some_and(|(_, root)| root.get("remoteSources").is_array());
    let trees = fragments.into_iter().map(|(id, root)| (id.to_owned(), node(root))).collect();
    Ok(assemble(if is_presto { "presto" } else { "trino" }, trees)?.into_iter().collect())
}

fn is_operator(value: &Value) -> bool {
    value.get("name").is_string() && (value.get("descriptor").is_object() || value.get("identifier").is_string())
}

fn fragments<'a>(value: &'a Value<'a>) -> Vec<(&'a str, &'a Value<'a>)> {
    if is_operator(value) {
        return vec![("0", value)];
    }
    // Athena's EXPLAIN ANALYZE lists its fragments, each with a map that holds its tree.
    let maps: Vec<_> = match value.get("fragments").as_array() {
        Some(list) => list.iter().map(|fragment| fragment.get("logicalPlan")).collect(),
        None => vec![value],
    };
    let root = |fragment: &'a Value<'a>| match fragment.get("plan") {
        Value::Null => json::items(fragment).first(),
        plan => Some(plan),
    };
    let entries = maps.into_iter().filter_map(Value::as_object).flat_map(|map| map.iter());
    entries.filter_map(|(id, fragment)| Some((id, root(fragment)?))).collect()
}

fn node(value: &Value) -> Node {
    let text = |key| value.get(key).as_str().unwrap_or_default();
    let head = [text("name"), text("identifier")].concat();
    let (name, mut arguments) = split_head(&head);
    if let Some(descriptor) = value.get("descriptor").as_object() {
        let named = descriptor.iter().filter_map(|(key, value)| Some((key, value.as_str()?)));
        arguments = Arguments { named: named.collect(), ..arguments };
    }
    let details = json::items(value.get("details")).iter().filter_map(Value::as_str).flat_map(str::lines);
    let children = json::items(value.get("children")).iter().map(node).collect();
    let mut node = Operator { name, arguments, details: details.map(str::trim).collect() }.into_node(children);

    // A fused operator has an estimate for each of its steps.
    if let Some(estimate) = json::items(value.get("estimates")).last() {
        node.estimate.rows = json::number(estimate.get("outputRowCount"));
    }
    let statistics = value.get("distributedNodeStats");
    if let Some(rows) = numbers::count(&json::text(statistics.get("nodeOutputRows"))) {
        let own_time_ms = statistics.get("nodeCpuTime").as_str().and_then(numbers::milliseconds);
        node.actual = Some(Actual { rows, own_time_ms, ..Actual::default() });
    }
    node
}
