//! Numbers and names as they stand in sentences.

use crate::{Node, Op};

/// Characters of an expression that fit in a sentence of a line or two.
const EXCERPT_CHARS: usize = 60;

/// Names in one list. More are a wall that nobody reads.
const LISTED_NAMES: usize = 3;

/// A whole number with its thousands marked: `1,540`.
pub fn count(number: f64) -> String {
    let digits = (number.round() as u64).to_string();
    let mut text = String::new();
    for (at, digit) in digits.char_indices() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 row`, `1,540 rows`, `2 queries`.
pub fn counted(number: f64, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if number.round() == 1.0 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ries", count(number)),
        None => format!("{} {noun}s", count(number)),
    }
}

/// `640 kB`, `12 MB`.
pub fn bytes(bytes: u64) -> String {
    let (size, unit) = if bytes < 10 << 20 { (bytes.div_ceil(1 << 10), "kB") } else { (bytes >> 20, "MB") };
    format!("{} {unit}", count(size as f64))
}

/// `a, b and c`, or `a, b, c and 4 more`.
pub fn list(names: &[impl AsRef<str>]) -> String {
    let join = |names: &[_]| names.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    match names {
        [] | [_] => join(names),
        [most @ .., last] if most.len() <= LISTED_NAMES => format!("{} and {}", join(most), last.as_ref()),
        _ => format!("{} and {} more", join(&names[..LISTED_NAMES]), count((names.len() - LISTED_NAMES) as f64)),
    }
}

/// The start of a long expression, or all of a short one.
pub fn excerpt(text: &str) -> String {
    text.char_indices().nth(EXCERPT_CHARS).map_or_else(|| text.to_owned(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// What a sentence about this node begins with: its table, or else the engine's word for it.
pub(crate) fn subject(node: &Node) -> &str {
    let label = node.label.as_ref().filter(|_| matches!(node.op, Op::Cte | Op::CteScan | Op::Function));
    node.table.as_ref().or(label).unwrap_or(&node.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists_read_well() {
        assert_eq!([0.4, 999.0, 1_540.0, 1_234_567.0].map(count), ["0", "999", "1,540", "1,234,567"]);
        assert_eq!([counted(1.0, "row"), counted(2.0, "row"), bytes(640 << 10)], ["1 row", "2 rows", "640 kB"]);
        assert_eq!([list(&["a"]), list(&["a", "b", "c"])], ["a", "a, b and c"]);
        assert_eq!(list(&["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
    }
}
