//! Splits an operator's first line into its name and its arguments.

use crate::expr::{enclosed, split_list};

/// Trino names every argument. Presto and early Trino leave most to their position.
#[derive(Default)]
pub struct Arguments<'a> {
    pub named: Vec<(&'a str, &'a str)>,
    pub positional: Vec<&'a str>,
    /// The `PARTIAL` of `Aggregate(PARTIAL)`.
    pub step: &'a str,
}

/// The name and arguments in a line such as `Aggregate(FINAL)[a, b][$hashvalue] => [a:bigint]`.
pub fn split_head(head: &str) -> (&str, Arguments<'_>) {
    let (name, mut rest) = head.split_at(head.find(['[', '(', '=']).unwrap_or(head.len()));
    let mut arguments = Arguments::default();
    while rest.starts_with(['[', '('])
        && let Some((group, after)) = enclosed(rest)
    {
        if rest.starts_with('(') {
            arguments.step = if arguments.step.is_empty() { group } else { arguments.step };
        } else if !group.starts_with("PlanNodeId ") && !group.starts_with("$hashvalue") {
            let items = split_list(group);
            let all_named = items.first().is_some_and(|item| named(item).is_some_and(|(key, _)| is_key(key)));
            let pairs = items.iter().filter_map(|item| named(item));
            arguments.named.extend(pairs.filter(|(key, _)| all_named || is_key(key)));
            if !all_named {
                arguments.positional.push(group);
            }
        }
        rest = after;
    }
    (name.trim(), arguments)
}

fn named(item: &str) -> Option<(&str, &str)> {
    let (key, rest) = item.split_at(item.find(|c: char| !c.is_ascii_alphabetic())?);
    Some((key, rest.strip_prefix(" = ")?))
}

/// Tells an argument's name from a column in a condition, which is always in lower case.
fn is_key(word: &str) -> bool {
    const PLAIN: [&str; 17] = [
        "table",
        "type",
        "keys",
        "hash",
        "criteria",
        "filter",
        "distribution",
        "count",
        "limit",
        "partitioning",
        "grouped",
        "target",
        "symbols",
        "distinct",
        "replicate",
        "unnest",
        "name",
    ];
    word.contains(|c: char| c.is_ascii_uppercase()) || PLAIN.contains(&word)
}
