//! The lines of a plan and how they nest, whichever way they were printed.

use crate::read::indented::{Branch, Indented, margin};
use crate::read::table::Table;
use crate::read::{ReadError, Source, json};

const HEADING: &str = "QUERY PLAN";

/// How a step at the top of a plan can begin.
const OPENINGS: [&str; 14] = [
    "SCAN ",
    "SEARCH ",
    "USE TEMP B-TREE ",
    "USING INDEX ",
    "USING ROWID ",
    "CO-ROUTINE ",
    "MATERIALIZE ",
    "COMPOUND ",
    "MERGE (",
    "MULTI-INDEX OR",
    "SCALAR SUBQUERY",
    "LIST SUBQUERY",
    "CORRELATED ",
    "BLOOM FILTER ON ",
];

/// One row of `EXPLAIN QUERY PLAN`.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub id: i64,
    pub parent: i64,
    pub detail: &'a str,
}

pub(super) struct Step<'a> {
    pub id: i64,
    pub detail: &'a str,
    pub children: Vec<Step<'a>>,
}

impl Branch for Step<'_> {
    fn children(&mut self) -> &mut Vec<Self> {
        &mut self.children
    }
}

pub(super) fn recognises(source: &Source) -> bool {
    match source {
        Source::Json(value) => json::items(value).first().and_then(json_row).is_some_and(|row| opens_step(row.detail)),
        Source::Text(text) => {
            let mut lines = text.lines().filter(|line| !is_decoration(line));
            lines.next().is_some_and(|first| match row(first) {
                Some(row) => opens_step(row.detail),
                None if is_branch(first) => opens_step(branch(first).1),
                None => {
                    opens_step(first.trim()) && lines.take(8).all(|line| line.trim().starts_with(char::is_uppercase))
                }
            })
        }
        Source::Table(table) => table_rows(table).next().is_some_and(|row| opens_step(row.detail)),
        _ => false,
    }
}

/// The top steps of each plan in `source`.
pub(super) fn of_source<'a>(source: &'a Source) -> Result<Vec<Vec<Step<'a>>>, ReadError> {
    let mut plans = match source {
        _ if !recognises(source) => Vec::new(),
        Source::Json(value) => vec![of_rows(json::items(value).iter().filter_map(json_row))?],
        Source::Text(text) => {
            let lines: Vec<_> = text.lines().collect();
            lines.split(|line| is_heading(line)).map(of_lines).collect::<Result<_, _>>()?
        }
        Source::Table(table) => vec![of_rows(table_rows(table))?],
        _ => Vec::new(),
    };
    plans.retain(|steps| !steps.is_empty());
    Ok(plans)
}

fn of_lines<'a>(lines: &[&'a str]) -> Result<Vec<Step<'a>>, ReadError> {
    let lines = lines.iter().copied().filter(|line| !is_decoration(line));
    let Some(first) = lines.clone().next() else { return Ok(Vec::new()) };
    if row(first).is_some() {
        return of_rows(lines.filter_map(row));
    }
    // What follows a drawn tree, such as the shell's timer or the query's rows, is no part of it.
    let (drawn, top_indent) = (is_branch(first), branch(first).0);
    let (mut tree, mut is_closed) = (Indented::default(), !drawn);
    for line in lines.filter(|line| !drawn || is_branch(line)) {
        let (indent, detail) = branch(line);
        is_closed |= indent <= top_indent && line.trim_start().starts_with(['`', '└', '╰']);
        tree.push(indent, Step { id: 0, detail, children: Vec::new() })?;
    }
    if is_closed { Ok(tree.finish()) } else { Err(ReadError::Truncated("its tree has no last branch".into())) }
}

pub(super) fn of_rows<'a>(rows: impl Iterator<Item = Row<'a>>) -> Result<Vec<Step<'a>>, ReadError> {
    let (mut tree, mut ancestors) = (Indented::default(), Vec::new());
    for Row { id, parent, detail } in rows {
        while ancestors.pop_if(|ancestor| parent == 0 || *ancestor != parent).is_some() {}
        tree.push(ancestors.len(), Step { id, detail, children: Vec::new() })?;
        ancestors.push(id);
    }
    Ok(tree.finish())
}

/// The tree as the `sqlite3` shell draws it.
pub(super) fn draw(steps: &[Step]) -> String {
    fn draw_level(steps: &[Step], margin: &str, out: &mut String) {
        for (at, step) in steps.iter().enumerate() {
            let (branch, below) = if at + 1 == steps.len() { ("`--", "   ") } else { ("|--", "|  ") };
            out.extend(["\n", margin, branch, step.detail]);
            if !step.children.is_empty() {
                draw_level(&step.children, &format!("{margin}{below}"), out);
            }
        }
    }
    let mut out = HEADING.to_owned();
    draw_level(steps, "", &mut out);
    out
}

fn opens_step(detail: &str) -> bool {
    OPENINGS.iter().any(|opening| detail.starts_with(opening))
}

fn is_heading(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let columns = [["id", "parent", "notused", "detail"], ["selectid", "order", "from", "detail"]];
    line.trim() == HEADING || line.contains("detail") && columns.into_iter().any(|names| words.clone().eq(names))
}

/// A heading, a rule or a blank line.
fn is_decoration(line: &str) -> bool {
    is_heading(line) || !line.contains(char::is_alphanumeric)
}

fn branch(line: &str) -> (usize, &str) {
    margin(line, "|`-│├└╰─")
}

fn is_branch(line: &str) -> bool {
    let margin = &line[..line.trim_end().len() - branch(line).1.len()];
    ["|--", "`--", "─"].iter().any(|arm| margin.contains(arm))
}

/// Three numbers and a detail, as the shell's modes and the drivers' tuples separate them.
fn row(line: &str) -> Option<Row<'_>> {
    let is_gap = |c: char| c.is_whitespace() || "|│,".contains(c);
    let mut rest = line.trim_matches(is_gap);
    if rest.starts_with(['(', '[']) {
        rest = rest.trim_start_matches(['(', '[']).trim_end_matches(']').strip_suffix(')')?;
    }
    let mut number = || {
        let (digits, after) = rest.split_once(is_gap)?;
        rest = after.trim_start_matches(is_gap);
        digits.parse().ok()
    };
    let (id, parent, _) = (number()?, number()?, number()?);
    let unquoted = ['\'', '"'].iter().find_map(|&quote| rest.strip_circumfix(quote, quote));
    Some(Row { id, parent, detail: unquoted.unwrap_or(rest) })
}

fn json_row<'a>(value: &'a json::Value) -> Option<Row<'a>> {
    let number = |key: &str| value.as_object()?.get(key).and_then(json::number).map(|number| number as i64);
    Some(Row { id: number("id")?, parent: number("parent")?, detail: value.as_object()?.get("detail")?.as_str()? })
}

fn table_rows(table: &Table) -> impl Iterator<Item = Row<'_>> {
    table.rows.iter().filter_map(|row| {
        let number = |name| table.cell(row, name).and_then(|cell| cell.parse().ok()).unwrap_or(0);
        Some(Row { id: number("id"), parent: number("parent"), detail: table.cell(row, "detail")? })
    })
}
