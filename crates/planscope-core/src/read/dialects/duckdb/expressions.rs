//! DuckDB's expressions, freed of what depends on statistics, on aliases and on the database's name.

use std::borrow::Cow;

use crate::expr::{Kind, Token, conjuncts, enclosed, lex, split_list, top_level};
use crate::read::fill::rewrite;
use crate::read::inline::inline;

/// One expression for each line, but for a string value with a line break, which DuckDB splits too.
pub fn whole<'a>(lines: &'a [Cow<str>]) -> Vec<Cow<'a, str>> {
    let mut expressions: Vec<Cow<str>> = Vec::new();
    let mut in_string = false;
    for line in lines.iter().filter(|line| !line.is_empty()) {
        match expressions.last_mut() {
            Some(open) if in_string => open.to_mut().extend([" ", line]),
            _ => expressions.push(line.as_ref().into()),
        }
        in_string ^= line.matches('\'').count() % 2 == 1;
    }
    expressions
}

/// `text` without qualifiers, and with each position such as `#2` replaced by the one of `columns` that it means.
pub fn resolve(text: &str, columns: &[String]) -> String {
    if !text.contains(['#', '.']) && !text.contains("_no_overflow") {
        return text.to_owned();
    }
    let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
    rewrite(text, |tokens, written| match tokens {
        [qualifier, dot, name, ..] if is_name(qualifier) && dot.text == "." && is_name(name) => 2,
        // A binding such as `#[12.0]` holds a generated table number.
        [hash, open, _, close, ..] if hash.text == "#" && open.text == "[" && close.text == "]" => {
            written.push('#');
            4
        }
        [hash, position, after @ ..] if hash.text == "#" => {
            let column = position.text.parse().ok().and_then(|position: usize| columns.get(position));
            column.map_or(0, |column| 2 * usize::from(inline(column, written, after.first())))
        }
        // Chosen when the statistics rule out an overflow.
        [name, ..] if name.text == "sum_no_overflow" => {
            written.push_str("sum");
            1
        }
        _ => 0,
    })
}

/// The position that `text` passes on, perhaps packed into a narrower type or unpacked again.
pub fn passed_position(text: &str) -> Option<&str> {
    let is_position = |text: &&str| text.strip_prefix('#').is_some_and(|number| number.parse::<usize>().is_ok());
    let packed = || {
        let (arguments, "") = enclosed(text)? else { return None };
        if text.starts_with("__internal_") {
            return arguments.split(',').next();
        }
        // 2.0 packs with a plain cast where no offset is needed.
        let (column, to) = arguments.split_once(" AS ").filter(|_| text.starts_with("CAST("))?;
        (to.ends_with("INT") || to.ends_with("INTEGER")).then_some(column)
    };
    Some(text).filter(is_position).or_else(|| packed().filter(is_position))
}

/// The conditions on one column of a scan. Optional ones only skip row groups: they repeat a filter above or come
/// from a running operator.
pub fn scan_conditions(text: &str) -> Vec<String> {
    let mut conditions = conjuncts(text);
    conditions.retain(|condition| !condition.starts_with("optional:") && !condition.starts_with("Dynamic Filter"));
    for condition in &mut conditions {
        let optional = lex(condition).find(|token| condition[token.start..].starts_with("AND optional:"));
        if let Some(end) = optional.map(|and| condition[..and.start].trim_end().len()) {
            condition.truncate(end);
        }
    }
    // 1.1 adds this to every comparison.
    if conditions.len() > 1 {
        conditions.retain(|condition| !condition.ends_with(" IS NOT NULL"));
    }
    conditions
}

/// A join's comparison with each side resolved against its own input, and whether it tests equality.
pub fn comparison(text: &str, left: &[String], right: &[String]) -> (String, bool) {
    let comparator = top_level(text).find(|token| token.text.starts_with(['=', '<', '>', '!']) || token.text == "IS");
    let Some(comparator) = comparator else { return (resolve(text, &[]), false) };
    let (before, after) = text.split_at(comparator.start);
    let is_equality = comparator.text == "=" || after.starts_with("IS NOT DISTINCT FROM");
    (format!("{} {}", resolve(before.trim_end(), left), resolve(after, right)), is_equality)
}

/// The keys after `clause` in a window function's OVER, up to the next clause.
pub fn window_keys<'a>(call: &'a str, clause: &str) -> Vec<&'a str> {
    let window = call.rsplit_once(" OVER ").and_then(|(_, window)| enclosed(window)).map_or("", |(inside, _)| inside);
    let keys = window.split_once(clause).map_or("", |(_, keys)| keys);
    let end = lex(keys).find(|token| matches!(token.text, "ORDER" | "ROWS" | "RANGE" | "GROUPS"));
    split_list(&keys[..end.map_or(keys.len(), |token| token.start)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_become_columns_and_qualifiers_go() {
        let columns = ["a".to_owned(), "b * 2".to_owned()];
        assert_eq!(resolve("sum_no_overflow(#1) / #1 + #7 + #[12.0]", &columns), "sum(b * 2) / (b * 2) + #7 + #");
        assert_eq!(resolve("\"my file\".main.t.b + 1.5 || 'x.y #0' ASC", &columns), "b + 1.5 || 'x.y #0' ASC");
    }

    #[test]
    fn packing_passes_a_column_on() {
        let texts = ["#3", "__internal_compress_integral_utinyint(#3, 1)", "CAST(#3 AS TINYINT)"];
        assert_eq!(texts.map(passed_position), [Some("#3"); 3]);
        assert_eq!(["a", "CAST(#3 AS DATE)", "(#3 + 1)"].map(passed_position), [None; 3]);
    }

    #[test]
    fn a_scan_keeps_only_the_conditions_that_it_applies() {
        assert_eq!(scan_conditions("a>=1 AND a<5 AND a IS NOT NULL"), ["a>=1", "a<5"]);
        assert_eq!(scan_conditions("a>1 AND optional: a=2 OR a=3"), ["a>1"]);
        assert_eq!(scan_conditions("a IS NOT NULL"), ["a IS NOT NULL"]);
        assert!(scan_conditions("optional: Dynamic Filter (a)").is_empty());
    }
}
