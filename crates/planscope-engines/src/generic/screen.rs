//! A first look at a statement's words. It can only hold a statement back: the engine judges those that pass.

use crate::sql::{self, Token};

#[derive(Debug, PartialEq, Eq)]
pub enum Shape {
    Query,
    /// It changes rows, and EXPLAIN only plans it.
    Write(String),
    /// It is never sent without leave, not even after EXPLAIN.
    Utility(String),
}

pub fn shape(platform: &str, text: &str, statement_words: &str) -> Shape {
    let code = sql::code(platform, text);
    let Some(first) = code.iter().find(|token| token.text != "(") else {
        return Shape::Utility("it is no query".into());
    };
    let shown = |token: &Token| token.text.to_ascii_uppercase();
    if let Some(second) = code[1..].iter().find(|token| token.is_any(statement_words)) {
        return Shape::Utility(format!("its {} may begin a statement of its own", shown(second)));
    }
    if first.is_any("INSERT UPDATE DELETE MERGE REPLACE") {
        return Shape::Write(format!("{} changes the database", shown(first)));
    }
    if !first.is_any("SELECT WITH VALUES TABLE FROM") {
        return Shape::Utility(format!("{} is no query, and may change the database", shown(first)));
    }
    let text_at = |at: Option<usize>| at.and_then(|at| code.get(at)).map_or("", |token| token.text);
    for (at, token) in code.iter().enumerate() {
        let (before, after) = (text_at(at.checked_sub(1)), text_at(Some(at + 1)));
        // `t.update` is a column, and `insert(…)` and `merge(…)` are functions.
        if before == "." || after == "(" && !token.is_any("INTO") {
            continue;
        }
        if token.is_any("UPDATE") && before.eq_ignore_ascii_case("FOR") {
            return Shape::Write("FOR UPDATE locks rows".into());
        } else if token.is_any("INSERT UPDATE DELETE MERGE") {
            return Shape::Write(format!("its {} changes the database", shown(token)));
        } else if token.is_any("INTO") {
            return Shape::Utility("its INTO stores the result".into());
        }
    }
    Shape::Query
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn only_a_plain_query_passes() {
        for query in ["(select 1)", "/* delete */ SELECT 'insert', t.update, insert(a, 1, 2, b) FROM t", "values (1)"] {
            assert_eq!(shape("mysql", query, ""), Shape::Query, "{query}");
        }
        for write in ["delete from t", "with c as (select 1) insert into t table c", "select * from t for update"] {
            assert_matches!(shape("mysql", write, ""), Shape::Write(_), "{write}");
        }
        for utility in ["analyze select 1", "select 1 into outfile 'f'", "call p()", "select 1 drop table t", "(("] {
            assert_matches!(shape("mysql", utility, "DROP"), Shape::Utility(_), "{utility}");
        }
    }
}
