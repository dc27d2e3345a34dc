//! EXPLAIN's fragments, each of which sends its rows to the exchanges that its sinks name.

use std::collections::HashMap;

use super::{conditions, items, operator, read_join_type};
use crate::read::fill::unbracketed;
use crate::read::stacked::Stacked;
use crate::read::whole::require_tables;
use crate::read::{ReadError, fragments, numbers};
use crate::{Node, Op};

/// Holds an exchange's number until its fragment is found.
const ID: &str = "id";

pub fn read(text: &str) -> Result<Option<Node>, ReadError> {
    let mut trees: Vec<Stacked> = Vec::new();
    let mut senders = HashMap::new();
    let mut writes_table = false;
    for line in text.lines().map(str::trim_end) {
        let rest = line.trim_start_matches([' ', '|', '-']);
        if rest.starts_with("PLAN FRAGMENT ") {
            trees.push(Stacked::default());
        } else if rest == "Tuples:" || rest.starts_with("=====") || rest == "Statistics" {
            break;
        } else if let Some(id) = rest.strip_prefix("EXCHANGE ID: ").and_then(|id| id.parse::<u32>().ok()) {
            senders.insert(id.to_string(), trees.len().to_string());
        } else if let Some(tree) = trees.last_mut() {
            if let Some(node) = head(rest) {
                tree.push(&line[..line.len() - rest.len()], node)?;
            } else if let Some(node) = tree.last_mut() {
                read_detail(node, rest);
            } else {
                writes_table |= rest.ends_with("TABLE SINK");
            }
        }
    }

    let mut parts = Vec::new();
    for (number, tree) in (1..).zip(trees) {
        let mut root = tree.finish().ok_or_else(|| ReadError::Truncated("a fragment has no operators".into()))?;
        root.for_each_mut(|node| {
            let sender = node.properties.remove(ID).and_then(|id| senders.get(&id));
            node.children.extend(sender.map(|sender| fragments::link(sender)));
            if node.op == Op::Union && node.children.is_empty() {
                node.op = Op::Values;
            }
        });
        parts.push((format!("{number}"), root));
    }
    let root = fragments::join_as_one(parts)?;
    root.iter().try_for_each(require_tables)?;
    Ok(root.map(|root| if writes_table { root.under(Op::Modify, "TABLE SINK") } else { root }))
}

/// The operator on a line such as `3:VAGGREGATE (update serialize)(412)`.
fn head(line: &str) -> Option<Node> {
    let (id, rest) = line.split_once(':').filter(|(_, rest)| rest.starts_with(char::is_alphabetic))?;
    let id: u32 = id.parse().ok()?;
    let mut node = operator(rest.split('(').next()?.trim());
    node.partial = rest.contains(" serialize)");
    node.note(ID, &id.to_string());
    Some(node)
}

fn read_detail(node: &mut Node, line: &str) {
    if let Some(rows) = line.strip_prefix("cardinality=") {
        node.estimate.rows = numbers::count(rows);
    } else if let Some(partitions) = line.strip_prefix("partitions=").or(line.strip_prefix("partition=")) {
        node.partitions = numbers::count(partitions).map(|count| count as u64);
    } else if let Some((key, value)) = line.split_once(':') {
        let value = value.trim();
        match key.to_ascii_lowercase().as_str() {
            "table" => {
                // A name in brackets that is not the table's own is the rollup that answers in its place.
                let name = value.split(", ").next().unwrap_or(value).trim_start_matches("default_cluster:");
                let (table, rollup) = name.trim_end_matches(')').split_once('(').unwrap_or((name, "null"));
                node.set_table(table);
                node.index = (rollup != "null" && node.table.as_deref() != Some(rollup)).then(|| rollup.to_owned());
            }
            "join op" => read_join_type(node, value),
            "equal join conjunct" => node.join_conditions.extend(conditions(value)),
            "predicates" | "other predicates" | "other join predicates" | "join conjuncts" | "having" => {
                node.filters.extend(conditions(value));
            }
            "output" => node.aggregates = items(value),
            "functions" => node.aggregates = items(value).iter().map(|call| unbracketed(call).to_owned()).collect(),
            "group by" | "partition by" => node.group_keys = items(value),
            "order by" if node.op != Op::Exchange => node.sort_keys = items(value),
            "projections" | "final projections" => node.output = items(value),
            "limit" | "partition limit" => node.limit = Some(value.to_owned()),
            "offset" => node.offset = (value != "0").then(|| value.to_owned()),
            key if key.contains("tuple id") || key.contains("slot id") || key == ID => {}
            key => node.note(key, value),
        }
    }
}
