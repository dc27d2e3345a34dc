//! The expressions and columns in a showplan's elements, as plain SQL.

use std::collections::HashMap;

use super::names::{bare, dotted_length, lasting_name, quoted, table_name, with_double_quotes};
use super::{flag, nearest, outermost};
use crate::expr::{unquote, unwrap_parens};
use crate::read::fill::rewrite;
use crate::read::lists::all_conjuncts;
use crate::read::repeats::Allowance;
use crate::read::xml::{Element, child, is};

pub struct Expressions<'a> {
    /// The literals that the engine replaced with `@1`, `@2` and so on before it planned.
    literals: HashMap<&'a str, String>,
    allowance: Allowance,
}

impl<'a> Expressions<'a> {
    pub fn new(query_plan: Element<'a, '_>) -> Self {
        let parameters = child(query_plan, "ParameterList").into_iter().flat_map(|list| list.children());
        let literal = |parameter: Element<'a, '_>| {
            let name = parameter.attribute("Column").filter(|name| name.trim_start_matches('@').parse::<u32>().is_ok());
            let value = parameter.attribute("ParameterRuntimeValue").or(parameter.attribute("ParameterCompiledValue"));
            Some((name?, with_double_quotes(value?)))
        };
        Self {
            literals: parameters.filter_map(literal).collect(),
            allowance: Allowance::for_input(query_plan.range().len()),
        }
    }

    /// The outermost expressions beneath `element`.
    pub fn scalars(&self, element: Element) -> Vec<String> {
        let texts =
            nearest(element, "ScalarOperator").into_iter().filter_map(|scalar| scalar.attribute("ScalarString"));
        texts.map(|text| self.plain(text)).collect()
    }

    /// The conditions beneath `element`, without the bitmap filters that a hash join passes down as it runs.
    pub fn conditions(&self, element: Element) -> Vec<String> {
        all_conjuncts(self.scalars(element)).filter(|term| !term.starts_with("PROBE(")).collect()
    }

    /// The conditions of a seek, each a column, a comparison and a value.
    pub fn seek_terms(&self, seek: Element) -> Vec<String> {
        let mut terms = Vec::new();
        for range in outermost(seek, |element| element.has_attribute("ScanType")) {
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
                    Some(literal) if self.allowance.spend(literal.len()) => written.push_str(literal),
                    _ => written.push_str(&lasting_name(&unquote(name.text))),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_database_and_serial_number() {
        let literals = HashMap::from([("@1", "(7)".to_owned())]);
        let expressions = Expressions { literals, allowance: Allowance::for_input(100) };
        let plain = |text| expressions.plain(text);
        assert_eq!(plain("[shop].[dbo].[Orders].[Id] as [o].[Id]=[Expr1004]+[@1]"), "o.Id=Expr+(7)");
        assert_eq!(plain("[shop].[dbo].[it's]]].[Tax2024] like N'[a-c]%'"), "\"it's]\".Tax2024 like '[a-c]%'");
    }
}
