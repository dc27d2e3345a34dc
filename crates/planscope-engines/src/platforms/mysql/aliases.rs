//! Puts tables' names where a plan prints only their aliases.

use std::collections::{BTreeSet, HashMap};

use planscope_core::{Op, Plan};

use super::is_mariadb;
use crate::generic::{Link, Sql};
use crate::sql::{self, Token};
use crate::{Error, Result};

/// The schemas and tables that each alias stands for.
type Aliases = HashMap<String, BTreeSet<(Option<String>, String)>>;

pub fn resolve(link: &mut Link, sql: &Sql, mut plan: Plan) -> Result<Plan> {
    // The statement as the server rewrote it shows the tables inside views, and lacks those read while planning.
    let rewritten =
        match link.rows(&sql.after(if is_mariadb(link) { "EXPLAIN EXTENDED" } else { "EXPLAIN FORMAT=TRADITIONAL" })) {
            Ok(_) => {
                link.texts("SHOW WARNINGS")?.into_iter().find(|[_, code, _]| code == "1003").map(|[.., text]| text)
            }
            // This user may not see a view's definition.
            Err(Error::Statement(_)) => None,
            Err(error) => return Err(error),
        };
    let mut aliases = declared(link.platform, &sql.text);
    aliases.extend(declared(link.platform, &rewritten.unwrap_or_default()));
    plan.root.for_each_mut(|node| {
        let is_table = matches!(node.op, Op::Scan | Op::IndexProbe | Op::Modify) && node.alias.is_none();
        let tables = node.table.as_ref().filter(|_| is_table).and_then(|alias| aliases.get(alias));
        // An alias that two subqueries use for different tables stays as it is.
        if let Some((schema, table)) = tables.filter(|tables| tables.len() == 1).and_then(BTreeSet::first) {
            node.alias = node.table.replace(table.clone()).filter(|alias| alias != table);
            node.schema.clone_from(schema);
        }
    });
    Ok(plan)
}

/// Each `[schema.]table [[AS] alias]` in a FROM clause.
fn declared(platform: &str, text: &str) -> Aliases {
    let code = sql::code(platform, text);
    // For each open bracket, whether a table may follow a comma.
    let (mut aliases, mut in_from, mut expected) = (Aliases::new(), vec![false], false);
    for (at, token) in code.iter().enumerate() {
        let follows_for = at > 0 && code[at - 1].is_any("FOR KEY");
        if token.is_any("FROM JOIN STRAIGHT_JOIN UPDATE") && !follows_for {
            in_from.last_mut().into_iter().for_each(|open| *open = true);
            expected = true;
        } else if token.is_any("SELECT WITH WHERE GROUP HAVING WINDOW ORDER LIMIT UNION SET") && !follows_for {
            in_from.last_mut().into_iter().for_each(|open| *open = false);
            expected = false;
        } else if token.text == "(" {
            in_from.push(expected);
        } else if token.text == ")" {
            in_from.pop();
            expected = false;
        } else if token.text == "," {
            expected = in_from.last() == Some(&true);
        } else if std::mem::take(&mut expected) && token.is_name() {
            let (schema, table, rest) = match &code[at..] {
                [schema, dot, table, rest @ ..] if dot.text == "." => (Some(schema.name()), table.name(), rest),
                _ => (None, token.name(), &code[at + 1..]),
            };
            aliases.entry(alias(rest).unwrap_or_else(|| table.clone())).or_default().insert((schema, table));
        }
    }
    aliases
}

fn alias(after_table: &[Token]) -> Option<String> {
    const KEYWORDS: &str = "ON USING WHERE GROUP HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT SET FOR LOCK JOIN \
                            STRAIGHT_JOIN INNER LEFT RIGHT CROSS NATURAL USE FORCE IGNORE semi anti";
    match after_table {
        [word, rest @ ..] if word.is_any("PARTITION") => alias(sql::bracketed(rest)?.1),
        [word, name, ..] if word.is_any("AS") => Some(name.name()),
        [name, ..] if name.is_name() && !name.is_any(KEYWORDS) => Some(name.name()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_are_found_in_every_kind_of_from() {
        let aliases = declared(
            "mysql",
            "select a x, b from (`d`.`t` `p` left join u as q on (p.a, 1) = (q.a, 1)), v partition (p0) r \
             where a in (select b c from w use index (i), z s) order by a, b",
        );
        let mut found: Vec<_> =
            aliases.iter().map(|(alias, of)| format!("{alias}={}", of.first().unwrap().1)).collect();
        found.sort();
        assert_eq!(found, ["p=t", "q=u", "r=v", "s=z", "w=w"]);
    }
}
