//! What a scan reads, which each kind of source prints in its own way.

use super::Operator;
use super::expressions::{list, listed_conditions};
use crate::expr::split_list;
use crate::plan::Access;
use crate::read::paths;
use crate::{Node, Op};

/// Reads `parquet db.t[a#1,b#2] Batched: true, Location: …`, of which a formatted plan prints the start.
pub fn read(node: &mut Node, operator: &Operator) {
    let (source, columns) = operator.rest.split_at(operator.rest.find('[').unwrap_or(operator.rest.len()));
    let (columns, metadata) =
        columns.split_at(columns.find("] ").or(columns.find("], ")).map_or(columns.len(), |end| end + 1));
    node.projections = list(operator.detail("Output").unwrap_or(columns));
    node.access = Some(Access::Scan);
    let words: Vec<_> = source.split_whitespace().collect();
    match words[..] {
        ["OneRowRelation"] => (node.op, node.access) = (Op::Values, None),
        ["ExistingRDD", ..] => node.label = Some("ExistingRDD".to_owned()),
        [relation, ..] if relation.starts_with("JDBCRelation(") => {
            let table = relation.trim_start_matches("JDBCRelation(").strip_suffix(')');
            table.into_iter().for_each(|table| node.set_table(table));
        }
        [.., path] if path.contains('/') => node.table = paths::table_name(path, false).map(str::to_owned),
        [_, .., table] => node.set_table(table),
        [table] if !matches!(node.name.as_str(), "Scan" | "PhotonScan" | "PhotonJsonScan") => node.set_table(table),
        _ => {}
    }
    // A formatted plan's LogicalRelation has its columns and its table among its arguments.
    for argument in operator.detail("Arguments").map(split_list).unwrap_or_default() {
        match argument.chars().next() {
            Some('`') => node.set_table(argument),
            Some('[') => node.projections = list(argument),
            _ => {}
        }
    }
    for (key, value) in operator.details.iter().copied().chain(keyed(metadata)) {
        match key {
            // A Filter above repeats the other lists, which are only hints to the file reader.
            "PartitionFilters" | "RequiredDataFilters" => node.filters.extend(listed_conditions(value)),
            "Location" if node.table.is_none() => {
                let paths = value.split_once('[').map_or("", |(_, paths)| paths);
                let path = paths.split([',', ']']).next().filter(|path| !path.ends_with("..."));
                node.table = path.and_then(|path| paths::table_name(path, paths.contains(", "))).map(str::to_owned);
                node.note(key, value);
            }
            "PartitionCount" => node.partitions = value.parse().ok(),
            "Output" | "Arguments" => {}
            _ => node.note(key, value),
        }
    }
}

/// The entries of `Batched: true, DataFilters: [a, b..., Format: Parquet`, whose brackets need not close.
fn keyed(metadata: &str) -> Vec<(&str, &str)> {
    let (mut entries, mut key, mut start) = (Vec::new(), "", 0);
    for (colon, _) in metadata.match_indices(": ") {
        let before = metadata[start..colon].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let next_key = &metadata[start + before.len()..colon];
        if before.ends_with(' ') && next_key.starts_with(|c: char| c.is_ascii_uppercase()) {
            entries.push((key, before.trim_end_matches([' ', ','])));
            (key, start) = (next_key, colon + 2);
        }
    }
    entries.push((key, &metadata[start..]));
    entries.retain(|(key, _)| !key.is_empty());
    entries
}
