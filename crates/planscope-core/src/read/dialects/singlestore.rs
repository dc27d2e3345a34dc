//! SingleStore's EXPLAIN and PROFILE: a line for each operator, as in `Filter [t.a = 5] est_rows:10`.

use super::Dialect;
use crate::expr::{conjuncts, enclosed, lex, split_list, unquote};
use crate::plan::{Access, Actual, JoinMethod, JoinType};
use crate::read::fill::{double_escaped_quotes, join_type, list, unbracketed};
use crate::read::lists::without_alias;
use crate::read::stacked::Stacked;
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source, numbers};
use crate::{Node, Op, Plan};

pub const DIALECT: Dialect = Dialect {
    names: &["singlestore"],
    recognises: |source| matches!(source, Source::Text(text) if recognises(text)),
    read: |source| match source {
        Source::Text(text) => read(text),
        _ => Ok(Vec::new()),
    },
};

fn op(name: &str) -> Op {
    match name {
        "TableScan" | "IndexSeek" | "IndexRangeScan" | "ColumnStoreScan" | "OrderedColumnStoreScan" => Op::Scan,
        "Filter" | "ColumnStoreFilter" => Op::Filter,
        "Project" => Op::Project,
        "HashJoin" | "NestedLoopJoin" | "MergeJoin" => Op::Join,
        "Aggregate" | "HashGroupBy" | "StreamingGroupBy" | "ShuffleGroupBy" | "ColumnStoreGroupBy" | "Distinct" => {
            Op::Aggregate
        }
        "Sort" | "TopSort" => Op::Sort,
        "Top" => Op::Limit,
        "Window" => Op::Window,
        "UnionAll" | "Union" => Op::Union,
        "Gather" | "GatherMerge" | "Repartition" | "Broadcast" | "BroadcastLeft" => Op::Exchange,
        "TempTable" => Op::Materialize,
        "HashTableBuild" => Op::Hash,
        "TableFunction" | "TableValuedFunction" => Op::Function,
        "ConstantScan" | "Dual" => Op::Values,
        "Insert" | "InsertInto" | "Update" | "Delete" | "Replace" => Op::Modify,
        // A Bloom filter is built as the query runs, and is no condition of the query.
        "HashTableProbe" | "BloomFilter" | "ChoosePlan" => Op::Output,
        _ => Op::Other,
    }
}

/// The lines from the first operator on. A heading and advice about statistics may come before it.
fn body(text: &str) -> impl Iterator<Item = &str> {
    let is_preamble = |line: &str| {
        let line = line.trim_start();
        line.is_empty()
            || ["EXPLAIN", "PROFILE", "WARNING", "ANALYZE ", "See ", "--"].iter().any(|s| line.starts_with(s))
    };
    text.lines().skip_while(move |line| is_preamble(line)).take_while(|line| !line.trim().is_empty())
}

fn recognises(text: &str) -> bool {
    let mut heads = body(text).map(|line| line.trim().split_once(' ').unwrap_or((line.trim(), "")));
    let Some((first, rest)) = heads.next().filter(|(name, _)| op(name) != Op::Other) else { return false };
    // No other engine prints an operator's input unindented.
    let margins: Vec<_> = body(text).take(2).map(|line| line.len() - line.trim_start().len()).collect();
    let is_stacked = heads.next().is_some_and(|(name, _)| op(name) != Op::Other) && margins.first() == margins.last();
    first.starts_with("Gather") && rest.contains("partitions:")
        || is_stacked && (rest.starts_with('[') || rest.contains(":[") || text.contains("Gather partitions:"))
}

fn read(text: &str) -> Result<Vec<Plan>, ReadError> {
    let mut tree = Stacked::default();
    // ChoosePlan first lists the small queries by which it chooses.
    let mut estimate_margin = usize::MAX;
    for line in body(text) {
        let rest = line.trim_start_matches([' ', '|', '-']);
        let margin = &line[..line.len() - rest.len()];
        if rest.starts_with(':') {
            estimate_margin = margin.len();
        } else if margin.len() <= estimate_margin
            && rest.starts_with(char::is_uppercase)
            && !rest.starts_with("Compile ")
        {
            estimate_margin = usize::MAX;
            tree.push(margin, node(&double_escaped_quotes(rest.trim_end())))?;
        }
    }
    let Some(mut root) = tree.finish() else { return Ok(Vec::new()) };
    root.for_each_mut(|node| match (node.op, &mut node.children[..]) {
        (Op::Join, [_, probe]) if probe.name == "HashTableProbe" => {
            node.join_conditions = std::mem::take(&mut probe.filters)
        }
        // A scan with an input reads that input's result, under a made-up name.
        (Op::Scan, [_, ..]) => {
            (node.op, node.table, node.schema, node.access) = (Op::Subquery, None, None, None);
        }
        _ => {}
    });
    require_inputs(&root)?;
    Ok(vec![Plan::new("singlestore", root)])
}

fn node(line: &str) -> Node {
    let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
    let mut node = Node::new(op(name), name);
    let (subject, attributes) = attributes(rest);
    let bracketed = enclosed(subject).filter(|_| subject.starts_with('[')).map_or("", |(inside, _)| inside);
    let without_aliases = || split_list(bracketed).into_iter().map(without_alias).collect();
    match node.op {
        Op::Scan | Op::Modify if !subject.is_empty() => read_table(&mut node, subject),
        _ if node.op == Op::Filter || name == "HashTableProbe" => node.filters = conjuncts(bracketed),
        Op::Project => node.projections = without_aliases(),
        Op::Aggregate | Op::Window => node.aggregates = without_aliases(),
        Op::Sort => node.sort_keys = list(bracketed),
        Op::Join => {
            node.join_type = Some(JoinType::Inner);
            node.join_conditions = conjuncts(bracketed);
            node.join_method = Some(match name {
                "HashJoin" => JoinMethod::Hash,
                "MergeJoin" => JoinMethod::Merge,
                _ => JoinMethod::NestedLoop,
            });
        }
        _ => node.note("arguments", subject),
    }
    for (key, value) in attributes {
        match key {
            "scan" => (node.where_terms, node.access) = (conjuncts(unbracketed(value)), Some(Access::Search)),
            "groups" | "partition" | "partition_by" => node.group_keys = list(value),
            "order" | "order_by" if node.op == Op::Window => node.sort_keys = list(value),
            "limit" | "offset" => {
                // A top sort's keys come after its limit.
                let (count, keys) = value.split_once(" [").unwrap_or((value, ""));
                *(if key == "limit" { &mut node.limit } else { &mut node.offset }) =
                    Some(unbracketed(count).to_owned());
                node.sort_keys.extend(list(keys.strip_suffix(']').unwrap_or(keys)));
            }
            "type" if node.op == Op::Join => node.join_type = Some(join_type(value)),
            "condition" => node.join_conditions = conjuncts(unbracketed(value)),
            "est_rows" | "est_table_rows" => node.estimate.rows = numbers::count(value),
            "actual_rows" => node.actual = numbers::count(value).map(|rows| Actual { rows, ..Actual::default() }),
            "exec_time" => node.actual.iter_mut().for_each(|actual| actual.own_time_ms = numbers::milliseconds(value)),
            _ => node.note(key, value),
        }
    }
    node
}

/// What stands before the first `key:value` pair, and the pairs.
fn attributes(text: &str) -> (&str, Vec<(&str, &str)>) {
    let mut depth = 0_i64;
    let mut keys = Vec::new();
    for (word, next) in lex(text).zip(lex(text).skip(1)) {
        depth += i64::from(matches!(word.text, "[" | "(")) - i64::from(matches!(word.text, "]" | ")"));
        if depth == 0 && next.text == ":" && next.start == word.end() && word.text.starts_with(char::is_lowercase) {
            keys.push((word, next.end()));
        }
    }
    let ends = keys.iter().skip(1).map(|(key, _)| key.start).chain([text.len()]);
    let pairs = keys.iter().zip(ends).map(|((key, start), end)| (key.text, text[*start..end].trim()));
    (text[..keys.first().map_or(text.len(), |(key, _)| key.start)].trim(), pairs.collect())
}

/// Reads `db.orders AS o, KEY by_day (day)`.
fn read_table(node: &mut Node, subject: &str) {
    let (table, key) = subject.split_once(", ").unwrap_or((subject, ""));
    let (table, alias) = table.split_once(" AS ").map_or((table, None), |(table, alias)| (table, Some(alias)));
    node.set_table(table.split(" [").next().unwrap_or(table));
    node.alias = alias.map(|alias| unquote(alias).into_owned());
    let name = key.split_once("KEY ").and_then(|(_, rest)| rest.split('(').next()).map(str::trim);
    node.index = match name {
        _ if key.starts_with("PRIMARY") => Some("PRIMARY".to_owned()),
        name => name.filter(|name| !matches!(*name, "" | "__UNORDERED")).map(|name| unquote(name).into_owned()),
    };
}
