//! MySQL and MariaDB. The tree format and JSON version 2 print the executor's operators; JSON version 1, MariaDB's JSON
//! and the traditional table list each SELECT's loops. Only version 2 names a table that has an alias.

mod blocks;
mod iterators;
mod operators;
mod select;
mod traditional;

use std::collections::HashSet;

use super::Dialect;
use crate::expr::{Kind, Token, conjuncts, lex, unquote};
use crate::read::Source;
use crate::read::fill::{double_escaped_quotes, rewrite};
use crate::read::lists::separated;
use crate::{Node, Op};

pub const DIALECT: Dialect = Dialect {
    names: &["mysql", "mariadb"],
    recognises: |source| match source {
        Source::Json(value) => value.get("query_block").is_object() || iterators::top(value).is_some(),
        Source::Table(table) => table.column("select_type").is_some(),
        Source::Text(text) => iterators::recognises(text),
        Source::Xml(_) => false,
    },
    read: |source| match source {
        Source::Json(value) if value.get("query_block").is_object() => blocks::read(value).map(Vec::from_iter),
        Source::Json(value) => iterators::read_json(value).map(Vec::from_iter),
        Source::Table(table) => traditional::read(table).map(Vec::from_iter),
        Source::Text(text) => iterators::read_text(text),
        Source::Xml(_) => Ok(Vec::new()),
    },
};

/// Sets the index that a scan uses. The engine calls those that it builds itself `<auto_key0>` or the like.
fn set_index(scan: &mut Node, index: &str) {
    scan.automatic_index = index.starts_with("<auto_") || index == "distinct_key" || index.starts_with("#hash#");
    scan.index = (!scan.automatic_index).then(|| unquote(index).into_owned());
}

/// A scan that has an input, or a name such as `<derived2>`, reads a result and not a table.
fn settle_source(scan: &mut Node) {
    let has_input = scan.inputs().any(|input| input.op != Op::IndexProbe);
    if scan.op == Op::Scan && (has_input || scan.table.as_ref().is_some_and(|name| name.starts_with('<'))) {
        scan.op = if has_input { Op::Subquery } else { Op::CteScan };
        scan.alias = scan.table.take().filter(|name| !name.starts_with('<'));
    }
}

fn conditions(text: &str) -> Vec<String> {
    conjuncts(&plain(text))
}

fn items(text: &str) -> Vec<String> {
    separated(&plain(text))
}

/// An expression without backticks, the database's name, the numbers of subqueries or the `<cache>` around constants.
fn plain(text: &str) -> String {
    let text = double_escaped_quotes(text).replace("<cache>(", "(");
    let tokens: Vec<_> = lex(&text).collect();
    let is_name = |kind| matches!(kind, Kind::Word | Kind::QuotedName);
    let qualifies = |run: &[Token]| is_name(run[0].kind) && run[1].text == "." && run[3].text == ".";
    let databases: HashSet<_> = tokens.windows(4).filter(|run| qualifies(run)).map(|run| run[0].text).collect();
    rewrite(&text, |tokens, written| match tokens {
        [_, _, _, _, ..] if qualifies(tokens) => 2,
        [name, dot, ..]
            if dot.text == "."
                && databases.contains(name.text)
                && (written.ends_with("from ") || written.ends_with("join ")) =>
        {
            2
        }
        [slash, star, select, _, _, _, _, ..] if (slash.text, star.text, select.text) == ("/", "*", "select") => 7,
        [word, hash, number, ..]
            if matches!(word.text, "select" | "subquery") && hash.text == "#" && number.kind == Kind::Number =>
        {
            written.push_str("subquery");
            3
        }
        // MariaDB's ANALYZE prints such a constant as its value.
        [cast, _, value, _, _, close, ..] if cast.text == "cast" && value.kind == Kind::String && close.text == ")" => {
            written.push_str(value.text);
            6
        }
        [name, ..] if name.text.starts_with('`') => {
            let bare = name.text.trim_matches('`');
            match bare.strip_circumfix('<', '>') {
                Some(generated) => written.push_str(generated.trim_end_matches(|c: char| c.is_ascii_digit())),
                None if bare.chars().all(|c| c.is_alphanumeric() || c == '_')
                    && !bare.starts_with(char::is_numeric) =>
                {
                    written.push_str(bare)
                }
                // A temporary table's column is named after the call that fills it.
                None if bare.ends_with(')') => written.push_str(bare),
                None => return 0,
            }
            1
        }
        _ => 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_keep_nothing_that_is_generated() {
        assert_eq!(
            conditions(r"((`shop`.`o`.`note` = 'it\'s') and (`<subquery2>`.`id` > (select #3)))"),
            ["o.note = 'it''s'", "subquery.id > (subquery)"]
        );
        assert_eq!(plain("(/* select#2 */ select `shop`.`t`.`a` from `shop`.`t`)"), "( select t.a from t)");
    }
}
