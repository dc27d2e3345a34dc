//! One `SCAN` or `SEARCH` line.

use crate::expr::conjuncts;
use crate::plan::{Access, JoinType};
use crate::{Node, Op};

/// The name that the line prints and its node, which takes that name for a table unless the line says otherwise.
pub(super) fn read(detail: &str) -> Option<(&str, Node)> {
    let (verb, mut rest) = detail.split_once(' ').filter(|(verb, _)| matches!(*verb, "SCAN" | "SEARCH"))?;
    if [" CONSTANT ROW", " CONSTANT ROWS", "-ROW VALUES CLAUSE"].iter().any(|ending| detail.ends_with(ending)) {
        return Some(("", Node::new(Op::Values, detail)));
    }
    // A bare SEARCH looks for a minimum or a maximum with no index to help it.
    let mut node = Node { access: Some(Access::Scan), ..Node::new(Op::Scan, verb) };
    if let Some((before, rows)) = rest.rsplit_once(" (~") {
        node.estimate.rows = rows.split(' ').next().and_then(|rows| rows.parse::<u64>().ok()).map(|rows| rows as f64);
        rest = before;
    }
    if let Some(before) = rest.strip_suffix(" LEFT-JOIN") {
        (rest, node.join_type) = (before, Some(JoinType::Left));
    }
    if let Some((before, choice)) = rest.split_once(" VIRTUAL TABLE INDEX ") {
        read_module_choice(choice, &mut node);
        rest = before;
    } else if let Some(before) = read_path(rest, &mut node) {
        node.access = Some(if verb == "SEARCH" { Access::Search } else { Access::Scan });
        rest = before;
    }
    if let Some(before) = rest.strip_suffix(" EXISTS") {
        (rest, node.join_type) = (before, Some(JoinType::Semi));
    }
    let old_wording = rest.strip_prefix("TABLE ").or_else(|| rest.strip_prefix("SUBQUERY "));
    let name = match old_wording.map(|source| source.split_once(" AS ").ok_or(source)) {
        Some(Ok((name, alias))) => {
            node.alias = Some(alias.to_owned());
            name
        }
        Some(Err(name)) => name,
        None => rest,
    };
    if rest.starts_with("SUBQUERY ") || is_generated(name) {
        node.op = Op::CteScan;
    } else if node.properties.contains_key(MODULE_CHOICE) && is_table_function(name) {
        (node.op, node.label, node.access) = (Op::Function, Some(name.to_owned()), None);
    } else {
        node.table = Some(name.strip_prefix("main.").unwrap_or(name).to_owned());
    }
    Some((name, node))
}

/// Whether SQLite made this name up for a subquery.
pub(super) fn is_generated(name: &str) -> bool {
    ["(subquery-", "(join-", "0x"].iter().any(|start| name.starts_with(start))
        || name.bytes().all(|b| b.is_ascii_digit())
}

fn is_table_function(name: &str) -> bool {
    name.starts_with("pragma_")
        || matches!(name, "json_each" | "json_tree" | "jsonb_each" | "jsonb_tree" | "generate_series" | "carray")
}

/// Reads ` USING …` into `node` and gives what stands before it, unless those words are part of a name.
fn read_path<'a>(text: &'a str, node: &mut Node) -> Option<&'a str> {
    const USING: &str = " USING ";
    let (text, terms) = split_terms(text);
    let (at, _) = text.match_indices(USING).find(|(at, _)| read_index(&text[at + USING.len()..], node))?;
    node.where_terms = conjuncts(terms);
    Some(&text[..at])
}

fn read_index(path: &str, node: &mut Node) -> bool {
    if path.starts_with("AUTOMATIC ") {
        (node.automatic_index, node.covering) = (true, path.contains("COVERING"));
    } else if let Some(index) = path.strip_prefix("COVERING INDEX ") {
        (node.index, node.covering) = (Some(index.to_owned()), true);
    } else if let Some(index) = path.strip_prefix("INDEX ") {
        node.index = Some(index.to_owned());
    } else if matches!(path, "INTEGER PRIMARY KEY" | "PRIMARY KEY") {
        node.index = Some(path.to_owned());
    } else {
        return false;
    }
    true
}

/// Takes the search terms in the last bracket off `text`. A range over several columns has brackets of its own.
fn split_terms<'a>(text: &'a str) -> (&'a str, &'a str) {
    let split = |rest: &'a str| {
        let mut depth = 1;
        let open = rest.bytes().rposition(|byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth == 0
        })?;
        Some((rest[..open].strip_suffix(' ')?, &rest[open + 1..]))
    };
    text.strip_suffix(')').and_then(split).unwrap_or((text, ""))
}

const MODULE_CHOICE: &str = "Virtual table index";

/// `number:text` means what the module likes. In FTS5 and R-Tree the text lists the conditions that narrow the scan.
fn read_module_choice(choice: &str, node: &mut Node) {
    let (number, conditions) = choice.split_once(':').unwrap_or((choice, ""));
    node.access = match (number, conditions) {
        ("0" | "0x0", "") => Some(Access::Scan),
        (_, "") => None,
        _ => Some(Access::Search),
    };
    node.properties.insert(MODULE_CHOICE.into(), choice.into());
}

/// `USING INDEX i FOR IN-OPERATOR` or `USING ROWID SEARCH ON TABLE t FOR IN-OPERATOR`: a subquery that is never run,
/// because a b-tree already holds its rows.
pub(super) fn read_in_operator(detail: &str) -> Option<(&str, Node)> {
    let path = detail.strip_suffix(" FOR IN-OPERATOR")?;
    let table = path.strip_prefix("USING ROWID SEARCH ON TABLE ");
    let index = if table.is_some() { "INTEGER PRIMARY KEY" } else { path.strip_prefix("USING INDEX ")? };
    let node = Node {
        table: table.map(String::from),
        index: Some(index.to_owned()),
        covering: table.is_none(),
        access: Some(Access::Search),
        ..Node::new(Op::Scan, "IN-OPERATOR")
    };
    Some((table.unwrap_or_default(), node))
}
