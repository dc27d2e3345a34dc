//! Spark's expressions as plain SQL.

use std::collections::HashSet;

use crate::expr::{Kind, conjuncts, split_list};
use crate::read::bare::quote_values;
use crate::read::fill::{rewrite, unbracketed};
use crate::read::lists::{all_conjuncts, without_alias};

/// Conditions that Spark adds for itself and fills in at run time.
const RUNTIME_FILTERS: [&str; 4] = ["dynamicpruning", "might_contain(", "hashedrelationcontains(", "bloomfilter"];

/// `text` with its values in quotes, and without ids.
pub fn clean(text: &str) -> String {
    let quoted = quote_values(&without_subquery_ids(text), '#', has_id);
    rewrite(&quoted, |tokens, _| match tokens {
        [hash, id, ..] if hash.text == "#" && (id.kind == Kind::Number || id.text == "x") => 2,
        _ => 0,
    })
}

fn has_id(name: &str) -> bool {
    name.split_once('#').is_some_and(|(_, id)| id.starts_with(|c: char| c.is_ascii_digit()) || id == "x")
}

/// Quotes the strings in a whole plan that look like columns, such as `Brand#12`. A column also stands somewhere that a
/// value does not: in a list of columns, after AS, or first in its brackets.
pub fn quote_lookalikes(plan: &str) -> String {
    const BEFORE_VALUE: [&str; 7] = ["= ", "< ", "> ", "THEN ", "ELSE ", "LIKE ", "IN ("];
    let (mut columns, mut doubtful) = (HashSet::new(), Vec::new());
    // For each open bracket, whether it lists columns.
    let mut brackets = Vec::new();
    for (at, glyph) in plan.match_indices(['#', '(', ')', '[', ']', '\n']) {
        let before = &plan[..at];
        match glyph {
            "\n" => brackets.clear(),
            "(" => brackets.push(false),
            "[" => brackets.push(!before.ends_with(", ") || brackets.is_empty()),
            ")" | "]" => drop(brackets.pop()),
            _ => {
                let before = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
                let after = plan[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
                let span = before.len()..plan.len() - after.len();
                let in_arguments = brackets.last() == Some(&false) && before.trim_end().ends_with([',', '[']);
                let may_be_value = in_arguments || BEFORE_VALUE.iter().any(|word| before.ends_with(word));
                if may_be_value && span.start < at && plan[at + 1..span.end].parse::<u64>().is_ok() {
                    doubtful.push(span);
                } else {
                    columns.insert(&plan[span]);
                }
            }
        }
    }
    let (mut quoted, mut copied) = (String::with_capacity(plan.len()), 0);
    for span in doubtful.into_iter().filter(|span| !columns.contains(&plan[span.clone()])) {
        quoted.extend([&plan[copied..span.start], "'", &plan[span.clone()], "'"]);
        copied = span.end;
    }
    quoted + &plan[copied..]
}

/// Shortens `ReusedSubquery Subquery scalar-subquery#2, [id=#3]` to `subquery#2`.
fn without_subquery_ids(text: &str) -> String {
    let mut parts = text.split(", [id=#");
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| text + part.split_once(']').map_or("", |(_, after)| after));
    if !text.contains("ubquery") {
        return text;
    }
    text.replace("ReusedSubquery ", "").replace("Subquery ", "").replace("scalar-subquery", "subquery")
}

pub fn conditions(text: &str) -> Vec<String> {
    let mut conditions = conjuncts(&clean(text));
    conditions.retain(|condition| !is_runtime_filter(condition) && condition != "'None'");
    conditions
}

/// The conditions in a scan's list, but for a last one that Spark cut short.
pub fn listed_conditions(text: &str) -> Vec<String> {
    let mut conditions = list(&format!("{}]", text.trim_end_matches(']')));
    conditions.truncate(conditions.len().saturating_sub(usize::from(text.ends_with("..."))));
    all_conjuncts(conditions).filter(|item| !is_runtime_filter(item)).collect()
}

fn is_runtime_filter(condition: &str) -> bool {
    RUNTIME_FILTERS.iter().any(|start| condition.starts_with(start))
}

/// The items of a list in square brackets, without their aliases.
pub fn list(text: &str) -> Vec<String> {
    items(&clean(text))
}

/// The same for a list that is clean already.
pub fn items(list: &str) -> Vec<String> {
    split_list(unbracketed(list)).into_iter().map(without_alias).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_with_a_hash_is_no_column() {
        let plan =
            "Filter ((a#1 = b#2) AND c#3 IN (Brand#12,Brand#13))\n+- Scan [a#1,b#2,c#3] [In(c, [Brand#12,Brand#13])]";
        assert!(quote_lookalikes(plan).starts_with("Filter ((a#1 = b#2) AND c#3 IN ('Brand#12','Brand#13'))"));
    }

    #[test]
    fn ids_and_runtime_filters_go() {
        let condition = "((isnotnull(a#1L) AND (b#2 > ReusedSubquery Subquery scalar-subquery#3, [id=#4])) AND \
            might_contain(Subquery subquery#5, [id=#6], xxhash64(a#1L, 42)))";
        assert_eq!(conditions(condition), ["isnotnull(a)", "b > subquery"]);
        assert_eq!(
            listed_conditions("[(d#1 = 2024-01-01), dynamicpruningexpression(true), (e#2 > 1..."),
            ["d = '2024-01-01'"]
        );
    }
}
