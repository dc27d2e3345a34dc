//! Statements as applications hand them to their drivers.

use std::collections::HashSet;
use std::fmt::Write;

use planscope_core::Statement;
use planscope_core::run::Param;

use super::code;
use crate::{Error, Result};

/// How a driver's placeholders are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `?`, `$1` or `:name`, as in a workload.
    Sql,
    /// `%s` or `%(name)s` anywhere, even in quotes, and `%%` for a percent sign.
    Percent,
}

/// The statement as a workload would hold it. Like drivers, it ignores a named value that nothing takes.
pub fn from_driver(platform: &str, text: &str, mut params: Vec<Param>, style: Style) -> Result<Statement> {
    if style == Style::Percent {
        return numbered(text, &params);
    }
    let words: HashSet<_> =
        code(platform, text).iter().map(|token| token.text.trim_start_matches(['$', '@'])).collect();
    params.retain(|param| param.name.as_deref().is_none_or(|name| words.contains(name)));
    Ok(Statement { sql: text.to_owned(), params })
}

fn numbered(text: &str, given: &[Param]) -> Result<Statement> {
    let refused = |problem: &str| Error::Statement(problem.to_owned());
    let mut unnamed = given.iter().filter(|param| param.name.is_none());
    let (mut statement, mut rest) = (Statement::default(), text);
    while let Some((before, after)) = rest.split_once('%') {
        statement.sql.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            statement.sql.push('%');
            rest = after;
            continue;
        }
        let named = after.strip_prefix('(').and_then(|after| after.split_once(')'));
        // psycopg also has %b and %t, for binary and text.
        rest = named.map_or(after, |(_, after)| after).strip_prefix(['s', 'b', 't']).ok_or_else(|| {
            refused("a % begins no placeholder. Write %s or %(name)s for a value, and %% for a percent sign")
        })?;
        let param = match named {
            Some((name, _)) => given.iter().find(|param| param.name.as_deref() == Some(name)),
            None => unnamed.next(),
        };
        let shown = &after[..after.len() - rest.len()];
        let param = param.ok_or_else(|| refused(&format!("%{shown} has no value. Give one for every placeholder")))?;
        statement.params.push(Param { name: None, value: param.value.clone() });
        let gap = |beside: bool| if beside { " " } else { "" };
        let (left, right) =
            (gap(before.ends_with(char::is_alphanumeric)), gap(rest.starts_with(char::is_alphanumeric)));
        _ = write!(statement.sql, "{left}${}{right}", statement.params.len());
    }
    statement.sql.push_str(rest);
    match unnamed.next() {
        Some(param) => Err(refused(&format!("no placeholder takes the value {param}. This driver writes one as %s"))),
        None => Ok(statement),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(text: &str, params: &[&str], style: Style) -> Result<String> {
        let params = params.iter().map(|param| param.parse().unwrap()).collect();
        let statement = from_driver("postgresql", text, params, style)?;
        Ok(statement.params.iter().fold(statement.sql, |text, param| format!("{text} | {param}")))
    }

    #[test]
    fn placeholders_are_numbered_and_spare_names_dropped() {
        for (text, params, style, expected) in [
            (
                "a LIKE 'x%%' AND b ? %s LIMIT%s",
                &["k", "2"][..],
                Style::Percent,
                "a LIKE 'x%' AND b ? $1 LIMIT $2 | 'k' | 2",
            ),
            ("%(b)s + %(a)s + %(b)s", &["a=1", "b=2", "c=3"], Style::Percent, "$1 + $2 + $3 | 2 | 1 | 2"),
            (":a + $b + ':c'", &["a=1", "b=2", "c=3"], Style::Sql, ":a + $b + ':c' | a = 1 | b = 2"),
        ] {
            assert_eq!(converted(text, params, style).unwrap(), expected);
        }
    }

    #[test]
    fn a_mismatch_is_named() {
        for (text, params, start) in [
            ("%s, %s", &["1"], "%s has no"),
            ("%(é)s", &["a=1"], "%(é)s has no"),
            ("?", &["1"], "no pl"),
            ("1 %", &["1"], "a %"),
        ] {
            assert!(converted(text, params, Style::Percent).unwrap_err().to_string().starts_with(start), "{text}");
        }
    }
}
