//! Makes a plan or a run safe to share.

mod key;

use planscope_core::expr::{Kind, Token};
use planscope_core::{Run, redact};
use planscope_engines::sql;

pub use key::own_key;

use crate::Result;

/// A copy of `run` with stand-ins for its literals and, if `names`, for its names. Runs that are redacted alike and
/// with the same `key` compare as their originals do.
pub fn run(run: &Run, key: &str, names: bool) -> Result<Run> {
    Ok(redact::run(run, redact::Options { key, names, sql_lexer })?)
}

fn sql_lexer<'a>(platform: &str, text: &'a str) -> Option<Vec<Token<'a>>> {
    let convert = |token: sql::Token<'a>| {
        let kind = match token.kind {
            sql::Kind::LineComment | sql::Kind::BlockComment => return None,
            sql::Kind::Word => Kind::Word,
            sql::Kind::QuotedName => Kind::QuotedName,
            sql::Kind::String => Kind::String,
            sql::Kind::Number => Kind::Number,
            sql::Kind::Symbol if token.text.starts_with('$') => Kind::Word,
            sql::Kind::Symbol => Kind::Symbol,
        };
        Some(Token { kind, text: token.text, start: token.start })
    };
    // A token that the tokenizer splits into single letters or digits, such as `0x1F`, is a value that it does not know.
    let tokens = sql::tokens(platform, text).ok()?.into_iter().filter_map(convert);
    let mut joined: Vec<Token> = Vec::new();
    for token in tokens {
        let is_stray = |token: &Token| token.kind == Kind::Symbol && token.text.chars().all(char::is_alphanumeric);
        match joined.last_mut() {
            Some(last) if is_stray(&token) && last.kind == Kind::Number && last.end() == token.start => {
                last.text = &text[last.start..token.end()];
            }
            _ => joined.push(if is_stray(&token) { Token { kind: Kind::Number, ..token } } else { token }),
        }
    }
    Some(joined)
}
