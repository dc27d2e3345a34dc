//! Which relation each qualifier in a plan's expressions means.

use std::collections::HashMap;

use super::flat::Flat;
use super::{Node, Op};
use crate::expr::{Canonical, canonical};

pub(crate) struct Scope<'a> {
    by_qualifier: HashMap<&'a str, usize>,
    /// The plan's only source, whose columns engines print without a qualifier.
    sole: Option<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(flat: &Flat<'a>) -> Self {
        let sources = || flat.ids().filter(|&id| flat[id].is_source());
        let mut by_qualifier = HashMap::new();
        for id in sources() {
            by_qualifier.extend(qualifier(flat.node(id)).filter(|name| !by_qualifier.contains_key(name)).zip(Some(id)));
        }
        Self { by_qualifier, sole: sources().next().filter(|_| sources().nth(1).is_none()) }
    }

    /// The source of a column in an expression of node `at`, where the plan tells.
    pub fn source(&self, flat: &Flat, at: usize, written: Option<&str>) -> Option<usize> {
        let own = match flat[at].op {
            Op::IndexProbe => flat.ancestors(at).find(|&id| flat[id].op != Op::IndexProbe),
            _ => flat[at].is_source().then_some(at),
        };
        let named = written.filter(|_| own.is_none_or(|own| qualifier(&flat[own]) != written));
        named.and_then(|name| self.by_qualifier.get(name).copied()).or(own).or(self.sole)
    }

    /// The conditions of a source that involve no other, sorted and without qualifiers. They stay with a scan through
    /// any join order, and so tell the scans of one table apart.
    pub fn local_conditions(&self, flat: &Flat, id: usize) -> Vec<Canonical> {
        let local = |text| {
            let mut is_local = true;
            let condition = canonical(text, |written| {
                is_local &= self.source(flat, id, written) == Some(id);
                ""
            });
            is_local.then_some(condition)
        };
        let mut conditions: Vec<_> = flat[id].conditions().filter_map(local).collect();
        conditions.sort_unstable();
        conditions.dedup();
        conditions
    }
}

fn qualifier(node: &Node) -> Option<&str> {
    node.alias.as_deref().or(node.table.as_deref()).or(node.label.as_deref())
}
