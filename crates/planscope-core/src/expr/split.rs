//! Takes expressions apart without looking inside quotes or brackets.

use std::borrow::Cow;

use super::{Kind, Token, lex};

/// The items of a comma-separated list.
pub fn split_list(text: &str) -> Vec<&str> {
    split_where(text, |token| token.text == ",")
}

/// The conditions that AND joins, however they are bracketed, in order and each without its outer brackets.
pub fn conjuncts(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut pending = vec![text];
    while let Some(text) = pending.pop() {
        let text = unwrap_parens(text);
        let (mut has_or, mut in_between, mut open_cases) = (false, false, 0);
        let parts = split_where(text, |token| {
            open_cases += i32::from(token.is_word("CASE")) - i32::from(open_cases > 0 && token.is_word("END"));
            if open_cases > 0 {
                return false;
            }
            has_or |= token.is_word("OR");
            in_between |= token.is_word("BETWEEN");
            token.is_word("AND") && !std::mem::take(&mut in_between)
        });
        if parts.len() > 1 && !has_or {
            pending.extend(parts.into_iter().rev());
        } else if !text.is_empty() {
            found.push(text.to_owned());
        }
    }
    found
}

/// `text` without the round brackets that enclose all of it.
pub fn unwrap_parens(text: &str) -> &str {
    let mut text = text.trim();
    while text.starts_with('(')
        && text.ends_with(')')
        && let Some((inside, "")) = enclosed(text)
    {
        text = inside.trim();
    }
    text
}

/// What stands between the first opening bracket and its partner, and what follows that.
pub fn enclosed(text: &str) -> Option<(&str, &str)> {
    let mut tokens = lex(text);
    let open = tokens.find(|token| token.kind == Kind::Open)?;
    let mut depth = 1;
    let close = tokens.find(|token| {
        depth += nesting(token);
        depth == 0
    })?;
    Some((&text[open.end()..close.start], &text[close.end()..]))
}

/// A name without its double quotes, backticks or square brackets.
pub fn unquote(name: &str) -> Cow<'_, str> {
    for (open, close, doubled) in [("\"", "\"", "\"\""), ("`", "`", "``"), ("[", "]", "]]")] {
        if let Some(inner) = name.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) {
            return if inner.contains(doubled) { inner.replace(doubled, close).into() } else { inner.into() };
        }
    }
    name.into()
}

/// The tokens outside all brackets, and the brackets that close there.
pub fn top_level(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut depth = 0;
    lex(text).filter(move |token| {
        depth += nesting(token);
        depth <= 0
    })
}

fn nesting(token: &Token) -> isize {
    isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close)
}

/// Splits at the tokens outside all brackets for which `is_separator` holds.
fn split_where(text: &str, mut is_separator: impl FnMut(&Token) -> bool) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for token in lex(text) {
        depth += nesting(&token);
        if depth <= 0 && is_separator(&token) {
            parts.push(text[start..token.start].trim());
            start = token.end();
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_split_only_where_and_joins_them() {
        assert_eq!(conjuncts("(((a = 1) AND (b = 'x AND y')) AND (c OR d))"), ["a = 1", "b = 'x AND y'", "c OR d"]);
        assert_eq!(conjuncts("a BETWEEN 1 AND 2 and b"), ["a BETWEEN 1 AND 2", "b"]);
        assert_eq!(conjuncts("a AND b OR c"), ["a AND b OR c"]);
        assert_eq!(
            conjuncts("CASE WHEN a AND b THEN c END AND (d) = (e)"),
            ["CASE WHEN a AND b THEN c END", "(d) = (e)"]
        );
    }

    #[test]
    fn lists_split_outside_brackets_and_quotes() {
        assert_eq!(split_list("f(a, b), [c, d], 'e, f'"), ["f(a, b)", "[c, d]", "'e, f'"]);
        assert_eq!(enclosed("Sort[a, (b)] rest"), Some(("a, (b)", " rest")));
        assert_eq!(unquote("\"a \"\"b\"\"\""), "a \"b\"");
    }
}
