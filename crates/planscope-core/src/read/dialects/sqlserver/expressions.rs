//! Rewrites Transact-SQL's bracketed, fully qualified names as plain ones.

use std::collections::HashMap;

use roxmltree::Node as Element;

use super::{child, flag, is, nearest};
use crate::expr::{Kind, Token, conjuncts, unquote, unwrap_parens};
use crate::read::fill::rewrite;

/// The optimizer numbers the values that it makes from 1000, as in `Expr1004`.
const SERIAL_DIGITS: usize = 4;

pub struct Expressions<'a> {
    /// The literals that the engine replaced with `@1`, `@2` and so on before it planned.
    literals: HashMap<&'a str, String>,
}

impl<'a> Expressions<'a> {
    pub fn new(query_plan: Element<'a, '_>) -> Self {
        let parameters = child(query_plan, "ParameterList").into_iter().flat_map(|list| list.children());
        let literal = |parameter: Element<'a, '_>| {
            let name = parameter.attribute("Column").filter(|name| name.trim_start_matches('@').parse::<u32>().is_ok());
            let value = parameter.attribute("ParameterRuntimeValue").or(parameter.attribute("ParameterCompiledValue"));
            Some((name?, with_double_quotes(value?)))
        };
        Self { literals: parameters.filter_map(literal).collect() }
    }

    /// The outermost expressions beneath `element`.
    pub fn scalars(&self, element: Element) -> Vec<String> {
        let texts =
            nearest(element, "ScalarOperator").into_iter().filter_map(|scalar| scalar.attribute("ScalarString"));
        texts.map(|text| self.plain(text)).collect()
    }

    /// The conditions beneath `element`, without the bitmap filters that a hash join passes down as it runs.
    pub fn conditions(&self, element: Element) -> Vec<String> {
        let terms = self.scalars(element).into_iter().flat_map(|scalar| conjuncts(&scalar));
        terms.filter(|term| !term.starts_with("PROBE(")).collect()
    }

    /// The conditions of a seek, each a column, a comparison and a value.
    pub fn seek_terms(&self, seek: Element) -> Vec<String> {
        let mut terms = Vec::new();
        for range in seek.descendants().filter(|element| element.has_attribute("ScanType")) {
            let comparison = match range.attribute("ScanType").unwrap_or_default() {
                "EQ" => "=",
                "NE" => "<>",
                "GT" => ">",
                "GE" => ">=",
                "LT" => "<",
                "LE" => "<=",
                other => other,
            };
            let keys = child(range, "RangeColumns").map(columns).unwrap_or_default();
            terms
                .extend(keys.iter().zip(self.scalars(range)).map(|(key, value)| format!("{key} {comparison} {value}")));
        }
        terms
    }

    fn plain(&self, text: &str) -> String {
        let text = rewrite(&with_double_quotes(text), |tokens, written| {
            // `db.dbo.orders.id as o.id` is one column, named twice.
            let first = dotted_length(tokens);
            let renamed = first > 1 && tokens.get(first).is_some_and(|token| token.text == "as");
            let start = if renamed && dotted_length(&tokens[first + 1..]) > 0 { first + 1 } else { 0 };
            let end = start + dotted_length(&tokens[start..]);
            match &tokens[start..end] {
                [] => {}
                [name] => match self.literals.get(&*unquote(name.text)) {
                    Some(literal) => written.push_str(literal),
                    None => written.push_str(&lasting_name(&unquote(name.text))),
                },
                [.., table, _, name] => written.extend([bare(table.text), ".", bare(name.text)]),
                _ => return 0,
            }
            end
        });
        unwrap_parens(&text).to_owned()
    }
}

/// The columns that are named beneath `element`.
pub fn columns(element: Element) -> Vec<String> {
    nearest(element, "ColumnReference").into_iter().map(column).collect()
}

pub fn sort_keys(order_by: Element) -> Vec<String> {
    let key = |item: Element| columns(item).concat() + if flag(item, "Ascending") { "" } else { " DESC" };
    order_by.children().filter(|item| is(item, "OrderByColumn")).map(key).collect()
}

fn column(reference: Element) -> String {
    let name = reference.attribute("Column").unwrap_or_default();
    match reference.attribute("Alias").or(reference.attribute("Table")) {
        Some(table) => format!("{}.{}", bare(&quoted(&table_name(table))), bare(&quoted(name))),
        None => lasting_name(name),
    }
}

/// A table's name, without the padding and number that make a temporary table's unique.
pub fn table_name(bracketed: &str) -> String {
    let name = unquote(bracketed);
    name.split_once("_____").filter(|_| name.starts_with('#')).map_or(&*name, |(stem, _)| stem).to_owned()
}

fn lasting_name(name: &str) -> String {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_generated = name.len() - stem.len() >= SERIAL_DIGITS && !name.starts_with('@');
    bare(&quoted(if is_generated { stem } else { name })).to_owned()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A name without its double quotes, if it can do without.
pub fn bare(quoted: &str) -> &str {
    let name = quoted.trim_matches('"');
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '@'));
    if is_word { name } else { quoted }
}

/// How many tokens make up the dotted run of quoted names that `tokens` begins with.
pub fn dotted_length(tokens: &[Token]) -> usize {
    let is_name = |token: &Token| token.kind == Kind::QuotedName;
    match tokens {
        [first, rest @ ..] if is_name(first) => {
            1 + 2 * rest.chunks_exact(2).take_while(|pair| pair[0].text == "." && is_name(&pair[1])).count()
        }
        _ => 0,
    }
}

/// `text` as the lexer reads it: `"name"` for `[name]`, and `'value'` for `N'value'`.
pub fn with_double_quotes(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    let (mut in_value, mut in_name) = (false, false);
    while let Some(character) = characters.next() {
        match character {
            '\'' if !in_name => {
                in_value = !in_value;
                if in_value && written.strip_suffix('N').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric)) {
                    written.pop();
                }
                written.push('\'');
            }
            ']' if in_name && characters.next_if_eq(&']').is_some() => written.push(']'),
            '"' if in_name => written.push_str("\"\""),
            '[' | ']' if !in_value && in_name == (character == ']') => {
                in_name = !in_name;
                written.push('"');
            }
            other => written.push(other),
        }
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_database_and_serial_number() {
        let plain = |text| Expressions { literals: HashMap::from([("@1", "(7)".to_owned())]) }.plain(text);
        assert_eq!(plain("[shop].[dbo].[Orders].[Id] as [o].[Id]=[Expr1004]+[@1]"), "o.Id=Expr+(7)");
        assert_eq!(plain("[shop].[dbo].[it's]]].[Tax2024] like N'[a-c]%'"), "\"it's]\".Tax2024 like '[a-c]%'");
    }
}
