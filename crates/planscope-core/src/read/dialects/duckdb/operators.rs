//! What DuckDB's operators mean.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Operator;
use super::expressions::{comparison, passed_position, resolve, scan_conditions, whole, window_keys};
use crate::expr::{Kind, conjuncts, enclosed, lex, unwrap_parens};
use crate::plan::{Access, Actual, JoinMethod, JoinType, Role};
use crate::read::fill;
use crate::{Node, Op, Plan};

pub fn op(name: &str) -> Op {
    match name {
        "FILTER" => Op::Filter,
        "PROJECTION" | "PIVOT" => Op::Project,
        "HASH_GROUP_BY" | "PERFECT_HASH_GROUP_BY" | "UNGROUPED_AGGREGATE" | "PARTITIONED_AGGREGATE" => Op::Aggregate,
        "SIMPLE_AGGREGATE" | "AGGREGATE" | "DISTINCT" | "LIMITED_DISTINCT" => Op::Aggregate,
        "ORDER_BY" | "TOP_N" => Op::Sort,
        "LIMIT" | "STREAMING_LIMIT" | "LIMIT_PERCENT" | "RESERVOIR_SAMPLE" | "STREAMING_SAMPLE" | "SAMPLE" => Op::Limit,
        "WINDOW" | "STREAMING_WINDOW" => Op::Window,
        "UNION" | "REC_CTE" | "REC_KEY_CTE" | "RECURSIVE_CTE" => Op::Union,
        "INTERSECT" => Op::Intersect,
        "EXCEPT" => Op::Except,
        "CTE" => Op::Cte,
        "CTE_SCAN" | "REC_CTE_SCAN" | "REC_REC_CTE_SCAN" | "DELIM_SCAN" | "DELIM_GET" | "MERGE_ACTION_SOURCE" => {
            Op::CteScan
        }
        "DUMMY_SCAN" | "COLUMN_DATA_SCAN" | "CHUNK_SCAN" | "CHUNK_GET" | "EXPRESSION_SCAN" | "EXPRESSION_GET" => {
            Op::Values
        }
        "EMPTY_RESULT" => Op::Values,
        "UNNEST" | "INOUT_FUNCTION" => Op::Function,
        "INSERT" | "BATCH_INSERT" | "UPDATE" | "DELETE" | "MERGE_INTO" | "COPY_TO_FILE" | "BATCH_COPY_TO_FILE" => {
            Op::Modify
        }
        "BATCH_CREATE_TABLE_AS" | "COPY_DATABASE" | "DROP" | "ALTER" | "EXPORT" | "VACUUM" => Op::Modify,
        "EXECUTE" | "PREPARE" | "VERIFY_VECTOR" | "SECURE_VIEW" => Op::Output,
        "CROSS_PRODUCT" | "POSITIONAL_SCAN" => Op::Join,
        _ if name.ends_with("_JOIN") => Op::Join,
        _ if name.starts_with("CREATE_") => Op::Modify,
        // MotherDuck's bridges between the client and the service.
        _ if name.contains("DOWNLOAD_") || name.contains("UPLOAD_") => Op::Exchange,
        _ if name.ends_with("_SCAN") || name.starts_with("READ_") => Op::Scan,
        _ => Op::Other,
    }
}

/// The name that plain EXPLAIN gives to what a profile calls otherwise.
fn plain_name<'a>(operator: &'a Operator) -> &'a str {
    match operator.name.as_ref() {
        "TABLE_SCAN" => operator.detail("Function").unwrap_or("SEQ_SCAN"),
        "DELETE_OPERATOR" => "DELETE",
        "RECURSIVE_CTE" => "REC_CTE",
        "RECURSIVE_KEY_CTE" => "REC_KEY_CTE",
        "RECURSIVE_CTE_SCAN" => "REC_CTE_SCAN",
        "RECURSIVE_RECURRING_CTE_SCAN" => "REC_REC_CTE_SCAN",
        name => name,
    }
}

fn join_method(name: &str) -> Option<JoinMethod> {
    match name {
        "HASH_JOIN" => Some(JoinMethod::Hash),
        "NESTED_LOOP_JOIN" | "BLOCKWISE_NL_JOIN" | "CROSS_PRODUCT" => Some(JoinMethod::NestedLoop),
        "PIECEWISE_MERGE_JOIN" | "IE_JOIN" | "ASOF_JOIN" => Some(JoinMethod::Range),
        _ => None,
    }
}

fn join_type(word: &str) -> JoinType {
    match word {
        "SINGLE" => JoinType::Left,
        "OUTER" => JoinType::Full,
        _ => fill::join_type(word),
    }
}

/// What ANALYZE puts above the plan.
pub fn is_wrapper(name: &str) -> bool {
    matches!(name, "QUERY" | "RESULT_COLLECTOR" | "EXPLAIN_ANALYZE")
}

pub fn plan(mut root: Operator) -> Plan {
    while is_wrapper(&root.name) && root.children.len() == 1 {
        root = root.children.remove(0);
    }
    Plan::new("duckdb", Scope::default().read(root, false).0)
}

/// The statement after `EXPLAIN ANALYZE` or `EXPLAIN (…)`.
pub fn explained(sql: &str) -> &str {
    let mut tokens = lex(sql);
    match (tokens.next().is_some_and(|first| first.is_word("EXPLAIN")), tokens.next()) {
        (true, Some(next)) if next.is_word("ANALYZE") || next.is_word("ANALYSE") => sql[next.end()..].trim(),
        (true, Some(next)) if next.kind == Kind::Open => enclosed(sql).map_or(sql, |(_, rest)| rest.trim()),
        _ => sql,
    }
}

/// What operators further up have defined, by DuckDB's number for it.
#[derive(Default)]
struct Scope {
    cte_names: HashMap<String, String>,
    distinct_rows: HashMap<String, f64>,
}

/// What `#0`, `#1` and so on mean above a node, as far as the plan tells.
type Columns = Vec<String>;

impl Scope {
    /// `limited` says that a LIMIT above may have stopped the operator early.
    fn read(&mut self, mut operator: Operator, limited: bool) -> (Node, Columns) {
        let delimited = self.fold_delim_join(&mut operator);
        let name = plain_name(&operator);
        let mut node = Node::new(op(name), name);
        node.join_method = join_method(name);
        node.estimate.rows = operator.estimated_rows;
        node.actual = operator.rows.map(|rows| Actual { rows, own_time_ms: operator.time_ms, ..Actual::default() });
        node.properties.extend(delimited.map(|name| ("Runs In".to_owned(), name.into_owned())));
        if let (Some(index), Some(name)) = (operator.detail("Table Index"), operator.detail("CTE Name")) {
            let generated = name.starts_with("__");
            let name = name.trim_end_matches(|c: char| generated && (c.is_ascii_digit() || c == '_'));
            node.label = Some(name.to_owned());
            self.cte_names.insert(index.to_owned(), name.to_owned());
        }

        let limited = node.op == Op::Limit || limited && matches!(node.op, Op::Project | Op::Filter | Op::Scan);
        let children = std::mem::take(&mut operator.children);
        let mut inputs: Vec<Columns>;
        (node.children, inputs) = children.into_iter().map(|child| self.read(child, limited)).unzip();
        inputs.resize(2, Columns::new());
        for (heading, lines) in &operator.details {
            self.read_detail(&mut node, heading, lines, &inputs);
        }
        let input = inputs.swap_remove(0);

        let columns = match node.op {
            Op::Project if node.children.len() == 1 && only_passes_on(&operator) => return skip(node),
            Op::Scan => {
                finish_scan(&mut node, &operator, limited);
                node.projections.clone()
            }
            Op::Project | Op::Function => node.projections.clone(),
            Op::Aggregate => [node.group_keys.as_slice(), &node.aggregates].concat(),
            Op::Filter | Op::Limit => input,
            Op::Sort if node.limit.is_some() => input,
            _ => Columns::new(),
        };
        if node.name == "CROSS_PRODUCT" {
            node.join_type = Some(JoinType::Cross);
        }
        if let (Op::Cte, [definition, _]) = (node.op, node.children.as_mut_slice()) {
            definition.role = Some(Role::InitPlan);
        }
        (node, columns)
    }

    /// A delim join prints one input, the real join with a placeholder for that input, and, in some formats only, the
    /// DISTINCT that feeds its DELIM_SCANs. This leaves the real join over both inputs, and returns the wrapper's name.
    fn fold_delim_join<'a>(&mut self, operator: &mut Operator<'a>) -> Option<Cow<'a, str>> {
        let side = match operator.name.as_ref() {
            "LEFT_DELIM_JOIN" => 0,
            "RIGHT_DELIM_JOIN" => 1,
            _ => return None,
        };
        let placeholder = operator.children.get(1)?.children.get(side)?;
        if op(&placeholder.name) != Op::Values || !placeholder.children.is_empty() {
            return None;
        }
        let mut parts = std::mem::take(&mut operator.children).into_iter();
        let (input, mut join, distinct) = (parts.next()?, parts.next()?, parts.next().unwrap_or_default());
        self.distinct_rows.extend(operator.detail("Delim Index").map(str::to_owned).zip(distinct.rows));
        join.children[side] = input;
        join.time_ms = [join.time_ms, operator.time_ms, distinct.time_ms].into_iter().flatten().reduce(|a, b| a + b);
        Some(std::mem::replace(operator, join).name)
    }

    fn read_detail(&self, node: &mut Node, heading: &str, lines: &[Cow<str>], inputs: &[Columns]) {
        let lines = whole(lines);
        let Some(first) = lines.first().map(AsRef::as_ref) else { return };
        let resolved = || lines.iter().map(|line| resolve(line, &inputs[0]));
        match (heading, node.op) {
            ("Table", _) | ("Text", Op::Scan) => name_table(node, first),
            ("Function" | "Name", Op::Scan | Op::Function | Op::Other) => {
                node.op = if node.op == Op::Other { Op::Function } else { node.op };
                node.label = Some(first.to_lowercase());
            }
            ("Type", Op::Scan) if first == "Index Scan" => node.access = Some(Access::Search),
            ("Projections" | "Expressions", Op::Window) => {
                node.aggregates = resolved().collect();
                let keys = |clause| window_keys(&node.aggregates[0], clause).into_iter().map(str::to_owned).collect();
                (node.group_keys, node.sort_keys) = (keys("PARTITION BY "), keys("ORDER BY "));
            }
            ("Projections" | "Expressions", Op::Project) => {
                let unpacked = lines.iter().map(|line| passed_position(line).unwrap_or(line));
                node.projections = unpacked.map(|line| resolve(unwrap_parens(line), &inputs[0])).collect();
            }
            ("Projections", _) => node.projections = lines.into_iter().map(Cow::into_owned).collect(),
            ("Filters" | "File Filters", _) => node.filters.extend(lines.iter().flat_map(|line| scan_conditions(line))),
            ("Expression", _) | ("Expressions", Op::Filter) => {
                node.filters.extend(resolved().flat_map(|line| conjuncts(&line)));
            }
            ("Join Type", _) => node.join_type = Some(join_type(first)),
            ("Conditions" | "Condition", _) => {
                for line in &lines {
                    let (condition, is_equality) = comparison(line, &inputs[0], &inputs[1]);
                    let pairs = match node.join_method {
                        Some(JoinMethod::NestedLoop) => false,
                        Some(JoinMethod::Range) => true,
                        _ => is_equality,
                    };
                    if pairs { &mut node.join_conditions } else { &mut node.filters }.extend(conjuncts(&condition));
                }
            }
            ("Groups" | "Distinct Targets", _) => node.group_keys = resolved().collect(),
            ("Aggregates" | "Expressions", Op::Aggregate) => node.aggregates = resolved().collect(),
            ("Order By", _) => node.sort_keys = resolved().collect(),
            ("Top" | "Limit", _) => node.limit = Some(first.to_owned()),
            ("Offset", _) => node.offset = Some(first.to_owned()),
            ("Scanning Files", _) => node.partitions = first.split('/').next().and_then(|left| left.parse().ok()),
            ("CTE Index", _) => node.label = self.cte_names.get(first).cloned(),
            ("Delim Index", Op::CteScan) => {
                // Its own counter stays at zero.
                if let (Some(actual), Some(&rows)) = (&mut node.actual, self.distinct_rows.get(first)) {
                    actual.rows = actual.rows.max(rows);
                }
            }
            ("CTE Name" | "Table Index" | "Delim Index", _) | ("Type", Op::Scan) => {}
            _ => node.note(heading, &lines.join(", ")),
        }
    }
}

/// Such projections come and go with the statistics, which decide whether columns are packed.
fn only_passes_on(operator: &Operator) -> bool {
    let lines = operator.details.iter().find(|(heading, _)| heading == "Projections").map(|(_, lines)| lines);
    lines.is_some_and(|lines| lines.iter().all(|line| passed_position(line).is_some()))
}

/// The projection's input, charged with its time.
fn skip(mut projection: Node) -> (Node, Columns) {
    let mut input = projection.children.remove(0);
    if let (Some(actual), Some(time)) = (&mut input.actual, projection.actual.and_then(|actual| actual.own_time_ms)) {
        *actual.own_time_ms.get_or_insert(0.0) += time;
    }
    (input, projection.projections)
}

/// Since 1.5 the name is `database.schema.table`, and the database is called after its file.
fn name_table(node: &mut Node, text: &str) {
    node.op = if matches!(node.op, Op::Other | Op::Function) { Op::Scan } else { node.op };
    node.set_table(text);
    node.schema.take_if(|schema| schema == "main");
}

fn finish_scan(node: &mut Node, operator: &Operator, limited: bool) {
    if node.name.ends_with("INDEX_SCAN") {
        node.access = Some(Access::Search);
    }
    let searches = *node.access.get_or_insert(Access::Scan) == Access::Search;
    // Only since 1.5, and only for tables, is this a count. Otherwise it is the source's size, once for each thread.
    let counted = operator.detail("Table").is_some_and(|table| table.contains('.'));
    let scanned = match operator.rows_scanned {
        scanned if counted => scanned,
        _ if searches || limited => None,
        Some(size) if node.filters.is_empty() => Some(size.min(node.estimate.rows.unwrap_or(size))),
        size => size,
    };
    if let (Some(actual), Some(scanned)) = (&mut node.actual, scanned) {
        actual.rows_removed = (scanned - actual.rows).max(0.0);
    }
    if searches {
        node.where_terms = std::mem::take(&mut node.filters);
    }
}
