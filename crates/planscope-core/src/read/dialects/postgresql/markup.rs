//! The YAML and XML formats, as the values that the JSON format would give.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::structured;
use crate::limits::MAX_PLAN_BYTES;
use crate::plan::Plan;
use crate::read::ReadError;
use crate::read::json::{MAX_NESTING, Value};

/// Elements whose children are a list's items.
const LISTS: &[&str] = &["Plans", "Workers", "Triggers", "Grouping-Sets", "Group-Keys", "Hash-Keys"];

/// auto_explain leaves out the list around the statement.
pub fn is_yaml(text: &str) -> bool {
    let text = text.trim_ascii_start();
    text.starts_with("- Plan:") || text.starts_with("Query Text: \"") && text.contains("\nPlan:")
}

pub fn read_yaml(text: &str) -> Result<Vec<Plan>, ReadError> {
    crate::read::check_count(text, "Node Type: ")?;
    // PostgreSQL keeps each value on its line. YAML would take a break for a space.
    let is_open = |line: &str| line.split_once(": \"").is_some_and(|(_, value)| !value.trim_ascii_end().ends_with('"'));
    if text.lines().rev().skip(1).any(is_open) {
        return Err(ReadError::Wrapped);
    }
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        // PostgreSQL writes no aliases, and without them a document is no larger than its text.
        budget: serde_saphyr::budget! {
            max_depth: MAX_NESTING,
            max_aliases: 0,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_total_scalar_bytes: MAX_PLAN_BYTES,
        },
    };
    let value: Value = serde_saphyr::from_str_with_options(text, options).map_err(|error| match error {
        serde_saphyr::Error::Budget { breach: serde_saphyr::budget::BudgetBreach::Depth { .. }, .. } => {
            ReadError::TooDeep
        }
        error => ReadError::Malformed(error.to_string()),
    })?;
    structured::read(&value)
}

pub fn is_xml(document: &Document) -> bool {
    document.root_element().tag_name().namespace() == Some("http://www.postgresql.org/2009/explain")
}

pub fn read_xml(document: &Document) -> Result<Vec<Plan>, ReadError> {
    let mut keys = HashMap::new();
    for tag in document.descendants().map(|element| element.tag_name().name()) {
        keys.entry(tag).or_insert_with(|| key(tag));
    }
    structured::read(&value(document.root_element(), &keys))
}

/// A tag is its key with a hyphen for each character that XML forbids.
fn key(tag: &str) -> String {
    let spelled =
        [("One Time", "One-Time"), ("Full sort", "Full-sort"), ("Pre sorted", "Pre-sorted"), ("I O ", "I/O ")];
    spelled.iter().fold(tag.replace('-', " "), |key, (spaced, right)| key.replace(spaced, right))
}

fn value<'a>(element: Node<'a, '_>, keys: &'a HashMap<&str, String>) -> Value<'a> {
    let children = element.children().filter(Node::is_element);
    let is_list = LISTS.contains(&element.tag_name().name());
    match children.clone().next().map(|first| first.tag_name().name()) {
        Some(first) if !is_list && first != "Item" && first != "Query" => {
            Value::Object(children.map(|child| (keys[child.tag_name().name()].as_str(), value(child, keys))).collect())
        }
        None if !is_list => element.text().unwrap_or_default().trim().into(),
        _ => Value::Array(children.map(|child| value(child, keys)).collect()),
    }
}
