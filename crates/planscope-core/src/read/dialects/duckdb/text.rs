//! The box drawings: square boxes with centred text up to 1.5, and rounded ones with titles since 2.0.

use std::borrow::Cow;

use memchr::memmem;
use unicode_width::UnicodeWidthChar;

use super::{Operator, operators};
use crate::expr::{Kind, lex, split_list};
use crate::read::boxes::{self, Drawn};
use crate::read::{ReadError, numbers};
use crate::{Op, Plan};

/// The names that a narrow box cuts short with `...`.
const LONG_NAMES: &str = "PERFECT_HASH_GROUP_BY UNGROUPED_AGGREGATE PARTITIONED_AGGREGATE NESTED_LOOP_JOIN \
    BLOCKWISE_NL_JOIN PIECEWISE_MERGE_JOIN POSITIONAL_JOIN LEFT_DELIM_JOIN RIGHT_DELIM_JOIN COLUMN_DATA_SCAN \
    EXPRESSION_SCAN STREAMING_LIMIT STREAMING_WINDOW RESERVOIR_SAMPLE INOUT_FUNCTION EXPLAIN_ANALYZE RESULT_COLLECTOR \
    BATCH_CREATE_TABLE_AS CREATE_TABLE_AS BATCH_COPY_TO_FILE DELETE_OPERATOR RECURSIVE_CTE_SCAN \
    RECURSIVE_RECURRING_CTE_SCAN";

const PROFILE: &str = "Query Profiling Information";

pub fn recognises(text: &str) -> bool {
    let is_operator = |name: &str| operators::op(name) != Op::Other || operators::is_wrapper(name);
    // A table function's box is named after the function.
    let calls_function = |top: usize| text[top..].lines().take(4).any(|line| line.contains(" Function:"));
    let square = |top: usize| {
        let name =
            text[top..].lines().nth(1).and_then(|line| line.split(['│', '├']).skip(1).find(|cell| !cell.is_empty()));
        name.is_some_and(|name| is_operator(&split_site(name).0) || name.trim() == PROFILE) || calls_function(top)
    };
    let round = |top: usize| {
        let title = text[top..].split(['─', '┴', '┸', '┚']).nth(1);
        title.is_some_and(|title| is_operator(&constant_case(title.trim()))) || calls_function(top)
    };
    // Banners come first: two for a profile, each of two boxes.
    let first_tops = |corner| memmem::find_iter(text.as_bytes(), corner).take(8);
    first_tops("┌──").any(square) || first_tops("╭─ ").any(round)
}

pub fn read(text: &str) -> Result<Vec<Plan>, ReadError> {
    let (mut physical, mut logical) = (Vec::new(), Vec::new());
    let (mut is_logical, mut total_time) = (false, None);
    for tree in boxes::trees(text, |c| c.width().unwrap_or(0))? {
        if let Some(banner) = banner(&tree) {
            is_logical = banner.contains("Logical");
            total_time = banner.strip_prefix("Total Time:").and_then(numbers::milliseconds);
            continue;
        }
        let mut plan = Plan { execution_time_ms: total_time.take(), ..operators::plan(operator(&tree)) };
        if plan.nodes().any(|node| node.properties.contains_key("Site")) {
            "motherduck".clone_into(&mut plan.platform);
        }
        if is_logical { logical = vec![plan] } else { physical.push(plan) }
    }
    if physical.is_empty() && text.contains(PROFILE) {
        return Err(super::no_profile());
    }
    Ok(if physical.is_empty() { logical } else { physical })
}

fn banner<'a>(drawn: &Drawn<'a>) -> Option<&'a str> {
    match drawn.lines[..] {
        [top, text, ..] if top.starts_with('┌') => Some(text.trim_matches(['│', ' '])),
        [text, ..] if drawn.title == "Summary" => Some(text.trim()),
        _ => None,
    }
}

fn operator<'a>(drawn: &Drawn<'a>) -> Operator<'a> {
    let mut operator = Operator { children: drawn.children.iter().map(operator).collect(), ..Operator::default() };
    let mut lines = drawn.lines.clone();
    lines.retain(|line| !read_figures(&mut operator, line.trim()));
    let site;
    if drawn.title.is_empty() {
        (operator.name, site) = split_site(lines.first().unwrap_or(&""));
        for (heading, value) in boxes::fields(lines.get(1..).unwrap_or_default()) {
            let heading =
                if heading.is_empty() { unprinted_heading(&operator.name).into() } else { Cow::from(heading) };
            let items = items(&heading, &value);
            operator.details.push((heading, items));
        }
    } else {
        let name;
        (name, site) = split_site(drawn.title);
        operator.name = constant_case(&name).into();
        operator.details = titled_details(&lines);
    }
    operator.details.extend(site.map(|site| ("Site".into(), vec![site.into()])));
    operator
}

fn constant_case(title: &str) -> String {
    title.to_ascii_uppercase().replace(' ', "_")
}

/// An operator's whole name, and where MotherDuck runs it.
fn split_site(name: &str) -> (Cow<'_, str>, Option<&'static str>) {
    let name = name.trim();
    let marked = |(mark, site)| Some((name.strip_suffix(mark)?.trim(), Some(site)));
    let (name, site) = [("(L)", "local"), ("(R)", "remote")].into_iter().find_map(marked).unwrap_or((name, None));
    let whole = name.strip_suffix("...").and_then(|start| LONG_NAMES.split(' ').find(|long| long.starts_with(start)));
    (whole.unwrap_or(name).into(), site)
}

/// Takes in a line such as `~12 rows`, `(0.01s)` or `12 rows   3µs`, and says whether it was one.
fn read_figures(operator: &mut Operator, line: &str) -> bool {
    let is_time = |word: &str| word.ends_with(['s', ')']) && word.trim_matches(['(', ')']).split(' ').count() == 1;
    let time = |word: &str| numbers::milliseconds(word.trim_start_matches('(')).filter(|_| is_time(word));
    let mut words = line.split_whitespace();
    match (words.next(), words.next(), words.next(), words.next()) {
        (Some(count), Some("row" | "rows" | "Rows"), took, None) if numbers::count(count).is_some() => {
            *if count.starts_with('~') { &mut operator.estimated_rows } else { &mut operator.rows } =
                numbers::count(count);
            operator.time_ms = took.and_then(time).or(operator.time_ms);
        }
        (Some(took), None, ..) if time(took).is_some() => operator.time_ms = time(took),
        _ => return false,
    }
    true
}

fn unprinted_heading(name: &str) -> &'static str {
    match operators::op(name) {
        Op::Project | Op::Window => "Projections",
        Op::Filter => "Expression",
        Op::Sort => "Order By",
        _ => "Text",
    }
}

/// A square box starts each item on a new line and also wraps long ones, so only the syntax tells where one ends.
fn items<'a>(heading: &str, lines: &[&str]) -> Vec<Cow<'a, str>> {
    if matches!(heading, "Table" | "Text" | "Type" | "Function" | "Expression" | "Condition" | "CTE Name") {
        return vec![boxes::unwrap(lines).into()];
    }
    let (mut depth, mut in_string) = (0, false);
    let same_item = |line: &&str, next: &&str| {
        for byte in line.bytes() {
            in_string ^= byte == b'\'';
            depth += i32::from(!in_string && byte == b'(') - i32::from(!in_string && byte == b')');
        }
        let lacks_direction = heading == "Order By" && !line.trim().ends_with("ASC") && !line.trim().ends_with("DESC");
        in_string || depth > 0 || lacks_direction || runs_on(line, next)
    };
    lines.chunk_by(same_item).map(|item| boxes::unwrap(item).into()).collect()
}

/// Whether `next` continues the expression on `line`, outside brackets and quotes.
fn runs_on(line: &str, next: &str) -> bool {
    const BETWEEN_OPERANDS: [&str; 13] =
        ["AND", "OR", "IS", "IN", "NOT", "DISTINCT", "FROM", "OVER", "FILTER", "WHEN", "THEN", "ELSE", "BETWEEN"];
    let (text, next) = (line.trim(), next.trim());
    let (Some(last), Some(first)) = (text.split(' ').next_back(), lex(next).next()) else { return false };
    let ends_in_word = text.ends_with(|c: char| c.is_alphanumeric() || c == '_');
    // A call's first argument ends at a comma or a bracket, where an item in brackets goes on with an operator.
    let has_arguments = first.kind == Kind::Open
        && next.split(' ').next().is_some_and(|word| word.contains([',', ')']) && word.matches('(').count() == 1);
    let links = |word| BETWEEN_OPERANDS.contains(&word);
    links(last)
        || links(first.text)
        || last == "CASE"
        || first.text == "END"
        || text.ends_with(['=', '<', '>', '+', '-', '*', '/', ':', '.', '#', '!'])
        || first.kind == Kind::Symbol && first.text != "#"
        || ends_in_word && text.len() == line.len() && !text.contains(' ')
        || ends_in_word && has_arguments && text.len() + next.len() > line.len()
}

/// In a rounded box a heading starts its line, and commas separate the items.
fn titled_details<'a>(lines: &[&'a str]) -> Vec<(Cow<'a, str>, Vec<Cow<'a, str>>)> {
    let mut details: Vec<(&str, String)> = Vec::new();
    for line in lines.iter().map(|line| line.trim()) {
        let headed = line.split_once(':').filter(|(heading, value)| {
            heading.starts_with(|c: char| c.is_ascii_uppercase())
                && heading.chars().all(|c| c.is_ascii_alphabetic() || " ()".contains(c))
                && (value.is_empty() || value.starts_with(' '))
        });
        match (headed, details.last_mut()) {
            (Some((heading, value)), _) => details.push((heading, value.to_owned())),
            (None, Some((_, value))) => value.extend([" ", line]),
            (None, None) => details.push(("Text", line.to_owned())),
        }
    }
    let items = |value: &str| split_list(value).into_iter().map(|item| item.to_owned().into()).collect();
    details.into_iter().map(|(heading, value)| (heading.into(), items(&value))).collect()
}
