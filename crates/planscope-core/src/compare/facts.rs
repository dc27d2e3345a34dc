//! What a run knows about a query besides its plan.

use std::collections::HashMap;

use crate::run::Relation;
use crate::{Node, Query, Run};

/// A table of fewer rows fills a page or two. No plan reads it badly, and no planner needs statistics for it.
pub(super) const TINY_TABLE_ROWS: u64 = 100;

/// A run with its tables and views indexed.
pub(super) struct Catalog<'a> {
    pub run: &'a Run,
    by_key: HashMap<String, &'a Relation>,
    by_name: HashMap<&'a str, &'a Relation>,
}

impl<'a> Catalog<'a> {
    pub fn new(run: &'a Run) -> Self {
        let by_key = run.relations.iter().map(|relation| (relation.key(), relation)).collect();
        Self { run, by_key, by_name: run.relations.iter().map(|relation| (&*relation.name, relation)).collect() }
    }

    pub fn relation(&self, key: &str) -> Option<&'a Relation> {
        self.by_key.get(key).copied()
    }

    /// The table that a node reads.
    pub fn table(&self, node: &Node) -> Option<&'a Relation> {
        let name = node.table.as_deref()?;
        let in_schema = node.schema.as_ref().and_then(|schema| self.relation(&format!("{schema}.{name}")));
        in_schema.or_else(|| self.by_name.get(name).copied())
    }
}

/// One query in one run.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub catalog: &'a Catalog<'a>,
    pub query: &'a Query,
}

impl<'a> Facts<'a> {
    /// The tables and views that the query uses.
    pub fn relations(self) -> impl Iterator<Item = &'a Relation> {
        self.query.relations.iter().filter_map(|key| self.catalog.relation(key))
    }
}
