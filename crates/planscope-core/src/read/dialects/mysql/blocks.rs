//! MySQL's JSON version 1 and MariaDB's JSON, in which an operator is a key that wraps its input.

use super::select::{Loop, Measured, nest, scan, subquery, through_temporary_table};
use super::{conditions, items};
use crate::limits::MAX_DEPTH;
use crate::plan::{Actual, JoinType};
use crate::read::ReadError;
use crate::read::json::{self, Value};
use crate::{Node, Op, Plan};

/// What a wrapping key does. Other keys hold an input unchanged, or none.
fn op(key: &str) -> Option<Op> {
    Some(match key {
        "ordering_operation" | "filesort" => Op::Sort,
        "grouping_operation" | "duplicates_removal" | "duplicate_removal" => Op::Aggregate,
        "windowing" | "window_functions_computation" => Op::Window,
        "temporary_table" | "buffer_result" => Op::Materialize,
        "union_result" | "recursive_union" | "unary_result" => Op::Union,
        "intersect_result" => Op::Intersect,
        "except_result" => Op::Except,
        _ => return None,
    })
}

pub fn read(document: &Value) -> Result<Option<Plan>, ReadError> {
    let top = document.get("query_block");
    let Some(root) = tree(document, 0)? else { return Ok(None) };
    // Only MariaDB gives a table's `rows`, and puts a message in a table.
    let is_mariadb =
        root.walk().any(|node| node.properties.contains_key("rows")) || top.get("table").get("message").is_string();
    Ok(Some(Plan {
        planning_time_ms: json::number(document.get("query_optimization").get("r_total_time_ms")),
        execution_time_ms: json::number(top.get("r_total_time_ms")),
        ..Plan::new(if is_mariadb { "mariadb" } else { "mysql" }, root)
    }))
}

/// What stands beneath one operator.
#[derive(Default)]
struct Parts {
    /// At least this many operators stand above.
    depth: usize,
    loops: Vec<Loop>,
    subqueries: Vec<Node>,
    having: Vec<String>,
    modify: Option<Node>,
    cost: Option<f64>,
}

fn tree(value: &Value, depth: usize) -> Result<Option<Node>, ReadError> {
    if depth > MAX_DEPTH {
        return Err(ReadError::TooDeep);
    }
    let mut parts = Parts { depth, ..Parts::default() };
    parts.gather(value)?;
    parts.into_tree()
}

impl Parts {
    fn gather(&mut self, value: &Value) -> Result<(), ReadError> {
        for (key, value) in json::items(value).iter().filter_map(Value::as_object).flat_map(|fields| fields.iter()) {
            match (key, op(key)) {
                (_, Some(op)) => self.loops.extend(operator(op, key, value, self.depth)?.map(Loop::new)),
                ("table", _) => self.table(value)?,
                ("message", _) => self.loops.push(Loop::new(Node::new(Op::Values, json::text(value)))),
                ("having_condition", _) => self.having = conditions(&json::text(value)),
                ("query_cost" | "cost", _) => self.cost = self.cost.or(json::number(value)),
                _ if key.ends_with("subqueries") => self.subqueries.extend(subqueries(value, self.depth)?),
                ("block-nl-join", _) => {
                    self.gather(value)?;
                    if let Some(last) = self.loops.last_mut() {
                        last.set_buffer(value.get("join_type").as_str().unwrap_or_default());
                        last.join.filters = conditions(value.get("attached_condition").as_str().unwrap_or_default());
                        last.buffered = last
                            .buffered
                            .map(|all| json::number(value.get("r_filtered")).map_or(all, |percent| percent / 100.0));
                    }
                }
                _ => self.gather(value)?,
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &Value) -> Result<(), ReadError> {
        let text = |key| table.get(key).as_str();
        let figure = |key| json::number(table.get(key));
        let words = |key| json::items(table.get(key)).iter().filter_map(Value::as_str);
        let is_set = |key: &str| !matches!(table.get(key), Value::Null | Value::Bool(false));
        let Some(name) = text("table_name") else { return self.gather(table) };
        if let Some(verb) = ["insert", "replace", "update", "delete"].into_iter().find(|verb| is_set(verb)) {
            self.modify = Some(Node { table: Some(name.to_owned()), ..Node::new(Op::Modify, verb) });
            if matches!(verb, "insert" | "replace") {
                return Ok(());
            }
        }

        let keys: Vec<_> = words("used_key_parts").zip(words("ref")).collect();
        let mut input = scan(name, text("access_type").unwrap_or_default(), text("key"), &keys);
        if is_set("table_function") {
            (input.op, input.alias) = (Op::Function, input.table.take());
        }
        input.covering = is_set("using_index") || is_set("using_index_for_group_by");
        input.filters =
            ["index_condition", "attached_condition"].into_iter().filter_map(text).flat_map(conditions).collect();
        input.output = words("used_columns").map(str::to_owned).collect();
        input.partitions = table.get("partitions").as_array().map(|names| names.len() as u64);
        input.estimate.rows = figure("rows_examined_per_scan")
            .or(figure("rows"))
            .map(|rows| rows * figure("filtered").unwrap_or(100.0) / 100.0);
        input.note("rows", &figure("rows").map(|rows| rows.to_string()).unwrap_or_default());
        input.note("possible keys", &words("possible_keys").collect::<Vec<_>>().join(", "));
        for key in ["materialized_from_subquery", "materialized"].into_iter().filter(|key| is_set(key)) {
            input.children.push(
                tree(table.get(key), self.depth + 1)?
                    .unwrap_or_else(|| Node::new(Op::CteScan, "Shared temporary table")),
            );
        }
        input.children.extend(subqueries(table.get("attached_subqueries"), self.depth)?);
        let pages = json::number(table.get("r_engine_stats").get("pages_accessed"));
        let time = ["r_table_time_ms", "r_other_time_ms"].into_iter().filter_map(figure).reduce(|a, b| a + b);
        if pages.or(time).or(figure("r_loops")).is_some() {
            input.actual =
                Some(Actual { own_pages: pages.map(|pages| pages as u64), own_time_ms: time, ..Actual::default() });
        }

        let is_outer = |term: &String| term.contains("is_not_null_compl(") || term.starts_with("trigcond(");
        let join_type = match () {
            () if is_set("not_exists") => JoinType::Anti,
            () if is_set("first_match") => JoinType::Semi,
            () if input.filters.iter().any(is_outer) => JoinType::Left,
            () => JoinType::Inner,
        };
        let mut next = Loop::new(input);
        next.join.join_type = Some(join_type);
        next.join.estimate.rows = figure("rows_produced_per_join");
        next.join.estimate.cost = json::number(table.get("cost_info").get("prefix_cost"));
        next.measured = figure("r_rows").map(|rows_per_loop| Measured {
            loops: figure("r_loops"),
            rows_per_loop,
            percent_kept: figure("r_filtered"),
        });
        text("using_join_buffer").into_iter().for_each(|kind| next.set_buffer(kind));
        self.loops.push(next);
        Ok(())
    }

    fn into_tree(self) -> Result<Option<Node>, ReadError> {
        let mut tree = nest(self.loops)?;
        if !self.having.is_empty() {
            tree = tree.map(|input| Node { filters: self.having, ..input.under(Op::Filter, "Having") });
        }
        if let Some(modify) = self.modify {
            tree = Some(Node { children: Vec::from_iter(tree), ..modify });
        }
        Ok(tree.map(|mut top| {
            top.children.extend(self.subqueries);
            top.estimate.cost = self.cost.or(top.estimate.cost);
            top
        }))
    }
}

fn operator(op: Op, key: &str, value: &Value, depth: usize) -> Result<Option<Node>, ReadError> {
    let is_set = |key| value.get(key).as_bool() == Some(true);
    if let Some(arms) = value.get("query_specifications").as_array() {
        // MariaDB has one key for every set operation, and names the operation in its later arms.
        let op = match arms.last().and_then(|arm| arm.get("query_block").get("operation").as_str()) {
            Some("INTERSECT") => Op::Intersect,
            Some("EXCEPT") => Op::Except,
            _ => op,
        };
        let children = arms.iter().filter_map(|arm| tree(arm, depth + 1).transpose()).collect::<Result<_, _>>()?;
        let result = Node { children, ..Node::new(op, key) };
        return Ok(Some(if is_set("using_filesort") { result.under(Op::Sort, "filesort") } else { result }));
    }
    let Some(mut input) = tree(value, depth + 1)? else { return Ok(None) };

    if is_set("using_temporary_table") && op != Op::Materialize {
        let reason = match key {
            "ordering_operation" => "ORDER BY",
            "grouping_operation" => "GROUP BY",
            _ => "DISTINCT",
        };
        input = through_temporary_table(input, Some(reason));
    }
    if is_set("using_filesort") && op != Op::Sort {
        input = input.under(Op::Sort, "filesort");
    }
    // Where an index gives the order, nothing is sorted.
    let mut node =
        input.under(if key == "ordering_operation" && !is_set("using_filesort") { Op::Output } else { op }, key);
    node.sort_keys = items(value.get("sort_key").as_str().unwrap_or_default());
    let windows = json::items(value.get("windows")).iter();
    node.aggregates = windows.flat_map(|window| json::items(window.get("functions"))).map(json::text).collect();
    let loops = json::number(value.get("r_loops"));
    node.actual = json::number(value.get("r_output_rows")).map(|rows| Actual {
        rows: rows * loops.unwrap_or(1.0),
        loops,
        spilled_bytes: json::number(value.get("r_sort_passes")).map(|_| 0),
        ..Actual::default()
    });
    Ok(Some(node))
}

fn subqueries(list: &Value, depth: usize) -> Result<Vec<Node>, ReadError> {
    let read = |value: &Value| {
        let is_cached = ["expression_cache", "subquery_cache"].iter().any(|key| value.get(*key).is_object());
        let correlated = is_cached || value.get("dependent").as_bool() == Some(true);
        Ok(tree(value, depth + 1)?.map(|input| subquery(input, correlated)))
    };
    json::items(list).iter().filter_map(|value| read(value).transpose()).collect()
}
