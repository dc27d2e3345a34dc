//! Results drawn as tables: inside a border, or beneath a ruled heading.

mod columns;
mod terminal;

pub use terminal::unwrap_terminal;

use super::{Document, before, cells, is_plan_column, split_line};
use crate::read::ReadError;
use crate::read::table::MAX_COLUMNS;
use columns::Columns;

const DASHES: [char; 5] = ['-', '=', '─', '═', '━'];
const BARS: [char; 4] = ['|', '│', '║', '┃'];
const JUNCTIONS: &str = "+|┌┬┐├┼┤└┴┘╔╦╗╠╬╣╚╩╝╒╤╕╞╪╡╘╧╛╓╥╖╟╫╢╙╨╜┏┳┓┡╇┩╭╮╰╯";

fn is_rule(line: &str) -> bool {
    let line = line.trim_ascii();
    // The first test is the quick one that suffices for psql's long rule.
    let drawn = line.bytes().all(|byte| byte == b'-')
        || line.chars().all(|c| DASHES.contains(&c) || c == ' ' || c == ':' || JUNCTIONS.contains(c));
    drawn && line.chars().filter(|c| DASHES.contains(c)).nth(2).is_some()
}

/// The table with a border all round that `text` begins with, and what follows it.
///
/// A box in a drawn plan is told from a table by having no rule from border to border beneath its title.
pub fn bordered(text: &str) -> Result<Option<(Document<'_>, &str)>, ReadError> {
    let is_border = |line: &str| line.trim_ascii_start().starts_with(|c| JUNCTIONS.contains(c)) && is_rule(line);
    if !text.trim_start_matches(' ').starts_with(['+', '┌', '╔', '╒', '╓', '┏', '╭']) {
        return Ok(None);
    }
    let (top, rest) = split_line(text);
    let (header, rest) = split_line(rest);
    let (mut rule, mut body) = split_line(rest);
    // DuckDB and Polars print the columns' types beneath their names.
    if !is_border(rule) && header.contains("explain_value") {
        (rule, body) = split_line(body);
    }
    let spans = |rule: &str| !rule.trim_ascii().contains(' ') && !rule.contains(['└', '╰', '╚', '┌']);
    if !(is_border(top) && header.trim_ascii_start().starts_with(BARS) && is_border(rule) && spans(rule)) {
        return Ok(None);
    }
    // A drawn plan inside an ASCII border has rules of its own.
    let is_ascii = top.is_ascii();
    let is_border = |line: &str| line.is_ascii() == is_ascii && is_border(line);
    let (mut rest, mut closed) = (body, false);
    let mut end = rest;
    while !rest.is_empty() && !closed {
        let (line, next) = split_line(rest);
        let closes = is_border(line) && !line.trim_ascii_start().starts_with(BARS) && !line.trim_ascii().contains(' ');
        closed = closes && !split_line(next).0.trim_ascii_start().starts_with(BARS);
        (end, rest) = (rest, next);
    }
    if !closed {
        return Err(ReadError::Truncated("the table around it has no bottom border".to_owned()));
    }
    let lines =
        before(body, end).lines().filter(|line| !(is_border(line) && line.trim_ascii_start().starts_with(['+', '├'])));
    let columns = Columns::new(top.trim_ascii());
    let document = if columns.dividers.is_empty() {
        let width = top.trim_ascii().chars().count() - 2;
        column(header, before(body, end), bordered_column(lines, width)?, width)?
    } else if columns.dividers.len() >= MAX_COLUMNS {
        Document::text("")
    } else {
        Document::table(columns.table(header.trim_ascii(), lines.map(str::trim_ascii)), before(text, rest))
    };
    Ok(Some((Document { closed, ..document }, rest)))
}

/// A single column that has its side borders, but neither heading nor top, as psql prints it with `--tuples-only`.
pub fn headless(text: &str) -> Option<String> {
    let first = split_line(text).0.trim_ascii();
    let is_row = first.starts_with(BARS) && first.ends_with(BARS) && first.chars().nth(1) == Some(' ');
    let lines = text.lines().filter(|line| !line.trim_ascii().is_empty() && (line.contains(' ') || !is_rule(line)));
    is_row.then(|| bordered_column(lines, first.chars().count() - 2).ok())?
}

fn bordered_column<'a>(lines: impl Iterator<Item = &'a str> + Clone, width: usize) -> Result<String, ReadError> {
    let inside = |line: &'a str| {
        let line = line.trim_ascii().strip_prefix(BARS)?;
        Some(line.strip_suffix(BARS).unwrap_or(line))
    };
    if lines.clone().all(|line| inside(line).is_some()) {
        return cells::join(lines.filter_map(inside), width);
    }
    // The mysql client prints a value's own lines with no border between them.
    let mut text = String::new();
    let mut in_value = false;
    for line in lines {
        let line = if in_value {
            line
        } else {
            line.trim_ascii_start().trim_start_matches(BARS).strip_prefix(' ').unwrap_or(line)
        };
        let closed = line.trim_ascii_end().strip_suffix(" |");
        in_value = closed.is_none();
        text.extend([closed.unwrap_or(line), "\n"]);
    }
    Ok(text)
}

/// Column names with a rule beneath them, as psql, Markdown and many others draw them.
pub struct Heading<'a> {
    names: &'a str,
    rule: &'a str,
}

impl<'a> Heading<'a> {
    /// The heading that `text` begins with, and what follows it.
    pub fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let (names, rest) = split_line(text);
        if !rest.trim_start_matches(' ').starts_with(['-', '─', '═', '|'])
            || rest.trim_start_matches(' ').starts_with("->")
        {
            return None;
        }
        let (rule, rest) = split_line(rest);
        if !is_rule(rule) {
            return None;
        }
        let heading = Self { names, rule: rule.trim_ascii_end() };
        let header = Columns::new(heading.rule).split(names);
        let known = match header.as_slice() {
            [name] => is_plan_column(name.trim_ascii()),
            names => super::plain::is_plan_header(names),
        };
        known.then_some((heading, rest))
    }

    /// The result whose lines are `body`.
    pub fn body<'b>(self, body: &'b str) -> Result<Document<'b>, ReadError> {
        let columns = Columns::new(self.rule);
        if !columns.dividers.is_empty() {
            let table = columns.table(self.names, body.lines());
            let drawing = [self.names, self.rule, body].join("\n");
            return Ok(Document { table: Some(table), ..Document::text(drawing) });
        }
        let rule = self.rule.trim_ascii_start();
        if columns.outer {
            let width = rule.chars().count() - 2;
            return column(self.names, body, bordered_column(body.trim_ascii().lines(), width)?, width);
        }
        let margin = &self.rule[..self.rule.len() - rule.len()];
        let lines = body.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).skip_while(|line| is_rule(line));
        let width = rule.chars().count();
        column(self.names, body, cells::join(lines, width)?, width)
    }
}

/// The `text` of a single column that was `drawn` beneath `name`.
fn column<'a>(name: &str, drawn: &str, text: String, width: usize) -> Result<Document<'a>, ReadError> {
    let is_marked = |line: &str| line.trim_ascii_end().trim_end_matches(BARS).ends_with(cells::NEW_LINE);
    if name.contains("QUERY PLAN") && !drawn.lines().any(is_marked) {
        cells::refuse_unmarked_wraps(&text, width)?;
    }
    Ok(Document::text(text))
}
