//! Databend's expressions as plain SQL.

use crate::expr::{Kind, Token, conjuncts, split_list};
use crate::read::fill::{rewrite, unbracketed, without_serial};
use crate::read::lists::{arguments_of, separated};

/// A quote inside a value is not escaped. One between two letters cannot be a value's end.
pub fn double_apostrophes(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for part in text.split_inclusive('\'') {
        let follows_apostrophe = written.strip_suffix('\'').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
        if follows_apostrophe && part.starts_with(char::is_alphanumeric) {
            written.push('\'');
        }
        written.push_str(part);
    }
    written
}

/// The conditions in a list, out of the `is_true` and `and_filters` that wrap them.
pub fn conditions(list: &str) -> Vec<String> {
    /// Each level is read again, so very many would take long. What lies deeper stays one condition.
    const MAX_WRAPPERS: usize = 64;
    fn unwrap(term: &str, depth: usize, found: &mut Vec<String>) {
        match ["is_true", "and_filters"].into_iter().find_map(|wrapper| arguments_of(wrapper, term)) {
            Some(terms) if depth < MAX_WRAPPERS => {
                split_list(terms).into_iter().for_each(|term| unwrap(term, depth + 1, found));
            }
            _ => found.extend(conjuncts(term)),
        }
    }
    let mut found = Vec::new();
    items(list).iter().for_each(|item| unwrap(item, 0, &mut found));
    found
}

/// The items of a list, without the numbers of their columns.
pub fn items(list: &str) -> Vec<String> {
    let is_id = |tokens: &[Token]| matches!(tokens, [open, hash, _, close, ..] if (open.text, hash.text, close.text) == ("(", "#", ")"));
    let plain = rewrite(unbracketed(list), |tokens, written| match tokens {
        _ if is_id(tokens) => {
            written.truncate(written.trim_end().len());
            4
        }
        [word, rest @ ..] if word.is_word("AS") && is_id(rest) => 5,
        // A column without a name goes by its number.
        [number, rest @ ..] if is_id(rest) && rest[2].text == number.text => {
            written.push_str("marker");
            5
        }
        [word, ..] if word.kind == Kind::Word && word.text.contains("subquery_") => {
            written.push_str(without_serial(word.text));
            1
        }
        _ => 0,
    });
    separated(&plain)
}
