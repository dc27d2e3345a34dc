//! Databend draws operators and their properties as branches of one tree. Only operators begin with a capital.

mod expressions;

use super::Dialect;
use crate::expr::split_list;
use crate::plan::{Actual, JoinMethod, Role};
use crate::read::fill::{join_type, unbracketed};
use crate::read::indented::{BRANCHES, Line, margin, outline};
use crate::read::lists::equalities;
use crate::read::whole::{require_inputs, require_tables};
use crate::read::{ReadError, Source, fragments, numbers};
use crate::{Node, Op, Plan};
use expressions::{conditions, double_apostrophes, items};

pub const DIALECT: Dialect = Dialect {
    names: &["databend"],
    recognises: |source| matches!(source, Source::Text(text) if recognises(text)),
    read: |source| match source {
        Source::Text(text) => read(text),
        _ => Ok(Vec::new()),
    },
};

/// A few operators without properties may stand above the first that has one.
const OPENING_LINES: usize = 6;

fn op(name: &str) -> Op {
    match name {
        "TableScan" | "Scan" | "LogicalGet" | "MutationSource" => Op::Scan,
        "Filter" | "SecureFilter" => Op::Filter,
        "EvalScalar" | "Project" | "RowFetch" | "Udf" | "UdfScript" | "AsyncFunction" | "AggregateExpand" => {
            Op::Project
        }
        "HashJoin" | "MergeJoin" | "RangeJoin" | "IEJoin" | "NestedLoopJoin" | "AsofJoin" | "Join" => Op::Join,
        "AggregateFinal" | "AggregatePartial" | "Aggregate" => Op::Aggregate,
        "Sort" | "TopN" => Op::Sort,
        "Limit" => Op::Limit,
        "Window" | "WindowGroup" => Op::Window,
        "UnionAll" | "Union" => Op::Union,
        "MaterializedCTE" | "MaterializedCte" => Op::Cte,
        "CTEScan" | "CteScan" | "MaterializeCTERef" | "MaterializedCTERef" | "CTEConsumer" | "RecursiveCTEScan"
        | "RecursiveCteScan" | "CacheScan" | "ExchangeSource" => Op::CteScan,
        "Exchange" | "ExchangeSink" | "WindowPartition" | "Shuffle" => Op::Exchange,
        "DummyTableScan" | "ConstantTableScan" | "EmptyResultScan" | "ExpressionScan" => Op::Values,
        "ProjectSet" => Op::Function,
        "InsertPlan"
        | "DeletePlan"
        | "UpdatePlan"
        | "ReplacePlan"
        | "Insert"
        | "Update"
        | "Delete"
        | "MergeInto"
        | "DataMutation"
        | "Mutation"
        | "ColumnMutation"
        | "DistributedInsertSelect"
        | "CopyIntoTable" => Op::Modify,
        "CommitSink" | "Sequence" | "CreateTableAsSelect" | "RuntimeFilterSource" => Op::Output,
        _ => Op::Other,
    }
}

fn recognises(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some(first) = lines.next().map(str::trim).filter(|first| first.starts_with(char::is_uppercase)) else {
        return false;
    };
    let is_branch = |line: &str| {
        let (rest, is_drawn) = (margin(line, BRANCHES).1, line.contains("── "));
        is_drawn && (rest.starts_with(char::is_lowercase) && rest.contains(": ") || rest == "Build")
    };
    // Older versions print a single word for these two.
    lines.clone().take(OPENING_LINES).any(is_branch)
        || matches!(first, "Update" | "DummyTableScan") && lines.next().is_none()
}

fn read(text: &str) -> Result<Vec<Plan>, ReadError> {
    let last = text.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    if last.trim_start().starts_with(['│', '├']) {
        return Err(ReadError::Truncated("its last branch is still open".into()));
    }
    let mut trees: Vec<Node> = Vec::new();
    for line in outline(text.lines(), BRANCHES)?
        .iter()
        .filter(|line| !line.children.is_empty() || op(name(line.text)) != Op::Other)
    {
        // The heading of a DELETE or a MERGE stands on lines of its own, above the plan.
        match trees.last_mut().filter(|last| last.op == Op::Modify && last.children.is_empty()) {
            Some(heading) if !is_operator(line.text) => {
                heading.set_table(line.text.trim_start_matches("target_table:"))
            }
            Some(heading) => heading.children.push(node(line)),
            None => trees.push(node(line)),
        }
    }
    let root = fragments::sequence(trees);
    root.iter().try_for_each(require_inputs)?;
    root.iter().try_for_each(require_tables)?;
    Ok(root.into_iter().map(|root| Plan::new("databend", root)).collect())
}

fn is_operator(line: &str) -> bool {
    line.starts_with(char::is_uppercase) && !line.starts_with("CTE ")
}

fn name(head: &str) -> &str {
    head.split(['(', ':', ' ']).next().unwrap_or(head)
}

fn node(line: &Line) -> Node {
    // EXPLAIN JOIN puts each side under a heading.
    if let ("Build" | "Probe" | "Left" | "Right", [side]) = (line.text, &line.children[..]) {
        return node(side);
    }
    let name = name(line.text);
    let detail = &line.text[name.len()..];
    let mut node = Node::new(op(name), name);
    node.partial = line.text.contains("Partial");
    match (node.op, detail.strip_prefix(": ")) {
        (Op::Join, kind) => node.join_type = Some(join_type(kind.unwrap_or(if name == "Join" { detail } else { "" }))),
        (Op::Scan, Some(table)) => node.set_table(table.split(" (").next().unwrap_or(table)),
        (Op::Cte, Some(label)) => node.label = Some(label.to_owned()),
        _ => {}
    }

    let (mut inputs, properties): (Vec<_>, Vec<_>) = line.children.iter().partition(|line| is_operator(line.text));
    // The build side is printed first, yet the join's type counts the probe side as its left.
    inputs.sort_by_key(|input| input.text.ends_with("(Build)") || input.text == "Build");
    node.children = inputs.into_iter().map(self::node).collect();
    let properties: Vec<_> = properties
        .iter()
        .filter_map(|line| line.text.split_once(':'))
        .map(|(key, value)| (key, value.trim()))
        .collect();
    for (key, value) in &properties {
        read_property(&mut node, key, &double_apostrophes(value));
    }
    let property = |wanted| properties.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
    if node.op == Op::Join {
        let [probe, build] = ["probe keys", "build keys"].map(|side| items(property(side).unwrap_or_default()));
        node.join_conditions.extend(equalities(&probe, &build));
        // Their order changes from one EXPLAIN to the next.
        node.join_conditions.sort_unstable();
        node.join_method = match name {
            "HashJoin" => Some(JoinMethod::Hash),
            "NestedLoopJoin" => Some(JoinMethod::NestedLoop),
            "Join" => None,
            _ => Some(JoinMethod::Range),
        };
    }
    // Older versions give a CTE two inputs: its own query, and the one that reads it.
    if node.op == Op::Cte && node.children.len() == 2 {
        let definition = node.children.remove(0).under(Op::Cte, name);
        node.children.push(Node { role: Some(Role::InitPlan), ..definition });
        node.op = Op::Output;
    }
    // A figure that is zero is left out.
    if property("cpu time").or(property("output rows")).is_some() {
        let [rows, read] =
            ["output rows", "read rows"].map(|key| property(key).and_then(numbers::count).unwrap_or(0.0));
        let own_time_ms = property("cpu time").and_then(numbers::milliseconds);
        let spilled = properties.iter().find(|(key, _)| key.starts_with("bytes") && key.contains("spilled by write"));
        let spilled_bytes = spilled.and_then(|(_, bytes)| numbers::bytes(bytes)).map(|bytes| bytes as u64);
        node.actual = Some(Actual {
            rows,
            rows_removed: (read - rows).max(0.0),
            own_time_ms,
            spilled_bytes,
            ..Actual::default()
        });
    }
    node
}

fn read_property(node: &mut Node, key: &str, value: &str) {
    let count = || Some(value.to_owned()).filter(|value| value != "NONE");
    match key {
        "table" | "target table" => node.set_table(value),
        "cte_name" | "cte name" => node.label = Some(value.to_owned()),
        "join type" => node.join_type = Some(join_type(value)),
        "filters" | "other filters" | "other conditions" => node.filters.extend(conditions(value)),
        "push downs" => {
            let pushed = split_list(unbracketed(value)).into_iter().filter_map(|item| item.split_once(": "));
            pushed.filter(|(inner, _)| *inner != key).for_each(|(key, value)| read_property(node, key, value));
        }
        "range join conditions" => {
            let comparisons = [("\"lt\"", "<"), ("\"lte\"", "<="), ("\"gt\"", ">"), ("\"gte\"", ">=")];
            let spell = |term| comparisons.iter().fold(term, |term: String, (word, sign)| term.replace(word, sign));
            node.join_conditions.extend(items(value).into_iter().map(spell));
        }
        "group by" | "group items" | "partition by" => node.group_keys = items(value),
        "sort keys" | "order by" => node.sort_keys = items(value),
        "aggregate functions" | "aggregate function" => node.aggregates = items(value),
        "expressions" | "scalars" | "set returning functions" | "grouping sets" => node.projections = items(value),
        "output columns" => node.output = items(value),
        "limit" => node.limit = count(),
        "offset" => node.offset = count().filter(|offset| offset != "0"),
        "estimated rows" => node.estimate.rows = numbers::count(value),
        "partitions scanned" => node.partitions = value.parse().ok(),
        "build keys" | "probe keys" | "cpu time" | "output rows" | "scan id" => {}
        _ => node.note(key, value),
    }
}
