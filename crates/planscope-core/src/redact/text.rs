//! Rewrites SQL and expressions token by token.

use std::collections::HashSet;

use super::SqlLexer;
use super::stand_ins::StandIns;
use super::vocabulary::is_common;
use crate::expr::{Kind, Token, lex, unquote};
use crate::run::RelationKind;
use crate::{Node, Op, Run};

/// Platforms on which `"text"` is a string, or becomes one when no column has that name.
const DOUBLE_QUOTED_STRINGS: [&str; 10] =
    ["sqlite", "mysql", "mariadb", "singlestore", "doris", "bigquery", "spark", "databricks", "sail", "databend"];

/// Platforms that print a string without quotes, so that a reader can only guess where it ends.
const UNQUOTED_STRINGS: [&str; 4] = ["spark", "databricks", "sail", "datafusion"];

/// Platforms on which `#` is an operator, and never marks a number that the engine gave to something.
const HASH_OPERATOR: [&str; 2] = ["postgresql", "redshift"];

#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub stand_ins: &'a StandIns,
    pub sql_lexer: SqlLexer,
    pub platform: &'a str,
    /// From [`declared_names`].
    pub declared: &'a HashSet<String>,
}

/// The tables and columns of a run's schema, in lower case.
pub(super) fn declared_names(run: &Run, sql_lexer: SqlLexer) -> HashSet<String> {
    let mut declared: HashSet<_> = run.relations.iter().map(|relation| relation.name.to_lowercase()).collect();
    for table in run.relations.iter().filter(|relation| relation.kind == RelationKind::Table) {
        let mut depth = 0;
        for pair in sql_lexer(&run.platform, &table.definition).unwrap_or_default().windows(2) {
            depth += i32::from(pair[0].text == "(") - i32::from(pair[0].text == ")");
            if depth == 1 && matches!(pair[0].text, "(" | ",") {
                declared.insert(unquote(pair[1].text).to_lowercase());
            }
        }
    }
    declared
}

impl Texts<'_> {
    /// A statement or a definition, without its comments. One that cannot be read gives way whole.
    pub fn sql(&self, sql: &str) -> String {
        match (self.sql_lexer)(self.platform, sql) {
            Some(tokens) => self.rewrite(sql, &tokens, |_| true).trim().to_owned(),
            None => self.whole(sql),
        }
    }

    pub fn expression(&self, text: &str) -> String {
        let tokens: Vec<_> = lex(text).collect();
        if UNQUOTED_STRINGS.contains(&self.platform) && is_garbled(&tokens) {
            return self.whole(text);
        }
        self.rewrite(text, &tokens, |_| true)
    }

    fn whole(&self, text: &str) -> String {
        format!("'{}'", self.stand_ins.text(text))
    }

    /// A table, index or label. Where the engine printed an expression in its place, that may hold a literal.
    pub fn name(&self, name: &str) -> String {
        if name.contains(['\'', '(']) { self.expression(name) } else { self.stand_ins.name(name) }
    }

    /// The engine's words for an operator. They stay, but for the plan's own names and what follows an unknown word.
    pub fn operator(&self, node: &Node, names: &HashSet<&str>) -> String {
        let is_name = |token: &Token| {
            token.start > 0 && (node.op == Op::Other || token.kind == Kind::QuotedName || names.contains(token.text))
        };
        self.rewrite(&node.name, &lex(&node.name).collect::<Vec<_>>(), is_name)
    }

    /// Why a temporary table is built. In capitals, as in `LAST 2 TERMS OF ORDER BY`, it is the engine's own phrase.
    pub fn reason(&self, reason: &str) -> String {
        let is_phrase = reason.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' '));
        if is_phrase { reason.to_owned() } else { self.expression(reason) }
    }

    /// An engine's own settings have plain names. An application's have a dot, as in `app.tenant`, and may hold an id.
    pub fn setting(&self, name: &str, value: &str) -> (String, String) {
        const SWITCHES: [&str; 6] = ["", "on", "off", "true", "false", "auto"];
        const LONGEST_AMOUNT: usize = 9;
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | ' '));
        let is_amount = value.len() <= LONGEST_AMOUNT && unit.len() <= 3.min(value.len().saturating_sub(1));
        let is_own = !name.contains('.');
        // Switches and an engine's small amounts stay, since they explain a plan.
        let stays = is_own && is_amount || SWITCHES.contains(&value);
        (
            if is_own { name.to_owned() } else { self.expression(name) },
            if stays { value.to_owned() } else { self.stand_ins.text(value) },
        )
    }

    fn rewrite(&self, text: &str, tokens: &[Token], is_name: impl Fn(&Token) -> bool) -> String {
        let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
        for (at, token) in tokens.iter().enumerate() {
            // What lies between two tokens is white space or a comment.
            let gap = &text[copied..token.start];
            out += if gap.trim().is_empty() {
                gap
            } else if gap.contains('\n') {
                "\n"
            } else {
                " "
            };
            copied = token.end();
            let (previous, next) = (tokens[..at].last(), tokens.get(at + 1));
            out += &match token.kind {
                Kind::String => self.string(token.text),
                Kind::QuotedName if self.may_be_string(token, [previous, next]) => self.string(token.text),
                Kind::Number if !previous.is_some_and(|previous| self.numbers_a_part(previous, token)) => {
                    self.stand_ins.number(token.text)
                }
                Kind::Word | Kind::QuotedName if is_name(token) => self.word(token.text),
                _ => token.text.to_owned(),
            };
        }
        out
    }

    /// Whether `number` names a column, a placeholder or a subquery, and is no value.
    fn numbers_a_part(&self, previous: &Token, number: &Token) -> bool {
        let is_mark = previous.text == "?" || previous.text == "#" && !HASH_OPERATOR.contains(&self.platform);
        is_mark && previous.end() == number.start || previous.is_word("SubPlan") || previous.is_word("InitPlan")
    }

    fn string(&self, quoted: &str) -> String {
        let content = quoted.strip_circumfix('\'', '\'');
        format!(
            "'{}'",
            self.stand_ins.text(&content.map_or_else(|| unquote(quoted), |it| it.replace("''", "'").into()))
        )
    }

    fn may_be_string(&self, token: &Token, neighbours: [Option<&Token>; 2]) -> bool {
        token.text.starts_with('"')
            && DOUBLE_QUOTED_STRINGS.contains(&self.platform)
            && !neighbours.iter().flatten().any(|neighbour| neighbour.text == ".")
            && !self.declared.contains(&unquote(token.text).to_lowercase())
    }

    fn word(&self, word: &str) -> String {
        let (sigil, name) = word.split_at(usize::from(word.starts_with('$')));
        let bare = unquote(name);
        let stand_in = self.stand_ins.name(&bare);
        if stand_in == bare { word.to_owned() } else { sigil.to_owned() + &stand_in }
    }
}

/// Whether part of a string has spilled into an expression: brackets do not match, or two operands stand side by side.
fn is_garbled(tokens: &[Token]) -> bool {
    let count = |text: &str| tokens.iter().filter(|token| token.text == text).count();
    let is_operand = |token: &Token| match token.kind {
        Kind::Word => !is_common(token.text),
        kind => matches!(kind, Kind::QuotedName | Kind::String | Kind::Number),
    };
    count("(") != count(")") || count("[") != count("]") || tokens.windows(2).any(|pair| pair.iter().all(is_operand))
}
