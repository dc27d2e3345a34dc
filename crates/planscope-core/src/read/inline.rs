//! Puts a column's expression in the place of the generated name that an engine calls it by.

use crate::expr::{Kind, Token, top_level};

/// A longer expression is not repeated, so that references to references cannot multiply a plan's size.
const MAX_INLINED_BYTES: usize = 200;

/// Appends `expression` to `written`, in brackets if an operator beside it could bind tighter. `next` is the token that
/// will follow. Returns false, having written nothing, if the expression is too long.
pub fn inline(expression: &str, written: &mut String, next: Option<&Token>) -> bool {
    if expression.len() > MAX_INLINED_BYTES {
        return false;
    }
    let stands_alone = written.trim_end().chars().next_back().is_none_or(|before| "([,".contains(before))
        && next.is_none_or(|next| next.kind == Kind::Close || matches!(next.text, "," | "ASC" | "DESC" | "AS" | "as"));
    let has_operator = |token: Token| expression[token.end()..].starts_with(' ');
    if !stands_alone && top_level(expression).any(has_operator) {
        written.extend(["(", expression, ")"]);
    } else {
        written.push_str(expression);
    }
    true
}
