//! One plan, made ready for comparing.

use std::collections::HashMap;

use super::facts::Catalog;
use crate::expr::{Canonical, canonical};
use crate::plan::flat::Flat;
use crate::plan::scope::Scope;
use crate::{Node, Op, Plan, Work, words};

pub(super) struct View<'a> {
    pub plan: &'a Plan,
    pub flat: Flat<'a>,
    pub catalog: Option<&'a Catalog<'a>>,
    pub work: Vec<Option<Work>>,
    pub costs: Vec<f64>,
    /// Whether the engine counted work node by node.
    pub is_counted: bool,
    /// The conditions of each source that involve no other.
    pub local: Vec<Vec<Canonical>>,
    /// Each node's partner in the other plan.
    pub twins: Vec<Option<usize>>,
    /// For each node, a number that stands for the set of paired sources whose rows flow into it; zero for none.
    pub sources: Vec<u64>,

    /// How many sources' rows flow into each node.
    pub held: Vec<usize>,
    scans_of_table: HashMap<&'a str, usize>,
}

impl<'a> View<'a> {
    pub fn new(plan: &'a Plan, catalog: Option<&'a Catalog<'a>>) -> Self {
        let flat = Flat::new(plan);
        let scope = Scope::new(&flat);
        let local = |id| if flat[id].is_source() { scope.local_conditions(&flat, id) } else { Vec::new() };
        let mut scans_of_table = HashMap::new();
        for table in plan.nodes().filter(|node| node.op == Op::Scan).filter_map(|node| node.table.as_deref()) {
            *scans_of_table.entry(table).or_default() += 1;
        }
        let size = flat.ids().len();
        let mut held = vec![0; size];
        for id in flat.ids().rev() {
            held[id] = if flat[id].is_source() { 1 } else { flat.inputs(id).map(|input| held[input]).sum() };
        }
        let (local, work) = (flat.ids().map(local).collect(), plan.work_by_node());
        let costs = super::cost::by_node(plan, &flat);
        let is_counted = plan.nodes().any(|node| node.actual.is_some());
        Self {
            plan,
            flat,
            catalog,
            work,
            costs,
            is_counted,
            local,
            twins: vec![None; size],
            sources: vec![0; size],
            held,
            scans_of_table,
        }
    }

    /// Each paired node with its twin.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.twins.iter().enumerate().filter_map(|(id, twin)| Some((id, (*twin)?)))
    }

    pub fn unpaired(&self) -> impl Iterator<Item = usize> {
        self.flat.ids().filter(|&id| self.twins[id].is_none())
    }

    pub fn scans_of(&self, table: &str) -> usize {
        self.scans_of_table.get(table).copied().unwrap_or(0)
    }

    /// How a sentence names a node. The alias is added where the table alone would not tell which scan is meant.
    pub fn name(&self, id: usize) -> String {
        let node = &self.flat[id];
        let names = |side| words::list(&self.source_names(side));
        match (self.flat.join_sides(id), &node.table, &node.alias) {
            (Some((outer, inner)), ..) => match (self.held[outer], self.held[inner]) {
                (0, _) | (_, 0) => node.name.clone(),
                (1, 1) => format!("join of {} and {}", names(outer), names(inner)),
                (left, right) => format!("join with {}", names(if left < right { outer } else { inner })),
            },
            (_, Some(table), Some(alias)) if self.scans_of(table) > 1 => format!("{table} ({alias})"),
            _ => words::subject(node).to_owned(),
        }
    }

    /// The names of the sources whose rows flow into a node.
    pub fn source_names(&self, id: usize) -> Vec<String> {
        let (mut names, mut pending) = (Vec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if self.flat[id].is_source() {
                names.push(self.name(id));
            } else {
                pending.extend(self.flat.inputs(id));
            }
        }
        names.reverse();
        names
    }

    /// A node and the helpers that feed it, whose work is done on its behalf.
    pub fn with_helpers(&self, id: usize) -> Vec<usize> {
        let (mut nodes, mut next) = (vec![id], 0);
        while let Some(&id) = nodes.get(next) {
            nodes.extend(self.flat.inputs(id).filter(|&input| self.flat.is_helper(input)));
            next += 1;
        }
        nodes
    }

    /// The two sides of a join, if each holds a source that the other plan has too.
    pub fn shared_join(&self, id: usize) -> Option<(u64, u64)> {
        let (outer, inner) = self.flat.join_sides(id)?;
        Some((self.sources[outer], self.sources[inner])).filter(|&(outer, inner)| outer != 0 && inner != 0)
    }

    /// The rows in the table that a node reads, where the run counted them or an unfiltered scan's estimate tells.
    pub fn table_rows(&self, id: usize) -> Option<f64> {
        let node = &self.flat[id];
        let counted = self.catalog.and_then(|catalog| catalog.table(node)?.rows).map(|rows| rows as f64);
        counted.or(node.estimate.rows.filter(|_| node.where_terms.is_empty() && node.filters.is_empty()))
    }
}

/// An expression without its qualifiers. Paired nodes read the same tables, whatever each plan calls them.
pub(super) fn bare(text: &str) -> Canonical {
    canonical(text, |_| "")
}

/// Every expression of a node that a comparison looks at.
pub(super) fn expressions(node: &Node) -> [&[String]; 9] {
    let [grouping, order, aggregates, limit, offset] = details(node).map(|(_, texts)| texts);
    let Node { where_terms, join_conditions, filters, projections, .. } = node;
    [where_terms, join_conditions, filters, projections, grouping, order, aggregates, limit, offset]
}

/// What a node computes, under the word that a sentence has for it.
pub(super) fn details(node: &Node) -> [(&'static str, &[String]); 5] {
    [
        ("grouping", &node.group_keys),
        ("order", &node.sort_keys),
        ("aggregates", &node.aggregates),
        ("limit", node.limit.as_slice()),
        ("offset", node.offset.as_slice()),
    ]
}
