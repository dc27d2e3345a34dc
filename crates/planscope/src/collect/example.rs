//! What of a recorded statement may be written down.

use planscope_core::Statement;
use planscope_core::run::{Param, Value};
use planscope_engines::sql::{self, Kind, Marker};
use planscope_engines::without_secrets;

use super::text::{Text, is_value, placeholder};

/// Where a name or a string holds one of these, any value in the statement may be a secret.
const SECRET_WORDS: &[&str] =
    &["passw", "passphrase", "pwd", "secret", "token", "crypt", "credential", "api_key", "apikey", "dblink"];

/// Types that may stand before a string, but not before the placeholder that takes its place.
const TYPES: &str = "INTERVAL DATE TIME TIMESTAMP TIMESTAMPTZ UUID JSON JSONB NUMERIC TEXT INET";

impl Text<'_> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn example(sql: &str, params: &[&str]) -> String {
        let params: Vec<Param> = params.iter().map(|param| param.parse().unwrap()).collect();
        let statement = Text::on("postgresql", sql).unwrap().example(&params, false);
        statement.params.iter().fold(statement.sql, |text, param| format!("{text} | {param}"))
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
