//! ClickHouse's expressions without generated names, types on values, or run-time filters.

use crate::expr::{Kind, Token, conjuncts, enclosed};
use crate::read::fill::{self, double_escaped_quotes, rewrite};
use crate::read::lists::{arguments_of, equalities, separated};

pub fn list(text: &str) -> Vec<String> {
    let mut items = separated(&clean(text));
    items.dedup();
    items
}

/// The conditions that `AND` or `and(…)` joins.
pub fn conditions(text: &str) -> Vec<String> {
    let is_internal = |condition: &String| {
        let function = condition.split('(').next().unwrap_or_default();
        matches!(function, "__applyFilter" | "__topKFilter" | "indexHint")
            || function.strip_prefix("RF").is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let split_call =
        |condition: String| arguments_of("and", &condition).map(fill::list).unwrap_or_else(|| vec![condition]);
    let conditions = conjuncts(&clean(text.trim_end_matches(" (removed)")));
    conditions.into_iter().flat_map(split_call).flat_map(split_call).filter(|item| !is_internal(item)).collect()
}

/// The equalities in `[(a, b) = (c, d)]`. Several such clauses are alternatives, and stay as one condition.
pub fn clauses(text: &str) -> Vec<String> {
    let text = clean(text);
    let clauses = fill::list(&text);
    let pairs = || {
        let [clause] = &clauses[..] else { return None };
        let (left, rest) = enclosed(clause)?;
        let (right, _) = enclosed(rest)?;
        Some(equalities(&separated(left), &separated(right)))
    };
    pairs().unwrap_or_else(|| (!clauses.is_empty()).then(|| clauses.join(" OR ")).into_iter().collect())
}

fn clean(text: &str) -> String {
    let is_type = |token: &Token| token.text.strip_prefix('_').is_some_and(|name| name.starts_with(char::is_uppercase));
    rewrite(&double_escaped_quotes(text), |tokens, written| match tokens {
        [table, dot, ..] if table.text.starts_with("__table") && dot.text == "." => 2,
        [table, ..] if table.text.starts_with("__table") => write(written, "__table", 1),
        // A set is called by a hash of its values, which masks as they would.
        [set, ..] if set.text.starts_with("__set_") => write(written, &format!("'{}'", set.text), 1),
        [minus, ..] if minus.text == "−" => write(written, "-", 1),
        [value, dot, suffix, ..] if value.kind == Kind::Number && dot.text == "." && is_type(suffix) => {
            write(written, value.text, 3 + parameters(&tokens[2..]))
        }
        [value, suffix, ..]
            if value.end() == suffix.start && is_type(suffix) && matches!(value.kind, Kind::String | Kind::Close) =>
        {
            write(written, value.text, 2 + parameters(&tokens[1..]))
        }
        [value, ..] if value.kind == Kind::Number || value.text.starts_with("NULL_") => {
            value.text.split_once('_').map_or(0, |(value, _)| write(written, value, 1 + parameters(tokens)))
        }
        _ => 0,
    })
}

fn write(written: &mut String, text: &str, tokens_replaced: usize) -> usize {
    written.push_str(text);
    tokens_replaced
}

/// How many tokens after the first are a type's parameters, as in `Nullable(Decimal(15, 2))`.
fn parameters(tokens: &[Token]) -> usize {
    if !matches!(tokens, [name, open, ..] if open.text == "(" && name.end() == open.start) {
        return 0;
    }
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        depth == 0
    };
    tokens[1..].iter().position(closes).map_or(tokens.len() - 1, |close| close + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_table_numbers_and_runtime_filters_go() {
        let column = r"and(less(__table1.a, _CAST(9.5_Nullable(Float64), 'Date'_String)), equals(b, 'it\'s'_String), less(c, 100._Float64), __applyFilter(_runtime_filter_17, __table1.a)) (removed)";
        assert_eq!(conditions(column), ["less(a, _CAST(9.5, 'Date'))", "equals(b, 'it''s')", "less(c, 100)"]);
        assert_eq!(conditions("a = 1 − b AND RF1(a, c from db.t)"), ["a = 1 - b"]);
        assert_eq!(clauses("[(__table1.a, __table1.b) = (__table2.c, __table2.d)]"), ["a = c", "b = d"]);
    }
}
