//! What Spark's operators mean, in either format. Photon's are Spark's with a prefix, but for a few.

use super::expressions::{clean, conditions, items, list};
use super::{Operator, scans};
use crate::plan::{JoinMethod, JoinType, Role};
use crate::read::fill::{join_type, unbracketed};
use crate::read::lists::{all_conjuncts, equalities, separated};
use crate::read::numbers;
use crate::{Node, Op};

fn op(name: &str) -> Op {
    match name {
        "LocalTableScan" | "LocalRelation" | "OneRowRelation" | "EmptyRelation" => Op::Values,
        "InMemoryTableScan" | "InMemoryRelation" | "TableCacheQueryStage" => Op::Output,
        "Relation" | "LogicalRelation" | "RelationV2" | "HiveTableRelation" => Op::Scan,
        "Filter" => Op::Filter,
        "Project" | "Expand" | "SerializeFromObject" | "DeserializeToObject" | "MapElements" | "AppendColumns" => {
            Op::Project
        }
        "BatchEvalPython" | "ArrowEvalPython" | "AttachDistributedSequence" | "MergeRows" => Op::Project,
        "Agg" | "GroupingAgg" | "GroupingAggWithRollup" | "AggregateInPandas" | "StreamingDeduplicate" => Op::Aggregate,
        "Sort" | "TakeOrderedAndProject" | "TopK" => Op::Sort,
        "Limit" | "CollectLimit" | "GlobalLimit" | "LocalLimit" | "CollectTail" | "Offset" | "Sample" => Op::Limit,
        "Window" | "WindowGroupLimit" | "WindowInPandas" | "ArrowWindowPython" | "RunningWindowFunction" => Op::Window,
        "Union" | "UnionLoop" => Op::Union,
        "ReusedExchange" | "ReusedSubquery" | "UnionLoopRef" | "CTERelationRef" => Op::CteScan,
        "Subquery" => Op::Subquery,
        "Coalesce" | "AQEShuffleRead" | "CustomShuffleReader" => Op::Exchange,
        "ShuffleExchangeSink" | "ShuffleExchangeSource" | "ShuffleMapStage" => Op::Exchange,
        "Generate" | "Range" | "MapPartitions" | "MapGroups" | "CoGroup" | "MapInPandas" | "MapInArrow" => Op::Function,
        "FlatMapGroupsInPandas" | "FlatMapCoGroupsInPandas" | "ScriptTransformation" => Op::Function,
        "Execute" | "AppendData" | "ReplaceData" | "WriteDelta" | "DeleteFromTable" | "WriteToDataSourceV2" => {
            Op::Modify
        }
        "AdaptiveSparkPlan" | "WholeStageCodegen" | "InputAdapter" | "ColumnarToRow" | "RowToColumnar" => Op::Output,
        "WriteFiles" | "CommandResult" | "CollectMetrics" | "EventTimeWatermark" | "Adapter" => Op::Output,
        "CartesianProduct" => Op::Join,
        _ if name.ends_with("Join") => Op::Join,
        _ if name.ends_with("Scan") => Op::Scan,
        _ if name.ends_with("Aggregate") => Op::Aggregate,
        _ if name.ends_with("Exchange") => Op::Exchange,
        _ if name.ends_with("Stage") => Op::Output,
        _ if name.starts_with("Overwrite") || name.ends_with("TableAsSelect") => Op::Modify,
        _ => Op::Other,
    }
}

fn join_method(name: &str) -> Option<JoinMethod> {
    match name {
        "BroadcastHashJoin" | "ShuffledHashJoin" => Some(JoinMethod::Hash),
        "SortMergeJoin" => Some(JoinMethod::Merge),
        "BroadcastNestedLoopJoin" | "CartesianProduct" => Some(JoinMethod::NestedLoop),
        _ => None,
    }
}

/// The rows in `Statistics(sizeInBytes=1 KiB, rowCount=1.92E+3)`.
pub fn row_count(statistics: &str) -> Option<f64> {
    numbers::count(statistics.rsplit_once("rowCount=")?.1)
}

/// The node for `operator`, without its children.
pub fn node(operator: &Operator) -> Node {
    let name = operator.name.trim_start_matches("Photon");
    // A formatted plan calls a FileScan a Scan.
    let mut node = Node::new(op(name), if name == "FileScan" { "Scan" } else { operator.name });
    // Only stages are counted, to plan the next one by, so these are no measure of the whole plan's work.
    node.estimate.rows = operator.statistics.and_then(row_count);
    node.join_method = join_method(name);
    let arguments = operator.arguments();
    match node.op {
        Op::Scan => scans::read(&mut node, operator),
        Op::Filter => node.filters = conditions(operator.detail("Condition").unwrap_or(arguments)),
        Op::Project if name == "Project" => {
            node.projections = list(operator.detail("Arguments").or(operator.detail("Output")).unwrap_or(arguments));
        }
        Op::Join => read_join(&mut node, operator),
        Op::Aggregate => read_aggregate(&mut node, operator),
        Op::Sort | Op::Limit | Op::Window | Op::Project => read_lists(&mut node, name, arguments),
        Op::Function if name == "Generate" => node.projections = positional(arguments).into_iter().take(1).collect(),
        Op::Modify => {
            let table = arguments.split(", ").find(|argument| argument.starts_with('`'));
            table.into_iter().for_each(|table| node.set_table(table));
            node.note("Command", operator.rest.split(' ').next().unwrap_or_default());
        }
        _ => node.note("Arguments", arguments),
    }
    // A cache that lists the plan which filled it is no table of its own.
    if name == "InMemoryTableScan" && operator.children.is_empty() {
        node.op = Op::Scan;
    }
    node
}

/// Says which child is a subquery and which the build side. `rest` is what follows the node's name.
pub fn mark_inputs(node: &mut Node, rest: &str) {
    let mut builds_left = node.op == Op::Join && rest.contains("BuildLeft");
    for child in &mut node.children {
        if child.name.ends_with("Subquery") {
            child.role = Some(Role::InitPlan);
        } else if std::mem::take(&mut builds_left) {
            child.role = Some(Role::Inner);
        }
    }
}

/// Clean arguments, in order, from `a, [b]` or `(x=a, y=[b])`.
fn positional(arguments: &str) -> Vec<String> {
    let mut arguments = arguments.to_owned();
    if arguments.starts_with('(')
        && arguments.ends_with(')')
        && arguments.split(' ').next().is_some_and(|first| first.contains('='))
    {
        arguments = arguments[1..arguments.len() - 1].to_owned();
        for key in ["keys=", "key=", "functions=", "output=", "limit=", "orderBy=", "sortOrder=", "offset="] {
            arguments = arguments.replacen(key, "", 1);
        }
    }
    separated(unbracketed(&clean(&format!("[{arguments}]"))))
}

/// The bracketed lists among clean `arguments`, and the numbers.
fn lists_and_numbers(arguments: &[String]) -> (impl Iterator<Item = Vec<String>>, impl Iterator<Item = String>) {
    let lists = arguments.iter().filter(|argument| argument.starts_with('[')).map(|list| items(list));
    (lists, arguments.iter().filter(|argument| argument.parse::<i64>().is_ok()).cloned())
}

fn read_lists(node: &mut Node, name: &str, arguments: &str) {
    let arguments = positional(arguments);
    let (mut lists, mut numbers) = lists_and_numbers(&arguments);
    let mut next = || lists.next().unwrap_or_default();
    match node.op {
        Op::Project => node.projections = next(),
        Op::Window => {
            node.aggregates = if name == "WindowGroupLimit" { Vec::new() } else { next() };
            // An empty list is not printed, so only a direction tells the order from the partition.
            for keys in [next(), next()].into_iter().filter(|keys| !keys.is_empty()) {
                let field = if keys[0].contains(" NULLS ") { &mut node.sort_keys } else { &mut node.group_keys };
                *field = keys;
            }
        }
        _ => node.sort_keys = next(),
    }
    if name == "TakeOrderedAndProject" {
        node.projections = next();
    }
    if name != "Sort" && node.op != Op::Project {
        node.limit = numbers.next().filter(|limit| limit != "-1");
        node.offset = numbers.next().filter(|offset| offset != "0");
    }
    node.partial = name == "LocalLimit" || arguments.last().is_some_and(|mode| mode == "'Partial'");
}

fn read_aggregate(node: &mut Node, operator: &Operator) {
    if let Some(functions) = operator.detail("Functions") {
        (node.group_keys, node.aggregates) = (list(operator.detail("Keys").unwrap_or_default()), list(functions));
    } else {
        let arguments = positional(operator.arguments());
        let (mut lists, _) = lists_and_numbers(&arguments);
        let has_keys = operator.name != "PhotonAgg" || operator.rest.starts_with("(keys=");
        if has_keys {
            node.group_keys = lists.next().unwrap_or_default();
        }
        node.aggregates = lists.next().unwrap_or_default();
    }
    node.partial = node.aggregates.iter().any(|call| call.starts_with("partial_") || call.starts_with("merge_"));
}

fn read_join(node: &mut Node, operator: &Operator) {
    let (left, right, kind);
    if let Some(printed) = operator.detail("Join type") {
        let keys = |side| list(operator.detail(side).unwrap_or_default());
        (left, right, kind) = (keys("Left keys"), keys("Right keys"), printed.to_owned());
        node.filters = conditions(operator.detail("Join condition").unwrap_or_default());
    } else {
        let arguments = positional(operator.arguments().trim_start_matches("(skew=true)"));
        let is_condition = |argument: &&String| {
            argument.contains(['(', ' ']) && !argument.starts_with(['[', '\'']) && !argument.starts_with("Existence")
        };
        let (mut lists, _) = lists_and_numbers(&arguments);
        (left, right) = (lists.next().unwrap_or_default(), lists.next().unwrap_or_default());
        let is_type = |argument: &&String| {
            argument.starts_with("Existence") || argument.starts_with('\'') && !argument.starts_with("'Build")
        };
        kind = arguments.iter().find(is_type).cloned().unwrap_or_default();
        node.filters = all_conjuncts(arguments.iter().filter(is_condition)).collect();
    }
    node.join_conditions = equalities(&left, &right);
    node.join_type = Some(match join_type(&kind) {
        _ if kind.starts_with("Existence") => JoinType::Mark,
        JoinType::Inner | JoinType::Cross if left.is_empty() && node.filters.is_empty() => JoinType::Cross,
        JoinType::Cross => JoinType::Inner,
        kind => kind,
    });
}
