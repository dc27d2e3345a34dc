//! Results drawn as tables: inside a border, or beneath a ruled heading.

use super::{Document, before, cells, is_plan_column, split_line};
use crate::read::ReadError;
use crate::read::table::Table;

const DASHES: [char; 5] = ['-', '=', '─', '═', '━'];
const BARS: [char; 4] = ['|', '│', '║', '┃'];
const JUNCTIONS: &str = "+|┌┬┐├┼┤└┴┘╔╦╗╠╬╣╚╩╝╒╤╕╞╪╡╘╧╛╓╥╖╟╫╢╙╨╜┏┳┓┡╇┩╭╮╰╯";

/// Terminals are at least this wide, and the rules that people draw in notes mostly are not.
const NARROWEST_TERMINAL: usize = 40;

fn is_rule(line: &str) -> bool {
    let line = line.trim_ascii();
    // The first test is the quick one that suffices for psql's long rule.
    let drawn = line.bytes().all(|byte| byte == b'-')
        || line.chars().all(|c| DASHES.contains(&c) || c == ' ' || c == ':' || JUNCTIONS.contains(c));
    drawn && line.chars().filter(|c| DASHES.contains(c)).nth(2).is_some()
}

/// Rejoins lines that a terminal broke at its width, which shows in a heading's rule running over several lines.
pub fn unwrap_terminal(text: &str) -> Option<String> {
    let is_dashes = |line: &str| !line.is_empty() && line.chars().all(|c| c == '-' || c == '─');
    let start =
        ["\n--------", "\n────────"].iter().find_map(|rule| memchr::memmem::find(text.as_bytes(), rule.as_bytes()))?;
    let (first, rest) = split_line(&text[start + 1..]);
    let width = Some(split_line(rest).0)
        .filter(|second| is_dashes(second) && is_dashes(first))
        .map(|_| first.chars().count())?;
    if width < NARROWEST_TERMINAL || text.lines().any(|line| line.trim_ascii_end().chars().count() > width) {
        return None;
    }
    let mut joined = String::with_capacity(text.len());
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        // A line that just fills the terminal is followed by the next one's indentation.
        let ends = |next: &&str| next.starts_with("   ") && !line.ends_with(' ') || is_dashes(line) != is_dashes(next);
        let broken = line.chars().count() == width && !lines.peek().is_none_or(ends);
        joined.extend([line, if broken { "" } else { "\n" }]);
    }
    Some(joined)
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
    let is_border = |line: &str| line.is_ascii() == top.is_ascii() && is_border(line);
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

/// Where a rule divides its table, in characters.
struct Columns {
    dividers: Vec<usize>,
    /// There is a border on the left and the right.
    outer: bool,
    /// Columns are divided by bars, and not only by spaces.
    barred: bool,
}

impl Columns {
    fn new(rule: &str) -> Self {
        let is_dash = |c: char| DASHES.contains(&c) || c == ':';
        let barred = rule.trim_ascii().contains(|c| !is_dash(c) && c != ' ');
        let (mut dividers, mut previous, mut seen_dash) = (Vec::new(), ' ', false);
        for (at, c) in rule.chars().enumerate() {
            if seen_dash && if barred { !is_dash(c) && c != ' ' } else { is_dash(c) && previous == ' ' } {
                dividers.push(at - usize::from(!barred));
            }
            seen_dash |= is_dash(c);
            previous = c;
        }
        let outer = !rule.trim_ascii_start().starts_with(is_dash);
        if outer {
            dividers.pop();
        }
        Self { dividers, outer, barred }
    }

    /// One cell for each column. A bar divides cells only where the rule says so, unless the line is out of step with it.
    fn split<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let mut characters = line.char_indices().enumerate();
        let at_dividers = self.dividers.iter().map_while(|&divider| characters.find(|(at, _)| *at == divider));
        let mut cuts: Vec<(usize, char)> = at_dividers.map(|(_, cut)| cut).collect();
        let start = if self.outer { line.len() - line.trim_ascii_start().trim_start_matches(BARS).len() } else { 0 };
        let in_step = cuts.len() == self.dividers.len() && cuts.iter().all(|(at, c)| *at >= start && BARS.contains(c));
        if self.barred && !in_step {
            cuts = line
                .char_indices()
                .filter(|(at, c)| *at >= start && BARS.contains(c))
                .take(self.dividers.len())
                .collect();
        }
        let mut from = start;
        let mut cells: Vec<&str> = Vec::with_capacity(self.dividers.len() + 1);
        for (at, divider) in cuts {
            cells.push(line.get(from..at).unwrap_or_default());
            from = at + divider.len_utf8();
        }
        let last = line[from..].trim_ascii_end();
        cells.push(last.strip_suffix(BARS).filter(|_| self.outer).unwrap_or(last));
        cells.resize(self.dividers.len() + 1, "");
        cells
    }

    fn table<'a>(&self, names: &str, lines: impl Iterator<Item = &'a str>) -> Table {
        let header = self.split(names).into_iter().map(|name| name.trim_ascii().to_owned()).collect();
        let mut rows: Vec<Vec<String>> = Vec::new();
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            let unpadded =
                |cell: &'a str| cell.strip_prefix(' ').filter(|_| self.barred).unwrap_or(cell).trim_ascii_end();
            let cells = self.split(line).into_iter().map(unpadded);
            let continues = cells.clone().next() == Some("");
            match rows.last_mut().filter(|_| continues) {
                Some(row) => {
                    for (cell, more) in row.iter_mut().zip(cells).filter(|(_, more)| !more.is_empty()) {
                        cell.truncate(
                            cell.strip_suffix(cells::NEW_LINE).map_or(cell.len(), |cell| cell.trim_ascii_end().len()),
                        );
                        cell.extend(["\n", more]);
                    }
                }
                None => rows.push(cells.map(str::to_owned).collect()),
            }
        }
        Table { header, rows }
    }
}
