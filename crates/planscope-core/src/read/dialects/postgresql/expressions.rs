//! Makes expressions read the same whatever EXPLAIN's options and the server's version.

use std::collections::HashMap;

use crate::expr::{Kind, Token, lex, unquote};
use crate::plan::Node;

/// Each `$n` that an InitPlan returns, with the number of the column that it holds.
pub type Returned = HashMap<String, usize>;

/// The expressions that every variant of EXPLAIN prints.
pub fn of(node: &Node) -> impl Iterator<Item = &String> {
    [&node.where_terms, &node.join_conditions, &node.filters, &node.group_keys, &node.sort_keys].into_iter().flatten()
}

pub fn of_mut(node: &mut Node) -> impl Iterator<Item = &mut String> {
    let Node { where_terms, join_conditions, filters, group_keys, sort_keys, .. } = node;
    [where_terms, join_conditions, filters, group_keys, sort_keys].into_iter().flatten()
}

/// How `text` names subqueries and parameters: `InitPlan 2`, `SubPlan 1`, `hashed SubPlan 3`, `$0`.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    let searched = if text.contains('$') || text.contains("Plan ") { text } else { "" };
    let mut phrase_start = None;
    lex(searched).filter_map(move |token| match token.text {
        "hashed" | "InitPlan" | "SubPlan" => {
            phrase_start.get_or_insert(token.start);
            None
        }
        word => phrase_start.take().map(|start| &text[start..token.end()]).or(word.starts_with('$').then_some(word)),
    })
}

/// Drops the `own` qualifier, which only VERBOSE prints, and the numbers of subqueries and windows.
pub fn tidy(text: &mut String, own: Option<&str>, returned: &Returned) {
    let own = own.filter(|own| text.contains(own) || own.contains('"'));
    if own.is_none()
        && !text.contains("Plan ")
        && !text.contains("OVER w")
        && (returned.is_empty() || !text.contains('$'))
    {
        return;
    }
    let mut tidied = String::with_capacity(text.len());
    let mut copied = 0;
    let mut replace = |start: usize, end: usize, with: &str| {
        tidied.extend([&text[copied..start], with]);
        copied = end;
    };
    let mut previous = Token { kind: Kind::Symbol, text: "", start: 0 };
    for token in lex(text) {
        let is_name = matches!(token.kind, Kind::Word | Kind::QuotedName | Kind::Number);
        match previous.text {
            "InitPlan" | "SubPlan" if is_name => replace(previous.end(), token.end(), ""),
            "OVER" if is_name => replace(token.start, token.end(), "(?)"),
            "." | "::" => {}
            _ if is_name && text[token.end()..].starts_with('.') && own == Some(&unquote(token.text)) => {
                replace(token.start, token.end() + 1, "");
            }
            _ => {
                if let Some(column) = returned.get(token.text) {
                    replace(token.start, token.end(), &format!("(InitPlan).col{column}"));
                }
            }
        }
        previous = token;
    }
    tidied.push_str(&text[copied..]);
    *text = tidied;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tidied(text: &str, own: &str) -> String {
        let mut text = text.to_owned();
        tidy(&mut text, Some(own), &Returned::from([("$1".to_owned(), 1)]));
        text
    }

    #[test]
    fn only_the_own_qualifier_goes() {
        assert_eq!(tidied("(t.a)::t.kind = tt.a OR t.b = 't.b'", "t"), "(a)::t.kind = tt.a OR b = 't.b'");
        assert_eq!(tidied("\"My t\".a = 1", "My t"), "a = 1");
    }

    #[test]
    fn old_and_new_versions_name_an_init_plan_alike() {
        assert_eq!(tidied("a = $1 AND b = $10", "t"), "a = (InitPlan).col1 AND b = $10");
        assert_eq!(tidied("a = (InitPlan 2).col1", "t"), "a = (InitPlan).col1");
    }

    #[test]
    fn references_are_found_outside_strings() {
        let found: Vec<_> = references("(hashed SubPlan 2) OR $1 = (InitPlan 3).col1 OR a = '$4'").collect();
        assert_eq!(found, ["hashed SubPlan 2", "$1", "InitPlan 3"]);
    }
}
