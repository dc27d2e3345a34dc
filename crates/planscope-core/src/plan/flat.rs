//! A plan's nodes in one array, so that a node can see its parent and no walk needs recursion.

use std::ops::{Index, Range};

use super::{JoinMethod, Node, Op, Plan, Role};

/// The nodes in the order of [`Plan::nodes`]. A node's position is its id.
pub(crate) struct Flat<'a> {
    nodes: Vec<&'a Node>,
    parents: Vec<Option<usize>>,
    /// The id after each node's last descendant.
    ends: Vec<usize>,
}

impl<'a> Flat<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let (mut nodes, mut parents) = (Vec::new(), Vec::new());
        let mut pending = vec![(&plan.root, None)];
        while let Some((node, parent)) = pending.pop() {
            pending.extend(node.children.iter().rev().map(|child| (child, Some(nodes.len()))));
            nodes.push(node);
            parents.push(parent);
        }
        let mut ends: Vec<_> = (1..=nodes.len()).collect();
        for (id, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                ends[parent] = ends[parent].max(ends[id]);
            }
        }
        Self { nodes, parents, ends }
    }

    pub fn ids(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    pub fn node(&self, id: usize) -> &'a Node {
        self.nodes[id]
    }

    pub fn parent(&self, id: usize) -> Option<usize> {
        self.parents[id]
    }

    /// The nodes above this one, nearest first.
    pub fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[id], |&id| self.parents[id])
    }

    /// This node and all beneath it.
    pub fn subtree(&self, id: usize) -> Range<usize> {
        id..self.ends[id]
    }

    pub fn children(&self, id: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.ends[id]).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self.ends[child]))
    }

    /// The children whose rows flow into this node.
    pub fn inputs(&self, id: usize) -> impl Iterator<Item = usize> {
        self.children(id).filter(|&child| !self[child].is_subplan())
    }

    /// A join's outer side, and the side that it hashes or repeats.
    pub fn join_sides(&self, id: usize) -> Option<(usize, usize)> {
        let mut inputs = self.inputs(id);
        let (first, second) = (inputs.next()?, inputs.next()?);
        let sides = if self[first].role == Some(Role::Inner) { (second, first) } else { (first, second) };
        (self[id].op == Op::Join).then_some(sides)
    }

    /// Whether the node only serves another: with another method, the same result would be computed without it.
    pub fn is_helper(&self, id: usize) -> bool {
        let node = &self[id];
        match node.op {
            Op::IndexProbe | Op::Exchange | Op::Materialize | Op::Hash | Op::Output | Op::Subquery => true,
            _ if node.partial => true,
            Op::Project => node.projections.is_empty(),
            Op::Union => self.inputs(id).nth(1).is_none(),
            Op::Sort if node.limit.is_none() => self.consumer(id).is_some_and(|consumer| {
                matches!(consumer.op, Op::Aggregate | Op::Window | Op::Intersect | Op::Except)
                    || consumer.join_method == Some(JoinMethod::Merge)
            }),
            _ => false,
        }
    }

    /// The nearest node above that does more with the rows than pass them on.
    pub fn consumer(&self, id: usize) -> Option<&'a Node> {
        let passes_on = |node: &Node| {
            matches!(node.op, Op::Exchange | Op::Materialize | Op::Output | Op::Project | Op::Subquery | Op::Union)
        };
        let above = self.ancestors(id).map(|id| self.node(id)).find(|node| !passes_on(node) || node.is_subplan());
        above.filter(|node| !passes_on(node) && !self[id].is_subplan())
    }
}

impl Index<usize> for Flat<'_> {
    type Output = Node;

    fn index(&self, id: usize) -> &Node {
        self.nodes[id]
    }
}

impl Node {
    /// Whether this is the top of a subquery, whose rows are no input of its parent.
    pub(crate) fn is_subplan(&self) -> bool {
        matches!(self.role, Some(Role::InitPlan | Role::SubPlan))
    }

    /// Whether rows enter the plan here.
    pub(crate) fn is_source(&self) -> bool {
        matches!(self.op, Op::Scan | Op::CteScan)
            || (matches!(self.op, Op::Function | Op::Values) && self.inputs().next().is_none())
    }

    /// Every condition that the node applies. A search term whose value the engine withholds, as in `id=?`, tells
    /// how an index is used and not what is asked, so it is left out.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &str> {
        let stated = self.where_terms.iter().filter(|term| !term.ends_with('?') && !term.ends_with("?)"));
        stated.chain(&self.join_conditions).chain(&self.filters).map(String::as_str)
    }
}
