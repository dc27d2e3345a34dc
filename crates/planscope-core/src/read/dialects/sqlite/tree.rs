//! Turns SQLite's lists of steps, which stand in the order of its program, into a tree of operators.

use std::collections::HashSet;

use super::access;
use super::select::Select;
use super::steps::Step;
use crate::limits::MAX_DEPTH;
use crate::plan::{Access, Role};
use crate::read::ReadError;
use crate::{Node, Op};

type Identify<'i> = &'i mut dyn FnMut(i64, &str, &mut Node);

pub(super) fn build(steps: &[Step], identify: Identify) -> Result<Node, ReadError> {
    Builder { identify, defined: HashSet::new(), depth: 0 }.select(steps)
}

struct Builder<'a, 'i> {
    identify: Identify<'i>,
    /// The names of the CTEs, views and subqueries computed so far.
    defined: HashSet<&'a str>,
    /// At least the levels above the steps being read.
    depth: usize,
}

impl<'a> Builder<'a, '_> {
    fn select(&mut self, steps: &[Step<'a>]) -> Result<Node, ReadError> {
        let (mut select, outer_depth) = (Select::default(), self.depth);
        for step in steps {
            self.add(step, &mut select)?;
            self.deepen(outer_depth + select.levels())?;
        }
        self.depth = outer_depth;
        Ok(select.finish())
    }

    fn deepen(&mut self, depth: usize) -> Result<(), ReadError> {
        self.depth = depth;
        if depth > MAX_DEPTH { Err(ReadError::TooDeep) } else { Ok(()) }
    }

    fn add(&mut self, step: &Step<'a>, select: &mut Select<'a>) -> Result<(), ReadError> {
        let detail = step.detail;
        if let Some((name, node)) = self.access(step) {
            select.add_loop(name, node);
        } else if let Some((name, mut node)) = access::read_in_operator(detail) {
            (self.identify)(step.id, name, &mut node);
            select.add_subquery(Node { role: Some(Role::SubPlan), ..node });
        } else if let Some(reason) = detail.strip_prefix("USE TEMP B-TREE FOR ") {
            let op = if reason.contains("ORDER BY") { Op::Sort } else { Op::Aggregate };
            select.add_stage(Node { temp_reason: Some(reason.to_owned()), ..Node::new(op, "USE TEMP B-TREE") });
        } else if detail == "CREATE BLOOM FILTER" {
            select.add_stage(Node::new(Op::Hash, detail));
        } else if let Some(filtered) = detail.strip_prefix("BLOOM FILTER ON ") {
            select.filtered.insert(filtered.rsplit_once(" (").map_or(filtered, |(name, _)| name));
        } else if let Some((verb @ ("CO-ROUTINE" | "MATERIALIZE"), name)) = detail.split_once(' ') {
            self.defined.insert(name);
            let label = Some(name.to_owned()).filter(|name| !access::is_generated(name));
            select.add_definition(name, Node { label, ..self.above(Op::Cte, verb, step)? });
        } else if detail == "MULTI-INDEX OR" {
            let (name, node) = self.multi_index_or(step)?;
            select.add_loop(name, node);
        } else if detail.starts_with("RIGHT-JOIN ") {
            let name = step.children.first().and_then(|step| access::read(step.detail)).map_or("", |(name, _)| name);
            select.add_unmatched_rows(name, self.above(Op::Subquery, "RIGHT-JOIN", step)?);
        } else if detail == "SETUP" {
            let setup = self.select(&step.children)?;
            select.add_loop("", Node { children: vec![setup], ..Node::new(Op::Union, "RECURSIVE UNION") });
        } else if detail == "RECURSIVE STEP"
            && let Some((_, union)) = select.loops.last_mut()
        {
            union.children.push(self.select(&step.children)?);
        } else if detail == "COMPOUND QUERY" {
            select.add_loop("", self.compound(&step.children)?);
        } else if let Some(operator) = detail.strip_prefix("MERGE (") {
            let children = step.children.iter().map(|side| self.select(&side.children)).collect::<Result<_, _>>()?;
            select.add_loop("", Node { children, ..Node::new(set_operator(operator), detail) });
        } else if detail.contains("SUBQUERY") {
            select.add_subquery(self.subquery(step)?);
        } else {
            select.add_subquery(Node { role: Some(Role::SubPlan), ..self.above(Op::Other, detail, step)? });
        }
        Ok(())
    }

    /// A node whose input is the steps beneath `step`, if there are any.
    fn above(&mut self, op: Op, name: &str, step: &Step<'a>) -> Result<Node, ReadError> {
        let children = if step.children.is_empty() { Vec::new() } else { vec![self.select(&step.children)?] };
        Ok(Node { children, ..Node::new(op, name) })
    }

    fn access(&mut self, step: &Step<'a>) -> Option<(&'a str, Node)> {
        let (name, mut node) = access::read(step.detail)?;
        if node.op == Op::Scan && self.defined.contains(name) && node.index.is_none() {
            (node.op, node.label) = (Op::CteScan, node.table.take());
        }
        if node.op != Op::Values {
            (self.identify)(step.id, name, &mut node);
        }
        Some((name, node))
    }

    fn subquery(&mut self, step: &Step<'a>) -> Result<Node, ReadError> {
        let name = step.detail.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end();
        let op = if name.starts_with("REUSE ") { Op::CteScan } else { Op::Subquery };
        let correlated = name.contains("CORRELATED");
        let role = Some(if correlated { Role::SubPlan } else { Role::InitPlan });
        Ok(Node { role, correlated, ..self.above(op, name, step)? })
    }

    /// One scan of the table, fed by a probe for each arm.
    fn multi_index_or(&mut self, step: &Step<'a>) -> Result<(&'a str, Node), ReadError> {
        let (mut name, mut scan) = ("", Node { access: Some(Access::Search), ..Node::new(Op::Scan, step.detail) });
        for arm in &step.children {
            // Before 3.27 the searches had no `INDEX n` above them.
            let steps = if arm.detail.starts_with("INDEX ") { &arm.children[..] } else { std::slice::from_ref(arm) };
            let search = steps.iter().find_map(|step| access::read(step.detail));
            if let Some((printed, search)) = search {
                (name, scan.join_type) = (printed, search.join_type);
            }
            let probe = self.select(steps)?;
            (scan.table, scan.alias) = (probe.table.clone(), probe.alias.clone());
            scan.children.push(Node { op: Op::IndexProbe, ..probe });
        }
        Ok((name, scan))
    }

    /// Set operators apply from left to right. A run of the same one is one node.
    fn compound(&mut self, parts: &[Step<'a>]) -> Result<Node, ReadError> {
        let Some((first, others)) = parts.split_first() else { return self.select(&[]) };
        let mut result = self.select(&first.children)?;
        for (at, part) in others.iter().enumerate() {
            if at == 0 || part.detail != others[at - 1].detail {
                self.deepen(self.depth + 1)?;
                let operator = part.detail.strip_suffix(" USING TEMP B-TREE");
                let name = operator.unwrap_or(part.detail);
                let temp_reason = operator.map(String::from);
                result = Node { temp_reason, children: vec![result], ..Node::new(set_operator(name), name) };
            }
            result.children.push(self.select(&part.children)?);
        }
        Ok(result)
    }
}

fn set_operator(name: &str) -> Op {
    match name {
        _ if name.starts_with("INTERSECT") => Op::Intersect,
        _ if name.starts_with("EXCEPT") => Op::Except,
        _ => Op::Union,
    }
}
