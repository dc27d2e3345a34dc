//! Which tables are partitions of one.

use std::collections::HashMap;

use super::Pair;
use super::view::View;
use crate::Op;

/// The partitioned table that each partition belongs to.
#[derive(Default)]
pub(super) struct Families<'a>(HashMap<&'a str, &'a str>);

impl<'a> Families<'a> {
    /// Goes by what the runs recorded. A plan alone shows partitions as like-named tables under one append.
    pub fn new(views: Pair<&View<'a>>) -> Self {
        let mut families = HashMap::new();
        for view in [views.before, views.after] {
            let mut appended: HashMap<_, Vec<&str>> = HashMap::new();
            for id in view.flat.ids().filter(|&id| view.flat[id].op == Op::Scan) {
                let node = view.flat.node(id);
                let Some(table) = node.table.as_deref() else { continue };
                if let Some(relation) = view.catalog.and_then(|catalog| catalog.table(node)) {
                    families.extend(relation.partition_of.as_deref().map(|family| (table, family)));
                } else if let Some(append) = view.flat.ancestors(id).find(|&above| !view.flat.is_helper(above))
                    && view.flat[append].op == Op::Union
                {
                    // Engines that alias partitions number the parent's alias.
                    appended.entry((append, stem(node.alias.as_deref().unwrap_or(table)))).or_default().push(table);
                }
            }
            for tables in appended.into_values() {
                let shared = tables.iter().fold(tables[0], |shared, table| common_start(shared, table));
                if !stem(shared).is_empty() && tables.iter().any(|table| *table != tables[0]) {
                    for table in tables {
                        families.entry(table).or_insert(stem(shared));
                    }
                }
            }
        }
        Self(families)
    }

    /// The partitioned table that a scan reads a part of.
    pub fn of(&self, view: &View, id: usize) -> Option<&'a str> {
        view.flat[id]
            .table
            .as_deref()
            .filter(|_| view.flat[id].op == Op::Scan)
            .and_then(|table| self.0.get(table).copied())
    }
}

/// A name without the number or date that tells partitions apart: `events` for `events_2024_05`.
pub(super) fn stem(name: &str) -> &str {
    let is_suffix =
        |&at: &usize| name[at..].split('_').nth(1).is_some_and(|part| part.contains(|c: char| c.is_ascii_digit()));
    let numbered = name.match_indices('_').map(|(at, _)| at).find(|at| *at > 0 && is_suffix(at));
    name[..numbered.unwrap_or(name.len())].trim_end_matches('_')
}

fn common_start<'a>(one: &'a str, other: &str) -> &'a str {
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    &one[..shared]
}
