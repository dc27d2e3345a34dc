//! The tree of a physical plan, and the numbered details and subqueries that follow it in a formatted one.

use std::collections::HashMap;

use super::Operator;
use crate::limits::MAX_DEPTH;
use crate::read::ReadError;
use crate::read::indented::{Indented, margin};
use crate::read::repeats::Allowance;

type Details<'a> = HashMap<&'a str, (&'a str, Vec<(&'a str, &'a str)>)>;

/// The subqueries of a formatted plan, by the number of the operator that calls them.
type Subqueries<'a> = HashMap<&'a str, Vec<Operator<'a>>>;

pub fn read(text: &str) -> Result<Operator<'_>, ReadError> {
    // A heading outside the tree begins something else: Photon's remarks, or the next statement's logical plan.
    let lines: Vec<_> = text.lines().take_while(|line| !line.trim_start().starts_with("== ")).collect();
    let starts_block =
        |line: &str| numbered(line).is_some() || line.contains("Hosting operator id") || line.trim().is_empty();
    let mut blocks = lines.chunk_by(|line, next| !line.trim().is_empty() && !starts_block(next));
    let first = blocks.find(|block| !block[0].trim().is_empty()).unwrap_or_default();
    let mut root = tree(first)?.ok_or_else(|| ReadError::Truncated("its heading has no plan beneath it".to_owned()))?;

    let (mut details, mut subqueries) = (Details::new(), Subqueries::new());
    for block in blocks {
        if let Some((number, title)) = numbered(block[0]) {
            details.insert(number, (title, block[1..].iter().filter_map(|line| detail(line)).collect()));
        } else if let Some((_, host)) = block[0].split_once("Hosting operator id = ") {
            let (number, call) = host.split_once(" Hosting Expression = ").unwrap_or((host, ""));
            let children: Vec<_> = tree(&block[1..])?.into_iter().collect();
            let name = match () {
                () if call.contains("dynamicpruning") => "SubqueryBroadcast",
                () if call.starts_with("ReusedSubquery") => "ReusedSubquery",
                () => "Subquery",
            };
            subqueries.entry(number).or_default().push(Operator { name, children, ..Operator::default() });
        }
    }
    let calls_one = |(_, value): &(&str, &str)| value.contains("Subquery ") && value.contains(", [id=#");
    if subqueries.is_empty() && details.values().flat_map(|(_, lines)| lines).any(calls_one) {
        return Err(ReadError::Truncated("its subqueries are missing".to_owned()));
    }
    complete(&mut root, &details, &mut subqueries, &Allowance::for_input(text.len()), 0)?;
    Ok(root)
}

/// The number and the title in `(12) Filter [codegen id : 1]`.
fn numbered(line: &str) -> Option<(&str, &str)> {
    line.trim_start().strip_prefix('(')?.split_once(") ").filter(|(number, _)| is_number(number))
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
}

/// The key and the value in `Left keys [2]: […]`.
fn detail(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(": ")?;
    Some((key.split(" [").next()?.trim(), value.trim()))
}

/// Gives each numbered operator its details and its subqueries.
fn complete<'a>(
    operator: &mut Operator<'a>,
    details: &Details<'a>,
    subqueries: &mut Subqueries<'a>,
    allowance: &Allowance,
    depth: usize,
) -> Result<(), ReadError> {
    if depth > MAX_DEPTH {
        return Err(ReadError::TooDeep);
    }
    if operator.children.last().is_some_and(|last| last.has_next_sibling) {
        return Err(ReadError::Truncated(format!("its {} lacks an input", operator.name)));
    }
    if let Some(number) = operator.number {
        let missing = || ReadError::Truncated(format!("the details of operator {number} are missing"));
        let (title, lines) = details.get(number).ok_or_else(missing)?;
        // A cached plan is drawn wherever it is read, with the same numbers.
        if !allowance.spend(title.len() + lines.iter().map(|(key, value)| key.len() + value.len() + 1).sum::<usize>()) {
            return Err(ReadError::Malformed(format!("too many of its operators have the number {number}")));
        }
        operator.details.clone_from(lines);
        let reused =
            title.split_once("[Reuses operator id: ").map(|(_, id)| ("Reuses", id.trim_end_matches([']', ' '])));
        operator.details.extend(reused);
        operator.children.splice(0..0, subqueries.remove(number).unwrap_or_default());
    }
    operator.children.iter_mut().try_for_each(|child| complete(child, details, subqueries, allowance, depth + 1))
}

/// One of the plans that an adaptive plan prints beneath itself, each under a heading. Their lines are indented
/// without regard to the lines around them.
struct Version {
    column: usize,
    /// The indent of the adaptive plan's own line, for the version that counts: the first, which is the latest.
    parent: Option<usize>,
}

fn tree<'a>(lines: &[&'a str]) -> Result<Option<Operator<'a>>, ReadError> {
    let mut tree = Indented::default();
    let mut versions: Vec<Version> = Vec::new();
    let mut adaptive = None;
    for line in lines {
        let (column, text) = margin(line, ":+-");
        let is_heading = text.starts_with("== ");
        let is_first_heading = is_heading && adaptive.is_some();
        let is_over = |version: &mut Version| column < version.column || is_heading && column == version.column;
        while !is_first_heading && versions.pop_if(is_over).is_some() {}
        if is_heading {
            versions.push(Version { column, parent: adaptive.take() });
            continue;
        }
        let indent = match versions.last() {
            None => column,
            Some(Version { parent: None, .. }) => continue,
            Some(Version { parent: Some(parent), column: first }) => parent + 1 + column - first,
        };
        let drawn = line.get(..column).unwrap_or_default();
        let is_root = versions.last().is_some_and(|version| version.column == column) || tree.last_mut().is_none();
        // Any other line continues an argument that holds a line break.
        if is_root || drawn.ends_with("- ") {
            let operator = Operator { has_next_sibling: drawn.ends_with(":- "), ..operator(text) };
            adaptive = (operator.name == "AdaptiveSparkPlan").then_some(indent);
            tree.push(indent, operator)?;
        }
    }
    Ok(tree.finish().into_iter().next())
}

/// Reads `*(2) Filter (a#1 > 0)`, or a formatted plan's `* Filter (3), Statistics(…)`.
fn operator(line: &str) -> Operator<'_> {
    let line = line.trim_start_matches(['*', '^', '!', '\'', ' ']);
    let line = numbered(line).map_or(line, |(_, after_stage)| after_stage);
    let (line, statistics) = line.split_once(", Statistics(").map_or((line, None), |(line, rest)| (line, Some(rest)));
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(line.len()));
    let number = rest.split_once(" (").and_then(|(title, after)| {
        let (number, after) = after.split_once(')')?;
        (is_number(number)
            && (!title.contains(['#', '[']) || title.starts_with(" ExistenceJoin("))
            && (after.is_empty() || after.starts_with(", ")))
        .then_some((title, number))
    });
    let (rest, number) = number.map_or((rest, None), |(title, number)| (title, Some(number)));
    Operator { name, rest: rest.trim(), number, statistics, ..Operator::default() }
}
