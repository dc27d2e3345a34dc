//! Steps that many readers take to fill a node.

use crate::expr::{Token, lex, split_list, unquote};
use crate::plan::{Access, JoinType};
use crate::{Node, Op};

impl Node {
    /// Takes the table and its schema from a dotted name, such as `db."my schema".t`. A scan reads all of it until
    /// told otherwise.
    pub(super) fn set_table(&mut self, dotted: &str) {
        let dots = lex(dotted).filter(|token| token.text == ".").map(|dot| dot.start);
        let (before, last) = dots.fold((None, None), |(_, last), dot| (last, Some(dot)));
        let after = |dot: Option<usize>| dot.map_or(0, |dot| dot + 1);
        self.table = Some(unquote(dotted[after(last)..].trim()).into_owned());
        self.schema = last.map(|last| unquote(dotted[after(before)..last].trim()).into_owned());
        if self.op == Op::Scan {
            self.access.get_or_insert(Access::Scan);
        }
    }

    /// A new operator that reads this one.
    pub(super) fn under(self, op: Op, name: &str) -> Self {
        Self { children: vec![self], ..Self::new(op, name) }
    }

    /// Keeps what has no field of its own, unless it is empty.
    pub(super) fn note(&mut self, key: &str, value: &str) {
        if !value.trim().is_empty() {
            self.properties.insert(key.trim().to_owned(), value.trim().to_owned());
        }
    }
}

/// The type that words such as `LEFT OUTER`, `RightSemiJoin` or `LEFT_ANTI_JOIN` name. Inner if they name none.
pub fn join_type(words: &str) -> JoinType {
    let words = words.to_ascii_lowercase();
    let has = |word| words.contains(word);
    match () {
        () if has("mark") => JoinType::Mark,
        () if has("anti") && has("right") => JoinType::RightAnti,
        () if has("anti") => JoinType::Anti,
        () if has("semi") && has("right") => JoinType::RightSemi,
        () if has("semi") => JoinType::Semi,
        () if has("full") => JoinType::Full,
        () if has("left") => JoinType::Left,
        () if has("right") => JoinType::Right,
        () if has("cross") || has("cartesian") => JoinType::Cross,
        () => JoinType::Inner,
    }
}

/// The items of a comma-separated list, which may stand in square brackets.
pub fn list(text: &str) -> Vec<String> {
    split_list(unbracketed(text)).into_iter().map(str::to_owned).collect()
}

/// `text` without the square brackets at its ends.
pub fn unbracketed(text: &str) -> &str {
    let text = text.trim();
    text.strip_circumfix('[', ']').unwrap_or(text)
}

/// `name` without a generated number at its end: `expr` for `expr_12`.
pub fn without_serial(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.strip_suffix('_').filter(|rest| stem.len() < name.len() && !rest.is_empty()).unwrap_or(name)
}

/// `text` with some tokens replaced. At each token, `edit` sees the tokens from there on and the text written so far.
/// It either writes a replacement and returns how many tokens that stands for, or returns 0 to keep the token.
pub fn rewrite(text: &str, mut edit: impl FnMut(&[Token], &mut String) -> usize) -> String {
    let tokens: Vec<_> = lex(text).collect();
    let (mut written, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(token) = tokens.get(at) {
        if at > 0 && tokens[at - 1].end() < token.start && !written.is_empty() && !written.ends_with(' ') {
            written.push(' ');
        }
        let replaced = edit(&tokens[at..], &mut written);
        if replaced == 0 {
            written.push_str(token.text);
        }
        at += replaced.max(1);
    }
    written.truncate(written.trim_end().len());
    written
}

/// Rewrites `'it\'s'` as `'it''s'`, which is how the lexer knows a quote inside a value.
pub fn double_escaped_quotes(text: &str) -> String {
    text.split("\\\\").map(|part| part.replace("\\'", "''")).collect::<Vec<_>>().join("\\\\")
}

/// Turns times that include a node's children into its own.
pub fn subtract_child_times(root: &mut Node) {
    root.for_each_mut(|node| {
        if let Some(time) = node.actual.as_mut().and_then(|actual| actual.own_time_ms.as_mut()) {
            *time = (*time - node.children.iter().map(inclusive_time).sum::<f64>()).max(0.0);
        }
    });
}

/// The time of `node` and its children, before [`subtract_child_times`].
pub fn inclusive_time(node: &Node) -> f64 {
    node.actual.and_then(|actual| actual.own_time_ms).unwrap_or_else(|| node.children.iter().map(inclusive_time).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dotted_name_gives_its_last_two_parts() {
        let mut node = Node::new(Op::Scan, "Scan");
        node.set_table("db.\"a.b\".`t.1`");
        assert_eq!((node.schema.as_deref(), node.table.as_deref()), (Some("a.b"), Some("t.1")));
    }

    #[test]
    fn escaped_quotes_are_doubled_and_escaped_backslashes_kept() {
        assert_eq!(double_escaped_quotes(r"'it\'s' or 'c:\\'"), r"'it''s' or 'c:\\'");
    }
}
