//! The text layouts: indented, or drawn with lines.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Step, steps};
use crate::Op;
use crate::read::ReadError;
use crate::read::indented::{BRANCHES, Indented, margin};

/// The lines above a plan's first step, by their labels.
pub type Summary<'a> = BTreeMap<&'a str, &'a str>;

/// The plan in what ClickHouse's own clients print by default: a box titled `explain` with numbered rows, or
/// tab-separated text with every quote escaped.
pub fn unframed(text: &str) -> Cow<'_, str> {
    if let Some((_, rows)) = text.split_once("┌─explain─") {
        let row = |line| {
            let row = str::trim_start_matches(line, |c: char| c.is_ascii_digit() || ". ".contains(c));
            row.strip_prefix("│ ").map(|row| row.trim_end().trim_end_matches('│'))
        };
        return rows.lines().filter_map(row).collect::<Vec<_>>().join("\n").into();
    }
    let escaped = text.matches("\\'").count();
    if escaped > 0 && escaped == text.matches('\'').count() {
        return text.split("\\\\").map(|part| part.replace("\\'", "'")).collect::<Vec<_>>().join("\\").into();
    }
    text.into()
}

pub fn recognises(text: &str) -> bool {
    let is_ours = |(name, description): (&str, &str)| {
        name.starts_with("ReadFrom") || name == "Expression" && !description.is_empty() || name == "Aggregating"
    };
    (text.contains("ReadFrom") || text.contains("Expression (") || text.contains("Aggregating"))
        && unframed(text).lines().filter_map(|line| heading(margin(line, BRANCHES).1)).any(is_ours)
}

/// The name and the description in `Sorting (Sorting for ORDER BY)`.
fn heading(text: &str) -> Option<(&str, &str)> {
    let (name, description) = text.split_once(" (").unwrap_or((text, ""));
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(|c| c.is_ascii_alphanumeric());
    is_name.then(|| (name, description.strip_suffix(')').unwrap_or(description)))
}

pub fn read(text: &str) -> Result<Vec<(Summary<'_>, Step)>, ReadError> {
    let is_drawn = text.contains("└──") || text.contains("├──");
    let (mut tree, mut summaries, mut summary) = (Indented::<Step>::default(), Vec::new(), Summary::new());
    // Steps drawn with `├`, whose later sibling has not come yet.
    let mut waiting: Vec<usize> = Vec::new();
    let (mut in_summary, mut in_indexes) = (true, false);
    let mut root_indent = None;
    for line in text.lines() {
        let (indent, content) = margin(line, BRANCHES);
        let is_branch = line.trim_start_matches([' ', '│']).starts_with(['├', '└']);
        let is_root = indent <= root_indent.unwrap_or(indent);
        let is_step = |&(name, _): &(&str, &str)| match () {
            () if is_root => steps::op(name) != Op::Other,
            () if is_drawn => is_branch,
            () => !in_indexes || steps::op(name) != Op::Other,
        };
        in_summary |= content.is_empty() || content == "Query summary:";
        if let Some((name, description)) = heading(content).filter(is_step) {
            tree.push(indent, Step { name: name.to_owned(), description: description.to_owned(), ..Step::default() })?;
            waiting.pop_if(|sibling| *sibling == indent);
            waiting.extend(line.contains("├──").then_some(indent));
            summaries.extend(is_root.then(|| std::mem::take(&mut summary)));
            root_indent.get_or_insert(indent);
            (in_summary, in_indexes) = (false, false);
        } else if in_summary {
            summary.extend(content.split_once(": ").map(|(key, value)| (key, value.trim())));
        } else if let Some(step) = tree.last_mut() {
            in_indexes |= content == "Indexes:";
            add_detail(step, content, in_indexes);
        }
    }
    if !waiting.is_empty() {
        return Err(ReadError::Truncated("a branch of its tree is missing".to_owned()));
    }
    Ok(summaries.into_iter().zip(tree.finish()).collect())
}

fn add_detail(step: &mut Step, line: &str, in_indexes: bool) {
    let mut add = |key: &str, value: &str| step.details.push((key.to_ascii_lowercase(), value.trim().to_owned()));
    let is_key = |key: &str| {
        key.chars().all(|c| c.is_ascii_alphabetic() || " /-()".contains(c)) && key.starts_with(char::is_uppercase)
    };
    let keyed = |text| str::split_once(text, ':').filter(|(key, _)| is_key(key));
    match line.split(' ').next().unwrap_or_default() {
        // The steps of an expression, which its result repeats.
        "Actions:" | "Positions:" | "INPUT" | "ALIAS" | "COLUMN" | "FUNCTION" | "ARRAY" | "Function:"
        | "Arguments:" => {}
        "Type:" | "Parts:" => line.split(" | ").filter_map(keyed).for_each(|(key, value)| add(key, value)),
        word @ ("Limit" | "Offset" | "Length" | "time") => add(word, &line[word.len()..]),
        "PrimaryKey" | "MinMax" | "Partition" | "Skip" | "Statistics" if in_indexes && !line.contains(':') => {
            add("index", line)
        }
        _ => match (keyed(line), step.details.last_mut()) {
            (Some((key, value)), _) => step.details.push((key.to_ascii_lowercase(), value.trim().to_owned())),
            (None, Some((key, list))) if matches!(key.as_str(), "aggregates" | "functions") => {
                list.extend([", ", line])
            }
            (None, _) => {}
        },
    }
}
