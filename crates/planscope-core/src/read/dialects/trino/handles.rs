//! The table in a connector's handle.

use crate::plan::Access;
use crate::{Node, Op};

/// Each connector prints its table in its own way: `hive:sales:orders`, `iceberg:sales.orders$data@81`,
/// `pg:sales.orders sales.orders columns=[…]`, `…{schemaName=sales, tableName=orders}` or `connectorHandle='orders:sf1'`.
pub fn read_handle(node: &mut Node, handle: &str) {
    let field = |keys: &[&str]| {
        let value = keys.iter().find_map(|key| handle.split_once(key))?.1;
        value.trim_start_matches('\'').split([',', '}', '\'', ']', ' ']).next()
    };
    let catalog = field(&["connectorId="]).or_else(|| handle.split(':').next());
    let path = match field(&["tableName=", "schemaTableName=", "connectorHandle="]) {
        Some(path) => path,
        None => handle.split_once(':').map_or(handle, |(_, path)| path),
    };
    node.note("catalog", catalog.unwrap_or_default());
    node.access =
        (node.op == Op::Scan).then_some(if node.name == "IndexSource" { Access::Search } else { Access::Scan });

    let path = path.split([' ', '@']).next().unwrap_or(path).trim_end_matches("$data");
    if path.contains(['{', '[']) {
        return node.note("table", handle);
    }
    // The TPC connectors put a scale factor after the table.
    let is_scale = |part: &&str| part.strip_prefix("sf").is_some_and(|scale| scale.parse::<f64>().is_ok());
    let mut parts: Vec<_> = path.split(':').collect();
    if parts.len() > 1 && parts.last().is_some_and(is_scale) {
        parts.pop();
    }
    let mut names = parts.iter().flat_map(|part| if is_scale(part) { vec![*part] } else { part.split('.').collect() });
    node.table = names.next_back().map(str::to_owned);
    node.schema = field(&["schemaName="]).or(names.next_back()).map(str::to_owned);
    // A database behind a connector applies these itself.
    for (marker, key) in [(" constraint on ", "pushed constraint"), (" limit=", "pushed limit")] {
        node.note(key, handle.split_once(marker).map_or("", |(_, rest)| rest));
    }
}
