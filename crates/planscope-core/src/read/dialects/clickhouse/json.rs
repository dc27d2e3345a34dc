//! The JSON format.

use super::Step;
use crate::read::json::{self, Value};

/// PostgreSQL's JSON has the same outline, but always says whether a node is parallel.
pub fn recognises(value: &Value) -> bool {
    let Some(mut node) = json::items(value).first().map(|first| first.get("Plan")) else { return false };
    while let Some(child) = json::items(node.get("Plans")).first().filter(|_| node.get("Node Id").is_null()) {
        node = child;
    }
    node.get("Node Id").is_string() || node.get("Node Type").as_str().is_some_and(|name| name.starts_with("ReadFrom"))
}

pub fn read<'v>(value: &'v Value<'v>) -> impl Iterator<Item = Step> {
    json::items(value).iter().map(|item| item.get("Plan")).filter(|plan| plan.is_object()).map(step)
}

fn step(value: &Value) -> Step {
    let string = |key| value.get(key).as_str().unwrap_or_default().to_owned();
    let mut details = Vec::new();
    add_details(value, &mut details);
    let children = json::items(value.get("Plans")).iter().map(step).collect();
    Step { name: string("Node Type"), description: string("Description"), details, children }
}

fn add_details(value: &Value, details: &mut Vec<(String, String)>) {
    let joined = |list, item: fn(&Value) -> String| json::items(list).iter().map(item).collect::<Vec<_>>().join(", ");
    let sort_key = |key: &Value| {
        json::text(key.get("Column")) + if key.get("Ascending").as_bool() == Some(false) { " DESC" } else { " ASC" }
    };
    for (key, field) in value.iter_object().into_iter().flatten() {
        let text = match key {
            "Node Type" | "Node Id" | "Description" | "Plans" | "Header" => continue,
            "Prewhere info" | "Prewhere filter" | "Row level filter" => {
                add_details(field, details);
                continue;
            }
            "Indexes" => {
                for index in json::items(field) {
                    let entries = [
                        ("index", "Type"),
                        ("name", "Name"),
                        ("condition", "Condition"),
                        ("parts", "Selected Parts"),
                        ("granules", "Selected Granules"),
                    ];
                    let printed = entries.into_iter().filter(|(_, key)| !index.get(*key).is_null());
                    details.extend(printed.map(|(ours, key)| (ours.to_owned(), json::text(index.get(key)))));
                }
                continue;
            }
            "Aggregates" => joined(field, |aggregate| json::text(aggregate.get("Name"))),
            _ if key.ends_with("Sort Description") => joined(field, sort_key),
            _ if field.is_object() => continue,
            _ => json::text(field),
        };
        details.push((key.to_ascii_lowercase(), text));
    }
}
