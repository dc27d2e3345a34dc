//! The `pgjson` format, which has the outline of PostgreSQL's JSON.

use super::{Operator, text};
use crate::read::json::{self, Value};

/// Unlike PostgreSQL, DataFusion gives a leaf an empty list of plans.
pub fn recognises(value: &Value) -> bool {
    let Some(mut node) = json::items(value).first().map(|first| first.get("Plan")) else { return false };
    while let Some(child) = json::items(node.get("Plans")).first() {
        node = child;
    }
    node.get("Plans").is_array() && node.get("Node Type").is_string() && node.get("Total Cost").is_null()
}

pub fn read<'v>(value: &'v Value<'v>) -> impl Iterator<Item = Operator> {
    json::items(value).iter().map(|item| item.get("Plan")).filter(|plan| plan.is_object()).map(operator)
}

fn operator(value: &Value) -> Operator {
    let mut read = value.get("Details").as_str().map(text::operator).unwrap_or_default();
    for (key, field) in value.iter_object().into_iter().flatten() {
        let text = || json::text(field);
        let key = match key {
            "Plans" | "Details" | "Output" | "Node Type" => continue,
            "Extras" => {
                let extras = field.iter_object().into_iter().flatten();
                read.metrics.extend(extras.map(|(key, figure)| (key.to_owned(), json::text(figure))));
                continue;
            }
            "Actual Rows" => {
                read.metrics.push(("output_rows".to_owned(), text()));
                continue;
            }
            "Actual Total Time" => {
                read.metrics.push(("elapsed_compute".to_owned(), text() + "ms"));
                continue;
            }
            "Relation Name" | "Expressions" | "Condition" | "Sort Key" | "Join Keys" | "Alias" | "Filter" => "",
            "Group By" => "groupBy",
            "Aggregates" => "aggr",
            "Table Name" => "table",
            other => &other.to_ascii_lowercase().replace(' ', "_"),
        };
        read.arguments.push((key.to_owned(), text()));
    }
    if read.name.is_empty() {
        read.name = match value.get("Node Type").as_str().unwrap_or_default() {
            _ if value.get("Operation").is_string() => "Dml",
            "Subquery" if value.get("Alias").is_string() => "SubqueryAlias",
            name => name,
        }
        .to_owned();
    }
    if read.name == "TableScan" {
        read.arguments.push(("projection".to_owned(), json::text(value.get("Output"))));
    }
    read.children = json::items(value.get("Plans")).iter().map(operator).collect();
    read
}
