//! One `CREATE INDEX` statement, taken apart.

use planscope_core::expr::unwrap_parens;

use crate::sql::{self, Kind, Token, code};
use crate::{Error, Result};

/// A text that is one `CREATE INDEX` and nothing else. The engine has yet to accept it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CreateIndex {
    /// Without quotes or schema. Where the statement gives none, one is made up from the table and the keys.
    pub name: String,
    /// As it was written, with its quotes and schema.
    pub table: String,
    pub unique: bool,
    /// Everything after the table, as it was written.
    pub definition: String,
    pub shape: IndexShape,
}

/// What an index holds, as the statement wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexShape {
    /// In lower case. Absent for a b-tree.
    pub method: Option<String>,
    /// Each with its collation and direction.
    pub keys: Vec<String>,
    pub included: Vec<String>,
    /// The condition of a partial index.
    pub predicate: Option<String>,
}

impl CreateIndex {
    pub fn parse(platform: &str, text: &str) -> Result<Self> {
        let refused = || {
            Error::Refused(format!(
                "`{text}` is not one CREATE INDEX statement. Write one such as `CREATE INDEX by_day ON orders (day)`"
            ))
        };
        let sql = sql::single(platform, text).map_err(|_| refused())?;
        Self::of_tokens(sql, &code(platform, sql)).ok_or_else(refused)
    }

    fn of_tokens(sql: &str, mut rest: &[Token]) -> Option<Self> {
        take(&mut rest, "CREATE").then_some(())?;
        let unique = take(&mut rest, "UNIQUE");
        take(&mut rest, "INDEX").then_some(())?;
        take(&mut rest, "CONCURRENTLY");
        take(&mut rest, "IF NOT EXISTS");
        let name = if rest.first()?.is_any("ON") { None } else { take_name(&mut rest)?.last() };
        take(&mut rest, "ON").then_some(())?;
        take(&mut rest, "ONLY");
        let table = take_name(&mut rest)?;
        let shape = IndexShape::of_tokens(sql, rest)?;
        let name = name.map_or_else(|| shape.name_on(&table[table.len() - 1].name()), Token::name);
        Some(Self { name, table: span(sql, table).into(), unique, definition: span(sql, rest).into(), shape })
    }

    /// The statement, with a name and without `CONCURRENTLY` or `IF NOT EXISTS`.
    pub fn sql(&self) -> String {
        let unique = if self.unique { "UNIQUE " } else { "" };
        format!("CREATE {unique}INDEX {} ON {} {}", sql::identifier(&self.name), self.table, self.definition)
    }
}

impl IndexShape {
    /// Reads an [`Index::definition`](planscope_core::run::Index::definition), or what follows a statement's table.
    pub fn parse(platform: &str, definition: &str) -> Option<Self> {
        let code = code(platform, definition);
        let keys = code.iter().position(|token| token.text == "(")?;
        let start = code[..keys].iter().position(|token| token.is_any("USING")).unwrap_or(keys);
        Self::of_tokens(definition, &code[start..])
    }

    fn of_tokens(sql: &str, mut rest: &[Token]) -> Option<Self> {
        let method =
            if take(&mut rest, "USING") { Some(span(sql, take_name(&mut rest)?).to_lowercase()) } else { None };
        let keys = take_list(sql, &mut rest)?;
        let included = if take(&mut rest, "INCLUDE") { take_list(sql, &mut rest)? } else { Vec::new() };
        let predicate = rest.iter().position(|token| token.is_any("WHERE")).map(|at| span(sql, &rest[at + 1..]).into());
        Some(Self { method: method.filter(|method| method != "btree"), keys, included, predicate })
    }

    /// A name for this index on `table`, in the style that PostgreSQL uses.
    pub fn name_on(&self, table: &str) -> String {
        /// PostgreSQL cuts names at 63 bytes. This leaves room for `_idx` and a number.
        const LONGEST_STEM: usize = 56;
        let words = self.keys.iter().flat_map(|key| key.split(|c: char| !c.is_alphanumeric()));
        let words = table.split(|c: char| !c.is_alphanumeric()).chain(words).map(str::to_lowercase);
        let stem: Vec<_> = words.filter(|word| !matches!(word.as_str(), "" | "asc" | "desc" | "collate")).collect();
        let stem = stem.join("_");
        format!("{}_idx", stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_end_matches('_'))
    }

    /// Whether this index can serve every search and order that `other` can: `other`'s keys begin its own.
    pub fn serves(&self, other: &Self) -> bool {
        let plain = |items: &[String]| items.iter().map(|item| comparable(item)).collect::<Vec<_>>();
        let (keys, other_keys) = (plain(&self.keys), plain(&other.keys));
        let held = [keys.clone(), plain(&self.included)].concat();
        self.method == other.method
            && plain(self.predicate.as_slice()) == plain(other.predicate.as_slice())
            && if self.method.is_none() { keys.starts_with(&other_keys) } else { keys == other_keys }
            && plain(&other.included).iter().all(|column| held.contains(column))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.serves(other) && other.serves(self)
    }
}

/// An expression without what only spelling changes: case, quotes around names, spaces, outer brackets and `ASC`.
fn comparable(expression: &str) -> Vec<String> {
    let tokens = code("sqlite", unwrap_parens(expression));
    let plain =
        |token: &Token| if token.kind == Kind::String { token.text.into() } else { token.name().to_lowercase() };
    tokens.iter().filter(|token| !token.is_any("ASC")).map(plain).collect()
}

fn span<'a>(sql: &'a str, tokens: &[Token]) -> &'a str {
    tokens.first().zip(tokens.last()).map_or("", |(first, last)| &sql[first.start..last.end()])
}

/// Takes these words, if they come next.
fn take(rest: &mut &[Token], words: &str) -> bool {
    let found = words.split(' ').enumerate().all(|(at, word)| rest.get(at).is_some_and(|token| token.is_any(word)));
    if found {
        *rest = &rest[words.split(' ').count()..];
    }
    found
}

/// Takes a name with its schema.
fn take_name<'t, 'a>(rest: &mut &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let dots = rest.iter().skip(1).step_by(2).take_while(|token| token.text == ".").count();
    let (name, after) = rest.split_at_checked(2 * dots + 1)?;
    *rest = after;
    name.iter().step_by(2).all(Token::is_name).then_some(name)
}

/// Takes the items of a list in brackets.
fn take_list(sql: &str, rest: &mut &[Token]) -> Option<Vec<String>> {
    let (inside, after) = sql::bracketed(rest)?;
    *rest = after;
    let items: Vec<_> = sql::list_items(inside).map(|item| span(sql, item).to_owned()).collect();
    items.iter().all(|item| !item.is_empty()).then_some(items)
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn a_statement_is_taken_apart_and_put_together() {
        let text = "create unique index concurrently if not exists \"By Day\" on only shop.orders using btree \
                    (day desc, coalesce(a, b)) include (n) where open; -- new";
        let index = CreateIndex::parse("postgresql", text).unwrap();
        assert_eq!(index.shape.keys, ["day desc", "coalesce(a, b)"]);
        assert_eq!((&index.shape.method, index.shape.predicate.as_deref()), (&None, Some("open")));
        assert_eq!(
            index.sql(),
            "CREATE UNIQUE INDEX \"By Day\" ON shop.orders using btree (day desc, coalesce(a, b)) include (n) where open"
        );
        let unnamed = CreateIndex::parse("sqlite", "CREATE INDEX ON [order lines](lower(sku) DESC)").unwrap();
        assert_eq!(unnamed.sql(), "CREATE INDEX order_lines_lower_sku_idx ON [order lines] (lower(sku) DESC)");
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "DELETE FROM t",
            "ATTACH 'x.db' AS x",
            "CREATE INDEX i ON t (a); DROP TABLE t",
            "CREATE TABLE i (a)",
            "CREATE INDEX i ON t",
            "CREATE INDEX i ON t ()",
            "CREATE INDEX i ON t (a",
            "CREATE INDEX",
            "",
        ] {
            assert_matches!(CreateIndex::parse("sqlite", text), Err(Error::Refused(_)), "{text}");
        }
    }

    #[test]
    fn an_index_serves_those_whose_keys_begin_its_own() {
        let shape = |definition| IndexShape::parse("postgresql", definition).unwrap();
        assert!(shape("USING btree (a, b)").serves(&shape("(\"a\" ASC)")));
        assert!(shape("(a, b)").serves(&shape("(a) INCLUDE (b)")));
        assert!(shape("(lower(a)) WHERE (b>1)").is_same_as(&shape("(LOWER( a )) where b > 1")));
        for other in ["(b)", "(a, b DESC)", "(a) WHERE c", "USING hash (a)", "(a COLLATE nocase)", "(a) INCLUDE (c)"] {
            assert!(!shape("(a, b)").serves(&shape(other)), "{other}");
        }
    }
}
