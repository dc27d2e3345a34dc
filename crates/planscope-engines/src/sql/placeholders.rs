//! Matches `?`, `$1` and `:name` with their values.

use std::fmt::Write;

use planscope_core::Statement;
use planscope_core::run::{Param, Value};

use super::{Kind, Token, tokens};
use crate::{Error, Result};

/// How the engine wants placeholders written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// `$1`, where one value can serve several places.
    Dollar,
    /// `?1`, likewise.
    NumberedQuestion,
    /// `?`, with a value for each place.
    Question,
}

/// A statement with its placeholders in the engine's own form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub sql: String,
    /// How many values the engine will expect.
    pub placeholders: usize,
    /// The values in the engine's order, or `None` if there are placeholders and no value was given.
    pub values: Option<Vec<Value>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot<'a> {
    Position(usize),
    Name(&'a str),
}

/// Rewrites the placeholders of `statement`. Some values but not all, or one too many, is an error.
pub fn bind(platform: &str, statement: &Statement, marker: Marker) -> Result<Bound> {
    let text = statement.sql.as_str();
    let places = if text.contains(['?', '$', ':', '@']) { places(platform, statement)? } else { Vec::new() };
    let (mut sql, mut slots, mut copied) = (String::with_capacity(text.len()), Vec::new(), 0);
    if marker != Marker::Question {
        // A statement that is already numbered keeps its numbers, so that its plan prints the same ones.
        slots.extend(places.iter().map(|place| place.2).filter(|slot| matches!(slot, Slot::Position(_))));
        slots.sort_by_key(|slot| if let Slot::Position(number) = slot { *number } else { 0 });
        slots.dedup();
    }
    for &(start, end, slot) in &places {
        let known = slots.iter().position(|known| marker != Marker::Question && *known == slot);
        let number = 1 + known.unwrap_or_else(|| {
            slots.push(slot);
            slots.len() - 1
        });
        sql.push_str(&text[copied..start]);
        _ = match marker {
            Marker::Dollar if sql.ends_with(char::is_alphanumeric) => write!(sql, " ${number}"),
            Marker::Dollar => write!(sql, "${number}"),
            Marker::NumberedQuestion => write!(sql, "?{number}"),
            Marker::Question => write!(sql, "?"),
        };
        copied = end;
    }
    sql.push_str(&text[copied..]);
    let unbound = statement.params.is_empty() && !slots.is_empty();
    let values = if unbound { None } else { Some(values(&slots, &statement.params)?) };
    Ok(Bound { sql, placeholders: slots.len(), values })
}

/// `statement` with a literal in each placeholder's place, or `None` if it has placeholders and no value was given.
pub fn inline(platform: &str, statement: &Statement, literal: impl Fn(&Value) -> String) -> Result<Option<String>> {
    let (text, places) = (statement.sql.as_str(), places(platform, statement)?);
    if statement.params.is_empty() && !places.is_empty() {
        return Ok(None);
    }
    let slots: Vec<_> = places.iter().map(|place| place.2).collect();
    let (mut sql, mut copied) = (String::with_capacity(text.len()), 0);
    for ((start, end, _), value) in places.into_iter().zip(values(&slots, &statement.params)?) {
        // Spaces keep a literal from joining its neighbours, as in `LIMIT?` or `r?`.
        let gap =
            |beside: Option<char>| if beside.is_some_and(|c| c.is_alphanumeric() || c == '\'') { " " } else { "" };
        let (before, after) = (gap(text[..start].chars().next_back()), gap(text[end..].chars().next()));
        sql.extend([&text[copied..start], before, &literal(&value), after]);
        copied = end;
    }
    Ok(Some(sql + &text[copied..]))
}

/// Each placeholder's first byte, its end, and what fills it.
fn places<'a>(platform: &str, statement: &'a Statement) -> Result<Vec<(usize, usize, Slot<'a>)>> {
    let mut code = tokens(platform, &statement.sql)?;
    code.retain(|token| !token.is_comment());
    let is_given = |name: &str| statement.params.iter().any(|param| param.name.as_deref() == Some(name));
    let (mut places, mut highest, mut brackets) = (Vec::<(usize, usize, Slot)>::new(), 0, 0);
    for (at, token) in code.iter().enumerate() {
        // The name in `:$a` is no placeholder of its own.
        if places.last().is_some_and(|place| token.start < place.1) {
            continue;
        }
        let previous = at.checked_sub(1).map(|at| &code[at]);
        let glued = |before: &Token, after: &Token| before.end() == after.start;
        let next = code.get(at + 1).filter(|next| glued(token, next));
        let follows = |symbol: &str| previous.is_some_and(|previous| previous.text == symbol && glued(previous, token));
        let after_operand = || {
            previous
                .is_some_and(|previous| ends_operand(previous) || places.last().is_some_and(|p| p.1 == previous.end()))
        };
        let (end, key) = match (token.text, next) {
            ("[" | "{" | "]" | "}", _) => {
                brackets += if matches!(token.text, "[" | "{") { 1 } else { -1 };
                continue;
            }
            // jsonb's operators `?`, `?|`, `?&` and `@?`.
            ("?", _) if platform == "postgresql" && (follows("@") || after_operand()) => continue,
            // The operator `a ? b : c`.
            ("?", _) if platform == "clickhouse" && after_operand() => continue,
            ("?", Some(number)) if number.kind == Kind::Number => (number.end(), number.text),
            // Not a cast, an array slice, a struct's field or a path into a column.
            (":", Some(name)) if name.kind == Kind::Word && !follows(":") => {
                if !is_given(name.text) && (brackets > 0 || after_operand()) {
                    continue;
                }
                (name.end(), name.text)
            }
            ("@", Some(name)) if platform == "sqlite" && name.kind == Kind::Word => (name.end(), name.text),
            (text, _) if matches!(token.kind, Kind::Symbol | Kind::Word) && text.starts_with(['?', '$']) => {
                (token.end(), &text[1..])
            }
            _ => continue,
        };
        let slot = match key.parse() {
            Ok(number) => Slot::Position(number),
            Err(_) if key.is_empty() => Slot::Position(usize::saturating_add(highest, 1)),
            Err(_) => Slot::Name(key),
        };
        if let Slot::Position(number) = slot {
            highest = highest.max(number);
        }
        places.push((token.start, end, slot));
    }
    Ok(places)
}

fn ends_operand(token: &Token) -> bool {
    const BEFORE_A_VALUE: &str = "SELECT DISTINCT ALL WHERE HAVING ON BY AND OR NOT IS IN BETWEEN SYMMETRIC LIKE ILIKE \
                                  GLOB MATCH REGEXP ESCAPE TO FROM FOR CASE WHEN THEN ELSE LIMIT OFFSET FIRST NEXT ROWS \
                                  RANGE GROUPS ZONE INTERVAL RETURNING PLACING VARIADIC BOTH LEADING TRAILING";
    match token.kind {
        Kind::Symbol => matches!(token.text, ")" | "]"),
        _ => !token.is_any(BEFORE_A_VALUE),
    }
}

fn values(slots: &[Slot], params: &[Param]) -> Result<Vec<Value>> {
    let unnamed: Vec<_> = (0..params.len()).filter(|&at| params[at].name.is_none()).collect();
    let named = |name: &str| params.iter().position(|param| param.name.as_deref() == Some(name));
    let mut unused: Vec<_> = params.iter().map(Some).collect();
    let mut values = Vec::with_capacity(slots.len());
    let mut names_in_order = Vec::new();
    for slot in slots {
        let (at, shown) = match *slot {
            Slot::Position(number) => {
                let in_order = || unnamed.get(number.checked_sub(1)?).copied();
                (named(&number.to_string()).or_else(in_order), format!("placeholder {number}"))
            }
            // Values without names fill named placeholders in the order of their first use.
            Slot::Name(name)
                if unnamed.len() == params.len() && !slots.iter().any(|s| matches!(s, Slot::Position(_))) =>
            {
                if !names_in_order.contains(&name) {
                    names_in_order.push(name);
                }
                (
                    names_in_order.iter().position(|known| *known == name).filter(|at| *at < params.len()),
                    format!(":{name}"),
                )
            }
            Slot::Name(name) => (named(name), format!(":{name}")),
        };
        let at = at.ok_or_else(|| {
            Error::Statement(format!(
                "{shown} has no value. Give a value for every placeholder, or none for a generic plan"
            ))
        })?;
        unused[at] = None;
        values.push(params[at].value.clone());
    }
    match unused.into_iter().flatten().next() {
        Some(param) => Err(Error::Statement(format!(
            "no placeholder takes the value {param}. Remove it, or put text that holds `=` in single quotes"
        ))),
        None => Ok(values),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(platform: &str, sql: &str, params: &[&str], marker: Marker) -> Result<(String, Option<String>)> {
        let params = params.iter().map(|param| param.parse().unwrap()).collect();
        let bound = bind(platform, &Statement { sql: sql.into(), params }, marker)?;
        Ok((bound.sql, bound.values.map(|values| values.iter().map(Value::to_string).collect::<Vec<_>>().join(" "))))
    }

    #[test]
    fn a_name_that_looks_like_a_placeholder_is_one_place() {
        for sql in [":$", ":$a", ":$1"] {
            assert_eq!(bound("mysql", sql, &[], Marker::Dollar).unwrap(), ("$1".into(), None), "{sql}");
        }
    }

    #[test]
    fn each_style_is_rewritten_and_filled() {
        for (sql, params, expected, values) in [
            ("a=? AND b IN (?,?) LIMIT ?", &["1", "2", "3", "4"][..], "a=$1 AND b IN ($2,$3) LIMIT $4", "1 2 3 4"),
            ("a = $2 AND b = $1 AND c = $2", &["1", "2"], "a = $2 AND b = $1 AND c = $2", "1 2"),
            ("a=:x AND b = :y::int OR :x", &["y=2", "x=1"], "a=$1 AND b = $2::int OR $1", "1 2"),
            ("a=:x AND b = :y OR :x", &["1", "2"], "a=$1 AND b = $2 OR $1", "1 2"),
            (
                "doc ? 'k' AND doc ?| ? AND doc @? '$.a' -- ?",
                &["'{a}'"],
                "doc ? 'k' AND doc ?| $1 AND doc @? '$.a' -- ?",
                "'{a}'",
            ),
            ("a[1:n], a[:n], ':x', $$?$$", &[], "a[1:n], a[:n], ':x', $$?$$", ""),
        ] {
            assert_eq!(
                bound("postgresql", sql, params, Marker::Dollar).unwrap(),
                (expected.into(), Some(values.into()))
            );
        }
        let repeated = bound("mysql", ":a + :b + :a", &["a=1", "b=2"], Marker::Question).unwrap();
        assert_eq!(repeated, ("? + ? + ?".into(), Some("1 2 1".into())));
        let sqlite = bound("sqlite", "?2, @a, $b, ?1", &["1", "2", "a=3", "b=4"], Marker::NumberedQuestion).unwrap();
        assert_eq!(sqlite, ("?2, ?3, ?4, ?1".into(), Some("1 2 3 4".into())));
    }

    #[test]
    fn no_values_is_generic_and_a_wrong_count_is_an_error() {
        assert_eq!(bound("duckdb", "a = :x", &[], Marker::Dollar).unwrap(), ("a = $1".into(), None));
        let message = |sql, params| bound("duckdb", sql, params, Marker::Dollar).unwrap_err().to_string();
        assert!(message("? + ?", &["1"]).starts_with("placeholder 2 has no value"));
        assert!(message("? + 1", &["1", "2"]).starts_with("no placeholder takes the value 2"));
    }
}
