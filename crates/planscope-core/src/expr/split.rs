//! Takes expressions apart without looking inside quotes or brackets.

use std::borrow::Cow;

use super::{Kind, Token, lex};

/// The items of a comma-separated list.
pub fn split_list(text: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for comma in top_level(text).filter(|token| token.text == ",") {
        parts.push(text[start..comma.start].trim());
        start = comma.end();
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// The conditions that AND joins, however they are bracketed, in order and each without its outer brackets.
pub fn conjuncts(text: &str) -> Vec<String> {
    let is_and = |at: usize| text.get(at..at + 3).is_some_and(|letters| letters.eq_ignore_ascii_case("AND"));
    if !memchr::memchr2_iter(b'A', b'a', text.as_bytes()).any(is_and) {
        return Some(unwrap_parens(text)).filter(|text| !text.is_empty()).map(str::to_owned).into_iter().collect();
    }
    let tokens: Vec<_> = lex(text).collect();
    let ends = group_ends(&tokens);
    let mut found = Vec::new();
    let mut pending = vec![(0, tokens.len())];
    while let Some((mut start, mut end)) = pending.pop() {
        while start < end && ends[start] == end && (tokens[start].text, tokens[end - 1].text) == ("(", ")") {
            (start, end) = (start + 1, end - 1);
        }
        let (mut parts, mut from) = (Vec::new(), start);
        let (mut has_or, mut in_between, mut open_cases) = (false, false, 0);
        let before_end = |at: usize| (at < end).then_some(at);
        for at in std::iter::successors(before_end(start), |&at| before_end(ends[at])) {
            let token = &tokens[at];
            open_cases += i32::from(token.is_word("CASE")) - i32::from(open_cases > 0 && token.is_word("END"));
            if open_cases == 0 {
                has_or |= token.is_word("OR");
                in_between |= token.is_word("BETWEEN");
                if token.is_word("AND") && !std::mem::take(&mut in_between) {
                    parts.push((from, at));
                    from = at + 1;
                }
            }
        }
        parts.push((from, end));
        parts.retain(|(start, end)| start < end);
        if parts.len() > 1 && !has_or {
            pending.extend(parts.into_iter().rev());
        } else if start < end {
            found.push(text[tokens[start].start..tokens[end - 1].end()].to_owned());
        }
    }
    found
}

/// For each token, where the next one outside its brackets stands, so that no group is read twice.
fn group_ends(tokens: &[Token]) -> Vec<usize> {
    let (mut ends, mut open) = (Vec::with_capacity(tokens.len()), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        ends.push(if token.kind == Kind::Open { usize::MAX } else { at + 1 });
        match token.kind {
            Kind::Open => open.push(at),
            Kind::Close => open.pop().into_iter().for_each(|partner| ends[partner] = at + 1),
            _ => {}
        }
    }
    ends
}

/// `text` without the round brackets that enclose all of it.
pub fn unwrap_parens(text: &str) -> &str {
    let text = text.trim();
    if !text.starts_with('(') || !text.ends_with(')') {
        return text;
    }
    let inside = &text[1..text.len() - 1];
    if !inside.bytes().any(|byte| matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'\'' | b'"' | b'`')) {
        return inside.trim();
    }
    let opening = lex(text).take_while(|token| token.text == "(").count();
    // Those enclose everything that stay open until only closing brackets follow.
    let (mut depth, mut enclosing) = (opening as isize, opening as isize);
    for token in lex(text).skip(opening) {
        let before = depth;
        depth += nesting(&token);
        if token.text != ")" {
            enclosing = enclosing.min(before).min(depth);
        }
    }
    (0..if depth == 0 { enclosing } else { 0 }).fold(text, |text, _| text[1..text.len() - 1].trim())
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
    let (close, doubled) = match name.as_bytes() {
        [b'"', .., b'"'] => ("\"", "\"\""),
        [b'`', .., b'`'] => ("`", "``"),
        [b'[', .., b']'] => ("]", "]]"),
        _ => return name.into(),
    };
    let inner = &name[1..name.len() - 1];
    if inner.contains(doubled) { inner.replace(doubled, close).into() } else { inner.into() }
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
    fn only_brackets_around_the_whole_are_unwrapped() {
        for (text, bare) in [("( (a) )", "a"), ("((a) + (b))", "(a) + (b)"), ("(f(a))", "f(a)"), ("(())", "")] {
            assert_eq!(unwrap_parens(text), bare);
        }
        for text in ["(a)(b)", "((a)", "(a))", "(')", "(a]+[b)"] {
            assert_eq!(unwrap_parens(text), text);
        }
    }

    #[test]
    fn lists_split_outside_brackets_and_quotes() {
        assert_eq!(split_list("f(a, b), [c, d], 'e, f'"), ["f(a, b)", "[c, d]", "'e, f'"]);
        assert_eq!(enclosed("Sort[a, (b)] rest"), Some(("a, (b)", " rest")));
        assert_eq!(unquote("\"a \"\"b\"\"\""), "a \"b\"");
    }
}
