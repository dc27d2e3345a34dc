//! Builds a SELECT's tree from its list of loops, for the formats that print no joins.

use super::{items, set_index, settle_source};
use crate::limits::MAX_DEPTH;
use crate::plan::{Access, Actual, JoinMethod, JoinType, Role};
use crate::read::ReadError;
use crate::{Node, Op};

/// One input of a SELECT, and the join that adds it to those before it.
pub struct Loop {
    pub input: Node,
    pub join: Node,
    /// What MariaDB's ANALYZE counted, where it gives no totals.
    pub measured: Option<Measured>,
    /// Whether the input is read once and tried against buffered outer rows, and the share of pairs that match.
    pub buffered: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Measured {
    pub loops: Option<f64>,
    pub rows_per_loop: f64,
    pub percent_kept: Option<f64>,
}

impl Loop {
    pub fn new(input: Node) -> Self {
        let (join_type, join_method) = (Some(JoinType::Inner), Some(JoinMethod::NestedLoop));
        Self {
            input,
            join: Node { join_type, join_method, ..Node::new(Op::Join, "Nested loop") },
            measured: None,
            buffered: None,
        }
    }

    /// Reads the kind of a join buffer, such as `hash join`, `BNL` or `BNLH`.
    pub fn set_buffer(&mut self, kind: &str) {
        let is_batched_lookup = kind.contains("BKA") || kind.contains("Batched");
        if !is_batched_lookup {
            self.buffered = Some(1.0);
            "Block nested loop".clone_into(&mut self.join.name);
        }
        if kind.contains("hash") || kind.contains("BNLH") {
            self.join.join_method = Some(JoinMethod::Hash);
            "Hash join".clone_into(&mut self.join.name);
        }
    }
}

/// A table's scan, from its access type, its index, and the index's columns with what each is compared to.
pub fn scan(table: &str, access: &str, index: Option<&str>, keys: &[(&str, &str)]) -> Node {
    let name = match access {
        "ALL" | "hash_ALL" | "" => "Table scan",
        "index" | "hash_index" => "Index scan",
        "range" | "hash_range" => "Index range scan",
        "const" | "system" => "Constant row",
        "eq_ref" | "unique_subquery" => "Single-row index lookup",
        "index_merge" => "Index merge",
        "fulltext" => "Full-text index search",
        _ => "Index lookup",
    };
    let mut scan = Node { table: Some(table.to_owned()), ..Node::new(Op::Scan, name) };
    scan.access = Some(if matches!(name, "Table scan" | "Index scan") { Access::Scan } else { Access::Search });
    scan.note("access type", access);
    index.into_iter().for_each(|index| set_index(&mut scan, index));
    for (column, value) in keys {
        let value = if matches!(*value, "const" | "func") { "?" } else { value };
        // A result is called `<subquery2>` here, without quotes.
        let value = value.split_once(">.").map_or(value, |(_, column)| column);
        scan.where_terms.extend(items(&format!("{column} = {value}")));
    }
    scan
}

/// Nests each loop inside those before it, and counts the rows that each join passes on.
pub fn nest(loops: Vec<Loop>) -> Result<Option<Node>, ReadError> {
    let count = loops.len();
    if count > MAX_DEPTH {
        return Err(ReadError::TooDeep);
    }
    let mut tree: Option<Node> = None;
    for Loop { mut input, mut join, measured, buffered } in loops {
        settle_source(&mut input);
        // A table that was read while planning reports no rows, yet gives one.
        let outer_rows =
            tree.as_ref().and_then(|outer| outer.actual).filter(|outer| outer.loops.is_some()).map(|outer| outer.rows);
        if let Some(Measured { loops, rows_per_loop, percent_kept }) = measured {
            let loops = loops.or(outer_rows.filter(|_| buffered.is_none())).unwrap_or(1.0);
            let read = (rows_per_loop * loops).round();
            let rows = (read * percent_kept.unwrap_or(100.0) / 100.0).round();
            input.actual = Some(Actual {
                rows,
                loops: Some(loops),
                rows_removed: read - rows,
                ..input.actual.unwrap_or_default()
            });
        }
        let Some(outer) = tree.take() else {
            tree = Some(input);
            continue;
        };
        join.actual = input.actual.map(|inner| {
            let pairs = match buffered.zip(outer_rows) {
                Some((_, outer_rows)) if join.join_method != Some(JoinMethod::Hash) => {
                    outer_rows * inner.rows / inner.loops.unwrap_or(1.0).max(1.0)
                }
                _ => inner.rows,
            };
            let rows = (pairs * buffered.unwrap_or(1.0)).round();
            Actual {
                rows,
                rows_removed: (pairs - rows).max(0.0),
                loops: outer.actual.and(Some(1.0)),
                ..Actual::default()
            }
        });
        tree = Some(Node { children: vec![outer, input], ..join });
    }
    // A loop may hold a SELECT of many loops itself.
    if count > 1 && tree.as_ref().is_some_and(|tree| tree.depth() > MAX_DEPTH) {
        return Err(ReadError::TooDeep);
    }
    Ok(tree)
}

/// Puts `input` through the temporary table that the engine needs for `reason`.
pub fn through_temporary_table(input: Node, reason: Option<&str>) -> Node {
    Node { temp_reason: reason.map(str::to_owned), ..input.under(Op::Materialize, "Temporary table") }
}

pub fn subquery(input: Node, correlated: bool) -> Node {
    let role = Some(if correlated { Role::SubPlan } else { Role::InitPlan });
    Node { role, correlated, ..input.under(Op::Subquery, "Subquery") }
}
