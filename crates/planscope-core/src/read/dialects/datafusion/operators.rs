//! What DataFusion's physical and logical operators mean.

use super::expressions::{Names, equality};
use super::{Operator, tables};
use crate::plan::{Access, Actual, JoinMethod, JoinType, Role};
use crate::read::fill::{join_type, list, unbracketed, without_serial};
use crate::read::lists::bracketed_after;
use crate::read::whole::require_inputs;
use crate::read::{ReadError, numbers};
use crate::{Node, Op, Plan};

pub fn op(name: &str) -> Op {
    match name.trim_end_matches("Exec") {
        "DataSource" | "Parquet" | "Csv" | "NdJson" | "Json" | "Avro" | "Arrow" | "Memory" | "StreamingTable" => {
            Op::Scan
        }
        "Filter" => Op::Filter,
        "Projection" | "AsyncFunc" => Op::Project,
        "Aggregate" | "Distinct" | "DistinctOn" => Op::Aggregate,
        "Sort" | "PartialSort" | "PartitionedTopK" => Op::Sort,
        "Limit" | "GlobalLimit" | "LocalLimit" => Op::Limit,
        "WindowAgg" | "BoundedWindowAgg" | "WindowAggr" => Op::Window,
        "Union" | "Interleave" | "RecursiveQuery" => Op::Union,
        "WorkTable" => Op::CteScan,
        "Subquery" | "SubqueryAlias" => Op::Subquery,
        "Repartition" | "CoalescePartitions" | "SortPreservingMerge" | "ExplicitRepartition" => Op::Exchange,
        "Buffer" => Op::Materialize,
        "Values" | "Empty" | "EmptyRelation" | "PlaceholderRow" => Op::Values,
        "Unnest" | "LazyMemory" | "Range" => Op::Function,
        "DataSink" | "FileSink" | "Dml" | "DmlResult" | "CopyTo" | "CreateMemoryTable" | "CreateView" => Op::Modify,
        "CoalesceBatches" | "Cooperative" | "YieldStream" | "OutputRequirement" | "ScalarSubquery" => Op::Output,
        name if name.ends_with("Join") => Op::Join,
        name if name.ends_with("Scan") => Op::Scan,
        _ => Op::Other,
    }
}

fn join_method(name: &str) -> Option<JoinMethod> {
    match name.trim_end_matches("Exec") {
        "HashJoin" | "SymmetricHashJoin" => Some(JoinMethod::Hash),
        "SortMergeJoin" => Some(JoinMethod::Merge),
        "NestedLoopJoin" | "CrossJoin" => Some(JoinMethod::NestedLoop),
        "PiecewiseMergeJoin" | "AsOfJoin" => Some(JoinMethod::Range),
        _ => None,
    }
}

/// The `logical` plan names the tables for which the physical one prints nothing, or a file of another name.
pub fn plan(platform: &str, root: Operator, logical: Option<Operator>) -> Result<Plan, ReadError> {
    let mut names = Names::default();
    let mut root = node(root, &mut names);
    require_inputs(&root)?;
    let subqueries = |node: &Node| node.properties.get("subqueries").and_then(|count| count.parse().ok());
    if root.walk().any(|node| subqueries(node).is_some_and(|count: usize| node.children.len() <= count)) {
        return Err(ReadError::Truncated("a subquery is missing".to_owned()));
    }
    if let Some(mut logical) = logical {
        keep_tables(&mut logical);
        tables::name_after(&mut root, &node(logical, &mut Names::default()));
    }
    if let Some(qualifier) = names.only_qualifier() {
        tables::name_only_scan(&mut root, &qualifier);
    }
    Ok(Plan::new(platform, root))
}

/// Leaves only the arguments that name tables and their columns, since reading expressions is most of the work.
fn keep_tables(operator: &mut Operator) {
    let is_scan = op(&operator.name) == Op::Scan;
    operator.arguments.retain(|(key, _)| key == "table" || is_scan && matches!(key.as_str(), "" | "projection"));
    operator.children.iter_mut().for_each(keep_tables);
}

fn node(operator: Operator, names: &mut Names) -> Node {
    let mut node = Node::new(op(&operator.name), operator.name);
    node.children = operator.children.into_iter().map(|child| self::node(child, names)).collect();
    node.join_method = join_method(&node.name);
    node.join_type = (node.op == Op::Join).then(|| join_type(&node.name));
    node.access = (node.op == Op::Scan).then_some(Access::Scan);
    node.partial = node.name == "LocalLimitExec";
    for (key, value) in &operator.arguments {
        read_argument(&mut node, key, value, names);
    }
    read_metrics(&mut node, &operator.metrics);

    if let (Some(JoinMethod::Hash | JoinMethod::NestedLoop), Some(left)) = (node.join_method, node.children.first_mut())
    {
        left.role = Some(Role::Inner);
    }
    if node.join_type == Some(JoinType::Inner) && node.join_conditions.is_empty() && node.filters.is_empty() {
        node.join_type = Some(JoinType::Cross);
    }
    match node.name.as_str() {
        "ScalarSubqueryExec" => node.children.iter_mut().skip(1).for_each(|child| child.role = Some(Role::InitPlan)),
        "Subquery" => node.role = Some(Role::SubPlan),
        // The optimizer moves a query's only LIMIT into these.
        "CoalescePartitionsExec" | "CoalesceBatchesExec" if node.limit.is_some() => node.op = Op::Limit,
        _ => {}
    }
    node
}

fn read_argument(node: &mut Node, key: &str, value: &str, names: &mut Names) {
    let count = || Some(value.trim_start_matches("Int64(").trim_end_matches(')').to_owned());
    match (key, node.op) {
        ("estimated_rows", _) => node.estimate.rows = numbers::count(value),
        ("fetch" | "limit" | "lim", _) => {
            node.limit = count().filter(|count| count != "None").map(|count| unbracketed(&count).to_owned());
        }
        ("skip", _) => node.offset = count().filter(|count| count != "0"),
        ("", Op::Sort) if value.starts_with("TopK(") => {
            node.limit = value.split_once('=').map(|(_, rows)| rows.trim_end_matches(')').to_owned());
        }
        ("", Op::Scan) | ("table", Op::Modify) => node.set_table(unbracketed(value)),
        ("file_groups", Op::Scan) => {
            node.table = tables::of_files(value).map(str::to_owned);
            node.note(key, value);
        }
        ("projection", Op::Scan) | ("" | "expr", Op::Project) => node.projections = names.list(value),
        ("projection", _) => node.output = names.list(value),
        ("" | "predicate", Op::Filter) | ("predicate", Op::Scan) | ("filter", Op::Join) => {
            node.filters = names.conditions(value);
        }
        ("partial_filters" | "full_filters", _) => node.filters.extend(names.list(value)),
        ("join_type", _) => node.join_type = Some(join_type(value)),
        ("on", _) => node.join_conditions = names.list(value).iter().map(|pair| equality(pair)).collect(),
        ("", Op::Join) => {
            let (keys, filter) = value.split_once("Filter: ").unwrap_or((value, ""));
            node.join_conditions.extend(names.list(keys));
            node.filters.extend(names.conditions(filter));
        }
        ("mode", Op::Aggregate) => node.partial = value.starts_with("Partial"),
        ("gby" | "groupBy" | "group_by", _) => node.group_keys = names.list(value),
        ("aggr", _) => node.aggregates = names.list(value),
        ("" | "expr", Op::Sort) => node.sort_keys = names.list(value),
        ("", Op::Exchange) if node.name == "SortPreservingMergeExec" => node.sort_keys = names.list(value),
        ("" | "wdw" | "windowExpr" | "select_list", Op::Window) => read_window(node, value, names),
        ("name", _) => node.label = Some(value.to_owned()),
        ("", Op::Subquery) => node.label = Some(without_serial(value).to_owned()),
        ("", _) => node.note("arguments", value),
        _ => node.note(key, value),
    }
}

/// A physical plan prints each call as `call: Field { … }, frame: …`.
fn read_window(node: &mut Node, calls: &str, names: &mut Names) {
    node.aggregates = names.list(calls);
    node.aggregates.retain(|call| !call.trim_start_matches('\'').starts_with("frame: "));
    for call in &mut node.aggregates {
        call.truncate([": Field", ": Ok("].iter().find_map(|field| call.find(field)).unwrap_or(call.len()));
    }
    let keys = |clause| list(node.aggregates.first().map_or("", |call| bracketed_after(clause, call)));
    (node.group_keys, node.sort_keys) = (keys("PARTITION BY"), keys("ORDER BY"));
}

fn read_metrics(node: &mut Node, metrics: &[(String, String)]) {
    let metric = |name| metrics.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
    let count = |name| metric(name).and_then(numbers::count);
    let spilled = count("spill_count").is_some_and(|spills| spills > 0.0);
    node.actual = count("output_rows").map(|rows| Actual {
        rows,
        rows_removed: count("pushdown_rows_pruned").unwrap_or(0.0),
        own_time_ms: metric("elapsed_compute").and_then(numbers::milliseconds),
        spilled_bytes: spilled.then(|| metric("spilled_bytes").and_then(numbers::bytes).unwrap_or(0.0) as u64),
        ..Actual::default()
    });
    for (key, value) in metrics.iter().filter(|(key, value)| key != "output_rows" && value != "0") {
        node.note(key, value);
    }
}
