//! JSON as deep as a plan can be, and no deeper.

use std::borrow::Cow;

use serde::Deserialize;
pub use serde_json_borrow::Value;

use super::ReadError;
use crate::limits::{self, MAX_DEPTH};

/// A plan's level takes an object and an array, and in some dialects a wrapper or two.
pub const MAX_NESTING: usize = 4 * MAX_DEPTH;

/// Whether `text` begins with an object or a list of them, and not merely with a bracket.
pub fn begins(text: &str) -> bool {
    let inside = text.strip_prefix('[').map_or(text, str::trim_ascii_start);
    let first_key = inside.strip_prefix('{').map(str::trim_ascii_start);
    first_key.is_some_and(|key| key.is_empty() || key.starts_with('"')) || text.starts_with('[') && inside.is_empty()
}

/// The value that `text` begins with, and what follows it.
pub fn first(text: &str) -> Result<(Value<'_>, &str), ReadError> {
    // The parser's own limit on nesting suffices for nearly every plan, and spares a pass over the text.
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    if let Some(Ok(value)) = values.next() {
        return Ok((value, &text[values.byte_offset()..]));
    }
    let (value, rest) = text.split_at(end_of_value(text.as_bytes())?);
    Ok((parse(value)?, rest))
}

/// MariaDB does not escape the quotes and backslashes in a condition. This does, if `text` is its JSON and needs it.
pub fn escape_conditions(text: &str) -> Option<String> {
    let escape = |line: &str| {
        let (key, value) = line.split_once("\": \"")?;
        let (value, comma) = value.trim_end().rsplit_once('"').filter(|(_, end)| matches!(*end, "" | ","))?;
        let is_broken = serde_json::from_str::<String>(&format!("\"{value}\"")).is_err();
        is_broken.then(|| format!("{key}\": {}{comma}\n", serde_json::Value::from(value)))
    };
    let lines = text.contains("\"query_block\"").then(|| text.split_inclusive('\n'))?;
    let escaped: String = lines.map(|line| escape(line).map_or(Cow::from(line), Cow::from)).collect();
    (escaped != text).then_some(escaped)
}

pub fn deserialize<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(MAX_NESTING).is_some() {
        end_of_value(text.as_bytes())?;
    }
    parse(text)
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    limits::with_deep_stack(|| T::deserialize(&mut parser)).and_then(|value| parser.end().map(|()| value)).map_err(
        |error| {
            if error.is_eof() || error.line() == text.trim_ascii_end().lines().count() && !text.ends_with([']', '}']) {
                ReadError::Truncated(format!("its JSON ends at line {}", error.line()))
            } else {
                ReadError::Malformed(error.to_string())
            }
        },
    )
}

/// Where the first bracket closes, or else the end. It refuses nesting that the parser's recursion could not bear.
fn end_of_value(bytes: &[u8]) -> Result<usize, ReadError> {
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => at = end_of_string(bytes, at),
            b'[' | b'{' if depth == MAX_NESTING => return Err(ReadError::TooDeep),
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth <= 1 => return Ok(at),
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    Ok(bytes.len())
}

fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}

/// A number, whether the engine wrote it as one or as a string.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

/// An array's items; any other value is its own one item, and null has none.
pub fn items<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

/// A value as a person would read it: a string bare, a list with commas.
pub fn text(value: &Value) -> String {
    match value {
        Value::Str(text) => text.to_string(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}
