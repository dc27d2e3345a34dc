//! Plans name values by symbols that the planner numbers, such as `price_12`. This gives them names that last.

use std::collections::HashMap;

use crate::expr::{Kind, Token, unquote, unwrap_parens};
use crate::read::fill::{rewrite, unbracketed, without_serial};
use crate::read::repeats::capped;
use crate::{Node, Op};

/// Marks a scan's column among its properties until [`resolve`] has used it.
const COLUMN: &str = ":=";

/// Reads `symbol := value`, where the value is an expression or a connector's handle for a column.
pub fn read_assignment(node: &mut Node, symbol: &str, value: &str) {
    let value = without_position(value);
    if node.op == Op::Scan && is_handle(value) {
        let column = column_name(symbol, value);
        node.projections.push(symbol.to_owned());
        node.properties.insert([COLUMN, symbol].concat(), capped(column).to_owned());
    } else if symbol.starts_with("$hashvalue") || is_symbol(value) && node.op != Op::Window {
        // A precomputed hash or a renaming computes nothing that the query asked for.
    } else if matches!(node.op, Op::Aggregate | Op::Window) {
        node.aggregates.push(value.to_owned());
    } else {
        node.projections.push(value.to_owned());
    }
}

/// Reads the values that a connector limits a column to, such as `[[a], [b]]`. The column is on the line above.
pub fn read_domain(node: &mut Node, line_above: &str, domain: &str) {
    let (symbol, handle) = line_above.split_once(" := ").unwrap_or(("", line_above));
    let column = column_name(symbol, without_position(handle));
    let ranges = unbracketed(domain);
    let values: Vec<_> = unbracketed(ranges).split("], [").collect();
    let is_list = ranges.starts_with('[') && ranges.ends_with(']') && values.iter().all(|value| !value.contains(", "));
    let quoted = |value: &str| format!("'{}'", value.trim_matches('"').replace('\'', "''"));
    match values[..] {
        [value] if is_list => node.filters.push(format!("{column} = {}", quoted(value))),
        // These are the partitions that exist today, not what the query asked for.
        _ if handle.contains("PARTITION_KEY") => node.note(&format!("partitions of {column}"), ranges),
        _ if is_list => {
            let values: Vec<_> = values.into_iter().map(quoted).collect();
            node.filters.push(format!("{column} IN ({})", values.join(", ")));
        }
        _ => node.filters.push(format!("{column} IN RANGE {}", quoted(ranges))),
    }
}

/// Presto follows a value with its place in the query, such as ` (3:5)`.
fn without_position(value: &str) -> &str {
    let is_position = |text: &str| text.contains(':') && text.bytes().all(|byte| b"0123456789:)".contains(&byte));
    value.rsplit_once(" (").filter(|(_, last)| is_position(last)).map_or(value, |(value, _)| value)
}

fn is_symbol(value: &str) -> bool {
    let name = value.trim_matches('"');
    name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$') && !name.starts_with(|c: char| c.is_ascii_digit())
}

fn is_handle(value: &str) -> bool {
    let first_mark = value.find([':', '{', '(', '\'', '"', ' ']).map(|at| value.as_bytes()[at]);
    matches!(first_mark, Some(b':' | b'{'))
}

/// The column in a handle such as `tpch:price`, `price:double:REGULAR` or `3:price:double`.
fn column_name<'a>(symbol: &'a str, handle: &'a str) -> &'a str {
    let stem = without_serial(symbol);
    let mut parts = handle.split([':', '=', ',', '{', '}']);
    if symbol.is_empty() {
        let is_prefix = |part: &&str| matches!(*part, "tpch" | "tpcds") || part.parse::<u32>().is_ok();
        return parts.find(|part| !is_prefix(part)).unwrap_or(handle);
    }
    parts.find(|part| without_serial(part).eq_ignore_ascii_case(stem)).unwrap_or(stem)
}

/// Puts each column's own name for its symbols, and takes the numbers off all others.
pub fn resolve(root: &mut Node) {
    let mut columns = HashMap::new();
    root.for_each_mut(|node| {
        node.properties.retain(|key, column| {
            key.strip_prefix(COLUMN).map(|symbol| columns.insert(symbol.to_owned(), std::mem::take(column))).is_none()
        });
    });
    let names: Vec<_> = columns.values().map(|column| (column.clone(), column.clone())).collect();
    for (symbol, column) in names {
        columns.entry(symbol).or_insert(column);
    }
    root.for_each_mut(|node| {
        let Node { filters, join_conditions, group_keys, sort_keys, aggregates, projections, .. } = node;
        for text in [filters, join_conditions, group_keys, sort_keys, aggregates, projections].into_iter().flatten() {
            *text = rewrite(unwrap_parens(text), |tokens, written| rename(tokens, written, &columns));
        }
        // Assignments come out of a hash map, in no lasting order.
        node.projections.sort_unstable();
        node.aggregates.sort_unstable();
    });
}

fn rename(tokens: &[Token], written: &mut String, columns: &HashMap<String, String>) -> usize {
    let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
    let follows_name = written.ends_with(|c: char| c.is_alphanumeric() || c == '_');
    // Presto brackets every operand.
    let (token, count) = match tokens {
        [open, name, close, ..] if open.text == "(" && is_name(name) && close.text == ")" && !follows_name => (name, 3),
        [name, ..] if is_name(name) => (name, 1),
        _ => return 0,
    };
    let name = unquote(token.text);
    let is_call = tokens.get(count).is_some_and(|next| next.text == "(" && next.start == token.end());
    match columns.get(&*name) {
        _ if is_call => written.push_str(name.trim_start_matches("presto.default.")),
        _ if name.contains("SC_NULLS_") => written.push_str(&name.replace('_', " ")),
        Some(column) => written.push_str(column),
        None if is_symbol(&name) => written.push_str(without_serial(&name)),
        None => written.push_str(token.text),
    }
    count
}
