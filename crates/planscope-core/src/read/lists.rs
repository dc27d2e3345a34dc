//! Takes apart the lists and calls in which engines print an operator's expressions.

use crate::expr::{conjuncts, enclosed, split_list, top_level};

/// The items that commas separate. Unlike [`list`](super::fill::list), it takes no brackets off them.
pub fn separated(text: &str) -> Vec<String> {
    split_list(text).into_iter().map(str::to_owned).collect()
}

/// The conditions that AND joins in each of `items`.
pub fn all_conjuncts(items: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = String> {
    items.into_iter().flat_map(|item| conjuncts(item.as_ref()))
}

/// A join's conditions, from the keys of its two sides.
pub fn equalities(left: &[String], right: &[String]) -> Vec<String> {
    left.iter().zip(right).map(|(left, right)| format!("{left} = {right}")).collect()
}

/// `CAST(a AS int)` for `CAST(a AS int) AS b`.
pub fn without_alias(item: &str) -> String {
    let alias = top_level(item).find(|token| token.text == "AS");
    item[..alias.map_or(item.len(), |alias| alias.start)].trim_end().to_owned()
}

/// The arguments of `text`, if all of it is one call of `function`.
pub fn arguments_of<'a>(function: &str, text: &'a str) -> Option<&'a str> {
    let (arguments, rest) = enclosed(text.strip_prefix(function).filter(|rest| rest.starts_with('('))?)?;
    rest.is_empty().then_some(arguments)
}

/// What stands in the first brackets after `words`, or nothing.
pub fn bracketed_after<'a>(words: &str, text: &'a str) -> &'a str {
    text.split_once(words).and_then(|(_, rest)| enclosed(rest)).map_or("", |(inside, _)| inside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stands_outside_brackets_counts() {
        assert_eq!(["CAST(a AS int) AS b", "CAST(a AS int)"].map(without_alias), ["CAST(a AS int)"; 2]);
        let calls = ["and(a, f(b))", "and(a) or (b)", "android(a)"];
        assert_eq!(calls.map(|call| arguments_of("and", call)), [Some("a, f(b)"), None, None]);
    }
}
