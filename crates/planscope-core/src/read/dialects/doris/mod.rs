//! Apache Doris, in two unrelated layouts: EXPLAIN's fragments and EXPLAIN SHAPE PLAN's outline.

mod fragments;
mod shape;

use super::Dialect;
use crate::expr::{Kind, unquote};
use crate::plan::{JoinMethod, JoinType};
use crate::read::fill::{double_escaped_quotes, join_type, rewrite};
use crate::read::lists::{all_conjuncts, separated};
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source};
use crate::{Node, Op, Plan};

pub const DIALECT: Dialect = Dialect {
    names: &["doris"],
    recognises: |source| matches!(source, Source::Text(text) if is_fragments(text) || is_shape(text)),
    read: |source| match source {
        Source::Text(text) => read(text),
        _ => Ok(Vec::new()),
    },
};

/// The operator that either layout calls `name`, whatever its case, spacing and prefix.
fn op(name: &str) -> Op {
    let name: String = name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    let name = name.strip_prefix("physical").or(name.strip_prefix('v')).unwrap_or(&name);
    match name.trim_end_matches("node") {
        "select" | "filter" => Op::Filter,
        "project" | "repeat" | "materialize" | "lazymaterialize" => Op::Project,
        "aggregate" | "hashagg" | "hashaggregate" | "bucketedaggregate" => Op::Aggregate,
        "sort" | "topn" | "quicksort" | "defermaterializetopn" => Op::Sort,
        "limit" => Op::Limit,
        "analytic" | "window" | "partitiontopn" => Op::Window,
        "union" | "recursiveunion" => Op::Union,
        "intersect" => Op::Intersect,
        "except" => Op::Except,
        "cteproducer" => Op::Cte,
        "cteconsumer" | "worktablereference" => Op::CteScan,
        "exchange" | "mergingexchange" | "distribute" | "localexchange" => Op::Exchange,
        "emptyset" | "emptyrelation" | "onerowrelation" => Op::Values,
        "tablefunction" | "generate" | "tvfrelation" | "datagenscan" | "tablevaluedfunction" => Op::Function,
        "assertnumberofrows" | "assertnumrows" | "cteanchor" => Op::Output,
        name if name.ends_with("tablesink") => Op::Modify,
        name if name.ends_with("sink") => Op::Output,
        name if name.contains("scan") || name == "storagelayeraggregate" => Op::Scan,
        name if name.ends_with("join") => Op::Join,
        _ => Op::Other,
    }
}

fn opening(text: &str) -> impl Iterator<Item = &str> {
    // The column's heading and its rule may come first.
    text.lines().map(str::trim).filter(|line| !line.is_empty()).take(3)
}

fn is_fragments(text: &str) -> bool {
    opening(text).any(|line| line.starts_with("PLAN FRAGMENT "))
}

fn is_shape(text: &str) -> bool {
    opening(text).any(|line| line.starts_with("--Physical") || line.starts_with("Physical") && line.ends_with("Sink"))
}

fn read(text: &str) -> Result<Vec<Plan>, ReadError> {
    let root = if is_fragments(text) { fragments::read(text)? } else { shape::read(text)? };
    root.iter().try_for_each(require_inputs)?;
    Ok(root.into_iter().map(|root| Plan::new("doris", root)).collect())
}

fn operator(name: &str) -> Node {
    let mut node = Node::new(op(name), name);
    if node.op == Op::Join {
        let is_hashed = name.to_ascii_lowercase().contains("hash");
        node.join_method = Some(if is_hashed { JoinMethod::Hash } else { JoinMethod::NestedLoop });
        node.join_type = Some(if name.contains("CROSS") { JoinType::Cross } else { JoinType::Inner });
    }
    node
}

/// Reads words such as `LEFT OUTER JOIN(BROADCAST)[a reason]` or `INNER_JOIN broadcast`.
fn read_join_type(node: &mut Node, words: &str) {
    let (kind, rest) = words.split_once("JOIN").unwrap_or((words, ""));
    node.join_type = Some(join_type(kind));
    node.note("distribution", rest.split([')', '[']).next().unwrap_or_default().trim_start_matches('('));
}

/// The conditions in a list, without the one that hides a table's deleted rows.
fn conditions(text: &str) -> Vec<String> {
    all_conjuncts(items(text)).filter(|term| !term.contains("__DORIS_DELETE_SIGN__")).collect()
}

/// The items of a list, without slot numbers and the names of databases.
fn items(text: &str) -> Vec<String> {
    let plain = rewrite(&double_escaped_quotes(text), |tokens, written| match tokens {
        [open, slot, _, close, rest @ ..] if open.text == "<" && slot.text == "slot" && close.text.starts_with('>') => {
            // A slot is followed by what it holds, where the planner knows.
            let is_named =
                rest.first().is_some_and(|next| matches!(next.kind, Kind::Word | Kind::QuotedName) || next.text == "<");
            written.push_str(if is_named { "" } else { "slot" });
            4
        }
        [open, hash, _, close, ..] if (open.text, hash.text, close.text) == ("[", "#", "]") => 4,
        [_, first, _, second, ..] if tokens[0].kind == Kind::QuotedName && (first.text, second.text) == (".", ".") => 2,
        [name, ..]
            if name.text.starts_with('`') && unquote(name.text).chars().all(|c| c.is_alphanumeric() || c == '_') =>
        {
            written.push_str(&unquote(name.text));
            1
        }
        _ => 0,
    });
    separated(&plain)
}
