//! Turns a stage's steps into a tree, by following the variables that they pass to each other.

use std::collections::HashMap;

use crate::expr::{Kind, enclosed, lex, split_list};
use crate::limits::MAX_DEPTH;
use crate::plan::{Actual, JoinMethod};
use crate::read::fill::{double_escaped_quotes, join_type, list, rewrite};
use crate::read::json::{self, Value};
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
    /// What each variable stands for: a column, or the function that computed it.
    names: HashMap<&'a str, &'a str>,
    /// The stage that made the rows, and their number, by a stage's id or by the name of its output.
    outputs: HashMap<String, (String, f64)>,
}

impl<'a> Query<'a> {
    pub fn stage(&mut self, stage: &'a Value<'a>) -> Result<Option<(String, Node)>, ReadError> {
        let (id, name) = (json::text(stage.get("id")), stage.get("name").as_str().unwrap_or_default());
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
        write.note("by", &self.plain(by.unwrap_or_default()));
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
            return Ok((Node { filters: self.conditions(filters), ..link.under(Op::Filter, "READ") }, rows));
        }
        let mut scan = Node::new(if from.is_empty() { Op::Values } else { Op::Scan }, "READ");
        let columns = lines.iter().filter(|line| line.starts_with('$')).flat_map(|line| split_list(line));
        for (variable, column) in columns.filter_map(|column| column.split_once(':')) {
            self.names.insert(variable, column);
            scan.projections.push(column.to_owned());
        }
        if !from.is_empty() {
            let mut parts = from.split(" AS ").next().unwrap_or(from).rsplit(['.', ':']);
            scan.set_table(parts.next().unwrap_or(from));
            scan.schema = parts.next().map(str::to_owned);
        }
        scan.filters = self.conditions(filters.unwrap_or_default());
        Ok((scan, 0.0))
    }

    fn step(&mut self, kind: &str, lines: &[&'a str]) -> Node {
        let mut node = Node::new(op(kind), kind);
        for &line in lines {
            if let Some(keys) = line.strip_prefix("GROUP BY ") {
                node.group_keys = split_list(keys).into_iter().map(|key| self.define(key)).collect();
            } else if node.op == Op::Join && line.contains(" JOIN ") {
                let (words, on) = line.split_once(" ON ").unwrap_or((line, ""));
                node.join_type = Some(join_type(words));
                node.join_method = Some(if words.contains("HASH") { JoinMethod::Hash } else { JoinMethod::NestedLoop });
                node.join_conditions = list(&self.plain(on));
                node.note("distribution", if words.contains("ALL") { "broadcast" } else { "shuffle" });
            } else if line.contains(" := ") {
                let values: Vec<_> = split_list(line).into_iter().map(|item| self.define(item)).collect();
                let computed =
                    values.into_iter().filter(|value| value.contains(['(', '\'']) || value.parse::<f64>().is_ok());
                let is_call = matches!(node.op, Op::Aggregate | Op::Window);
                (if is_call { &mut node.aggregates } else { &mut node.projections }).extend(computed);
            } else if node.op == Op::Limit || line.starts_with("LIMIT ") {
                let mut counts =
                    lex(line).filter(|token| token.kind == Kind::Number).map(|count| count.text.to_owned());
                (node.limit, node.offset) = (counts.next(), counts.next());
            } else if node.op == Op::Sort {
                node.sort_keys.extend(list(&self.plain(line)));
            } else if matches!(node.op, Op::Filter | Op::Join) {
                node.filters.extend(self.conditions(line));
            } else {
                node.note("detail", line);
            }
        }
        node.partial = node.aggregates.iter().any(|call| call.starts_with("SHARD_"));
        node
    }

    /// Reads `$20 := SUM($3)`, and gives its value.
    fn define(&mut self, assignment: &'a str) -> String {
        let Some((variable, value)) = assignment.split_once(" := ") else { return self.plain(assignment) };
        let function = value
            .split_once('(')
            .map(|(function, _)| function)
            .filter(|name| lex(name).all(|token| token.kind == Kind::Word));
        self.names.extend(self.names.get(value).copied().or(function).map(|name| (variable, name)));
        self.plain(value)
    }

    fn plain(&self, text: &str) -> String {
        rewrite(&double_escaped_quotes(text), |tokens, written| {
            let Some(variable) = tokens.first().filter(|token| is_variable(token.text)) else { return 0 };
            written.push_str(self.names.get(variable.text).unwrap_or(&"expr"));
            1
        })
    }

    /// The arguments of `and(a, b)`.
    fn conditions(&self, text: &str) -> Vec<String> {
        let text = self.plain(text);
        list(
            enclosed(&text)
                .filter(|(_, after)| text.starts_with("and(") && after.is_empty())
                .map_or(&text, |(terms, _)| terms),
        )
    }
}

/// The trees of a stage, in the order that they were made.
#[derive(Default)]
struct Open<'a> {
    /// Each tree, or the position of the step that consumed it.
    trees: Vec<Result<Node, usize>>,
    /// The latest tree that named each variable.
    sources: HashMap<&'a str, usize>,
}

impl<'a> Open<'a> {
    fn push(&mut self, node: Node, lines: &[&'a str]) {
        self.sources.extend(variables(lines).map(|variable| (variable, self.trees.len())));
        self.trees.push(Ok(node));
    }

    /// Gives `node` the trees whose variables it uses. A join's condition, on its last line, names its left side first.
    fn feed(&mut self, mut node: Node, lines: &[&'a str]) {
        let position = self.trees.len();
        for _ in 0..if node.join_type.is_some() { 2 } else { 1 } {
            let mut used = lines.rchunks(1).flat_map(variables);
            let input = used.find_map(|variable| self.offering(variable));
            let Some(input) = input.or_else(|| self.trees.iter().rposition(Result::is_ok)) else { break };
            node.children.extend(std::mem::replace(&mut self.trees[input], Err(position)));
        }
        if node.op == Op::Join && node.children.len() < 2 {
            // With one input it joins each row to an array of its own.

            node = Node { op: Op::Function, join_type: None, join_method: None, ..node };
        }
        self.push(node, lines);
    }

    /// The unconsumed tree that `variable` has come to.
    fn offering(&self, variable: &str) -> Option<usize> {
        let mut position = *self.sources.get(variable)?;
        while let Err(consumer) = self.trees.get(position)? {
            position = *consumer;
        }
        Some(position)
    }
}

fn variables<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lines.iter().flat_map(|line| lex(line)).map(|token| token.text).filter(|text| is_variable(text))
}

fn is_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|number| number.parse::<u32>().is_ok())
}
