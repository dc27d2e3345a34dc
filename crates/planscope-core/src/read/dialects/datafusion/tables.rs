//! Finds the table of each scan, for which a physical plan prints only files, or nothing.

use std::collections::HashSet;

use crate::expr::lex;
use crate::read::paths;
use crate::{Node, Op};

/// Matching scans to tables takes quadratic time, so a plan with more than anyone writes is matched in part.
const MAX_MATCHED_SCANS: usize = 200;

/// The table whose files are `{2 groups: [[a.parquet:0..9], [b.parquet, ...]]}`.
pub fn of_files(groups: &str) -> Option<&str> {
    let groups = groups.split_once("[[").map_or("", |(_, groups)| groups);
    let files = groups.split(", ").map(|file| file.trim_matches(['[', ']', '}'])).filter(|&file| file != "...");
    let mut files = files
        .map(|file| file.rsplit_once(':').filter(|(_, range)| range.contains("..")).map_or(file, |(path, _)| path));
    let first = files.next()?;
    paths::table_name(first, files.any(|file| file != first))
}

/// Gives the scans beneath `root` the tables of its `logical` plan.
pub fn name_after(root: &mut Node, logical: &Node) {
    forget_file_names(root, logical);
    let named: HashSet<_> = root.walk().map(|node| &node.table).collect();
    let mut scans: Vec<_> = logical.walk().filter(|node| node.op == Op::Scan).take(MAX_MATCHED_SCANS).collect();
    scans.retain(|scan| !named.contains(&scan.table));
    name_scans(root, &HashSet::new(), &mut scans);
}

/// With one scan, the `qualifier` in an aggregate's name can only be its table or its alias.
pub fn name_only_scan(root: &mut Node, qualifier: &str) {
    if root.walk().filter(|node| node.op == Op::Scan).count() == 1 {
        root.for_each_mut(|node| {
            if is_unnamed_scan(node) {
                node.set_table(qualifier);
            }
        });
    }
}

/// Takes from each scan a file's name that is no table's, unless the query itself names a file as `'orders.csv'`.
fn forget_file_names(root: &mut Node, logical: &Node) {
    let tables: HashSet<_> = logical.walk().filter_map(|node| node.table.as_deref()).collect();
    let names_file = ["parquet", "csv", "json"].iter().any(|extension| tables.contains(extension));
    if !names_file && (1..=MAX_MATCHED_SCANS).contains(&tables.len()) && !tables.iter().any(|it| it.contains('/')) {
        root.for_each_mut(|node| {
            _ = node.table.take_if(|table| node.op == Op::Scan && !tables.contains(table.as_str()))
        });
    }
}

fn is_unnamed_scan(node: &Node) -> bool {
    node.op == Op::Scan && node.table.is_none()
}

/// Joins may have swapped their sides, so a scan gets the first table that has the `columns` used just above it.
fn name_scans(node: &mut Node, columns: &HashSet<&str>, scans: &mut Vec<&Node>) {
    if is_unnamed_scan(node) && !scans.is_empty() {
        let own: HashSet<_> = node.projections.iter().collect();
        let is_used = |name: &&String| columns.contains(name.as_str()) || own.contains(name);
        let shared = |scan: &Node| scan.projections.iter().filter(is_used).count();
        let best = (0..scans.len()).rev().max_by_key(|&at| shared(scans[at])).unwrap_or(0);
        let scan = scans.remove(best);
        (node.table, node.schema, node.projections) =
            (scan.table.clone(), scan.schema.clone(), scan.projections.clone());
    }
    if scans.is_empty() {
        return;
    }
    let others = [&node.filters, &node.projections, &node.group_keys, &node.aggregates].into_iter().flatten();
    let used = match &node.join_conditions[..] {
        [] => vec![words(others.map(String::as_str))],
        keys => (0..2).map(|side| words(keys.iter().filter_map(|key| key.split(" = ").nth(side)))).collect(),
    };
    for (child, used) in node.children.iter_mut().zip(used.iter().cycle()) {
        name_scans(child, if used.is_empty() { columns } else { used }, scans);
    }
}

fn words<'a>(expressions: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    expressions.flat_map(lex).map(|token| token.text).collect()
}
