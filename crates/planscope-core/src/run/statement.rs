//! SQL and the values for its placeholders.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::is_default;

/// One SQL statement, without its closing semicolon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Statement {
    pub sql: String,
    #[serde(skip_serializing_if = "is_default")]
    pub params: Vec<Param>,
}

/// A value for `:name` or, without a name, for the next `?` or `$n`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Param {
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    /// Any other number, as it was written, so that a decimal loses no digit.
    Number(String),
    Text(String),
    Blob(Vec<u8>),
}

impl Statement {
    pub fn new(sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), params: Vec::new() }
    }

    /// A hash of the SQL and its parameters, in hex.
    pub fn digest(&self) -> String {
        let text = self.params.iter().fold(self.sql.clone(), |text, param| format!("{text}\0{param}"));
        format!("{:032x}", xxh3_128(text.as_bytes()))
    }
}

/// Reads `VALUE` or `name=VALUE`.
impl FromStr for Param {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let named = text.split_once('=').and_then(|(name, value)| {
            let name = name.trim().trim_start_matches([':', '@', '$']);
            let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_name.then_some((name, value))
        });
        let value = named.map_or(text, |(_, value)| value).parse()?;
        Ok(Self { name: named.map(|(name, _)| name.to_owned()), value })
    }
}

/// Reads a SQL literal. Anything else is text, so that a command line needs no second pair of quotes.
impl FromStr for Value {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let text = text.trim();
        let quoted = |prefix: &[char]| text.trim_start_matches(prefix).strip_circumfix('\'', '\'');
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        // A postcode or a phone number would lose its leading zero as a number.
        let numeric = matches!(digits, [b'1'..=b'9' | b'.', ..] | [b'0'] | [b'0', b'.', ..]);
        Ok(if let Some(inner) = quoted(&[]) {
            Self::Text(inner.replace("''", "'"))
        } else if let Some(bytes) = quoted(&['x', 'X']).and_then(from_hex) {
            Self::Blob(bytes)
        } else if text.eq_ignore_ascii_case("null") {
            Self::Null
        } else if let Ok(truth) = text.to_ascii_lowercase().parse() {
            Self::Boolean(truth)
        } else if numeric && let Ok(integer) = text.parse() {
            Self::Integer(integer)
        } else if numeric && text.parse().is_ok_and(f64::is_finite) {
            Self::Number(text.to_owned())
        } else {
            Self::Text(text.to_owned())
        })
    }
}

fn from_hex(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

impl fmt::Display for Param {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{name} = {}", self.value),
            None => self.value.fmt(out),
        }
    }
}

/// Writes a standard SQL literal, which reads back as the same value.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => out.write_str("NULL"),
            Self::Boolean(truth) => truth.fmt(out),
            Self::Integer(integer) => integer.fmt(out),
            Self::Number(number) => out.write_str(number),
            Self::Text(text) => write!(out, "'{}'", text.replace('\'', "''")),
            Self::Blob(bytes) => {
                out.write_str("x'")?;
                bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
                out.write_str("'")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_read_as_people_type_them_and_write_back() {
        let text = |text: &str| Value::Text(text.into());
        for (typed, name, value) in [
            ("42", None, Value::Integer(42)),
            ("-0.50", None, Value::Number("-0.50".into())),
            ("01234", None, text("01234")),
            ("'42'", None, text("42")),
            ("2024-01-31", None, text("2024-01-31")),
            ("'a=b'", None, text("a=b")),
            (":who = 'O''Brien'", Some("who"), text("O'Brien")),
            ("gone=null", Some("gone"), Value::Null),
            ("TRUE", None, Value::Boolean(true)),
            ("X'00ff'", None, Value::Blob(vec![0, 255])),
        ] {
            let expected = Param { name: name.map(String::from), value };
            assert_eq!(typed.parse(), Ok(expected.clone()));
            assert_eq!(expected.to_string().parse(), Ok(expected));
        }
    }
}
