//! Makes a plan or a run safe to share.

use std::fs;
use std::io::Write;
use std::path::Path;

use planscope_core::expr::{Kind, Token};
use planscope_core::{Run, redact};
use planscope_engines::sql;

use crate::{Error, Result, files};

/// A copy of `run` with stand-ins for its literals and, if `names`, for its names. Runs that are redacted alike and
/// with the same `key` compare as their originals do.
pub fn run(run: &Run, key: &str, names: bool) -> Result<Run> {
    Ok(redact::run(run, redact::Options { key, names, sql_lexer })?)
}

/// This user's key, which is made on first use and never leaves the machine.
pub fn own_key() -> Result<String> {
    let folder = dirs::config_dir();
    let folder =
        folder.ok_or_else(|| Error::usage("there is no home folder to keep a key in. Set PLANSCOPE_REDACT_KEY"))?;
    let path = folder.join("planscope").join("redact.key");
    if !path.exists() {
        // If another process made it meanwhile, its key is as good.
        create_key(&path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) }).map_err(|error| {
            Error::file(&path, format!("it could not be written: {error}. Set PLANSCOPE_REDACT_KEY instead"))
        })?;
    }
    match files::read_text(&path)?.trim() {
        "" => Err(Error::file(&path, "it is empty. Delete it, and a new key is made")),
        key => Ok(key.to_owned()),
    }
}

/// The temporary file is readable by its owner alone, and stays so.
fn create_key(path: &Path) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let random = || getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()));
    writeln!(file, "{:016x}{:016x}", random()?, random()?)?;
    file.as_file().sync_data()?;
    file.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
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
