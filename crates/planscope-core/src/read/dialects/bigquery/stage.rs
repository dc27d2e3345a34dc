//! Turns a stage's steps into a tree.

use std::collections::HashMap;

use super::flow::Open;
use super::variables::Variables;
use crate::expr::{Kind, lex, split_list};
use crate::limits::MAX_DEPTH;
use crate::plan::{Actual, JoinMethod};
use crate::read::fill::{join_type, list};
use crate::read::json::{self, Value};
use crate::read::repeats::capped;
use crate::read::{ReadError, fragments};
use crate::{Node, Op};

fn op(kind: &str) -> Op {
    match kind {
        "READ" => Op::Scan,
        "WRITE" | "REPARTITION" | "COALESCE" => Op::Exchange,
        "COMPUTE" | "USER_DEFINED_FUNCTION" => Op::Project,
        "FILTER" => Op::Filter,
        "SORT" => Op::Sort,
        "AGGREGATE" => Op::Aggregate,
        "LIMIT" => Op::Limit,
        "JOIN" => Op::Join,
        "ANALYTIC_FUNCTION" => Op::Window,
        "UPDATE" | "DELETE" | "INSERT" | "MERGE" | "EXPORT" => Op::Modify,
        "TVF" | "TABLE_VALUED_FUNCTION" | "UNNEST" => Op::Function,
        _ => Op::Other,
    }
}

#[derive(Default)]
pub struct Query<'a> {
    variables: Variables<'a>,
    /// The stage that made the rows, and their number, by a stage's id or by the name of its output.
    outputs: HashMap<String, (String, f64)>,
}

impl<'a> Query<'a> {
    pub fn stage(&mut self, stage: &'a Value<'a>) -> Result<Option<(String, Node)>, ReadError> {
        let (id, name) =
            (capped(&json::text(stage.get("id"))).to_owned(), stage.get("name").as_str().unwrap_or_default());
        let inputs: Vec<_> = json::items(stage.get("inputStages")).iter().map(json::text).collect();
        let written = json::number(stage.get("recordsWritten"));
        // These stages come and go with the amount of data.
        let passes_on = name.ends_with("Repartition") || name.ends_with("Coalesce");
        let source = inputs.first().filter(|_| passes_on).and_then(|input| self.outputs.get(input)).cloned();
        let output = source.clone().unwrap_or((id.clone(), written.unwrap_or(0.0)));
        let number = name.split(':').next().unwrap_or_default().trim_start_matches('S');
        self.outputs.insert(format!("__stage{number}_output"), output.clone());
        self.outputs.insert(id.clone(), output);
        if source.is_some() {
            return Ok(None);
        }

        let steps = json::items(stage.get("steps")).iter().map(|step| {
            let lines: Vec<_> = json::items(step.get("substeps")).iter().filter_map(Value::as_str).collect();
            (step.get("kind").as_str().unwrap_or_default(), lines)
        });
        // Reads are listed first and the write last. What lies between is listed from the top down.
        let (reads, others): (Vec<_>, Vec<_>) = steps.partition(|(kind, _)| *kind == "READ");
        let (writes, middle): (Vec<_>, Vec<_>) = others.into_iter().partition(|(kind, _)| *kind == "WRITE");
        let joins = middle.iter().flat_map(|(_, lines)| lines).filter(|line| line.contains(" JOIN ")).count();
        if middle.len() + joins > MAX_DEPTH {
            return Err(ReadError::TooDeep);
        }
        let mut open = Open::default();
        let mut from_tables = json::number(stage.get("recordsRead"));
        for (position, (_, lines)) in reads.iter().enumerate() {
            let (node, rows) = self.read(lines, inputs.get(position))?;
            from_tables = from_tables.map(|read| (read - rows).max(0.0));
            open.push(node, lines);
        }
        // Only the stage's total is known, so it is a table's own only where there is one table.
        if let [scan] = &mut open.trees.iter_mut().flatten().filter(|node| node.op == Op::Scan).collect::<Vec<_>>()[..]
        {
            scan.actual = from_tables.take().map(|rows| Actual { rows, ..Actual::default() });
        }
        for (kind, lines) in middle.iter().rev() {
            // One step may hold several joins.
            for lines in lines.split_inclusive(|line| *kind == "JOIN" && line.contains(" JOIN ")) {
                let node = self.step(kind, lines);
                open.feed(node, lines);
            }
        }

        let mut write = Node::new(Op::Exchange, "WRITE");
        write.children = open.trees.into_iter().flatten().collect();
        write.note("stage", name);
        let by = writes.iter().flat_map(|(_, lines)| lines).find_map(|line| line.strip_prefix("BY "));
        write.note("by", &self.variables.plain(by.unwrap_or_default()));
        write.actual = written.map(|rows| Actual {
            rows,
            rows_removed: from_tables.unwrap_or(0.0),
            own_time_ms: json::number(stage.get("slotMs")),
            spilled_bytes: json::number(stage.get("shuffleOutputBytesSpilled"))
                .filter(|&bytes| bytes > 0.0)
                .map(|bytes| bytes as u64),
            ..Actual::default()
        });
        Ok(Some((id, write)))
    }

    /// What a READ step reads, and how many rows that is if an earlier stage wrote them.
    fn read(&mut self, lines: &[&'a str], input: Option<&String>) -> Result<(Node, f64), ReadError> {
        let clause = |word| lines.iter().find_map(|line| line.strip_prefix(word));
        let filters = clause("WHERE ");
        let from = clause("FROM ").and_then(|from| from.split(" WITH ").next()).unwrap_or_default();
        if from.starts_with("__") {
            let output =
                self.outputs.get(from).or_else(|| self.outputs.get(input.filter(|_| !from.starts_with("__stage"))?));
            let (link, rows) = match output {
                Some((stage, rows)) => (fragments::link(stage), *rows),
                None if from.starts_with("__stage") => {
                    return Err(ReadError::Truncated(format!("no stage writes {from}")));
                }
                None => (Node::new(Op::CteScan, "READ"), 0.0),
            };
            let Some(filters) = filters else { return Ok((link, rows)) };
            return Ok((Node { filters: self.variables.conditions(filters), ..link.under(Op::Filter, "READ") }, rows));
        }
        let mut scan = Node::new(if from.is_empty() { Op::Values } else { Op::Scan }, "READ");
        let columns = lines.iter().filter(|line| line.starts_with('$')).flat_map(|line| split_list(line));
        for (variable, column) in columns.filter_map(|column| column.split_once(':')) {
            self.variables.name(variable, column);
            scan.projections.push(column.to_owned());
        }
        if !from.is_empty() {
            let mut parts = from.split(" AS ").next().unwrap_or(from).rsplit(['.', ':']);
            scan.set_table(parts.next().unwrap_or(from));
            scan.schema = parts.next().map(str::to_owned);
        }
        scan.filters = self.variables.conditions(filters.unwrap_or_default());
        Ok((scan, 0.0))
    }

    fn step(&mut self, kind: &str, lines: &[&'a str]) -> Node {
        let mut node = Node::new(op(kind), kind);
        for &line in lines {
            if let Some(keys) = line.strip_prefix("GROUP BY ") {
                node.group_keys = split_list(keys).into_iter().map(|key| self.variables.define(key)).collect();
            } else if node.op == Op::Join && line.contains(" JOIN ") {
                let (words, on) = line.split_once(" ON ").unwrap_or((line, ""));
                node.join_type = Some(join_type(words));
                node.join_method = Some(if words.contains("HASH") { JoinMethod::Hash } else { JoinMethod::NestedLoop });
                node.join_conditions = list(&self.variables.plain(on));
                node.note("distribution", if words.contains("ALL") { "broadcast" } else { "shuffle" });
            } else if line.contains(" := ") {
                let values: Vec<_> = split_list(line).into_iter().map(|item| self.variables.define(item)).collect();
                let computed =
                    values.into_iter().filter(|value| value.contains(['(', '\'']) || value.parse::<f64>().is_ok());
                let is_call = matches!(node.op, Op::Aggregate | Op::Window);
                (if is_call { &mut node.aggregates } else { &mut node.projections }).extend(computed);
            } else if node.op == Op::Limit || line.starts_with("LIMIT ") {
                let mut counts =
                    lex(line).filter(|token| token.kind == Kind::Number).map(|count| count.text.to_owned());
                (node.limit, node.offset) = (counts.next(), counts.next());
            } else if node.op == Op::Sort {
                node.sort_keys.extend(list(&self.variables.plain(line)));
            } else if matches!(node.op, Op::Filter | Op::Join) {
                node.filters.extend(self.variables.conditions(line));
            } else {
                node.note("detail", line);
            }
        }
        node.partial = node.aggregates.iter().any(|call| call.starts_with("SHARD_"));
        node
    }
}
