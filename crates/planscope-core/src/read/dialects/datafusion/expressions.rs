//! DataFusion's expressions as plain SQL.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::expr::{Kind, Token, conjuncts, enclosed, split_list, top_level, unwrap_parens};
use crate::read::bare::quote_values;
use crate::read::fill::{rewrite, unbracketed};
use crate::read::inline::inline;

/// The names met so far in a plan.
#[derive(Default)]
pub struct Names {
    /// What the generated ones stand for: Sail's `#12`, and `__common_expr_1`.
    meanings: HashMap<String, String>,
    qualifiers: HashSet<String>,
}

impl Names {
    pub fn only_qualifier(self) -> Option<String> {
        (self.qualifiers.len() == 1).then(|| self.qualifiers.into_iter().next()).flatten()
    }

    pub fn conditions(&mut self, text: &str) -> Vec<String> {
        let mut conditions = conjuncts(&self.clean(&quoted(text)));
        conditions.retain(|condition| condition != "true");
        conditions
    }

    /// The items of a list, without their aliases.
    pub fn list(&mut self, text: &str) -> Vec<String> {
        let quoted = quoted(&format!("[{}]", unbracketed(unbracketed(text))));
        let mut items = Vec::new();
        for item in split_list(unbracketed(&quoted)) {
            let (expression, alias) = split_alias(item);
            let expression = self.clean(expression);
            if alias.starts_with('#') || alias.starts_with("__common_expr_") {
                self.meanings.insert(alias.to_owned(), expression.clone());
            }
            items.push(expression);
        }
        items
    }

    /// Takes out positions, qualifiers and generated names.
    fn clean(&mut self, text: &str) -> String {
        let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
        let generated = |name: &Token, used: usize, tokens: &[Token], written: &mut String| {
            let meaning = self.meanings.get(&text[tokens[0].start..name.end()]);
            let next = tokens.get(used).filter(|next| next.text != "@").or(tokens.get(used + 2));
            if !meaning.is_some_and(|meaning| inline(meaning, written, next)) {
                written.push('#');
            }
            used
        };
        rewrite(text, |tokens, written| match tokens {
            [at, position, ..] if at.text == "@" && position.kind == Kind::Number => 2,
            [table, dot, name, ..] if is_name(table) && dot.text == "." && (is_name(name) || name.text == "#") => {
                self.qualifiers.insert(table.text.to_owned());
                2
            }
            [hash, number, ..] if hash.text == "#" && number.kind == Kind::Number => {
                generated(number, 2, tokens, written)
            }
            [name, ..] if name.text.starts_with("__common_expr_") => generated(name, 1, tokens, written),
            _ => 0,
        })
    }
}

/// The two sides of each key in `(a, b), (c, d)` as one equality. The `tree` format has the equalities already.
pub fn equality(pair: &str) -> String {
    split_list(unwrap_parens(pair)).join(" = ")
}

/// An expression, and the last of the aliases that follow it.
fn split_alias(item: &str) -> (&str, &str) {
    let mut aliases = top_level(item).filter(|token| token.is_word("AS"));
    let Some(first) = aliases.next() else { return (item, "") };
    (item[..first.start].trim_end(), item[aliases.last().unwrap_or(first).end()..].trim_start())
}

/// `text` with its values in quotes, and without what is known only at run time.
fn quoted(text: &str) -> String {
    let mut text = Cow::from(text);
    for (start, end, replacement) in [
        ("DynamicFilter", " ]", "true"),
        ("scalar_subquery(", ")", "scalar_subquery()"),
        ("(scalar subquery)", "", "scalar_subquery()"),
        (" IN (SET) ", "", " IN "),
    ] {
        if text.contains(start) {
            text = replace_spans(&text, start, end, replacement).into();
        }
    }
    let text = untyped(&text);
    // Logical plans, aggregate calls and the `tree` format print columns without positions, as do windows' names.
    let has_position =
        |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('@') && !name.ends_with('@');
    let has_positions = text.split([' ', ',', ')', ']']).any(has_position) && !text.contains(" BETWEEN ");
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '#' | '"');
    let looks_like_column =
        |name: &str| name.starts_with(|c: char| c.is_lowercase() || "_#\"".contains(c)) && name.chars().all(in_name);
    quote_values(&text, '@', |name| has_position(name) || !has_positions && looks_like_column(name))
}

fn replace_spans(text: &str, start: &str, end: &str, replacement: &str) -> String {
    let mut parts = text.split(start);
    let mut replaced = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        replaced.extend([replacement, part.split_once(end).map_or("", |(_, after)| after)]);
    }
    replaced
}

/// Rewrites a logical plan's `Int64(1)`, `Decimal128(0.05,15,2)` and `Utf8("a")` as `1`, `0.05` and `'a'`.
fn untyped(text: &str) -> String {
    const TYPES: [&str; 10] =
        ["Int", "UInt", "Float", "Decimal", "Boolean", "Utf8", "LargeUtf8", "Date", "Timestamp", "Interval"];
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('(') {
        let lead = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
        let is_value = TYPES.iter().any(|name| before[lead.len()..].starts_with(name)) && !lead.ends_with(" AS ");
        if !is_value {
            plain.extend([before, "("]);
            rest = after;
            continue;
        }
        // In a column's name, a qualifier may stand before a value.
        plain.push_str(
            lead.strip_suffix('.')
                .map_or(lead, |lead| lead.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')),
        );
        let value;
        if let Some(string) = after.strip_prefix('"') {
            (value, rest) = string.split_once("\")").unwrap_or((string, ""));
            plain.extend(["'", &value.replace('\'', "''"), "'"]);
        } else {
            let arguments;
            (arguments, rest) = enclosed(&rest[before.len()..]).unwrap_or((after, ""));
            value = arguments.split(',').next().unwrap_or_default();
            plain.push_str(value.trim_start_matches("Some(").trim_end_matches(')'));
        }
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logical_and_physical_conditions_read_alike() {
        let expected = ["a = 'AIR REG'", "d < '1995-03-15'", "CAST(q AS Decimal128(19, 6)) > 0.05"];
        for text in [
            "a@1 = AIR REG AND d@2 < 1995-03-15 AND CAST(q@3 AS Decimal128(19, 6)) > 0.05 AND DynamicFilter [ a@1 < 9 ]",
            r#"t.a = Utf8View("AIR REG") AND t.d < Date32("1995-03-15") AND CAST(t.q AS Decimal128(19, 6)) > Decimal128(0.05,15,2)"#,
        ] {
            assert_eq!(Names::default().conditions(text), expected);
        }
    }

    #[test]
    fn generated_names_give_way_to_their_meaning() {
        let mut names = Names::default();
        names.list("[price@0 as #4, 1 - discount@1 as #5]");
        assert_eq!(names.list("[sum(t.#4 * t.#5) as total]"), ["sum(price * (1 - discount))"]);
    }
}
