//! Cuts a script into statements.

use super::{Kind, SyntaxError, Token, tokens};
use crate::{Error, Result};

/// One statement of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Piece<'a> {
    /// Without the comments around it and its semicolon. Empty for the comments at a script's end.
    pub sql: &'a str,
    pub line: usize,
    /// The `--` comments above it, inside it, and after it on its last line.
    pub comments: Vec<Comment<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment<'a> {
    /// Without its dashes.
    pub text: &'a str,
    pub line: usize,
}

impl Piece<'_> {
    /// A line for psql or the sqlite3 shell, such as `\timing` or `.mode box`.
    pub fn is_client_command(&self) -> bool {
        self.sql.starts_with(['\\', '.'])
    }
}

impl<'a> Comment<'a> {
    fn of(token: &Token<'a>) -> Self {
        Self { text: token.text.trim_start_matches('-').trim(), line: token.line }
    }

    /// The value of a `key: value` comment.
    pub fn value_of(&self, key: &str) -> Option<&'a str> {
        let (found, value) = self.text.split_once(':')?;
        found.trim_end().eq_ignore_ascii_case(key).then(|| value.trim())
    }
}

/// The statements of `script`. Each ends at a semicolon, or at the `-- name:` line of the next.
pub fn split<'a>(platform: &str, script: &'a str) -> Result<Vec<Piece<'a>>, SyntaxError> {
    let tokens = tokens(platform, script)?;
    let mut rest = tokens.as_slice();
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let taken;
        (taken, rest) = rest.split_at(statement_length(rest, script));
        let is_code = |token: &&Token| !token.is_comment() && token.text != ";";
        let comments: Vec<_> = taken.iter().filter(|token| token.kind == Kind::LineComment).map(Comment::of).collect();
        // An optimizer hint before the statement is part of it.
        let first = taken.iter().find(|token| is_code(token) || token.text.starts_with("/*+"));
        match first.zip(taken.iter().rfind(is_code)) {
            Some((first, last)) => {
                pieces.push(Piece { sql: &script[first.start..last.end()], line: first.line, comments })
            }
            None if comments.is_empty() => {}
            None => pieces.push(Piece { sql: "", line: comments[0].line, comments }),
        }
    }
    Ok(pieces)
}

/// How many of `tokens` belong to the first statement; at least one.
fn statement_length(tokens: &[Token], script: &str) -> usize {
    let Some(begin) = tokens.iter().position(|token| !token.is_comment()) else { return tokens.len() };
    let first = tokens[begin];
    if matches!(first.text, "\\" | ".") {
        return tokens.iter().position(|token| token.line > first.line).unwrap_or(tokens.len());
    }
    // Only a definition holds semicolons of its own, so elsewhere a stray bracket cannot swallow the next statement.
    let defines = first.is_any("CREATE");
    let (mut brackets, mut has_body, mut in_body, mut previous) = (0, false, false, first);
    for (at, token) in tokens.iter().enumerate().skip(begin) {
        if token.is_comment() {
            let starts_line = script[..token.start].trim_end_matches([' ', '\t']).ends_with('\n');
            let at_margin = starts_line && (brackets == 0 || script[..token.start].ends_with('\n'));
            if at_margin && !in_body && Comment::of(token).value_of("name").is_some() {
                return at;
            }
            continue;
        }
        match token.text {
            "(" => brackets += 1,
            ")" => brackets -= 1,
            ";" if !(in_body || defines && brackets > 0) => {
                let trails = |next: &Token| next.kind == Kind::LineComment && next.line == token.line;
                return at + 1 + usize::from(tokens.get(at + 1).is_some_and(trails));
            }
            _ if token.is_any("TRIGGER FUNCTION PROCEDURE") => has_body = defines,
            _ if token.is_any("BEGIN") && brackets == 0 => in_body = has_body,
            _ if token.is_any("END") && (previous.text == ";" || previous.is_any("ATOMIC")) => in_body = false,
            _ => {}
        }
        previous = *token;
    }
    tokens.len()
}

/// The one statement in `sql`, without the comments around it and its semicolon.
pub fn single<'a>(platform: &str, sql: &'a str) -> Result<&'a str> {
    // An engine written in C would stop reading there, and run what came before.
    if sql.contains('\0') {
        return Err(Error::Statement("the statement holds a NUL character. Remove it".into()));
    }
    let mut statements = split(platform, sql)?.into_iter().map(|piece| piece.sql).filter(|sql| !sql.is_empty());
    match (statements.next(), statements.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(Error::Refused("there is no statement here. Give one".into())),
        _ => Err(Error::Refused("there are several statements here. Give one, or put them in a workload".into())),
    }
}

/// The statement that an EXPLAIN is about, or `sql` itself if it is no EXPLAIN.
pub fn without_explain<'a>(platform: &str, sql: &'a str) -> &'a str {
    const STARTS: &str = "SELECT WITH VALUES TABLE FROM INSERT UPDATE DELETE MERGE REPLACE CREATE EXECUTE DECLARE \
                          REFRESH PIVOT UNPIVOT COPY DROP ALTER";
    if !sql.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("EXPLAIN")) {
        return sql;
    }
    let tokens = tokens(platform, sql).unwrap_or_default();
    let Some(keyword) = tokens.iter().position(|token| token.is_any(STARTS)) else { return sql };
    let opening = tokens[..keyword].iter().rev().take_while(|token| token.text == "(" || token.is_comment()).count();
    &sql[tokens[keyword - opening].start..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statements<'a>(platform: &str, script: &'a str) -> Vec<&'a str> {
        split(platform, script).unwrap().into_iter().map(|piece| piece.sql).collect()
    }

    #[test]
    fn semicolons_inside_quotes_comments_and_bodies_end_nothing() {
        for (platform, first) in [
            ("postgresql", r"SELECT 'a;b', E'it\'s; fine', $x$ ; $$ $x$, 'é\' /* ; /* ; */ ; */ FROM t"),
            ("duckdb", r#"SELECT E'\';', $$;$$ AS ";""#),
            ("sqlite", "SELECT [a;b], `c;` /* /* ; */ -- ;\r\n FROM t"),
            ("sqlite", "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; DELETE FROM b; END"),
            ("postgresql", "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END"),
            ("postgresql", "CREATE RULE r AS ON INSERT TO a DO (SELECT 1; SELECT 2)"),
            ("postgresql", "/*+ SeqScan(t) */ SELECT (1"),
            ("postgresql", "BEGIN"),
        ] {
            assert_eq!(statements(platform, &format!("{first};;\nSELECT 2")), [first, "SELECT 2"]);
        }
    }

    #[test]
    fn comments_stay_with_their_statement() {
        let script =
            "-- name: a\nSELECT 1; -- param: 1\n\\timing on\n-- name: b\nSELECT 2\n-- name: c\nSELECT 3;\n-- bye";
        let pieces = split("postgresql", script).unwrap();
        let seen: Vec<_> = pieces.iter().map(|piece| (piece.sql, piece.line, piece.comments.len())).collect();
        assert_eq!(
            seen,
            [("SELECT 1", 2, 2), ("\\timing on", 3, 0), ("SELECT 2", 5, 1), ("SELECT 3", 7, 1), ("", 8, 1)]
        );
    }

    #[test]
    fn an_open_quote_is_an_error_with_its_line() {
        assert_eq!(split("sqlite", "SELECT 1;\nSELECT 'a;\n").unwrap_err().line, 2);
    }

    #[test]
    fn explain_is_taken_off_with_its_options() {
        for prefix in ["", "explain ", "EXPLAIN ANALYZE ", "EXPLAIN (ANALYZE, FORMAT JSON)\n", "EXPLAIN QUERY PLAN "] {
            for sql in ["SELECT 1", "(SELECT 1) UNION SELECT 2"] {
                assert_eq!(without_explain("postgresql", &format!("{prefix}{sql}")), sql);
            }
        }
    }
}
