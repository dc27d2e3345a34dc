//! A recorded statement's text: what makes it distinct, what to call it, and what of it may be written down.

use planscope_core::Statement;
use planscope_core::run::{Param, Value};
use planscope_engines::sql::{self, Kind, Marker, Token};
use planscope_engines::without_secrets;

use super::{PLATFORM, short_hash};

/// Where a name or a string holds one of these, any value in the statement may be a secret.
const SECRET_WORDS: &[&str] =
    &["passw", "passphrase", "pwd", "secret", "token", "crypt", "credential", "api_key", "apikey", "dblink"];

/// Types that may stand before a string, but not before the placeholder that takes its place.
const TYPES: &str = "INTERVAL DATE TIME TIMESTAMP TIMESTAMPTZ UUID JSON JSONB NUMERIC TEXT INET";

/// Characters of a table's name in an id, which has to fit a report's first column.
const NAME_LENGTH: usize = 32;

pub struct Text<'a> {
    platform: &'a str,
    sql: &'a str,
    /// Without comments.
    tokens: Vec<Token<'a>>,
}

impl<'a> Text<'a> {
    pub fn of_query(sql: &'a str) -> Option<Self> {
        Self::on(PLATFORM, sql)
    }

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
    pub fn id(&self, name: Option<&str>, shape: &str) -> String {
        let verb = self.tokens.iter().find(|token| token.kind == Kind::Word).map_or("", |verb| verb.text);
        let table = self.tables().next().and_then(<[_]>::last).map_or("", |table| table.text);
        let plain = |text: &str| -> String {
            text.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').take(NAME_LENGTH).collect()
        };
        let described = || format!("{}_{}", plain(verb), plain(table)).to_lowercase();
        format!("{}_{}", name.and_then(|name| name.split(' ').next()).map_or_else(described, plain), short_hash(shape))
    }

    /// The statement to write down: without comments, and without values that may be secret or cannot be used again.
    pub fn example(&self, params: &[Param], no_values: bool) -> Statement {
        let masked = no_values || self.may_hold_secret(params);
        let statement = Statement { sql: self.rewritten(masked), params: params.to_vec() };
        // A comment has one line, and `log_parameter_max_length` cuts a value short with dots.
        let is_whole = |param: &Param| match &param.value {
            Value::Text(text) => {
                !text.contains(['\n', '\r', '\0', char::REPLACEMENT_CHARACTER]) && !text.ends_with("...")
            }
            _ => true,
        };
        let usable =
            !masked && params.iter().all(is_whole) && sql::bind(self.platform, &statement, Marker::Dollar).is_ok();
        if usable { statement } else { Statement::new(statement.sql) }
    }

    fn may_hold_secret(&self, params: &[Param]) -> bool {
        let is_secret = |text: &str| {
            let lower = text.to_ascii_lowercase();
            SECRET_WORDS.iter().any(|word| lower.contains(word))
                || lower.split(['_', '"']).any(|part| ["pass", "pw"].contains(&part))
        };
        let is_secret_value = |text: &str| is_secret(text) || without_secrets(text) != text;
        // Merely listing a column, as an ORM does with every one, gives nothing away.
        let from = self.tokens.iter().position(|token| token.is_any("FROM") || token.text == "(").unwrap_or(0);
        let listed = &self.tokens[..if self.tokens[0].is_any("SELECT") { from } else { 0 }];
        let only_names = listed.iter().all(|token| !is_value(token) && placeholder(token).is_none());
        let skipped = if only_names && self.tokens[from].is_any("FROM") { listed.len() } else { 0 };
        let names_no_columns =
            self.tokens.windows(2).any(|pair| pair[1].is_any("VALUES") && pair[0].kind != Kind::Symbol);
        names_no_columns
            || self.tokens[skipped..]
                .iter()
                .any(|token| if is_value(token) { is_secret_value(token.text) } else { is_secret(token.text) })
            || params.iter().any(|param| is_secret_value(&param.value.to_string()))
    }

    /// The text, with placeholders for values if `masked`, in a form in which the server takes placeholders.
    fn rewritten(&self, masked: bool) -> String {
        let mut highest = self.tokens.iter().filter_map(placeholder).max().unwrap_or(0);
        let mut words: Vec<String> = self.tokens.iter().map(|token| token.text.into()).collect();
        let (mut in_ordinals, mut in_type) = (false, false);
        for (at, token) in self.tokens.iter().enumerate() {
            let before = |back: usize, any: &str| at.checked_sub(back).is_some_and(|at| self.tokens[at].is_any(any));
            // In `ORDER BY 1, 2` and `numeric(9, 2)` the numbers are no values.
            in_ordinals = token.is_any("BY") || in_ordinals && !token.is_any("LIMIT OFFSET HAVING WHERE SELECT WHEN");
            in_type = token.text == "(" && before(1, "NUMERIC DECIMAL VARCHAR VARYING CHAR TIMESTAMP")
                || in_type && token.text != ")";
            if masked && is_value(token) && !(token.kind == Kind::Number && (in_ordinals || in_type)) {
                highest = highest.saturating_add(1);
                words[at] = format!("${highest}");
            } else if placeholder(token).is_none() {
                continue;
            }
            if before(1, TYPES) && !before(2, "AT") {
                let of = std::mem::take(&mut words[at - 1]);
                words[at - 1] = format!("{}::{of}", std::mem::take(&mut words[at]));
            } else if before(2, "EXTRACT") && self.tokens.get(at + 1).is_some_and(|next| next.is_any("FROM")) {
                (words[at - 2], words[at + 1]) = ("date_part".into(), ",".into());
            }
        }
        let (mut sql, mut copied) = (String::new(), self.tokens[0].start);
        for (token, word) in self.tokens.iter().zip(words) {
            let gap = &self.sql[copied..token.start];
            let spaced = word.starts_with('$') && sql.ends_with(char::is_alphanumeric) && gap.is_empty();
            sql.push_str(match gap.trim() {
                _ if word.is_empty() || word == "," && token.text != "," => "",
                "" if !spaced => gap,
                _ if gap.contains('\n') => "\n",
                _ => " ",
            });
            sql.push_str(&word);
            copied = token.end();
        }
        sql
    }
}

fn is_value(token: &Token) -> bool {
    matches!(token.kind, Kind::String | Kind::Number)
}

fn placeholder(token: &Token) -> Option<usize> {
    token.text.strip_prefix('$')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example(sql: &str, params: &[&str]) -> String {
        let params: Vec<Param> = params.iter().map(|param| param.parse().unwrap()).collect();
        let statement = Text::of_query(sql).unwrap().example(&params, false);
        statement.params.iter().fold(statement.sql, |text, param| format!("{text} | {param}"))
    }

    #[test]
    fn values_layout_and_the_length_of_lists_make_no_new_statement() {
        let shape = |sql| Text::of_query(sql).unwrap().shape();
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
            assert!(Text::of_query(sql).is_none(), "{sql}");
        }
    }

    #[test]
    fn values_go_where_one_may_be_a_secret() {
        for (sql, params, expected) in [
            (
                "UPDATE users SET Password = 'x' WHERE id = $1",
                &["7"][..],
                "UPDATE users SET Password = $2 WHERE id = $1",
            ),
            ("SELECT crypt($1, hash) FROM users ORDER BY 1", &["x"], "SELECT crypt($1, hash) FROM users ORDER BY 1"),
            ("SELECT pw = $$x$$ FROM users", &[], "SELECT pw = $1 FROM users"),
            ("INSERT INTO users VALUES ('me', E'x', 1234)", &[], "INSERT INTO users VALUES ($1, $2, $3)"),
            ("SELECT 1 FROM links WHERE url = $1", &["'https://me:x@db'"], "SELECT $2 FROM links WHERE url = $1"),
            ("SELECT a /* password: x */ FROM t -- x\nLIMIT 1", &[], "SELECT a FROM t\nLIMIT 1"),
            (
                "SELECT u.password FROM users u WHERE id = $1",
                &["7"],
                "SELECT u.password FROM users u WHERE id = $1 | 7",
            ),
        ] {
            assert_eq!(example(sql, params), expected);
        }
    }

    #[test]
    fn placeholders_are_moved_to_where_the_server_takes_them() {
        assert_eq!(
            example("SELECT extract($1 FROM at) FROM t WHERE at > date $2 - interval $3 day", &[]),
            "SELECT date_part($1, at) FROM t WHERE at > $2::date - $3::interval day"
        );
    }
}
