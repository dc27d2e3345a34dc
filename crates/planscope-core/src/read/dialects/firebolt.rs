//! Firebolt's logical, physical and analysed plans, whose columns are named or, in some versions, numbered.

use std::collections::HashMap;

use super::Dialect;
use crate::expr::{Kind, Token, enclosed, lex, split_list, unquote};
use crate::plan::{Actual, JoinType};
use crate::read::fill::{join_type, rewrite, without_serial};
use crate::read::indented::{Branch, Indented, margin};
use crate::read::inline::inline;
use crate::read::lists::{all_conjuncts, bracketed_after};
use crate::read::whole::require_inputs;
use crate::read::{ReadError, Source, numbers};
use crate::{Node, Op, Plan};

pub const DIALECT: Dialect = Dialect { names: &["firebolt"], recognises, read };

fn op(name: &str) -> Op {
    match name {
        "StoredTable" | "ExternalTable" => Op::Scan,
        "Filter" | "Predicate" => Op::Filter,
        "Projection" => Op::Project,
        "Join" => Op::Join,
        "Sort" | "SortMerge" => Op::Sort,
        "Limit" => Op::Limit,
        "Window" => Op::Window,
        "Union" => Op::Union,
        "Shuffle" => Op::Exchange,
        "MaybeCache" | "Materialize" => Op::Materialize,
        "Alias" => Op::Output,
        "Recurring Node" => Op::CteScan,
        "DummyTable" | "SystemOneTable" | "StaticTable" | "Values" => Op::Values,
        "Unnest" | "TableFuncScan" => Op::Function,
        "Insert" | "Update" | "Delete" | "TableModify" => Op::Modify,
        _ if name.starts_with("Aggregate") => Op::Aggregate,
        _ => Op::Other,
    }
}

/// A line such as `[3] [Filter] (a > 1)`, with the lines such as `[RowType]: …` beneath it.
#[derive(Default)]
struct Operator<'a> {
    name: &'a str,
    arguments: &'a str,
    details: Vec<(&'a str, &'a str)>,
    children: Vec<Operator<'a>>,
}

impl Branch for Operator<'_> {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

fn recognises(source: &Source) -> bool {
    match source {
        Source::Text(text) => text.lines().take(3).any(is_root),
        Source::Table(table) => table.rows.first().and_then(|row| row.last()).is_some_and(|cell| is_root(cell)),
        _ => false,
    }
}

fn is_root(line: &str) -> bool {
    line.trim_start().starts_with("[0] [")
}

fn read(source: &Source) -> Result<Vec<Plan>, ReadError> {
    match source {
        Source::Text(text) => read_lines(text.lines()),
        // EXPLAIN (ALL) puts the analysed plan last.
        Source::Table(table) => {
            read_lines(table.rows.iter().filter_map(|row| row.last()).flat_map(|cell| cell.lines()))
        }
        _ => Ok(Vec::new()),
    }
}

fn read_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Vec<Plan>, ReadError> {
    let mut tree = Indented::<Operator>::default();
    for (indent, text) in lines.map(|line| margin(line, "|\\_")) {
        let numbered = text.split_once("] [").filter(|(id, _)| id.trim_start_matches('[').parse::<u32>().is_ok());
        if let Some((name, arguments)) = numbered.and_then(|(_, rest)| rest.split_once(']')) {
            tree.push(indent, Operator { name, arguments: arguments.trim(), ..Operator::default() })?;
        } else if let Some(arguments) = text.strip_prefix("Recurring Node") {
            tree.push(indent, Operator { name: "Recurring Node", arguments, ..Operator::default() })?;
        } else if let Some(operator) = tree.last_mut() {
            operator.details.extend(text.strip_prefix('[').and_then(|detail| detail.split_once("]: ")));
        }
    }
    tree.finish().iter().map(plan).collect()
}

fn plan(root: &Operator) -> Result<Plan, ReadError> {
    let mut plan = Plan::new("firebolt", Names::default().node(root).0);
    let was_skipped = |node: &Node| node.properties.get("Execution Metrics").is_some_and(|m| m.starts_with("Nothing"));
    let is_cached = |node: &Node| node.name == "MaybeCache" && node.walk().skip(1).take(3).any(was_skipped);
    if is_cached(&plan.root) {
        // The result came from the cache, so the counters say nothing about the query.
        plan.root.for_each_mut(|node| node.actual = None);
        plan.properties.insert("Result".to_owned(), "read from the cache".to_owned());
    } else {
        require_inputs(&plan.root)?;
    }
    Ok(plan)
}

/// What names such as `multiply_0` stand for.
#[derive(Default)]
struct Names(HashMap<String, String>);

impl Names {
    /// The node, and what `ref_0`, `ref_1` and so on mean above it.
    fn node(&mut self, operator: &Operator) -> (Node, Vec<String>) {
        let mut node = Node::new(op(operator.name), operator.name);
        let inputs: Vec<Vec<String>>;
        (node.children, inputs) = operator.children.iter().map(|child| self.node(child)).unzip();
        // Beyond an input whose columns are unknown, so are the positions.
        let mut columns: Vec<_> = inputs.into_iter().take_while(|input| !input.is_empty()).flatten().collect();
        let arguments = operator.arguments;
        let mut list = |text: &str| -> Vec<_> {
            split_list(text).into_iter().map(|item| self.expression(item, &columns)).collect()
        };
        let after = |key| bracketed_after(key, arguments);
        match node.op {
            Op::Scan => read_table(&mut node, operator),
            Op::Project => node.projections = list(arguments),
            Op::Filter => node.filters = all_conjuncts(list(arguments)).collect(),
            Op::Aggregate => (node.group_keys, node.aggregates) = (list(after("GroupBy:")), list(after("Aggregates:"))),
            Op::Sort | Op::Limit => {
                node.sort_keys = list(after("OrderBy:"));
                let amount = |key| Some(after(key).to_owned()).filter(|amount| !amount.is_empty());
                (node.limit, node.offset) = (amount("Limit:"), amount("Offset:"));
            }
            Op::Join => {
                node.join_type = Some(join_type(arguments.split('[').next().unwrap_or_default()));
                let groups = std::iter::successors(enclosed(arguments), |(_, rest)| enclosed(rest));
                let conditions = all_conjuncts(groups.flat_map(|(group, _)| list(group)));
                let is_equality = |condition: &String| condition.contains(" = ") || condition.starts_with("equals(");
                (node.join_conditions, node.filters) = conditions.partition(is_equality);
            }
            _ => node.note("Arguments", arguments),
        }
        node.partial = node.name.starts_with("AggregateState");
        if node.name == "SortMerge" {
            let sort = node.children.first_mut().and_then(|shuffle| shuffle.children.first_mut());
            sort.filter(|sort| sort.op == Op::Sort).into_iter().for_each(|sort| sort.partial = true);
        }
        operator.details.iter().for_each(|&(key, value)| read_detail(&mut node, key, value));
        match node.op {
            Op::Scan | Op::Project => columns.clone_from(&node.projections),
            Op::Aggregate => columns = [node.group_keys.as_slice(), &node.aggregates].concat(),
            Op::Join if !matches!(node.join_type, Some(JoinType::Semi | JoinType::Anti | JoinType::Mark)) => {}
            Op::Filter | Op::Sort | Op::Limit | Op::Exchange | Op::Materialize => {}
            _ => columns.clear(),
        }
        (node, columns)
    }

    /// An item such as `total: sum2(ref_1)`, without its name and with what its references mean.
    fn expression(&mut self, item: &str, columns: &[String]) -> String {
        let (name, expression) = match lex(item).nth(1) {
            Some(colon) if colon.text == ":" => (Some(&item[..colon.start]), &item[colon.end()..]),
            _ => (None, item),
        };
        let meaning = |token: &Token| {
            let position = token.text.strip_prefix("ref_").and_then(|position| position.parse::<usize>().ok());
            position.and_then(|position| columns.get(position)).or(self.0.get(token.text))
        };
        let expression = rewrite(expression, |tokens, written| match tokens {
            [table, dot, ..] if table.kind == Kind::Word && dot.text == "." => 2,
            [name, after @ ..] => meaning(name).map_or(0, |meaning| inline(meaning, written, after.first()).into()),
            [] => 0,
        });
        let is_generated = |name: &&str| without_serial(name) != *name;
        self.0.extend(name.filter(is_generated).map(|name| (name.to_owned(), expression.clone())));
        expression
    }
}

/// Reads `Name: "t", used 2/16 column(s) FACT, ref_0: "a" ref_1: "b"`, or the columns in a `[Types]: t.a: text` line.
fn read_table(node: &mut Node, operator: &Operator) {
    let mut quoted = lex(operator.arguments).filter(|token| matches!(token.kind, Kind::QuotedName | Kind::String));
    if let Some(name) = quoted.next() {
        node.set_table(&format!("\"{}\"", name.text.trim_matches(['"', '\''])));
    }
    node.projections = quoted.map(|column| unquote(column.text).into_owned()).collect();
    if let Some((_, types)) = operator.details.iter().find(|(key, _)| *key == "Types") {
        let columns = split_list(types).into_iter().filter_map(|column| column.split_once(": ")?.0.rsplit('.').next());
        node.projections = columns.map(str::to_owned).collect();
    }
}

fn read_detail(node: &mut Node, key: &str, value: &str) {
    let after = |label| value.split_once(label).map(|(_, figure)| figure);
    if let Some(rows) = after("output cardinality = ").and_then(numbers::count) {
        let own_time_ms = after("thread time = ").and_then(numbers::milliseconds);
        node.actual = Some(Actual { rows, own_time_ms, ..Actual::default() });
    } else if let Some(rows) = after("est. #rows=").and_then(numbers::count) {
        node.estimate.rows = Some(rows);
    } else {
        node.note(key, value);
    }
}
