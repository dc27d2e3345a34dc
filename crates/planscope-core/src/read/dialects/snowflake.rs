//! Snowflake's EXPLAIN as JSON, as a table or as text. All three list the same operators.

use std::collections::HashMap;

use super::Dialect;
use crate::expr::{conjuncts, lex, split_list, unquote};
use crate::plan::{JoinMethod, Role};
use crate::read::fill::{join_type, list};
use crate::read::indented::{Indented, margin};
use crate::read::json::{self, Value};
use crate::read::repeats::capped;
use crate::read::table::Table;
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source, fragments};
use crate::{Node, Op, Plan};

pub const DIALECT: Dialect = Dialect {
    names: &["snowflake"],
    recognises: |source| match source {
        Source::Json(value) => value.get("Operations").is_array(),
        Source::Table(table) => table.column("operation").and(table.column("partitionsTotal")).is_some(),
        Source::Text(text) => text.lines().take(3).any(|line| matches!(line.trim(), "GlobalStats:" | "Operations:")),
        Source::Xml(_) => false,
    },
    read,
};

fn op(name: &str) -> Op {
    match name {
        "Filter" | "Sample" => Op::Filter,
        "Projection" | "Unpivot" | "ExtensionFunction" | "ExternalFunction" => Op::Project,
        "Aggregate" | "GroupingSets" | "Pivot" => Op::Aggregate,
        "Sort" | "SortWithLimit" => Op::Sort,
        "Limit" => Op::Limit,
        "WindowFunction" | "Window" => Op::Window,
        "UnionAll" | "RecursiveUnion" => Op::Union,
        "WithClause" => Op::Cte,
        "WithReference" => Op::CteScan,
        "ValuesClause" | "Generator" => Op::Values,
        "Flatten" | "TableFunction" | "InternalObject" | "SecureView" => Op::Function,
        "Insert" | "Update" | "Delete" | "Merge" | "Unload" | "CreateTableAsSelect" => Op::Modify,
        // A join filter is made as the query runs, and is no condition of the query.
        "Result" | "JoinFilter" => Op::Output,
        _ if name.ends_with("Scan") => Op::Scan,
        _ if name.ends_with("Join") => Op::Join,
        _ => Op::Other,
    }
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    let steps = match source {
        Source::Json(value) => link(from_json(value))?,
        Source::Table(table) => link(from_table(table))?,
        Source::Text(text) => from_text(text)?,
        Source::Xml(_) => Vec::new(),
    };
    let Some(mut root) = fragments::sequence(steps) else { return Ok(Vec::new()) };
    root.for_each_mut(|node| {
        // Text gives a shared clause's plan only once.
        if node.op == Op::Cte && node.children.is_empty() {
            node.op = Op::CteScan;
        }
        // The first input is the one that is hashed.
        if let (Op::Join, Some(build)) = (node.op, node.children.first_mut()) {
            build.role = Some(Role::Inner);
        }
    });
    require_inputs(&root)?;
    Ok(vec![Plan::new("snowflake", root)])
}

/// An operator that names those that read it. Ids start again in each step.
struct Listed {
    step: String,
    id: String,
    parents: String,
    node: Node,
}

fn link(listed: Vec<Listed>) -> Result<Vec<Node>, ReadError> {
    let mut inputs: HashMap<_, Vec<_>> = HashMap::new();
    for Listed { step, id, parents, .. } in &listed {
        for parent in list(parents) {
            inputs.entry(format!("{step}:{parent}")).or_default().push(fragments::link(&format!("{step}:{id}")));
        }
    }
    let part = |Listed { step, id, node, .. }| {
        let id = format!("{step}:{id}");
        let children = inputs.remove(&id).unwrap_or_default();
        (id, Node { children, ..node })
    };
    let parts = listed.into_iter().map(part).collect();
    match inputs.into_keys().min() {
        Some(id) => Err(ReadError::Truncated(format!("its operator {id} is missing"))),
        None => fragments::join(parts),
    }
}

fn from_json(document: &Value) -> Vec<Listed> {
    let steps = json::items(document.get("Operations")).iter().zip(1..);
    let operators = steps.flat_map(|(operators, step)| json::items(operators).iter().map(move |value| (step, value)));
    let listed = |(step, value): (u32, &Value)| {
        listed(step.to_string(), |key| Some(value.get(key)).filter(|field| !field.is_null()).map(json::text))
    };
    operators.filter_map(listed).collect()
}

fn from_table(table: &Table) -> Vec<Listed> {
    let listed =
        |row: &Vec<String>| listed(table.cell(row, "step")?.to_owned(), |key| table.cell(row, key).map(str::to_owned));
    table.rows.iter().filter_map(listed).collect()
}

fn listed(step: String, field: impl Fn(&'static str) -> Option<String>) -> Option<Listed> {
    let text = |key| field(key).unwrap_or_default();
    let mut node = operator(&field("operation")?, &text("objects"), &text("expressions"));
    node.alias = field("alias").filter(|_| node.op == Op::Scan);
    STATISTICS.into_iter().for_each(|key| read_statistic(&mut node, key, &text(key)));
    Some(Listed {
        step: capped(&step).to_owned(),
        id: capped(&field("id")?).to_owned(),
        parents: field("parentOperators").or(field("parent")).unwrap_or_default(),
        node,
    })
}

/// Reads lines such as `1:2     ->TableScan  DB.S.T as O  A, B  {partitionsTotal=1, …}`.
fn from_text(text: &str) -> Result<Vec<Node>, ReadError> {
    let mut tree = Indented::default();
    let mut is_open = false;
    for line in text.lines() {
        let (indent, rest) = margin(line, "0123456789:");
        let Some(rest) = rest.strip_prefix("->") else { continue };
        let (rest, statistics) =
            rest.rsplit_once(" {partitions").map_or((rest, ""), |(before, _)| (before, &rest[before.len()..]));
        let (name, mut rest) = first_word(rest);
        let (mut object, mut alias) = ("", None);
        if matches!(op(name), Op::Scan | Op::Modify) {
            (object, rest) = first_word(rest);
            if let ("as", after) = first_word(rest) {
                let (name, after) = first_word(after);
                (alias, rest) = (Some(unquote(name).into_owned()), after);
            }
        }
        is_open = name == "TableScan" && !statistics.ends_with('}');
        let mut node = Node { alias, ..operator(name, object, rest) };
        for (key, value) in statistics.split([' ', '{', '}', ',']).filter_map(|pair| pair.split_once('=')) {
            read_statistic(&mut node, key, value);
        }
        tree.push(indent, node)?;
    }
    if is_open { Err(ReadError::Truncated("it ends inside a TableScan".into())) } else { Ok(tree.finish()) }
}

/// What stands before the first space outside quotes, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let end = lex(text).map(|token| token.end()).find(|&end| text[end..].starts_with(' ')).unwrap_or(text.len());
    (text[..end].trim(), text[end..].trim())
}

const STATISTICS: [&str; 3] = ["partitionsTotal", "partitionsAssigned", "bytesAssigned"];

fn read_statistic(node: &mut Node, key: &str, value: &str) {
    match key {
        "partitionsAssigned" => node.partitions = value.parse().ok(),
        _ => node.note(key, value),
    }
}

fn operator(name: &str, object: &str, expressions: &str) -> Node {
    let mut node = Node::new(op(name), name);
    if matches!(node.op, Op::Scan | Op::Modify) && !object.is_empty() {
        node.set_table(object);
    }
    if node.op == Op::Join {
        node.join_type = Some(join_type(name));
        node.join_method =
            Some(if expressions.contains("joinKey: ") { JoinMethod::Hash } else { JoinMethod::NestedLoop });
    }
    for item in split_list(expressions) {
        let labelled = item.split_once(": ").filter(|(label, _)| label.chars().all(|c| c.is_ascii_alphabetic()));
        match (labelled, node.op) {
            (Some(("joinKey", keys)), Op::Join) => node.join_conditions.extend(conjuncts(keys)),
            (Some(("joinFilter", condition)), Op::Join) => node.filters.extend(conjuncts(condition)),
            (Some(("aggExprs", calls)), _) => node.aggregates = list(calls),
            (Some(("groupKeys", keys)), _) => node.group_keys = list(keys),
            (Some(("sortKey", keys)), _) => node.sort_keys = list(keys),
            (Some(("rowCount", count)), _) => node.limit = Some(count.to_owned()),
            (Some(("offset", count)), _) => node.offset = Some(count.to_owned()),
            (Some((label, value)), _) => node.note(label, value),
            (None, Op::Filter | Op::Join) => node.filters.extend(conjuncts(item)),
            (None, Op::Sort) => node.sort_keys.push(item.to_owned()),
            (None, Op::Aggregate | Op::Window) => node.aggregates.push(item.to_owned()),
            (None, Op::Cte | Op::CteScan) => node.label = Some(item.to_owned()),
            (None, _) => node.projections.push(item.to_owned()),
        }
    }
    // The result's expressions are the only place where the select list shows.
    if name == "Result" && !node.projections.is_empty() {
        node.op = Op::Project;
    }
    node
}
