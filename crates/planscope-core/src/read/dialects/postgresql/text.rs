//! The text format, which Redshift shares.

use std::borrow::Cow;

use super::draft::{Buffers, Draft, number};
use super::lines::{self, Kind, Line};
use super::tree::Tree;
use super::{operators, wrapping};
use crate::expr::{lex, unquote};
use crate::plan::{Op, Plan};
use crate::read::indented::margin;
use crate::read::{ReadError, whole};

/// Details of the whole statement. They are known by name, since a paste often loses its first line's indentation.
const STATEMENT_KEYS: &[&str] = &[
    "Planning",
    "Planning Time",
    "Planning time",
    "Execution Time",
    "Execution time",
    "Total runtime",
    "Settings",
    "Query Identifier",
    "JIT",
    "Serialization",
    "PlannedStmt",
];

/// Every plan in `text`. `operator` reads an operator's title.
pub fn read(text: &str, platform: &str, operator: fn(&str) -> Draft) -> Result<Vec<Plan>, ReadError> {
    let rejoined = wrapping::rejoin(text);
    let text = rejoined.as_deref().unwrap_or(text);
    let lines = lines::read(text);
    let mut plans = Vec::new();
    let mut rest = lines.as_slice();
    while let Some(root) = rest.iter().position(|line| matches!(line.kind, Kind::Root | Kind::Child)) {
        let begins_another = |line: &Line| {
            line.text.starts_with("Query Text:") || line.kind == Kind::Root && !is_modified_partition(line, &rest[root])
        };
        let end = rest[root + 1..].iter().position(begins_another).map_or(rest.len(), |after| root + 1 + after);
        let first = rest[..root].iter().position(|line| line.text.starts_with("Query ")).unwrap_or(root);
        let mut reader = Reader::default();
        reader.tree.drafts.reserve(rest[root..end].iter().filter(|line| line.kind == Kind::Child).count() + 1);
        for line in &rest[first..end] {
            reader.line(line, operator)?;
        }
        let last = &rest[end - 1];
        if reader.section.is_none() && is_cut(last, &rest[root], &text[last.span.1..]) {
            return Err(ReadError::Truncated("its last line is unfinished".to_owned()));
        }
        let missing = reader.tree.missing_subplan();
        let mut plan = reader.tree.finish(platform);
        let short = plan.nodes().find(|node| node.inputs().count() < operators::fewest_inputs(node));
        plan.incomplete = short.map(whole::lacks_input).or(missing);
        text[rest[first].span.0..last.span.1].clone_into(&mut plan.raw);
        plans.push(plan);
        rest = &rest[end..];
    }
    Ok(plans)
}

/// Whether a plan's `last` line stops short, or what comes `after` it is the beginning of one more.
fn is_cut(last: &Line, root: &Line, after: &str) -> bool {
    let figures = |line: &Line| line.text[lines::title(&line.text).len()..].matches('(').count();
    let (indent, stump) = margin(after.strip_prefix('\n').unwrap_or_default(), "");
    lines::is_unfinished(&last.text)
        || last.kind == Kind::Heading
        || last.kind == Kind::Child && figures(last) < figures(root)
        || last.text.trim_ascii_end().ends_with([':', ',', '=']) && last.kind == Kind::Detail
        || indent > root.indent + 1 && !after[1..].contains('\n') && !stump.contains(':')
}

/// `Update on partition`, listed without an arrow beneath the operator that modifies the whole table.
fn is_modified_partition(line: &Line, root: &Line) -> bool {
    line.indent > root.indent && !line.text.contains('(') && operator(&line.text).node.op == Op::Modify
}

/// Reads a title such as `Index Scan using box_pkey on public.box b`.
pub fn operator(title: &str) -> Draft {
    // Before version 8.4 there was no `on` here.
    let name = if title.starts_with("Subquery Scan ") { "Subquery Scan" } else { lines::name(title) };
    let mut draft = Draft::new(name);
    let mut rest = title[name.len()..].trim_ascii();
    if let Some(after) = rest.strip_prefix("using ") {
        let (index, after) = identifier(after);
        draft.node.index = Some(index.into_owned());
        rest = after.trim_ascii_start();
    }
    set_target(&mut draft, rest.strip_prefix("on ").unwrap_or(rest));
    draft
}

/// Reads `schema.table alias`.
pub fn set_target(draft: &mut Draft, text: &str) {
    let (mut name, mut rest) = identifier(text);
    let mut schema = None;
    while let Some(after) = rest.strip_prefix('.') {
        schema = Some(name);
        (name, rest) = identifier(after);
    }
    let (alias, _) = identifier(rest.trim_ascii_start());
    if !name.is_empty() {
        draft.target(schema.as_deref(), &name, Some(&*alias).filter(|alias| !alias.is_empty()));
    }
}

fn identifier(text: &str) -> (Cow<'_, str>, &str) {
    let end = if text.starts_with('"') { lex(text).next().map(|token| token.end()) } else { text.find([' ', '.']) };
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    (unquote(name), rest)
}

#[derive(Default)]
struct Reader<'a> {
    tree: Tree,
    open: Vec<Open>,
    /// The subquery headings that are still open, by indentation.
    headings: Vec<(usize, &'a str)>,
    /// The indentation of the `Worker 0:` line whose block is being read.
    worker: Option<usize>,
    /// The latest detail of the whole statement, and its indentation.
    section: Option<(usize, &'a str)>,
}

/// An operator that may get more children.
struct Open {
    indent: usize,
    at: usize,
    inputs: usize,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a Line, operator: fn(&str) -> Draft) -> Result<(), ReadError> {
        let text = line.text.trim_ascii_end();
        match line.kind {
            Kind::Root if self.open.is_empty() => self.operator(line.indent, text, operator)?,
            Kind::Child => self.operator(line.indent, text[2..].trim_ascii_start(), operator)?,
            Kind::Heading => {
                self.close_from(line.indent);
                self.headings.push((line.indent, text));
            }
            Kind::Detail => self.detail(line.indent, text),
            Kind::Root | Kind::Stray => {}
        }
        Ok(())
    }

    fn close_from(&mut self, indent: usize) {
        // Where a web page dropped all indentation, only the number of inputs that operators take gives the tree.
        let flat = self.open.first().is_some_and(|root| root.indent == indent);
        while let [_, .., last] = self.open.as_slice()
            && last.indent >= indent
            && !(flat && last.inputs < operators::fewest_inputs(&self.tree.drafts[last.at].node))
        {
            self.open.pop();
        }
        while self.headings.pop_if(|(open, _)| *open >= indent).is_some() {}
    }

    fn operator(&mut self, indent: usize, text: &str, operator: fn(&str) -> Draft) -> Result<(), ReadError> {
        let title = lines::title(text);
        let mut draft = operator(title);
        figures(&mut draft, &text[title.len()..]);
        self.close_from(indent);
        if let Some(parent) = self.open.last_mut() {
            let heading = self.headings.last().filter(|(heading, _)| *heading > parent.indent);
            draft.subplan = heading.map(|(_, text)| (*text).to_owned());
            draft.parent = Some(parent.at);
            parent.inputs += usize::from(heading.is_none());
        }
        let at = self.tree.push(draft, self.open.len())?;
        self.open.push(Open { indent, at, inputs: 0 });
        (self.worker, self.section) = (None, None);
        Ok(())
    }

    fn detail(&mut self, indent: usize, text: &'a str) {
        let (key, value) = lines::detail(text).or_else(|| text.split_once(": ")).unwrap_or((text, ""));
        let of_statement = self.section.is_some() || STATEMENT_KEYS.contains(&key) || key.starts_with("Trigger ");
        let Some(draft) = self.tree.drafts.last_mut().filter(|_| !of_statement) else {
            return self.statement_detail(indent, key, value);
        };
        self.worker = self.worker.filter(|&worker| indent > worker);
        if key.starts_with("Worker ") {
            self.worker = Some(indent);
        }
        if !value.starts_with("actual ") && key != "Buffers" && key != "Output" {
            note_spill(draft, key, value, text);
        }
        match key {
            _ if self.worker.is_some() => {}
            "Buffers" => draft.buffers = Some(buffers(value)),
            "Buckets" if draft.spilled_bytes.is_none() => {}
            _ => draft.detail(key, value),
        }
    }

    fn statement_detail(&mut self, indent: usize, key: &'a str, value: &str) {
        match self.section.filter(|(section, _)| indent > *section && !STATEMENT_KEYS.contains(&key)) {
            Some((_, section)) if key == "Buffers" => {
                self.tree.counts_buffers = true;
                if section == "Serialization" {
                    self.tree.serialization = buffers(value);
                }
            }
            Some((_, section)) => self.tree.detail(&format!("{section} {key}"), value),
            None => {
                self.section = Some((indent, key));
                self.tree.detail(key, value);
            }
        }
    }
}

/// Reads `(cost=0.29..8.31 rows=1 width=45) (actual time=0.018..0.018 rows=1.00 loops=1)`.
fn figures(draft: &mut Draft, text: &str) {
    let mut actual = false;
    for word in text.split([' ', '(', ')']) {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let range = || value.split_once("..").unwrap_or((value, value));
        let estimate = &mut draft.node.estimate;
        match key {
            "cost" => (estimate.startup_cost, estimate.cost) = (number(range().0), number(range().1)),
            "rows" if actual => draft.rows = number(value).unwrap_or(0.0),
            "rows" => estimate.rows = number(value),
            "width" => estimate.width = number(value),
            "actual" => actual = true,
            "time" => draft.time_ms = number(range().1),
            "loops" => draft.loops = number(value),
            "never" => draft.loops = Some(0.0),
            _ => {}
        }
    }
}

/// Reads `shared hit=35 read=16, temp read=77 written=78`.
fn buffers(text: &str) -> Buffers {
    let mut buffers = Buffers::default();
    let mut temp = false;
    for word in text.split(' ') {
        match word.split_once('=') {
            Some(("hit" | "read", count)) => buffers.touched += number(count).unwrap_or(0.0),
            Some(("written", count)) if temp => buffers.temp_written += number(count).unwrap_or(0.0),
            Some(_) => {}
            None => temp = word == "temp",
        }
    }
    buffers
}

fn note_spill(draft: &mut Draft, key: &str, value: &str, line: &str) {
    let about_memory =
        ["Sort Method", "Buckets", "Batches", "Planned Partitions", "Storage", "Worker ", "Full-sort", "Pre-sorted"];
    if !about_memory.iter().any(|word| key.starts_with(word)) {
        return;
    }
    let after = |label: &str| number(line.split_once(label)?.1.trim_ascii_start());
    let stored = after("Maximum Storage:").filter(|_| value.starts_with("Disk"));
    let batched = after("Batches:").filter(|&batches| batches > 1.0).map(|_| 0.0);
    if let Some(kilobytes) = after("Peak Disk:").or(after("Disk:")).or(after("Disk Usage:")).or(stored).or(batched) {
        draft.spill(kilobytes);
    }
}
