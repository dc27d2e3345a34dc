//! Finds the operators in the SQL that Synapse generates for a step.

use std::collections::HashSet;
use std::ops::Range;

use crate::expr::{Kind, Token, conjuncts, lex, split_list};
use crate::limits::MAX_DEPTH;
use crate::plan::Role;
use crate::read::dialects::sqlserver::names::{bare, dotted_length};
use crate::read::fill::{join_type, list, rewrite};
use crate::read::lists::without_alias;
use crate::read::{ReadError, fragments};
use crate::{Node, Op};

/// A step's generated SQL, which is far more regular than what people write. Ranges count tokens.
pub struct Sql<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// Where the next token of the same level is: past the closing bracket, for an opening one.
    next: Vec<usize>,
    /// The temporary tables that earlier steps filled.
    filled: &'a HashSet<String>,
}

type Parsed<T = Node> = Result<T, ReadError>;

impl<'a> Sql<'a> {
    pub fn new(text: &'a str, filled: &'a HashSet<String>) -> Self {
        let tokens: Vec<_> = lex(text).collect();
        let (mut next, mut open): (Vec<_>, Vec<_>) = ((1..=tokens.len()).collect(), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            match token.kind {
                Kind::Open => open.push(at),
                Kind::Close => open.pop().into_iter().for_each(|opening| next[opening] = at + 1),
                _ => {}
            }
        }
        Self { text, tokens, next, filled }
    }

    /// The statement's operators, if it reads or changes rows.
    pub fn statement(&self) -> Parsed<Option<Node>> {
        let all = 0..self.tokens.len();
        let select = self.level(&all).find(|&at| self.is(at, &["SELECT", "FROM"]));
        let query = select.map(|start| self.query(start..all.end, 0)).transpose()?;
        if !self.is(0, &["INSERT", "UPDATE", "DELETE"]) {
            return Ok(query);
        }
        let mut node = Node { children: query.into_iter().collect(), ..Node::new(Op::Modify, self.tokens[0].text) };
        if let Some(start) = self.level(&all).find(|&at| self.tokens[at].kind == Kind::QuotedName) {
            node.set_table(self.slice(start..start + dotted_length(&self.tokens[start..])));
        }
        Ok(Some(node))
    }

    fn query(&self, range: Range<usize>, depth: usize) -> Parsed {
        if depth > MAX_DEPTH {
            return Err(ReadError::TooDeep);
        }
        let arms = self.split(&range, |at| self.is(at, &["UNION"]));
        if arms.len() > 1 {
            let start = |arm: &Range<usize>| arm.clone().find(|&at| !self.is(at, &["UNION", "ALL"])).unwrap_or(arm.end);
            let children = arms.iter().map(|arm| self.query(start(arm)..arm.end, depth + 1)).collect::<Parsed<_>>()?;
            return Ok(Node { children, ..Node::new(Op::Union, "UNION") });
        }
        if let Some(inside) = self.inside(range.start).filter(|_| !range.is_empty()) {
            return self.query(inside, depth + 1);
        }
        let clauses = self.split(&range, |at| self.is(at, &["FROM", "WHERE", "GROUP", "HAVING", "ORDER", "OPTION"]));
        let clause = |word, skip: usize| {
            let found = clauses.iter().find(|clause| !clause.is_empty() && self.is(clause.start, &[word]))?;
            Some((found.start + skip).min(found.end)..found.end)
        };
        let mut node = match clause("FROM", 1) {
            Some(from) => self.joins(from, depth)?,
            None => Node::new(Op::Values, "SELECT"),
        };
        if let Some(condition) = clause("WHERE", 1) {
            node = node.under(Op::Filter, "WHERE");
            node.filters = conjuncts(&self.expression(condition, &mut node.children, depth)?);
        }
        let mut selected = clause("SELECT", 1).unwrap_or_default();
        let top = self.inside(selected.start + 1).filter(|_| self.is(selected.start, &["TOP"]));
        selected.start = top.as_ref().map_or(selected.start, |count| (count.end + 1).min(selected.end));
        let columns = self.expression(selected, &mut node.children, depth)?;
        let values = split_list(&columns).into_iter().map(without_alias).filter(|value| lex(value).nth(1).is_some());
        let (aggregates, computed): (Vec<_>, Vec<_>) = values.partition(|value| is_aggregate(value));
        let keys = clause("GROUP", 2).map(|keys| self.expression(keys, &mut node.children, depth)).transpose()?;
        if keys.is_some() || !aggregates.is_empty() {
            let is_window = keys.is_none() && aggregates.iter().any(|call| call.contains(" OVER"));
            node = if is_window { node.under(Op::Window, "OVER") } else { node.under(Op::Aggregate, "GROUP BY") };
            (node.aggregates, node.group_keys) = (aggregates, list(&keys.unwrap_or_default()));
        }
        if let Some(condition) = clause("HAVING", 1) {
            node.filters = conjuncts(&self.expression(condition, &mut node.children, depth)?);
        }
        if !computed.is_empty() {
            node = Node { projections: computed, ..node.under(Op::Project, "SELECT") };
        }
        if let Some(keys) = clause("ORDER", 2) {
            node = node.under(Op::Sort, "ORDER BY");
            node.sort_keys = list(&self.expression(keys, &mut node.children, depth)?);
        }
        if let Some(count) = top {
            let count = self.tokens[count].iter().find(|token| token.kind == Kind::Number);
            node = Node { limit: count.map(|count| count.text.to_owned()), ..node.under(Op::Limit, "TOP") };
        }
        Ok(node)
    }

    fn joins(&self, from: Range<usize>, depth: usize) -> Parsed {
        let is_join_word = |at| self.is(at, &["INNER", "LEFT", "RIGHT", "FULL", "CROSS", "OUTER", "JOIN", "APPLY"]);
        let is_comma = |at| self.slice(at..at + 1) == ",";
        let sources = self.split(&from, |at| {
            is_comma(at) || is_join_word(at) && !is_join_word(at - 1) && self.inside(at + 1).is_none()
        });
        let mut tree = None;
        // The first source ends up beneath every join.
        for (joins_above, source) in (1..=sources.len()).rev().zip(sources) {
            let verb = self.level(&source).find(|&at| is_comma(at) || self.is(at, &["JOIN", "APPLY"]));
            let start = verb.map_or(source.start, |verb| verb + 1);
            let input = self.source(start, depth + joins_above)?;
            let Some(left) = tree.take() else {
                tree = Some(input);
                continue;
            };
            let words = self.slice(source.start..start);
            let mut join =
                Node { children: vec![left, input], join_type: Some(join_type(words)), ..Node::new(Op::Join, words) };
            if let Some(on) = self.level(&(start..source.end)).find(|&at| self.is(at, &["ON"])) {
                join.join_conditions =
                    conjuncts(&self.expression(on + 1..source.end, &mut join.children, depth + joins_above)?);
            }
            tree = Some(join);
        }
        Ok(tree.unwrap_or_default())
    }

    fn source(&self, at: usize, depth: usize) -> Parsed {
        match self.inside(at) {
            _ if depth > MAX_DEPTH => Err(ReadError::TooDeep),
            Some(inside) if self.is(inside.start, &["VALUES"]) => Ok(Node::new(Op::Values, "VALUES")),
            Some(inside) => self.query(inside, depth),
            None => {
                let mut scan = Node::new(Op::Scan, "FROM");
                scan.set_table(self.slice(at..at + dotted_length(self.tokens.get(at..).unwrap_or_default())));
                Ok(match scan.table.as_deref().unwrap_or_default() {
                    "" => Node::new(Op::Function, "FROM"),
                    table if self.filled.contains(table) => fragments::link(table),
                    table if table.starts_with("TEMP_ID_") => Node::new(Op::CteScan, "Temporary table"),
                    _ => scan,
                })
            }
        }
    }

    /// An expression without its generated aliases. The subqueries in it go to `subqueries`.
    fn expression(&self, range: Range<usize>, subqueries: &mut Vec<Node>, depth: usize) -> Parsed<String> {
        let (mut text, mut start, mut at) = (String::new(), range.start, range.start);
        while at < range.end {
            let Some(inside) = self.inside(at).filter(|inside| self.is(inside.start, &["SELECT"])) else {
                at += 1;
                continue;
            };
            text.extend([self.slice(start..at), " (subquery) "]);
            (start, at) = (inside.end + 1, inside.end + 1);
            subqueries.push(Node { role: Some(Role::SubPlan), ..self.query(inside, depth + 1)? });
        }
        text.push_str(self.slice(start..range.end));
        Ok(rewrite(&text, |tokens, written| {
            let length = dotted_length(tokens);
            written.extend(tokens[..length].last().map(|name| bare(name.text)));
            length
        }))
    }

    fn is(&self, at: usize, words: &[&str]) -> bool {
        self.tokens.get(at).is_some_and(|token| words.iter().any(|word| token.is_word(word)))
    }

    /// What the bracket at `at` encloses.
    fn inside(&self, at: usize) -> Option<Range<usize>> {
        self.next.get(at).filter(|&&next| next > at + 1).map(|next| at + 1..next - 1)
    }

    /// The positions in `range` that no bracket inside it encloses.
    fn level(&self, range: &Range<usize>) -> impl Iterator<Item = usize> {
        let end = range.end;
        std::iter::successors(Some(range.start), |&at| self.next.get(at).copied()).take_while(move |&at| at < end)
    }

    fn split(&self, range: &Range<usize>, begins_part: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let starts = self.level(range).skip(1).filter(|&at| begins_part(at));
        let bounds: Vec<_> = [range.start].into_iter().chain(starts).chain([range.end]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn slice(&self, range: Range<usize>) -> &'a str {
        let tokens = self.tokens.get(range).unwrap_or_default();
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.text[first.start..last.end()])
    }
}

fn is_aggregate(value: &str) -> bool {
    const WORDS: [&str; 11] =
        ["SUM", "COUNT", "COUNT_BIG", "MIN", "MAX", "AVG", "STDEV", "STDEVP", "VAR", "VARP", "OVER"];
    lex(value)
        .zip(lex(value).skip(1))
        .any(|(word, next)| next.text == "(" && WORDS.iter().any(|name| word.is_word(name)))
}
