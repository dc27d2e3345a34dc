//! One operator as PostgreSQL printed it: figures per loop, and children included.

use super::operators;
use crate::expr::{conjuncts, enclosed, lex, split_list};
use crate::plan::{Node, Op};

#[derive(Debug, Default)]
pub struct Draft {
    pub node: Node,
    /// The parent's position among the plan's drafts, which stand parents first.
    pub parent: Option<usize>,
    /// The heading of a subquery's root, such as `InitPlan 2 (returns $1)` or `CTE recent`.
    pub subplan: Option<String>,
    /// Absent without ANALYZE.
    pub loops: Option<f64>,
    pub rows: f64,
    pub rows_removed: f64,
    pub time_ms: Option<f64>,
    pub buffers: Option<Buffers>,
    pub spilled_bytes: Option<u64>,
    pub grouping_sets: Vec<Vec<String>>,
}

/// Totals over all loops, unlike an operator's other figures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Buffers {
    pub touched: f64,
    pub temp_written: f64,
}

impl Draft {
    pub fn new(name: &str) -> Self {
        Self { node: operators::node(name), ..Self::default() }
    }

    /// Records what the operator is `on`.
    pub fn target(&mut self, schema: Option<&str>, name: &str, alias: Option<&str>) {
        let node = &mut self.node;
        if node.op == Op::Other && node.name.contains("Scan") {
            let scan = operators::node("Seq Scan");
            (node.op, node.access) = (scan.op, scan.access);
        }
        node.alias = alias.filter(|alias| *alias != name).map(str::to_owned);
        match node.op {
            Op::IndexProbe => node.index = Some(name.to_owned()),
            Op::CteScan | Op::Function => node.label = Some(name.to_owned()),
            Op::Subquery | Op::Values => node.alias = Some(name.to_owned()),
            _ => (node.table, node.schema) = (Some(name.to_owned()), schema.map(str::to_owned)),
        }
    }

    /// The name by which expressions refer to this operator's columns.
    pub fn qualifier(&self) -> Option<&str> {
        self.node.alias.as_deref().or(self.node.table.as_deref()).or(self.node.label.as_deref())
    }

    /// Takes in one detail, under the name that all formats give it.
    pub fn detail(&mut self, key: &str, value: &str) {
        let node = &mut self.node;
        match key {
            "Output" => node.output = list(value),
            "Filter" | "Join Filter" | "One-Time Filter" | "Run Condition" | "Conflict Filter" => {
                node.filters.extend(conjuncts(value));
            }
            "Index Cond" | "TID Cond" => node.where_terms.extend(conjuncts(value)),
            "Hash Cond" | "Merge Cond" => node.join_conditions.extend(conjuncts(value)),
            "Group Key" | "Hash Key" => self.grouping_sets.push(if value == "()" { Vec::new() } else { list(value) }),
            "Partition" => node.group_keys = list(value),
            "Sort Key" | "Merge Key" | "Order By" | "Order" if node.op != Op::Aggregate => node.sort_keys = list(value),
            "Window" => self.window(value),
            "Workers Planned" => node.workers = value.parse().ok(),
            _ if key.starts_with("Rows Removed by ") => self.rows_removed += number(value).unwrap_or(0.0),
            // The first repeats the index conditions beneath; the others say nothing that a reader of plans acts on.
            "Recheck Cond" | "Inner Unique" | "Cache Mode" | "Index Searches" | "Params Evaluated" => {}
            _ => _ = node.properties.insert(key.to_owned(), value.to_owned()),
        }
    }

    /// Adds what the leader or one worker wrote to disk.
    pub fn spill(&mut self, kilobytes: f64) {
        self.spilled_bytes = Some(self.spilled_bytes.unwrap_or(0).saturating_add((kilobytes * 1024.0) as u64));
    }

    /// Reads `w1 AS (PARTITION BY a ORDER BY b ROWS UNBOUNDED PRECEDING)`.
    fn window(&mut self, definition: &str) {
        let Some((clauses, _)) = enclosed(definition) else { return };
        let before = |text: &'_ str, words: &[&str]| {
            lex(text).find(|token| words.contains(&token.text)).map_or(text.len(), |token| token.start)
        };
        let (keys, frame) = clauses.split_at(before(clauses, &["ROWS", "RANGE", "GROUPS"]));
        let (partition, order) = keys.split_at(before(keys, &["ORDER"]));
        self.node.group_keys = list(partition.trim_start_matches("PARTITION BY"));
        self.node.sort_keys = list(order.trim_start_matches("ORDER BY"));
        if !frame.is_empty() {
            self.node.properties.insert("Frame".to_owned(), frame.to_owned());
        }
    }
}

/// The number that `text` begins with.
pub fn number(text: &str) -> Option<f64> {
    let digits = text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    text[..digits].parse().ok().filter(|number: &f64| number.is_finite())
}

fn list(text: &str) -> Vec<String> {
    // Most lists are of bare columns, and those are the bulk of a VERBOSE plan.
    if memchr::memchr3(b'(', b'\'', b'"', text.as_bytes()).is_some() || text.contains('[') {
        split_list(text).into_iter().map(str::to_owned).collect()
    } else {
        text.split(',').map(str::trim_ascii).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }
}
