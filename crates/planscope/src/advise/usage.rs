//! How a query uses each table's columns: to filter, to join, to sort and to group.
//!
//! It is read from the SQL, because SQLite's plans print no conditions. A wrong guess costs only a wasted trial, so
//! a name counts for every table that it could belong to.

use planscope_engines::sql::{Kind, Token, bracketed, code, identifier};

/// A table that can have an index.
pub struct Table {
    pub key: String,
    pub name: String,
    /// As SQL names it.
    pub sql_name: String,
    pub columns: Vec<String>,
}

/// Index keys as SQL writes them, each list in the order of first use.
#[derive(Debug, Default, PartialEq)]
pub struct Usage {
    /// Compared for equality with a value.
    pub constants: Vec<String>,
    /// Compared for equality with another column.
    pub joins: Vec<String>,
    pub ranges: Vec<String>,
    /// One list for each ORDER BY, GROUP BY, window, minimum or maximum.
    pub orders: Vec<Vec<String>>,
    /// Every column named.
    pub columns: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    Other,
    Condition,
    Using,
    /// With its number among the query's ordering clauses.
    Order(usize),
}

enum Comparison {
    Equal { with_column: bool },
    Range,
    Pattern,
}

/// The usage of each of `tables` by `texts`, which are a query and its views.
pub fn of(platform: &str, texts: &[&str], tables: &[&Table]) -> Vec<Usage> {
    let texts: Vec<_> = texts.iter().map(|text| code(platform, text)).collect();
    let mut reader = Reader { platform, tables, renamings: Vec::new(), usages: Vec::new(), orderings: 0 };
    reader.usages.resize_with(tables.len(), Usage::default);
    for tokens in &texts {
        for (at, name) in tokens.iter().enumerate().filter(|(_, token)| is_identifier(token)) {
            let alias = tokens[at + 1..].iter().find(|next| !next.is_any("AS")).filter(|next| is_identifier(next));
            reader.renamings.extend(alias.map(|alias| (alias.name(), name.name())));
        }
    }
    texts.iter().for_each(|tokens| reader.read(tokens));
    reader.usages.iter_mut().for_each(|usage| usage.orders.retain(|keys| !keys.is_empty()));
    reader.usages
}

struct Reader<'a> {
    platform: &'a str,
    tables: &'a [&'a Table],
    /// Each name that may be an alias, with the table or column before it.
    renamings: Vec<(String, String)>,
    usages: Vec<Usage>,
    orderings: usize,
}

impl Reader<'_> {
    fn read(&mut self, tokens: &[Token]) {
        let (mut clause, mut outer) = (Clause::Other, Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let follows = |words| at > 0 && tokens[at - 1].is_any(words);
            match token.text {
                "(" => {
                    outer.push(clause);
                    clause = if follows("MIN MAX") { self.next_ordering() } else { clause };
                }
                ")" => clause = outer.pop().unwrap_or(clause),
                _ if token.is_any("WHERE ON") => clause = Clause::Condition,
                _ if token.is_any("USING") => clause = Clause::Using,
                // A window's order continues its partition.
                _ if token.is_any("BY")
                    && follows("ORDER")
                    && !outer.is_empty()
                    && matches!(clause, Clause::Order(_)) => {}
                _ if token.is_any("BY") || token.is_any("DISTINCT") && !follows("IS NOT") => {
                    clause = self.next_ordering()
                }
                // What `IN (SELECT …)` returns is joined.
                _ if token.is_any("SELECT") && at > 1 && tokens[at - 2].is_any("IN") => clause = Clause::Using,
                _ if token.is_any("SELECT FROM JOIN HAVING LIMIT SET RETURNING") => clause = Clause::Other,
                _ if is_identifier(token) && tokens.get(at + 1).is_none_or(|next| !matches!(next.text, "(" | ".")) => {
                    self.read_name(tokens, at, clause);
                }
                _ => {}
            }
        }
    }

    fn next_ordering(&mut self) -> Clause {
        self.orderings += 1;
        Clause::Order(self.orderings - 1)
    }

    fn read_name(&mut self, tokens: &[Token], at: usize, clause: Clause) {
        let qualifier = (at > 1 && tokens[at - 1].text == ".").then(|| tokens[at - 2].name());
        let (before, after) = (&tokens[..at - 2 * usize::from(qualifier.is_some())], &tokens[at + 1..]);
        for (table, column) in self.columns_named(qualifier.as_deref(), &tokens[at].name()) {
            let usage = &mut self.usages[table];
            add(&mut usage.columns, column.clone());
            let (key, before, after) = key_around(column, before, after);
            match (clause, comparison(before, after)) {
                (Clause::Using, _) | (Clause::Condition, Some(Comparison::Equal { with_column: true })) => {
                    add(&mut usage.joins, key);
                }
                (Clause::Condition, Some(Comparison::Equal { .. })) => add(&mut usage.constants, key),
                (Clause::Condition, Some(Comparison::Range)) => add(&mut usage.ranges, key),
                (Clause::Condition, Some(Comparison::Pattern)) => {
                    // What lets each engine search for a pattern's prefix.
                    let order = if self.platform == "sqlite" { "COLLATE NOCASE" } else { "text_pattern_ops" };
                    add(&mut usage.ranges, format!("{key} {order}"));
                }
                (Clause::Order(number), _) => {
                    usage.orders.resize(usage.orders.len().max(number + 1), Vec::new());
                    let descends = after.first().is_some_and(|next| next.is_any("DESC"));
                    add(&mut usage.orders[number], if descends { format!("{key} DESC") } else { key });
                }
                _ => {}
            }
        }
    }

    /// Each table that the name could be a column of, with the column as SQL writes it.
    fn columns_named(&self, qualifier: Option<&str>, name: &str) -> Vec<(usize, String)> {
        let stands_for = |alias: &str, name: &str| {
            let renames =
                |(from, to): &(String, String)| from.eq_ignore_ascii_case(alias) && to.eq_ignore_ascii_case(name);
            alias.eq_ignore_ascii_case(name) || self.renamings.iter().any(renames)
        };
        let is_meant = |table: &Table| qualifier.is_some_and(|qualifier| stands_for(qualifier, &table.name));
        // A view's or a subquery's name tells nothing.
        let is_told = self.tables.iter().any(|table| is_meant(table));
        let tables = self.tables.iter().enumerate().filter(|(_, table)| !is_told || is_meant(table));
        let column_of = |table: &Table| {
            let exact = table.columns.iter().find(|column| column.eq_ignore_ascii_case(name));
            let column = exact.or_else(|| table.columns.iter().find(|column| stands_for(name, column)))?;
            Some(identifier(column).into_owned())
        };
        tables.filter_map(|(at, table)| Some((at, column_of(table)?))).collect()
    }
}

/// The column with the call, JSON path or collation that is applied to it, and the tokens around all that.
fn key_around<'t, 'a>(
    column: String,
    before: &'t [Token<'a>],
    after: &'t [Token<'a>],
) -> (String, &'t [Token<'a>], &'t [Token<'a>]) {
    let text = |tokens: &[Token]| tokens.iter().map(|token| token.text).collect::<String>();
    let step = |from: usize| {
        let arrow = after[from..].iter().take_while(|token| matches!(token.text, "-" | ">")).count();
        let is_step =
            text(&after[from..from + arrow]).starts_with("->") && after.get(from + arrow)?.kind == Kind::String;
        is_step.then_some(from + arrow + 1)
    };
    let path = std::iter::successors(Some(0), |&from| step(from)).last().unwrap_or(0);
    let values =
        after.iter().take_while(|token| token.text == "," || matches!(token.kind, Kind::String | Kind::Number));
    match (before, after.split_at(values.count())) {
        (_, ([], [collate, name, rest @ ..])) if collate.is_any("COLLATE") => {
            (format!("{column} COLLATE {}", name.text), before, rest)
        }
        ([outside @ .., function, open], (arguments, [close, rest @ ..]))
            if open.text == "(" && close.text == ")" && is_identifier(function) && !function.is_any(NO_KEYS) =>
        {
            (format!("{}({column}{})", function.text, text(arguments)), outside, rest)
        }
        _ if path > 0 => (format!("({column}{})", text(&after[..path])), before, &after[path..]),
        _ => (column, before, after),
    }
}

/// Words before a bracket that make no key: aggregates, and keywords.
const NO_KEYS: &str = "MIN MAX COUNT SUM AVG TOTAL USING WHERE ON AND OR NOT IN BY SELECT DISTINCT WHEN";

fn comparison(before: &[Token], after: &[Token]) -> Option<Comparison> {
    let is_operator = |token: &&Token| matches!(token.text, "=" | "<" | ">" | "!");
    let following: String = after.iter().take_while(is_operator).map(|token| token.text).collect();
    let preceding = before.iter().rev().take_while(is_operator).count();
    let (operator, is_column) = if following.is_empty() {
        let (operand, operator) = before.split_at(before.len() - preceding);
        let is_named_value = matches!(operand, [.., mark, _] if matches!(mark.text, ":" | "@"));
        (
            operator.iter().map(|token| token.text).collect(),
            operand.last().is_some_and(is_identifier) && !is_named_value,
        )
    } else {
        let operand = &after[following.len()..];
        let is_call = bracketed(operand.get(1..).unwrap_or_default()).is_some();
        (following, operand.first().is_some_and(is_identifier) && !is_call)
    };
    match (operator.as_str(), after) {
        ("=" | "==", _) => Some(Comparison::Equal { with_column: is_column }),
        ("<" | "<=" | ">" | ">=", _) => Some(Comparison::Range),
        (_, [word, next, ..]) if word.is_any("IN IS") && !next.is_any("NOT") => {
            Some(Comparison::Equal { with_column: false })
        }
        (_, [word, ..]) if word.is_any("BETWEEN GLOB") => Some(Comparison::Range),
        (_, [word, pattern, ..]) if word.is_any("LIKE") && !pattern.text.starts_with("'%") => Some(Comparison::Pattern),
        _ => None,
    }
}

fn is_identifier(token: &Token) -> bool {
    const KEYWORDS: &str = "NULL TRUE FALSE AS FROM WHERE ON AND OR IN IS NOT JOIN ASC DESC BETWEEN LIKE THEN ELSE END";
    matches!(token.kind, Kind::Word | Kind::QuotedName) && !token.is_any(KEYWORDS) && !token.text.starts_with('$')
}

pub fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For `sales` and then `people`: constants / joins / ranges / orders.
    fn read(texts: &[&str]) -> [String; 2] {
        let table = |name: &str, columns: &str| Table {
            key: name.into(),
            name: name.into(),
            sql_name: name.into(),
            columns: columns.split(' ').map(String::from).collect(),
        };
        let tables = [table("sales", "buyer day state doc"), table("people", "pid email state")];
        let shown = |usage: &Usage| {
            let orders: Vec<_> = usage.orders.iter().map(|keys| keys.join("+")).collect();
            [&usage.constants, &usage.joins, &usage.ranges, &orders].map(|keys| keys.join(",")).join("/")
        };
        let usages = of("sqlite", texts, &tables.each_ref());
        [shown(&usages[0]), shown(&usages[1])]
    }

    #[test]
    fn columns_are_sorted_by_what_the_query_does_with_them() {
        for (sql, expected) in [
            (
                "SELECT * FROM sales s JOIN people AS p ON p.pid = s.buyer WHERE s.state = :s AND 5 <= day \
                 AND email <> '' ORDER BY day DESC, buyer",
                ["state/buyer/day/day DESC+buyer", "/pid//"],
            ),
            (
                "SELECT max(day) FROM sales WHERE buyer IN (SELECT pid FROM people p WHERE lower(p.email) = lower(?))",
                ["buyer///day", "lower(email)/pid//"],
            ),
            (
                "SELECT 1 FROM sales, people WHERE doc->>'a' > 'x' AND json_extract(doc, '$.b') = 1 AND email LIKE 'a%'",
                ["json_extract(doc,'$.b')//(doc->>'a')/", "//email COLLATE NOCASE/"],
            ),
            ("UPDATE sales SET day = 1 WHERE buyer IS NULL AND doc IS NOT NULL", ["buyer///", "///"]),
        ] {
            assert_eq!(read(&[sql]), expected, "{sql}");
        }
    }

    #[test]
    fn a_view_s_new_name_for_a_column_is_followed() {
        assert_eq!(read(&["SELECT * FROM v WHERE v.who = 1", "SELECT buyer AS who FROM sales"]), ["buyer///", "///"]);
    }
}
