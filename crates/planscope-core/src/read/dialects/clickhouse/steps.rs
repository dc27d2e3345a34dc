//! What ClickHouse's steps mean.

use super::Step;
use super::expressions::{clauses, conditions, list};
use crate::expr::{lex, unwrap_parens};
use crate::plan::{Access, Actual, JoinMethod, Role};
use crate::read::fill::join_type;
use crate::read::numbers;
use crate::read::repeats::capped;
use crate::{Node, Op};

pub fn op(name: &str) -> Op {
    match name.trim_end_matches("Step") {
        "ReadFromSystemOne" | "ReadNothing" | "ReadFromPreparedSource" => Op::Values,
        "ReadFromSystemNumbers" | "ReadFromLoop" | "ArrayJoin" | "Filling" => Op::Function,
        "ReadFromRecursiveCTE" | "MaterializingCTE" | "CommonSubplan" | "SaveSubqueryResultToBuffer" => Op::Cte,
        "ReadFromCommonBuffer" | "CommonSubplanReference" => Op::CteScan,
        "Filter" | "TotalsHaving" | "ObjectFilter" => Op::Filter,
        "Aggregating" | "MergingAggregated" | "AggregatingProjection" | "Rollup" | "Cube" | "Distinct" => Op::Aggregate,
        "Sorting" | "PartialSorting" | "MergeSorting" | "MergingSorted" | "FinishSorting" => Op::Sort,
        "Window" => Op::Window,
        "Union" => Op::Union,
        "IntersectOrExcept" => Op::Intersect,
        "Join" | "JoinLogical" => Op::Join,
        "CreatingSet" => Op::Subquery,
        "BuildRuntimeFilter" | "CreateSetAndFilterOnTheFly" => Op::Hash,
        "Expression" | "Converting" | "ExtractColumns" => Op::Project,
        "Extremes" | "SettingQuotaAndLimits" => Op::Output,
        "CreatingSets" | "DelayedCreatingSets" | "MaterializingCTEs" | "JoinLazyColumns" | "LazilyRead" => Op::Output,
        "FilledJoin" | "BlocksMarshalling" | "StreamInQueryResultCache" => Op::Output,
        name if name.ends_with("Exchange") => Op::Exchange,
        name if name.contains("Limit") || name.ends_with("Offset") => Op::Limit,
        name if name.contains("ReadFrom") => Op::Scan,
        _ => Op::Other,
    }
}

/// `Algorithm` wraps the real one, as in `SpillingHashJoin(ConcurrentHashJoin)`.
fn join_method(algorithm: &str) -> Option<JoinMethod> {
    [
        ("Merge", JoinMethod::Merge),
        ("Hash", JoinMethod::Hash),
        ("IEJoin", JoinMethod::Range),
        ("Direct", JoinMethod::NestedLoop),
        ("Nested", JoinMethod::NestedLoop),
    ]
    .into_iter()
    .find_map(|(word, method)| algorithm.contains(word).then_some(method))
}

pub fn node(step: Step) -> Node {
    let mut node = Node::new(op(&step.name), step.name);
    node.children = step.children.into_iter().map(self::node).collect();
    match node.op {
        Op::Scan => name_source(&mut node, &step.description),
        Op::Cte if node.children.is_empty() => node.children = tables_in(&step.description),
        Op::Intersect if step.description.contains("EXCEPT") => node.op = Op::Except,
        _ => {}
    }
    if node.op == Op::Cte && node.children.is_empty() {
        node.op = Op::CteScan;
    }
    node.role = (node.op == Op::Subquery || node.name == "MaterializingCTE").then_some(Role::InitPlan);
    node.partial =
        step.description == "Preliminary DISTINCT" || matches!(node.name.as_str(), "PartialSorting" | "MergeSorting");
    node.note("description", &step.description);
    let indexes = step.details.iter().position(|(key, _)| key == "index").unwrap_or(step.details.len());
    let mut index = "";
    for (at, (key, value)) in step.details.iter().enumerate() {
        match key.as_str() {
            "index" | "name" if at >= indexes => index = capped(value),
            "condition" | "parts" | "granules" | "keys" if at >= indexes => read_index(&mut node, index, key, value),
            _ => read_detail(&mut node, key, value),
        }
    }
    node
}

/// A MergeTree's description is its table; other sources give the table's engine, or nothing.
fn name_source(node: &mut Node, description: &str) {
    node.access = Some(if node.name.starts_with("Lazily") { Access::Search } else { Access::Scan });
    let is_table = description.contains('.') || node.name == "ReadFromMergeTree" && !description.is_empty();
    if is_table && !description.contains(" (") {
        node.set_table(description);
    } else if node.name == "ReadFromStorage" && matches!(description, "SystemOne" | "Values") {
        (node.op, node.access) = (Op::Values, None);
    }
}

/// A recursive CTE is planned as it runs, so all that is printed is its SQL, in which tables have their database.
fn tables_in(sql: &str) -> Vec<Node> {
    let tokens: Vec<_> = lex(sql).collect();
    let mut scans: Vec<_> = (tokens.windows(4))
        .filter(|words| matches!(words[0].text, "FROM" | "JOIN") && words[2].text == ".")
        .map(|words| {
            let mut scan = Node::new(Op::Scan, "Table");
            scan.set_table(&sql[words[1].start..words[3].end()]);
            // How it will be read is not known yet.
            Node { access: None, ..scan }
        })
        .collect();
    scans.dedup();
    scans
}

/// An index's condition repeats a filter in ClickHouse's own notation, and only `indexes=1` prints it, so it is kept
/// as a note.
fn read_index(node: &mut Node, index: &str, key: &str, value: &str) {
    let prunes_parts = matches!(index, "MinMax" | "Partition" | "Statistics");
    match key {
        "condition" if value != "true" && !prunes_parts => {
            node.access = Some(Access::Search);
            node.index.get_or_insert_with(|| index.to_owned());
        }
        "parts" if index == "Partition" => node.partitions = numbers::count(value).map(|parts| parts as u64),
        // A skipping index prints no condition.
        "granules" if !prunes_parts && index != "PrimaryKey" => read_index(node, index, "condition", ""),
        _ => {}
    }
    node.note(&format!("{index} {key}"), value);
}

fn read_detail(node: &mut Node, key: &str, value: &str) {
    let amount = || Some(value.to_owned()).filter(|amount| amount != "0");
    let estimate = || numbers::count(value.strip_prefix("estimated ")?);
    match (key, node.op) {
        (
            "filter column" | "and column" | "prewhere filter column" | "row level filter column" | "residual filter",
            _,
        ) => {
            node.filters.extend(conditions(value));
        }
        ("output", Op::Scan) | ("lazily read columns", _) => node.projections = list(value),
        ("keys" | "columns" | "partition by", Op::Aggregate | Op::Limit | Op::Window) => node.group_keys = list(value),
        ("aggregates" | "functions", _) => node.aggregates = list(value),
        ("sort description" | "result sort description", _) => node.sort_keys = list(value),
        ("window", _) => {
            let window = unwrap_parens(value);
            let (partition, order) = window.split_once("ORDER BY ").unwrap_or((window, ""));
            (node.group_keys, node.sort_keys) = (list(partition.trim_start_matches("PARTITION BY ")), list(order));
        }
        ("limit" | "length", Op::Limit) => node.limit = Some(value.to_owned()),
        ("limit", _) => node.limit = amount(),
        ("offset", _) => node.offset = amount(),
        ("type", Op::Join) => node.join_type = Some(join_type(value)),
        ("strictness", Op::Join) if matches!(value.to_ascii_lowercase().as_str(), "semi" | "anti") => {
            node.join_type = node.join_type.map(|side| join_type(&format!("{side} {value}")));
        }
        ("algorithm", Op::Join) => {
            node.join_method = join_method(value);
            node.note(key, value);
        }
        ("join conditions", _) => node.join_conditions = conditions(value),
        ("clauses", _) => node.join_conditions = clauses(value),
        ("output rows", _) => node.estimate.rows = estimate(),
        ("i/o", _) => {
            let rows = value.split_once('→').and_then(|(_, produced)| numbers::count(produced));
            node.actual = rows.map(|rows| Actual { rows, ..Actual::default() });
        }
        ("time", _) => read_time(node, value),
        _ if key.starts_with("stage (") => read_time(node, value),
        _ => node.note(key, value),
    }
}

/// A step's time is the sum over its stages, each printed as `time 2.29 us (0.01%)`. A `Time: step …` line repeats it.
fn read_time(node: &mut Node, text: &str) {
    if let (Some(actual), Some(time)) = (&mut node.actual, numbers::milliseconds(text.trim_start_matches("time "))) {
        *actual.own_time_ms.get_or_insert(0.0) += time;
    }
}
