//! Puts quotes around the strings and dates that Spark and DataFusion print bare.
//!
//! Both mark their columns, so an operand that is no column, call or number is a value, and it runs to the next operator.

use std::collections::HashMap;

use crate::expr::lex;

/// What stands between two operands. A value may be any of these words, so each counts only with its spaces.
#[rustfmt::skip]
const INFIXES: &[&str] = &[
    " = ", " != ", " <> ", " <=> ", " < ", " <= ", " > ", " >= ", " + ", " - ", " * ", " / ", " % ", " || ",
    " ~ ", " ~* ", " !~ ", " !~* ", " AND ", " OR ", " && ", " LIKE ", " NOT LIKE ", " ILIKE ", " NOT ILIKE ", " RLIKE ",
    " WHEN ", " THEN ", " ELSE ", " else ", " IS DISTINCT FROM ", " IS NOT DISTINCT FROM ", " INSET ",
];
const PREFIXES: &[&str] = &["NOT ", "CASE ", "WHEN ", "WHERE ", "DISTINCT ", "distinct ", "merge ", "if ", " "];
const SUFFIXES: &[&str] = &["IS NULL", "IS NOT NULL", "END", "ASC", "DESC", "AS", "as", "IN", "NOT IN"];

/// `text` with its values quoted. `is_column` tells a column's name, and `mark` comes before a column's number.
pub fn quote_values(text: &str, mark: char, is_column: impl Fn(&str) -> bool) -> String {
    let names = bracketed_names(text, mark);
    let mut quoted = String::with_capacity(text.len() + 8);
    // For each open bracket, whether commas separate what is in it.
    let mut lists: Vec<bool> = Vec::new();
    let (mut at, mut wants_operand) = (0, true);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let infix = infix(rest);
        let mut length = first.len_utf8();
        if let Some(&end) = (first == '(').then(|| names.get(&at)).flatten() {
            (length, wants_operand) = (end - at, false);
        } else if matches!(first, '(' | '[') {
            lists.push(first == '[' || !wants_operand);
            wants_operand = !rest[1..].starts_with([')', ']']);
        } else if !wants_operand {
            match first {
                ')' | ']' => drop(lists.pop()),
                ',' => wants_operand = true,
                _ if rest.starts_with(" AS ") || rest.starts_with(" as ") => length = name_length(rest),
                _ => (length, wants_operand) = infix.map_or((length, false), |infix| (infix.len(), true)),
            }
        } else if let Some(prefix) = PREFIXES.iter().find(|prefix| infix.is_none() && rest.starts_with(**prefix)) {
            length = prefix.len();
        } else {
            let (operand, is_call) = operand(rest, lists.last() == Some(&true), &is_column);
            (length, wants_operand) = (operand.len(), false);
            // DataFusion marks a computed column such as `t.a + 1` only at its end.
            let is_term = || {
                operand.contains('.')
                    && [" + ", " - ", " * ", " / "].iter().any(|sign| rest[length..].starts_with(sign))
            };
            if !is_call && !is_term() && !is_column(operand) && !is_spelled_out(operand) {
                quoted.extend(["'", &operand.replace('\'', "''"), "'"]);
                at += length;
                continue;
            }
        }
        quoted.push_str(&rest[..length]);
        at += length;
    }
    if wants_operand && text.ends_with(' ') {
        quoted.push_str("''");
    }
    quoted
}

fn infix(text: &str) -> Option<&'static str> {
    let [b' ', first, ..] = text.as_bytes() else { return None };
    INFIXES.iter().copied().find(|infix| infix.as_bytes()[1] == *first && text.starts_with(infix))
}

/// Where each bracket opens that is part of a column's name, as in `sum(x)#12`, and where it has closed.
fn bracketed_names(text: &str, mark: char) -> HashMap<usize, usize> {
    let (mut names, mut open) = (HashMap::new(), Vec::new());
    for (at, bracket) in text.match_indices(['(', ')']) {
        if bracket == "(" {
            open.push(at);
        } else if let Some(start) = open.pop().filter(|_| text[at + 1..].starts_with(mark)) {
            names.insert(start, at + 1);
        }
    }
    names
}

/// An alias or a type runs to the end of its item.
fn name_length(text: &str) -> usize {
    let mut depth = 0;
    let ends = |c| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth < 0 || depth == 0 && c == ','
    };
    text.find(ends).unwrap_or(text.len())
}

/// The operand that `text` begins with, and whether it is a function's name.
fn operand<'a>(text: &'a str, in_list: bool, is_column: &impl Fn(&str) -> bool) -> (&'a str, bool) {
    if let Some(string) = text.starts_with('\'').then(|| lex(text).next()).flatten() {
        return (string.text, false);
    }
    let (mut depth, mut is_word) = (0, true);
    for (at, c) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        match c {
            '(' | '[' if is_word => return (before, true),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ')' | ']' => return (before, false),
            ',' if depth == 0 && (in_list || is_word && is_column(before)) => return (before, false),
            ' ' if depth == 0 && (infix(rest).is_some() || starts_suffix(&rest[1..])) => return (before, false),
            _ => {}
        }
        is_word &= c.is_alphanumeric() || matches!(c, '_' | '$' | '.' | '#' | '@');
    }
    (text, false)
}

fn starts_suffix(text: &str) -> bool {
    SUFFIXES.iter().any(|&suffix| {
        text.strip_prefix(suffix).is_some_and(|after| match suffix {
            "IN" | "NOT IN" => after.starts_with(" ("),
            _ => after.is_empty() || after.starts_with([' ', ',', ')', ']']),
        })
    })
}

/// Whether the lexer already reads `operand` as what it is.
fn is_spelled_out(operand: &str) -> bool {
    let digits = operand.strip_prefix('-').unwrap_or(operand);
    digits.starts_with(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok()
        || matches!(operand, "null" | "NULL" | "true" | "false" | "*" | "RowFrame" | "RangeFrame")
        || operand.starts_with('\'')
        || operand.starts_with("INTERVAL '")
        || ["CURRENT ROW", " PRECEDING", " FOLLOWING"].iter().any(|bound| operand.contains(bound))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_quoted_and_nothing_else() {
        for (bare, expected) in [
            ("((a#1 = AIR REG) AND (b#2 >= 1995-03-15))", "((a#1 = 'AIR REG') AND (b#2 >= '1995-03-15'))"),
            (
                "state#1 IN (IN,OR,it's) OR Contains(n#2, green)",
                "state#1 IN ('IN','OR','it''s') OR Contains(n#2, 'green')",
            ),
            (
                "a#1 = DELIVER IN PERSON AND b#2 = x, (y) AND c#3 < -1.5",
                "a#1 = 'DELIVER IN PERSON' AND b#2 = 'x, (y)' AND c#3 < -1.5",
            ),
            (
                "[CASE WHEN (a#1 = B) THEN null ELSE C END AS d#2, e#3 ASC]",
                "[CASE WHEN (a#1 = 'B') THEN null ELSE 'C' END AS d#2, e#3 ASC]",
            ),
            ("cast(sum((a * b))#7 as decimal(19,6)) > rand()", "cast(sum((a * b))#7 as decimal(19,6)) > rand()"),
            ("NOT (a#1 = ) AND b#2 != ", "NOT (a#1 = '') AND b#2 != ''"),
        ] {
            assert_eq!(quote_values(bare, '#', |name| name.contains('#')), expected);
        }
    }
}
