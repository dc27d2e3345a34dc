//! Reads an operator's description, such as `Index lookup on o using by_day (day = 5)`.

use super::{conditions, items, set_index};
use crate::expr::{enclosed, lex, unquote};
use crate::plan::{Access, JoinMethod, Role};
use crate::read::fill::{double_escaped_quotes, join_type};
use crate::{Node, Op};

/// How descriptions begin. The first that fits wins. Scans and joins are told by words further in.
const OPERATORS: &[(&str, Op)] = &[
    ("Filter", Op::Filter),
    ("Sort-deduplicate", Op::Scan),
    ("Deduplicate rows sorted", Op::Scan),
    ("Intersect rows sorted", Op::Scan),
    ("Sort", Op::Sort),
    ("Limit", Op::Limit),
    ("Offset", Op::Limit),
    ("Aggregate", Op::Aggregate),
    ("Group", Op::Aggregate),
    ("Remove duplicate", Op::Aggregate),
    ("Temporary table with deduplication", Op::Aggregate),
    ("Window", Op::Window),
    ("Materialize table function", Op::Function),
    ("Materialize recursive CTE", Op::Union),
    ("Materialize union CTE", Op::Union),
    ("Materialize CTE", Op::Cte),
    ("Materialize", Op::Materialize),
    ("Temporary table", Op::Materialize),
    ("Batch input rows", Op::Materialize),
    ("Union", Op::Union),
    ("Append", Op::Union),
    ("Intersect", Op::Intersect),
    ("Except", Op::Except),
    ("Select", Op::Subquery),
    ("Scan new records", Op::CteScan),
    ("Constant row from", Op::Scan),
    ("Count rows in", Op::Scan),
    ("Fill information schema table", Op::Function),
    ("Rows fetched before execution", Op::Values),
    ("Zero ", Op::Values),
    ("Insert into", Op::Modify),
    ("Replace into", Op::Modify),
    ("Update", Op::Modify),
    ("Delete from", Op::Modify),
    ("Stream results", Op::Output),
    ("Repeat until convergence", Op::Output),
    ("Invalidate materialized tables", Op::Output),
    ("Disable deduplication", Op::Output),
    ("Alternative plans for IN subquery", Op::Output),
];

pub fn operator(description: &str) -> Node {
    let description = &*double_escaped_quotes(description);
    let words = description.split([':', '(', ',', '#']).next().unwrap_or(description).trim_end();
    let listed = OPERATORS.iter().find(|(start, _)| description.starts_with(start));
    let scan = words
        .split_once(" on ")
        .filter(|(verb, _)| ["scan", "lookup", "search"].iter().any(|word| verb.contains(word)));
    let (op, name) = match (listed, scan) {
        (Some(&(start, op @ (Op::Scan | Op::Modify | Op::CteScan | Op::Cte))), _) => (op, start),
        (Some(&(start, op)), _) if start.ends_with("CTE") || start.starts_with("Remove") => (op, start),
        (Some(&(_, op)), _) => (op, words),
        (None, Some((verb, _))) => (Op::Scan, verb),
        _ if words.contains("join") => (Op::Join, words),
        _ if words == "Hash" => (Op::Hash, words),
        _ => (Op::Other, words),
    };
    let rest = description[name.len()..].trim_start_matches([':', ' ']);
    let mut node = Node::new(op, name);
    match op {
        Op::Scan if name.contains("sorted") || name.starts_with("Sort") => {}
        Op::Scan => read_scan(&mut node, rest.strip_prefix("on ").unwrap_or(rest)),
        Op::Modify => node.table = Some(first_name(rest).0),
        Op::CteScan => node.alias = Some(first_name(rest.trim_start_matches("on ")).0),
        Op::Cte | Op::Union if name.ends_with("CTE") => {
            node.label = Some(first_name(rest).0);
            node.op = if rest.contains("printed elsewhere") { Op::CteScan } else { op };
        }
        Op::Filter => node.filters = conditions(rest),
        Op::Sort => node.sort_keys = items(rest.split(", limit input to ").next().unwrap_or(rest)),
        Op::Aggregate | Op::Window if description[name.len()..].starts_with(':') => node.aggregates = items(rest),
        Op::Limit => {
            let mut counts = rest.split(' ').next().unwrap_or_default().split('/').map(str::to_owned);
            node.limit = if name == "Offset" { None } else { counts.next() };
            node.offset = counts.next();
        }
        Op::Subquery => {
            node.correlated = rest.contains("dependent");
            node.role = Some(if rest.contains("run only once") { Role::InitPlan } else { Role::SubPlan });
        }
        Op::Join => {
            node.join_type = Some(join_type(name));
            let is_hashed = name.to_ascii_lowercase().contains("hash");
            node.join_method = Some(if is_hashed { JoinMethod::Hash } else { JoinMethod::NestedLoop });
            let (keys, extra) = rest.split_once(", extra conditions: ").unwrap_or((rest, ""));
            let keys = items(keys.trim_start_matches("(FirstMatch)")).into_iter().flat_map(|key| conditions(&key));
            node.join_conditions = keys.filter(|key| is_hashed && key != "no condition").collect();
            node.filters = conditions(extra);
        }
        _ => {}
    }
    node
}

/// Reads `orders using by_day (day = 5), with index condition: (x > 1)` or `orders using by_day over (1 < day)`.
fn read_scan(scan: &mut Node, text: &str) {
    let (text, pushed) = text.split_once(", with index condition: ").unwrap_or((text, ""));
    scan.filters = conditions(pushed);
    let (table, rest) = first_name(text);
    scan.table = Some(table);
    if let Some((index, rest)) = rest.strip_prefix("using ").map(first_name) {
        set_index(scan, &index);
        let rest = rest.trim_end_matches("(reverse)");
        scan.where_terms = match rest.strip_prefix("over ") {
            Some(ranges) => conditions(ranges),
            None => enclosed(rest).map_or(Vec::new(), |(keys, _)| items(keys.trim_end_matches("; iterate backwards"))),
        };
    }
    let name = scan.name.to_ascii_lowercase();
    let narrows = ["lookup", "range", "skip", "search", "constant"].iter().any(|word| name.contains(word));
    scan.access = Some(if narrows { Access::Search } else { Access::Scan });
    scan.covering = name.contains("covering");
}

/// The name that `text` begins with, and what follows it.
fn first_name(text: &str) -> (String, &str) {
    let end = match text.chars().next() {
        Some('`') => lex(text).next().map(|name| name.end()),
        Some('<') => text.find('>').map(|end| end + 1),
        _ => text.find([' ', ',']),
    };
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    (unquote(name).into_owned(), rest.trim_start())
}
