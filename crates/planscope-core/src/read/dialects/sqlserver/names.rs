//! Transact-SQL's names, without their brackets and whatever in them is generated.

use crate::expr::{Kind, Token, unquote};

/// The optimizer numbers the values that it makes from 1000, as in `Expr1004`.
const SERIAL_DIGITS: usize = 4;

/// A table's name, without the padding and number that make a temporary table's unique.
pub fn table_name(bracketed: &str) -> String {
    let name = unquote(bracketed);
    name.split_once("_____").filter(|_| name.starts_with('#')).map_or(&*name, |(stem, _)| stem).to_owned()
}

/// A column's name, without the number that the optimizer gave it.
pub fn lasting_name(name: &str) -> String {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_generated = name.len() - stem.len() >= SERIAL_DIGITS && !name.starts_with('@');
    bare(&quoted(if is_generated { stem } else { name })).to_owned()
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name without its double quotes, if it can do without.
pub fn bare(quoted: &str) -> &str {
    let name = quoted.trim_matches('"');
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '@'));
    if is_word { name } else { quoted }
}

/// How many tokens make up the dotted run of quoted names that `tokens` begins with.
pub fn dotted_length(tokens: &[Token]) -> usize {
    let is_name = |token: &Token| token.kind == Kind::QuotedName;
    match tokens {
        [first, rest @ ..] if is_name(first) => {
            1 + 2 * rest.as_chunks().0.iter().take_while(|[dot, name]| dot.text == "." && is_name(name)).count()
        }
        _ => 0,
    }
}

/// `text` as the lexer reads it: `"name"` for `[name]`, and `'value'` for `N'value'`.
pub fn with_double_quotes(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    let (mut in_value, mut in_name) = (false, false);
    while let Some(character) = characters.next() {
        match character {
            '\'' if !in_name => {
                in_value = !in_value;
                if in_value && written.strip_suffix('N').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric)) {
                    written.pop();
                }
                written.push('\'');
            }
            ']' if in_name && characters.next_if_eq(&']').is_some() => written.push(']'),
            '"' if in_name => written.push_str("\"\""),
            '[' | ']' if !in_value && in_name == (character == ']') => {
                in_name = !in_name;
                written.push('"');
            }
            other => written.push(other),
        }
    }
    written
}

/// An unnamed key gets a name that ends in random digits, such as `PK__Orders__3214EC07A1B2C3D4`.
pub fn index_name(name: String) -> String {
    let is_random = |(stem, end): &(&str, &str)| {
        (stem.starts_with("PK__") || stem.starts_with("UQ__")) && end.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    name.rsplit_once("__").filter(is_random).map_or(&*name, |(stem, _)| stem).to_owned()
}
