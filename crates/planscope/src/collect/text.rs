//! A recorded statement's text: what makes it distinct, and what to call it.

use planscope_engines::sql::{self, Kind, Piece, Token};

use super::short_hash;

/// Characters of a table's name in an id, which has to fit a report's first column.
const NAME_LENGTH: usize = 32;

pub struct Text<'a> {
    pub platform: &'a str,
    pub sql: &'a str,
    /// Without comments.
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Text<'a> {
    /// `None` for a command, for a query of no table or of the catalog, and for one of planscope's own.
    pub fn on(platform: &'a str, sql: &'a str) -> Option<Self> {
        let mut tokens = sql::code(platform, sql);
        if tokens.first()?.is_any("PREPARE DECLARE") {
            tokens.drain(..=tokens.iter().position(|token| token.is_any("AS FOR"))?);
        }
        let is_query = tokens
            .iter()
            .find(|token| token.text != "(")?
            .is_any("SELECT WITH TABLE INSERT UPDATE DELETE MERGE REPLACE");
        let text = Self { platform, sql, tokens };
        let is_catalog = |table: &[Token]| {
            let prefix = if platform == "sqlite" { "sqlite_" } else { "pg_" };
            table.iter().any(|name| name.text.starts_with(prefix)) || table[0].is_any("information_schema")
        };
        let wanted = is_query
            && text.tables().next().is_some()
            && !text.tables().any(is_catalog)
            && !text.tokens.iter().any(|token| token.is_any("planscope_rows"))
            && !sql.contains(['\0', char::REPLACEMENT_CHARACTER]);
        wanted.then_some(text)
    }

    /// The tokens of each table's name, qualified as it is written.
    fn tables(&self) -> impl Iterator<Item = &[Token<'a>]> {
        let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName) && !token.is_any("SET OF");
        (1..self.tokens.len()).filter_map(move |at| {
            let (before, rest) = self.tokens.split_at(at);
            let in_extract = at >= 4 && before[at - 4].is_any("EXTRACT");
            let begins =
                before[at - 1].is_any("FROM JOIN INTO UPDATE TABLE ONLY") && !rest[0].is_any("ONLY") && !in_extract;
            let qualified = rest.get(1).is_some_and(|dot| dot.text == ".");
            rest.get(..if qualified { 3 } else { 1 }).filter(|name| begins && is_name(&name[0]))
        })
    }

    /// The tokens with `?` for each value, and one item for each list of values or of rows.
    pub fn shape(&self) -> String {
        let mut shape = String::with_capacity(self.sql.len());
        for token in &self.tokens {
            match token.kind {
                _ if is_value(token) || placeholder(token).is_some() => {
                    // A sign is part of its number, unless an operand stands before it.
                    if ["= - ", "< - ", "> - ", "( - ", ", - "].iter().any(|signed| shape.ends_with(signed)) {
                        shape.truncate(shape.len() - 2);
                    }
                    shape.push('?');
                }
                Kind::Word if token.is_any("TRUE FALSE") && !shape.ends_with("is ") && !shape.ends_with("not ") => {
                    shape.push('?')
                }
                Kind::Word => shape.push_str(&token.text.to_ascii_lowercase()),
                _ => shape.push_str(token.text),
            }
            shape.push(' ');
            for (repeated, one) in [("( ? , ? ", "( ? "), ("[ ? , ? ", "[ ? "), ("( ? ) , ( ? ) ", "( ? ) ")] {
                if shape.ends_with(repeated) {
                    shape.truncate(shape.len() - (repeated.len() - one.len()));
                }
            }
        }
        shape
    }

    /// Such as `select_orders_1f0c…`: the same for the same shape, and safe as a file's name.
    pub fn id(&self, piece: &Piece, shape: &str) -> String {
        let name = piece.comments.iter().find_map(|comment| comment.value_of("name"));
        let verb = self.tokens.iter().find(|token| token.kind == Kind::Word).map_or("", |verb| verb.text);
        let table = self.tables().next().and_then(<[_]>::last).map_or("", |table| table.text);
        let plain = |text: &str| -> String {
            text.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(NAME_LENGTH).collect()
        };
        let described = || format!("{}_{}", plain(verb), plain(table)).to_lowercase();
        format!("{}_{}", name.and_then(|name| name.split(' ').next()).map_or_else(described, plain), short_hash(shape))
    }
}

pub fn is_value(token: &Token) -> bool {
    matches!(token.kind, Kind::String | Kind::Number)
}

pub fn placeholder(token: &Token) -> Option<usize> {
    token.text.strip_prefix('$')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_layout_and_the_length_of_lists_make_no_new_statement() {
        let shape = |sql| Text::on("postgresql", sql).unwrap().shape();
        let first = shape("SELECT a FROM t WHERE b IN (1, -2, 3) AND c = 'x' AND d = true");
        assert_eq!(first, shape("select a /* hi */ from T\nwhere b in ($1) and c = $2 and d = $3"));
        assert_eq!(first, shape("PREPARE p(int) AS SELECT a FROM t WHERE b IN ($1, $2) AND c = 'y' AND d = false"));
        assert_ne!(first, shape("SELECT a FROM t WHERE b IN (1) AND e = 'x' AND d = true"));
        assert_eq!(shape("INSERT INTO t VALUES (1, 'a'), (2, 'b')"), shape("INSERT INTO t VALUES ($1, $2)"));
    }

    #[test]
    fn only_queries_of_users_tables_count() {
        for sql in [
            "BEGIN",
            "SELECT 1",
            "ALTER ROLE a PASSWORD 'x'",
            "SELECT * FROM pg_catalog.pg_class",
            "EXPLAIN TABLE t",
            "(",
        ] {
            assert!(Text::on("postgresql", sql).is_none(), "{sql}");
        }
    }
}
