//! Gathers the parts of one SELECT, and stacks them into a tree.

use std::collections::{HashMap, HashSet};

use crate::plan::{JoinMethod, JoinType, Role};
use crate::{Node, Op};

/// The parts of one SELECT.
#[derive(Default)]
pub(super) struct Select<'a> {
    /// Outermost first, each with its printed name.
    pub loops: Vec<(&'a str, Node)>,
    /// What works on the loops' rows, first to last.
    stages: Vec<Node>,
    ends_in_stage: bool,
    /// Computed results, until a loop reads them.
    definitions: Vec<Option<Node>>,
    definition_of: HashMap<&'a str, usize>,
    /// The printed names of the loops that have a Bloom filter.
    pub filtered: HashSet<&'a str>,
    /// Subqueries that stand before every loop.
    early: Vec<Node>,
}

impl<'a> Select<'a> {
    pub fn add_loop(&mut self, name: &'a str, mut node: Node) {
        if node.op == Op::CteScan {
            let at = self.definition_of.get(node.label.as_deref().unwrap_or(name));
            node.children.extend(at.and_then(|&at| self.definitions[at].take()));
        }
        self.loops.push((name, node));
        self.ends_in_stage = false;
    }

    pub fn add_stage(&mut self, node: Node) {
        self.stages.push(node);
        self.ends_in_stage = true;
    }

    pub fn add_definition(&mut self, name: &'a str, node: Node) {
        self.definition_of.insert(name, self.definitions.len());
        self.definitions.push(Some(node));
    }

    /// About how many levels its loops and stages will make.
    pub fn levels(&self) -> usize {
        self.loops.len() + self.stages.len()
    }

    /// A subquery stands right after the loop or stage that calls it.
    pub fn add_subquery(&mut self, node: Node) {
        let caller =
            if self.ends_in_stage { self.stages.last_mut() } else { self.loops.last_mut().map(|(_, node)| node) };
        caller.map_or(&mut self.early, |caller| &mut caller.children).push(node);
    }

    /// The second pass of a RIGHT or FULL join, over the rows of the loop called `name` that found no partner.
    pub fn add_unmatched_rows(&mut self, name: &str, pass: Node) {
        let pass = Node { role: Some(Role::SubPlan), ..pass };
        let Some((_, node)) = self.loops.iter_mut().rfind(|(printed, _)| *printed == name) else {
            return self.add_subquery(pass);
        };
        node.join_type = Some(if node.join_type.is_some() { JoinType::Full } else { JoinType::Right });
        node.children.push(pass);
    }

    pub fn finish(self) -> Node {
        let loops = self.loops.into_iter().map(|(name, mut node)| {
            if !self.filtered.contains(name) {
                return node;
            }
            let join_type = node.join_type.take();
            Node { join_type, children: vec![node], ..Node::new(Op::Hash, "BLOOM FILTER") }
        });
        // An INSERT of one row has no loop, and neither has a DELETE of every row.
        let rows = nest(loops).unwrap_or_else(|| Node::new(Op::Values, "NO LOOP"));
        let mut top = self.stages.into_iter().fold(rows, |input, mut stage| {
            stage.children.insert(0, input);
            stage
        });
        top.children
            .extend(self.definitions.into_iter().flatten().map(|cte| Node { role: Some(Role::InitPlan), ..cte }));
        top.children.extend(self.early);
        top
    }
}

/// Nests each loop inside those before it. A loop's `join_type` moves to its join; without one, the join is inner.
fn nest(loops: impl IntoIterator<Item = Node>) -> Option<Node> {
    let mut loops = loops.into_iter();
    let outermost = Node { join_type: None, ..loops.next()? };
    Some(loops.fold(outermost, |outer, mut inner| Node {
        join_type: inner.join_type.take().or(Some(JoinType::Inner)),
        join_method: Some(JoinMethod::NestedLoop),
        children: vec![outer, inner],
        ..Node::new(Op::Join, "NESTED LOOP")
    }))
}
