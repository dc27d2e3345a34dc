//! The `indent` and `tree` formats.

use super::Operator;
use crate::read::ReadError;
use crate::read::boxes::{self, Drawn};
use crate::read::indented::{Indented, margin};

/// The plan in a section's lines.
pub fn read(lines: &[&str]) -> Result<Operator, ReadError> {
    let root = if lines.iter().any(|line| line.trim_start().starts_with("┌─")) {
        boxes::trees(&lines.join("\n"), |_| 1)?.first().map(drawn)
    } else {
        let mut tree = Indented::default();
        for (indent, line) in lines.iter().map(|line| margin(line, "")) {
            if line.starts_with(|c: char| c.is_ascii_uppercase()) {
                tree.push(indent, operator(line))?;
            }
        }
        tree.finish().into_iter().next()
    };
    root.ok_or_else(|| ReadError::Truncated("a heading has no plan beneath it".to_owned()))
}

/// Reads `Name: arguments, metrics=[…], statistics=[…], schema=[…]`, of which all but the name may be absent.
pub fn operator(mut line: &str) -> Operator {
    let mut take = |start: &str| {
        let (before, list) = line.strip_suffix(']').filter(|line| line.contains(start))?.rsplit_once(start)?;
        line = before;
        Some(list)
    };
    let (_, statistics, metrics) = (take(", schema=["), take(", statistics=["), take(", metrics=["));
    let (name, rest) = line.split_once(':').unwrap_or((line, ""));
    let mut arguments = keyed(rest.strip_prefix(' ').unwrap_or(rest));
    let rows = statistics.and_then(|statistics| statistics.split(',').next()?.split_once('('));
    arguments.extend(rows.map(|(_, rows)| ("estimated_rows".to_owned(), rows.to_owned())));
    let metrics = metrics.map(keyed).unwrap_or_default();
    Operator { name: name.to_owned(), arguments, metrics, children: Vec::new() }
}

/// Splits before each `key=`. Brackets are no guide, since values are printed bare; a comparison has spaces around it.
fn keyed(text: &str) -> Vec<(String, String)> {
    let (mut arguments, mut key, mut start) = (Vec::new(), "", 0);
    for (equals, _) in text.match_indices('=') {
        let before = text[start..equals].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let next_key = &text[start + before.len()..equals];
        let follows_name = key.is_empty() && matches!(next_key, "projection" | "table" | "fetch");
        let value =
            before.strip_suffix(", ").or(before.strip_suffix(' ').filter(|_| follows_name || next_key == "table"));
        if let Some(value) = value.or((start == 0 && before.is_empty()).then_some("")).filter(|_| !next_key.is_empty())
        {
            arguments.push((key.to_owned(), value.to_owned()));
            (key, start) = (next_key, equals + 1);
        }
    }
    arguments.push((key.to_owned(), text[start..].to_owned()));
    arguments.retain(|(_, value)| !value.is_empty());
    arguments
}

fn drawn(drawn_box: &Drawn) -> Operator {
    let name = drawn_box.lines.first().map_or("", |name| name.trim().trim_end_matches("(TopK)"));
    let fields = boxes::fields(drawn_box.lines.get(1..).unwrap_or_default());
    let fields = fields.into_iter().map(|(key, lines)| (key, boxes::unwrap(&lines)));
    let arguments = if name == "ProjectionExec" {
        vec![("expr".to_owned(), fields.map(|(_, expression)| expression).collect::<Vec<_>>().join(", "))]
    } else {
        fields.collect()
    };
    let children = drawn_box.children.iter().map(drawn).collect();
    Operator { name: name.to_owned(), arguments, metrics: Vec::new(), children }
}
