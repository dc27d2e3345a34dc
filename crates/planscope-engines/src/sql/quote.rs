//! Names and text, written so that an engine reads them back as they are.

use std::borrow::Cow;

use super::is_among;

/// The words that SQLite, PostgreSQL or DuckDB does not take as a bare name.
const RESERVED: &str = "add all alter analyse analyze and anti any array as asc asof asymmetric at authorization \
    autoincrement between binary both by case cast check collate collation column commit concurrently constraint create \
    cross current_catalog current_date current_role current_schema current_time current_timestamp current_user default \
    deferrable delete desc describe distinct do drop else end escape except exists false fetch for foreign freeze from \
    full glob grant group having if ilike in index initially inner insert intersect into is isnull join lambda lateral \
    leading left like limit localtime localtimestamp natural not nothing notnull null offset on only or order outer \
    overlaps pivot placing positional primary qualify raise references returning right select semi session_user set \
    show similar some summarize symmetric system_user table tablesample then to trailing transaction true union unique \
    unpivot update user using values variadic verbose when where window with";

/// `name` in double quotes.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// `name` as people would write it: in quotes only if it has capitals or odd characters, or is reserved.
pub fn identifier(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if is_plain && !is_among(RESERVED, name) { name.into() } else { quoted(name).into() }
}

/// `name` in backticks.
pub fn backticked(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// The parts of a name, each quoted, with dots between.
pub fn dotted<'a>(parts: impl IntoIterator<Item = &'a str>, quote: fn(&str) -> String) -> String {
    Vec::from_iter(parts.into_iter().map(quote)).join(".")
}

/// `text` as the standard's string literal.
pub fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// For where a setting decides whether a backslash escapes. Either way, the text cannot end its literal.
pub fn doubled_string(text: &str) -> String {
    string(&text.replace('\\', r"\\"))
}

/// PostgreSQL's `E'…'`, which means the same whatever `standard_conforming_strings` is.
pub fn escape_string(text: &str) -> String {
    format!("E{}", doubled_string(text))
}

/// For engines where a backslash always escapes. Spark and BigQuery do not read `''` as a quote.
pub fn backslashed_string(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n").replace('\r', r"\r"))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
