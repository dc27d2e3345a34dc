//! What each operator is, and what its arguments and detail lines say.

use super::handles::read_handle;
use super::head::Arguments;
use super::symbols;
use crate::expr::{conjuncts, enclosed, split_list};
use crate::plan::{Actual, JoinMethod, JoinType};
use crate::read::fill::{join_type, list, unbracketed};
use crate::read::lists::bracketed_after;
use crate::read::{fragments, numbers};
use crate::{Node, Op};

fn op(name: &str) -> Op {
    match name {
        "TableScan" | "ScanFilter" | "ScanProject" | "ScanFilterProject" | "IndexSource" => Op::Scan,
        "Filter" | "FilterProject" | "Sample" => Op::Filter,
        "Project" | "AssignUniqueId" | "GroupId" | "MergeProcessor" => Op::Project,
        "Apply" | "Lateral" => Op::Join,
        "Aggregate" | "DistinctLimit" | "DistinctLimitPartial" | "MarkDistinct" => Op::Aggregate,
        "Sort" | "PartialSort" | "TopN" | "TopNPartial" => Op::Sort,
        "Limit" | "LimitPartial" | "Offset" => Op::Limit,
        "Window" | "RowNumber" | "TopNRanking" | "TopNRowNumber" | "PatternRecognition" => Op::Window,
        "Union" => Op::Union,
        "Intersect" => Op::Intersect,
        "Except" => Op::Except,
        "CteProducer" => Op::Cte,
        "CteConsumer" | "CteReference" | "LoadCachedData" => Op::CteScan,
        "RemoteSource" | "RemoteMerge" | "LocalMerge" | "RemoteStreamingMerge" => Op::Exchange,
        "CacheData" => Op::Materialize,
        "Values" => Op::Values,
        "Unnest" | "TableFunction" | "TableFunctionProcessor" => Op::Function,
        "TableWriter"
        | "TableCommit"
        | "TableWriterMerge"
        | "TableExecute"
        | "SimpleTableExecute"
        | "MergeWriter"
        | "Delete"
        | "TableDelete"
        | "MetadataDelete"
        | "Update"
        | "TableUpdate"
        | "StatisticsWriter"
        | "RefreshMaterializedView" => Op::Modify,
        "Output"
        | "EnforceSingleRow"
        | "ExplainAnalyze"
        | "DynamicFilterSource"
        | "Sequence"
        | "AdaptivePlan"
        | "ChooseAlternative" => Op::Output,
        _ if name.ends_with("Unnest") => Op::Function,
        _ if name.ends_with("Join") => Op::Join,
        _ if name.ends_with("Exchange") => Op::Exchange,
        _ => Op::Other,
    }
}

pub struct Operator<'a> {
    pub name: &'a str,
    pub arguments: Arguments<'a>,
    pub details: Vec<&'a str>,
}

impl Operator<'_> {
    pub fn into_node(self, children: Vec<Node>) -> Node {
        let mut node = Node { children, ..Node::new(op(self.name), self.name) };
        node.partial = self.name.contains("Partial") || is_partial(self.arguments.step);
        if let Some(first) = self.arguments.positional.first() {
            read_positional(&mut node, first);
        }
        for (key, value) in self.arguments.named.into_iter().filter(|(_, value)| !matches!(*value, "" | "[]")) {
            read_named(&mut node, key, value);
        }
        if node.op == Op::Join {
            finish_join(&mut node);
        }
        let mut column = "";
        for detail in self.details {
            match detail.strip_prefix(":: ") {
                Some(domain) => symbols::read_domain(&mut node, column, domain),
                None => read_detail(&mut node, detail),
            }
            column = detail;
        }
        node
    }
}

fn is_partial(step: &str) -> bool {
    step.contains("PARTIAL") || step.contains("INTERMEDIATE")
}

fn read_positional(node: &mut Node, text: &str) {
    let key = match (node.op, node.name.as_str()) {
        (Op::Scan | Op::Modify, _) => {
            return split_list(text).first().into_iter().for_each(|handle| read_handle(node, handle));
        }
        (Op::Join, _) => "criteria",
        (_, "Aggregate") => "keys",
        (_, "RemoteSource" | "RemoteMerge") => "sourceFragmentIds",
        (_, "GroupId") => "symbols",
        (Op::Limit, _) => "count",
        (Op::Sort, _) => match text.split_once(" by ") {
            Some((count, keys)) => {
                node.limit = Some(count.to_owned());
                return read_named(node, "orderBy", enclosed(keys).map_or(keys, |(keys, _)| keys));
            }
            None => "orderBy",
        },
        (Op::Window, _) => {
            node.group_keys = list(bracketed_after("partition by ", text));
            node.sort_keys = list(bracketed_after("order by ", text));
            node.limit = text.rsplit_once(") limit ").map(|(_, limit)| limit.to_owned());
            return;
        }
        (_, "MarkDistinct") => {
            let columns = text.trim_start_matches("distinct=").split(" marker=").next().unwrap_or_default();
            return read_named(node, "distinct", columns);
        }
        (Op::Output, _) => "columnNames",
        _ => "arguments",
    };
    read_named(node, key, text);
}

fn read_named(node: &mut Node, key: &str, value: &str) {
    match key {
        "table" | "target" | "indexHandle" => read_handle(node, value),
        "filterPredicate" | "filter" => node.filters.extend(conjuncts(value)),
        "criteria" => {
            // Presto lists other conditions after the equalities, and brackets their operands.
            let is_key_pair = |term: &String| term.contains(" = ") && !term.contains('(');
            let (pairs, others): (_, Vec<_>) = conjuncts(unbracketed(value)).into_iter().partition(is_key_pair);
            node.join_conditions = pairs;
            node.filters.extend(others);
        }
        "keys" | "partitionBy" => node.group_keys = list(value),
        "distinct" => {
            let columns = split_list(unbracketed(value)).into_iter().filter_map(|typed| typed.split(':').next());
            node.group_keys = columns.map(str::to_owned).collect();
        }
        "symbols" => node.projections.push(format!("GROUPING SETS ({value})")),
        "orderBy" if node.op != Op::Exchange => node.sort_keys = list(value),
        "count" if node.name == "Offset" => node.offset = Some(value.to_owned()),
        "count" | "limit" => node.limit = Some(value.to_owned()),
        "type" if node.op == Op::Aggregate => node.partial |= is_partial(value),
        "columnNames" => node.output = list(value),
        "sourceFragmentIds" => node.children.extend(split_list(unbracketed(value)).into_iter().map(fragments::link)),
        "hash" | "hashColumn" | "projectLocality" | "grouped" => {}
        _ => node.note(key, value),
    }
}

fn finish_join(node: &mut Node) {
    // A semi join adds a column that says whether the row matched, and a filter above tests it.
    node.join_type = Some(if node.name == "SemiJoin" { JoinType::Mark } else { join_type(&node.name) });
    node.join_method = Some(match () {
        () if node.name.contains("Merge") => JoinMethod::Merge,
        () if node.join_conditions.is_empty() || node.name.contains("Index") => JoinMethod::NestedLoop,
        () => JoinMethod::Hash,
    });
}

fn read_detail(node: &mut Node, detail: &str) {
    let after = |label| detail.rsplit_once(label).map(|(_, rest)| rest);
    if let Some((symbol, value)) = detail.split_once(" := ") {
        symbols::read_assignment(node, symbol, value);
    } else if detail.starts_with("Estimates:") || detail.starts_with("Cost:") {
        node.estimate.rows = after("rows: ").and_then(numbers::count);
    } else if let Some(time) = detail.strip_prefix("CPU: ") {
        let spilled_bytes = after("Spilled: ").and_then(numbers::bytes).map(|bytes| bytes as u64);
        let own_time_ms = numbers::milliseconds(time);
        let rows = after("Output: ").and_then(numbers::count);
        node.actual = rows.map(|rows| Actual { rows, own_time_ms, spilled_bytes, ..Actual::default() });
    } else if let Some(input) = detail.strip_prefix("Input: ").and_then(numbers::count) {
        if let Some(actual) = node.actual.as_mut().filter(|_| node.op == Op::Scan) {
            actual.rows_removed = (input - actual.rows).max(0.0);
        }
    } else if let Some(distribution) = detail.strip_prefix("Distribution: ") {
        node.note("distribution", distribution);
    } else if node.op == Op::Values && detail.starts_with('(') {
        node.projections.push(detail.to_owned());
    }
}
