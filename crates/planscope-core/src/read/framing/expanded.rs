//! Results with one line for each column of each row: psql's `\x` and mysql's `\G`.

use super::{Document, before, cells, chatter, split_line};
use crate::read::table::Table;

/// `-[ RECORD 1 ]---`, `* Record 1` or `*** 1. row ***`.
fn begins_record(line: &str) -> bool {
    let title = line.trim_start_matches(['-', '+', '*', ' ', '─', '┌', '├', '═', '╔', '╠', '╟']);
    title.len() < line.len()
        && (title.starts_with("[ RECORD ")
            || line.starts_with("* Record ")
            || line.starts_with("***") && title.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". row *"))
}

/// The expanded result that `text` begins with, and what follows it.
pub fn read(text: &str) -> Option<(Document<'_>, &str)> {
    if text.starts_with(' ') || !begins_record(split_line(text).0) {
        return None;
    }
    let is_mysql = text.starts_with("***");
    let mut records: Vec<Vec<&str>> = Vec::new();
    let mut rest = text;
    loop {
        let (line, next) = split_line(rest);
        let is_bottom = line.is_empty() || line.starts_with(['+', '└', '╚']) && !line.contains(' ');
        let ends = is_bottom && !is_mysql || chatter::is_summary(line);
        if rest.is_empty() || ends || chatter::statement(rest, false).is_some() {
            break;
        }
        let begun = !records.is_empty();
        match records.last_mut().filter(|_| !begins_record(line)) {
            Some(record) => record.push(line),
            None if begun && (line.contains(" 1 ]") || line.contains(" 1. row")) => break,
            None => records.push(Vec::new()),
        }
        rest = next;
    }
    let document = if is_mysql { mysql(&records, before(text, rest)) } else { psql(&records) };
    Some((document.unwrap_or_else(|| Document::text("")), rest))
}

/// EXPLAIN has one column here, so only its name and the borders need to go.
fn psql<'a>(records: &[Vec<&str>]) -> Option<Document<'a>> {
    let first = records.first()?.first()?;
    let name_end = first.find("QUERY PLAN")? + "QUERY PLAN".len();
    let divided = first[name_end..].starts_with(" |") || first[name_end..].starts_with(" │");
    let margin = first[..name_end].chars().count() + if divided { 2 } else { 0 };
    let bordered = !first.starts_with('Q');
    let values = records.iter().flatten().map(|line| {
        let from = |column| line.char_indices().nth(column).map_or("", |(at, _)| &line[at..]);
        let value = Some(from(margin - 1)).filter(|value| value.starts_with(cells::OLD_WRAP)).unwrap_or(from(margin));
        value.strip_suffix(['|', '│', '║']).filter(|_| bordered).unwrap_or(value)
    });
    let width = values.clone().next().filter(|_| bordered).map_or(usize::MAX, |first| first.chars().count());
    cells::join(values, width).ok().map(Document::text)
}

/// Names are aligned on their colons, and a value's further lines stand at the margin.
fn mysql<'a>(records: &[Vec<&str>], drawing: &'a str) -> Option<Document<'a>> {
    let (name, _) = records.first()?.first()?.split_once(':')?;
    if super::is_plan_column(name) {
        let lines = records.iter().flat_map(|record| record.iter().enumerate());
        let values =
            lines.map(|(at, line)| if at == 0 { line.get(name.len() + 2..).unwrap_or_default() } else { line });
        return Some(Document::text(values.collect::<Vec<_>>().join("\n")));
    }
    let fields = |record: &[&str]| -> (Vec<String>, Vec<String>) {
        let pairs = record.iter().filter_map(|line| line.split_once(':'));
        pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).unzip()
    };
    let (header, _) = fields(&records[0]);
    let rows: Vec<_> = records.iter().map(|record| fields(record).1).collect();
    rows.iter().all(|row| row.len() == header.len()).then(|| Document::table(Table { header, rows }, drawing))
}
