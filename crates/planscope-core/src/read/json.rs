//! JSON as deep as a plan can be, and no deeper.

use serde::Deserialize;
pub use serde_json_borrow::Value;

use super::ReadError;
use crate::limits::{self, MAX_DEPTH};

/// A plan's level takes an object and an array, and in some dialects a wrapper or two.
const MAX_NESTING: usize = 4 * MAX_DEPTH;

pub fn deserialize<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    if nests_too_deep(text.as_bytes()) {
        return Err(ReadError::TooDeep);
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    limits::with_deep_stack(|| T::deserialize(&mut parser)).and_then(|value| parser.end().map(|()| value)).map_err(
        |error| {
            if error.is_eof() {
                ReadError::Truncated(format!("its JSON ends at line {}", error.line()))
            } else {
                ReadError::Malformed(error.to_string())
            }
        },
    )
}

fn nests_too_deep(bytes: &[u8]) -> bool {
    if memchr::memchr2_iter(b'[', b'{', bytes).nth(MAX_NESTING).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    bytes.iter().any(|&byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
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
