//! Names and lists among a statement's tokens.

use std::borrow::Cow;

use planscope_core::expr::unquote;

use super::{Kind, Token, tokens};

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

impl Token<'_> {
    /// SQLite takes a string for a name where only a name can stand.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::QuotedName | Kind::String)
    }

    /// The text without its quotes.
    pub fn name(&self) -> String {
        match self.text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')) {
            Some(text) => text.replace("''", "'"),
            None => unquote(self.text).into_owned(),
        }
    }
}

/// The tokens of `sql` without its comments. Empty if a quote is never closed.
pub fn code<'a>(platform: &str, sql: &'a str) -> Vec<Token<'a>> {
    let mut code = tokens(platform, sql).unwrap_or_default();
    code.retain(|token| !token.is_comment());
    code
}

/// `name` in double quotes.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// `name` as people would write it: in quotes only if it has capitals or odd characters, or is reserved.
pub fn identifier(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if is_plain && !RESERVED.split(' ').any(|word| word == name) { name.into() } else { quoted(name).into() }
}

/// What is inside the brackets that `tokens` begin with, and what follows them.
pub fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    tokens.first().filter(|token| token.text == "(")?;
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += nesting(token);
        depth == 0
    })?;
    Some((&tokens[1..close], &tokens[close + 1..]))
}

/// The stretches between the commas that no bracket encloses.
pub fn list_items<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += nesting(token);
        depth == 0 && token.text == ","
    })
}

fn nesting(token: &Token) -> isize {
    isize::from(token.text == "(") - isize::from(token.text == ")")
}
