//! Names and lists among a statement's tokens.

use planscope_core::expr::unquote;

use super::{Kind, Token, tokens};

impl Token<'_> {
    /// SQLite takes a string for a name where only a name can stand.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::QuotedName | Kind::String)
    }

    /// The text without its quotes.
    pub fn name(&self) -> String {
        match self.text.strip_circumfix('\'', '\'') {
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

/// The tokens that a bracket follows, as it does a function's name.
pub fn called<'t, 'a>(code: &'t [Token<'a>]) -> impl Iterator<Item = &'t Token<'a>> {
    code.windows(2).filter(|pair| pair[1].text == "(").map(|pair| &pair[0])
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
