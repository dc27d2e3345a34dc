//! Tokens as slices of the text, by each platform's rules for quotes and comments.

use sqlparser::dialect::{Dialect, GenericDialect, dialect_from_str};
use sqlparser::tokenizer::{Token as Parsed, Tokenizer, Whitespace};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a bare name.
    Word,
    QuotedName,
    String,
    Number,
    LineComment,
    BlockComment,
    /// `$1`, `$name`, or one character of an operator or of punctuation.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it begins, in bytes.
    pub start: usize,
    pub line: usize,
}

/// A quote or comment that is never closed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}. Close the quote or comment that opens there")]
pub struct SyntaxError {
    pub line: usize,
    message: String,
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::Statement(error.to_string())
    }
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind, Kind::LineComment | Kind::BlockComment)
    }

    /// Whether this is one of the keywords in `words`, which spaces separate.
    pub fn is_any(&self, words: &str) -> bool {
        self.kind == Kind::Word && is_among(words, self.text)
    }
}

/// Whether `word`, in any case, is one of `words`, which spaces separate.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The tokens of `sql`, comments included and white space left out.
pub fn tokens<'a>(platform: &str, sql: &'a str) -> Result<Vec<Token<'a>>, SyntaxError> {
    let dialect: Box<dyn Dialect> = match platform {
        // DuckDB's parser is PostgreSQL's, with its E'' strings and nested comments.
        "duckdb" | "motherduck" | "firebolt" => dialect_from_str("postgresql"),
        "mariadb" | "doris" | "singlestore" => dialect_from_str("mysql"),
        "synapse" | "fabric" => dialect_from_str("mssql"),
        "sail" | "spark" => dialect_from_str("databricks"),
        "databend" => dialect_from_str("clickhouse"),
        other => dialect_from_str(other),
    }
    .unwrap_or_else(|| Box::new(GenericDialect));
    let parsed = Tokenizer::new(&*dialect, sql).with_unescape(false).tokenize_with_location();
    let parsed = parsed.map_err(|error| SyntaxError { line: error.location.line as usize, message: error.message })?;

    let mut found = Vec::with_capacity(parsed.len());
    let mut rest = sql.chars();
    let mut at = (1, 1);
    for token in parsed {
        // The tokenizer counts lines and characters, and slices want bytes.
        let (start, line) = (sql.len() - rest.as_str().len(), at.0 as usize);
        while at < (token.span.end.line, token.span.end.column)
            && let Some(character) = rest.next()
        {
            at = if character == '\n' { (at.0 + 1, 1) } else { (at.0, at.1 + 1) };
        }
        let text = &sql[start..sql.len() - rest.as_str().len()];
        let kind = match token.token {
            Parsed::Whitespace(Whitespace::SingleLineComment { .. }) => Kind::LineComment,
            Parsed::Whitespace(Whitespace::MultiLineComment(_)) => Kind::BlockComment,
            Parsed::Whitespace(_) => continue,
            Parsed::Word(word) if word.quote_style.is_some() => Kind::QuotedName,
            Parsed::Word(_) => Kind::Word,
            Parsed::Number(..) => Kind::Number,
            Parsed::Placeholder(_) => Kind::Symbol,
            Parsed::DollarQuotedString(_) | Parsed::CopyData { .. } => Kind::String,
            _ if text.ends_with(['\'', '"']) => Kind::String,
            _ => {
                // PostgreSQL would read the `=?` of `id=?` as one operator.
                found.extend(text.char_indices().map(|(offset, character)| Token {
                    kind: Kind::Symbol,
                    text: &text[offset..offset + character.len_utf8()],
                    start: start + offset,
                    line,
                }));
                continue;
            }
        };
        found.push(Token { kind, text: text.trim_end(), start, line });
    }
    Ok(found)
}
