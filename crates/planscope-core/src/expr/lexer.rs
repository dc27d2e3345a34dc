//! Cuts an expression into tokens. It never fails: what it does not know is a symbol.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a bare name.
    Word,
    /// A name in double quotes or backticks.
    QuotedName,
    /// A value in single quotes.
    String,
    Number,
    /// `(`, `[` or `{`.
    Open,
    /// `)`, `]` or `}`.
    Close,
    /// An operator or a punctuation mark.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where the token begins in the expression, in bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(word)
    }
}

/// The tokens of `text`, without the white space between them.
pub fn lex(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = skip(bytes, at, |byte| byte.is_ascii_whitespace());
        let (kind, end) = match *bytes.get(start)? {
            b'\'' => (Kind::String, closing_quote(bytes, start)),
            b'"' | b'`' => (Kind::QuotedName, closing_quote(bytes, start)),
            b'(' | b'[' | b'{' => (Kind::Open, start + 1),
            b')' | b']' | b'}' => (Kind::Close, start + 1),
            b'0'..=b'9' => (Kind::Number, number_end(bytes, start)),
            b':' => (Kind::Symbol, skip(bytes, start, |byte| byte == b':')),
            byte if in_word(byte) => (Kind::Word, skip(bytes, start, in_word)),
            byte if in_comparison(byte) => (Kind::Symbol, skip(bytes, start, in_comparison)),
            _ => (Kind::Symbol, start + 1),
        };
        at = end;
        Some(Token { kind, text: &text[start..end], start })
    })
}

fn in_word(byte: u8) -> bool {
    // A table, because this is asked of nearly every byte.
    const IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(byte)]
}

fn in_comparison(byte: u8) -> bool {
    matches!(byte, b'<' | b'>' | b'=' | b'!' | b'~' | b'|' | b'&')
}

#[inline]
fn skip(bytes: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| wanted(byte)).count()
}

/// A doubled quote stands for itself. An unclosed one runs to the end, as in a value that the engine cut short.
fn closing_quote(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let mut at = start + 1;
    while let Some(found) = memchr::memchr(quote, &bytes[at..]) {
        at += found + 1;
        if bytes.get(at) != Some(&quote) {
            return at;
        }
        at += 1;
    }
    bytes.len()
}

/// Takes in a fraction, an exponent, and a suffix such as the `L` of `10L`.
fn number_end(bytes: &[u8], start: usize) -> usize {
    let mut at = skip(bytes, start, in_word);
    let digit_follows = |at: usize| bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
    if bytes.get(at) == Some(&b'.') && digit_follows(at) {
        at = skip(bytes, at + 1, in_word);
    }
    if matches!(bytes[at - 1], b'e' | b'E') && matches!(bytes.get(at), Some(b'+' | b'-')) && digit_follows(at) {
        at = skip(bytes, at + 1, in_word);
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_names_values_and_operators() {
        let texts: Vec<_> = lex("(t1.\"a b\" >= 1.5e-3) OR é <> 'it''s'::text").map(|token| token.text).collect();
        assert_eq!(texts, ["(", "t1", ".", "\"a b\"", ">=", "1.5e-3", ")", "OR", "é", "<>", "'it''s'", "::", "text"]);
    }
}
