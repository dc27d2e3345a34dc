//! Results with no rule or border: bare, quoted, or separated by commas, tabs or bars.

use std::borrow::Cow;

use memchr::memmem;

use super::{Document, cells, drawn, is_plan_column, split_line};
use crate::read::ReadError;
use crate::read::table::{MAX_COLUMNS, Table};

/// Whether these are the column names of a plan that comes as a table.
pub fn is_plan_header(names: &[&str]) -> bool {
    let telling = ["detail", "select_type", "plan_type", "explain_value", "parentOperators", "StmtText", "operation"];
    (2..=MAX_COLUMNS).contains(&names.len())
        && names
            .iter()
            .any(|name| telling.iter().any(|known| known.eq_ignore_ascii_case(name.trim_matches([' ', '"']))))
}

pub fn read(text: &str) -> Document<'_> {
    let text = &text[text[..text.len() - text.trim_ascii_start().len()].rfind('\n').map_or(0, |blank| blank + 1)..];
    let (first, rest) = split_line(text);
    if !first.starts_with(['[', '{', '<'])
        && let Some(table) = separated(first, text)
    {
        return Document::table(table, text);
    }
    // The sqlite3 shell's tree is rooted in its heading.
    let is_heading = is_plan_column(first.trim_ascii().trim_matches(['"', '\''])) && !rest.starts_with(['|', '`']);
    Document::text(column(if is_heading { rest } else { text }))
}

/// Like [`read`], for what a client showed. psql pads a line that its old-ascii style wrapped, and no other so long.
pub fn headless(text: &str) -> Result<Document<'_>, ReadError> {
    if text.contains(" \n ") && split_line(text).0.contains("  (cost=") {
        let width = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let is_padded = |line: &str| line.starts_with(' ') && (line.ends_with(' ') || line.chars().count() < width);
        if text.lines().all(|line| line.is_empty() || is_padded(line)) {
            let column: Vec<_> = text.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
            cells::refuse_unmarked_wraps(&column.join("\n"), width)?;
        }
    }
    Ok(read(text))
}

fn separated(first: &str, text: &str) -> Option<Table> {
    let delimiter = ['\t', '|', ',', ';'].into_iter().find(|&delimiter| {
        let names: Vec<_> = first.split(delimiter).collect();
        is_plan_header(&names)
            && names.iter().all(|name| name.chars().all(|c| c.is_alphanumeric() || "_\" ".contains(c)))
    })?;
    let quoted = matches!(delimiter, ',' | ';') || first.starts_with('"');
    let mut rows = records(text, delimiter as u8, quoted);
    let header: Vec<_> = rows.next()?.iter().map(|name| name.trim().to_owned()).collect();
    let rows = rows.map(|row| {
        let mut cells: Vec<_> = row.iter().map(str::to_owned).collect();
        // Unquoted, the last column may hold the delimiter.
        if cells.len() > header.len() {
            let last = cells.split_off(header.len() - 1).join(&delimiter.to_string());
            cells.push(last);
        }
        cells.resize(header.len(), String::new());
        cells
    });
    Some(Table { rows: rows.collect(), header })
}

pub fn records(text: &str, delimiter: u8, quoted: bool) -> impl Iterator<Item = csv::StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).quoting(quoted);
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

/// The text of a single column.
fn column(text: &str) -> Cow<'_, str> {
    let first = split_line(text).0.trim_ascii_end();
    let lines = || text.lines().map(str::trim_ascii_end).filter(|line| !line.is_empty());
    let is_markup =
        first.trim_ascii_start().starts_with(['[', '{', '<']) || first.trim_ascii_start().starts_with("- Plan:");
    let unframed = if first.starts_with('"') || !is_markup && text.contains("\n\" ") {
        Some(serde_json::from_str(text).unwrap_or_else(|_| unquote(text)))
    } else if let Some(width) = wrapped_at(text).or((is_markup && first.ends_with(cells::NEW_LINE)).then_some(0)) {
        cells::join(text.lines(), width).ok()
    } else if lines().all(|line| within(line, '\'').is_some()) {
        Some(lines().filter_map(|line| within(line, '\'')).collect::<Vec<_>>().join("\n"))
    } else if first.starts_with("QUERY PLAN|") {
        Some(lines().map(|line| line.strip_prefix("QUERY PLAN|").unwrap_or(line)).collect::<Vec<_>>().join("\n"))
    } else {
        drawn::headless(text).or_else(|| cells::unescape_lines(text))
    };
    unframed.map_or(text.into(), Cow::from)
}

/// The width at which psql wrapped a column that has no heading: its longest lines, and only they, end in a mark.
fn wrapped_at(text: &str) -> Option<usize> {
    if [".\n", "…\n"].iter().all(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_none()) {
        return None;
    }
    let width = |line: &str| line.chars().count();
    let longest = text.lines().map(width).max()?;
    let is_marked = |line: &str| line.ends_with(cells::WRAP);
    let fits = |line: &str| line.ends_with(cells::NEW_LINE) || is_marked(line) == (width(line) == longest);
    // Engines end a line that they cut short with three dots.
    let is_plain = text.lines().filter(|line| is_marked(line) && !line.ends_with("...")).count() > 1
        || text.contains(".\n.")
        || text.contains("…\n…");
    (is_plain && text.lines().all(fits)).then_some(longest - 1)
}

fn within(line: &str, mark: char) -> Option<&str> {
    line.strip_circumfix(mark, mark)
}

/// Undoes CSV quoting, and that of older pgAdmins, which did not double the quotes inside a line.
fn unquote(text: &str) -> String {
    let is_undoubled =
        |line: &str| within(line.trim_ascii_end(), '"').is_some_and(|inside| inside.replace("\"\"", "").contains('"'));
    if text.lines().any(is_undoubled) {
        return text
            .lines()
            .map(|line| within(line.trim_ascii_end(), '"').unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n");
    }
    records(text, 0, true).map(|record| record.as_slice().to_owned()).collect::<Vec<_>>().join("\n")
}
