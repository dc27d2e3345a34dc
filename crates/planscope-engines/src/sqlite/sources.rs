//! What a statement's FROM clauses name, through views too.

use std::collections::BTreeSet;

use super::catalog::{self, Catalog};
use crate::sql::{Token, bracketed, code};

const ENDS_FROM: &str = "SELECT VALUES WITH WHERE GROUP HAVING WINDOW ORDER LIMIT UNION INTERSECT EXCEPT SET RETURNING";
const JOINS: &str = "ON USING JOIN INNER LEFT RIGHT FULL CROSS NATURAL OUTER INDEXED NOT DEFAULT FROM";

/// One item of a FROM clause. A subquery is named by its alias.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub alias: Option<String>,
    pub is_subquery: bool,
}

#[derive(Default)]
pub struct Sources {
    items: Vec<Source>,
    ctes: Vec<String>,
    /// The tables and views among them.
    pub relations: BTreeSet<String>,
}

impl Sources {
    pub fn of(sql: &str, catalog: &Catalog) -> Self {
        let (mut sources, mut pending) = (Self::default(), vec![sql]);
        while let Some(sql) = pending.pop() {
            let known = sources.items.len();
            sources.scan(sql);
            let named = sources.items[known..].iter().filter(|source| !source.is_subquery);
            for entry in named.filter_map(|source| catalog.get(&source.name)) {
                if entry.kind != catalog::Kind::Index
                    && sources.relations.insert(entry.name.clone())
                    && entry.kind == catalog::Kind::View
                {
                    pending.push(&entry.sql);
                }
            }
        }
        sources
    }

    /// The sources that a plan would print as `printed`, in any scope.
    pub fn printed_as<'a>(&'a self, printed: &'a str) -> impl Iterator<Item = &'a Source> + Clone {
        self.items.iter().filter(move |source| match &source.alias {
            Some(alias) => alias.eq_ignore_ascii_case(printed),
            None => source.name.eq_ignore_ascii_case(printed.strip_prefix("main.").unwrap_or(printed)),
        })
    }

    /// Whether the statement may compute this source itself.
    pub fn may_compute(&self, source: &Source) -> bool {
        source.is_subquery || self.ctes.iter().any(|cte| cte.eq_ignore_ascii_case(&source.name))
    }

    fn scan(&mut self, sql: &str) {
        let code = code("sqlite", sql);
        let mut brackets: Vec<Bracket> = Vec::new();
        let (mut in_from, mut expects_source) = (false, false);
        for (at, token) in code.iter().enumerate() {
            let (before, after) = (&code[..at], &code[at + 1..]);
            let follows = |words| before.last().is_some_and(|previous| previous.is_any(words));
            let is_source = std::mem::take(&mut expects_source);
            match token.text {
                "(" => {
                    brackets.push(Bracket { at, in_from, is_source });
                    (in_from, expects_source) = (is_source, is_source);
                }
                ")" => {
                    let Some(bracket) = brackets.pop() else { continue };
                    in_from = bracket.in_from;
                    self.note_cte(&code[..bracket.at], after);
                    if bracket.is_source
                        && let Some(alias) = alias_in(after)
                    {
                        self.items.push(Source { name: alias.clone(), alias: Some(alias), is_subquery: true });
                    }
                }
                "," => expects_source = in_from,
                _ if token.is_any(ENDS_FROM) => in_from = false,
                _ if token.is_any("FROM JOIN") && !follows("DISTINCT") => (in_from, expects_source) = (true, true),
                _ if token.is_any("INTO UPDATE") => expects_source = true,
                _ if token.is_any("IN") => expects_source = after.first().is_some_and(Token::is_name),
                _ if token.is_any("AS") => self.note_cte(before, &code[at..]),
                // A schema's name, or the conflict clause of `UPDATE OR IGNORE t`.
                _ if token.text == "." || after.first().is_some_and(|next| next.text == ".") => {
                    expects_source = is_source
                }
                _ if token.is_any("OR") || follows("OR") => expects_source = is_source,
                _ if is_source && token.is_name() => {
                    self.items.push(Source {
                        name: token.name(),
                        alias: alias_in(bracketed(after).map_or(after, |(_, rest)| rest)),
                        is_subquery: false,
                    });
                }
                _ => {}
            }
        }
    }

    /// Notes the name that ends `before`, if `after` begins with `AS (` or `AS [NOT] MATERIALIZED`.
    fn note_cte(&mut self, before: &[Token], after: &[Token]) {
        if let ([.., name], [keyword, next, ..]) = (before, after)
            && name.is_name()
            && keyword.is_any("AS")
            && (next.text == "(" || next.is_any("NOT MATERIALIZED"))
        {
            self.ctes.push(name.name());
        }
    }
}

/// An open bracket, and the state outside it.
struct Bracket {
    at: usize,
    in_from: bool,
    is_source: bool,
}

fn alias_in(tokens: &[Token]) -> Option<String> {
    match tokens {
        [keyword, alias, ..] if keyword.is_any("AS") => Some(alias.name()),
        [alias, ..] if alias.is_name() && !alias.is_any(ENDS_FROM) && !alias.is_any(JOINS) => Some(alias.name()),
        _ => None,
    }
}
